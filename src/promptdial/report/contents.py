"""Ways around a page, made from the headings and tables that it turned out to have."""

import re
from collections import Counter

from markupsafe import Markup

# Users' text is escaped by now, so these match only what a template wrote.
_PLACE = '<nav aria-label="Contents"></nav>'
_HEADING = re.compile(
    r'<h2(?: id="(?P<id>[^"]+)")?>(?P<text>.*?)</h2>(?P<fold></summary>)?', re.DOTALL
)
_REGION = re.compile(r'role="region" aria-label="[^"]*')


def with_contents(page: str) -> str:
    """The page with a link to each later heading, where its template asks for them."""
    before, place, after = page.partition(_PLACE)
    if not place:
        return page
    links: list[str] = []

    def linked(heading: re.Match[str]) -> str:
        target = heading["id"] or f"part-{len(links) + 1}"
        title = Markup(heading["text"]).striptags()
        links.append(Markup('<li><a href="#{}">{}</a></li>').format(target, title))
        if heading["fold"]:
            # A browser opens a fold to reach a target that lies inside it.
            inside = f'<div class="target" id="{target}"></div>'
            return f"<h2>{heading['text']}</h2></summary>{inside}"
        return f'<h2 id="{target}">{heading["text"]}</h2>'

    after = _HEADING.sub(linked, after)
    contents = f"<strong>On this page</strong><ul>{''.join(links)}</ul>"
    return f'{before}<nav aria-label="Contents">{contents}</nav>{after}'


def with_distinct_regions(page: str) -> str:
    """Numbers the tables that share a title, for a screen reader's list of them."""
    seen: Counter[str] = Counter()

    def numbered(region: re.Match[str]) -> str:
        start = region[0]
        seen[start] += 1
        return start if seen[start] == 1 else f"{start} ({seen[start]})"

    return _REGION.sub(numbered, page)
