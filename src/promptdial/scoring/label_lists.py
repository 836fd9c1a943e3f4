"""Replies that go through the labels one by one, and so name more of them than they choose."""

import re
from typing import NamedTuple

_JOINER = re.compile(r"""(?:[\s,/|;"'`*()\[\]•-]|\b(?:or|and|nor|vs|versus|a|an|as|either)\b\.?|\b\w[.)])*""", re.I)
_OFFERS_CHOICE = re.compile(r"[/|]|\b(or|nor|vs|versus|and)\b", re.I)
_BULLET = re.compile(r"(?:\W|\[x\]|\d[.)])*", re.I)
_TICKED = re.compile(r"\[x\]|[✅✓✔☑]|[:(–—-][\s*]*(?:(?:this is )?(?:correct|right)|yes|true)\b", re.I)
_SHARE = re.compile(r"[\s*:=(|-]*(\d+(?:\.\d+)?)")


class Mention(NamedTuple):
    start: int
    end: int
    label: str


def line_by_line(reply: str, mentions: list[Mention]) -> tuple[str | None, list[Mention]]:
    """Where labels each head a line: the one that is ticked or has the largest share, and the mentions outside."""
    lines = {}
    for one in mentions:
        before, after = reply[: one.start].rpartition("\n")[2], reply[one.end :].partition("\n")[0]
        if len(before) < 12 and _BULLET.fullmatch(before) and not re.match(r" \w", after):
            lines[one] = (before, after)
    first = next(iter(lines.values()), ("", ""))
    if len({one.label for one in lines}) < max(2, len(lines)) or not re.search(r"[^\s*#.]", "".join(first)):
        return None, mentions  # a first line that is the label alone is the answer
    shares = {one: float(found[1]) for one, (_, after) in lines.items() if (found := _SHARE.match(after))}
    if len(shares) == len(lines):
        chosen = [one for one in lines if shares[one] == max(shares.values())]
    else:
        chosen = [one for one, (before, after) in lines.items() if _TICKED.search(before + after)]
    return chosen[0].label if len(chosen) == 1 else None, [one for one in mentions if one not in lines]


def without_restated_options(reply: str, mentions: list[Mention], label_count: int) -> list[Mention]:
    """Drops "positive or negative", and a bare list of them all."""
    runs: list[list[Mention]] = []
    for mention in mentions:
        joined = runs and _JOINER.fullmatch(reply[runs[-1][-1].end : mention.start][:40])
        if joined and mention.label not in {other.label for other in runs[-1]}:
            runs[-1].append(mention)
        else:
            runs.append([mention])
    return [
        mention
        for run in runs
        if len(run) == 1 or not (len(run) == label_count or _OFFERS_CHOICE.search(reply[run[0].end : run[-1].start]))
        for mention in run
    ]
