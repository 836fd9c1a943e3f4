"""A browser without scripts, for the survey and the review page."""

from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

import requests


class _Form(HTMLParser):
    """The values that each field of a page offers, and what its hidden fields send."""

    def __init__(self, page):
        super().__init__()
        self.fields = {}
        self.hidden = {}
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if tag not in ("input", "textarea", "button") or "name" not in attributes:
            return
        name = attributes["name"]
        self.fields.setdefault(name, []).append(attributes.get("value"))
        if attributes.get("type") == "hidden":
            self.hidden[name] = attributes["value"]


class Visitor:
    """A browser that keeps its cookies and its current page, and follows redirects."""

    def __init__(self, url):
        self.url = url
        self.session = requests.Session()
        self.session.trust_env = False
        self.page = None

    @property
    def path(self):
        return urlsplit(self.page.url).path

    @property
    def form(self):
        return _Form(self.page.text)

    def get(self, route, **query):
        self.page = self.session.get(urljoin(self.url, route), params=query)
        return self.page

    def post(self, route, **fields):
        """Sends these fields and no others."""
        self.page = self.session.post(urljoin(self.url, route), data=fields)
        return self.page

    def submit(self, route=None, **fields):
        """Sends these fields and the page's hidden ones, by default to the page."""
        if route is None:
            route = self.path
        all_fields = self.form.hidden | fields
        return self.post(route, **all_fields)

    def enrol(self, **link):
        """Opens the survey with these query parameters, and consents."""
        self.get("/", **link)
        return self.submit(consent="yes", no_ai="yes", decision="agree")
