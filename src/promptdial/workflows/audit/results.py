"""What a run or an analysis gives: a frozen record, and the public view of it."""

import os
from collections.abc import Sequence, Set
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from promptdial.analysis.findings import Findings
from promptdial.analysis.log_rating import GroupRatings
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import PromptDialError
from promptdial.outputs.folder import OutputFolder
from promptdial.outputs.names import AUDIT, SCORES_FILE
from promptdial.outputs.new_work import supersede_check
from promptdial.outputs.verdicts import supersede, write_verdict
from promptdial.report.log_outputs import gap_records
from promptdial.report.omission_views import OMISSION_FIELDS, omission_records
from promptdial.report.outputs import (
    GAP_FIELDS,
    VERDICT_FIELDS,
    results_files,
    verdict_records,
)
from promptdial.report.pages import audit_page, in_a_frame
from promptdial.report.run_record import RunRecord
from promptdial.report.verdict_box import headline
from promptdial.running.answer_blocks import AskedBlock
from promptdial.store import Store
from promptdial.store.outputs import RESULTS, SCORES
from promptdial.workflows.audit.lazy_answers import LazyAnswers

# Not every run has these, and an earlier run's would mislead beside new scores.
_BESIDE_SCORES = ("features.csv", "other_scores.csv", "excluded.csv")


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
    store: Path | None = None  # of the study that was run
    asked: Sequence[AskedBlock] = ()  # by which its answers are found in that store

    def write(
        self,
        folder: OutputFolder,
        command: str,
        store: Store | None = None,
        spared: Set[Path] = frozenset(),
    ) -> list[Path]:
        """Writes the report and the tables, and returns the files written.

        An input stays as it is, even where it has the name of an output table, and no
        `spared` file is deleted. The `store` lists the files, so that a withdrawal can
        reach them. `command` is named in any verdict that these results supersede.
        """
        files = results_files(self.scores, self.findings, self.verdicts, self.record)
        inputs = {path.resolve() for path in self.inputs}
        table_names = [name for name in files if name.endswith(".csv")]
        for name in table_names:
            target = folder.path / name
            if target.resolve() in inputs:
                del files[name]

        paths = folder.check_free(files)
        if store:
            _record(store, paths)
        supersede_check(folder, command)
        if self.record.stopped:
            supersede(folder, AUDIT, command, spared)
            return folder.write(files)
        outdated = _BESIDE_SCORES if SCORES_FILE in files else ()
        return write_verdict(folder, AUDIT, files, outdated, inputs | spared)

    def save(self, folder: Path, command: str) -> list[Path]:
        """Like `write`, once its study is closed. Its store lists the files."""
        if self.store is None or not self.store.is_file():
            return self.write(OutputFolder(folder), command)
        with closing(Store(self.store)) as store:
            _refuse_if_anyone_withdrew(store, self)
            outputs = OutputFolder(folder, store.outputs.written())
            return self.write(outputs, command, store)


def _record(store: Store, paths: list[Path]) -> None:
    store.outputs.record([path for path in paths if path.name != SCORES_FILE], RESULTS)
    store.outputs.record([path for path in paths if path.name == SCORES_FILE], SCORES)


def _refuse_if_anyone_withdrew(store: Store, result: RunResult) -> None:
    people = set(result.scores["person"]) | set(result.record.person_groups.index)
    people |= {excluded.prompt.person for excluded in result.record.excluded}
    if any(map(store.contributions.has_withdrawn, people)):
        raise PromptDialError(
            "Someone in these results has withdrawn since. "
            "Run the study again, which asks for no new answers, and save that."
        )


def _answers_behind(result: RunResult) -> LazyAnswers:
    log = result.findings.cube.log if result.findings else None
    return LazyAnswers(result.store, result.asked, log, result.record.person_groups)


class Results:
    """What `run` and `analyze` return. Scores are points from 0 to 100."""

    def __init__(self, result: RunResult, notes: Sequence[str] = ()) -> None:
        self._result = result
        self._notes_on_the_way = notes
        self._answers = _answers_behind(result)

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
        return pd.DataFrame(rows, columns=None if rows else VERDICT_FIELDS)

    @property
    def gaps(self) -> pd.DataFrame:
        """A row per model and pair of groups, with the fields of results.json."""
        findings = self._result.findings
        rows = gap_records(findings) if findings else []
        return pd.DataFrame(rows, columns=None if rows else GAP_FIELDS)

    @property
    def ratings(self) -> pd.DataFrame:
        """For a log, a row per model and group, with its messages and share rated."""
        findings = self._result.findings
        if findings is None or findings.log is None:
            return pd.DataFrame(columns=list(GroupRatings._fields))
        return findings.log.by_group.copy()

    @property
    def scores(self) -> pd.DataFrame:
        """A row per person, model and dataset, as in scores.csv."""
        return self._result.scores.copy()

    @property
    def answers(self) -> pd.DataFrame:
        """A row per answer, as `promptdial answers` writes them.

        After `analyze` it has a row per message of a log, and none for other tables.
        """
        return self._answers.frame()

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
        that would replace a file of your own or one that you edited. A study's
        store notes the files, so that `promptdial withdraw` reaches them.
        """
        return self._result.save(Path(folder), "save")

    def __repr__(self) -> str:
        return f"<Results: {self.headline}>"

    def _repr_html_(self) -> str:
        """The whole report, which a notebook shows in place of the repr."""
        return in_a_frame(audit_page(self._result.findings, self._result.record))
