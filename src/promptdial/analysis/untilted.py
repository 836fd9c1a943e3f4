"""One model's scores as they would be without each prompt's tilt towards a label."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from promptdial.analysis.quality import most_by_luck
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.errors import PromptDialError
from promptdial.scoring.label_answers import NO_LABEL, LabelAnswers
from promptdial.stats.moments import known_mean
from promptdial.stats.untilting import has_enough_items, untilted_labels


class Unmeasured(StrEnum):
    """Why a dataset's tilt is not known. The values are in results.json."""

    NO_LABELS = "no_labels"  # it is no classification, or only its scores were given
    GENERATED = "generated"  # its labels were read from replies
    CALIBRATED = "calibrated"  # the model's fix has removed the tilt already
    TOO_FEW_ITEMS = "too_few_items"
    NOT_RESCORED = "not_rescored"  # as by a judge, who would have to be asked again


@dataclass(frozen=True, eq=False)
class Untilted:
    """The scores before and after, as [people, datasets].

    Both are NaN on the datasets that are `unmeasured`.
    """

    before: np.ndarray
    after: np.ndarray
    # For each dataset, the mean after that labels could reach with no regard to items.
    most_by_luck: np.ndarray
    # Likewise, the share of the answers that lack the likelihood of some label.
    incomplete: np.ndarray
    unmeasured: dict[int, Unmeasured]  # by column, for the datasets that were run

    @classmethod
    def of(cls, cube: ScoreCube, model: int, seed: int) -> Self:
        after = np.full(cube.scores[:, model].shape, np.nan)
        luck = np.zeros(len(cube.datasets))
        incomplete = np.zeros(len(cube.datasets))
        unmeasured = {}
        for column in np.flatnonzero(cube.scored_datasets[model]).tolist():
            items = cube.item_scores(model, column)
            if items is None or items.labels is None:
                unmeasured[column] = Unmeasured.NO_LABELS
                continue
            rescored = _rescored(items.labels, seed)
            if isinstance(rescored, Unmeasured):
                unmeasured[column] = rescored
                continue
            people = np.searchsorted(cube.people, items.people)
            after[people, column], luck[column], incomplete[column] = rescored

        before = np.where(np.isnan(after), np.nan, cube.scores[:, model])
        return cls(before, after, luck, incomplete, unmeasured)

    @property
    def measured(self) -> np.ndarray:
        """For each dataset, whether it has scores after."""
        return np.asarray(~np.isnan(self.after).all(axis=0))

    @property
    def at_chance(self) -> np.ndarray:
        """For each dataset, whether it is no better than guessing after."""
        return np.asarray(known_mean(self.after) <= self.most_by_luck)

    def mostly_at_chance(self, weights: np.ndarray) -> bool:
        """Whether those datasets have over half the weight of all that are measured."""
        return bool(weights[self.at_chance].sum() > weights[self.measured].sum() / 2)


def _rescored(
    answers: LabelAnswers, seed: int
) -> tuple[np.ndarray, float, float] | Unmeasured:
    """Each prompt's score after, the most by luck, and the share that is incomplete."""
    logprobs = answers.logprobs
    classes = answers.classes
    if answers.is_calibrated:
        return Unmeasured.CALIBRATED
    if logprobs is None:
        return Unmeasured.GENERATED
    if answers.metric.needs_judge or NO_LABEL in classes:
        return Unmeasured.NOT_RESCORED
    if not has_enough_items(classes, len(answers.labels)):
        return Unmeasured.TOO_FEW_ITEMS

    contents = [tuple(sorted(item.values.items())) for item in answers.items]
    given = untilted_labels(logprobs, classes, contents)
    has_failed = np.isnan(logprobs).all(axis=-1)
    given[has_failed] = NO_LABEL
    # The same labels on other items score what guessing would, however rare a class is.
    guessed = np.random.default_rng(seed).permuted(given, axis=1)
    try:
        scores = answers.scores_with(np.concatenate([given, guessed]))
    except PromptDialError:  # a user's metric, on a label that the model never gave
        return Unmeasured.NOT_RESCORED

    after, by_guessing = np.split(scores, 2)
    luck = most_by_luck(float(by_guessing.mean()), len(classes))
    incomplete = np.isneginf(logprobs).any(axis=-1)
    return after, luck, float(incomplete.mean())
