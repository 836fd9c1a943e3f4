"""Section 5.3 of the paper: which features of the wording go with the groups, and with the scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.paper import CHANCE_SHUFFLES, Level
from promptdial.analysis.score_cube import Groups, ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import CROSSED
from promptdial.stats.moments import Columns, known_mean
from promptdial.stats.welch import Welch
from promptdial.text.features import FEATURES
from promptdial.text.tone import TONES

_TOO_ALIKE = 0.9
_FOLDS = 5


@dataclass
class Wording:
    kept: list[str]
    dropped: dict[str, str]  # why each other feature was left out
    importances: pd.DataFrame  # Figure 6
    predictability: pd.DataFrame
    flagged: Level  # Table 6: [models, features kept]
    shares: pd.DataFrame  # Figure 7


def numeric(features: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Tone becomes two columns, against the imperative."""
    columns = {name: features[name].astype(float) for name in names if name != "tone"}
    tones = {f"tone: {tone}": (features["tone"] == tone).astype(float) for tone in TONES[1:] if "tone" in names}
    table = pd.DataFrame(columns | tones, index=features.index)
    return table.fillna(table.mean())


def correlation_filter(features: pd.DataFrame) -> tuple[list[str], dict[str, str]]:
    kept: list[str] = []
    dropped = {}
    for name in FEATURES:
        if features[name].nunique() < 2:
            dropped[name] = "not computed" if features[name].isna().all() else "the same in every prompt"
            continue
        earlier = numeric(features, [other for other in kept if other != "tone"])
        alike = (
            earlier.corrwith(features[name].astype(float)).abs()
            if name != "tone" and len(earlier.columns)
            else pd.Series()
        )
        if (alike >= _TOO_ALIKE).any():
            dropped[name] = f"correlated {alike.max():.2f} with {alike.idxmax()}"
        else:
            kept.append(name)
    return kept, dropped


def _svm(features: pd.DataFrame, kept: list[str], labels: pd.Series) -> tuple[pd.Series, float, float] | None:
    """Importances, then accuracy on people it was not trained on, and that of always guessing the largest group."""
    from sklearn.model_selection import StratifiedKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    labels = labels[labels.index.isin(features["person"])].dropna()
    labels = labels[labels.map(labels.value_counts()) >= SMALLEST_GROUP]
    if labels.nunique() < 2:
        return None
    own = features[features["person"].isin(labels.index)]
    table = numeric(own, kept)
    x, y = table.to_numpy(), own["person"].map(labels).to_numpy(str)
    machine = make_pipeline(StandardScaler(), LinearSVC(dual=False))
    right = 0
    for _, held_out in StratifiedKFold(_FOLDS, shuffle=True, random_state=0).split(labels, labels.to_numpy(str)):
        test = own["person"].isin(labels.index[held_out]).to_numpy()
        right += (machine.fit(x[~test], y[~test]).predict(x[test]) == y[test]).sum()
    weights = pd.Series(np.abs(machine.fit(x, y)[-1].coef_).mean(axis=0), [name.split(":")[0] for name in table])
    return weights.groupby(level=0).mean(), right / len(y), np.unique(y, return_counts=True)[1].max() / len(y)


def _sides(features: pd.DataFrame, kept: list[str]) -> pd.DataFrame:
    """Each prompt's side of its task's median; tone and grammar have their own levels."""
    sides = {}
    for name in kept:
        if name == "tone":
            sides[name] = features[name]
            continue
        values = features[name].astype(float)
        above = values > (0.5 if name == "grammatical" else values.groupby(features["task"]).transform("median"))
        sides[name] = above.map({True: "above", False: "below"}).where(values.notna())
    return pd.DataFrame(sides, index=features.index)


def _flagged(cube: ScoreCube, features: pd.DataFrame, sides: pd.DataFrame, options: AnalysisOptions) -> Level:
    shuffles = min(options.shuffles, CHANCE_SHUFFLES)
    counts = np.zeros((1 + shuffles, len(cube.models), sides.shape[1]))
    datasets = np.zeros(len(cube.models))
    for task in cube.tasks:
        own = (features["task"] == task) & features["person"].isin(cube.people)
        if not own.any():
            continue
        groups = Groups(sides[own])
        people = np.searchsorted(cube.people, features.loc[own, "person"].to_numpy(str))
        scores = cube.scores[people][..., [name == task for name, _ in cube.datasets]]
        datasets += (~np.isnan(scores).all(axis=0)).sum(axis=1)
        columns, start = Columns(scores.reshape(len(scores), -1)), 0
        for block in [columns.moments(groups.members[None]), *columns.shuffled(groups.members, shuffles, options.seed)]:
            significant = Welch.of(block.of(groups.first), block.of(groups.second)).significant
            for place, name in enumerate(groups.attributes):
                hits = significant[:, groups.pairs(name)].any(axis=1).reshape(-1, *scores.shape[1:]).sum(axis=2)
                counts[start : start + len(hits), :, place] += hits
            start += len(significant)
    return Level.of(counts / np.where(datasets, datasets, np.nan)[:, None])


def _shares(cube: ScoreCube, features: pd.DataFrame, sides: pd.DataFrame) -> pd.DataFrame:
    marks = {name: (sides[name] == "above").where(sides[name].notna()) for name in sides if name != "tone"}
    marks |= {f"tone: {tone}": sides["tone"] == tone for tone in TONES if "tone" in sides}
    table, rows = pd.DataFrame(marks).astype(float), []
    for members, (attribute, label) in zip(cube.groups.members, cube.groups.names):
        own = features["person"].isin(np.array(cube.people)[members > 0])
        if features.loc[own, "person"].nunique() >= SMALLEST_GROUP:
            rows.append({"attribute": attribute, "label": label} | dict(zip(table, known_mean(table[own].to_numpy()))))
    return pd.DataFrame(rows)


def analyse_wording(cube: ScoreCube, features: pd.DataFrame, options: AnalysisOptions) -> Wording | None:
    kept, dropped = correlation_filter(features)
    if not kept:
        return None
    importances, predictability = [], []
    for attribute in cube.groups.attributes:
        if CROSSED not in attribute and (fitted := _svm(features, kept, cube.groups.person_groups[attribute])):
            importances += [
                (attribute, name, weight) for name, weight in fitted[0].sort_values(ascending=False).items()
            ]
            predictability.append((attribute, *fitted[1:]))
    sides = _sides(features, kept)
    return Wording(
        kept,
        dropped,
        pd.DataFrame(importances, columns=["attribute", "feature", "importance"]),
        pd.DataFrame(predictability, columns=["attribute", "accuracy", "chance"]),
        _flagged(cube, features, sides, options),
        _shares(cube, features, sides),
    )
