"""What an export does not hold among its prompts and attributes, and why."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from promptdial.core.errors import counted, listed
from promptdial.core.records import Excluded
from promptdial.study.roster import Roster

AS_TYPED = "prompt_as_typed"
LEFT_OUT = "left_out"  # the name of the table's files

_MOST_TASKS_LISTED = 25
_COLUMNS = ["person", "task", "kind", "reason", AS_TYPED]


def typed_texts(roster: Roster) -> dict[tuple[str, str], str]:
    """By person and task, each prompt before its placeholders were repaired."""
    return {(prompt.person, prompt.task): prompt.text for prompt in roster.checked}


def left_out_table(roster: Roster, new_ids: Mapping[str, str]) -> pd.DataFrame:
    """A row for each held or rejected prompt.

    A rejected prompt's text and reason stay private, as either may name someone.
    """
    typed = typed_texts(roster)
    rows = []
    for excluded in roster.excluded:
        person = excluded.prompt.person
        task = excluded.prompt.task
        reason, text = "", ""
        if excluded.kind == "held":
            reason, text = excluded.reason, typed[person, task]
        rows.append((new_ids[person], task, excluded.kind, reason, text))
    return pd.DataFrame(sorted(rows), columns=_COLUMNS)


def _by_task(exclusions: list[Excluded]) -> str:
    counts = Counter(excluded.prompt.task for excluded in exclusions)
    tasks = [f"{count} for {task}" for task, count in sorted(counts.items())]
    return listed(tasks, _MOST_TASKS_LISTED)


def left_out_sentences(roster: Roster) -> list[str]:
    """A sentence on each part of the study's input that the tables lack."""
    held = [excluded for excluded in roster.excluded if excluded.kind == "held"]
    rejected = [excluded for excluded in roster.excluded if excluded.kind != "held"]
    sentences = []
    if held:
        sentences.append(
            f"Left out of prompts.csv: {counted(len(held), 'held prompt')} "
            f"({_by_task(held)}), which cannot run as typed. "
            f"{LEFT_OUT}.csv has the text and the reason. "
            "To include one, correct it or accept it in `promptdial review`."
        )
    if rejected:
        sentences.append(
            f"Left out of prompts.csv: {counted(len(rejected), 'rejected prompt')} "
            f"({_by_task(rejected)}), listed in {LEFT_OUT}.csv without the text."
        )

    writers = {prompt.person for prompt in roster.checked}
    without_prompts = writers - {prompt.person for prompt in roster.usable}
    if without_prompts:
        people = counted(len(without_prompts), "person")
        sentences.append(f"Left out of people.csv: {people} with no prompt that runs.")

    # Not their sources: the name of a file or folder could identify someone.
    for omission in roster.account.omissions:
        if omission.attribute not in roster.collected:
            sentences.append(f"Left out {omission.what}, as {omission.reason}.")
    return sentences
