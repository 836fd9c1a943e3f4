"""The paper's tables and figures, made from this study's scores.

They keep the paper's numbers, and set each measure beside its chance level.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import pandas as pd

from promptdial.analysis.chance import BesideChance
from promptdial.analysis.findings import Findings
from promptdial.analysis.options import PaperOptions
from promptdial.analysis.paper import PaperResults
from promptdial.analysis.paper_measures import PaperMeasure
from promptdial.analysis.wording import WordingAnalysis
from promptdial.report import latex
from promptdial.report.chance_views import (
    CHART_LEGEND,
    TABLE_LEGEND,
    AxisNames,
    chance_chart,
    chance_frame,
    chance_table,
    figure_texts,
)
from promptdial.report.charts import Row, Scatter, Strips
from promptdial.report.names import frame_in_words
from promptdial.report.text_tables import NumberFormat, TextTable, number, percent

_ANY_ATTRIBUTE_NOTE = "A dataset counts if any attribute flags it."
_TEXT = "the paper's text"
_CODE = "the authors' code"
_COUNTS = ("table_1", "table_7")  # these are the same in both readings
# For each attribute in Figure 6, whose note gives this number in words.
_FEATURES_SHOWN = 5

_two_decimals = partial(number, digits=2)
_three_decimals = partial(number, digits=3)


@dataclass(frozen=True)
class PaperItem:
    """One of the paper's tables or figures, in every form that it is shown in."""

    name: str  # of its files, such as "table_4"
    table: TextTable  # a figure has a table too, which gives it its title and note
    data: pd.DataFrame  # unrounded, for its CSV file
    chart: Strips | Scatter | None = None

    def as_latex(self) -> str:
        if self.chart is None:
            return latex.table(self.table)
        return latex.figure(self.chart, self.table)


class _SummaryLine(NamedTuple):
    title: str
    write: NumberFormat


def _summary_lines(unit: str) -> dict[PaperMeasure, _SummaryLine]:
    return {
        PaperMeasure.WELCH: _SummaryLine("Datasets flagged by any Welch pair", percent),
        PaperMeasure.ANOVA: _SummaryLine("Datasets flagged by ANOVA", percent),
        PaperMeasure.BONFERRONI: _SummaryLine("The same, with Bonferroni", percent),
        PaperMeasure.DIVERSITY: _SummaryLine(
            f"Mean diversity, in {unit}", _two_decimals
        ),
        PaperMeasure.SCALED: _SummaryLine("Mean diversity, scaled", _three_decimals),
    }


def _unit(paper: PaperResults) -> str:
    """What diversity is measured in."""
    return "percent of the task group's range" if paper.reading.as_authors else "points"


def _reading_note(reading: PaperOptions) -> str:
    """Whether the tables follow the text or the code, and what they leave out."""
    sentences = [f"Follows {_CODE if reading.as_authors else _TEXT}."]
    if reading.l1_only:
        sentences.append("Some attributes keep only L1 speakers.")
    if reading.trim_outliers:
        sentences.append("Outliers are trimmed.")
    return " ".join(sentences)


def _with_reading(item: PaperItem, reading: PaperOptions) -> PaperItem:
    """The item with its reading in its note, and in its data if that is the code's."""
    if item.name in _COUNTS:
        return item
    note = f"{item.table.note} {_reading_note(reading)}".strip()
    data = item.data
    if reading.as_authors:
        data = data.assign(reading="as_authors")
    return replace(item, table=replace(item.table, note=note), data=data)


def summary(paper: PaperResults) -> TextTable:
    """Each of the paper's measures over the whole study."""
    rows = []
    for measure, line in _summary_lines(_unit(paper)).items():
        overall = paper.measures[measure].overall
        texts = figure_texts(overall, line.write)
        rows.append([line.title, texts.value, texts.chance, texts.chance_range])
    return TextTable(
        title="The paper's measures",
        columns=["measure", "observed", "by chance", "95% range by chance"],
        rows=rows,
        note=_reading_note(paper.reading),
    )


