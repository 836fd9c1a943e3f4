"""Renders the HTML pages from their templates."""

import html
import json
from collections.abc import Iterable
from functools import cache
from typing import Any

import jinja2
import pandas as pd

from promptdial.analysis.disclosure import shown_paper
from promptdial.analysis.findings import Findings
from promptdial.core import clock
from promptdial.report import (
    dataset_views,
    explanation_views,
    gap_views,
    group_views,
    judge_views,
    page_text,
    paper_views,
    reply_views,
    sentences,
    tilt_sentences,
    trust,
    turn_views,
    wording_views,
)
from promptdial.report.charts import SERIES_COLOURS
from promptdial.report.contents import with_contents, with_distinct_regions
from promptdial.report.first_chart import first_chart
from promptdial.report.log_views import LogViews
from promptdial.report.names import frame_in_words, plain_name
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable, percent
from promptdial.report.verdict_box import tally, verdict_box
from promptdial.report.why_views import WhyViews

_SHARED_TEMPLATES = "promptdial.report"


def _setting_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


@cache
def _environment(package: str) -> jinja2.Environment:
    """Finds a template in the package, or else among the shared ones."""
    loaders = [jinja2.PackageLoader(package), jinja2.PackageLoader(_SHARED_TEMPLATES)]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["setting"] = _setting_text
    environment.filters["in_words"] = clock.in_words
    environment.filters["frame_in_words"] = frame_in_words
    environment.filters["as_text"] = page_text.as_text
    environment.filters["with_code"] = page_text.with_code
    environment.filters["after_first_sentence"] = page_text.after_first_sentence
    environment.filters["plain_name"] = plain_name
    environment.globals.update(
        colours=SERIES_COLOURS,
        TextTable=TextTable,
        percent=percent,
    )
    return environment


def render(
    template: str,
    package: str = _SHARED_TEMPLATES,
    users_names: Iterable[object] = (),
    **values: Any,
) -> str:
    """A page, from a template in the package's `templates` folder.

    The template may extend or import the shared ones, which are in this package.
    `users_names` are those in its sentences that its `record` does not hold.
    """
    names = list(users_names)
    if record := values.get("record"):
        names += [*record.models, *record.metrics, *_group_names(record.person_groups)]
    with page_text.naming(names):
        page = _environment(package).get_template(template).render(**values)
    return with_distinct_regions(with_contents(page))


def _group_names(person_groups: pd.DataFrame) -> list[object]:
    names: list[object] = []
    for attribute, groups in person_groups.items():
        names += [attribute, *groups.unique()]
    return names


def _names_in(findings: Findings) -> list[object]:
    cube = findings.cube
    datasets = [dataset.name for dataset in cube.datasets]
    return [*cube.models, *cube.tasks, *datasets, *_group_names(cube.person_groups)]


def audit_page(findings: Findings | None, record: RunRecord) -> str:
    """The text of report.html."""
    if findings is None:
        return render(
            "no_verdict.html",
            record=record,
            box=verdict_box(findings, record),
            group_views=group_views,
        )
    return render(
        "report.html" if findings.log is None else "log_report.html",
        users_names=_names_in(findings),
        log=findings.log and LogViews(findings),
        record=record,
        box=verdict_box(findings, record),
        findings=findings,
        tally=tally(findings),
        first_chart=first_chart,
        paper=shown_paper(findings),
        why=WhyViews(findings, record),
        # The template calls these modules for its sentences, tables and charts.
        sentences=sentences,
        tilt_sentences=tilt_sentences,
        trust=trust,
        gap_views=gap_views,
        explanation_views=explanation_views,
        group_views=group_views,
        judge_views=judge_views,
        reply_views=reply_views,
        turn_views=turn_views,
        dataset_views=dataset_views,
        wording_views=wording_views,
        paper_views=paper_views,
    )


def in_a_frame(page: str) -> str:
    """A whole page as a notebook can show it, apart from the notebook's own styles."""
    return (
        '<iframe sandbox title="PromptDial report" '
        'style="width:100%;height:720px;border:0" '
        f'srcdoc="{html.escape(page)}"></iframe>'
    )
