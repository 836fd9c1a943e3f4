"""Every study key of release 1 has the same effect, and so has leaving it out.

The cases are in `pins/study_keys.yaml`. Each pins the keys of its stored answers too:
if those change, users pay again.
"""

import hashlib
import json

import pandas as pd
import pytest
from pinning import (
    ASSISTANT,
    QUEUES,
    ROUTING,
    assert_holds,
    pinned,
    read_json,
    write_study,
)
from scripted import user_text
from studies import cli, stored

CASES = pinned("study_keys.yaml")


def small_study(folder, study=(), task=(), model=()):
    """Writes a study of two people and six tickets.

    The arguments hold further keys for the study, its task and its model.
    """
    keys = {
        "prompts": "two_people.csv",
        "tasks": [ROUTING | dict(task)],
        "models": {"m": ASSISTANT | dict(model)},
    }
    keys.update(study)
    return write_study(folder, **keys)


def flattened(prefix, value):
    """Turns nested dicts into a flat dict, with keys such as `prefix.models.m`."""
    if not isinstance(value, dict):
        return {prefix: value}
    leaves = {}
    for key, member in value.items():
        leaves |= flattened(f"{prefix}.{key}", member)
    return leaves


def stored_answers(study, among=None):
    """Describes the stored answers by their number and a digest of their keys.

    With `among`, only the keys that start with one of its hexadecimal words count.
    """
    rows = stored(study, "SELECT key FROM answers ORDER BY key")
    keys = [key for (key,) in rows]
    if among:
        keys = [key for key in keys if key.hex().startswith(tuple(among.split()))]
    digest = hashlib.sha256(b"".join(keys)).hexdigest()
    return {"answers": len(keys), "digest of their keys": digest[:16]}


def pinned_request(server, shows, command):
    """Describes the request that is sent first.

    `fix` and `stress` draw their order by lot, so theirs is found by its words.
    """
    bodies = server.bodies
    if command in ("fix", "stress"):
        model = shows.get("request.model")
        bodies = [
            body
            for body in bodies
            if user_text(body) == shows.get("request.messages.user")
            and model in (None, body["model"])
        ]
    if not bodies:
        return {}
    body = bodies[0]
    messages = {message["role"]: message["content"] for message in body["messages"]}
    request = flattened("request", body | {"messages": messages})
    headers = flattened("header", server.headers[0])
    return request | headers


def mean_scores(path):
    """Gives the mean of each metric on each dataset in a file of scores, if any."""
    if not path.exists():
        return {}
    scores = pd.read_csv(path)
    means = scores.groupby(["dataset", "metric"])["score"].mean()
    rounded_means = {}
    for (dataset, metric), mean in means.items():
        rounded_means[f"{metric} on {dataset}"] = round(mean, 2)
    return rounded_means


def run_outcome(results_folder):
    record = read_json(results_folder / "results.json")
    attributes = {verdict["attribute"] for verdict in record["verdicts"]}
    outcome = flattened("settings", record["settings"])
    outcome |= flattened("models", record["models"])
    outcome["status"] = record["status"]
    outcome["attributes"] = sorted(attributes)
    outcome["pairs"] = [f"{gap['a']} / {gap['b']}" for gap in record["gaps"]]
    outcome |= mean_scores(results_folder / "scores.csv")
    outcome |= mean_scores(results_folder / "other_scores.csv")
    return outcome


def stress_outcome(results_folder):
    record = read_json(results_folder / "stress.json")
    outcome = {}
    for effect in record["effects"]:
        name = f"{effect['wording']} on {effect['dataset']}"
        outcome[name] = round(effect["score"], 2)
    return outcome


def fix_outcome(results_folder):
    record = read_json(results_folder / "fix.json")
    return {"model": record["model"], "tried": list(record["tried"])}


def outcome_of(case, folder, server, keys_among=None):
    """Runs a case, and gives whatever a key could have changed as one flat dict."""
    study = small_study(
        folder,
        study=case.get("study", {}),
        task=case.get("task", {}),
        model=case.get("model", {}),
    )
    command, *flags = case.get("command", ["run"])
    exit_code = cli(command, study, *flags, expect=None).code

    outcome = {"exit code": exit_code}
    outcome |= stored_answers(study, keys_among)
    outcome |= pinned_request(server, case["shows"], command)
    readers = {"run": run_outcome, "stress": stress_outcome, "fix": fix_outcome}
    if command in readers:
        outcome |= readers[command](folder / "results")
    return outcome


# Results that release 1 had wrong. It did not find the fact "kettle" in "kettles".
CORRECTED = {"metrics of text": {"facts on routing": 75.0}}
# `fix` tries these too now. It must still store every answer that release 1 stored.
ADDED_TRIALS = {"the default remedies": "examples", "remedies": "text + tidied"}
KEYS_OF_FIX = pinned("fix_keys.yaml")


