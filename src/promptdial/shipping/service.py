"""Applying a confirmed fix in the user's own service."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from promptdial.core.calibration import CalibrationSets, DatasetCalibration
from promptdial.core.calls import conversation
from promptdial.core.errors import PromptDialError, listed, suggest
from promptdial.core.records import Task
from promptdial.core.schema import checked
from promptdial.core.worked_examples import ExampleSets, as_preface, as_turns
from promptdial.shipping.fix_file import CoveredTask, FixFile
from promptdial.shipping.live_rewriting import LiveRewriter, Messages, Writer
from promptdial.shipping.parts import Lines, Rewriting, Switch, SystemText
from promptdial.text.placeholders import check, fill, quotable

Likelihoods = Callable[[Messages, Sequence[str], str], Sequence[float]]
"""From messages, labels and the start of the reply, to each label's log-probability."""

_Values = Mapping[str, str]
_KNOWN_REMEDIES = {"model", "system", "rewrite", "append", "examples", "calibrate"}
_TEMPLATES_REMEMBERED = 4096


class _Case(NamedTuple):
    """Which of the file's tasks and datasets a request belongs to."""

    task: str
    dataset: str | None


class _OfDataset(Protocol):
    task: str
    dataset: str


_Part = TypeVar("_Part", bound=_OfDataset)


def load_fix(
    path: str | os.PathLike[str],
    *,
    rewrite: Writer | None = None,
    logprobs: Likelihoods | None = None,
) -> "Fix":
    """Read the file that `fix` wrote, to apply it in your own service.

    A fix that rewrites needs `rewrite(messages)`, which returns the writer's reply.
    One that calibrates needs `logprobs(messages, labels, prefill)`, which returns the
    log-probability of each label after the reply's start `prefill`.
    """
    return Fix(Path(path), rewrite, logprobs)


