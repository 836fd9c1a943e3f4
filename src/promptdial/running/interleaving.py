"""Orders of asking in which a change in a model falls alike on every side.

A *match* is the requests that are compared with one another: one person's item under
each remedy, or one item in each wording. They are sent next to each other, in an order
drawn by lot, so that not even a steady drift favours a side.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from promptdial.core.calls import Request
from promptdial.core.records import Prompt
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Job
from promptdial.running.grid import Block, by_model

_REQUESTS_PER_SHARD = 500


class Side(NamedTuple):
    """One of the requests in a match."""

    model: ConfiguredModel
    request: Request


Match = list[Side]
Matcher = Callable[[Sequence[Block]], Iterator[Match]]


def across_blocks(blocks: Sequence[Block]) -> Iterator[Match]:
    """Matches blocks that put the same items to the same people, in the same order."""
    by_dataset = defaultdict(list)
    for block in blocks:
        by_dataset[block.dataset_key].append(block)

    for rivals in by_dataset.values():
        items = rivals[0].dataset.items
        people = range(len(rivals[0].prompts))
        # Neighbours differ in both person and item, so any stretch is a fair sample.
        for start in range(len(items)):
            for person in people:
                item = items[(start + person) % len(items)]
                sides = []
                for block in rivals:
                    prompt = block.prompts[person]
                    for repeat in block.draws:
                        request = block.request(prompt, item, repeat)
                        sides.append(Side(block.model, request))
                    sides += _calibration_beside(block, prompt, start)
                yield sides


def across_prompts(blocks: Sequence[Block]) -> Iterator[Match]:
    """Matches all the prompts that one model is asked with one item, in any dataset."""
    for _, of_model in by_model(blocks):
        yield from across_arms_and_prompts(of_model)


def across_arms_and_prompts(blocks: Sequence[Block]) -> Iterator[Match]:
    """Matches all the prompts that any of the models is asked with one item."""
    blocks_by_item = defaultdict(list)
    for block in blocks:
        for place, item in enumerate(block.dataset.items):
            blocks_by_item[item].append((block, place))

    for item, rivals in blocks_by_item.items():
        for repeat in range(max(len(block.draws) for block, _ in rivals)):
            sides = []
            for block, place in rivals:
                if repeat not in block.draws:
                    continue
                for prompt in block.prompts:
                    sides.append(Side(block.model, block.request(prompt, item, repeat)))
                    sides += _calibration_beside(block, prompt, place)
            yield sides


def _calibration_beside(block: Block, prompt: Prompt, place: int) -> list[Side]:
    """The share of a prompt's calibration that goes with one of its matches.

    So offsets are never learnt at another time than the answers that they correct.
    """
    items = block.calibration_items[place :: len(block.dataset.items)]
    return [Side(block.model, block.request(prompt, item)) for item in items]


def matched_jobs(blocks: Sequence[Block], matcher: Matcher) -> list[Job]:
    """A job for each entry of the study's `models`, with its matches kept together."""

    def requests_to(model: ConfiguredModel) -> Iterator[Request]:
        for match in matcher(blocks):
            yield from _by_lot(
                side.request for side in match if _same_entry(side.model, model)
            )

    models = _one_for_each_entry(block.model for block in blocks)
    return [Job(model, partial(requests_to, model)) for model in models]


def shuffled_jobs(jobs: Sequence[Job]) -> list[Job]:
    """The jobs merged by entry, and each in an order drawn by lot.

    It is for requests that have no match, such as follow-ups and a judge's.
    """

    def requests_to(model: ConfiguredModel) -> Iterator[Request]:
        requests: list[Request] = []
        for job in jobs:
            if _same_entry(job.model, model):
                requests += job.make_requests()
        for number, request in enumerate(_by_lot(requests)):
            yield request._replace(shard=number // _REQUESTS_PER_SHARD)

    models = _one_for_each_entry(job.model for job in jobs)
    return [Job(model, partial(requests_to, model)) for model in models]


def _by_lot(requests: Iterable[Request]) -> list[Request]:
    """Each request once. Keys are hashes, so their order is as good as random."""
    by_key = {request.key: request for request in requests}
    return [by_key[key] for key in sorted(by_key)]


def _same_entry(one: ConfiguredModel, other: ConfiguredModel) -> bool:
    """Whether one job can hold requests to both. A request carries its own settings."""
    return one.model is other.model and one.spec is other.spec


def _one_for_each_entry(models: Iterable[ConfiguredModel]) -> list[ConfiguredModel]:
    distinct: list[ConfiguredModel] = []
    for model in models:
        if not any(_same_entry(model, seen) for seen in distinct):
            distinct.append(model)
    return distinct
