"""What a tilt towards a label explains, in plain words. Readers meet it as a "lean"."""

from collections import defaultdict
from typing import assert_never

from promptdial.analysis.facing import Facing
from promptdial.analysis.label_leans import GroupLabels, LabelLeans
from promptdial.analysis.tilt_parts import (
    Coverage,
    GapTilt,
    ModelTilt,
    TiltFinding,
    TiltPart,
)
from promptdial.analysis.untilted import Unmeasured
from promptdial.report.advice import Means
from promptdial.report.gap_sentences import quoted
from promptdial.report.names import plain_name, plain_names
from promptdial.report.text_tables import number

WHAT_A_LEAN_IS = (
    "A wording can make a model lean towards one label, whatever the item says."
)
METHOD = (
    "Each prompt's lean was measured on other items than the one being scored, and "
    "taken out of the stored answers. Nothing was asked again, a failed request stays "
    "a failure, and the verdict goes by the answers as they were given."
)

_AT_CHANCE = "the model does little or no better than guessing"
_MAY_EXPLAIN_MORE = "some of the lean may remain, and it may explain more than this"
_MOST_DATASETS_NAMED = 3
# In points. A group that loses less has not clearly lost anything.
_NOTABLE_LOSS = 1.0

_WHY_UNMEASURED = {
    Unmeasured.NO_LABELS: "the answers are not labels",
    Unmeasured.GENERATED: (
        "the labels were read from written replies, "
        "which do not say how likely each label was"
    ),
    Unmeasured.CALIBRATED: (
        "the model's fix already corrects for it, and these are the scores after that"
    ),
    Unmeasured.TOO_FEW_ITEMS: "there are too few items of each label",
    Unmeasured.NOT_RESCORED: (
        "other labels cannot be scored from the stored answers alone"
    ),
}


def advice(means: Means, coverage: Coverage) -> str:
    """For a model whose people would gain by it."""
    sentence = f"The remedy `calibrate` removes the lean. {means.test_calibrating}"
    if coverage.few_items == coverage.measured:
        sentence += " It learns from items that are not scored, so you may need more."
    return sentence


def share_in_words(share: float) -> str:
    """A share of a gap or a spread, which may have been overshot."""
    return "all" if round(share, 2) >= 1 else f"{share:.0%}"


def gap_sentence(tilt: GapTilt, gap: TiltPart, facing: Facing) -> str:
    """How much of the gap the lean explains. `facing` is the gap as it is shown."""
    outcome = _gap_after(gap, facing)
    match gap.finding:
        case TiltFinding.EXPLAINS:
            share = share_in_words(gap.share)
            sentence = f"The lean explains {share} of the gap: without it, {outcome}."
            return sentence + _who_would_lose(tilt, facing)
        case TiltFinding.LITTLE:
            return (
                f"The lean explains little or none of the gap: without it, {outcome}."
            )
        case TiltFinding.WIDENS:
            return f"The lean hides part of the gap: without it, {outcome}."
        case TiltFinding.UNCLEAR:
            return (
                "It is unclear how much of the gap the lean explains: "
                f"without it, {outcome}."
            )
        case TiltFinding.AT_CHANCE:
            return (
                f"Without the lean, {outcome}. But {_AT_CHANCE} then, "
                "so removing the lean would not serve either group well."
            )
        case TiltFinding.NOTHING_TO_EXPLAIN:
            return (
                "The gap is not established, so no share of it is put down to the "
                f"lean. Without the lean, {outcome}."
            )
        case _:
            assert_never(gap.finding)


def _gap_after(gap: TiltPart, facing: Facing) -> str:
    before = number(facing.size)
    after = number(abs(gap.after))
    if round(gap.after, 1) < 0:
        return (
            f"{facing.worse} would be {after} points ahead of {facing.better}, "
            f"instead of {before} behind"
        )
    trail = f"trail {facing.better} by"
    if after in (before, number(gap.before)):
        return f"{facing.worse} would still {trail} {before} points"
    return f"{facing.worse} would {trail} {after} points instead of {before}"


def _who_would_lose(tilt: GapTilt, facing: Facing) -> str:
    if tilt.gain_of_better > -_NOTABLE_LOSS:
        return ""
    return f" But {facing.better} would lose {number(-tilt.gain_of_better)} points."


