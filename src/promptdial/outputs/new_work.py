"""Which earlier verdicts a command outdates.

They are superseded as it starts, since a process that is killed gets no later chance.
"""

from dataclasses import dataclass
from pathlib import Path

from promptdial.outputs.folder import OutputFolder
from promptdial.outputs.names import (
    AUDIT,
    BESIDE_A_BASELINE,
    CHECK,
    FIX,
    STRESS,
    VERDICT_KINDS,
    VerdictKind,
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


@dataclass(frozen=True)
class NewWork:
    """A command that will write a verdict, as the user gave it."""

    command: str
    out: Path | None = None
    baseline: Path | None = None
    summaries: tuple[Path | None, ...] = ()  # what `--junit` and `--markdown` name
    inputs: frozenset[Path] = frozenset()  # resolved; they are never changed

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

    def _outdated_in(self, folder: OutputFolder) -> list[VerdictKind]:
        subjects = folder.read_ledger().subjects
        outdated = []
        for kind in VERDICT_KINDS:
            if kind is AUDIT and self._has_baseline_in(folder):
                continue
            subject = subjects.get(kind.name)
            has_changed = subject and subject.has_changed_into(folder.subject)
            if has_changed or kind in _REPLACED_BY[self.command]:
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
