"""`review`: the prompts to look at, and a second reviewer's spreadsheet."""

import threading
from pathlib import Path

from promptdial.core.calls import Request
from promptdial.core.errors import PromptDialError, counted, shorten
from promptdial.outputs.sheets import known_rows, write_sheet
from promptdial.running.dispatch import Dispatcher
from promptdial.store.decisions import Review
from promptdial.study.study import Study
from promptdial.tables import fold, read_table
from promptdial.text.placeholders import fill
from promptdial.workflows.collect.previews import with_preview
from promptdial.workflows.collect.review_site import Card

_SAMPLE_TOKENS = 120
_DECISIONS = dict.fromkeys(["accept", "accepted", "a", "yes", "y"], True)
_DECISIONS |= dict.fromkeys(["reject", "rejected", "r", "no", "n"], False)


def cards(study: Study) -> list[Card]:
    """Flagged ones first. Ids and order come from a salted hash, so neither says who wrote what."""
    roster, flags = study.require_prompts(), study.store.decisions.flags()
    tasks = {name: with_preview(study, task, may_be_scored=True) for name, task in study.tasks.items()}
    found = [
        Card(
            f"r{study.store.contributions.disguise(prompt.id, 'review')[:12]}",
            prompt,
            tasks[prompt.task].ask,
            fill(checked.prompt.text, tasks[prompt.task].preview),
            list(dict.fromkeys(filter(None, [checked.problem, *flags.get(prompt.id, [])]))),
            checked.reviewable,
        )
        for prompt, checked in roster.checked.items()
    ]
    return sorted(found, key=lambda card: (not card.flags, card.id))


class Samples:
    """The first model's response to a filled prompt, fetched when it is first looked at."""

    def __init__(self, study: Study, enabled: bool) -> None:
        self._study, self._guard = study, threading.Lock()
        name = next(iter(study.settings.models), None) if enabled else None
        self._caller = study.models.under_test(name, probe=False) if name else None
        self._dispatcher = Dispatcher(study.store, study.progress, study.settings.budget)

    def _request(self, card: Card) -> Request | None:
        study, caller = self._study, self._caller
        if (
            not caller
            or study.roster.checked[card.prompt].problem
            or study.store.contributions.has_withdrawn(card.prompt.person)
        ):
            return None
        return caller.request(caller.generation(_SAMPLE_TOKENS), card.filled, card.prompt.person, card.prompt.task)

    def responses(self, wanted: list[Card]) -> list[str]:
        requests = [self._request(card) for card in wanted]
        with self._guard:
            try:
                due = [request for request in requests if request]
                answers = iter(self._dispatcher.answers(self._caller, due) if self._caller else [])
            except PromptDialError as error:
                return [f"(No sample: {error})"] * len(wanted)
        return [
            next(answers).text if request else "(No sample: it is held, or no model is in use.)" for request in requests
        ]


def write_review_sheet(study: Study, samples: Samples, path: Path) -> int:
    shown = cards(study)
    rows = [
        (card.id, card.ask, card.filled, response, "; ".join(card.flags), "", "")
        for card, response in zip(shown, samples.responses(shown))
    ]
    columns = ["id", "task", "prompt", "response", "flags", "decision", "reason"]
    write_sheet(study.store, path, columns, rows, [(card.id, card.prompt.person) for card in shown])
    return len(rows)


def read_review_sheet(study: Study, path: Path, reviewer: str) -> str:
    by_id, table = {card.id: card.prompt for card in cards(study)}, read_table(path, ["id", "decision"])
    decisions = table.names(table.need("decision"))
    reasons = table.names(column) if (column := table.find("reason")) else [""] * len(decisions)
    earlier, compared, agreed, read = study.store.decisions.reviews(), 0, 0, 0
    with study.store.database.transaction():
        for index, name in (row for row in known_rows(table, by_id, study.progress) if decisions[row[0]]):
            accepted = _DECISIONS.get(fold(decisions[index]))
            if accepted is None:
                raise PromptDialError(
                    f"{table.where(index)}: '{shorten(decisions[index])}' is no decision. Write accept or reject."
                )
            study.store.decisions.review(by_id[name], Review(reviewer, accepted, reasons[index]))
            others = [one.accepted for one in earlier.get(by_id[name].id, []) if one.reviewer != reviewer]
            read, compared, agreed = read + 1, compared + bool(others), agreed + (set(others) == {accepted})
    agreement = f" Of the {compared} that another reviewer saw, they agree on {agreed}." * bool(compared)
    return f"Read {counted(read, 'decision')}.{agreement} A prompt is left out if anyone rejects it."
