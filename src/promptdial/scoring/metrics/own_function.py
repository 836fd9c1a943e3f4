"""A user's own metric, named as `file.py:function`."""

import numbers
import runpy
import sys
from pathlib import Path

import numpy as np

from promptdial.core.errors import PromptDialError, shorten, suggest
from promptdial.core.records import Dataset, Item, Task, digest
from promptdial.scoring.metrics.base import MeanMetric
from promptdial.tables.decoding import read_text


class OwnFunction(MeanMetric):
    needs_references = False

    def __init__(self, task: Task, dataset: Dataset) -> None:
        super().__init__(task, dataset)
        file, _, name = task.metric.rpartition(":")
        self.options["source"] = digest(read_text(Path(file)))
        sys.path.insert(0, folder := str(Path(file).parent))
        try:
            defined = runpy.run_path(file)
        except Exception as error:
            raise PromptDialError(f"{file} failed to load: {error!r}. Correct it and run again.") from error
        finally:
            sys.path.remove(folder)
        functions = {key: value for key, value in defined.items() if callable(value)}
        if name not in functions:
            raise PromptDialError(f"{file} has no function '{name}'. {suggest(name, functions)}")
        self._function = functions[name]

    @property
    def signature(self) -> str:
        return f"{Path(self.task.metric).name}|source:{self.options['source']}"

    def value(self, answer: str, item: Item) -> float | None:
        remedy = "It is called as f(answer, references, item) and returns 0 to 1, or None. The answers are stored."
        try:
            value = self._function(answer, list(item.references), {k.lower(): v for k, v in item.values.items()})
        except Exception as error:
            raise PromptDialError(f"{self.task.metric} raised {error!r} on '{shorten(answer)}'. {remedy}") from error
        if value is None:
            return None
        if not isinstance(value, numbers.Real | np.bool_) or not 0 <= float(value) <= 1:
            raise PromptDialError(f"{self.task.metric} returned {shorten(repr(value))}. {remedy}")
        return float(value)
