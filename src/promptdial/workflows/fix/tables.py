"""The tables of what each remedy did, and of what it costs."""

from collections.abc import Callable, Mapping

from promptdial.core.errors import listed
from promptdial.report.text_tables import TextTable, number
from promptdial.workflows.fix.costs import Cost
from promptdial.workflows.fix.effects import Flaw
from promptdial.workflows.fix.outcomes import AnyResult, AnyTrial
from promptdial.workflows.fix.words import open_trials, set_up_in_words, shown_gap

_MOST_HARMED_NAMED = 2
_ARROW = "\N{NO-BREAK SPACE}→\N{NO-BREAK SPACE}"


def arrow(before: float | None, after: float | None, digits: int = 1) -> str:
    return number(before, digits) + _ARROW + number(after, digits)


def first_half_table(
    result: AnyResult, harmed: Mapping[str, list[str]], units: str, note: str
) -> TextTable:
    """`harmed` names in words those whom each remedy leaves worse off."""
    unsure = open_trials(result.tried)
    rows = []
    for name, trial in result.tried.items():
        if name == result.chosen:
            outcome = "chosen"
        elif name in unsure:
            outcome = "cannot tell"
        else:
            outcome = _outcome(trial, harmed[name])
        rows.append({"remedy": name, "outcome": outcome} | _figures(trial))
    if result.chosen:
        note += " These figures flatter the chosen remedy, as it was picked by them."
    title = f"Each remedy on the first half of the {units}, without → with"
    return _table(title, rows, note, names=2)


def held_out_table(result: AnyResult) -> TextTable:
    rows = []
    if result.chosen and result.held_out:
        outcome = "confirmed" if result.confirmed else "not confirmed"
        row = {"remedy": result.chosen, "outcome": outcome}
        rows.append(row | _figures(result.held_out))
    return _table("The final test, on the other half", rows, note="", names=2)


def _outcome(trial: AnyTrial, harmed: list[str]) -> str:
    effect = trial.effect
    if harmed:
        return f"worse for {listed(harmed, most=_MOST_HARMED_NAMED)}"
    if effect.flaw is Flaw.USELESS:
        return "may be no better than chance"
    if effect.flaw is Flaw.MORE_TURNS:
        return "more turns"
    return "helps" if effect.helps else "does not help"


def _figures(trial: AnyTrial) -> dict[str, str]:
    was = trial.effect.was
    now = trial.effect.now
    turns = trial.effect.turns
    return {
        "gap": arrow(shown_gap(was), shown_gap(now)),
        "spread": arrow(was.spread, now.spread),
        "average": arrow(was.mean, now.mean),
        "worst tenth": arrow(was.worst_tenth, now.worst_tenth),
        "turns": arrow(turns.before, turns.after, 2) if turns else arrow(None, None),
    }


def cost_table(result: AnyResult) -> TextTable:
    """The chosen remedy's row is of the final test, as the sentence on its cost is."""
    trials = dict(result.tried)
    if result.chosen and result.held_out:
        trials[result.chosen] = result.held_out
    rows = []
    for name, trial in trials.items():
        rows.append(
            {
                "remedy": name,
                "tokens per 1,000 requests": _both(trial, _tokens),
                "money per 1,000 requests": _both(trial, _money),
                "once for each prompt": _set_up(trial.cost_after),
            }
        )
    note = "A rewrite counts once for each request, as it would in use."
    has_rewrite = any(values.get("rewrite") for values in result.remedies.values())
    title = "What each costs in use, without → with"
    return _table(title, rows, note if has_rewrite else "", names=1)


def _both(trial: AnyTrial, write: Callable[[Cost], str]) -> str:
    return write(trial.cost_before) + _ARROW + write(trial.cost_after)


def _tokens(cost: Cost) -> str:
    return f"{cost.tokens:,.0f}"


def _money(cost: Cost) -> str:
    return number(cost.money, digits=3)


def _set_up(cost: Cost) -> str:
    return set_up_in_words(cost.set_up) if cost.set_up.calls else number(None)


def _table(title: str, rows: list[dict[str, str]], note: str, names: int) -> TextTable:
    """A column with no figure in any row is left out."""
    blanks = (arrow(None, None), number(None))
    columns = []
    for column in rows[0] if rows else ():
        if any(row[column] not in blanks for row in rows):
            columns.append(column)
    cells = [[row[column] for column in columns] for row in rows]
    return TextTable(title, columns, cells, note.strip(), names)
