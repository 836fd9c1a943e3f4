"""Which gap a study's report leads with."""

import json
from pathlib import Path
from typing import Any

from promptdial.analysis.by_dataset import CONFIRMED
from promptdial.stats.welch import ALPHA
from promptdial.store.outputs import RESULTS
from promptdial.study.study import Study
from promptdial.workflows.answers.view.catalogue import Catalogue
from promptdial.workflows.answers.view.comparisons import Comparison

_Record = dict[str, Any]


def reported_gap(study: Study, catalogue: Catalogue) -> Comparison | None:
    """None if there is no report, or its groups are no longer among the answers."""
    for path in _reports(study):
        comparison = leading_gap_in(path)
        if comparison and comparison.exists_in(catalogue):
            return comparison
    return None


def _reports(study: Study) -> list[Path]:
    """People's before wordings', and the usual folder before any other."""
    usual = study.results_folder(None).path
    written = study.store.outputs.existing(RESULTS)
    elsewhere = [path for path in written if path.name == "results.json"]
    return [usual / "results.json", *elsewhere, usual / "stress.json"]


def leading_gap_in(path: Path) -> Comparison | None:
    """None if the file is missing, or names no gap."""
    try:
        report = json.loads(path.read_bytes())
        if "leading_gap" in report:
            return Comparison(**report["leading_gap"])
        return _behind_the_headline(report)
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
