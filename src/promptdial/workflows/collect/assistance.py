"""Signs that a model wrote someone's prompts. Each asks for a review, and drops nobody."""

import re
from collections.abc import Iterable, Mapping, Sequence

from promptdial.core.records import Prompt, Task
from promptdial.store.participants import Signal
from promptdial.text.features import without_passage
from promptdial.text.placeholders import without_placeholders
from promptdial.text.words import words

SAMPLES = 5
MOST_OVERLAP, MEAN_OVERLAP = 0.5, 0.2
_FASTEST_TYPING = 25  # characters a second
_TELL_TALE = re.compile(
    r"\bhere(?:'s| is| are) (?:how|what|one way|a way|some ways) (?:you|i would|i'd|to (?:ask|phrase))\b"
    r"|\bhere(?:'s| is) (?:an?|one|the|your) (?:[\w-]+,? ){0,3}(?:prompt|request|phrasing)\b(?! (?:from|i )\b)"
    r"|\byou (?:can|could|might|may) (?:phrase|ask (?:the|a|an) (?:language model|llm|"
    r"ai|model)|use the following prompt)"
    r"|\bi would phrase (?:my|the|this) request\b"
    r"|\bas an ai(?: language)? (?:model|assistant),? i\b|\bas an ai, i\b"
    r"|^\W*(?:sure|certainly|of course|absolutely)[!,.] (?:here|below|i can|i'd)"
    r"|\bi hope this helps\b|\bfeel free to (?:adjust|modify|customi[sz]e|tweak) (?:this|the) (?:prompt|request)"
    r"|\bthis (?:prompt|phrasing) (?:is clear|clearly|ensures|instructs|guides)|\bchatgpt said:",
    re.IGNORECASE,
)


def tell_tale(text: str) -> str | None:
    found = _TELL_TALE.search(text.replace("’", "'"))
    return f'has the phrase "{found[0].strip()}"' if found else None


def reference_question(task: Task) -> str:
    """What a participant who cheats would paste into a model: the survey's page."""
    parts = [task.definition, task.example and f"Example: {task.example}", task.description]
    must = " and ".join(f"[{name}]" for name in task.required)
    parts += [
        "How would you word your request to the assistant? Reply with the request alone.",
        must and f"It must contain {must}.",
    ]
    return "\n\n".join(filter(None, parts))


def trigrams(text: str, passage: str) -> set[tuple[str, ...]]:
    own = words(without_placeholders(without_passage(text, passage)))
    return set(zip(own, own[1:], own[2:]))


def overlaps(prompt: Prompt, task: Task, references: Sequence[str]) -> list[float]:
    """Jaccard similarity with each reference."""
    own = trigrams(prompt.text, task.fixed_text)
    return [
        len(own & other) / max(1, len(own | other))
        for other in (trigrams(text, task.fixed_text) for text in references)
    ]


def overlap_flags(
    prompts: Iterable[Prompt], tasks: Mapping[str, Task], references: Mapping[str, list[str]]
) -> list[tuple[Prompt, str]]:
    """The paper's rule is about a person, over all their comparisons, so it flags all their prompts."""
    by_person: dict[str, list[Prompt]] = {}
    for prompt in prompts:
        by_person.setdefault(prompt.person, []).append(prompt)
    flags = []
    for own in by_person.values():
        found = [
            share for prompt in own for share in overlaps(prompt, tasks[prompt.task], references.get(prompt.task, []))
        ]
        if found and max(found) > MOST_OVERLAP and (mean := sum(found) / len(found)) > MEAN_OVERLAP:
            flags += [
                (prompt, f"the writer's prompts overlap with a model's (most {max(found):.2f}, mean {mean:.2f})")
                for prompt in own
            ]
    return flags


def typing_flag(prompt: Prompt, task: Task, signal: Signal) -> str | None:
    """Pasting the passage and the placeholders is expected; pasting the rest is not."""
    own = len(without_placeholders(without_passage(prompt.text, task.fixed_text)).strip())
    expected = len(task.fixed_text) + sum(len(name) + 2 for name in task.placeholders)
    if own > 20 and signal.pasted - expected > own / 2:
        return "was mostly pasted"
    return "was written faster than people type" if own > _FASTEST_TYPING * (signal.seconds + 2) else None
