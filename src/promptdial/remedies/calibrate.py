"""The remedy `calibrate`: undoing each prompt's tilt towards some labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from promptdial.core.calibration import CalibrationSets, DatasetCalibration
from promptdial.core.errors import counted, listed
from promptdial.core.records import Item, Task
from promptdial.core.schema import checked
from promptdial.models.base import Likelihoods
from promptdial.remedies.base import Arm, Remedy, Stage, Step, Workshop
from promptdial.remedies.calibration_items import (
    balanced_items,
    calibration_on,
    has_fixed_labels,
)
from promptdial.remedies.request_rewrite import RequestRewrite
from promptdial.remedies.spare_items import FEWEST_KEPT
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.grid import Block, Calibration
from promptdial.running.spending import Spend
from promptdial.stats.label_bias import FEWEST_ITEMS


class Calibrate(Remedy):
    """Asks each prompt a few items that are not scored, to learn its labels' offsets.

    The scored requests stay as they are. Only their reading changes.
    """

    key = "calibrate"
    value_type = bool
    stage = Stage.READ_ANSWER

    def __init__(
        self, value: bool, workshop: Workshop, shipped: CalibrationSets | None = None
    ) -> None:
        super().__init__(value, workshop)
        self._sets = shipped or self._chosen()
        self._by_dataset = {
            (each.task, each.dataset): each for each in self._sets.datasets
        }
        self.own_items = {
            key: [Item(item.values, (item.label,)) for item in each.items]
            for key, each in self._by_dataset.items()
        }

    def apply(self, arm: Arm) -> Arm:
        blocks = [self._calibrated(block) for block in arm.blocks]
        calls = Spend()
        for block in blocks:
            for prompt in block.prompts:
                for request in block.calibration_requests(prompt):
                    calls.add(Spend.at_most(block.model, request))
        return replace(
            arm,
            blocks=blocks,
            setting_up=(*arm.setting_up, calls),
            warnings=(*arm.warnings, *_shortfalls(blocks)),
        )

    def obstacle(self, model: ConfiguredModel) -> str | None:
        workshop = self.workshop
        if workshop.wordings_vary_by_item:
            return (
                "calibration is learnt for a prompt that is used again and again, and "
                "here each request has words of its own. Try `examples` or `rewrite`"
            )
        if not workshop.spare.scored and workshop.is_for_wordings:
            return None  # its tasks and items are not known yet
        tasks = _tasks_with_labels(workshop)
        if not tasks:
            return (
                "calibration needs a task that has `labels` and items, and no "
                "`follow_up`. Add such a task"
            )
        if not any(map(model.forces_labels, tasks)):
            return _without_likelihoods(model)
        if not self._by_dataset:
            return (
                f"no dataset can spare {FEWEST_ITEMS} items from two or more classes. "
                f"Add items, so that {FEWEST_KEPT} or more are left to score"
            )
        return self._mismatch()

    def obstacle_after(self, earlier: Remedy) -> str | None:
        if not isinstance(earlier, RequestRewrite):
            return None
        return (
            "`rewrite` words each request anew in a study of wordings, which leaves no "
            "prompt to calibrate. List the two apart"
        )

    def step(self, tasks: Sequence[Task]) -> Step:
        most = max((len(each.items) for each in self._sets.datasets), default=0)
        how = (
            "Once for each prompt, ask how likely each label is on "
            f"{counted(most, 'item')} with known answers, which gives an offset for "
            "each label. Then answer with the likeliest label after those offsets. "
            "The fix's file holds the items."
        )
        return Step("calibration of each prompt", how)

    def packed(self, tasks: Sequence[Task]) -> Any:
        return self._sets.model_dump()

    @classmethod
    def unpacked(cls, packed: Any, workshop: Workshop) -> Self:
        sets = checked(CalibrationSets, packed, "The fix's calibration")
        return cls(True, workshop, sets)

    @classmethod
    def defaults(cls, workshop: Workshop) -> dict[str, bool]:
        if workshop.wordings_vary_by_item or not _tasks_with_labels(workshop):
            return {}
        return {"calibration": True}

    def _chosen(self) -> CalibrationSets:
        spare = self.workshop.spare
        models = self.workshop.models.values()
        with_labels = {task.name: task for task in _tasks_with_labels(self.workshop)}
        datasets = []
        for key in spare.scored:
            task_name, dataset = key
            task = with_labels.get(task_name)
            # Items that no model could use are left to other remedies.
            if task is None or not any(model.forces_labels(task) for model in models):
                continue
            if chosen := balanced_items(task, spare.offer(key, self.key)):
                spare.take(key, self.key, chosen)
                datasets.append(calibration_on(chosen, task, dataset, spare.pool(key)))
        return CalibrationSets(datasets=datasets)

    def _calibrated(self, block: Block) -> Block:
        found = self._by_dataset.get(block.dataset_key)
        if found is None or not _fits(found, block.task):
            return block
        share_of = dict(zip(found.labels, found.shares))
        calibration = Calibration(
            items=tuple(self.own_items[block.dataset_key]),
            shares=tuple(share_of[label] for label in block.task.labels),
        )
        return replace(block, calibration=calibration)

    def _mismatch(self) -> str | None:
        """How a task has changed since a shipped calibration was tested, if one has."""
        for each in self._sets.datasets:
            task = self.workshop.tasks.get(each.task)
            if task and not _fits(each, task):
                return (
                    f"the task '{task.name}' has other labels, placeholders or another "
                    "`prefill` than it was calibrated with. Run `fix` again"
                )
        return None


def _fits(calibration: DatasetCalibration, task: Task) -> bool:
    same_labels = sorted(calibration.labels) == sorted(task.labels)
    required = set(task.required)
    fills_prompts = all(required <= item.values.keys() for item in calibration.items)
    return same_labels and fills_prompts and calibration.prefill == task.prefill


def _tasks_with_labels(workshop: Workshop) -> list[Task]:
    if workshop.wordings_vary_by_item:
        return []
    in_use = {task_name for task_name, _ in workshop.spare.scored}
    tasks = [task for task in workshop.tasks.values() if task.name in in_use]
    return list(filter(has_fixed_labels, tasks))


def _without_likelihoods(model: ConfiguredModel) -> str:
    spec = model.spec
    need = f"calibration needs each label's likelihood, which '{model.name}'"
    if spec.gives_likelihoods is Likelihoods.NEVER or spec.scoring == "likelihood":
        return (
            f"{need} does not give. Use a `local` model, or a server that lists "
            "`top_logprobs` with `scoring: likelihood`"
        )
    where = "" if spec.gives_likelihoods is Likelihoods.ALWAYS else ", if it gives them"
    return f"{need} is not asked for. Set `scoring: likelihood` in its entry{where}"


def _shortfalls(blocks: Sequence[Block]) -> list[str]:
    """A sentence on the datasets that ran as before, and one on unseen classes."""
    as_before: dict[str, None] = {}
    unseen: dict[str, None] = {}
    for block in blocks:
        if not (block.calibration and block.calibration_items):
            as_before[block.dataset.name] = None
            continue
        seen = {item.references[0] for item in block.calibration_items}
        for label, share in zip(block.task.labels, block.calibration.shares):
            if share and label not in seen:
                unseen[f"'{label}' in {block.dataset.name}"] = None

    sentences = []
    if as_before:
        sentences.append(
            f"Calibration left {listed(as_before)} as before: it needs labels, their "
            "likelihoods and items to spare."
        )
    if unseen:
        sentences.append(
            f"No item could be spared to calibrate on for {listed(unseen)}, so those "
            "offsets rest on the other classes' items."
        )
    return sentences
