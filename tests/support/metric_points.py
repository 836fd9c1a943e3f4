"""Scoring a few answers with a metric, as a run does."""

import numpy as np

from promptdial.core.records import Dataset, Item, Task
from promptdial.scoring.metrics import metric_for


def corpus_points(
    name, answers, references_by_item, language=None, labels=(), **options
):
    """Returns the score of several answers. An answer of None is a failure."""
    items = tuple(
        Item(values={}, references=tuple(references))
        for references in references_by_item
    )
    task = Task(name="task", ask="", metric=name, options=options, labels=labels)
    metric = metric_for(task, Dataset("dataset", items, language))
    counts = []
    for answer, item in zip(answers, items, strict=True):
        if answer is None:
            counts.append(metric.failure(item))
        else:
            counts.append(metric.counts(answer, item))
    return metric.points(np.sum(counts, axis=0))


def points(name, answer, references, **options):
    """Returns the score of a dataset of one item."""
    return corpus_points(name, [answer], [references], **options)
