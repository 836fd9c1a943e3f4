"""Writing a study's answers to a file."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from promptdial.core.answer_rows import COLUMNS, UNFINISHED
from promptdial.core.errors import counted
from promptdial.core.progress import Progress
from promptdial.outputs.answer_files import AnswerFile
from promptdial.report.answer_table import AnswerTable
from promptdial.study.study import Study
from promptdial.tables.streaming import writer_for
from promptdial.workflows.answers.source import StoredAnswers, stored_answers
from promptdial.workflows.audit.latest_report import by_report, is_outdated

_MODEL = COLUMNS.index("model")
_OUTCOME = COLUMNS.index("outcome")


class SavedAnswers(NamedTuple):
    """What was written."""

    rows: int
    notes: list[str]  # on what the file lacks


class _Tally:
    """Counts rows on their way to the file."""

    def __init__(self) -> None:
        self.by_model: Counter[object] = Counter()
        self.unfinished = 0

    def of(self, table: AnswerTable, progress: Progress) -> Iterator[list[object]]:
        for row in table.rows(progress):
            self.by_model[row[_MODEL]] += 1
            self.unfinished += row[_OUTCOME] == UNFINISHED
            yield row


def save_answers(study: Study, path: Path) -> SavedAnswers:
    """Writes a row for each stored answer, in the format of the path's ending."""
    file = AnswerFile(path, study.store)
    file.check_free(study.input_files())
    writer_for(path)  # a wrong ending is refused before the study is laid out
    stored = stored_answers(study)
    write = writer_for(path, most_rows=sum(block.size for block in stored.blocks))

    table = AnswerTable(stored.blocks)
    tally = _Tally()
    with file.writing() as content:
        on_format = write(content, table.columns, tally.of(table, study.progress))
    notes = [
        *stored.notes,
        *_on_changes(study, stored),
        *_on_what_is_missing(stored, tally),
        *on_format,
    ]
    return SavedAnswers(tally.by_model.total(), notes)


def _on_changes(study: Study, stored: StoredAnswers) -> Iterator[str]:
    for name, asked in by_report([block.asked for block in stored.blocks]).items():
        report = study.store.outputs.latest(name)
        if asked and report and is_outdated(report, asked, study):
            yield (
                f"The study has changed since {report.path} was written, "
                "so these rows may not add up to its scores."
            )


def _on_what_is_missing(stored: StoredAnswers, tally: _Tally) -> list[str]:
    needed: Counter[str] = Counter()
    for block in stored.blocks:
        needed[block.model] += block.size

    notes = []
    for model, total in needed.items():
        if missing := total - tally.by_model[model]:
            notes.append(
                f"Missing: {missing:,} of the {counted(total, 'answer')} of '{model}'."
            )
    if tally.unfinished:
        notes.append(
            f"Unfinished: {counted(tally.unfinished, 'answer')}, with no score until a "
            "follow-up, a calibration, the reader or the judge is asked."
        )
    if notes:
        notes.append(
            "So the table is incomplete, and may not be fair to every group. "
            f"Finish it with {stored.commands}, and write it again."
        )
    return notes