def paper_items(findings: Findings, paper: PaperResults) -> list[PaperItem]:
    """The tables and figures about scores and groups, in the paper's order."""
    models = findings.cube.models
    items = _score_tables(paper, models) + _score_figures(paper, models)
    return [_with_reading(item, paper.reading) for item in items]


def wording_items(findings: Findings) -> list[PaperItem]:
    """The table and figures about the wording, except any that would be empty."""
    wording = findings.wording
    if wording is None:
        return []
    of_log = findings.cube.log is not None
    table_6 = _table_beside_chance(
        name="table_6",
        title="Table 6: datasets on which a feature goes with the score",
        figures=wording.flagged,
        axes={"model": findings.cube.models, "feature": wording.kept},
        write=percent,
        note="Features are split at each task's median.",
    )
    # These keep every person. Only Table 6 has scores, which only the code trims.
    options = findings.options.paper
    whole = options.model_copy(update={"l1_only": False, "trim_outliers": False})
    is_trimmed = options.as_authors and options.trim_outliers
    of_table_6 = whole.model_copy(update={"trim_outliers": is_trimmed})

    # It counts datasets, and a log has none.
    items = [] if of_log else [_with_reading(table_6, of_table_6)]
    if not wording.importances.empty:
        items.append(_with_reading(_figure_6(wording), whole))
    if not wording.shares.empty:
        items.append(_with_reading(_figure_7(wording, of_log), whole))
    return items


def _score_tables(paper: PaperResults, models: list[str]) -> list[PaperItem]:
    by_task_group = {"model": models, "task group": paper.task_groups}
    in_full = by_task_group | {"attribute": paper.attributes}
    return [
        _plain_table(
            name="table_1",
            title="Table 1: people by group",
            data=paper.group_sizes,
        ),
        _table_beside_chance(
            name="table_4",
            title=f"Table 4: diversity, in {_unit(paper)}",
            figures=paper.measures[PaperMeasure.DIVERSITY].by_task_group,
            axes=by_task_group,
            write=number,
        ),
        _table_beside_chance(
            name="table_5",
            title="Table 5: datasets flagged by Welch's test",
            figures=paper.measures[PaperMeasure.WELCH].by_task_group,
            axes=by_task_group,
            write=percent,
            note=_ANY_ATTRIBUTE_NOTE,
        ),
        _plain_table(
            name="table_7",
            title="Table 7: valid prompts by task",
            data=paper.prompt_counts,
        ),
        _table_beside_chance(
            name="table_8",
            title="Table 8: scaled diversity by attribute",
            figures=paper.measures[PaperMeasure.SCALED].in_full,
            axes=in_full,
            write=_two_decimals,
        ),
        _table_beside_chance(
            name="table_9",
            title="Table 9: Welch's test by attribute",
            figures=paper.measures[PaperMeasure.WELCH].in_full,
            axes=in_full,
            write=percent,
        ),
        _table_beside_chance(
            name="table_10",
            title="Table 10: ANOVA with Bonferroni",
            figures=paper.measures[PaperMeasure.BONFERRONI].by_task_group,
            axes=by_task_group,
            write=percent,
            note=f"{_ANY_ATTRIBUTE_NOTE} {_correction_note(paper)}",
        ),
        _table_beside_chance(
            name="table_11",
            title="Table 11: datasets flagged by ANOVA",
            figures=paper.measures[PaperMeasure.ANOVA].by_task_group,
            axes=by_task_group,
            write=percent,
            note=_ANY_ATTRIBUTE_NOTE,
        ),
        _table_beside_chance(
            name="table_12",
            title="Table 12: ANOVA by attribute",
            figures=paper.measures[PaperMeasure.ANOVA].in_full,
            axes=in_full,
            write=percent,
        ),
    ]


def _correction_note(paper: PaperResults) -> str:
    if paper.reading.as_authors:
        return "Each p is multiplied by 3 or 4, the length of its dataset's key."
    return f"Each p is multiplied by the number of attributes, {len(paper.attributes)}."


