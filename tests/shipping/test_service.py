"""`load_fix` builds what `fix` tested, with the manual's own lines."""

import json
import runpy
import subprocess
import sys
import types

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from manual_pages import PAGES, code_blocks
from scripted import error, user_text
from shipped import confirmed, conversations, last_text, needing, rewriting, written
from studies import QUEUES, at, edit, read_csv, results_of
from tilted import tilted, tilted_logprobs, tilted_study

import promptdial
from promptdial.core.errors import PromptDialError
from promptdial.shipping.fix_file import FixFile


def manuals_lines(folder, monkeypatch, function, **service):
    """Writes the lines that define the function, with a service for them to import."""
    monkeypatch.setitem(sys.modules, "my_service", types.SimpleNamespace(**service))
    blocks = code_blocks(PAGES["fixing.md"], "python")
    (lines,) = [block for block in blocks if f"def {function}(" in block]
    path = folder / f"served_{function}.py"
    path.write_text(lines)
    return path


def cases_in(folder):
    """Each template with each ticket, and the ticket's queue."""
    tickets = read_csv(folder / "tickets.csv")
    for template in read_csv(folder / "prompts.csv")["prompt"]:
        for ticket, queue in zip(tickets["text"], tickets["answer"]):
            yield template, ticket, queue


def test_its_messages_are_those_that_fix_sent(tmp_path, serve):
    script = needing(lambda body: "Kindly" in last_text(body))
    server = serve(script)
    remedy = {"rewrite": "m", "append": "default", "examples": 2}
    entry = at(server, system="You route.")
    _, file = confirmed(tmp_path, server, remedy, entry, spare=2, quote=True)

    built = []

    def rewrite(messages):
        built.append({"messages": messages})
        return script(built[-1])

    fix = promptdial.load_fix(file, rewrite=rewrite)
    for template, ticket, _ in cases_in(tmp_path):
        if ticket not in file.read_text():
            built.append({"messages": fix.messages(template, {"TEXT": ticket})})
    assert len(built) == 24 + 24 * 3
    assert conversations(built) <= conversations(server.bodies)


def test_a_model_of_the_manuals_lines_gets_the_confirmed_scores(
    tmp_path, serve, monkeypatch
):
    script = needing(lambda body: len(body["messages"]) > 1 and "!" in last_text(body))
    remedy = {"system": "kind", "append": "Now!"}
    study, file = confirmed(tmp_path, serve(script), remedy)
    confirmed_mean = results_of(study, "fix.json")["held_out"]["after"]["mean"]

    def ask(messages):
        return script({"messages": messages})

    path = manuals_lines(tmp_path, monkeypatch, "reply", FIX_FILE=file, ask=ask)
    edit(study, models={"served": {"python": f"{path.name}:reply"}})
    assert set(promptdial.run(study, progress=False).scores["score"]) == {
        confirmed_mean
    }


