"""The scores in a folder laid out as the paper's authors lay theirs out."""

import json

import pandas as pd
import pytest
from studies import cli, write_study

import promptdial
from promptdial.importers.folders import authors_scores
from promptdial.tasks.catalogue import builtin_specs


def scores_of(index, rouge):
    """One model's. A task that the paper lacks has them too."""
    specs = {spec.paper_index: spec for spec in builtin_specs().values()}
    metric = specs[index].metric if index in specs else "f1"
    values = {"bleu": {"bleu": 0.5}, "rouge": {"rouge": rouge}}.get(metric)
    if metric is None:
        values = {"llm_judge": 0.6, "and_custom": 0.9}
    dataset_count = {2: 15, 26: 2}.get(index, 1)
    return {
        f"{index}_{number}": {
            f"Task-{index}_{number}-{name}_score": value
            for name, value in (values or {metric: 0.7}).items()
        }
        for number in range(dataset_count)
    }


def write_folder(folder, rouge_scores):
    folder.mkdir()
    for person, rouge in enumerate(rouge_scores):
        answers = {
            f"<p>{index}</p>": {
                "answer": f"Please do task {index} on [TEXT], says {person}.",
                "downstream_scores": {"m": scores_of(index, rouge), "unrun": {}},
            }
            for index in range(29)
        }
        record = {"id": person, "profile": {"sex": "female"}, "answers": answers}
        (folder / f"annotator{person}.json").write_text(json.dumps(record))
    return folder


def check_the_papers_datasets(scores):
    assert scores["dataset"].nunique() == 39
    assert not scores["dataset"].str.endswith("-2_13").any()
    by_metric = scores.groupby("metric")["score"].agg(list)
    assert by_metric["rouge"] == pytest.approx([21.5, 0.8, 14])
    assert set(by_metric["bleu"]) == {0.5}
    assert by_metric["llm_judge"] == pytest.approx([60] * 45)


@pytest.mark.parametrize("rouge", [[21.5, 0.8, 14], [0.215, 0.008, 0.14]])
def test_analyze_finds_39_datasets_with_rouge_on_either_scale(tmp_path, rouge):
    folder = write_folder(tmp_path / "theirs", rouge)

    said = cli("analyze", folder, "--out", tmp_path / "out").text

    check_the_papers_datasets(pd.read_csv(tmp_path / "out" / "scores.csv"))
    assert "Amharic (2_13)" in said
    assert "further tasks" in said


def test_import_gives_analyze_the_same_39(tmp_path):
    folder = write_folder(tmp_path / "theirs", [21.5, 0.8, 14])
    study = write_study(tmp_path, tasks=["paper"])

    said = cli("import", study, folder).text

    assert "Amharic (2_13)" in said
    imported = tmp_path / "results" / "imported" / "scores.csv"
    check_the_papers_datasets(promptdial.analyze(imported).scores)
    by_words = promptdial.analyze(imported, metric="and_custom").scores
    assert "llm_judge" not in set(by_words["metric"])


def test_the_authors_real_rouge_scores_read_alike_on_both_scales(data, tmp_path):
    published = pd.read_csv(data / "promptdial" / "scores.csv").dropna()
    fractions = published.loc[published["metric"] == "rouge", "score"]
    points = sorted(100 * fractions)

    for name, written in [("early", fractions), ("later", points)]:
        rows = authors_scores(write_folder(tmp_path / name, written)).rows
        rouge = sorted(row.score for row in rows if row.metric == "rouge")
        assert rouge == pytest.approx(points)
