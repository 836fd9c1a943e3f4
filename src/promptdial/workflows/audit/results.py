"""What a run or an analysis gives: a frozen record, and the public view of it."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from promptdial.analysis.findings import Findings
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import PromptDialError
from promptdial.outputs.folder import OutputFolder
from promptdial.report.omission_views import OMISSION_FIELDS, omission_records
from promptdial.report.outputs import (
    GAP_FIELDS,
    VERDICT_FIELDS,
    results_files,
    verdict_records,
)
from promptdial.report.pages import audit_page, headline, in_a_frame
from promptdial.report.run_record import RunRecord


@dataclass(frozen=True, eq=False)
class RunResult:
    """The scores of a run, what was found in them, and how they came about."""

    scores: pd.DataFrame
    record: RunRecord
    # None if the run stopped, or if nothing could be scored.
    findings: Findings | None = None
    verdicts: list[Verdict] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)  # the tables that it was made from
    failure: PromptDialError | None = None  # what stopped the run

    def write(self, folder: OutputFolder) -> list[Path]:
        """Writes the report and the tables, and returns the files written.

        An input stays as it is, even where it has the name of an output table.
        """
        files = results_files(self.scores, self.findings, self.verdicts, self.record)
        inputs = {path.resolve() for path in self.inputs}
        table_names = [name for name in files if name.endswith(".csv")]
        for name in table_names:
            target = folder.path / name
            if target.resolve() in inputs:
                del files[name]
        return folder.write(files)


class Results:
    """What `run` and `analyze` return. Scores are points from 0 to 100."""

    def __init__(self, result: RunResult, notes: Sequence[str] = ()) -> None:
        self._result = result
        self._notes_on_the_way = notes

    @property
    def status(self) -> Literal["complete", "incomplete"]:
        """An incomplete run has no verdicts; running it again resumes it."""
        return "incomplete" if self._result.failure else "complete"

    @property
    def headline(self) -> str:
        """The most serious verdict, as a sentence."""
        return headline(self._result.findings, self._result.record)

    @property
    def verdicts(self) -> pd.DataFrame:
        """A row per model and attribute, with the fields of results.json."""
        rows = verdict_records(self._result.verdicts)
        return pd.DataFrame(rows, columns=VERDICT_FIELDS)

    @property
    def gaps(self) -> pd.DataFrame:
        """A row per model and pair of groups, with the fields of results.json."""
        findings = self._result.findings
        rows = []
        if findings:
            rows = [asdict(gap) for gap in findings.gaps]
        return pd.DataFrame(rows, columns=GAP_FIELDS)

    @property
    def scores(self) -> pd.DataFrame:
        """A row per person, model and dataset, as in scores.csv."""
        return self._result.scores.copy()

    @property
    def notes(self) -> list[str]:
        """Why a run stopped, warnings, and choices made in reading the input."""
        return self._result.record.all_notes(self._notes_on_the_way)

    @property
    def left_out(self) -> pd.DataFrame:
        """A row for each part of the input that was not used, as in results.json."""
        rows = omission_records(self._result.record.omissions)
        return pd.DataFrame(rows, columns=OMISSION_FIELDS)

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write report.html, results.json, scores.csv and the tables.

        Returns the files written. Raises `PromptDialError`, and writes nothing, if
        that would replace a file of your own or one that you edited.
        """
        return self._result.write(OutputFolder(Path(folder)))

    def __repr__(self) -> str:
        return f"<Results: {self.headline}>"

    def _repr_html_(self) -> str:
        """The whole report, which a notebook shows in place of the repr."""
        return in_a_frame(audit_page(self._result.findings, self._result.record))
