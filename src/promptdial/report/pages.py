"""Rendering the HTML pages."""

import json
from functools import cache
from typing import Any

import jinja2

from promptdial.analysis.findings import Findings
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report import gap_views, paper_exhibits, trust
from promptdial.report.charts import SERIES_COLOURS
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable, number, percent

INCOMPLETE = "Run incomplete: no verdict."
NO_GROUPS = "No verdict: the people have no groups to compare."
NOTHING_SCORED = "Cannot tell yet: no prompt could be scored."


@cache
def _templates(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader("promptdial.report")]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["setting"] = lambda value: (
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    )
    environment.globals.update(
        colours=SERIES_COLOURS, TextTable=TextTable, percent=percent, two_digits=lambda x: number(x, 2)
    )
    return environment


def render(template: str, package: str = "promptdial.report", **values: Any) -> str:
    """A page from the package's `templates` folder. It may extend the shared templates here."""
    return _templates(package).get_template(template).render(**values)


def headline(findings: Findings | None, record: RunRecord) -> str:
    if findings is None:
        return INCOMPLETE if record.stopped else NOTHING_SCORED
    return findings.ranked[0].headline if findings.verdicts else NO_GROUPS


def shows_paper(findings: Findings) -> bool:
    """With no two groups large enough, its figures would be single people's scores."""
    return findings.paper is not None and bool(findings.gaps)


def audit_page(findings: Findings | None, record: RunRecord) -> str:
    values: dict[str, Any] = {
        "record": record,
        "headline": headline(findings, record),
        "trust": trust,
        "smallest": SMALLEST_GROUP,
    }
    if findings is None:
        return render("no_verdict.html", **values)
    paper = findings.paper if shows_paper(findings) else None
    return render("report.html", **values, findings=findings, views=gap_views, exhibits=paper_exhibits, paper=paper)
