"""Which earlier verdicts a command outdates.

They are superseded as it starts, since a process that is killed gets no later chance.
"""

from dataclasses import dataclass
from pathlib import Path

from promptdial.outputs.folder import OutputFolder
from promptdial.outputs.names import (
    ALL_VERDICT_FILES,
    AUDIT,
    BESIDE_A_BASELINE,
    CHECK,
    FIX,
    STRESS,
    VerdictFiles,
)
from promptdial.outputs.summary_files import remembered_summaries, supersede_summaries
from promptdial.outputs.verdicts import Undo, supersede

# A check's summaries are about the results beside them, so they go with those.
_REPLACED_BY = {
    "run": (AUDIT, CHECK),
    "analyze": (AUDIT, CHECK),
    "check": (AUDIT, CHECK),
    "fix": (FIX,),
    "stress": (STRESS,),
}
# In a study of wordings, the results beside them are those of `stress`.
_REPLACED_FOR_WORDINGS_BY = _REPLACED_BY | {
    "check": (STRESS, CHECK),
    "stress": (STRESS, CHECK),
}


@dataclass(frozen=True)
class NewWork:
    """A command that will write a verdict, as the user gave it."""

    command: str
    out: Path | None = None
    baseline: Path | None = None
    summaries: tuple[Path | None, ...] = ()  # what `--junit` and `--markdown` name
    inputs: frozenset[Path] = frozenset()  # resolved; they are never changed
    of_wordings: bool | None = None  # None if the study could not be opened

    def start_in(self, results: OutputFolder) -> Undo:
        """Supersedes what it will replace, and any verdict on a model since changed."""
        undos = []
        for folder in (results, results.inside(BESIDE_A_BASELINE)):
            for kind in self._outdated_in(folder):
                if kind is CHECK:
                    undos.append(supersede_check(folder, self.command))
                else:
                    undos.append(supersede(folder, kind, self.command, self.inputs))
        return _all_of([*undos, self.start_outside()])

    def start_outside(self) -> Undo:
        """Supersedes the summaries in the files that its own flags name."""
        return supersede_summaries(filter(None, self.summaries), self.command)

    def _outdated_in(self, folder: OutputFolder) -> list[VerdictFiles]:
        ledger = folder.read_ledger()
        of_wordings = self.of_wordings
        if of_wordings is None:
            of_wordings = AUDIT.heads[0] not in ledger.names
        replaced_by = _REPLACED_FOR_WORDINGS_BY if of_wordings else _REPLACED_BY

        outdated = []
        for kind in ALL_VERDICT_FILES:
            may_be_baseline = kind is AUDIT or (kind is STRESS and of_wordings)
            if may_be_baseline and self._has_baseline_in(folder):
                continue
            subject = ledger.subjects.get(kind.name)
            has_changed = subject and subject.has_changed_into(folder.subject)
            if has_changed or kind in replaced_by[self.command]:
                outdated.append(kind)
        return outdated

    def _has_baseline_in(self, folder: OutputFolder) -> bool:
        if self.baseline is None:
            return False
        baseline = self.baseline.resolve()
        place = baseline if baseline.is_dir() else baseline.parent
        return place == folder.path.resolve()


def supersede_check(folder: OutputFolder, command: str) -> Undo:
    """Supersedes the summaries of the folder's last check, wherever they went."""
    elsewhere = supersede_summaries(remembered_summaries(folder), command)
    return _all_of([elsewhere, supersede(folder, CHECK, command)])


def _all_of(undos: list[Undo]) -> Undo:
    def undo_all() -> None:
        for undo in reversed(undos):
            undo()

    return undo_all