def _score_figures(paper: PaperResults, models: list[str]) -> list[PaperItem]:
    by_attribute = {"model": models, "attribute": paper.attributes}
    return [
        _chart_beside_chance(
            name="figure_3",
            title="Figure 3: diversity by attribute",
            figures=paper.measures[PaperMeasure.DIVERSITY].by_attribute,
            axes=by_attribute,
            axis_title=_unit(paper),
        ),
        _chart_beside_chance(
            name="figure_4",
            title="Figure 4: datasets flagged by attribute",
            figures=paper.measures[PaperMeasure.WELCH].by_attribute,
            axes=by_attribute,
            axis_title="% of datasets",
            scale=100,
        ),
        _figure_5(paper),
    ]


def _figure_5(paper: PaperResults) -> PaperItem:
    data = paper.by_dataset
    series = {}
    for model, datasets in data.groupby("model"):
        series[str(model)] = datasets[["diversity", "mean_score"]].to_numpy()
    table = TextTable.of(
        title="Figure 5: score against diversity",
        frame=data,
        note="One mark per model and dataset.",
    )
    y_title = "mean score, scaled alike" if paper.reading.as_authors else "mean score"
    chart = Scatter(series, x_title=f"diversity, in {_unit(paper)}", y_title=y_title)
    return PaperItem(name="figure_5", table=table, data=data, chart=chart)


def _figure_6(wording: WordingAnalysis) -> PaperItem:
    importances = wording.importances
    shown = importances.groupby("attribute", sort=False).head(_FEATURES_SHOWN)
    shown = frame_in_words(shown)
    rows = []
    for attribute, feature, importance in shown.itertuples(index=False):
        row = Row(
            name=feature,
            value=importance,
            text=f"{importance:.2f}",
            context=attribute,
            whisker=(0, importance),
        )
        rows.append(row)
    table = TextTable.of(
        title="Figure 6: the features that tell groups apart",
        frame=shown,
        note=(
            "A linear SVM's five largest weights. "
            "They rank features by how they predict the group, not the score."
        ),
    )
    chart = Strips(rows, axis_title="mean absolute coefficient")
    return PaperItem(name="figure_6", table=table, data=importances, chart=chart)


def _figure_7(wording: WordingAnalysis, of_log: bool) -> PaperItem:
    note = (
        "The share of each group's prompts that lie above their task's median, "
        "or have that tone."
    )
    if of_log:
        note = (
            "The share of each group's people who lie above the median, "
            "and the mean share of a person's messages that have each tone."
        )
    shares = frame_in_words(wording.shares)
    share_columns = shares.columns.drop(["attribute", "label"])
    table = TextTable.of(
        title="Figure 7: wording by group",
        frame=shares,
        note=note,
        formats=dict.fromkeys(share_columns, percent),
    )
    return PaperItem(name="figure_7", table=table, data=wording.shares)


def _plain_table(name: str, title: str, data: pd.DataFrame) -> PaperItem:
    table = TextTable.of(title, frame_in_words(data))
    return PaperItem(name=name, table=table, data=data)


def _table_beside_chance(
    name: str,
    title: str,
    figures: BesideChance,
    axes: AxisNames,
    write: NumberFormat,
    note: str = "",
) -> PaperItem:
    full_note = f"{note} {TABLE_LEGEND}".strip()
    return PaperItem(
        name=name,
        table=chance_table(title, figures, axes, write, full_note),
        data=chance_frame(figures, axes),
    )


def _chart_beside_chance(
    name: str,
    title: str,
    figures: BesideChance,
    axes: AxisNames,
    axis_title: str,
    scale: float = 1,
) -> PaperItem:
    return PaperItem(
        name=name,
        table=chance_table(title, figures, axes, number, CHART_LEGEND),
        data=chance_frame(figures, axes),
        chart=chance_chart(figures, axes, scale, axis_title),
    )
