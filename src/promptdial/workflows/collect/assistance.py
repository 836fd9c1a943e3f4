"""Signs that a model wrote someone's prompts. Each sign asks for a review, and drops nobody."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from promptdial.core.records import Prompt, Task
from promptdial.store.participants import Signal
from promptdial.text.features import without_passage
from promptdial.text.placeholders import without_placeholders
from promptdial.text.words import words

# The paper's overlap test: how many prompts each reference model writes for a task, and the two limits.
REFERENCE_SAMPLES = 5
_MOST_OVERLAP = 0.5
_MEAN_OVERLAP = 0.2

_FASTEST_TYPING = 25  # characters a second
_SPARE_SECONDS = 2  # added to the time on the page, which is only roughly measured
_SHORT_PROMPT = 20  # characters; up to this, pasting says nothing about who wrote them

# What an assistant says around a prompt that it was asked to write.
_TELL_TALE_PHRASES = (
    r"\bhere(?:'s| is| are) (?:how|what|one way|a way|some ways) (?:you|i would|i'd|to (?:ask|phrase))\b",
    # "Here is a clear, short prompt", but not a person's "here is a request from a customer".
    r"\bhere(?:'s| is) (?:an?|one|the|your) (?:[\w-]+,? ){0,3}(?:prompt|request|phrasing)\b(?! (?:from|i )\b)",
    r"\byou (?:can|could|might|may) (?:phrase|use the following prompt)",
    r"\byou (?:can|could|might|may) ask (?:the|a|an) (?:language model|llm|ai|model)",
    r"\bi would phrase (?:my|the|this) request\b",
    r"\bas an ai(?: language)? (?:model|assistant),? i\b",
    r"\bas an ai, i\b",
    r"^\W*(?:sure|certainly|of course|absolutely)[!,.] (?:here|below|i can|i'd)",
    r"\bi hope this helps\b",
    r"\bfeel free to (?:adjust|modify|customi[sz]e|tweak) (?:this|the) (?:prompt|request)",
    r"\bthis (?:prompt|phrasing) (?:is clear|clearly|ensures|instructs|guides)",
    r"\bchatgpt said:",
)
_TELL_TALE = re.compile("|".join(_TELL_TALE_PHRASES), re.IGNORECASE)


class Flag(NamedTuple):
    """A reason for a reviewer to look at a prompt."""

    prompt: Prompt
    reason: str


def phrase_sign(text: str) -> str | None:
    """Names the first phrase in a prompt that is typical of an assistant's reply, if there is one."""
    match = _TELL_TALE.search(text.replace("’", "'"))
    if match is None:
        return None
    return f'has the phrase "{match[0].strip()}"'


def typing_sign(prompt: Prompt, task: Task, signal: Signal) -> str | None:
    """Says so if a prompt from the survey was mostly pasted, or was written faster than anyone types.

    Only the writer's words count: people are expected to paste the task's passage and its placeholders.
    """
    written = len(_writers_words(prompt.text, task).strip())
    placeholders_length = sum(len(f"[{name}]") for name in task.placeholders)
    pasted = signal.pasted - len(task.fixed_text) - placeholders_length
    if written > _SHORT_PROMPT and pasted > written / 2:
        return "was mostly pasted"
    if written > _FASTEST_TYPING * (signal.seconds + _SPARE_SECONDS):
        return "was written faster than people type"
    return None


def reference_question(task: Task) -> str:
    """The task's page in the survey, as a participant who cheats would paste it into a model."""
    paragraphs = []
    if task.definition:
        paragraphs.append(task.definition)
    if task.example:
        paragraphs.append(f"Example: {task.example}")
    if task.description:
        paragraphs.append(task.description)
    paragraphs.append("How would you word your request to the assistant? Reply with the request alone.")
    if task.required:
        placeholders = " and ".join(f"[{name}]" for name in task.required)
        paragraphs.append(f"It must contain {placeholders}.")
    return "\n\n".join(paragraphs)


def overlap_flags(
    prompts: Iterable[Prompt], tasks: Mapping[str, Task], references: Mapping[str, Sequence[str]]
) -> list[Flag]:
    """Flags the people whose prompts share many words with `references`, the prompts that models wrote for each task.

    The paper's rule judges a person by all their prompts together, so it flags all of them or none.
    """
    prompts_by_person = defaultdict(list)
    for prompt in prompts:
        prompts_by_person[prompt.person].append(prompt)

    flags = []
    for persons_prompts in prompts_by_person.values():
        overlaps = []
        for prompt in persons_prompts:
            task_references = references.get(prompt.task, [])
            overlaps += _overlaps(prompt, tasks[prompt.task], task_references)
        reason = _overlap_sign(overlaps)
        if reason:
            flags += [Flag(prompt=prompt, reason=reason) for prompt in persons_prompts]
    return flags


def _overlap_sign(overlaps: Sequence[float]) -> str | None:
    """Says so if one person's overlaps are over both of the paper's limits."""
    if not overlaps:
        return None
    most = max(overlaps)
    mean = sum(overlaps) / len(overlaps)
    if most > _MOST_OVERLAP and mean > _MEAN_OVERLAP:
        return f"the writer's prompts overlap with a model's (most {most:.2f}, mean {mean:.2f})"
    return None


def _overlaps(prompt: Prompt, task: Task, references: Sequence[str]) -> list[float]:
    """How like each reference the prompt is, from 0 to 1: the Jaccard similarity of their runs of three words."""
    prompt_trigrams = _trigrams(prompt.text, task)
    overlaps = []
    for reference in references:
        reference_trigrams = _trigrams(reference, task)
        in_both = prompt_trigrams & reference_trigrams
        in_either = prompt_trigrams | reference_trigrams
        overlaps.append(len(in_both) / max(1, len(in_either)))
    return overlaps


def _trigrams(text: str, task: Task) -> set[tuple[str, str, str]]:
    tokens = words(_writers_words(text, task))
    return set(zip(tokens, tokens[1:], tokens[2:]))


def _writers_words(text: str, task: Task) -> str:
    """A prompt without the parts that everyone has to include."""
    return without_placeholders(without_passage(text, task.fixed_text))
