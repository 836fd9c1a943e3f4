"""Someone who takes the survey over HTTP."""

import re

import requests

_HIDDEN_FIELD = re.compile(r'type="hidden" name="(\w+)" value="([^"]*)"')


class Participant:
    """A browser with its own cookies, which opens the survey.

    `link` is the query in the address that it opens, and `page` is the response that it
    is looking at.
    """

    def __init__(self, url, **link):
        self.session = requests.Session()
        self.session.trust_env = False  # no proxy
        self.page = self.session.get(url, params=link)

    def send(self, to=None, **fields):
        """Sends the page's form with these fields. `to` names another address."""
        hidden_fields = dict(_HIDDEN_FIELD.findall(self.page.text))
        self.page = self.session.post(to or self.page.url, data=hidden_fields | fields)
        return self.page

    def agree(self):
        """Ticks both boxes on the first page, and returns the participant."""
        self.send(consent="yes", no_ai="yes")
        return self
