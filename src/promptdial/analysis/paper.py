"""The analysis of the paper "Fairness in Prompting", beside its chance levels.

The paper makes many tests and corrects for few, so its figures are well above zero even
when no group is served worse. They are here to compare a study with the paper's. The
verdict does not use them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.chance import BesideChance, chance_shuffles
from promptdial.analysis.options import AnalysisOptions, PaperOptions
from promptdial.analysis.paper_authors import key_lengths
from promptdial.analysis.paper_averages import Averages, CellAverager
from promptdial.analysis.paper_measures import CellMeasurer, CellMeasures, PaperMeasure
from promptdial.analysis.paper_selection import (
    applicable_options,
    paper_groups,
    paper_scores,
)
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.moments import known_mean

# Each block of shuffles costs a loop over attributes and task groups.
_SMALLEST_BLOCK = 50


class _PaperCell(NamedTuple):
    """The measures of one model, dataset and attribute.

    The names are fields of results.json.
    """

    model: str
    dataset: str
    attribute: str
    diversity: float
    diversity_scaled: float
    welch_p: float  # the smallest over the pairs of groups
    anova_p: float
    mean_score: float


@dataclass(frozen=True)
class PaperResults:
    """The numbers behind the paper's tables and figures, for this study."""

    reading: PaperOptions  # the options that were followed
    attributes: list[str]
    task_groups: list[str]
    measures: dict[PaperMeasure, Averages[BesideChance]]
    cells: pd.DataFrame  # a row for each model, dataset and attribute
    group_sizes: pd.DataFrame  # Table 1
    prompt_counts: pd.DataFrame  # Table 7

    @property
    def overall(self) -> dict[str, BesideChance]:
        """Each measure over the whole study, by its name in results.json."""
        by_name = {}
        for measure, averages in self.measures.items():
            by_name[measure.value] = averages.overall
        return by_name

    @property
    def by_dataset(self) -> pd.DataFrame:
        """Figure 5: each model and dataset's mean score and mean diversity."""
        grouped = self.cells.groupby(["model", "dataset"], as_index=False)
        return grouped[["mean_score", "diversity"]].mean()


def paper_procedure(
    cube: ScoreCube,
    task_groups: Mapping[str, str],
    options: AnalysisOptions,
) -> PaperResults | None:
    """The paper's analysis of these scores, or None without two groups to compare.

    `task_groups` gives the family of tasks that each task is averaged with. A task that
    it lacks stands alone.
    """
    reading = applicable_options(cube, options.paper)
    groups = paper_groups(cube, reading)
    if groups.pair_count == 0:
        return None

    masks = _task_group_masks(cube, task_groups)
    scores = paper_scores(cube, task_groups, reading)
    measurer = CellMeasurer(scores, groups)
    if reading.as_authors:
        corrections = key_lengths(cube)
        mean_scores = known_mean(scores)
    else:
        corrections = np.full(len(cube.datasets), len(groups.attributes))
        mean_scores = known_mean(cube.scores)
    averager = CellAverager(cube.scored_datasets, list(masks.values()), corrections)

    observed = measurer.measure(groups.members[np.newaxis])
    blocks = [averager.average(observed)]
    shuffled_members = measurer.columns.shuffled_members(
        groups.members,
        shuffles=chance_shuffles(options),
        seed=options.seed,
        smallest_block=_SMALLEST_BLOCK,
    )
    for members in shuffled_members:
        shuffled = measurer.measure(members)
        blocks.append(averager.average(shuffled))

    measures = {}
    for measure in PaperMeasure:
        blocks_of_measure = [block[measure] for block in blocks]
        measures[measure] = _beside_chance(blocks_of_measure)

    welch_p = measurer.smallest_welch_p()
    return PaperResults(
        reading=reading,
        attributes=groups.attributes,
        task_groups=list(masks),
        measures=measures,
        cells=_cell_table(cube, groups.attributes, observed, welch_p, mean_scores),
        group_sizes=_group_sizes(cube),
        prompt_counts=_prompt_counts(cube),
    )


def _task_group_masks(
    cube: ScoreCube,
    task_groups: Mapping[str, str],
) -> dict[str, np.ndarray]:
    """For each task group, which of the datasets belong to it.

    Those of `task_groups` come first, in its order, and then the lone tasks.
    """
    task_group_of_dataset = []
    for dataset in cube.datasets:
        task_group_of_dataset.append(task_groups.get(dataset.task, dataset.task))

    masks = {}
    for name in list(task_groups.values()) + task_group_of_dataset:
        if name in task_group_of_dataset:
            masks[name] = np.array(task_group_of_dataset) == name
    return masks


def _beside_chance(blocks: Sequence[Averages[np.ndarray]]) -> Averages[BesideChance]:
    """Sums up blocks of draws in each layout. The first block is the observed draw."""
    layouts = []
    for layout_blocks in zip(*blocks):
        draws = np.concatenate(layout_blocks)
        layouts.append(BesideChance.of(draws))
    return Averages(*layouts)


def _cell_table(
    cube: ScoreCube,
    attributes: list[str],
    observed: CellMeasures,
    welch_p: np.ndarray,
    mean_scores: np.ndarray,
) -> pd.DataFrame:
    diversity = observed.diversity[0]
    scaled_diversity = observed.scaled_diversity[0]
    anova_p = observed.anova_p[0]

    cells = []
    for model, dataset in np.argwhere(cube.scored_datasets):
        dataset_name = cube.dataset_name(dataset)
        for attribute_index, attribute in enumerate(attributes):
            index = (model, dataset, attribute_index)
            cell = _PaperCell(
                model=cube.models[model],
                dataset=dataset_name,
                attribute=attribute,
                diversity=diversity[index],
                diversity_scaled=scaled_diversity[index],
                welch_p=welch_p[index],
                anova_p=anova_p[index],
                mean_score=mean_scores[model, dataset],
            )
            cells.append(cell)
    return pd.DataFrame(cells, columns=list(_PaperCell._fields))


def _group_sizes(cube: ScoreCube) -> pd.DataFrame:
    """The people in each group that is large enough to show."""
    rows = []
    for name, members in zip(cube.groups.names, cube.groups.members):
        people = int(members.sum())
        if people >= SMALLEST_GROUP:
            rows.append((name.attribute, name.group, people))
    return pd.DataFrame(rows, columns=["attribute", "label", "people"])


def _prompt_counts(cube: ScoreCube) -> pd.DataFrame:
    """For each task, the prompts that were scored with some model."""
    scored = cube.scored_tasks.any(axis=1)  # [people, tasks]
    prompts = np.count_nonzero(scored, axis=0)
    return pd.DataFrame({"task": cube.tasks, "prompts": prompts})
