"""Words and tables on the judge: how it compares with people, and its correction."""

import math
from typing import Any, NamedTuple

import pandas as pd

from promptdial.analysis.judge_agreement import AGREEMENT_BAR, JudgeAgreement
from promptdial.analysis.judge_correction import (
    MarkCoverage,
    corrected_in,
    mark_coverage,
)
from promptdial.analysis.judge_review import (
    Doubt,
    DoubtOnAverage,
    DoubtOnTask,
    TooFewMarks,
)
from promptdial.core.errors import counted, listed
from promptdial.report.names import frame_in_words
from promptdial.report.paper_views import PaperItem
from promptdial.report.run_record import MadeFrom, RunRecord
from promptdial.report.text_tables import TextTable, interval, number
from promptdial.stats.agreement import Estimate

_UNCHECKED_JUDGE = (
    "Some scores come from a judge model that has not been checked against people"
)

# The scores may have been brought to `analyze`, far from their study.
_JUDGE_CHECK = "in the study that made the scores, with promptdial judge-check"


class _AgreementRow(NamedTuple):
    """A row of Table 3. The fields are those of its CSV file and of results.json."""

    model: str
    answers: int
    r: float
    r_low: float
    r_high: float
    kappa: float
    kappa_low: float
    kappa_high: float
    meets_bar: bool


def trust_points(scores: pd.DataFrame, record: RunRecord) -> list[str]:
    """What "Whether to trust it" says about the judge, besides the run's warnings."""
    if record.agreement:
        return [f"The judge against people. {agreement_sentence(record.agreement)}"]
    if record.judged and not mark_coverage(scores):
        if record.made_from is MadeFrom.STUDY_FILE:
            return [f"{_UNCHECKED_JUDGE} (promptdial judge-check)."]
        return [f"{_UNCHECKED_JUDGE}."]
    return []


def agreement_sentence(agreement: JudgeAgreement) -> str:
    """How the judge's marks compare with people's, and whether that is good enough."""
    r = _statistic("r", agreement.r)
    kappa = _statistic("kappa", agreement.kappa)
    meets = "meets" if agreement.meets_bar else "does not meet"
    sentence = (
        f"On {agreement.answers} answers marked blind, {r} and {kappa}. "
        f"That {meets} the paper's bar of {AGREEMENT_BAR}."
    )
    by_model = agreement.by_model
    short_of_it = [model for model in by_model if not by_model[model].meets_bar]
    if agreement.meets_bar and short_of_it:
        sentence += f" On the answers of {listed(short_of_it)} alone, it does not."
    return sentence


