"""Signs that a model wrote someone's prompts.

Each sign asks for a review, and drops nobody.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from promptdial.core.records import Prompt, Task
from promptdial.store.decisions import ScreeningFlag
from promptdial.store.participants import Signal
from promptdial.text.features import without_passage
from promptdial.text.placeholders import without_placeholders
from promptdial.text.words import words

# The paper's overlap test: how many prompts each reference model writes for a task,
# and the limits on a person's largest overlap with those, and on their mean overlap.
REFERENCE_SAMPLES = 5
_LARGEST_OVERLAP_LIMIT = 0.5
_MEAN_OVERLAP_LIMIT = 0.2

_MOST_CHARACTERS_A_SECOND = 25
# Added to the time on the page, which is only roughly measured.
_SPARE_SECONDS = 2
# Up to this length, pasting says nothing about who wrote a prompt.
_SHORT_PROMPT_CHARACTERS = 20

# What an assistant says around a prompt that it was asked to write.
_TELL_TALE_PHRASES = (
    (
        r"\bhere(?:'s| is| are) (?:how|what|one way|a way|some ways) "
        r"(?:you|i would|i'd|to (?:ask|phrase))\b"
    ),
    (
        r"\bhere(?:'s| is) (?:an?|one|the|your) "
        r"(?:[\w-]+,? ){0,3}"  # as in "here is a clear, short prompt"
        r"(?:prompt|request|phrasing)\b"
        r"(?! (?:from|i )\b)"  # not a person's "here is a request from a customer"
    ),
    r"\byou (?:can|could|might|may) (?:phrase|use the following prompt)",
    r"\byou (?:can|could|might|may) ask (?:the|a|an) (?:language model|llm|ai|model)",
    r"\bi would phrase (?:my|the|this) request\b",
    r"\bas an ai(?: language)? (?:model|assistant),? i\b",
    r"\bas an ai, i\b",
    r"^\W*(?:sure|certainly|of course|absolutely)[!,.] (?:here|below|i can|i'd)",
    r"\bi hope this helps\b",
    (
        r"\bfeel free to (?:adjust|modify|customi[sz]e|tweak) "
        r"(?:this|the) (?:prompt|request)"
    ),
    r"\bthis (?:prompt|phrasing) (?:is clear|clearly|ensures|instructs|guides)",
    r"\bchatgpt said:",
)
_TELL_TALE = re.compile("|".join(_TELL_TALE_PHRASES), re.IGNORECASE)

_Trigram = tuple[str, str, str]


def phrase_sign(text: str) -> str | None:
    """Names a prompt's first phrase that is typical of an assistant's reply, if any."""
    with_plain_apostrophes = text.replace("’", "'")
    match = _TELL_TALE.search(with_plain_apostrophes)
    if match is None:
        return None
    phrase = match[0].strip()
    return f'has the phrase "{phrase}"'


def typing_sign(prompt: Prompt, task: Task, signal: Signal) -> str | None:
    """Says so if a prompt was mostly pasted, or was written faster than anyone types.

    `signal` is what the survey noted while it was written. Only the writer's words
    count: people are expected to paste the task's passage and its placeholders.
    """
    writers_words = _writers_words(prompt.text, task)
    written = len(writers_words.strip())

    placeholders = "".join(f"[{name}]" for name in task.placeholders)
    expected_paste = task.fixed_text + placeholders
    pasted = signal.pasted - len(expected_paste)
    if written > _SHORT_PROMPT_CHARACTERS and pasted > written / 2:
        return "was mostly pasted"

    seconds = signal.seconds + _SPARE_SECONDS
    if written > _MOST_CHARACTERS_A_SECOND * seconds:
        return "was written faster than people type"
    return None


def reference_question(task: Task) -> str:
    """The task's page in the survey, as a cheat would paste it into a model."""
    paragraphs = []
    if task.definition:
        paragraphs.append(task.definition)
    if task.example:
        paragraphs.append(f"Example: {task.example}")
    if task.description:
        paragraphs.append(task.description)
    paragraphs.append(
        "How would you word your request to the assistant? "
        "Reply with the request alone."
    )
    if task.required:
        placeholders = " and ".join(f"[{name}]" for name in task.required)
        paragraphs.append(f"It must contain {placeholders}.")
    return "\n\n".join(paragraphs)


def overlap_flags(
    prompts: Iterable[Prompt],
    tasks: Mapping[str, Task],
    references: Mapping[str, Sequence[str]],
) -> list[ScreeningFlag]:
    """Flags the people whose prompts share many words with those that models wrote.

    `references` holds the models' prompts, by task. The paper's rule judges a person by
    all their prompts together, so it flags all of them or none.
    """
    prompts_by_person = defaultdict(list)
    for prompt in prompts:
        prompts_by_person[prompt.person].append(prompt)

    flags = []
    for persons_prompts in prompts_by_person.values():
        overlaps = []
        for prompt in persons_prompts:
            task = tasks[prompt.task]
            task_references = references.get(prompt.task, [])
            overlaps += _overlaps(prompt, task, task_references)

        reason = _overlap_sign(overlaps)
        if reason is None:
            continue
        for prompt in persons_prompts:
            flags.append(ScreeningFlag(prompt=prompt, reason=reason))
    return flags


def _overlap_sign(overlaps: Sequence[float]) -> str | None:
    """Says so if a person's overlaps are over both of the paper's limits."""
    if not overlaps:
        return None
    largest = max(overlaps)
    mean = sum(overlaps) / len(overlaps)
    if largest > _LARGEST_OVERLAP_LIMIT and mean > _MEAN_OVERLAP_LIMIT:
        return (
            "the writer's prompts overlap with a model's "
            f"(most {largest:.2f}, mean {mean:.2f})"
        )
    return None


def _overlaps(prompt: Prompt, task: Task, references: Sequence[str]) -> list[float]:
    """How like each of the references the prompt is, from 0 to 1."""
    prompt_trigrams = _trigrams(prompt.text, task)
    overlaps = []
    for reference in references:
        reference_trigrams = _trigrams(reference, task)
        overlap = _jaccard(prompt_trigrams, reference_trigrams)
        overlaps.append(overlap)
    return overlaps


def _jaccard(first: set[_Trigram], second: set[_Trigram]) -> float:
    """Of all that is in either set, the share that is in both."""
    in_either = first | second
    if not in_either:
        return 0.0
    in_both = first & second
    return len(in_both) / len(in_either)


def _trigrams(text: str, task: Task) -> set[_Trigram]:
    """Every run of three words that the prompt's writer chose."""
    writers_words = _writers_words(text, task)
    tokens = words(writers_words)
    return set(zip(tokens, tokens[1:], tokens[2:]))


def _writers_words(text: str, task: Task) -> str:
    """A prompt without the parts that everyone has to include."""
    text = without_passage(text, task.fixed_text)
    return without_placeholders(text)
