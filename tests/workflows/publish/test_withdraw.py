"""`withdraw`."""

import pytest
from scripted import user_text
from studies import at, biased, cli, read_csv, routing_study, scores_of, write_csv


@pytest.fixture
def source(tmp_path):
    rows = [
        ("id", "style", "routing"),
        ("zq-leaver", "terse", "xylophone desk 77 [TEXT]"),
    ]
    return write_csv(tmp_path / "own.csv", rows)


def judge_reply(body):
    question = user_text(body).replace("score>", "")
    return f"<score>1</score> {question}"


@pytest.fixture
def study(tmp_path, serve, source):
    """The model and the judge echo, so the leaver's words reach every output."""
    echo = serve(lambda body: f"billing {user_text(body)}")
    judge = serve(judge_reply)
    study = routing_study(tmp_path / "study", at(echo), judge=at(judge), private=True)
    cli("import", study, source)
    return study


def files_with_traces(folder, source):
    names = set()
    for path in folder.rglob("*"):
        if path.is_file() and path != source:
            content = path.read_bytes()
            if b"xylophone" in content or b"zq-leaver" in content:
                names.add(path.name)
    return names


def test_it_needs_a_yes_and_a_known_id(study):
    assert "--yes" in cli("withdraw", study, "zq-leaver", expect=2).text
    said = cli("withdraw", study, "zq-leave", "--yes", expect=2).text
    assert "Did you mean 'zq-leaver'" in said


def test_it_erases_the_bytes_everywhere_and_lasts(tmp_path, study, source):
    cli("run", study)
    cli("run", study, "--out", tmp_path / "elsewhere")
    cli("export", study)
    cli("review", study, "--sheet", study.parent / "sheet.csv")
    with_traces = files_with_traces(tmp_path, source)
    assert with_traces >= {"study.sqlite", "scores.csv", "sheet.csv", "prompts.jsonl"}

    assert "own.csv" in cli("withdraw", study, "zq-leaver", "--yes").text
    assert files_with_traces(tmp_path, source) == set()
    assert len(scores_of(study)) == 12
    assert len(read_csv(study.parent / "sheet.csv")) == 12

    cli("import", study, source)
    cli("withdraw", study, "003", "--yes")
    assert "Made 0 calls" in cli("run", study).text
    assert files_with_traces(tmp_path, source) == set()
    assert len(scores_of(study)) == 11


def test_a_baseline_loses_the_person_and_nothing_else(tmp_path, serve):
    server = serve()
    study = routing_study(tmp_path, at(server), items=12)
    baseline = tmp_path / "baseline"
    cli("run", study, "--out", baseline)
    server.reply = biased
    cli("check", study, "--baseline", baseline, expect=1)

    cli("withdraw", study, "002", "--yes")
    assert read_csv(baseline / "scores.csv")["score"].tolist() == [100] * 11
    assert (tmp_path / "results/report.html").exists()
    assert not (baseline / "report.html").exists()
    cli("check", study, "--baseline", baseline, expect=1)
