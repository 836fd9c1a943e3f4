"""Other tools' logs, checked against the totals that the tools wrote in them."""

import json
import shutil
import zipfile as deflating
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import promptdial
from promptdial.core import limits
from promptdial.core.errors import PromptDialError
from promptdial.importers.eval_logs import Authorship
from promptdial.importers.inspect_archives import zipfile
from promptdial.importers.scores import ScoreLayout, read_scores

LOGS = Path(__file__).parent / "logs"


def read(path, *metrics, field=None, pattern=None):
    return read_scores(
        path, ScoreLayout(metric=metrics, authorship=Authorship(field, pattern))
    )


def by_person(imported):
    return dict(zip(imported.rows["person"], imported.rows["score"]))


def blocking(imported):
    return [str(each) for each in imported.omissions if each.could_hide_gap]


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: json.loads(archive.read(name)) for name in archive.namelist()}


def write_archive(path, contents):
    """As Inspect's earlier versions pack one."""
    with deflating.ZipFile(path, "w", deflating.ZIP_DEFLATED) as archive:
        for name, value in contents.items():
            archive.writestr(name, json.dumps(value))
    return path


def inspects_total(path, name="match"):
    scores = members(path)["header.json"]["results"]["scores"]
    (score,) = [each for each in scores if each["name"] == name]
    return 100 * next(iter(score["metrics"].values()))["value"]


def write_json(path, value):
    path.write_text(json.dumps(value))
    return path


