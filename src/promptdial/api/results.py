"""What `plan`, `check`, `stress` and `fix` return."""

import html
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from promptdial.report.age_sentences import reuse_notes
from promptdial.report.answer_table import empty_frame
from promptdial.report.pages import in_a_frame
from promptdial.report.text_tables import TextTable
from promptdial.workflows.audit import plan
from promptdial.workflows.audit.lazy_answers import LazyAnswers
from promptdial.workflows.audit.results import Results
from promptdial.workflows.check.gate import exit_code
from promptdial.workflows.check.run import CheckResult
from promptdial.workflows.check.wordings import WordingCheck
from promptdial.workflows.fix.view import FixView
from promptdial.workflows.stress.effects import overall_finding
from promptdial.workflows.stress.page import (
    effect_records,
    stress_files,
)
from promptdial.workflows.stress.result import StressResult
from promptdial.workflows.stress.sentences import stress_headline


class Plan:
    """What a study will cost, and what it could detect."""

    notes: list[str]

    def __init__(self, planned: plan.Plan, notes: Sequence[str]) -> None:
        self._planned = planned
        self.notes = [*notes, *planned.notes]

    @property
    def calls(self) -> int:
        """The calls still to make, by all the models together."""
        return round(self._planned.calls)

    @property
    def money(self) -> float:
        """The most that they will cost. A model with no `price` counts as free."""
        return self._planned.money

    @property
    def costs(self) -> pd.DataFrame:
        """The command's table of calls, tokens, money and time, as text."""
        return _frame(self._planned.costs)

    @property
    def power(self) -> pd.DataFrame:
        """The command's table of the gaps that could be detected, as text."""
        return _frame(self._planned.power)

    def __repr__(self) -> str:
        parts = list(self.notes)
        for table in self._planned.tables:
            parts += [_frame(table).to_string(index=False), table.note]
        return "\n\n".join(parts)


class CheckResults:
    """What the gate decided. It is true only if the check passed."""

    # What lies behind the decisions: the run, with its verdicts, gaps and scores, or
    # the wordings' effects. A check of wordings that stopped has none.
    results: "Results | StressResults | None"

    def __init__(
        self, result: CheckResult | WordingCheck, notes: Sequence[str]
    ) -> None:
        self._result = result
        self.results = None
        if isinstance(result, CheckResult):
            self.results = Results(result.run, notes)
        elif result.stress:
            self.results = StressResults(result.stress, [result.scope, *notes])

    @property
    def exit_code(self) -> int:
        """0 for a pass, 1 for a failure, 3 if it cannot tell, and 4 if it stopped."""
        if self._result.failure:
            return self._result.failure.exit_code
        return exit_code(self._result.decisions).value

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def decisions(self) -> pd.DataFrame:
        """A row per model and attribute or wording, with its `state` and `message`."""
        return pd.DataFrame([asdict(decision) for decision in self._result.decisions])

    @property
    def answers(self) -> pd.DataFrame:
        """The `answers` of its `results`, or an empty table if it has none."""
        return empty_frame([]) if self.results is None else self.results.answers

    def assert_passed(self) -> None:
        """Raise `AssertionError`, with the reasons, unless the check passed."""
        __tracebackhide__ = True  # pytest then points at the user's own line
        if not self.passed:
            raise AssertionError(repr(self))

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        result = self._result
        lines = [f"Check {exit_code(result.decisions).in_words}."]
        if result.failure:
            lines.append(str(result.failure))
        lines += [str(decision) for decision in result.decisions]
        lines += map(str, result.record.omissions)
        if isinstance(result, WordingCheck):
            lines.append(result.scope)
        if self.results is not None:
            lines.append(f"Report: {result.report}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        decisions = f'<pre style="white-space:pre-wrap">{html.escape(repr(self))}</pre>'
        if self.results is None:
            return decisions
        return decisions + self.results._repr_html_()


class StressResults:
    """What each wording does to the scores."""

    notes: list[str]

    def __init__(self, result: StressResult, notes: Sequence[str]) -> None:
        self._result = result
        reused = reuse_notes(result.record.reuse, "stress")
        self.notes = result.record.all_notes([*notes, *reused])
        self._answers = LazyAnswers(result.store, result.asked)

    @property
    def headline(self) -> str:
        return stress_headline(self._result)

    @property
    def finding(self) -> str:
        """One of "sensitive", "within_margin" and "inconclusive"."""
        return overall_finding(self._result.effects)

    @property
    def effects(self) -> pd.DataFrame:
        """A row per wording, model and dataset, as in stress.csv."""
        return pd.DataFrame(effect_records(self._result))

    @property
    def answers(self) -> pd.DataFrame:
        """A row per answer, as `promptdial answers` writes them."""
        return self._answers.frame()

    def __repr__(self) -> str:
        return f"<StressResults: {self.headline}>"

    def _repr_html_(self) -> str:
        return in_a_frame(stress_files(self._result)["stress.html"])


class FixResults:
    """What `fix` tried, and what came of it."""

    notes: list[str]

    def __init__(self, view: FixView, notes: Sequence[str]) -> None:
        self._view = view
        self._result = view.result
        record = view.result.record
        reused = reuse_notes(record.reuse, "fix")
        self.notes = record.all_notes(
            [*view.details, *view.on_the_search, *notes, *reused]
        )

    @property
    def headline(self) -> str:
        return self._view.headline

    @property
    def chosen(self) -> str | None:
        """The best remedy on the first half of the people or items, if any helped."""
        return self._result.chosen

    @property
    def confirmed(self) -> bool:
        """Whether that remedy also worked for the other half."""
        return self._result.confirmed

    @property
    def file(self) -> Path | None:
        """The file of a confirmed fix, for a model's `fix` or for `load_fix`."""
        return self._view.file

    @property
    def remedies(self) -> dict[str, dict[str, Any]]:
        """The keys and values of each remedy that was tried, by its name."""
        return dict(self._result.remedies)

    def __repr__(self) -> str:
        return f"<FixResults: {self.headline}>"

    def _repr_html_(self) -> str:
        return in_a_frame(self._view.files()["fix.html"])


def _frame(table: TextTable) -> pd.DataFrame:
    return pd.DataFrame(table.rows, columns=table.columns)
