"""Corpus BLEU and chrF, from sacrebleu's own per-sentence statistics."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import regex
import sacrebleu

from promptdial.core.records import Dataset, Item, Task
from promptdial.core.schema import Strict
from promptdial.scoring.metrics.base import Metric, candidate_lines

_CHINESE = {"zh", "zho", "cmn", "yue", "chinese"}
_UNSPACED = {"ja", "jpn", "japanese", "th", "tha", "thai", "lo", "lao", "km", "khm", "my", "mya", "bo", "bod"}


def tokeniser_for(dataset: Dataset) -> str:
    """By the language if it is named, else by the script. Japanese goes by character, which needs no MeCab."""
    language = regex.split(r"[-_ ]", (dataset.language or "").lower())[0]
    if language in _CHINESE | _UNSPACED:
        return "zh" if language in _CHINESE else "char"
    sample = "".join(item.references[0] for item in dataset.items[:200])
    if (
        len(regex.findall(r"[\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]", sample))
        > len(sample) / 10
    ):
        return "char"
    return "zh" if len(regex.findall(r"\p{Han}", sample)) > len(sample) / 10 else "13a"


class _Sacre(Metric):
    scorer: Any

    def __init__(self, task: Task, dataset: Dataset) -> None:
        super().__init__(task, dataset)
        self._references: dict[Item, Any] = {}

    @property
    def signature(self) -> str:
        return f"{super().signature}|sacrebleu:{sacrebleu.__version__}"

    def _statistics(self, text: str, item: Item) -> Sequence[float]:
        if item not in self._references:
            (self._references[item],) = self.scorer._cache_references([[one] for one in item.references])
        prepared = self.scorer._preprocess_segment(text)
        return list(self.scorer._compute_segment_statistics(prepared, self._references[item]))

    def counts(self, answer: str, item: Item) -> Sequence[float]:
        found = [self._statistics(line, item) for line in candidate_lines(answer, self.options["best_line"])]
        return found[0] if len(found) == 1 else max(found, key=self.item_points)

    def failure(self, item: Item) -> Sequence[float]:
        return self._statistics("", item)

    def points(self, counts: np.ndarray) -> float:
        return min(100.0, float(self.scorer._compute_score_from_stats(counts.tolist()).score))


class Bleu(_Sacre):
    class Options(Strict):
        tokenize: Literal["auto", "13a", "intl", "zh", "char", "none"] = "auto"
        best_line: bool = False

    def __init__(self, task: Task, dataset: Dataset) -> None:
        super().__init__(task, dataset)
        if self.options["tokenize"] == "auto":
            self.options["tokenize"] = tokeniser_for(dataset)
        self.scorer = sacrebleu.BLEU(tokenize=self.options["tokenize"])
        self._by_sentence = sacrebleu.BLEU(effective_order=True)

    def item_points(self, counts: Sequence[float]) -> float:
        return min(100.0, float(self._by_sentence._compute_score_from_stats([int(n) for n in counts]).score))


class Chrf(_Sacre):
    class Options(Strict):
        best_line: bool = False

    scorer = sacrebleu.CHRF()
