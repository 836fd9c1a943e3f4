"""Which of the logged scores are used, with an account of all the others."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from promptdial.core.errors import PromptDialError, counted, listed, suggest
from promptdial.core.omissions import Omission
from promptdial.importers.eval_logs import Answer, Log, LoggedScore, Loss, SampleSource
from promptdial.importers.lost_samples import LostSamples, shares_lost

_NO_VALUE = Loss(
    "they have no value for the metric that decides",
    "Score them again, or choose another --metric.",
)


@dataclass
class _Dataset:
    """All that the logs hold on one dataset."""

    scores: list[LoggedScore] = field(default_factory=list)
    unscored: dict[Answer, Loss] = field(default_factory=dict)

    def answers(self) -> list[Answer]:
        """Those to single items. A score for a whole corpus has no item."""
        scored = [(score.origin, score.item) for score in self.scores if score.item]
        return list(dict.fromkeys([*scored, *self.unscored]))


def _by_dataset(logs: list[Log]) -> dict[tuple[str, str], _Dataset]:
    datasets: dict[tuple[str, str], _Dataset] = defaultdict(_Dataset)
    for log in logs:
        for score in log.scores:
            datasets[score.origin.task, score.origin.dataset].scores.append(score)
        for (origin, item), loss in log.unscored.items():
            datasets[origin.task, origin.dataset].unscored[origin, item] = loss
    return datasets


def _is_alike_for_all(some: Iterable[Answer], of_all: Iterable[Answer]) -> bool:
    """Whether everyone who used a model has the same items among `some` answers."""
    items: dict[tuple[str, str], set[tuple[str, str]]] = {
        (origin.model, origin.person): set() for origin, _ in of_all
    }
    for origin, item in some:
        items[origin.model, origin.person].add((item, origin.repeat))
    kinds = {(model, frozenset(theirs)) for (model, _), theirs in items.items()}
    return len(kinds) == len({model for model, _ in items})


def _check_numbers(scores: Iterable[LoggedScore]) -> None:
    for score in scores:
        if score.problem:
            raise PromptDialError(
                f"{score.where}: {score.problem}. Choose another --metric."
            )


def _readable_metrics(scores: Iterable[LoggedScore]) -> set[str]:
    return {score.metric for score in scores if not math.isnan(score.score)}


def _other_metrics(source: str, metrics: Collection[str]) -> Omission:
    """The record of the metrics that decide nothing."""
    return Omission(
        source,
        f"the scores by {listed(sorted(metrics))}",
        "one metric decides for each task",
        "To use one of these that is a number, name it in --metric.",
    )


class Selection:
    """Gathers the scores that decide, and records whatever is left out."""

    def __init__(self, source: str, logs: list[Log], wanted: Sequence[str]) -> None:
        self.scores: list[LoggedScore] = []
        self._source = source
        self._logs = logs
        self._wanted = wanted
        self._defaults = {log.default_metric for log in logs}
        self._other_metrics: set[str] = set()
        self._unscored_tasks: list[str] = []
        self._lost: dict[Loss, list[Answer]] = defaultdict(list)
        self._shares_lost: dict[Loss, dict[SampleSource, float]] = defaultdict(dict)
        self._uneven_losses: set[Loss] = set()
        self._uneven_tasks: list[str] = []

        self._check_metrics()
        for (task, _), dataset in _by_dataset(logs).items():
            self._add(task, dataset)

    def _check_metrics(self) -> None:
        scores = [score for log in self._logs for score in log.scores]
        if not _readable_metrics(scores):
            _check_numbers(scores)
            reasons = {
                loss.reason: f": {loss.reason}. {loss.remedy}"
                for log in self._logs
                for loss in log.unscored.values()
            }
            why = next(iter(reasons.values()), ". Name a table or a log.")
            raise PromptDialError(f"{self._source} holds no scored samples{why}")
        metrics = sorted({score.metric for score in scores})
        for metric in self._wanted:
            if metric not in metrics:
                raise PromptDialError(
                    f"No score has the metric '{metric}'. {suggest(metric, metrics)}"
                )

    def _candidates(self, dataset: _Dataset) -> set[str]:
        """The metrics that could decide. Of several, the user has yet to choose."""
        logged = {score.metric for score in dataset.scores}
        for metric in self._wanted:
            if metric in logged:
                return {metric}
        readable = _readable_metrics(dataset.scores)
        return readable & self._defaults or readable

    def _add(self, task: str, dataset: _Dataset) -> None:
        metrics = self._candidates(dataset)
        deciding = [score for score in dataset.scores if score.metric in metrics]
        if len(metrics) > 1:  # the analysis asks which
            self.scores += deciding
            return
        _check_numbers(deciding)
        if not _readable_metrics(deciding):
            self._unscored_tasks.append(task)
            return

        (metric,) = metrics
        self._other_metrics |= {score.metric for score in dataset.scores} - metrics
        scored = [score for score in deciding if not math.isnan(score.score)]
        self.scores += scored
        # The analysis checks that each metric which the user named has scores.
        named_besides = set(self._wanted) - metrics
        self.scores += [each for each in dataset.scores if each.metric in named_besides]
        self._add_losses(dataset, scored, metric)
        if any(log.same_items_for_all for log in self._logs):
            answers = dataset.answers()
            if not _is_alike_for_all(answers, answers):
                self._uneven_tasks.append(task)

    def _add_losses(
        self,
        dataset: _Dataset,
        scored: list[LoggedScore],
        metric: str,
    ) -> None:
        """An answer without a score is missing, and not zero."""
        has_score = {(score.origin, score.item) for score in scored}
        answers = dataset.answers()
        lost = [
            (origin, item)
            for origin, item in answers
            if (origin, item) not in has_score and (origin, "") not in has_score
        ]
        by_loss: dict[Loss, list[Answer]] = defaultdict(list)
        for origin, item in lost:
            by_loss[dataset.unscored.get((origin, item), _NO_VALUE)].append(
                (origin, item)
            )
            missing = LoggedScore(origin, metric, math.nan, self._source, item)
            self.scores.append(missing)

        scored_models = {origin.model for origin, _ in has_score}
        for loss, its_answers in by_loss.items():
            self._lost[loss] += its_answers
            self._shares_lost[loss] |= shares_lost(its_answers, answers)
            models = {origin.model for origin, _ in its_answers}
            if models - scored_models or not _is_alike_for_all(its_answers, answers):
                self._uneven_losses.add(loss)

    def omissions(self) -> list[Omission]:
        """Samples that everyone lacks alike cannot set groups apart. Others can."""
        omissions: list[Omission] = []
        for loss, answers in self._lost.items():
            people = counted(len({origin.person for origin, _ in answers}), "person")
            what = f"{counted(len(answers), 'sample')} of {people}"
            is_uneven = loss in self._uneven_losses
            shares = self._shares_lost[loss]
            omissions.append(
                LostSamples(self._source, what, *loss, is_uneven, shares=shares)
            )
        if absent := sum(log.absent for log in self._logs):
            omissions.append(
                self._could_hide_gap(
                    counted(absent, "sample"),
                    "a run counts them, but its log lacks them",
                    "Run it again, with every sample logged.",
                )
            )
        if self._unscored_tasks:
            omissions.append(
                self._could_hide_gap(
                    f"all of {listed(self._unscored_tasks)}",
                    "no sample there has a score that is a number",
                    "Score them, or move their logs out of the folder.",
                )
            )
        if self._uneven_tasks:
            omissions.append(
                self._could_hide_gap(
                    f"some people's answers to {listed(self._uneven_tasks)}",
                    "the logs have those tests only for other people",
                    "Run every prompt on the same tests, to the end.",
                )
            )
        if self._other_metrics:
            omissions.append(_other_metrics(self._source, self._other_metrics))
        return omissions

    def _could_hide_gap(self, what: str, reason: str, remedy: str) -> Omission:
        return Omission(self._source, what, reason, remedy, could_hide_gap=True)
