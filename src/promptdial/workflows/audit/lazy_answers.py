"""The answers table of a result, which is made only if someone asks for it."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import pandas as pd

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import few_collections
from promptdial.core.message_log import MessageLog
from promptdial.report.answer_table import AnswerTable, empty_frame, log_frame
from promptdial.running.answer_blocks import AnswerBlock, AskedBlock
from promptdial.store import Store


class LazyAnswers:
    """Reads the `asked` blocks from the store, or else gives the messages of a `log`.

    The study may be closed by then. Whoever has withdrawn since is left out.
    """

    def __init__(
        self,
        store: Path | None,
        asked: Sequence[AskedBlock],
        log: MessageLog | None = None,
        person_groups: pd.DataFrame | None = None,
    ) -> None:
        self._store = store
        self._asked = asked
        self._log = log
        self._person_groups = pd.DataFrame() if person_groups is None else person_groups
        self._frame: pd.DataFrame | None = None

    def frame(self) -> pd.DataFrame:
        if self._store is None or not self._store.is_file():
            return self._made_once(None).copy()

        with closing(Store(self._store)) as store:
            frame = self._made_once(store)
            withdrawn = store.contributions.withdrawn_among(set(frame["person"]))
        if withdrawn:
            frame = frame[~frame["person"].isin(withdrawn)].reset_index(drop=True)
            self._frame = frame
        return frame.copy()

    def _made_once(self, store: Store | None) -> pd.DataFrame:
        if self._frame is None:
            self._frame = self._made(store)
        return self._frame

    @few_collections()
    def _made(self, store: Store | None) -> pd.DataFrame:
        if self._log is not None:
            return log_frame(self._log, self._person_groups)
        if not self._asked:
            return empty_frame(list(self._person_groups.columns))
        if store is None:
            raise PromptDialError(
                f"The answers are kept in {self._store}, which is no longer there. "
                "Put it back, or run the study again."
            )
        blocks = [AnswerBlock(asked, store.answers) for asked in self._asked]
        return AnswerTable(blocks).frame()