class Fix:
    """A confirmed fix. It calls no model but through the functions that it is given."""

    def __init__(
        self, path: Path, rewrite: Writer | None, logprobs: Likelihoods | None
    ) -> None:
        self._path = path
        self._file = FixFile.read(path)
        self._logprobs = logprobs
        self._offsets = lru_cache(_TEMPLATES_REMEMBERED)(self._learn_offsets)
        try:
            self._unpack(self._file.remedies, rewrite)
        except PromptDialError as error:
            raise self._error(str(error)) from error

    @property
    def model(self) -> str:
        """The model to ask, by its own name or else by that of its entry."""
        return self._model.known_as or self._model.name

    @property
    def digest(self) -> str:
        """What reports call this version of the file."""
        return self._file.digest

    def messages(
        self,
        text: str,
        values: _Values | None = None,
        *,
        task: str | None = None,
        dataset: str | None = None,
        words: str | None = None,
    ) -> Messages:
        """What to send for a user's text, or for a template and its `values`.

        `task` and `dataset` are needed only where the fix differs between them. `words`
        names the value that the user wrote, if only that is to be rewritten.
        """
        case = self._case(task, dataset)
        template, values = self._reworded(text, values, case, words)
        return self._filled(template, values, case)

    def label(
        self,
        text: str,
        values: _Values | None = None,
        *,
        task: str | None = None,
        dataset: str | None = None,
        words: str | None = None,
    ) -> str:
        """The likeliest of the task's labels, after any calibration of the template."""
        from promptdial.stats.label_bias import best_labels

        case = self._case(task, dataset, needs_task=True)
        labels = self._task(case).labels
        if not labels:
            raise self._error(f"the task '{case.task}' has no labels. Use `messages`.")
        is_calibrated = self._of_case(self._calibrations, case) is not None
        if is_calibrated and not values:
            raise self._error(
                "calibration is learnt for a template. Give the template, and its "
                "values apart, as in label('Route this: [TEXT]', {'TEXT': ticket})."
            )

        template, values = self._reworded(text, values, case, words)
        offsets = (0.0,) * len(labels)
        if is_calibrated:
            offsets = self._offsets(template, case)
        logprobs = self._asked(template, values, case)
        if not any(map(math.isfinite, logprobs)):
            raise self._error(
                "`logprobs` listed no label for this request, so there is none to "
                "choose. `fix` scored such a request as unanswered."
            )
        (best,) = best_labels([logprobs], offsets)
        return labels[int(best)]

    def __repr__(self) -> str:
        return f"<Fix {self._path.name}: {', '.join(self._file.remedies)}>"

    def _unpack(self, remedies: Mapping[str, object], writer: Writer | None) -> None:
        if unknown := sorted(remedies.keys() - _KNOWN_REMEDIES):
            raise PromptDialError(
                f"`load_fix` cannot apply the remedy {listed(unknown)}. Correct its "
                "name, or upgrade PromptDial."
            )
        tested = self._file.confirmed_on
        self._model = tested.model
        if "model" in remedies:
            self._model = Switch.under("model", remedies["model"]).to
        self._system = tested.system
        if "system" in remedies:
            self._system = SystemText.under("system", remedies["system"]).text
        self._lines = None
        if "append" in remedies:
            self._lines = Lines.under("append", remedies["append"])
        self._rewriter = None
        if "rewrite" in remedies:
            rewriting = Rewriting.under("rewrite", remedies["rewrite"])
            self._rewriter = LiveRewriter(rewriting, writer, _TEMPLATES_REMEMBERED)

        examples = remedies.get("examples", {"as_turns": True, "datasets": []})
        self._examples = checked(ExampleSets, examples, "The fix's `examples`")
        sets = remedies.get("calibrate", {"datasets": []})
        calibration = checked(CalibrationSets, sets, "The fix's `calibrate`")
        self._calibrations = calibration.datasets
        if self._calibrations and self._logprobs is None:
            raise PromptDialError(
                "it was tested with calibration, which `messages` cannot apply. Give "
                "`load_fix` a function as `logprobs`, and call `label`."
            )

    def _case(
        self, task: str | None, dataset: str | None, needs_task: bool = False
    ) -> _Case:
        tasks = self._file.tasks
        if task is not None and task not in tasks:
            raise self._error(f"it has no task '{task}'. {suggest(task, tasks)}")
        if task is None and len(tasks) == 1:
            (task,) = tasks
        if task is None and (needs_task or self._differs_by_task):
            raise self._error(f"say which `task` this is, of {listed(tasks)}.")
        return _Case(task or "", dataset)

    @property
    def _differs_by_task(self) -> bool:
        has_own_lines = self._lines is not None and bool(self._lines.by_task)
        is_quoted = any(task.quote for task in self._file.tasks.values())
        checks_templates = (
            self._rewriter is not None and self._rewriter.is_for_templates
        )
        return (
            has_own_lines
            or is_quoted
            or checks_templates
            or bool(self._examples.datasets)
        )

    def _covered(self, case: _Case) -> CoveredTask:
        return self._file.tasks.get(case.task, CoveredTask())

    def _task(self, case: _Case) -> Task:
        return self._covered(case).as_task(case.task)

    def _of_case(self, parts: Sequence[_Part], case: _Case) -> _Part | None:
        """The examples or the calibration for the case, if its task has any."""
        by_dataset = {part.dataset: part for part in parts if part.task == case.task}
        if case.dataset in by_dataset:
            return by_dataset[case.dataset]
        if not by_dataset or (case.dataset is None and len(by_dataset) == 1):
            return next(iter(by_dataset.values()), None)
        raise self._error(f"say which `dataset` this is, of {listed(by_dataset)}.")

    def _reworded(
        self, text: str, values: _Values | None, case: _Case, words: str | None
    ) -> tuple[str, _Values]:
        """The template and values after any rewriting, and with any line appended."""
        task = self._task(case)
        values = {name: str(value) for name, value in (values or {}).items()}
        if words is not None and words not in values:
            raise self._error(
                f"`words` names '{words}', which is not among the values."
            )
        if values:
            text = check(text, task).text  # its placeholders, repaired as in a study
        if self._rewriter:
            quoted = self._quoted(case)
            text, values = self._rewriter.reworded(text, values, task, quoted, words)
        if self._lines:
            text = self._lines.after(text, case.task)
        return text, values

    def _quoted(self, case: _Case) -> set[str]:
        return quotable(self._task(case)) if self._covered(case).quote else set()

    def _filled(self, template: str, values: _Values, case: _Case) -> Messages:
        text = fill(template, values, self._quoted(case))
        of_dataset = self._of_case(self._examples.datasets, case)
        examples = of_dataset.examples if of_dataset else []
        if self._examples.as_turns:
            return conversation(self._system, as_turns(examples), text)
        return conversation(self._system, (), as_preface(examples) + text)

    def _asked(self, template: str, values: _Values, case: _Case) -> list[float]:
        if self._logprobs is None:
            raise self._error(
                "a label needs the model's likelihoods. Give `load_fix` a function as "
                "`logprobs`."
            )
        task = self._task(case)
        messages = self._filled(template, values, case)
        logprobs = list(map(float, self._logprobs(messages, task.labels, task.prefill)))
        if len(logprobs) != len(task.labels):
            raise self._error(
                f"`logprobs` gave {len(logprobs)} numbers for {len(task.labels)} "
                "labels. Give one for each, in their order."
            )
        return logprobs

    def _learn_offsets(self, template: str, case: _Case) -> tuple[float, ...]:
        """If a call fails, its error is raised and nothing is remembered."""
        from promptdial.stats.label_bias import label_offsets

        calibration: DatasetCalibration | None = self._of_case(self._calibrations, case)
        assert calibration is not None
        labels = self._task(case).labels
        if sorted(labels) != sorted(calibration.labels):
            raise self._error(f"'{case.task}' was calibrated with other labels.")
        share_of = dict(zip(calibration.labels, calibration.shares))
        items = calibration.items
        offsets = label_offsets(
            [self._asked(template, item.values, case) for item in items],
            classes=[labels.index(item.label) for item in items],
            shares=[share_of[label] for label in labels],
        )
        return tuple(offsets)

    def _error(self, problem: str) -> PromptDialError:
        return PromptDialError(f"{self._path}: {problem}")
