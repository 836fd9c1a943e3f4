"""Which gap a study's report leads with."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from promptdial.analysis.by_dataset import CONFIRMED
from promptdial.stats.welch import ALPHA
from promptdial.store.outputs import RESULTS, LatestReport
from promptdial.study.study import Study
from promptdial.workflows.answers.view.catalogue import Catalogue
from promptdial.workflows.answers.view.comparisons import Comparison
from promptdial.workflows.audit.latest_report import by_report, is_outdated

_Record = dict[str, Any]


class Reported(NamedTuple):
    """What a report leads with."""

    comparison: Comparison
    headline: str
    is_outdated: bool = False  # the study has changed since


def reported_gap(study: Study, catalogue: Catalogue) -> Reported | None:
    """None if there is no report, or its groups are no longer among the answers.

    People's comes before wordings'.
    """
    for name, asked in by_report(catalogue.asked).items():
        for report in _reports(study, name):
            reported = lead_of(report.path)
            if reported and reported.comparison.exists_in(catalogue):
                return reported._replace(is_outdated=is_outdated(report, asked, study))
    return None


def _reports(study: Study, name: str) -> list[LatestReport]:
    """The latest alone, as others may be of other answers.

    If none was noted, any will do, and the usual folder comes first.
    """
    outputs = study.store.outputs
    if latest := outputs.latest(name):
        return [latest]
    usual = study.results_folder(None).path / name
    elsewhere = [path for path in outputs.existing(RESULTS) if path.name == name]
    return [LatestReport(path, basis="") for path in (usual, *elsewhere)]


def lead_of(path: Path) -> Reported | None:
    """None if the file is missing, or names no gap."""
    try:
        report = json.loads(path.read_bytes())
        if "leading_gap" in report:
            return Reported(Comparison(**report["leading_gap"]), report["headline"])
        return Reported(_behind_the_headline(report), report["headline"])
    except (OSError, LookupError, TypeError, ValueError):
        return None


def _behind_the_headline(report: _Record) -> Comparison:
    """Release 1 says only in words what it leads with.

    That is a real gap on average, or else one on a dataset, or else the widest.
    """
    headline = report["headline"]
    leading = [each for each in report["verdicts"] if headline in each["reason"]]
    model, attribute = leading[0]["model"], leading[0]["attribute"]

    def of_the_verdict(gaps: list[_Record]) -> list[_Record]:
        about = (model, attribute)
        return [gap for gap in gaps if (gap["model"], gap["attribute"]) == about]

    averages = of_the_verdict(report["gaps"])
    on_datasets = of_the_verdict(report["dataset_findings"])
    real = [gap for gap in averages if gap["p_adjusted"] <= ALPHA]
    confirmed = [gap for gap in on_datasets if gap["finding"] == CONFIRMED]
    gap = max(real or confirmed or averages, key=lambda each: abs(each["gap"]))
    better, worse = (gap["a"], gap["b"]) if gap["gap"] > 0 else (gap["b"], gap["a"])
    return Comparison(model, gap.get("dataset", ""), attribute, better, worse)