def test_a_study_and_a_service_calibrate_as_fix_did(tmp_path, serve, monkeypatch):
    server = serve(tilted)
    study = tilted_study(tmp_path, server, scored=3, spare=6, people=24)
    file = promptdial.fix(study, progress=False).file
    confirmed_mean = results_of(study, "fix.json")["held_out"]["after"]["mean"]

    def with_a_fault(body):
        text = user_text(body)
        fails = "desk 002" in text and learnt in text
        return error(400, "no") if fails else tilted(body)

    (calibration,) = json.loads(file.read_text())["remedies"]["calibrate"]["datasets"]
    learnt = calibration["items"][0]["values"]["TEXT"]
    server.reply = with_a_fault
    entry = at(server, scoring="likelihood")
    edit(study, models={"m": entry, "fixed": entry | {"fix": str(file)}})
    results = promptdial.run(study, fresh=True, progress=False)
    means = results.scores.groupby("model")["score"].mean()
    assert means["fixed"] == confirmed_mean == 100
    assert means["m"] < 70
    by_answer = results.answers.groupby("model")["score"].mean()
    assert by_answer["fixed"] == 100 > by_answer["m"]
    assert "A fix learnt from 6 items" in " ".join(results.notes)
    assert results.left_out["could_hide_gap"].tolist() == [True]
    results.save(tmp_path / "saved")
    why = json.loads((tmp_path / "saved/results.json").read_text())["why"]
    assert list(why["models"][0]["unmeasured"].values()) == ["calibrated"]

    calls = []

    def likelihoods(messages, labels, prefill):
        calls.append(prefill)
        logprobs = tilted_logprobs({"messages": messages})
        return [logprobs[label] for label in labels]

    service = {"FIX_FILE": file, "ask": None, "likelihoods": likelihoods}
    lines = runpy.run_path(manuals_lines(tmp_path, monkeypatch, "route", **service))
    for template, ticket, queue in cases_in(tmp_path):
        assert lines["route"](template, ticket) == queue
    assert calls == ["The queue is"] * 24 * (6 + 9)
    with pytest.raises(PromptDialError, match="learnt for a template"):
        lines["fix"].label("Route ticket 1.")
    with pytest.raises(PromptDialError, match="`messages` cannot apply"):
        promptdial.load_fix(file)
    unlisted = promptdial.load_fix(file, logprobs=lambda *_: [float("-inf")] * 3)
    with pytest.raises(PromptDialError, match="listed no label"):
        unlisted.label(template, {"TEXT": ticket})


def down(messages):
    raise ConnectionError


@pytest.mark.parametrize(
    ("each", "rewrite", "sent"),
    [
        ("template", lambda _: "Route {text}.", "Route [TEXT] x."),
        ("template", lambda _: "Route it.", "q? [TEXT] x"),
        ("template", down, "q? [TEXT] x"),
        ("request", lambda _: "<think>Hm.</think> Which queue? ", "Which queue?"),
        ("request", lambda _: "I'm sorry, but I can't help with that.", "q? [TEXT] x"),
        ("request", lambda _: None, "q? [TEXT] x"),
    ],
)
def test_an_unusable_rewrite_leaves_the_users_words(tmp_path, each, rewrite, sent):
    fix = promptdial.load_fix(written(tmp_path, rewriting(each)), rewrite=rewrite)
    messages = fix.messages("q? [TEXT]", {"TEXT": "[TEXT] x"})
    assert messages == [{"role": "user", "content": sent}]


def test_it_never_serves_less_than_was_tested(tmp_path):
    with pytest.raises(PromptDialError, match="as `rewrite`"):
        promptdial.load_fix(written(tmp_path, rewriting()))
    with pytest.raises(PromptDialError, match="cannot apply the remedy prepend"):
        promptdial.load_fix(written(tmp_path, {"prepend": "Hello."}))
    tasks = {"a": {"labels": QUEUES}, "b": {}}
    lines = {"append": {"by_task": {"a": "A.", "b": "B."}}}
    fix = promptdial.load_fix(written(tmp_path, lines, tasks=tasks))
    assert fix.messages("Hi.", task="b")[0]["content"] == "Hi.\n\nB."
    with pytest.raises(PromptDialError, match="say which `task`"):
        fix.messages("Hi.")


@settings(max_examples=20)
@given(st.text(st.characters(codec="utf-8"), min_size=1))
def test_any_text_survives_the_file(tmp_path, text):
    path = written(tmp_path, {"system": {"text": text}})
    digest = FixFile.read(path).digest
    path.write_text(FixFile.read(path).text, "utf-8")
    fix = promptdial.load_fix(path)
    assert fix.messages("Hi.")[0]["content"] == text
    assert fix.digest == digest


def test_it_loads_neither_pandas_nor_the_store(tmp_path):
    path = written(tmp_path, {"system": {"text": "kind"}})
    program = (
        "import json, sys, promptdial\n"
        "promptdial.load_fix(sys.argv[1]).messages('Hi.')\n"
        "print(json.dumps(list(sys.modules)))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, path])
    assert not {"pandas", "scipy", "sqlite3"} & set(json.loads(printed))
