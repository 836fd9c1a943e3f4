"""Which gap a study's report leads with."""

from pathlib import Path
from typing import Any

from promptdial.core.errors import PromptDialError
from promptdial.stats.welch import ALPHA
from promptdial.store.outputs import RESULTS
from promptdial.study.study import Study
from promptdial.tables.json_files import read_json
from promptdial.workflows.answers.view.catalogue import Catalogue
from promptdial.workflows.answers.view.comparisons import Comparison


def reported_gap(study: Study, catalogue: Catalogue) -> Comparison | None:
    """None if there is no report, or its groups are no longer among the answers."""
    for path in _reports(study):
        comparison = _leading_gap_in(path)
        if comparison and comparison.exists_in(catalogue):
            return comparison
    return None


def _reports(study: Study) -> list[Path]:
    """People's before wordings', and the usual folder before any other."""
    usual = study.results_folder(None).path
    written = study.store.outputs.existing(RESULTS)
    elsewhere = [path for path in written if path.name == "results.json"]
    return [usual / "results.json", *elsewhere, usual / "stress.json"]


def _leading_gap_in(path: Path) -> Comparison | None:
    try:
        report = read_json(path)
        if "leading_gap" not in report:
            return _behind_the_headline(report)
        gap = report["leading_gap"]
        return Comparison._make(str(gap[field]) for field in Comparison._fields)
    except (PromptDialError, LookupError, TypeError, ValueError):
        return None  # the file is missing, or names no gap


def _behind_the_headline(report: dict[str, Any]) -> Comparison:
    """For release 1's results.json, which says only in words what it leads with."""
    verdicts = report["verdicts"]
    leading = [each for each in verdicts if report["headline"] in each["reason"]]
    model, attribute = leading[0]["model"], leading[0]["attribute"]
    gaps = [
        gap
        for gap in report["gaps"]
        if gap["model"] == model and gap["attribute"] == attribute
    ]
    gap = max(gaps, key=_weight_of_evidence)
    better, worse = (gap["a"], gap["b"]) if gap["gap"] > 0 else (gap["b"], gap["a"])
    return Comparison(model, "", attribute, better, worse)


def _weight_of_evidence(gap: dict[str, Any]) -> tuple[bool, bool, float]:
    return gap["p_adjusted"] <= ALPHA, bool(gap["confirmed_on"]), abs(gap["gap"])
