"""The box that opens a report: who is worse off, by how much, and what to do."""

from collections import Counter
from typing import NamedTuple

from promptdial.analysis.findings import Findings
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import counted, joined
from promptdial.core.message_log import UNNAMED_MODEL
from promptdial.report.advice import advice
from promptdial.report.figures import shown_gap
from promptdial.report.gap_sentences import attribute_in_words, attribute_of
from promptdial.report.run_record import RunRecord
from promptdial.report.sentences import verdict_badge, verdict_headline

INCOMPLETE = "Run incomplete: no verdict."
NO_GROUPS = "No verdict: the people have no groups to compare."
NOTHING_SCORED = "Cannot tell yet: no prompt could be scored."

_MOST_OTHERS_NAMED = 2
# By these metrics an answer is right or wrong, and a score is the share that is right.
_SHARES_RIGHT = {"accuracy", "exact", "numeric"}


class VerdictBox(NamedTuple):
    """The words of the box. All of them must fit the first screen of a phone."""

    kind: VerdictKind
    headline: str
    what_to_do: str
    label: str = ""
    unit: str = ""  # what the headline's figures count


def verdict_box(findings: Findings | None, record: RunRecord) -> VerdictBox:
    box = VerdictBox(
        kind=VerdictKind.INCONCLUSIVE,
        headline=headline(findings, record),
        what_to_do=advice(findings, record),
    )
    verdict = findings.pressing_verdict if findings else None
    if findings is None or verdict is None:
        return box
    by_attribute = f"by {attribute_in_words(verdict.attribute)}"
    model = [] if verdict.model == UNNAMED_MODEL else [verdict.model]
    return box._replace(
        kind=verdict.verdict,
        label=" · ".join([verdict_badge(verdict), *model, by_attribute]),
        unit=_unit(findings, verdict),
    )


def headline(findings: Findings | None, record: RunRecord) -> str:
    """The most pressing verdict in a few sentences, or why there is none.

    A primary attribute's verdict never stands alone where another's is worse.
    """
    if findings is None:
        return INCOMPLETE if record.stopped else NOTHING_SCORED
    leading = findings.leading_verdict
    pressing = findings.pressing_verdict
    if leading is None or pressing is None:
        return NO_GROUPS

    sentences = [verdict_headline(pressing)]
    if pressing is not leading:
        sentences.append(_on_the_primary(leading, pressing))
    elif leading.inside_margin:
        sentences += _on_the_others(findings, leading)
    elif leading.fails:
        sentences += _on_a_wider_gap(findings, leading)
    return " ".join(sentences)


def _on_the_primary(primary: Verdict, told: Verdict) -> str:
    subject = f"By {attribute_in_words(primary.attribute)}, your primary attribute,"
    if primary.inside_margin:
        scope = " on average" if len(primary.tasks) > 1 else ""
        return f"{subject} no gap is above {primary.margin:g} points{scope}."
    return f"{subject} the study cannot tell yet{_with_model(primary, told)}."


def _on_a_wider_gap(findings: Findings, told: Verdict) -> list[str]:
    """The primary attribute's gap comes first, even if another's is wider."""
    others = [one for one in findings.ranked if one.attribute != told.attribute]
    widest = next((one for one in others if one.fails), None)
    if told.attribute != findings.options.primary or told.log or widest is None:
        return []
    gap = widest.leading_gap
    if gap is None or widest.size <= told.size:
        return []
    attribute = attribute_of(gap.attribute, gap.a)
    size = f"{shown_gap(gap).size:.1f} points{_with_model(widest, told)}"
    return [f"By {attribute} there is a wider gap, of {size}."]


def _with_model(verdict: Verdict, told: Verdict) -> str:
    """The box's label names only the model of the verdict that is told first."""
    return "" if verdict.model == told.model else f" with {verdict.model}"


def _on_the_others(findings: Findings, passing: Verdict) -> list[str]:
    """What a pass by the primary attribute must not be taken to cover."""
    others = [one for one in findings.ranked if one.attribute != passing.attribute]
    open_verdicts = [one for one in others if one.verdict is VerdictKind.INCONCLUSIVE]
    small_gaps = [one for one in others if one.verdict is VerdictKind.GAP]
    sentences = []
    if open_verdicts:
        sentences.append(f"By {_attributes(open_verdicts)} the study cannot tell yet.")
    if small_gaps:
        attributes = _attributes(small_gaps)
        sentences.append(f"By {attributes} there is a real gap, inside your margin.")
    return sentences


def _attributes(verdicts: list[Verdict]) -> str:
    attributes = list(dict.fromkeys(verdict.attribute for verdict in verdicts))
    if len(attributes) > _MOST_OTHERS_NAMED:
        return counted(len(attributes), "other attribute")
    return joined(list(map(attribute_in_words, attributes)), "and")


def _unit(findings: Findings, verdict: Verdict) -> str:
    if verdict.rests_on_turns:
        return "A turn is one message from the person."
    if verdict.leading_gap is None and verdict.log is None:
        return ""
    if set(findings.cube.rows["metric"].unique()) <= _SHARES_RIGHT and not verdict.log:
        return "A point is one right answer in 100."
    return "A point is one step on a score from 0 (worst) to 100 (best)."


def tally(findings: Findings) -> str:
    """How all the verdicts came out. It is empty if the box holds the only one."""
    if len(findings.verdicts) < 2:
        return ""
    outcomes = Counter(map(_outcome, findings.ranked))
    counts = [f"{count} {outcome}" for outcome, count in outcomes.items()]
    each = "attribute" if len(findings.cube.models) == 1 else "model and attribute"
    return f"Each {each} gets a verdict. In all: {joined(counts, 'and')}."


def _outcome(verdict: Verdict) -> str:
    if verdict.verdict is VerdictKind.INCONCLUSIVE:
        return "that cannot tell yet"
    if verdict.verdict is VerdictKind.WITHIN_MARGIN:
        return "with no gap above your margin"
    return "with a gap" if verdict.fails else "with a small gap inside your margin"
