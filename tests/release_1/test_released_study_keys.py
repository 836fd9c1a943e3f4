"""Every study key of release 1 is still taken and has the same effect, and so has leaving it out.

The cases are in `pins/study_keys.yaml`. Each pins the keys of its stored answers too: if those change, users pay again.
"""

import hashlib
import json

import pandas as pd
import pytest
from pinning import ASSISTANT, QUEUES, ROUTING, assert_holds, pinned, read_json, write_study
from studies import cli, stored

CASES = pinned("study_keys.yaml")


def small_study(folder, study=None, task=None, model=None):
    """Writes a study of two people and six tickets, with further keys for the study, its task and its model."""
    usual = {
        "prompts": "two_people.csv",
        "tasks": [ROUTING | (task or {})],
        "models": {"m": ASSISTANT | (model or {})},
    }
    return write_study(folder, **usual | (study or {}))


def flattened(prefix, value):
    if not isinstance(value, dict):
        return {prefix: value}
    leaves = {}
    for key, member in value.items():
        leaves |= flattened(f"{prefix}.{key}", member)
    return leaves


def stored_answers(study):
    keys = [key for (key,) in stored(study, "SELECT key FROM answers ORDER BY key")]
    return {"answers": len(keys), "digest of their keys": hashlib.sha256(b"".join(keys)).hexdigest()[:16]}


def first_request(server):
    """Describes the request that is sent first, and alone."""
    if not server.bodies:
        return {}
    body = server.bodies[0]
    messages = {message["role"]: message["content"] for message in body["messages"]}
    return flattened("request", body | {"messages": messages}) | flattened("header", server.headers[0])


def run_results(results):
    record = read_json(results / "results.json")
    seen = flattened("settings", record["settings"]) | flattened("models", record["models"])
    seen["status"] = record["status"]
    seen["attributes"] = sorted({verdict["attribute"] for verdict in record["verdicts"]})
    seen["pairs"] = [f"{gap['a']} / {gap['b']}" for gap in record["gaps"]]
    for name in ("scores.csv", "other_scores.csv"):
        if (results / name).exists():
            means = pd.read_csv(results / name).groupby(["dataset", "metric"])["score"].mean()
            for (dataset, metric), mean in means.items():
                seen[f"{metric} on {dataset}"] = round(mean, 2)
    return seen


def stress_results(results):
    effects = read_json(results / "stress.json")["effects"]
    return {f"{effect['wording']} on {effect['dataset']}": round(effect["score"], 2) for effect in effects}


def fix_results(results):
    record = read_json(results / "fix.json")
    return {"model": record["model"], "tried": list(record["tried"])}


def outcome_of(case, folder, server):
    """Runs a case, and gives whatever a key could have changed as one flat dict."""
    study = small_study(folder, case.get("study"), case.get("task"), case.get("model"))
    command, *flags = case.get("command", ["run"])
    exit_code = cli(command, study, *flags, expect=None).code
    seen = {"exit code": exit_code} | stored_answers(study) | first_request(server)
    readers = {"run": run_results, "stress": stress_results, "fix": fix_results}
    if command in readers:
        seen |= readers[command](folder / "results")
    return seen


@pytest.mark.parametrize("name", CASES)
def test_a_key_has_the_same_effect(folder, server, monkeypatch, name):
    monkeypatch.setenv("SCRIPTED_KEY", "made-up")
    assert_holds(CASES[name]["shows"], outcome_of(CASES[name], folder, server))


@pytest.mark.parametrize("keys", pinned("accepted_studies.yaml"), ids=json.dumps)
def test_a_study_file_is_still_accepted(folder, keys):
    cli("status", write_study(folder, **keys))


def test_a_folder_stands_for_its_study_file_and_labels_stay_text(folder, server):
    (folder / "replies.csv").write_text("text,answer\nSay: no,no\nSay: 007,007\n")
    (folder / "study.yaml").write_text(
        "prompts: two_people.csv\n"
        "tasks:\n"
        "  - {name: routing, ask: 'Repeat [TEXT]', data: replies.csv, labels: [no, 007]}\n"
        "models:\n"
        "  m: {url: 'http://assistant.invalid/v1', model: scripted}\n"
    )
    cli("run", folder)
    assert pd.read_csv("results/scores.csv")["score"].tolist() == [100, 100]


def test_each_built_in_task_keeps_its_name_and_takes_the_same_prompts(folder):
    names = pd.read_csv("builtin_prompts.csv")["task"].tolist()
    for tasks in (names, "paper"):
        standing = cli("status", write_study(folder, prompts="builtin_prompts.csv", tasks=tasks)).text
        assert "25 prompts" in standing
        assert "0 held" in standing


