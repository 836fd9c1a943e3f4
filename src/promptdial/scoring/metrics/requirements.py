"""`requirement_checker`. A reference is a word to include, or a whole number: the least length in words."""

from typing import Literal

from promptdial.core.records import Item
from promptdial.core.schema import Strict
from promptdial.scoring.metrics.base import MeanMetric
from promptdial.text.words import plain


class Requirements(MeanMetric):
    class Options(Strict):
        rules: Literal["share", "all"] = "share"
        match: Literal["words", "substring"] = "words"

    def _met(self, answer: str, rule: str) -> bool:
        if rule.isdecimal():
            return len(answer.split()) >= int(rule)
        if self.options["match"] == "substring":
            return rule.casefold() in answer.casefold()
        return f" {plain(rule)} " in f" {plain(answer)} "

    def value(self, answer: str, item: Item) -> float:
        met = [self._met(answer, rule) for rule in item.references]
        return float(all(met)) if self.options["rules"] == "all" else sum(met) / len(met)
