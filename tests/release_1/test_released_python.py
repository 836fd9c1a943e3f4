"""The Python names of release 1, with their signatures and defaults."""

import inspect

import pandas as pd
import pytest
from pinning import ASSISTANT, ROUTING, assert_holds, pinned, write_study
from shapes import column_types

import promptdial


# These three stubs record the released signatures.
def run(path, *, out=None): ...


def analyze(
    scores,
    people=None,
    *,
    margin=5,
    shuffles=9999,
    seed=0,
    attributes=None,
    primary=None,
    per_task=False,
    prompts=None,
    scale=None,
    metric=None,
): ...


def save(self, folder): ...


def panel_study(folder, **keys):
    return write_study(
        folder,
        prompts="panel.csv",
        tasks=[ROUTING],
        models={"m": ASSISTANT},
        shuffles=199,
        **keys,
    )


def test_the_names_are_exported():
    assert {"PromptDialError", "Results", "analyze", "run"} <= set(promptdial.__all__)


@pytest.mark.parametrize("released", [run, analyze, save])
def test_a_released_call_means_the_same(released):
    holder = promptdial.Results if released is save else promptdial
    current = inspect.signature(getattr(holder, released.__name__))
    parameters = inspect.signature(released).parameters.values()

    # Each parameter is passed its name as its value, to show where the value lands.
    by_place = []
    for parameter in parameters:
        if parameter.kind is not parameter.KEYWORD_ONLY:
            by_place.append(parameter.name)
    assert current.bind(*by_place).arguments == {name: name for name in by_place}

    by_keyword = {parameter.name: parameter.name for parameter in parameters}
    assert current.bind(**by_keyword).arguments == by_keyword

    for parameter in parameters:
        if parameter.default is not parameter.empty:
            assert current.parameters[parameter.name].default == parameter.default


def test_run_returns_results_with_the_same_members(folder, server):
    study = panel_study(folder)
    results = promptdial.run(str(study))

    assert isinstance(results, promptdial.Results)
    assert results.status == "complete"
    assert isinstance(results.headline, str)
    assert isinstance(results.notes, list)
    assert "<iframe" in results._repr_html_()
    assert (folder / "results/results.json").is_file()
    for member, columns in pinned("frames.yaml").items():
        frame = getattr(results, member)
        assert_holds(columns, column_types(frame))


def test_a_stopped_run_returns_empty_frames_with_columns(folder, server):
    study = panel_study(folder, budget={"calls": 1})
    results = promptdial.run(study, out="elsewhere")

    assert results.status == "incomplete"
    assert "budget" in results.notes[0]
    assert results.verdicts.empty
    released_columns = pinned("frames.yaml")
    assert set(released_columns["verdicts"]) <= set(results.verdicts)
    assert set(released_columns["gaps"]) <= set(results.gaps)
    score_columns = {
        "person",
        "model",
        "task",
        "dataset",
        "metric",
        "score",
        "scale",
        "n",
        "unanswered",
    }
    assert score_columns <= set(results.scores)
    assert (folder / "elsewhere/results.json").is_file()


def test_analyze_takes_frames_and_paths_and_writes_only_when_saved(folder):
    people = pd.read_csv("panel.csv")
    ratings = people["style"].map({"full": 4, "terse": 2}) + people["tenure"] / 100
    scores = pd.DataFrame(
        {
            "person": people["id"],
            "task": "routing",
            "metric": "stars",
            "score": ratings,
        }
    )
    files_before = set(folder.iterdir())

    results = promptdial.analyze(
        scores,
        "panel.csv",
        margin=3,
        shuffles=199,
        seed=1,
        attributes=["style"],
        primary="style",
        per_task=True,
        prompts=folder / "panel.csv",
        scale=(1, 5),
        metric="stars",
    )

    verdicts = results.verdicts[["attribute", "verdict"]]
    assert verdicts.to_numpy().tolist() == [["style", "gap"]]
    assert results.gaps["gap"].tolist() == pytest.approx([49.75])
    assert set(folder.iterdir()) == files_before
    written = {path.name for path in results.save("saved")}
    assert {"report.html", "results.json", "scores.csv"} <= written


def test_bad_input_raises_the_same_error(folder):
    assert issubclass(promptdial.PromptDialError, Exception)
    with pytest.raises(promptdial.PromptDialError):
        promptdial.run("missing.yaml")
    with pytest.raises(promptdial.PromptDialError):
        promptdial.analyze("missing.csv")
