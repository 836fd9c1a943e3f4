"""The paper's tables and figures, each beside its chance level."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from promptdial.analysis.findings import Findings
from promptdial.analysis.paper import Level, PaperResults
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report import latex
from promptdial.report.charts import Row, Scatter, Strips
from promptdial.report.text_tables import TextTable, number, percent

_CHANCE = "Small print: the mean and 95% range when people's labels are shuffled."
_MOST_ACROSS = 7
_Axes = dict[str, Sequence[str]]


@dataclass
class PaperItem:
    name: str  # of its files
    exhibit: TextTable
    data: pd.DataFrame
    chart: Strips | Scatter | None = None

    def as_latex(self) -> str:
        return latex.figure(self.chart, self.exhibit) if self.chart else latex.table(self.exhibit)


def leveled(
    name: str, title: str, level: Level, axes: _Axes, form: Callable[[float], str], note: str = ""
) -> PaperItem:
    """The last axis runs across the table, unless it is too long for a page; the others run down it."""
    data = pd.DataFrame(product(*axes.values()), columns=list(axes))
    data[["value", "chance", "chance_low", "chance_high"]] = np.reshape(level, (4, -1)).T
    cells = [
        f"{form(value)}\n{form(chance)}; {form(low)}–{form(high)}"
        for value, chance, low, high in np.reshape(level, (4, -1)).T
    ]
    if len(axes) == 2 and level.value.shape[1] > max(_MOST_ACROSS, level.value.shape[0]):
        axes, cells = dict(reversed(axes.items())), np.reshape(cells, level.value.shape).T.ravel().tolist()
    *down, across = axes.values()
    rows = [[*names, *cells[i * len(across) : (i + 1) * len(across)]] for i, names in enumerate(product(*down))]
    return PaperItem(
        name, TextTable(title, [*list(axes)[:-1], *across], rows, f"{note} {_CHANCE}".strip(), len(down)), data
    )


def _figure(name: str, title: str, level: Level, axes: _Axes, scale: float, axis_title: str) -> PaperItem:
    item = leveled(name, title, level, axes, number)
    rows = [
        Row(
            inner,
            scale * value,
            f"{scale * value:.1f} (chance {scale * chance:.1f})",
            outer,
            band=(scale * low, scale * high),
            marked=value > high,
        )
        for outer, inner, value, chance, low, high in item.data.itertuples(index=False)
    ]
    item.exhibit.note, item.chart = (
        "Grey bars: the 95% range when people's labels are shuffled.",
        Strips(rows, axis_title),
    )
    return item


def _counts(findings: Findings) -> list[PaperItem]:
    cube = findings.cube
    sizes = [(*name, int(size)) for name, size in zip(cube.groups.names, cube.groups.members.sum(axis=1))]
    people = pd.DataFrame([row for row in sizes if row[2] >= SMALLEST_GROUP], columns=["attribute", "label", "people"])
    prompts = pd.DataFrame({"task": cube.tasks, "prompts": cube.scored_tasks.any(axis=1).sum(axis=0)})
    return [
        PaperItem("table_1", TextTable.of("Table 1: people by group", people), people),
        PaperItem("table_7", TextTable.of("Table 7: valid prompts by task", prompts), prompts),
    ]


def paper_items(findings: Findings, paper: PaperResults) -> list[PaperItem]:
    models: _Axes = {"model": findings.cube.models}
    kinds: _Axes = {"task group": paper.task_groups}
    attributes: _Axes = {"attribute": paper.attributes}
    by_group, in_full = models | kinds, models | kinds | attributes
    union = "A dataset counts if any attribute flags it."
    table_1, table_7 = _counts(findings)
    per_dataset = paper.cells.groupby(["model", "dataset"], as_index=False)[["mean_score", "diversity"]].mean()
    series = {str(model): own[["diversity", "mean_score"]].to_numpy() for model, own in per_dataset.groupby("model")}
    return [
        table_1,
        leveled("table_4", "Table 4: diversity, in points", paper.by_task_group["diversity"], by_group, number),
        leveled(
            "table_5",
            "Table 5: datasets flagged by Welch's test",
            paper.by_task_group["welch"],
            by_group,
            percent,
            union,
        ),
        table_7,
        leveled(
            "table_8",
            "Table 8: scaled diversity by attribute",
            paper.in_full["scaled"],
            in_full,
            lambda x: number(x, 2),
        ),
        leveled("table_9", "Table 9: Welch's test by attribute", paper.in_full["welch"], in_full, percent),
        leveled(
            "table_10", "Table 10: ANOVA with Bonferroni", paper.by_task_group["bonferroni"], by_group, percent, union
        ),
        leveled(
            "table_11", "Table 11: datasets flagged by ANOVA", paper.by_task_group["anova"], by_group, percent, union
        ),
        leveled("table_12", "Table 12: ANOVA by attribute", paper.in_full["anova"], in_full, percent),
        _figure(
            "figure_3",
            "Figure 3: diversity by attribute",
            paper.by_attribute["diversity"],
            models | attributes,
            1,
            "points",
        ),
        _figure(
            "figure_4",
            "Figure 4: datasets flagged by attribute",
            paper.by_attribute["welch"],
            models | attributes,
            100,
            "% of datasets",
        ),
        PaperItem(
            "figure_5",
            TextTable.of("Figure 5: score against diversity", per_dataset, "One mark per model and dataset."),
            per_dataset,
            Scatter(series, "diversity, in points", "mean score"),
        ),
    ]


def wording_items(findings: Findings) -> list[PaperItem]:
    wording = findings.wording
    if wording is None:
        return []
    axes: _Axes = {"model": findings.cube.models, "feature": wording.kept}
    items = [
        leveled(
            "table_6",
            "Table 6: datasets on which a feature goes with the score",
            wording.flagged,
            axes,
            percent,
            "Features are split at each task's median.",
        )
    ]
    if len(wording.importances):
        top = wording.importances.groupby("attribute", sort=False).head(5)
        rows = [
            Row(feature, weight, f"{weight:.2f}", attribute, (0, weight))
            for attribute, feature, weight in top.itertuples(index=False)
        ]
        note = "A linear SVM's five largest weights. They rank features by how they predict the group, not the score."
        exhibit = TextTable.of("Figure 6: the features that tell groups apart", top, note)
        items.append(PaperItem("figure_6", exhibit, wording.importances, Strips(rows, "mean absolute coefficient")))
    if len(wording.shares):
        note = "The share of each group's prompts that lie above their task's median, or have that tone."
        exhibit = TextTable.of(
            "Figure 7: wording by group", wording.shares, note, dict.fromkeys(wording.shares.columns[2:], percent)
        )
        items.append(PaperItem("figure_7", exhibit, wording.shares))
    return items


def summary(paper: PaperResults) -> TextTable:
    names: dict[str, tuple[str, Callable[[float], str]]] = {
        "welch": ("Datasets flagged by any Welch pair", percent),
        "anova": ("Datasets flagged by ANOVA", percent),
        "bonferroni": ("The same, with Bonferroni", percent),
        "diversity": ("Mean diversity, in points", lambda x: number(x, 2)),
        "scaled": ("Mean diversity, scaled", lambda x: number(x, 3)),
    }
    rows = []
    for key, (title, form) in names.items():
        value, chance, low, high = (form(float(part)) for part in paper.overall[key])
        rows.append([title, value, chance, f"{low}–{high}"])
    return TextTable("The paper's measures", ["measure", "observed", "by chance", "95% range by chance"], rows)
