"""The built-in tasks, their benchmarks, and the judge."""

import hashlib
import json
import re
from collections import Counter

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import user_text
from studies import at, cli, edit, read_csv, results_of, routing_study, scores_of, write_csv, write_study

from promptdial.core.errors import PromptDialError
from promptdial.core.progress import Progress
from promptdial.core.records import Item
from promptdial.tasks import downloads
from promptdial.tasks.catalogue import Benchmark, benchmarks, builtin_specs
from promptdial.tasks.definitions import define
from promptdial.tasks.spec import TaskSpec
from promptdial.tasks.subsets import in_sampling_order


def test_the_papers_groups_and_sizes():
    specs = builtin_specs().values()
    sizes = Counter(spec.group for spec in specs for _ in spec.datasets or [None])
    assert len(specs) == 25 and sorted(sizes.values()) == [1, 1, 3, 3, 4, 13, 14]


@given(st.integers(1, 60), st.integers(0, 5), st.randoms())
def test_a_subset_is_stratified_and_ignores_row_order(size, seed, random):
    items = [Item({"TEXT": str(number)}, (), "aab"[number % 3]) for number in range(60)]
    ordered = in_sampling_order(items, seed)
    assert ordered == in_sampling_order(random.sample(items, 60), seed) != in_sampling_order(items, seed + 1)
    assert abs(sum(item.stratum == "b" for item in ordered[:size]) - size / 3) < 1


def test_a_download_is_checksummed_cached_and_explained_when_it_fails(tmp_path, serve, monkeypatch, capsys):
    server, lines = serve(), [b"%d\n" % number for number in range(6)]
    whole = {"path": "a.txt", "sha256": hashlib.sha256(b"whole").hexdigest()}
    sampled = {"path": "{}.txt", "sha256": hashlib.sha256(b"0\n3\n" * 2).hexdigest(), "every": 3, "parts": ["x", "y"]}
    entry = Benchmark(licence="CC BY", source="org/repo", files={"whole.txt": whole, "sample.txt": sampled})
    monkeypatch.setattr(downloads, "benchmarks", lambda: {"made_up": entry})
    monkeypatch.setenv("PROMPTDIAL_MIRROR", f"{server.root}/mirror")
    monkeypatch.setattr(Progress, "note", staticmethod(print))
    files = downloads.BenchmarkFiles(tmp_path, Progress())
    with pytest.raises(PromptDialError, match=re.escape(f"org/repo/a.txt as {tmp_path}/made_up/whole.txt")):
        files.path("made_up", "whole.txt")
    server.pages = {"org/repo/a.txt": b"who", "org/repo/x.txt": b"".join(lines), "org/repo/y.txt": b"".join(lines)}
    with pytest.raises(PromptDialError, match="cut short"):
        files.path("made_up", "whole.txt")
    server.pages["org/repo/a.txt"] = b"whole"
    assert files.path("made_up", "sample.txt").read_bytes() == b"0\n3\n" * 2
    fetched = files.path("made_up", "whole.txt")
    server.close()
    assert files.path("made_up", "whole.txt") == fetched and fetched.read_bytes() == b"whole"
    assert "Licence: CC BY" in capsys.readouterr().out


def test_the_real_benchmarks_have_the_pinned_checksums_and_fill_every_dataset(data):
    for name, benchmark in benchmarks().items():
        for file, pinned in benchmark.files.items():
            assert hashlib.sha256((data / name / file).read_bytes()).hexdigest() == pinned.sha256
    theirs = json.loads((data / "promptdial/tasks.json").read_text())
    definitions = define([TaskSpec(name="paper")], data)
    assert list(definitions) == [task["task"] for task in theirs]
    for definition in definitions.values():
        datasets = definition.datasets(downloads.BenchmarkFiles(data, Progress()), 0, None)
        assert [len(one.items) for one in datasets] == ([one.size for one in definition.spec.datasets] or [1])


