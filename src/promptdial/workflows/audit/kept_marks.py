"""Keeping the marks of a large study beside its store, so that `view` opens at once.

They are kept in strips, each of one prompt's answers in one block. Marks are trusted
only while their strip has the same signature and the same stamp.
"""

import contextlib
import io
import zipfile
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from promptdial.core.errors import PromptDialError
from promptdial.core.records import Prompt, digest
from promptdial.running.answer_blocks import AskedBlock
from promptdial.running.grid import Block
from promptdial.running.scoring import BlockScores
from promptdial.store import Store
from promptdial.study.study import Study
from promptdial.workflows.audit.reading_record import reading_id

# Fewer answers are scored so soon that they are not worth a file.
_FEWEST_TO_SAVE = 10_000
_NOBODY = ""  # the person of a reader's controls


class Remembered(NamedTuple):
    """A strip's marks, item by item."""

    stamp: int  # see `stamps_of`
    marks: np.ndarray


Memory = dict[str, Remembered]
"""By the strip's signature."""


def keep_marks(
    study: Study, asked: Sequence[AskedBlock], scored: Sequence[BlockScores]
) -> None:
    """Keeps what a command has just scored. It must hold the study's lock."""
    size = sum(scores.marks.size for scores in scored)
    if study.file is None or size < _FEWEST_TO_SAVE:  # `view` needs a file
        return

    store = study.store
    # A study may have people and wordings, and each command scores only one kind.
    kinds = tuple({_kind_of(each) for each in asked})
    memory = {
        signature: remembered
        for signature, remembered in load(store).items()
        if not signature.startswith(kinds)
    }
    marks = [strip.ravel() for scores in scored for strip in scores.marks]
    strips = map(Remembered, stamps_of(asked, store), marks)
    memory.update(zip(signatures_of(asked, study), strips, strict=True))
    save(memory, store, store.contributions.withdrawn_count())


def signatures_of(asked: Sequence[AskedBlock], study: Study) -> list[str]:
    """For each strip, a name for all that decides its marks, but the stored answers."""
    # Salted, so that neither another store's marks fit nor a guessed id can be found.
    scoring = study.settings.model_dump(include={"models", "judge", "reader"})
    about_study = f"{version('promptdial')} {scoring}"
    of_study = study.store.contributions.disguise(about_study, "view")

    signatures = []
    for each in asked:
        of_block = digest(of_study, _signature_of(each))
        for prompt in each.block.prompts:
            of_strip = digest(of_block, *_about_prompt(each.block, prompt))
            signatures.append(f"{_kind_of(each)} {of_strip}")
    return signatures


def _kind_of(asked: AskedBlock) -> str:
    return "wordings" if asked.standards else "people"


def _signature_of(asked: AskedBlock) -> str:
    block = asked.block
    models = [block.model, block.reader, asked.judge]
    return digest(
        block.model.name,
        [(model.fingerprint, model.epoch, model.system) for model in models if model],
        block.settings.signature,
        (block.repeats, block.quote, block.preface, block.dataset.language),
        block.task,
        block.calibration,
        reading_id(block),
        asked.items,
        [item.details for item in block.dataset.items],
        # Whether a reader is trusted depends on what it made of everyone's replies.
        block.reader and [prompt.id for prompt in block.prompts],
    )


def _about_prompt(block: Block, prompt: Prompt) -> Iterator[object]:
    items = block.dataset.items
    yield prompt.id
    yield block.request(prompt, items[0]).key
    if block.reworded:
        yield from (block.reworded.get((prompt.person, item)) for item in items)


def stamps_of(asked: Sequence[AskedBlock], store: Store) -> list[int]:
    """For each strip, a number that changes with the answers that its marks rest on.

    Those are its writer's. With a reader they are everyone's, and its controls.
    """
    by_person = store.answers.stamps()
    stamps = []
    for each in asked:
        own = [by_person.get(prompt.person, 0) for prompt in each.block.prompts]
        if each.block.reader:
            own = [sum(own) + by_person.get(_NOBODY, 0)] * len(own)
        stamps += own
    return stamps


def load(store: Store) -> Memory:
    """Nothing, if the file is missing or damaged."""
    try:
        with store.view_cache.path.open("rb") as file, np.load(file) as saved:
            by_strip = np.split(saved["marks"], saved["ends"][:-1])
            strips = map(Remembered, saved["stamps"].tolist(), by_strip)
            return dict(zip(saved["signatures"].tolist(), strips))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return {}


def save(memory: Memory, store: Store, withdrawals: int) -> None:
    """`withdrawals` is how many there had been before these marks were read."""
    sizes = [len(strip.marks) for strip in memory.values()]
    if sum(sizes) < _FEWEST_TO_SAVE:
        return
    content = io.BytesIO()
    np.savez(
        content,
        signatures=np.array(list(memory)),
        stamps=np.array([strip.stamp for strip in memory.values()]),
        ends=np.cumsum(sizes),
        marks=np.concatenate([strip.marks for strip in memory.values()]),
    )
    with contextlib.suppress(PromptDialError):  # the next opening is only slower
        store.view_cache.write(content.getvalue())
    # A withdrawal deletes the file after it is counted, so one of us does it in time.
    if store.contributions.withdrawn_count() != withdrawals:
        store.view_cache.delete()
