"""ROUGE-L F-measure in any script, against the best reference."""

from rapidfuzz.distance import LCSseq

from promptdial.core.records import Item
from promptdial.core.schema import Strict
from promptdial.scoring.metrics.base import MeanMetric, candidate_lines
from promptdial.text.words import words


class RougeL(MeanMetric):
    class Options(Strict):
        best_line: bool = False

    def value(self, answer: str, item: Item) -> float:
        references = [words(reference) for reference in item.references]
        return max(
            2 * LCSseq.similarity(given, reference) / max(1, len(given) + len(reference))
            for given in map(words, candidate_lines(answer, self.options["best_line"]))
            for reference in references
        )
