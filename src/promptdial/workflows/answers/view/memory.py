"""Remembering the marks of strips, so that no answer is scored twice."""

import contextlib
import io
import zipfile
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from promptdial.core.errors import PromptDialError
from promptdial.core.records import digest
from promptdial.running.answer_blocks import AnswerBlock
from promptdial.store import Store
from promptdial.study.study import Study
from promptdial.workflows.answers.view.catalogue import Catalogue, Strip
from promptdial.workflows.audit.reading_record import reading_id

# Fewer answers are scored so soon that they are not worth a file.
_FEWEST_TO_SAVE = 10_000


class Remembered(NamedTuple):
    """A strip's marks, which hold for as long as its writer's answers do not change."""

    stamp: int  # see `stamps_of`
    marks: np.ndarray


Memory = dict[str, Remembered]
"""By the strip's signature."""


def signatures_of(catalogue: Catalogue, study: Study) -> list[str]:
    """For each strip, a name for all that decides its marks, but the stored answers."""
    # Salted, so that neither another store's marks fit nor a guessed id can be found.
    scoring = study.settings.model_dump(include={"models", "judge", "reader"})
    about_study = f"{version('promptdial')} {scoring}"
    of_study = study.store.contributions.disguise(about_study, "view")

    of_blocks: dict[AnswerBlock, str] = {}
    signatures = []
    for strip in catalogue.strips:
        if strip.block not in of_blocks:
            of_blocks[strip.block] = digest(of_study, _signature_of(strip.block))
        signatures.append(digest(of_blocks[strip.block], strip.prompt.id))
    return signatures


def _signature_of(answers: AnswerBlock) -> str:
    block = answers.asked.block
    models = [block.model, block.reader, answers.asked.judge]
    return digest(
        block.model.name,
        [(model.fingerprint, model.epoch, model.system) for model in models if model],
        block.settings.signature,
        (block.repeats, block.quote, block.preface, block.dataset.language),
        block.task,
        block.calibration,
        reading_id(block),
        answers.items,
        [item.details for item in block.dataset.items],
    )


def stamps_of(strips: list[Strip], store: Store) -> list[int]:
    """For each strip, a number that changes with the answers that its marks rest on.

    Those are its writer's, and those that are nobody's, such as a reader's controls.
    """
    by_person = store.answers.stamps()
    writers = [strip.prompt.person for strip in strips]
    shared = sum(by_person[other] for other in by_person.keys() - set(writers))
    return [by_person.get(writer, 0) + shared for writer in writers]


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