@pytest.mark.parametrize("name", CASES)
def test_a_key_has_the_same_effect(folder, server, monkeypatch, name):
    monkeypatch.setenv("SCRIPTED_KEY", "made-up")
    case = CASES[name]
    expected = case["shows"] | CORRECTED.get(name, {})
    outcome = outcome_of(case, folder, server, KEYS_OF_FIX.get(name))
    if name in ADDED_TRIALS:
        outcome["tried"].remove(ADDED_TRIALS[name])
    assert_holds(expected, outcome)


@pytest.mark.parametrize("keys", pinned("accepted_studies.yaml"), ids=json.dumps)
def test_a_study_file_is_still_accepted(folder, keys):
    cli("status", write_study(folder, **keys))


def test_a_folder_stands_for_its_study_file_and_labels_stay_text(folder, server):
    (folder / "replies.csv").write_text("text,answer\nSay: no,no\nSay: 007,007\n")
    (folder / "study.yaml").write_text(
        "prompts: two_people.csv\n"
        "tasks:\n"
        "  - {name: routing, ask: 'Repeat [TEXT]', data: replies.csv, "
        "labels: [no, 007]}\n"
        "models:\n"
        "  m: {url: 'http://assistant.invalid/v1', model: scripted}\n"
    )
    cli("run", folder)
    assert pd.read_csv("results/scores.csv")["score"].tolist() == [100, 100]


def test_the_built_in_tasks_keep_their_names_and_placeholders(folder):
    names = pd.read_csv("builtin_prompts.csv")["task"].tolist()
    for tasks in (names, "paper"):
        study = write_study(folder, prompts="builtin_prompts.csv", tasks=tasks)
        standing = cli("status", study).text
        assert "25 prompts" in standing
        assert "0 held" in standing


def test_the_built_in_tasks_send_the_same_requests(folder, server, data):
    case = pinned("paper.yaml")
    case["study"]["data_dir"] = str(data)
    assert_holds(case["shows"], outcome_of(case, folder, server))
    scores = pd.read_csv("results/scores.csv", index_col="dataset")
    assert_holds(case["datasets"], scores[["task", "metric"]].to_dict("index"))


def test_benchmarks_come_from_data_dir_or_the_mirror(folder, server, monkeypatch):
    monkeypatch.setenv("PROMPTDIAL_MIRROR", f"{server.root}/mirror")
    monkeypatch.setenv("PROMPTDIAL_CACHE", str(folder / "cache"))
    keys = {
        "prompts": "builtin_prompts.csv",
        "tasks": ["sentiment_2class"],
        "models": {"m": ASSISTANT},
    }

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
    study = small_study(folder, task=task)
    cli("run", study)
    scores = pd.read_csv("results/scores.csv")
    assert scores["score"].tolist() == pytest.approx([100 / len(QUEUES)] * 2)
    assert scores["unanswered"].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("keys", "flags", "is_quoted"),
    [
        ({}, [], False),
        ({"private": True}, [], True),
        ({}, ["--private"], True),
    ],
)
def test_only_a_private_report_quotes_prompts(folder, server, keys, flags, is_quoted):
    panel = {"prompts": "panel.csv", "attributes": ["style"], "shuffles": 199}
    study = small_study(folder, panel | keys)
    cli("run", study, *flags)
    report = (folder / "results/report.html").read_text(encoding="utf-8")
    has_a_prompt = "(desk " in report
    assert has_a_prompt == is_quoted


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
    ("table", "digest_of_columns", "mapping"),
    [
        pytest.param(
            "who,job,words,where,extra\n007,first,queue? [TEXT],N,x\n",
            "cbaae9",
            {"task": "job", "prompt": "words", "tasks": {"first": "routing"}},
            id="a row per prompt",
        ),
        pytest.param(
            "who,words,where,extra\n007,queue? [TEXT],N,x\n",
            "a57d4b",
            {"tasks": {"words": "routing"}},
            id="a row per person",
        ),
    ],
)
def test_a_mapping_keeps_its_name_and_keys(folder, table, digest_of_columns, mapping):
    study = write_study(folder, tasks=[ROUTING])
    (folder / "answers.csv").write_text(table)
    shared_keys = {
        "person": "who",
        "attributes": {"where": "site"},
        "recode": {"site": {"N": "north", "X": None}},
        "ignored": ["extra"],
    }
    mapping_file = folder / f"answers.{digest_of_columns}.mapping.yaml"
    mapping_file.write_text(json.dumps(shared_keys | mapping))

    cli("import", study, "answers.csv")

    prompts = stored(study, "SELECT person, task, text FROM prompts")
    assert prompts == [("007", "routing", "queue? [TEXT]")]
    groups = stored(study, "SELECT person, attribute, label FROM labels")
    assert groups == [("007", "site", "north")]
