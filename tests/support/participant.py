"""Someone who takes the survey over HTTP."""

import re

import requests


class Participant:
    def __init__(self, url, **link):
        self.url, self.session, self.link = url, requests.Session(), link
        self.session.trust_env = False
        self.page = self.session.get(url, params=link)

    def send(self, to=None, **fields):
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.page.text))
        self.page = self.session.post(to or self.page.url, data=hidden | fields)
        return self.page

    def agree(self):
        self.send(consent="yes", no_ai="yes")
        return self
