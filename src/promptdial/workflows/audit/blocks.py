"""From a study to the blocks that are sent, and from their scores to the table that is analysed."""

from collections.abc import Iterable, Sequence

import pandas as pd

from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.core.records import Dataset, Prompt, Task
from promptdial.core.scores import BASIC_COLUMNS, CELL, ScoreRow
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.grid import Block, balanced
from promptdial.running.scoring import BlockScores
from promptdial.study.settings import StudySettings
from promptdial.study.study import Study


def new_block(
    settings: StudySettings,
    model: ConfiguredModel,
    task: Task,
    dataset: Dataset,
    prompts: tuple[Prompt, ...],
) -> Block:
    """A block that is asked and read as the study's settings say."""
    return Block(
        model=model,
        task=task,
        dataset=dataset,
        prompts=prompts,
        repeats=settings.repeats,
        quote=settings.quote,
        read_truncated=settings.truncated == "read",
    )


def blocks_for(study: Study, models: Sequence[ConfiguredModel], prompts: Sequence[Prompt]) -> list[Block]:
    """A block for each model and each dataset of every task that has prompts."""
    person_groups = study.roster.person_groups.fillna("")
    groups_by_person = {person: tuple(groups) for person, *groups in person_groups.itertuples()}
    prompts_by_task = {}
    for name in study.tasks:
        task_prompts = [prompt for prompt in prompts if prompt.task == name]
        if task_prompts:
            prompts_by_task[name] = balanced(task_prompts, groups_by_person)
    study.models.require_judge_for(study.tasks[name] for name in prompts_by_task)

    datasets_by_task = {name: study.datasets(name) for name in prompts_by_task}
    blocks = []
    for model in models:
        for name, in_order in prompts_by_task.items():
            for dataset in datasets_by_task[name]:
                blocks.append(new_block(study.settings, model, study.tasks[name], dataset, in_order))
    return blocks


def score_table(rows: Iterable[ScoreRow]) -> pd.DataFrame:
    """The rows as in scores.csv."""
    table = pd.DataFrame(list(rows))
    if table.empty:
        return pd.DataFrame(columns=BASIC_COLUMNS)
    return table.sort_values([*CELL, "metric"], ignore_index=True)


def cube_of(scored: Sequence[BlockScores], person_groups: pd.DataFrame) -> ScoreCube:
    """The scores, ready for analysis. Of two blocks with one model and dataset, the first gives the items' scores."""
    rows = []
    items: dict[tuple[str, str, str], ItemScores] = {}
    for scores in scored:
        block = scores.block
        people = [prompt.person for prompt in block.prompts]
        key = (block.model.name, block.task.name, block.dataset.name)
        items.setdefault(key, ItemScores(people, scores.item_points, block.dataset.pool))
        rows += scores.rows
    return ScoreCube(score_table(rows), person_groups, items)
