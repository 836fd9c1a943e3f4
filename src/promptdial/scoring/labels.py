"""Which label a reply gives. When in doubt there is no answer: a guess would favour one way of asking."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz import fuzz

from promptdial.core.records import Task
from promptdial.scoring.options import letter_mentions, option_texts
from promptdial.scoring.replies import is_refusal, marked_answer
from promptdial.text.words import plain

_ENDS_READ = 3000  # characters at each end of a long reply; answers do not hide in the middle
_ANSWER_KEYS = re.compile(
    r"answer|label|sentiment|class|categor|topic|result|verdict|predict|output|choice|queue", re.I
)
_JOINER = re.compile(r"""(?:[\s,/|;"'`*()\[\]•-]|\b(?:or|and|nor|vs|versus|a|an|as|either)\b\.?|\b\w[.)])*""", re.I)
_OFFERS_CHOICE = re.compile(r"[/|]|\b(or|nor|vs|versus|and)\b", re.I)
_NEGATED = re.compile(
    r"(?:\b(?:not(?! only| just)|never|neither|nor|no|cannot|without|hardly|than|instead of|far from|unlike|free of|"
    r"rules? out|excludes?)\b|n't\b|\bnon\b)"
    r"(?:[\s\"'*`-]+(?!but\b|so\b|because\b|and\b|it's\b|doubt\b|question\b|hence\b|"
    r"therefore\b)[\w']+){0,4}[\s\"'*`(-]*$",
    re.I,
)
_DENIED_AFTER = re.compile(
    r"""["'*`)]*(?:\s*[?:]\s*(?:no\b(?! \w)|false\b|0(?:\.0+)?%?(?![.\d]))|"""
    r" (?:is|would be|seems) (?:wrong|ruled out|not (?:the|right|correct|it|a good|appropriate))|"
    r" does(?: not|n't) (?:fit|apply))",
    re.I,
)
_SUPPOSED = re.compile(r"\b(?:whether|if|although|though|while|despite|even when)\b[^,.;:!?\n]*$", re.I)
_FILLER = (
    r"""(?:[\s:"'*`(\[=>-]|\b(?:a|an|the|as|to|be|option|choice|most|\w+ly|somewhat|quite|"""
    r"""very|rather|one|of|likely)\b)*$"""
)
_CONCLUDES = re.compile(
    r"\b(?:final (?:answer|verdict|label|classification)|overall|therefore|thus|hence|in conclusion|in summary|"
    r"on balance|actually|correction|so)\b[^.!?\n]{0,60}?(?:\b(?:is|as|be|it's|say|to|under)\b|[:,])" + _FILLER,
    re.I,
)
_ANNOUNCES = re.compile(
    r"(?:\b(?:answer|label|sentiment|category|topic|class|classification|verdict|result|output|option|choice|queue)\b"
    r"[*\"']*(?:\s*[:=]|[^.!?\n]{0,60}?\b(?:is|be)\b)|\b(?:classif|categori|label|rate|route)\w*\b[^.!?\n]{0,60}?"
    r"\b(?:as|under|to|into)\b|\b(?:falls?|belongs?) (?:under|to|in|into)|\bI(?:'d| would)? (?:choose|pick|say|select))"
    + _FILLER,
    re.I,
)
_STATES = re.compile(
    r"\b(?:is|it's|are|was|be|seems|sounds|appears|looks|has|expresses|conveys|contains)\b" + _FILLER, re.I
)


class _Weight(IntEnum):
    IN_PASSING = 0
    STATED = 1
    SET_APART = 2
    ANNOUNCED = 3
    CONCLUDED = 4


class _Mention(NamedTuple):
    start: int
    end: int
    label: str


def _phrase_pattern(phrase: str) -> str:
    parts = re.findall(r"[^\W_]+|[^\w\s/-]", phrase)
    body = r"[\s_/-]{0,3}".join(map(re.escape, parts)) if parts else re.escape(phrase)
    return (
        rf"(?<![^\W_]){body}(?![^\W_])"
        if phrase.isascii() or " " in phrase or phrase.upper() != phrase.lower()
        else body
    )


def _without_lists(reply: str, mentions: list[_Mention], label_count: int) -> list[_Mention]:
    """Drops options that are merely restated: "positive or negative", or a bulleted list of them all."""
    runs: list[list[_Mention]] = []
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


def _weight(before: str, after: str) -> _Weight:
    if _CONCLUDES.search(before):
        return _Weight.CONCLUDED
    opens_reply = not before.strip(" \n#*\"'`([>") and not re.match(r"[ \t]+(?!because|since|as\b)\w", after)
    if opens_reply or _ANNOUNCES.search(before):
        return _Weight.ANNOUNCED
    alone = not re.search(r"\w", before.rpartition("\n")[2] + after.partition("\n")[0])
    if alone or (before.endswith("**") and after.lstrip(".").startswith("**")):
        return _Weight.SET_APART
    return _Weight.STATED if _STATES.search(before) else _Weight.IN_PASSING


class LabelReader:
    def __init__(self, task: Task) -> None:
        self.labels = task.labels
        self._lettered = all(re.fullmatch(r"[A-Z]", label) for label in task.labels)
        self._exact = {label.casefold(): label for label in task.labels}
        phrases = {alias: label for label, aliases in task.aliases.items() for alias in aliases}
        phrases |= {label: label for label in task.labels}
        self._phrases = sorted(phrases.items(), key=lambda pair: -len(pair[0]))
        self._pattern = re.compile("|".join(f"({_phrase_pattern(phrase)})" for phrase, _ in self._phrases), re.I)
        decoys = ["correct (?:answer|label|option|choice|category)", *map(_phrase_pattern, task.not_labels)]
        self._decoys = re.compile("|".join(decoys), re.I)

    def read(self, reply: str, item: Mapping[str, str]) -> str | None:
        if bare := self._exact.get(reply.casefold()) or self._exact.get(reply.strip(" \n.!*\"'`").casefold()):
            return bare
        if len(reply) > 2 * _ENDS_READ:
            reply = f"{reply[:_ENDS_READ]}\n{reply[-_ENDS_READ:]}"
        for part in (marked_answer(reply), self._from_json(reply)):
            if part and (label := self._from_prose(part, item)):
                return label
        return self._from_prose(reply, item)

    def _from_json(self, reply: str) -> str | None:
        try:
            fields = dict(json.loads(reply[reply.index("{") : reply.rindex("}") + 1]))
        except (ValueError, RecursionError):
            return None
        for key, value in fields.items():
            if _ANSWER_KEYS.search(key) and isinstance(value, str | int):
                return str(value)
        odds = {key: v for key, v in fields.items() if key.casefold() in self._exact and isinstance(v, int | float)}
        best = [key for key, value in odds.items() if value == max(odds.values()) and value > 0]
        return best[0] if len(best) == 1 else None

    def _mentions(self, reply: str, item: Mapping[str, str]) -> list[_Mention]:
        if self._lettered:
            return [_Mention(*found) for found in letter_mentions(reply, self.labels, option_texts(item))]
        masked = self._decoys.sub(lambda found: "_" * len(found[0]), reply)
        return [
            _Mention(found.start(), found.end(), self._phrases[(found.lastindex or 1) - 1][1])
            for found in self._pattern.finditer(masked)
            # "no doubt" does not give the label `no`
            if found[0].casefold() != "no"
            or not re.match(r" (?!because|since|it\b|the\b|or\b)\w", reply[found.end() :])
        ]

    def _from_prose(self, reply: str, item: Mapping[str, str]) -> str | None:
        reply = _without_echoes(unicodedata.normalize("NFKC", reply).replace("’", "'"), item.values())
        reply = re.sub(r"[“”]", '"', reply).replace("__", "**")
        mentions = self._mentions(reply, item)
        if not mentions:
            return self._misspelt(reply)
        weighed: dict[_Weight, list[str]] = {}
        denied = set()
        for start, end, label in _without_lists(reply, mentions, len(self.labels)):
            before, after = reply[max(0, start - 160) : start], reply[end : end + 60]
            if _NEGATED.search(before[-70:]) or _DENIED_AFTER.match(after):
                denied.add(label)
            elif not _SUPPOSED.search(before) and not after.lstrip("\"'*").startswith("?"):
                weighed.setdefault(_weight(before, after), []).append(label)
        strongest = max(weighed, default=_Weight.IN_PASSING)
        if strongest < _Weight.STATED and is_refusal(reply):
            return None
        if not weighed:
            left = [label for label in self.labels if label not in denied]
            return (
                left[0] if len(left) == 1 and not re.search(r"\b(neither|sure|tell|determine)\b", reply, re.I) else None
            )
        given = weighed[strongest]
        if strongest is _Weight.CONCLUDED:
            return given[-1]
        if len(set(given)) == 1 or (strongest is not _Weight.IN_PASSING and len(set(given)) < max(3, len(self.labels))):
            return given[0]
        return None

    def _misspelt(self, reply: str) -> str | None:
        """Only a reply that is nothing but a near miss of one label: "postive"."""
        near = [label for label in self.labels if len(label) > 4 and fuzz.ratio(plain(reply[:80]), plain(label)) >= 86]
        return near[0] if len(near) == 1 else None


def _without_echoes(reply: str, values: Iterable[str]) -> str:
    """An item that is quoted back may hold a label's word, or a "not"."""
    for value in values:
        if (
            value.count(" ") >= 2
            and (found := fuzz.partial_ratio_alignment(value, reply, score_cutoff=92))
            and len(reply) >= 0.9 * len(value)
        ):
            reply = f"{reply[: found.dest_start]} it {reply[found.dest_end :]}"
    return reply
