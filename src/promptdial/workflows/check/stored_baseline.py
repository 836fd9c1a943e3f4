"""Finding a baseline's own answers in the store, so that they can be scored again."""

import filecmp
from dataclasses import replace

import pandas as pd
from pydantic import BaseModel, ValidationError

from promptdial.outputs.verdicts import record_of_scores
from promptdial.running.conversations import known_requests
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.store import Store
from promptdial.store.outputs import SCORES
from promptdial.workflows.audit.describing import ModelFacts, label_method, token_cap
from promptdial.workflows.audit.reading_record import remembers_results
from promptdial.workflows.check.baseline import Baseline

# What a server says of itself changes as it is called, and is no part of its identity.
_LEARNT_FACTS = ("also sent", "rejected by the server")


class _AsCalled(BaseModel):
    """How results.json says that a model was called."""

    system: str | None
    temperature: float
    top_p: float
    epoch: int
    seed: int
    repeats: int
    quote: bool


def baselines_block(
    baseline: Baseline,
    block: Block,
    dispatcher: Dispatcher,
) -> Block | None:
    """A block as the baseline asked it, if the store has every one of those answers.

    Call it before the check's own run, whose answers could otherwise be taken for them.
    """
    facts = baseline.record.get("models", {}).get(block.model.name, {})
    try:
        called = _AsCalled.model_validate(baseline.settings | facts)
    except ValidationError:  # no run wrote it
        return None
    if "fix_digest" not in facts:
        block = block.without_fix()
    elif str(facts["fix_digest"]) != block.fix_digest:
        return None  # it was asked, or read, by a fix that is no longer at hand
    if not (
        _is_same_model(block, facts) and _was_made_from(baseline, dispatcher.store)
    ):
        return None

    sampling = called.model_dump(exclude={"repeats", "quote"})
    earlier = replace(
        as_scored_in(baseline.rows_of(block), block),
        model=replace(block.model, **sampling),
        repeats=called.repeats,
        quote=called.quote,
    )
    requests = known_requests([earlier], dispatcher.store.answers)
    if not earlier.prompts or next(dispatcher.missing(requests), None):
        return None
    return earlier


def as_scored_in(rows: pd.DataFrame, block: Block) -> Block:
    """A block with only the people in its rows of scores, and as many items."""
    people = set(rows["person"])
    prompts = tuple(prompt for prompt in block.prompts if prompt.person in people)
    items = block.dataset.items
    if rows["n"].notna().any():
        items = items[: int(rows["n"].max())]
    return replace(block, prompts=prompts, dataset=replace(block.dataset, items=items))


def _is_same_model(block: Block, facts: ModelFacts) -> bool:
    model = block.model
    expected = model.model.describe()
    expected["labels"] = label_method(model)
    expected["max_tokens"] = token_cap(model)
    for name, value in expected.items():
        # The numbers of a JSON file are read as texts.
        if name not in _LEARNT_FACTS and str(facts.get(name)) != str(value):
            return False
    return True


def _was_made_from(baseline: Baseline, store: Store) -> bool:
    """Another store may hold other answers under the same epoch."""
    if "reading_rules" in baseline.settings:
        return remembers_results(store, baseline.record)
    # Release 1 noted only where it wrote.
    for path in store.outputs.existing(SCORES):
        pairs = [
            (path, baseline.path),
            (record_of_scores(path.parent), baseline.record_path),
        ]
        if all(own.is_file() and filecmp.cmp(own, its, False) for own, its in pairs):
            return True
    return False
