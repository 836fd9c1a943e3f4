"""The report's account of the leading gap: the lean towards a label, and the items."""

import numpy as np

from promptdial.analysis.facing import Facing
from promptdial.analysis.findings import Findings
from promptdial.analysis.gap_items import ItemGap, NoPattern
from promptdial.analysis.label_leans import LabelLeans
from promptdial.analysis.stated_gap import StatedGap
from promptdial.analysis.tilt_parts import ModelTilt, TiltFinding
from promptdial.analysis.untilted import Unmeasured
from promptdial.core.errors import shorten
from promptdial.report import item_sentences, tilt_sentences
from promptdial.report.advice import Means, model_to_fix
from promptdial.report.figures import shown_gap
from promptdial.report.gap_sentences import attribute_in_words, quoted
from promptdial.report.names import plain_name
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable, number
from promptdial.stats.concentration import Concentration, Pattern

_MOST_LABELS_SHOWN = 8
_MOST_CHARACTERS_OF_AN_ITEM = 160
_VISIBLE_SHARE = 0.005


class WhyViews:
    """It speaks of the leading gap and its model. With no gap, it gives the spread."""

    def __init__(
        self, findings: Findings, record: RunRecord, study_file: str = ""
    ) -> None:
        self._means = Means.of(record, study_file, model_to_fix(findings))
        self._record = record
        self._models = findings.why.models
        verdict = findings.pressing_verdict
        of_verdict = (gap for gap in findings.why.gaps if gap.stated.verdict is verdict)
        self._gap = next(of_verdict, None)
        self._gap_tilt = self._gap.tilt if self._gap else None
        self._items = self._gap.items if self._gap else None
        name = verdict.model if verdict else findings.cube.models[0]
        self._tilt = next((tilt for tilt in self._models if tilt.model == name), None)

    @property
    def subject(self) -> str:
        """Whose figures follow, or "" if they are about no gap of the only model."""
        if self._gap:
            stated = self._gap.stated
            size = number(_shown(stated).size)
            about = f"This is about the {size} points by which {self._trailing(stated)}"
            doubt = "" if stated.beyond_chance else ", which could be chance"
            return f"{about}{doubt}."
        if self._tilt and len(self._models) > 1:
            return f"This is about the scores with {self._tilt.model}."
        return ""

    def _trailing(self, stated: StatedGap) -> str:
        facing = _shown(stated)
        model = f" with {stated.model}" if len(self._models) > 1 else ""
        where = f" on {plain_name(stated.dataset.name)}" if stated.dataset else ""
        attribute = attribute_in_words(stated.attribute)
        return f"{facing.worse} trails {facing.better} ({attribute}){where}{model}"

    # The lean towards a label

    @property
    def has_labels(self) -> bool:
        if self._tilt is None:
            return False
        coverage = self._tilt.coverage
        reasons = set(coverage.unmeasured.values())
        return bool(coverage.measured or reasons - {Unmeasured.NO_LABELS})

    def tilt_findings(self) -> list[str]:
        """What the lean explains. It is empty if that could not be measured."""
        sentences = []
        if self._gap and self._gap.tilt.gap:
            tilt = self._gap.tilt
            facing = _shown(self._gap.stated)
            gap = self._gap.tilt.gap
            sentences.append(tilt_sentences.gap_sentence(tilt, gap, facing))
        if self._tilt and self._tilt.spread:
            spread = self._tilt.spread
            sentences.append(tilt_sentences.spread_sentence(self._tilt, spread))
        return sentences

    def tilt_limits(self) -> list[str]:
        assert self._tilt is not None
        sentences = tilt_sentences.coverage_sentences(self._tilt.coverage)
        if self._tilt.spread:
            sentences.append(tilt_sentences.scope_sentence(self._tilt, self._gap_tilt))
        return list(filter(None, sentences))

    def tilt_advice(self) -> str:
        """It is not given where the leading gap would grow."""
        of_gap = self._gap_tilt
        if of_gap and of_gap.gap and of_gap.gap.finding is TiltFinding.WIDENS:
            return ""
        for tilt in (self._tilt, of_gap):
            if tilt is not None and tilt.calibrating_helps:
                return tilt_sentences.advice(self._means, tilt.coverage)
        return ""

    @property
    def _leans(self) -> LabelLeans | None:
        return self._gap.leans[0] if self._gap and self._gap.leans else None

    def leans_sentence(self) -> str:
        return tilt_sentences.leans_sentence(self._leans) if self._leans else ""

    def label_table(self) -> TextTable | None:
        """The labels of the dataset that holds the most of the gap."""
        leans = self._leans
        if leans is None:
            return None
        shares = np.array([leans.true_shares, leans.worse.shares, leans.better.shares])
        distances = np.abs(shares - shares[0]).max(axis=0)
        furthest = np.argsort(-distances, kind="stable")[:_MOST_LABELS_SHOWN]
        rows = {leans.labels[place]: shares[:, place] for place in sorted(furthest)}

        others = np.delete(shares, furthest, axis=1)
        rests = {
            "(other labels)": others.sum(axis=1),
            "(no label)": 1 - shares.sum(axis=1),
        }
        rows |= {name: row for name, row in rests.items() if row.max() > _VISIBLE_SHARE}
        groups = [
            f"given to {quoted(side.group)}" for side in (leans.worse, leans.better)
        ]
        return TextTable(
            title=f"How often each label is given on {plain_name(leans.dataset)}",
            columns=["label", "is right", *groups],
            rows=[[name, *map("{:z.0%}".format, row)] for name, row in rows.items()],
        )

    def model_table(self) -> TextTable | None:
        """Every model's spread, if there are several."""
        rows = [_model_row(tilt) for tilt in self._models if tilt.spread]
        if len(self._models) < 2 or not rows:
            return None
        return TextTable(
            title="Each model, as it is and without the lean",
            columns=["model", "spread between people", "average score"],
            rows=rows,
            note="Each is on the datasets where that model's lean could be measured.",
        )

    # The items

    @property
    def has_items(self) -> bool:
        """A lone item holds any gap."""
        return self._items is not None and self._items.count > 1

    @property
    def items_stand_out(self) -> bool:
        found = self._items.pattern if self._items else None
        if not isinstance(found, Concentration):
            return False
        return found.pattern in (Pattern.FEW, Pattern.UNEVEN)

    def item_findings(self) -> list[str]:
        assert self._gap is not None and self._items is not None
        sentences = [item_sentences.pattern_sentence(self._items)]
        if self._items.by_class:
            facing = _shown(self._gap.stated)
            sentences.append(
                item_sentences.class_sentence(self._items.by_class, facing)
            )
        return sentences

    def item_method(self) -> str:
        assert self._items is not None
        return (
            "" if isinstance(self._items.pattern, NoPattern) else item_sentences.METHOD
        )

    def item_advice(self) -> str:
        if not self._means.has_study:
            return ""
        return self._means.read("Read the answers to each item") + "."

    def item_table(self) -> TextTable:
        assert self._gap is not None and self._items is not None
        facing = _shown(self._gap.stated)
        widest = self._items.widest
        note = "Each group's average score on the item. "
        if self.items_stand_out:
            note += "These are the worst of many, so luck has widened their gaps."
        else:
            note += "These may be the worst by luck alone."
        if any(item.item.startswith("#") for item in widest):
            note += (
                " The items' names are texts, which this page does not quote: "
                "#3 is the third of them in sorted order."
            )
        return TextTable(
            title=f"The items on which {facing.worse} trails most",
            columns=["item", facing.worse, facing.better],
            rows=list(map(self._item_row, widest)),
            note=note,
        )

    def _item_row(self, item: ItemGap) -> list[str]:
        name = item.item
        details = list(map(plain_name, dict.fromkeys([item.task, item.dataset])))
        if item.item_class:
            details.append(f"class: {item.item_class}")
        text = self._record.item_texts.get((item.task, item.dataset, item.item))
        if text:
            name = shorten(text, _MOST_CHARACTERS_OF_AN_ITEM)
            details.insert(0, item.item)
        cell = f"{name}\n{' · '.join(details)}"
        return [cell, number(item.worse_mean), number(item.better_mean)]

    def terminal_lines(self) -> list[str]:
        """One line on the lean and one on the items, where there is anything to say."""
        lines = []
        if self._tilt:
            line = tilt_sentences.terminal_line(self._tilt, self._gap_tilt)
            lines.append(f"{line} {self.tilt_advice()}".strip())
        if self._items:
            lines.append(item_sentences.terminal_line(self._items))
        lines = list(filter(None, lines))
        if self._tilt is None or not lines:
            return []
        if self._gap and (self._gap.stated.beyond_chance or self.items_stand_out):
            return [f"Why {self._trailing(self._gap.stated)}:", *lines]
        return [f"Why scores differ with {self._tilt.model}:", *lines]


def _shown(stated: StatedGap) -> Facing:
    """The gap with its size as in the headline, and its groups in quotes."""
    facing = shown_gap(stated.gap)
    return facing._replace(worse=quoted(facing.worse), better=quoted(facing.better))


def _model_row(tilt: ModelTilt) -> list[str]:
    assert tilt.spread is not None
    spread = f"{number(tilt.spread.before)} → {number(tilt.spread.after)}"
    mean = f"{number(tilt.mean_before)} → {number(tilt.mean_after)}"
    if tilt.spread.finding is TiltFinding.AT_CHANCE:
        mean += "\nno better than guessing"
    return [tilt.model, spread, mean]