def _statistic(name: str, estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return f"{name} is undefined"
    return f"{name} = {_with_interval(estimate)}"


def _with_interval(estimate: Estimate) -> str:
    value = number(estimate.value, digits=2)
    if math.isnan(estimate.value):
        return value
    return f"{value} ({estimate.low:z.2f} to {estimate.high:z.2f})"


def correction_sentences(scores: pd.DataFrame, marks_needed: int = 0) -> list[str]:
    """Whose scores people's marks have corrected, and what is left to mark.

    There are none if people have marked nothing.
    """
    coverages = mark_coverage(scores)
    corrected = [coverage.model for coverage in coverages if coverage.corrected]
    sentences = []
    if corrected:
        sentences.append(
            f"The judged scores of {listed(corrected)} are corrected by people's marks."
        )
    for coverage in coverages:
        if not coverage.corrected:
            sentences.append(_not_corrected(coverage))
    if marks_needed:
        answers = counted(marks_needed, "more answer")
        sentences.append(
            f"To correct them, have {answers} marked: "
            "promptdial judge-check puts those first on a new sheet."
        )
    return sentences


def _not_corrected(coverage: MarkCoverage) -> str:
    start = f"The judged scores of {coverage.model} are the judge's own, not corrected"
    if not coverage.people_marked:
        return f"{start}: none of these answers has a mark that counts."
    return (
        f"{start}: there are marks for {coverage.people_marked} of "
        f"{counted(coverage.people, 'person')}, but not all that the present answers "
        "need. They can withhold a gap or a pass, but never make one."
    )


def set_aside_sentence(answers: int, tasks: list[str]) -> str:
    """Says that marks given on other terms than the present ones are not used."""
    return (
        f"People's marks for {counted(answers, 'answer')} to {listed(tasks)} do not "
        "count: the rubric, the task's wording or the reference has changed since "
        "their sheet was written. They are kept, and count again if it changes back."
    )


def baseline_notes(scores: pd.DataFrame, baseline: pd.DataFrame) -> list[str]:
    """Says so if a run's correction, or its baseline's, is left out of their gate."""
    models = sorted(corrected_in(scores) ^ corrected_in(baseline))
    if not models:
        return []
    return [
        f"Only one of the two runs has corrected scores for {listed(models)}, "
        "so they are compared by the judge's own."
    ]


def doubt_sentence(doubts: tuple[Doubt, ...], of_log: bool = False) -> str:
    """Why people's marks keep a verdict open, and what would settle it."""
    command = "promptdial analyze --sheet" if of_log else _JUDGE_CHECK
    remedy = f"Have the rest marked ({command})."
    on_average = [doubt for doubt in doubts if isinstance(doubt, DoubtOnAverage)]
    if on_average:
        widest = max(on_average, key=_disagreement)
        return f"{_doubt_on_average(widest)} {remedy}"
    short_groups: set[str] = set()
    for doubt in doubts:
        if isinstance(doubt, TooFewMarks):
            short_groups.update(doubt.groups)
    if short_groups:
        return (
            "People's marks so far do not bear out the judge, and there are too few "
            f"marks for {listed(sorted(short_groups))} to estimate the gap. {remedy}"
        )
    tasks = sorted({doubt.task for doubt in doubts if isinstance(doubt, DoubtOnTask)})
    return (
        f"People's marks leave open a gap on {listed(tasks)}. To settle it, have "
        f"everyone's answer there marked ({_JUDGE_CHECK} --task {tasks[0]})."
    )


def _disagreement(doubt: DoubtOnAverage) -> float:
    return abs(doubt.by_marks - doubt.by_judge)


def _doubt_on_average(doubt: DoubtOnAverage) -> str:
    by_marks = interval(doubt.by_marks, doubt.low, doubt.high)
    return (
        f"People's marks so far do not bear out the judge: {doubt.a} minus {doubt.b} "
        f"is {number(doubt.by_judge)} points by the judge, and {by_marks} by the "
        "marks."
    )


def errors_table(agreement: JudgeAgreement) -> TextTable:
    """The judge's error for each group, model by model where there are several."""
    errors = agreement.by_group
    if len(agreement.by_model) > 1:
        errors = _errors_by_model(agreement)
    return TextTable.of(
        "The judge's marks minus people's, in points", frame_in_words(errors)
    )


def _errors_by_model(agreement: JudgeAgreement) -> pd.DataFrame:
    rows = []
    for model, of_model in agreement.by_model.items():
        for group in of_model.by_group.to_dict("records"):
            rows.append({"model": model} | group)
    return pd.DataFrame(rows, columns=["model", *agreement.by_group])


def table_3(agreement: JudgeAgreement) -> PaperItem:
    """The paper's table of the judge's agreement with people, for each model."""
    rows = []
    texts = []
    for model, of_model in agreement.by_model.items():
        answers = of_model.answers
        r = of_model.r
        kappa = of_model.kappa
        rows.append(_AgreementRow(model, answers, *r, *kappa, of_model.meets_bar))
        meets = "yes" if of_model.meets_bar else "no"
        cells = [model, str(answers), _with_interval(r), _with_interval(kappa), meets]
        texts.append(cells)
    table = TextTable(
        title="Table 3: the judge's agreement with people",
        columns=["model", "answers", "r", "kappa", f"both reach {AGREEMENT_BAR}"],
        rows=texts,
        note="Pearson's r, and Cohen's kappa on pass or fail, with 95% intervals.",
    )
    data = pd.DataFrame(rows, columns=_AgreementRow._fields)
    return PaperItem(name="table_3", table=table, data=data)


def judge_record(scores: pd.DataFrame, record: RunRecord) -> dict[str, Any]:
    """What results.json has under `judge`."""
    content: dict[str, Any] = {
        "correction": [coverage._asdict() for coverage in mark_coverage(scores)],
        "agreement": [],
        "errors": [],
    }
    if record.agreement:
        content["agreement"] = table_3(record.agreement).data
        content["errors"] = _errors_by_model(record.agreement)
    return content
