"""Which task a column of prompts answers, when its header is a whole question or an id."""

import math
from collections import Counter
from collections.abc import Mapping

from promptdial.core.records import Task
from promptdial.tables import fold
from promptdial.text.placeholders import check, named_in, without_placeholders
from promptdial.text.words import words

_LEAST_LIKENESS = 0.15


def by_name(header: str, tasks: Mapping[str, Task]) -> str | None:
    """The task that the header names, alone or among other words."""
    folded = fold(header)
    exact = [
        name
        for name, task in tasks.items()
        if folded in (fold(name), fold(task.ask), "prompt" + fold(name), fold(name) + "prompt")
    ]
    among = [name for name in tasks if "_" in name and name.casefold() in header.casefold()]
    return exact[0] if exact else max(among, key=len, default=None)


def _stems(text: str) -> set[str]:
    return {word[:6] for word in words(without_placeholders(text)) if len(word) > 3}


def _could_be(cells: list[str], task: Task) -> bool:
    if task.required:
        return sum(not check(cell, task).missing for cell in cells) >= len(cells) / 2
    sentences = sum(len(cell.split()) for cell in cells) >= 4 * len(cells)
    return sentences and sum(bool(named_in(cell)) for cell in cells) < len(cells) / 2


def by_content(columns: Mapping[str, list[str]], tasks: Mapping[str, Task], wanted: set[str]) -> dict[str, str]:
    """Pairs columns with tasks, one to one, by their placeholders and the rarer words that they share."""
    described = {
        name: _stems(f"{name.replace('_', ' ')} {task.description} {' '.join(task.labels)}")
        for name, task in tasks.items()
    }
    seen = Counter(stem for stems in described.values() for stem in stems)
    rarity = {stem: math.log((1 + len(tasks)) / times) for stem, times in seen.items()}
    candidates = []
    for place, (header, all_cells) in enumerate(columns.items()):
        cells = [cell for cell in all_cells if cell.strip()][:50]
        if not cells:
            continue
        use = Counter(stem for cell in cells for stem in _stems(f"{header} {cell}"))
        weights = {stem: rarity[stem] * times / len(cells) for stem, times in use.items() if stem in rarity}
        for name, task in tasks.items():
            if _could_be(cells, task):
                shared = sum(weights.get(stem, 0) * rarity[stem] for stem in described[name])
                likeness = shared / (
                    math.hypot(*weights.values()) * math.hypot(*(rarity[stem] for stem in described[name])) or 1
                )
                if likeness >= _LEAST_LIKENESS or (task.required and name in wanted):
                    candidates.append(
                        (-likeness - 0.1 * (name in wanted) - 0.1 * len(task.required), place, header, name)
                    )
    matched: dict[str, str] = {}
    for *_, header, name in sorted(candidates):
        if header not in matched and name not in matched.values():
            matched[header] = name
    return matched