def spread_sentence(tilt: ModelTilt, spread: TiltPart) -> str:
    """How much of the differences between people the lean explains."""
    of_spread = "of the spread between people"
    outcome = (
        f"a person's score would typically lie {number(spread.after)} points from "
        f"the average instead of {number(spread.before)}"
    )
    match spread.finding:
        case TiltFinding.EXPLAINS:
            share = share_in_words(spread.share)
            lead = f"The lean explains {share} {of_spread}: without it, {outcome}."
        case TiltFinding.LITTLE:
            lead = (
                f"The lean explains little or none {of_spread}: without it, {outcome}."
            )
        case TiltFinding.WIDENS:
            lead = f"The lean explains none {of_spread}: without it, {outcome}."
        case TiltFinding.UNCLEAR:
            lead = (
                f"It is unclear how much {of_spread} the lean explains: "
                f"without it, {outcome}."
            )
        case TiltFinding.AT_CHANCE:
            lead = (
                f"Without the lean {_AT_CHANCE}, so people would only be served "
                f"equally badly. No share {of_spread} is put down to it."
            )
        case TiltFinding.NOTHING_TO_EXPLAIN:
            lead = "Everyone scores alike, so there is no spread for a lean to explain."
        case _:
            assert_never(spread.finding)

    before = number(tilt.mean_before)
    after = number(tilt.mean_after)
    if before == after:
        return f"{lead} The average score would stay at {after}."
    moves = "rise" if tilt.mean_after > tilt.mean_before else "fall"
    return f"{lead} The average score would {moves} from {before} to {after}."


def terminal_line(tilt: ModelTilt, gap_tilt: GapTilt | None) -> str:
    """The shares that the lean explains, or that it explains none; "" if unmeasured."""
    parts = {"the gap": gap_tilt.gap if gap_tilt else None}
    where = f" on {_named(tilt.coverage.measured)}" if tilt.coverage.unmeasured else ""
    parts[f"the spread between people{where}"] = tilt.spread
    measured = {name: part for name, part in parts.items() if part is not None}
    if not measured:
        return ""

    explained = [
        f"{share_in_words(part.share)} of {name}"
        for name, part in measured.items()
        if part.finding is TiltFinding.EXPLAINS
    ]
    lean = "wording that makes the model lean towards one label"
    if explained:
        return f"{lean.capitalize()} explains {' and '.join(explained)}."
    if any(part.finding is TiltFinding.AT_CHANCE for part in measured.values()):
        return f"With each wording's lean towards a label removed, {_AT_CHANCE}."
    return f"No clear part of the differences comes from {lean}."


def coverage_sentences(coverage: Coverage) -> list[str]:
    """Where the lean could not be measured, and what weakens it where it was."""
    by_reason = defaultdict(list)
    for dataset, reason in coverage.unmeasured.items():
        by_reason[reason].append(dataset)

    sentences = [
        f"The lean is not measured on {_named(datasets)}: {_WHY_UNMEASURED[reason]}."
        for reason, datasets in by_reason.items()
    ]
    if coverage.at_chance and coverage.at_chance != coverage.measured:
        datasets = _named(coverage.at_chance)
        sentences.append(f"On {datasets}, {_AT_CHANCE} without the lean.")
    if coverage.few_items:
        datasets = _named(coverage.few_items)
        sentences.append(f"With so few items on {datasets}, {_MAY_EXPLAIN_MORE}.")
    if coverage.lacks_labels:
        sentences.append(
            f"In {coverage.incomplete:.0%} of the answers the server did not say how "
            f"likely every label was, so {_MAY_EXPLAIN_MORE}."
        )
    return sentences


def scope_sentence(tilt: ModelTilt, gap_tilt: GapTilt | None) -> str:
    """Which datasets the figures are about, where that is not plain."""
    measured = tilt.coverage.measured
    of_gap = gap_tilt.coverage if gap_tilt and gap_tilt.gap else None
    sentences = []
    if tilt.coverage.unmeasured or (of_gap and of_gap.measured != measured):
        sentences.append(f"The spread and the average are on {_named(measured)}.")
    if of_gap and of_gap.unmeasured:
        sentences.append("In the gap, the other datasets keep their scores.")
    return " ".join(sentences)


def leans_sentence(leans: LabelLeans) -> str:
    """Which label each group's wording leans to."""
    dataset = plain_name(leans.dataset)
    leaning = [group for group in (leans.worse, leans.better) if group.leans_to]
    if not leaning:
        return f"On {dataset}, neither group as a whole leans to one label."
    clauses = [_lean_of(group, leans) for group in (leans.worse, leans.better)]
    return f"On {dataset}, {clauses[0]}, and {clauses[1]}."


def _lean_of(group: GroupLabels, leans: LabelLeans) -> str:
    name = quoted(group.group)
    if group.leans_to is None:
        return f"{name} leans to no one label"
    label = quoted(group.leans_to)
    place = leans.labels.index(group.leans_to)
    return (
        f"{name} gets {label} {group.shares[place]:.0%} of the time "
        f"where {leans.true_shares[place]:.0%} would be right"
    )


def _named(datasets: list[str]) -> str:
    return plain_names(datasets, _MOST_DATASETS_NAMED)
