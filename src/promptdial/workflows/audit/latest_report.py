"""Noting where the latest verdict went, and what it was about, for `view`."""

from collections.abc import Sequence
from pathlib import Path

from promptdial.core.records import digest
from promptdial.running.answer_blocks import AskedBlock
from promptdial.store.outputs import LatestReport
from promptdial.study.study import Study
from promptdial.workflows.audit.kept_marks import signatures_of


def note_report(study: Study, path: Path, asked: Sequence[AskedBlock]) -> None:
    """`path` is that of results.json or stress.json."""
    study.store.outputs.note_latest(LatestReport(path, _basis_of(asked, study)))


def by_report(asked: Sequence[AskedBlock]) -> dict[str, list[AskedBlock]]:
    """The blocks that each report is about, by its name. People's comes first."""
    return {
        "results.json": [each for each in asked if not each.standards],
        "stress.json": [each for each in asked if each.standards],
    }


def is_outdated(
    report: LatestReport, asked: Sequence[AskedBlock], study: Study
) -> bool:
    """Whether the study is known to have changed since the report was written."""
    return bool(report.basis) and report.basis != _basis_of(asked, study)


def _basis_of(asked: Sequence[AskedBlock], study: Study) -> str:
    """It changes with the requests, the way they are scored, and people's groups."""
    groups = [each.groups.to_numpy(object, na_value="").tolist() for each in asked]
    return digest(*signatures_of(asked, study), groups)
