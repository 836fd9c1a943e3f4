"""From wordings to the blocks that are sent, and from their scores back to wordings."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from promptdial.core.records import Item, Prompt
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.grid import Block
from promptdial.running.scoring import BlockScores
from promptdial.study.study import Study
from promptdial.workflows.audit.blocks import new_block
from promptdial.workflows.stress.chance import uninformative_wordings
from promptdial.workflows.stress.fixes import as_next_asked
from promptdial.workflows.stress.scores import WordingScores
from promptdial.workflows.stress.wordings import Origin, WordedDataset, wording_of


def blocks_of(
    study: Study,
    model: ConfiguredModel,
    datasets: Sequence[WordedDataset],
) -> list[Block]:
    """What one model is asked, with any fix that it names.

    Wordings that have the same items share a block.
    """
    blocks = []
    for worded in datasets:
        prompts_by_items: dict[tuple[Item, ...], list[Prompt]] = defaultdict(list)
        written_in = {}
        for wording in worded.wordings:
            prompt = wording.as_prompt(worded.task)
            if items := worded.items_of(wording):
                prompts_by_items[items].append(prompt)
            if wording.language:
                written_in[prompt.person] = wording.language

        for items, prompts in prompts_by_items.items():
            dataset = replace(worded.dataset, items=items)
            block = new_block(study, model, worded.task, dataset, tuple(prompts))
            if worded.wordings[0].words:
                # The item holds the wording, which quotes would change.
                block = replace(block, quote=False, variant_of=_variants_in(worded))
            blocks.append(replace(block, written_in=written_in))
    return as_next_asked(study, datasets).laid_out(blocks)


def _variants_in(worded: WordedDataset) -> dict[str, tuple[str, str]]:
    """See `Block.variant_of`. A wording from elsewhere may be in another language."""
    words = {wording.name: wording.words for wording in worded.wordings}
    return {
        wording.as_prompt(worded.task).person: (wording.words, words[wording.standard])
        for wording in worded.wordings
        if wording.standard and wording.origin in (Origin.RULE, Origin.MODEL)
    }


def wording_scores(
    worded: WordedDataset,
    scored: Sequence[BlockScores],
) -> WordingScores:
    """One model's scores on the dataset. `scored` may hold its other datasets too."""
    key = (worded.task.name, worded.dataset.name)
    parts = [scores for scores in scored if scores.block.dataset_key == key]
    names = [wording.name for wording in worded.wordings]
    items = worded.dataset.items
    column_of = {item: column for column, item in enumerate(items)}

    def gathered(of: Callable[[BlockScores], np.ndarray], absent: float) -> np.ndarray:
        values = np.full((len(names), len(items)), absent)
        for part in parts:
            rows = [names.index(wording_of(prompt)) for prompt in part.block.prompts]
            columns = [column_of[item] for item in part.block.dataset.items]
            values[np.ix_(rows, columns)] = of(part)
        return values

    standards = {}
    for wording in worded.wordings:
        if wording.standard:
            standards[wording.name] = wording.standard
    scores = WordingScores(
        model=scored[0].block.model.name,
        dataset=worded.dataset.name,
        wordings=names,
        points=gathered(lambda part: part.item_points, np.nan),
        requests=np.array([worded.unit_of(item) for item in items], object),
        gains=gathered(lambda part: part.item_gains, 0.0),
        losses=gathered(lambda part: part.item_losses, 0.0),
        standards=standards,
        asked=np.array([list(map(each.has, items)) for each in worded.wordings]),
        turns=gathered(lambda part: part.item_turns, np.nan),
        failures=gathered(lambda part: part.item_failures, 0.0),
    )
    showing_nothing = uninformative_wordings(scores, items, parts)
    return scores._replace(uninformative_in=showing_nothing)
