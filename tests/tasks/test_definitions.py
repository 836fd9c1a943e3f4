"""The paper's tasks, on the real benchmarks and the real prompts."""

import json
import re

from scripted import user_text
from studies import at, cli, edit, read_csv, scores_of, write_study

from promptdial.core.progress import Progress
from promptdial.tasks.definitions import define
from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.tasks.spec import TaskSpec

REAL_PROMPTS = 2289
WRITTEN_FOR_ANOTHER_PASSAGE = 392
HELD_FOR_OTHER_REASONS = 3
UNFILLED_PLACEHOLDER = re.compile(r"\[\s*[A-Z][A-Z ]{3,}\d?\s*\]")


def test_the_tasks_are_the_authors_in_their_order(data):
    their_tasks = json.loads((data / "promptdial/tasks.json").read_text())
    definitions = define([TaskSpec(name="paper")], data)
    assert list(definitions) == [task["task"] for task in their_tasks]


def test_the_real_benchmarks_fill_every_dataset(data):
    files = BenchmarkFiles(data, Progress())
    definitions = define([TaskSpec(name="paper")], data)
    for definition in definitions.values():
        datasets = definition.datasets(files, seed=0, most=None)
        sizes = [len(dataset.items) for dataset in datasets]
        if definition.spec.datasets:
            assert sizes == [spec.size for spec in definition.spec.datasets]
        else:
            assert sizes == [1]


def test_the_real_prompts_run_over_all_39_datasets(data, tmp_path, serve):
    model = serve(lambda _: "positive")
    judge = serve(lambda _: "<score>1</score>")
    folder = data / "promptdial"
    study = write_study(
        tmp_path,
        people=str(folder / "annotators.csv"),
        prompts=str(folder / "prompts.jsonl"),
        data_dir=str(data),
        tasks="paper",
        items=1,
        models={"m": at(model)},
        judge=at(judge),
    )
    cli("run", study)
    held = read_csv(tmp_path / "results/excluded.csv")
    needing_overrides = held[held["reason"].str.contains("`overrides`")]
    assert len(needing_overrides) == WRITTEN_FOR_ANOTHER_PASSAGE
    assert len(held) == WRITTEN_FOR_ANOTHER_PASSAGE + HELD_FOR_OTHER_REASONS

    cli("run", edit(study, overrides=str(folder / "tasks.json")))
    scores = scores_of(study)
    assert scores["dataset"].nunique() == 39
    prompts_run = len(scores.groupby(["person", "task"]))
    assert prompts_run == REAL_PROMPTS - HELD_FOR_OTHER_REASONS

    for body in model.bodies:
        assert not UNFILLED_PLACEHOLDER.search(user_text(body))
    assert {body["temperature"] for body in model.bodies} == {1}
    assert {body["top_p"] for body in model.bodies} == {1}

    features = read_csv(tmp_path / "results/features.csv")
    assert set(features["grammatical"].dropna()) == {1}
