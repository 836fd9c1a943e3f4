"""Keeping the catalogue true to the store, while pages are served from it.

Scoring half a million answers takes a while, so a thread does it and pages show what
there is. No lock on the study is taken, and nothing is written to its store.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import return_freed_memory
from promptdial.running.marks import packed
from promptdial.study.study import Study
from promptdial.workflows.answers.source import stored_answers
from promptdial.workflows.answers.view.catalogue import Catalogue, Strip
from promptdial.workflows.answers.view.reported import Reported, reported_gap
from promptdial.workflows.audit import kept_marks
from promptdial.workflows.audit.kept_marks import Memory, Remembered

# For this long after reading begins, a page waits for it to end. Most studies' do.
_SECONDS_OF_PATIENCE = 2.0


class Edition(NamedTuple):
    """The study as it was laid out at one moment."""

    catalogue: Catalogue
    signatures: list[str]  # of its strips
    reported: Reported | None
    withdrawals: int  # how many there had been


class Library:
    """A study's answers, for as long as its page is served.

    Raises `PromptDialError` if it has none.
    """

    def __init__(self, study: Study) -> None:
        self._study = study
        self._store = study.store
        self.share_read = 0.0
        self.problem = ""  # why the last reading stopped short

        self._one_page = threading.Lock()
        self._scoring = threading.Lock()  # blocks are not safe between threads
        self._no_page_waits = threading.Event()  # a lock alone would let a page starve
        self._no_page_waits.set()
        self._stop = threading.Event()
        self._reader = threading.Thread()
        self._patient_until = 0.0

        self._memory: Memory = {}
        self._is_saved = True
        self._version = self._store.database.version()
        self._edition = self._lay_out()
        self._start_reading(lay_out=False)

    @property
    def is_reading(self) -> bool:
        return self._reader.is_alive()

    @contextmanager
    def lent(self) -> Iterator[Edition]:
        """The study for one page, without anyone who has withdrawn by now."""
        with self._one_page:
            self._follow_the_store()
            self._reader.join(max(0, self._patient_until - time.monotonic()))
            self._no_page_waits.clear()
            with self._scoring:
                self._no_page_waits.set()
                yield self._edition
            return_freed_memory()  # or each of the server's threads keeps its own

    def close(self) -> None:
        self._stop.set()
        self._reader.join()

    def _follow_the_store(self) -> None:
        version = self._store.database.version()
        if self._store.contributions.withdrawn_count() != self._edition.withdrawals:
            self.close()
            self._is_saved = False  # the withdrawal has deleted the file
            self._edition = self._lay_out()
            self._version = version
            self._start_reading(lay_out=False)
        elif version != self._version and not self.is_reading:
            self._version = version
            self._start_reading(lay_out=True)

    def _lay_out(self) -> Edition:
        """A new catalogue. Remembered marks stand in it until they are checked."""
        withdrawals = self._store.contributions.withdrawn_count()
        self._study.forget_roster()
        catalogue = Catalogue(stored_answers(self._study))
        signatures = kept_marks.signatures_of(catalogue.asked, self._study)

        # The file may be newer, if a run has ended since it was last read.
        known = self._memory | kept_marks.load(self._store)
        still_of_use = {}
        for strip, signature in zip(catalogue.strips, signatures):
            if remembered := known.get(signature):
                catalogue.fill(strip, remembered.marks)
                still_of_use[signature] = remembered
        self._memory = still_of_use
        reported = reported_gap(self._study, catalogue)
        return Edition(catalogue, signatures, reported, withdrawals)

    def _start_reading(self, lay_out: bool) -> None:
        self.share_read = 0.0
        self.problem = ""
        self._stop.clear()
        self._patient_until = time.monotonic() + _SECONDS_OF_PATIENCE
        self._reader = threading.Thread(target=self._read, args=[lay_out], daemon=True)
        self._reader.start()

    def _read(self, lay_out: bool) -> None:
        try:
            if lay_out:
                self._edition = self._lay_out()
            self._read_what_changed(self._edition)
            if not self._is_saved:
                kept_marks.save(self._memory, self._store, self._edition.withdrawals)
                self._is_saved = True
        except PromptDialError as error:
            self.problem = str(error)
        except Exception:
            self.problem = "The terminal says why."
            raise

    def _read_what_changed(self, edition: Edition) -> None:
        catalogue = edition.catalogue
        stamps = kept_marks.stamps_of(catalogue.asked, self._store)
        to_read = []
        for number in _reported_first(edition):
            remembered = self._memory.get(edition.signatures[number])
            if remembered is None or remembered.stamp != stamps[number]:
                to_read.append(number)

        total = len(catalogue.marks)
        left = sum(catalogue.strips[number].size for number in to_read)
        for number in to_read:
            self.share_read = 1 - left / total
            strip = catalogue.strips[number]
            marks = self._marks_of(strip)
            if marks is None:
                return
            with self._scoring:
                catalogue.fill(strip, marks)
            self._memory[edition.signatures[number]] = Remembered(stamps[number], marks)
            self._is_saved = False
            left -= strip.size

    def _marks_of(self, strip: Strip) -> np.ndarray | None:
        """None if it is told to stop. A page waits for one answer at most."""
        marks = []
        for cell in strip.cells():
            if self._stop.is_set():
                return None
            self._no_page_waits.wait()
            with self._scoring:
                marks.append(strip.block.mark(*cell))
        return packed(marks)


def _reported_first(edition: Edition) -> list[int]:
    """The numbers of the strips, led by those that the opening page shows."""
    catalogue = edition.catalogue
    is_first = catalogue.named()
    if edition.reported:
        is_first = np.logical_or(*edition.reported.comparison.sides(catalogue))
    return np.argsort(~is_first, kind="stable").tolist()
