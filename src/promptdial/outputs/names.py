"""What is called what in a folder of outputs."""

from collections.abc import Iterable
from typing import NamedTuple

LEDGER = ".promptdial-files.json"
SCORES_FILE = "scores.csv"
ITEM_POINTS = "stress_points.csv"  # what scores.csv is to people, for wordings
JUNIT = "check.xml"
MARKDOWN = "check.md"
BASELINES = (SCORES_FILE, ITEM_POINTS)  # what a check can be compared with

# Subfolders.
TABLES = "tables"
KEPT = "superseded"  # an earlier verdict, until the next of its kind is written
BESIDE_A_BASELINE = "check"  # a check's results, if the folder itself is its baseline


class VerdictFiles(NamedTuple):
    """The files that give one kind of verdict. Scores alone give none."""

    name: str
    command: str  # which writes them
    heads: tuple[str, ...]  # those that programs read come first
    has_tables: bool = False

    def files_among(self, names: Iterable[str]) -> list[str]:
        """Its heads, and those of the names that are its tables."""
        files = list(self.heads)
        if self.has_tables:
            files += [name for name in names if is_a_table(name)]
        return files


AUDIT = VerdictFiles("audit", "run", ("results.json", "report.html"), has_tables=True)
CHECK = VerdictFiles("check", "check", (JUNIT, MARKDOWN))
FIX = VerdictFiles("fix", "fix", ("fix.json", "fix.html"))
STRESS = VerdictFiles("stress", "stress", ("stress.json", "stress.csv", "stress.html"))

ALL_VERDICT_FILES = (CHECK, AUDIT, FIX, STRESS)


def is_a_table(name: str) -> bool:
    return name.startswith(f"{TABLES}/") and name.count("/") == 1


def kept_name(name: str) -> str:
    """Where a file is kept once it is superseded."""
    return f"{KEPT}/{name}"