def test_the_built_in_tasks_send_the_same_requests(folder, server, data):
    case = pinned("paper.yaml")
    case["study"]["data_dir"] = str(data)
    assert_holds(case["shows"], outcome_of(case, folder, server))
    scores = pd.read_csv("results/scores.csv", index_col="dataset")
    assert_holds(case["datasets"], scores[["task", "metric"]].to_dict("index"))


def test_benchmarks_come_from_data_dir_or_else_from_the_mirror(folder, server, monkeypatch):
    monkeypatch.setenv("PROMPTDIAL_MIRROR", f"{server.root}/mirror")
    monkeypatch.setenv("PROMPTDIAL_CACHE", str(folder / "cache"))
    keys = {"prompts": "builtin_prompts.csv", "tasks": ["sentiment_2class"], "models": {"m": ASSISTANT}}

    complaint = cli("run", write_study(folder, **keys), expect=2).text
    assert f"{server.root}/mirror/" in complaint
    assert str(folder / "cache") in complaint

    (folder / "copies/sst").mkdir(parents=True)
    (folder / "copies/sst/sst_test.txt").write_text("__label__5\tSay: positive\n")
    cli("run", write_study(folder, data_dir="copies", **keys))
    assert pd.read_csv("results/scores.csv")["score"].tolist() == [100]


def test_aliases_and_not_labels_change_how_a_reply_is_read(folder, server):
    server.reply = lambda body: "Free shipping aside, this one is for refunds."
    task = {"aliases": {"returns": ["refunds"]}, "not_labels": ["free shipping"]}
    cli("run", small_study(folder, task=task))
    scores = pd.read_csv("results/scores.csv")
    assert scores["score"].tolist() == pytest.approx([100 / len(QUEUES)] * 2)
    assert scores["unanswered"].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("keys", "flags", "is_quoted"), [({}, [], False), ({"private": True}, [], True), ({}, ["--private"], True)]
)
def test_only_a_private_report_quotes_prompts(folder, server, keys, flags, is_quoted):
    study = small_study(folder, {"prompts": "panel.csv", "attributes": ["style"], "shuffles": 199} | keys)
    cli("run", study, *flags)
    assert ("(desk " in (folder / "results/report.html").read_text(encoding="utf-8")) == is_quoted


def test_the_notice_is_shown(folder, server):
    cli("run", small_study(folder, {"notice": "Only a rehearsal."}))
    assert "Only a rehearsal." in read_json(folder / "results/results.json")["notes"]


@pytest.mark.parametrize(("keys", "target"), [({}, 15), ({"target": 4}, 4)])
def test_the_target_is_what_status_counts_towards(folder, keys, target):
    study = write_study(folder, prompts="panel.csv", tasks=[ROUTING], **keys)
    assert f"to recruit for {target}" in cli("status", study).text


@pytest.mark.parametrize(("keys", "answers"), [({}, 12), ({"put_back": False}, 6)])
def test_rejected_prompts_are_run_unless_put_back_is_off(folder, server, keys, answers):
    study = small_study(folder, keys)
    cli("review", study, "--sheet", "review.csv", "--no-samples")
    sheet = pd.read_csv("review.csv").assign(decision=["accept", "reject"])
    sheet.to_csv("decisions.csv", index=False)
    cli("review", study, "--read", "decisions.csv")
    cli("run", study)
    assert len(server.bodies) == answers


@pytest.mark.parametrize(
    ("table", "mapping"),
    [
        (
            "who,job,words,where,extra\n007,first,queue? [TEXT],N,x\n",
            {"task": "job", "prompt": "words", "tasks": {"first": "routing"}},
        ),
        ("who,words,where,extra\n007,queue? [TEXT],N,x\n", {"tasks": {"words": "routing"}}),
    ],
    ids=["a row per prompt", "a row per person"],
)
def test_an_import_mapping_keeps_its_name_and_its_keys(folder, table, mapping):
    study = write_study(folder, tasks=[ROUTING])
    (folder / "answers.csv").write_text(table)
    shared_keys = {
        "person": "who",
        "attributes": {"where": "site"},
        "recode": {"site": {"N": "north", "X": None}},
        "ignored": ["extra"],
    }
    digest_of_columns = "cbaae9" if "task" in mapping else "a57d4b"
    (folder / f"answers.{digest_of_columns}.mapping.yaml").write_text(json.dumps(shared_keys | mapping))

    cli("import", study, "answers.csv")

    assert stored(study, "SELECT person, task, text FROM prompts") == [("007", "routing", "queue? [TEXT]")]
    assert stored(study, "SELECT person, attribute, label FROM labels") == [("007", "site", "north")]
