"""From a study to the blocks that are sent, and from their scores to a table.

A block is one model, one dataset, and everyone's prompt for that dataset's task.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.core.records import Dataset, Prompt, Task, item_names
from promptdial.core.scores import BASIC_COLUMNS, CELL, ScoreRow
from promptdial.remedies.spare_items import without_items
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.grid import Block, balanced
from promptdial.running.scoring import BlockScores
from promptdial.study.roster import Roster
from promptdial.study.study import Study
from promptdial.workflows.audit.fix_checks import require_items_left
from promptdial.workflows.audit.fixed_blocks import Fixing

BlockKey = tuple[str, str, str]
"""The names of a block's model, task and dataset."""


def new_block(
    study: Study,
    model: ConfiguredModel,
    task: Task,
    dataset: Dataset,
    prompts: tuple[Prompt, ...],
) -> Block:
    """A block that is asked and read as the study's settings say."""
    obstacle = model.model.why_no_history() if task.follow_up else None
    if obstacle:
        raise study.error(
            f"the task '{task.name}' has a `follow_up`, and '{model.name}' cannot be "
            f"told the earlier turns: {obstacle}, or remove `follow_up`."
        )

    settings = study.settings
    return Block(
        model=model,
        task=task,
        dataset=dataset,
        prompts=prompts,
        repeats=settings.repeats,
        quote=settings.quote,
        read_truncated=settings.truncated == "read",
        reader=study.models.reader,
    )


def blocks_for(
    study: Study,
    models: Sequence[ConfiguredModel],
    prompts: Sequence[Prompt],
    epoch: int | None = None,
) -> list[Block]:
    """A block for each model and each dataset of every task that has prompts.

    Any fix that a model names is applied, with its stored calls of that `epoch`.
    """
    prompts_by_task = _prompts_by_task(study, prompts)
    tasks = [study.tasks[name] for name in prompts_by_task]
    study.models.require_judge_for(tasks)
    datasets_by_task = {name: study.datasets(name) for name in prompts_by_task}

    blocks = []
    for model in models:
        for name, task_prompts in prompts_by_task.items():
            task = study.tasks[name]
            for dataset in datasets_by_task[name]:
                block = new_block(study, model, task, dataset, task_prompts)
                blocks.append(block)
    blocks = without_items(blocks, study.fixes.learnt_from)
    for block in blocks:
        require_items_left(study, block.dataset)
    return Fixing(study, epoch).laid_out(blocks)


def _prompts_by_task(
    study: Study,
    prompts: Sequence[Prompt],
) -> dict[str, tuple[Prompt, ...]]:
    """Each task's prompts, in an order along which every group is spread evenly."""
    person_groups = study.roster.person_groups.fillna("")
    groups_by_person = {}
    for person, *groups in person_groups.itertuples():
        groups_by_person[person] = tuple(groups)

    prompts_by_task = {}
    for name in study.tasks:
        task_prompts = [prompt for prompt in prompts if prompt.task == name]
        if task_prompts:
            prompts_by_task[name] = balanced(task_prompts, groups_by_person)
    return prompts_by_task


def score_table(rows: Iterable[ScoreRow]) -> pd.DataFrame:
    """The rows as in scores.csv."""
    table = pd.DataFrame(list(rows))
    if table.empty:
        return pd.DataFrame(columns=BASIC_COLUMNS)
    return table.sort_values([*CELL, "metric"], ignore_index=True)


def cube_of(scored: Sequence[BlockScores], person_groups: pd.DataFrame) -> ScoreCube:
    """The blocks' scores, ready for analysis.

    Where two blocks have the same model and dataset, both give their rows, but only
    the first gives its scores on single items.
    """
    rows = []
    item_scores: dict[BlockKey, ItemScores] = {}
    for scores in scored:
        rows += scores.rows
        block = scores.block
        key = (block.model.name, block.task.name, block.dataset.name)
        if key not in item_scores:
            item_scores[key] = ItemScores(
                people=[prompt.person for prompt in block.prompts],
                points=scores.item_points,
                strata=tuple(item.stratum for item in block.dataset.items),
                gains=scores.item_gains,
                losses=scores.item_losses,
                turns=scores.item_turns,
                names=tuple(item_names(block.dataset.items)),
                labels=scores.labels,
            )
    return ScoreCube(score_table(rows), person_groups, item_scores)


def with_roster(cube: ScoreCube, roster: Roster) -> ScoreCube:
    """The cube, knowing who was recruited together and who wrote nothing."""
    return replace(cube, clusters=roster.clusters, absent=roster.absent)
