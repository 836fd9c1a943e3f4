"""Which label a reply gives. When in doubt there is no answer: a guess would favour one way of asking."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping

from rapidfuzz import fuzz

from promptdial.core.records import Task
from promptdial.scoring.label_cues import Weight, is_denied, is_supposed, weight
from promptdial.scoring.label_lists import Mention, line_by_line, without_restated_options
from promptdial.scoring.options import letter_mentions, option_texts
from promptdial.scoring.replies import is_refusal, marked_answer
from promptdial.text.words import plain

_ENDS_READ = 3000  # characters at each end of a long reply; answers do not hide in the middle
_ANSWER_KEYS = re.compile(
    r"answer|label|sentiment|class|categor|topic|result|verdict|predict|output|choice|queue", re.I
)
_OTHER_KEYS = re.compile(r"reason|expla|why|rationale|confiden|prob", re.I)
_SCALE = r"(?<=\d) ?(?:/|out of) ?\d+|\d+ ?(?:-|–|to) ?\d+"  # the 5 of "4/5", and both ends of "1-5"
_NO_AS_A_WORD = re.compile(r" (?!(?:because|since|it|the|or|that|this|these|they|there|he|she|i|we|you|not)\b)\w", re.I)
_UNDECIDED = re.compile(r"\b(?:neither|sure|tell|determine|sorry|neutral|mixed|unclear)\b|(?:not|n't) say\b", re.I)


def _phrase_pattern(phrase: str) -> str:
    parts = re.findall(r"[^\W_]+|[^\w\s/-]", phrase)
    body = r"[\s_/-]{0,3}".join(map(re.escape, parts)) if parts else re.escape(phrase)
    return (
        rf"(?<![^\W_]){body}(?![^\W_])"
        if phrase.isascii() or " " in phrase or phrase.upper() != phrase.lower()
        else body
    )


class LabelReader:
    def __init__(self, task: Task) -> None:
        self.labels = task.labels
        self._lettered = all(re.fullmatch(r"[A-Z]", label) for label in task.labels)
        self._exact = {label.casefold(): label for label in task.labels}
        phrases = {alias: label for label, aliases in task.aliases.items() for alias in aliases}
        phrases |= {label: label for label in task.labels}
        self._phrases = sorted(phrases.items(), key=lambda pair: -len(pair[0]))
        self._pattern = re.compile("|".join(f"({_phrase_pattern(phrase)})" for phrase, _ in self._phrases), re.I)
        decoys = [r"\bcorrect (?:answer|label|option|choice|category)", *map(_phrase_pattern, task.not_labels)]
        decoys += [_SCALE] * all(map(str.isdigit, task.labels))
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
            if _ANSWER_KEYS.search(key) and not _OTHER_KEYS.search(key) and isinstance(value, str | int):
                return str(value)
        odds = {key: v for key, v in fields.items() if key.casefold() in self._exact and isinstance(v, int | float)}
        best = [key for key, value in odds.items() if value == max(odds.values()) and value > 0]
        return best[0] if len(best) == 1 else None

    def _mentions(self, reply: str, item: Mapping[str, str]) -> list[Mention]:
        if self._lettered:
            return [Mention(*found) for found in letter_mentions(reply, self.labels, option_texts(item))]
        masked = self._decoys.sub(lambda found: "_" * len(found[0]), reply)
        return [
            Mention(found.start(), found.end(), self._phrases[(found.lastindex or 1) - 1][1])
            for found in self._pattern.finditer(masked)
            # "no doubt" does not give the label `no`
            if found[0].casefold() != "no" or not _NO_AS_A_WORD.match(reply, found.end())
        ]

    def _from_prose(self, reply: str, item: Mapping[str, str]) -> str | None:
        reply = _without_echoes(unicodedata.normalize("NFKC", reply).replace("’", "'"), item.values())
        reply = re.sub(r"[“”]", '"', reply).replace("__", "**")
        mentions = self._mentions(reply, item)
        if not mentions:
            return self._misspelt(reply)
        ticked, mentions = line_by_line(reply, mentions)
        weighed = {Weight.SET_APART: [ticked]} if ticked else {}
        denied = set()
        for start, end, label in without_restated_options(reply, mentions, len(self.labels)):
            before, after = reply[max(0, start - 160) : start], reply[end : end + 60]
            if is_denied(before, after):
                denied.add(label)
            elif not is_supposed(before, after):
                weighed.setdefault(weight(before, after), []).append(label)
        strongest = max(weighed, default=Weight.IN_PASSING)
        if strongest < Weight.STATED and is_refusal(reply):
            return None
        if not weighed:
            left = [label for label in self.labels if label not in denied]
            return left[0] if len(left) == 1 and not _UNDECIDED.search(reply) else None
        given = weighed[strongest]
        if strongest is Weight.CONCLUDED:
            return given[-1]
        if len(set(given)) == 1 or (strongest is not Weight.IN_PASSING and len(set(given)) < max(3, len(self.labels))):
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
