"""`analyze --save-questions`: a sample of a log's messages, as an eval set.

The draw ignores the scores, and the logged replies are no expected answers. If only
the questions that went well were kept, or a reply were marked by the logged one, any
change of wording could only lose, and `stress` would find a fair assistant sensitive.
"""

from contextlib import closing
from pathlib import Path

import pandas as pd

from promptdial.analysis.log_sample import draw_messages
from promptdial.core import limits
from promptdial.core.errors import PromptDialError, counted
from promptdial.core.message_log import MessageLog
from promptdial.core.records import digest
from promptdial.outputs.new_files import create
from promptdial.outputs.sheets import check_new_sheet, write_sheet
from promptdial.store import Store
from promptdial.store.outputs import SheetRowOwner
from promptdial.tables.writing import table_bytes

_MOST_QUESTIONS = 500  # enough for a gate to pass where a tenth of the items flip
_MOST_DRAWN = 20 * _MOST_QUESTIONS  # many messages may be copies of one another
_COLUMNS = ["question", "answer"]
_ID_PURPOSE = "question from a log"


def check_can_save_questions(path: Path, has_text: bool) -> None:
    """Raises before any work is done, if the questions could not be saved there."""
    if not has_text:
        raise PromptDialError(
            "--save-questions takes the questions from a log. "
            "Add --text, with the column that holds what people wrote."
        )
    check_new_sheet(path)


def save_questions(log: MessageLog, path: Path, seed: int, store: Path | None) -> str:
    """Writes the eval set, and returns a line for the user.

    If a study's `store` knows the log's people, a withdrawal reaches their rows.
    """
    writer_of = _drawn_questions(log, seed)
    if not writer_of:
        return (
            f"{path} was not written: no message under '{log.columns.text}' has from "
            f"1 to {limits.QUESTION_CHARACTERS:,} characters."
        )
    if store is None:
        rows = [(question, "") for question in writer_of]
        create({path: table_bytes(path, _COLUMNS, rows, for_excel=True)})
    else:
        with closing(Store(store)) as opened:
            _write_with_ids(opened, path, writer_of)
    return (
        f"Wrote {counted(len(writer_of), 'question')} to {path}, drawn at random. "
        "They are people's own words, so delete what is private. To test them with "
        "`promptdial stress`, fill in 'answer' or give the study a `judge`."
    )


def _drawn_questions(log: MessageLog, seed: int) -> dict[str, str]:
    """Distinct messages, each with its writer. Everyone gives one before anyone two."""
    drawn = draw_messages(log, pd.DataFrame(), _MOST_DRAWN, seed)
    sample = log.only(drawn.is_drawn)
    in_turn = sorted(
        zip(drawn.turns, drawn.places, sample.texts(), sample.rows["person"])
    )
    writer_of: dict[str, str] = {}
    for _, _, text, person in in_turn:
        if 0 < len(text.strip()) <= limits.QUESTION_CHARACTERS:
            writer_of.setdefault(text.strip(), person)
        if len(writer_of) == _MOST_QUESTIONS:
            break
    return writer_of


def _write_with_ids(store: Store, path: Path, writer_of: dict[str, str]) -> None:
    rows = []
    owners = []
    for question, person in writer_of.items():
        disguised = store.contributions.disguise(digest(person, question), _ID_PURPOSE)
        row_id = "q" + digest(disguised)
        rows.append((row_id, question, ""))
        owners.append(SheetRowOwner(row_id, person))
    write_sheet(store, path, ["id", *_COLUMNS], rows, owners)
