"""`analyze --save-answers`: a log's messages, each with its points and its groups."""

from contextlib import ExitStack, closing
from pathlib import Path

import pandas as pd

from promptdial.core.errors import counted
from promptdial.core.message_log import MessageLog
from promptdial.outputs.answer_files import AnswerFile, new_answer_file
from promptdial.report.answer_table import log_table
from promptdial.store import Store
from promptdial.tables.streaming import writer_for


def save_answers(
    log: MessageLog, person_groups: pd.DataFrame, path: Path, store: Path | None
) -> list[str]:
    """Writes a row for each message, and returns lines for the user.

    If a study's `store` knows the log's people, a withdrawal reaches their rows.
    """
    write = writer_for(path, most_rows=len(log.rows))
    with ExitStack() as stack:
        if store is None:
            file = stack.enter_context(new_answer_file(path))
        else:
            opened = stack.enter_context(closing(Store(store)))
            file = stack.enter_context(AnswerFile(path, opened).writing())
        on_format = write(file, *log_table(log, person_groups))

    lines = [f"Wrote {counted(len(log.rows), 'message')} to {path}, with people's ids."]
    if log.columns.text is None:
        lines.append("To have their words in it too, add --text and --reply.")
    return lines + on_format
