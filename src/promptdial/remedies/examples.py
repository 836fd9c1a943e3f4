"""The remedy `examples`: a few solved items before every request."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import Field

from promptdial.core.errors import counted, listed
from promptdial.core.records import Item, Task
from promptdial.core.schema import checked
from promptdial.core.worked_examples import (
    DatasetExamples,
    ExampleSets,
    WorkedExample,
    as_preface,
    as_turns,
)
from promptdial.remedies.base import Arm, Remedy, Stage, Step, Workshop
from promptdial.remedies.solved_items import can_have_examples, solved
from promptdial.remedies.spare_items import FEWEST_KEPT, DatasetKey, ItemsByDataset
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.grid import Block

_USUAL_NUMBER = 4
_MOST = 32

_Chosen = dict[DatasetKey, dict[Item, WorkedExample]]


class Examples(Remedy):
    """Shows so many solved items of the same dataset, the same ones to everyone."""

    key = "examples"
    value_type = Annotated[int, Field(ge=0, le=_MOST)]
    stage = Stage.SHOW_EXAMPLES

    def __init__(
        self, value: int, workshop: Workshop, shipped: ExampleSets | None = None
    ) -> None:
        super().__init__(value, workshop)
        self._is_shipped = shipped is not None
        if shipped:
            self._sets = shipped
            self.own_items = _items_behind(shipped)
        else:
            chosen = self._chosen()
            takes_turns = workshop.baseline.model.why_only_text() is None
            self._sets = _sets_of(chosen, takes_turns)
            self.own_items = {key: list(by_item) for key, by_item in chosen.items()}
        self._examples = {
            (each.task, each.dataset): each.examples for each in self._sets.datasets
        }

    def apply(self, arm: Arm) -> Arm:
        blocks = [self._with_examples(block) for block in arm.blocks]
        warnings = (*arm.warnings, *self._shortfalls(arm.blocks))
        return replace(arm, blocks=blocks, warnings=warnings)

    def obstacle(self, model: ConfiguredModel) -> str | None:
        if self.workshop.spare.scored and not self._examples:
            return (
                "no task has an item with an expected answer to spare. Add items, so "
                f"that {FEWEST_KEPT} or more are left to score"
            )
        reason = model.model.why_only_text()
        if self._sets.as_turns and reason:
            return f"earlier turns cannot reach '{model.name}': {reason}"
        return None

    def step(self, tasks: Sequence[Task]) -> Step:
        place = "at the start of every request"
        if self._sets.as_turns:
            place = "as earlier turns of every conversation"
        if len(self._examples) != 1:
            how = f"Put each task's solved examples {place}. The fix's file holds them."
            return Step("worked examples", how)

        (examples,) = self._examples.values()
        text = as_preface(examples).strip()
        if self._sets.as_turns:
            turns = (f"User: {one.request}\nAssistant: {one.reply}" for one in examples)
            text = "\n\n".join(turns)
        return Step(
            counted(len(examples), "worked example"), f"Put this {place}:", text
        )

    def packed(self, tasks: Sequence[Task]) -> Any:
        return self._sets.model_dump()

    @classmethod
    def unpacked(cls, packed: Any, workshop: Workshop) -> Self:
        sets = checked(ExampleSets, packed, "The fix's examples")
        most = max((len(each.examples) for each in sets.datasets), default=0)
        return cls(most, workshop, sets)

    @classmethod
    def defaults(cls, workshop: Workshop) -> dict[str, int]:
        for key in workshop.spare.scored:
            if _solved_in(key, workshop, wanted=1, items=workshop.spare.pool(key)):
                return {"examples": _USUAL_NUMBER}
        return {}

    def _chosen(self) -> _Chosen:
        spare = self.workshop.spare
        chosen: _Chosen = {}
        for key in spare.scored:
            offered = spare.offer(key, self.key)
            if by_item := _solved_in(key, self.workshop, self.value, offered):
                spare.take(key, self.key, by_item)
                chosen[key] = by_item
        return chosen

    def _with_examples(self, block: Block) -> Block:
        examples = self._examples.get(block.dataset_key)
        if not examples:
            return block
        if self._sets.as_turns:
            return replace(block, examples=as_turns(examples))
        return replace(block, preface=as_preface(examples))

    def _shortfalls(self, blocks: Sequence[Block]) -> list[str]:
        """A sentence on the datasets with no examples, and one on those with few."""
        none: dict[str, None] = {}
        fewer: dict[str, None] = {}
        for block in blocks:
            number = len(self._examples.get(block.dataset_key, ()))
            if number == 0:
                none[block.dataset.name] = None
            elif number < self.value and not self._is_shipped:
                fewer[block.dataset.name] = None

        sentences = []
        if none:
            sentences.append(
                f"There are no worked examples for {listed(list(none))}, "
                "which ran without them."
            )
        if fewer:
            sentences.append(
                f"Fewer than {self.value} items could be spared as examples "
                f"for {listed(list(fewer))}."
            )
        return sentences


def _solved_in(
    key: DatasetKey, workshop: Workshop, wanted: int, items: Sequence[Item]
) -> dict[Item, WorkedExample]:
    task_name, _ = key
    task = workshop.tasks[task_name]
    if not can_have_examples(task):
        return {}
    return solved(task, items, wanted, workshop.standard_templates.get(key))


def _sets_of(chosen: _Chosen, takes_turns: bool) -> ExampleSets:
    datasets = []
    for (task, name), by_item in chosen.items():
        examples = list(by_item.values())
        datasets.append(DatasetExamples(task=task, dataset=name, examples=examples))
    return ExampleSets(as_turns=takes_turns, datasets=datasets)


def _items_behind(sets: ExampleSets) -> ItemsByDataset:
    return {
        (each.task, each.dataset): [Item(example.values) for example in each.examples]
        for each in sets.datasets
    }
