"""Telling when an assistant says the same thing whatever it is asked.

An outage message serves everyone equally, and must not pass as fair.
"""

from collections import Counter
from collections.abc import Sequence

from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import Item
from promptdial.core.scores import ScoreRow
from promptdial.running.draws import Draw

# One reply can be right for every item, as a refusal of harmful requests is. It is
# taken to be so if it scores more than this.
_MOST_POINTS_OF_A_STOCK_REPLY = 70


def only_reply(draws: Sequence[Draw]) -> str | None:
    """The reply that a prompt got every time, if it never got another."""
    replies = set()
    for draw in draws:
        replies |= draw.distinct_answers
    if len(replies) != 1:
        return None
    return replies.pop()


def people_with_stock_replies(
    items: Sequence[Item],
    rows: Sequence[ScoreRow],
    only_replies: Sequence[str | None],
) -> set[str]:
    """The people whose one reply cannot have been an answer to what they asked.

    `rows` and `only_replies` have an entry for each person's prompt.
    """
    right_answers_differ = len({item.references for item in items}) > 1
    people_by_reply = Counter(only_replies)
    # With a single item, a stock reply shows only by going to most people.
    most_people = max(SMALLEST_GROUP, len(rows) / 2)

    people = set()
    for row, reply in zip(rows, only_replies):
        if reply is None:
            continue
        is_repeated = len(items) > 1 or people_by_reply[reply] >= most_people
        is_poor = row.score <= _MOST_POINTS_OF_A_STOCK_REPLY
        if right_answers_differ or (is_repeated and is_poor):
            people.add(row.person)
    return people
