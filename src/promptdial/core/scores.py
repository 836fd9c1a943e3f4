"""The table of scores, which joins running a study to analysing it."""

from typing import NamedTuple

SCORE_DECIMALS = 10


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
    unanswered: float  # the sum of the next four, which all score as failures
    unreadable: float
    refused: float
    truncated: float
    too_long: float
    unjudged: float
    chance: float  # the score that guessing would get
    same_answer: int  # 1 if every item got one stock reply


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

# The columns that every table of scores has, wherever it came from.
BASIC_COLUMNS = SCORE_COLUMNS[: SCORE_COLUMNS.index("unreadable")]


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