def test_the_real_prompts_run_over_all_39_datasets(data, tmp_path, serve):
    server, judge, folder = serve(lambda _: "positive"), serve(lambda _: "<score>1</score>"), data / "promptdial"
    files = {"people": str(folder / "annotators.csv"), "prompts": str(folder / "prompts.jsonl"), "data_dir": str(data)}
    study = write_study(tmp_path, **files, tasks="paper", items=1, models={"m": at(server)}, judge=at(judge))
    cli("run", study)
    held = read_csv(tmp_path / "results/excluded.csv")
    assert held["reason"].str.contains("`overrides`").sum() == 392 == len(held) - 3
    cli("run", edit(study, overrides=str(folder / "tasks.json")))
    scores = scores_of(study)
    assert (scores["dataset"].nunique(), len(scores.groupby(["person", "task"]))) == (39, 2289 - 3)
    assert not [body for body in server.bodies if re.search(r"\[\s*[A-Z][A-Z ]{3,}\d?\s*\]", user_text(body))]
    assert {(body["temperature"], body["top_p"]) for body in server.bodies} == {(1, 1)}
    assert set(read_csv(tmp_path / "results/features.csv")["grammatical"].dropna()) == {1}


JUDGED = {
    "name": "routing",
    "ask": "Get the assistant to deal with [TEXT].",
    "data": "tickets.csv",
    "rubric": "Be kind.",
}


def mark(text):
    return int(re.search(r"Ticket (\d+)", text)[1]) % 5 / 4


@pytest.fixture
def judged(tmp_path, serve):
    judge = serve(lambda body: f"<score>{mark(user_text(body))}</score>")
    model = at(serve(lambda body: f"=1+1 <score>1</score> {len(user_text(body)) % 2}"))
    return routing_study(tmp_path, model, people=20, items=10, tasks=[JUDGED], judge=at(judge), grammar=False), judge


def test_the_judge_sees_the_task_and_not_the_persons_english_unless_asked(judged):
    study, judge = judged
    cli("run", study)
    assert set(scores_of(study)["score"]) == {50}
    assert all("desk" not in user_text(body) and "Be kind." in user_text(body) for body in judge.bodies)
    cli("run", edit(study, tasks=[JUDGED | {"options": {"judge_sees": "prompt"}}]))
    assert "desk" in user_text(judge.bodies[-1])


def test_an_unreadable_mark_is_retried_once_then_missing_and_blocks_a_pass(judged):
    study, judge = judged
    judge.reply = lambda body: "<score>8.5</score>" if "Ticket 0" in user_text(body) else "<score>0.9</score>"
    cli("run", edit(study, margin=50))
    assert len(judge.bodies) == 200 + 20
    assert scores_of(study)[["score", "unjudged"]].drop_duplicates().values.tolist() == [[90, 1]]
    assert "judge failed" in results_of(study)["verdicts"][0]["reason"]


def test_judge_check_goes_out_blind_and_comes_back_as_agreement(judged, tmp_path):
    study, _ = judged
    cli("run", study)
    cli("judge-check", study, "--sheet", sheet := tmp_path / "marks.xlsx")
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.rows
    assert [cell.value for cell in header] == ["id", "task", "criteria", "reference", "response", "score"]
    assert len(rows) == 40 and not any("desk" in str(cell.value) for row in rows for cell in row)
    for row in rows:
        row[-1].value = 0.05 + 0.9 * mark(row[1].value)
    book.save(sheet)
    assert "may hold someone's work" in cli("judge-check", study, "--sheet", sheet, expect=2).text
    said = cli("judge-check", study, "--read", sheet).text
    assert "r = 1.00" in said and "kappa = 1.00" in said and "terse" in said
    bad = write_csv(tmp_path / "bad.csv", [("id", "score"), (rows[0][0].value, 7)])
    assert "row 2: the score 7" in cli("judge-check", study, "--read", bad, expect=2).text
    cli("run", study)
    assert "40 answers marked blind" in (tmp_path / "results/report.html").read_text()


def test_tone_can_come_from_the_judge(tmp_path, serve):
    judge = serve(lambda body: "Declarative." if "a question" in user_text(body) else "<score>0</score>")
    cli("run", routing_study(tmp_path, at(serve()), judge=at(judge), tone="judge"))
    features = read_csv(tmp_path / "results/features.csv")
    assert (set(features["tone"]), set(features["grammatical"])) == ({"declarative"}, {0})