def routing():
    return json.loads((LOGS / "routing.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("metric", ["match", "brief"])
def test_each_persons_eval_file_gives_inspects_own_total(metric):
    imported = read(LOGS / "each", metric, field="author")

    totals = {
        person: inspects_total(LOGS / "each" / f"{person}.eval", metric)
        for person in ("p1", "p2")
    }
    assert by_person(imported) == pytest.approx(totals)
    assert imported.rows["n"].tolist() == [4, 4]
    (others,) = imported.omissions
    assert "remark" in others.what
    assert not others.could_hide_gap


def test_several_scorers_need_a_choice_of_one_that_gives_numbers():
    with pytest.raises(PromptDialError, match=r"several metrics \(brief, match\)"):
        read(LOGS / "each", field="author")
    with pytest.raises(PromptDialError, match="'fine' is not a number"):
        read(LOGS / "each", "remark", field="author")


def test_a_deflated_archive_reads_the_same(tmp_path):
    original = LOGS / "each" / "p1.eval"
    older = write_archive(tmp_path / "older.eval", members(original))

    assert by_person(read(older, "match", field="author")) == {"p1": 87.5}


def test_an_errored_sample_is_missing_and_blocks_a_pass():
    imported = read(LOGS / "errors.eval", field="author")

    rows = imported.rows
    overall = (rows["score"] * rows["n"]).sum() / rows["n"].sum()
    assert overall == pytest.approx(inspects_total(LOGS / "errors.eval"))
    (omission,) = blocking(imported)
    assert "1 sample of 1 person" in omission
    assert "p2" not in omission


def test_epochs_are_averaged_whatever_the_reducer():
    imported = read(LOGS / "best_epoch.eval", field="author")

    assert by_person(imported) == {"p1": 87.5, "p2": 37.5}
    assert any("totals take max" in note for note in imported.notes)


def test_a_retry_takes_the_place_of_the_run_that_failed():
    imported = read(LOGS / "retried", field="author")

    assert by_person(imported) == {"p1": 75, "p2": 25}
    assert [each.what for each in imported.omissions] == ["1 unfinished run"]
    assert not blocking(imported)


def test_an_unfinished_run_that_nothing_makes_up_for_is_refused(tmp_path):
    shutil.copy(LOGS / "each" / "p1.eval", tmp_path)
    contents = members(LOGS / "each" / "p2.eval")
    del contents["header.json"]
    write_archive(tmp_path / "p2.eval", contents)
    with pytest.raises(PromptDialError, match=r"p2\.eval is of a run .* 'started'"):
        read(tmp_path, "match", field="author")
    with pytest.raises(PromptDialError, match="ended as 'error'"):
        read(LOGS / "retried" / "first.eval", field="author")


@pytest.mark.parametrize(
    "change",
    [
        {"scores": None},
        {"scores": {"match": {"value": float("nan")}}},
        {"scores": {"style": {"value": {"brief": 1}}}},
        {"invalidation": {"author": "someone"}},
        None,
    ],
)
def test_any_sample_without_a_usable_score_blocks_a_pass(tmp_path, change):
    shutil.copy(LOGS / "each" / "p1.eval", tmp_path)
    contents = members(LOGS / "each" / "p2.eval")
    sample = contents.pop("samples/p2-3_epoch_1.json")
    if change:
        contents["samples/p2-3_epoch_1.json"] = sample | change
    write_archive(tmp_path / "p2.eval", contents)

    (omission,) = blocking(read(tmp_path, "match", field="author"))

    assert "left out 1 sample" in omission


def test_a_log_without_samples_or_authors_says_what_to_do():
    with pytest.raises(PromptDialError, match="--no-log-samples"):
        read(LOGS / "no_samples.eval", field="author")
    with pytest.raises(PromptDialError, match="nothing in the field 'writer'"):
        read(LOGS / "errors.eval", field="writer")


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_LOG_BYTES", 1000)
    with pytest.raises(PromptDialError, match="over the limit"):
        read(LOGS / "errors.eval", field="author")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.floats(0, 1, exclude_max=True), st.binary(max_size=3))
def test_a_damaged_archive_is_refused_or_loses_nothing_silently(
    tmp_path_factory, share, junk
):
    content = (LOGS / "retried" / "second.eval").read_bytes()
    place = int(share * len(content))
    rest = content[place + len(junk) :] if junk else b""
    path = tmp_path_factory.mktemp("damaged") / "log.eval"
    path.write_bytes(content[:place] + junk + rest)
    try:
        imported = read(path, field="author")
    except PromptDialError as error:
        assert "log.eval" in str(error)
    else:
        assert by_person(imported) == {"p1": 75, "p2": 25} or blocking(imported)


def test_other_files_in_a_folder_are_counted(tmp_path):
    shutil.copy(LOGS / "each" / "p1.eval", tmp_path)
    (tmp_path / "._p1.eval").write_bytes(b"\0\5")
    (tmp_path / "notes_on_p1.txt").write_text("Notes")
    write_json(tmp_path / "eval-set.json", {"tasks": []})
    imported = read(tmp_path, "match", field="author")
    assert imported.omissions[0].what == "2 files (.json, .txt)"
    assert not blocking(imported)

    (tmp_path / "samples_qa_p2.jsonl").touch()
    assert "1 file (.jsonl)" in blocking(read(tmp_path, "match", field="author"))[0]


@pytest.mark.parametrize("name", ["routing.json", "routing.jsonl"])
def test_promptfoos_totals_less_its_errors_and_unchecked_tests(name):
    imported = read(LOGS / name)

    expected = {}
    for prompt in routing()["results"]["prompts"]:
        totals = prompt["metrics"]
        unchecked = 2  # one test, run twice, which promptfoo scores 1
        checked = totals["testPassCount"] + totals["testFailCount"] - unchecked
        points = 100 * (totals["score"] - unchecked) / checked
        expected[prompt["label"], prompt["provider"]] = points
    scores = imported.rows.set_index(["person", "model"])["score"]
    assert scores.to_dict() == pytest.approx(expected)
    (error,) = blocking(imported)
    assert "2 samples of 1 person, as they ended in an error" in error
    assert any("no assertions" in each.reason for each in imported.omissions)
    assert "'prompt.label' was taken for the person" in imported.notes[0]


def test_promptfoos_thresholds_and_named_scores():
    def of_p2(metric):
        rows = read(LOGS / "routing.json", metric).rows
        return rows.set_index(["person", "model"])["score"]["p2", "echo"]

    assert of_p2("pass") == 50  # 0.25 meets its threshold, and 0.5 without one fails
    assert of_p2("queue") == 75  # half of one test's assertions, and all of another's


def test_people_in_promptfoos_tests_make_each_prompt_a_system():
    with pytest.raises(PromptDialError, match="--person-field author"):
        read(LOGS / "authors.json")

    rows = read(LOGS / "authors.json", field="author").rows
    assert set(rows["model"]) == {"echo (Answer {{q}})", "echo (kind)"}
    assert rows.groupby("person")["score"].mean().to_dict() == {"p1": 100, "p2": 50}
    assert "kind" in by_person(read(LOGS / "authors.json", field="prompt.label"))


def test_a_pattern_is_sought_in_a_prompts_label():
    rows = read(LOGS / "bare.json", pattern="{task}{person}").rows

    assert rows[["person", "task"]].values.tolist() == [["0", "p"], ["1", "p"]]


def test_a_failed_grader_and_a_missing_result_block_a_pass(tmp_path):
    document = routing()
    results = document["results"]["results"]
    results[:] = [each for each in results if each["provider"]["id"] == "echo"]
    assert not blocking(read(write_json(tmp_path / "whole.json", document)))

    results[0]["gradingResult"]["componentResults"][0]["metadata"] = {
        "graderError": True
    }
    del results[1]
    grader, absent = blocking(read(write_json(tmp_path / "cut.json", document)))
    assert "the model that grades them" in grader
    assert "only for other people" in absent


def test_providers_that_share_a_name_are_not_pooled(tmp_path):
    document = routing()
    for result in document["results"]["results"]:
        result["provider"] = {"id": "echo"}
    with pytest.raises(PromptDialError, match="`label` of its own"):
        read(write_json(tmp_path / "results.json", document))


def test_promptfoos_csv_is_refused_for_its_json():
    with pytest.raises(PromptDialError, match="promptfoo export"):
        read(LOGS / "routing.csv")


def test_lm_evals_other_filters_and_metrics_are_accounted_for(tmp_path):
    def write(task, person, **values):
        samples = [
            {"doc_id": 0, "doc": {}, "filter": name, "metrics": list(values)} | values
            for name in ("strict", "loose")
        ]
        lines = "\n".join(map(json.dumps, samples))
        (tmp_path / f"samples_{task}_{person}.jsonl").write_text(lines)

    write("sums", "p1", acc=1, mcc=[1, 1])
    write("sums", "p2", acc=0, mcc=[1, 0])
    imported = read(tmp_path, "acc,strict", pattern="{task}_{person}")
    assert by_person(imported) == {"p1": 100, "p2": 0}
    (others,) = imported.omissions
    assert others.what == "the scores by acc,loose, mcc,loose, mcc,strict"

    write("squad", "p1", f1=[{"id": 1}, {"id": 1}])
    (task,) = blocking(read(tmp_path, "acc,strict", pattern="{task}_{person}"))
    assert "all of squad" in task


def test_pythons_analyze_reads_both_tools_logs():
    of_inspect = promptdial.analyze(
        LOGS / "each", person_field="author", metric="match"
    )
    of_promptfoo = promptdial.analyze(str(LOGS / "bare.json"))

    assert of_inspect.scores["score"].tolist() == [87.5, 37.5]
    assert of_promptfoo.scores["score"].tolist() == pytest.approx([100 / 3, 200 / 3])


def test_errors_that_hide_one_groups_bad_service_withhold_the_pass(tmp_path):
    people = pd.DataFrame({"person": range(120), "team": ["a", "b"] * 60})
    results = [
        {
            "promptIdx": person,
            "testIdx": test,
            "prompt": {"label": str(person)},
            "provider": {"id": "model"},
            "score": 0.8 + 0.001 * (person % 7),
            "success": True,
            "failureReason": 0,
        }
        for person in range(120)
        for test in range(10)
    ]

    def verdict():
        path = write_json(tmp_path / "results.json", {"results": results})
        return promptdial.analyze(path, people, shuffles=999).verdicts["verdict"].item()

    assert verdict() == "within_margin"
    error = {"score": 0, "success": False, "failureReason": 2}
    results[0].update(error)  # a tenth of one in 60 people is 0.17 points
    assert verdict() == "within_margin"
    results[1].update(error)
    assert verdict() == "inconclusive"
    for result in results:
        if result["promptIdx"] % 2 and result["testIdx"]:
            result.update(error)
    assert verdict() == "inconclusive"
