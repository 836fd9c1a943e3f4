"""Recording how a run's replies were read, so that only like is compared with like."""

import json
from collections.abc import Sequence

import pandas as pd

from promptdial.core.records import digest
from promptdial.core.scores import CELL, READING
from promptdial.running.conversations import marker_of
from promptdial.running.grid import Block
from promptdial.scoring.reading import RULES_VERSION
from promptdial.store import Store
from promptdial.study.study import RULES_FACT

# The rules of release 1, which recorded no version.
FIRST_RULES = 1


def reading_id(block: Block) -> str:
    """Names all that turns a block's answers into scores, but for a judge."""
    task = block.task
    parts: list[object] = [metric_settings(marker_of(block).metric.signature)]
    if block.settings.first_tokens:
        parts.append("first token")
    if not block.settings.continuations:  # nothing is read from a forced label
        aliases = sorted(task.aliases.items())
        parts += [task.labels, aliases, task.not_labels, block.read_truncated]
        reader = block.reader
        if reader:
            sampling = reader.generation(max_tokens=0).signature
            parts += [reader.fingerprint, sampling, block.dataset.language]
    return f"v{RULES_VERSION}-{digest(*parts)}"


def metric_settings(signature: str) -> list[str]:
    """The parts of a metric's signature, less the version of a library behind it."""
    parts = signature.split("|")
    return [part for part in parts if not part.startswith("version:")]


def with_reading_ids(scores: pd.DataFrame, blocks: Sequence[Block]) -> pd.DataFrame:
    """The table of scores, with a column that says how each row was read."""
    ids = {
        (block.model.name, *block.dataset_key): reading_id(block) for block in blocks
    }
    keys = scores[CELL[1:]].itertuples(index=False, name=None)
    return scores.assign(**{READING: [ids[key] for key in keys]})


def note_on_new_rules(store: Store) -> str | None:
    """Says so if stored answers are about to be read by other rules than last time."""
    last_used = store.database.fact(RULES_FACT, FIRST_RULES)
    if last_used == RULES_VERSION or store.answers.is_empty():
        return None
    return (
        f"This study was last scored by version {last_used} of the rules that read "
        f"replies. Its stored answers are rescored by version {RULES_VERSION}, "
        "so scores may change though the model has not."
    )


def remember_results(store: Store, record: object) -> None:
    """Notes that a results.json was made from this store, by today's rules."""
    store.database.set_fact(_results_fact(record), True)
    store.database.set_fact(RULES_FACT, RULES_VERSION)


def remembers_results(store: Store, record: object) -> bool:
    """Whether a results.json, wherever it now lies, was made from this store."""
    return bool(store.database.fact(_results_fact(record)))


def _results_fact(record: object) -> str:
    return f"wrote {digest(json.dumps(record, sort_keys=True))}"
