"""The table of scores, which joins running a study to analysing it."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

SCORE_DECIMALS = 10


class ServerLimit(StrEnum):
    """Why an answer may not be what the model would have given.

    The values stand beside the languages in the column `unsettled`.
    """

    PROMPT_CUT = "prompt_cut"  # the server dropped part of the prompt, without a word
    LABELS_UNLISTED = "labels_unlisted"  # no label was among the tokens that it lists
    LENGTH = "length_limit"  # the request failed, as any of its length does
    READER_FAILED = "reader_failed"  # the reply needs the reader, which gave an error


class ScoreRow(NamedTuple):
    """One person's score with one model on one dataset.

    The fields are the columns of scores.csv, in order. Counts of answers are means over
    the repeats. Scores from other tools may have only the fields up to `unanswered`.
    """

    person: str
    model: str
    task: str
    dataset: str
    metric: str
    score: float  # NaN if the judge marked none of the answers
    scale: str
    n: int  # the number of items
    unanswered: float  # the sum of the next four and `failed`, which all score zero
    unreadable: float
    refused: float
    truncated: float
    too_long: float
    unjudged: float
    chance: float  # the score that guessing would get
    same_answer: int  # 1 if every item got one stock reply
    failed: float  # requests that got an error while others got answers
    turns: float  # the person's messages in a conversation; NaN with no `follow_up`
    asked_back: float  # conversations that ended on a question back, and failed
    guessed: float  # replies that the rules read, but could well have misread
    by_reader: float  # replies that the `reader` model settled
    languages: str  # of the replies that show theirs, as in "es:12 en:3"
    # Likewise, the replies in another language that nothing has read for sure, and
    # those that a `ServerLimit` leaves in doubt.
    unsettled: str
    # The most points by which reading those could raise the score, or lower it.
    could_gain: float
    could_lose: float


class AuthorsScore(NamedTuple):
    """A score, in points, from the folder of the paper's authors.

    It is imported into the store along with their prompts.
    """

    person: str
    model: str
    task: str
    dataset: str
    metric: str
    score: float


SCORE_COLUMNS = list(ScoreRow._fields)

# The columns that say whose score it is. A table has one row for each combination.
CELL = SCORE_COLUMNS[: SCORE_COLUMNS.index("metric")]

# With `CELL`, the columns of a table of how many answers each command asked for.
COMMAND_COLUMNS = ["command", "answers"]

# The columns that every table of scores has, wherever it came from.
BASIC_COLUMNS = SCORE_COLUMNS[: SCORE_COLUMNS.index("unreadable")]

# The columns on conversations.
TURN_COLUMNS = ["turns", "asked_back"]

# The columns on how the replies were read, and those of them that count by language.
READING_COLUMNS = SCORE_COLUMNS[SCORE_COLUMNS.index("guessed") :]
LANGUAGE_COLUMNS = ["languages", "unsettled"]


def language_cell(counts: Mapping[str, float]) -> str:
    """Writes counts of replies by language, with the commonest first."""
    ordered = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return " ".join(f"{code}:{count:g}" for code, count in ordered)


def language_counts(cell: str) -> dict[str, float]:
    """Reads what `language_cell` wrote. Raises `ValueError` for anything else."""
    pairs = [entry.split(":") for entry in cell.split()]
    return {code: float(count) for code, count in pairs}


class MarkColumns(NamedTuple):
    """The further columns of scores.csv, once people have marked some judged answers.

    They are empty in the rows of tasks that no judge scores.
    """

    judge_score: float  # the score by the judge's marks alone
    marked: int  # how many answers people marked
    human_minus_judge: float  # the mean over those answers, in points
    # 1 if `score` is corrected by people's marks. It may then lie outside 0 to 100.
    corrected: int


MARK_COLUMNS = list(MarkColumns._fields)

# A run adds this column to those. It is a number that changes with the judged replies.
REPLIES_CHECKSUM = "replies_checksum"

# A run adds this column too. It names the way in which the replies were read.
READING = "reading"
