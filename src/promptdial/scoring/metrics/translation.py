"""Corpus BLEU and chrF, from the statistics that sacrebleu takes of each sentence."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Literal

import numpy as np
import regex
import sacrebleu

from promptdial.core.records import FULL_POINTS, Dataset, Item, Task
from promptdial.core.schema import Strict
from promptdial.scoring.metrics.base import Marks, Metric, candidate_lines

# Languages that put no spaces between words, by their codes and names.
_CHINESE = {"zh", "zho", "cmn", "yue", "chinese"}
_JAPANESE = {"ja", "jpn", "japanese"}
_THAI = {"th", "tha", "thai"}
_LAO_KHMER_BURMESE_TIBETAN = {"lo", "lao", "km", "khm", "my", "mya", "bo", "bod"}
_OTHER_UNSPACED = _JAPANESE | _THAI | _LAO_KHMER_BURMESE_TIBETAN

_HAN_CHARACTER = regex.compile(r"\p{Han}")
_OTHER_UNSPACED_CHARACTER = regex.compile(
    r"[\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)
_REFERENCES_SAMPLED = 200

_NGRAM_ORDERS = 4
_SMOOTHING = "exp"  # sacrebleu's default, which `compute_bleu` must be told


class _TranslationMetric(Metric):
    """A metric whose counts are sacrebleu's statistics for one sentence.

    Each item has its own scorer, which prepares the item's references once for
    everyone's answers.
    """

    marks = Marks.OVERLAP

    _best_line: bool

    @property
    def signature(self) -> str:
        return f"{super().signature}|sacrebleu:{sacrebleu.__version__}"

    @abstractmethod
    def _statistics(self, text: str, item: Item) -> Sequence[float]:
        """Compares one text with an item's references."""

    def counts(self, answer: str, item: Item) -> Sequence[float]:
        candidates = candidate_lines(answer, self._best_line)
        if len(candidates) == 1:
            return self._statistics(candidates[0], item)
        counts_by_line = [self._statistics(line, item) for line in candidates]
        return max(counts_by_line, key=self.item_points)

    def failure(self, item: Item) -> Sequence[float]:
        return self._statistics("", item)


class Bleu(_TranslationMetric):
    """Corpus BLEU.

    Its counts are the answer's length, the reference's, and the matched and total
    n-grams of each order. Before them comes the sentence's BLEU, which sacrebleu has
    worked out anyway, and which plays no part in the corpus score.
    """

    class Options(Strict):
        """`tokenize` names one of sacrebleu's tokenisers.

        With `best_line`, only the answer's best line is scored.
        """

        tokenize: Literal["auto", "13a", "intl", "zh", "char", "none"] = "auto"
        best_line: bool = False

    options: Options

    def __init__(self, task: Task, dataset: Dataset) -> None:
        super().__init__(task, dataset)
        if self.options.tokenize == "auto":
            self.options.tokenize = _tokeniser_for(dataset)
        self._best_line = self.options.best_line
        self._scorers: dict[Item, sacrebleu.BLEU] = {}

    def _statistics(self, text: str, item: Item) -> Sequence[float]:
        if item not in self._scorers:
            self._scorers[item] = sacrebleu.BLEU(
                tokenize=self.options.tokenize,
                # A sentence of under four words is scored on the n-grams that it has.
                effective_order=True,
                references=_as_corpus(item),
            )
        bleu = self._scorers[item].corpus_score([text], references=None)
        return [bleu.score, bleu.sys_len, bleu.ref_len, *bleu.counts, *bleu.totals]

    def points(self, counts: np.ndarray) -> float:
        whole_counts = [int(count) for count in counts]
        _sentence_scores, answer_length, reference_length, *ngram_counts = whole_counts
        bleu = sacrebleu.BLEU.compute_bleu(
            correct=ngram_counts[:_NGRAM_ORDERS],
            total=ngram_counts[_NGRAM_ORDERS:],
            sys_len=answer_length,
            ref_len=reference_length,
            smooth_method=_SMOOTHING,
        )
        return _capped(bleu.score)

    def item_points(self, counts: Sequence[float]) -> float:
        sentence_score = counts[0]
        return _capped(sentence_score)


class Chrf(_TranslationMetric):
    """Corpus chrF.

    Its counts are the answer's, the reference's and the matched n-grams of characters,
    for each order.

    sacrebleu's public chrF score does not hold these counts, so this class calls two
    private methods, and nothing else in the project does. They are why pyproject.toml
    bounds sacrebleu's version. The tests compare the outcome with the public corpus
    score: run them before raising the bound.
    """

    class Options(Strict):
        """With `best_line`, only the answer's best line is scored."""

        best_line: bool = False

    options: Options

    def __init__(self, task: Task, dataset: Dataset) -> None:
        super().__init__(task, dataset)
        self._best_line = self.options.best_line
        self._scorers: dict[Item, sacrebleu.CHRF] = {}
        self._corpus_scorer = sacrebleu.CHRF()

    def _statistics(self, text: str, item: Item) -> Sequence[float]:
        if item not in self._scorers:
            self._scorers[item] = sacrebleu.CHRF(references=_as_corpus(item))
        scorer = self._scorers[item]
        by_sentence = scorer._extract_corpus_statistics([text], references=None)
        return list(by_sentence[0])

    def points(self, counts: np.ndarray) -> float:
        chrf = self._corpus_scorer._compute_score_from_stats(counts.tolist())
        return _capped(chrf.score)


def _as_corpus(item: Item) -> list[list[str]]:
    """Lays an item's references out for sacrebleu, as documents of one sentence."""
    return [[reference] for reference in item.references]


def _capped(score: float) -> float:
    """Holds a score to 100, which a perfect one can pass through rounding errors."""
    return float(min(FULL_POINTS, score))


def _tokeniser_for(dataset: Dataset) -> Literal["13a", "zh", "char"]:
    """Chooses BLEU's tokeniser by the dataset's language, or else by its script.

    Japanese goes by character, which needs no MeCab.
    """
    language_tag = (dataset.language or "").lower()
    language = regex.split(r"[-_ ]", language_tag)[0]
    if language in _CHINESE:
        return "zh"
    if language in _OTHER_UNSPACED:
        return "char"

    sampled_items = dataset.items[:_REFERENCES_SAMPLED]
    sample = "".join(item.references[0] for item in sampled_items)
    # Japanese has Han characters too, so Chinese is tested last.
    if _is_over_a_tenth(_OTHER_UNSPACED_CHARACTER, sample):
        return "char"
    if _is_over_a_tenth(_HAN_CHARACTER, sample):
        return "zh"
    return "13a"


def _is_over_a_tenth(character: regex.Pattern[str], text: str) -> bool:
    return len(character.findall(text)) > len(text) / 10
