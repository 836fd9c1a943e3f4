"""Generated tables of scores and of people, and short ways to analyse them."""

import json

import numpy as np
import pandas as pd
import pytest

import promptdial
from promptdial.analysis.findings import find_verdicts
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import ScoreCube


def two_teams(people=60, tasks=6, gap=0.0, sd=6.0, seed=0):
    """Scores on the tasks t0, t1 and so on, and the people.

    They alternate between teams, and b is behind by `gap`.
    """
    rng = np.random.default_rng(seed)
    ids = [f"p{number:03}" for number in range(people)]
    teams = ["a", "b"] * (people // 2)
    handicaps = {"a": 0, "b": gap}

    rows = []
    for person, team in zip(ids, teams):
        for task in range(tasks):
            usual_score = 60 + 3 * task - handicaps[team]
            score = round(usual_score + rng.normal(0, sd), 2)
            rows.append((person, f"t{task}", score))
    scores = pd.DataFrame(rows, columns=["person", "task", "score"])
    return scores, pd.DataFrame({"id": ids, "team": teams})


def in_team_b(scores, people):
    """For each row of the scores, whether it is from a member of team b."""
    members = people.loc[people["team"] == "b", "id"]
    return scores["person"].isin(members)


def analyze(scores, people, shuffles=999, **options):
    return promptdial.analyze(scores, people, shuffles=shuffles, **options)


def first_verdict(scores, people, **options):
    """The first row of the public table of verdicts."""
    return analyze(scores, people, **options).verdicts.iloc[0]


def cube_from(scores, people):
    """The tables as the analysis gets them, with no importer between.

    Columns that are left out get plain values.
    """
    usual = {"model": "m", "dataset": scores["task"], "metric": "accuracy", "n": np.nan}
    missing = {column: value for column, value in usual.items() if column not in scores}
    return ScoreCube(scores.assign(**missing), people.set_index("id"))


def findings_from(scores, people, **options):
    cube = cube_from(scores, people)
    return find_verdicts(cube, AnalysisOptions(shuffles=199, **options))


def results_json(folder):
    text = (folder / "results.json").read_text()
    return json.loads(text, parse_constant=pytest.fail)


def saved_json(results, folder):
    """Saves the results, and reads results.json back."""
    results.save(folder)
    return results_json(folder)
