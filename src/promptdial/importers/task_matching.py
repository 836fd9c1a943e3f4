"""Which task a column of prompts answers, when its header is a question or an id."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from promptdial.core.records import Task
from promptdial.tables import fold
from promptdial.text.placeholders import check, named_in, without_placeholders
from promptdial.text.words import words

_SHORTEST_WORD = 4  # shorter ones say little about a task
_STEM_LETTERS = 6  # "summarise" and "summary" agree that far
_PROMPTS_EXAMINED = 50  # of each column
_WORDS_IN_A_SENTENCE = 4  # at least, on average
_LEAST_LIKENESS = 0.15
_BONUS_IF_WANTED = 0.1
_BONUS_PER_PLACEHOLDER = 0.1  # a match on more placeholders is less likely to be chance

_Weights = dict[str, float]  # by word stem


class _Candidate(NamedTuple):
    merit: float
    position: int  # of the column
    header: str
    task: str


def by_name(header: str, tasks: Mapping[str, Task]) -> str | None:
    """The task that a header names, alone or among other words."""
    folded_header = fold(header)
    for name, task in tasks.items():
        folded_name = fold(name)
        spellings = (
            folded_name,
            f"prompt{folded_name}",
            f"{folded_name}prompt",
            fold(task.ask),
        )
        if folded_header in spellings:
            return name

    # A name of one plain word could stand in any question by chance.
    mentioned = []
    for name in tasks:
        is_compound = "_" in name
        if is_compound and name.casefold() in header.casefold():
            mentioned.append(name)
    return max(mentioned, key=len, default=None)


def _stems(text: str) -> set[str]:
    """The starts of a text's longer words, by which texts are compared."""
    stems = set()
    for word in words(without_placeholders(text)):
        if len(word) >= _SHORTEST_WORD:
            stems.add(word[:_STEM_LETTERS])
    return stems


def _stems_of_task(name: str, task: Task) -> set[str]:
    name_in_words = name.replace("_", " ")
    text = " ".join([name_in_words, task.description, *task.labels])
    return _stems(text)


def _rarities(stems_of_tasks: list[set[str]]) -> _Weights:
    """Each stem's inverse document frequency: the fewer tasks use it, the higher."""
    uses: Counter[str] = Counter()
    for stems in stems_of_tasks:
        uses.update(stems)
    smoothed_total = len(stems_of_tasks) + 1
    rarities = {}
    for stem, count in uses.items():
        rarities[stem] = math.log(smoothed_total / count)
    return rarities


def _column_weights(header: str, prompts: list[str], rarities: _Weights) -> _Weights:
    """Each stem's rarity, times the share of the prompts that use it.

    The header counts as part of each prompt.
    """
    uses: Counter[str] = Counter()
    for prompt in prompts:
        uses.update(_stems(f"{header} {prompt}"))
    weights = {}
    for stem, count in uses.items():
        if stem in rarities:
            weights[stem] = rarities[stem] * count / len(prompts)
    return weights


def _cosine(first: _Weights, second: _Weights) -> float:
    shared_stems = first.keys() & second.keys()
    if not shared_stems:
        return 0.0
    dot_product = sum(first[stem] * second[stem] for stem in shared_stems)
    first_length = math.hypot(*first.values())
    second_length = math.hypot(*second.values())
    return dot_product / (first_length * second_length)


def _could_answer(prompts: list[str], task: Task) -> bool:
    """Whether the prompts have the form that a task needs.

    At least half must have its placeholders. If it has none, they must be sentences,
    and mostly without placeholders.
    """
    half = len(prompts) / 2
    if task.required:
        complete = [prompt for prompt in prompts if not check(prompt, task).missing]
        return len(complete) >= half
    word_count = sum(len(prompt.split()) for prompt in prompts)
    if word_count < _WORDS_IN_A_SENTENCE * len(prompts):
        return False
    with_placeholders = [prompt for prompt in prompts if named_in(prompt)]
    return len(with_placeholders) < half


def _merit(likeness: float, task: Task, is_wanted: bool) -> float | None:
    """How good a pair a column and a task make, or None if they are too unlike."""
    placeholders_suffice = is_wanted and len(task.required) > 0
    if likeness < _LEAST_LIKENESS and not placeholders_suffice:
        return None
    merit = likeness
    if is_wanted:
        merit += _BONUS_IF_WANTED
    return merit + _BONUS_PER_PLACEHOLDER * len(task.required)


def _rank(candidate: _Candidate) -> tuple[float, int, str]:
    """Puts the greatest merit first. A tie goes to the earlier column."""
    return -candidate.merit, candidate.position, candidate.task


def _best_pairs(candidates: Iterable[_Candidate]) -> dict[str, str]:
    """Takes the best candidates first, and uses each column and each task once."""
    ranked = sorted(candidates, key=_rank)
    tasks_by_header: dict[str, str] = {}
    for candidate in ranked:
        if candidate.task not in tasks_by_header.values():
            tasks_by_header.setdefault(candidate.header, candidate.task)
    return tasks_by_header


def _task_weights(
    task_stems: Mapping[str, set[str]],
    rarities: _Weights,
) -> dict[str, _Weights]:
    """For each task, the rarities of the stems that describe it."""
    weights = {}
    for name, stems in task_stems.items():
        weights[name] = {stem: rarities[stem] for stem in stems}
    return weights


def by_content(
    columns: Mapping[str, list[str]],
    tasks: Mapping[str, Task],
    wanted: set[str],
) -> dict[str, str]:
    """Pairs columns with tasks, by their placeholders and the rarer words they share.

    `columns` gives the cells under each header, and `wanted` names the tasks that the
    study has.
    """
    task_stems = {}
    for name, task in tasks.items():
        task_stems[name] = _stems_of_task(name, task)
    rarities = _rarities(list(task_stems.values()))
    task_weights = _task_weights(task_stems, rarities)

    candidates = []
    for position, (header, cells) in enumerate(columns.items()):
        filled = [cell for cell in cells if cell.strip()]
        prompts = filled[:_PROMPTS_EXAMINED]
        if not prompts:
            continue
        column_weights = _column_weights(header, prompts, rarities)
        for name, task in tasks.items():
            if not _could_answer(prompts, task):
                continue
            likeness = _cosine(column_weights, task_weights[name])
            merit = _merit(likeness, task, is_wanted=name in wanted)
            if merit is None:
                continue
            candidate = _Candidate(
                merit=merit,
                position=position,
                header=header,
                task=name,
            )
            candidates.append(candidate)
    return _best_pairs(candidates)
