"""The file of a confirmed fix, and a study that names it."""

import json
import re
import shutil

import pytest
from scripted import error, system_text
from shipped import (
    LINE,
    confirmed,
    conversations,
    is_a_rewrite,
    last_text,
    naming,
    needing,
    rewriting,
    written,
)
from studies import (
    ROUTING,
    at,
    cli,
    desk,
    edit,
    read_csv,
    results_of,
    routing_study,
    scores_of,
    write_csv,
    write_study,
)

import promptdial
from promptdial.core import limits
from promptdial.core.errors import PromptDialError
from promptdial.core.progress import Progress

KIND = {"system": {"text": "kind"}}


def is_kind(body):
    return system_text(body) == "kind"


def is_rewritten(body):
    return last_text(body).startswith("Kindly")


def run(study, **options):
    return promptdial.run(study, progress=False, **options)


def test_every_command_sees_the_system_that_was_tested(tmp_path, serve):
    server = serve(needing(lambda body: is_kind(body) and is_rewritten(body)))
    (tmp_path / "system.txt").write_text("kind\n")
    remedy = {"system": "system.txt", "append": "default", "rewrite": "m"}
    study, file = confirmed(tmp_path, server, remedy)
    tested = conversations(filter(system_text, server.bodies))

    text = file.read_text()
    assert json.loads(text)["remedies"]["append"] == {"by_task": {"routing": LINE}}
    assert not re.search(r"desk|system\.txt|127\.0|" + tmp_path.name, text)
    name = f"fixes/{file.name}"
    assert results_of(study, "fix.json")["file"] == name
    assert f"fix: results/{name}" in (tmp_path / "results/fix.html").read_text()

    (tmp_path / "system.txt").unlink()
    study.with_suffix(".sqlite").unlink()
    server.bodies.clear()
    naming(edit(study, remedies={}), file)
    assert promptdial.plan(study).calls == 24 + 24 * 3
    assert "rewriting for m: 0 of 24" in cli("status", study).text
    assert server.bodies == []

    assert set(run(study).scores["score"]) == {100}
    assert conversations(server.bodies) == tested
    assert len(server.bodies) == 24 + 24 * 3
    assert promptdial.plan(study).calls == 0
    facts = results_of(study)["models"]["m"]
    assert facts["fix"] == file.name
    assert file.stem.endswith(facts["fix_digest"])
    cli("answers", study, "--out", tmp_path / "answers.csv")
    requests = read_csv(tmp_path / "answers.csv")["request"]
    assert all("Kindly" in request and LINE in request for request in requests)
    cli("export", study, "--out", tmp_path / "export")
    assert facts["fix_digest"] in (tmp_path / "export/methods.md").read_text()

    promptdial.check(study, progress=False)
    assert len(server.bodies) == 2 * (24 + 24 * 3)


def test_files_are_kept_and_only_a_confirmed_one_is_named(tmp_path, serve):
    study, file = confirmed(tmp_path, serve(needing(is_kind)), {"system": "kind"})
    said = cli("fix", study).text
    assert f"fixes/{file.name}" in said
    assert list(file.parent.iterdir()) == [file]

    edited = file.read_text().replace('"kind"', '"kinder"')
    file.write_text(edited)
    again = promptdial.fix(study, progress=False).file
    assert again.name == f"{file.stem}-2.json"

    edit(study, remedies={"idle": {"append": "Thanks."}})
    results = promptdial.fix(study, progress=False)
    assert results.file is None
    assert results_of(study, "fix.json")["file"] is None
    assert "comes from earlier tests" in " ".join(results.notes)
    assert file.read_text() == edited
    assert again.exists()


def test_a_further_fix_builds_on_the_file(tmp_path, serve):
    server = serve(needing(lambda body: is_kind(body) and is_rewritten(body)))
    entry = at(server, fix=str(written(tmp_path, rewriting())))
    _, file = confirmed(tmp_path, server, {"system": "kind"}, entry)
    assert list(json.loads(file.read_text())["remedies"]) == ["system", "rewrite"]
    asked = [body for body in server.bodies if not is_a_rewrite(body)]
    assert {last_text(body).count("Kindly") for body in asked} == {1}


def test_a_baseline_is_scored_again_without_the_examples(tmp_path, serve):
    server = serve(needing(lambda body: len(body["messages"]) > 1))
    study = routing_study(tmp_path, at(server), people=10, items=6)
    run(study)
    baseline = shutil.copytree(tmp_path / "results", tmp_path / "baseline")
    ticket = "Ticket 5 is about returns."
    example = {"request": ticket, "reply": "returns", "values": {"TEXT": ticket}}
    of_routing = {"task": "routing", "dataset": "routing", "examples": [example]}
    file = written(tmp_path, {"examples": {"as_turns": True, "datasets": [of_routing]}})
    naming(study, file)

    checked = promptdial.check(study, baseline=baseline, progress=False)
    assert checked.exit_code != 1, checked
    assert set(scores_of(study)["n"]) == {5}
    assert set(scores_of(study)["score"]) == {100}

    study.with_suffix(".sqlite").unlink()
    with pytest.raises(PromptDialError, match="that a fix has learnt from"):
        promptdial.check(study, baseline=baseline, progress=False)


def test_a_failed_rewrite_blocks_a_pass_until_it_is_asked_again(tmp_path, serve):
    working = needing(lambda body: True)

    def reply(body):
        return (
            error(400, "no")
            if is_a_rewrite(body) and desk(body) == 3
            else working(body)
        )

    server = serve(reply)
    entry = at(server, fix=str(written(tmp_path, rewriting())))
    study = routing_study(tmp_path, entry, items=3, margin=60)
    assert run(study).left_out["could_hide_gap"].tolist() == [True]
    assert results_of(study)["verdicts"][0]["verdict"] != "within_margin"
    server.reply = working
    assert run(study).left_out.empty
    assert results_of(study)["verdicts"][0]["verdict"] == "within_margin"


def test_the_whole_cost_is_agreed_before_the_first_rewrite(
    tmp_path, serve, monkeypatch
):
    questions = []
    monkeypatch.setattr(Progress, "confirm", lambda _, text: questions.append(text))
    server = serve()
    entry = at(server, fix=str(written(tmp_path, rewriting())))
    with pytest.raises(PromptDialError, match="Nothing was sent"):
        run(routing_study(tmp_path, entry, people=10, items=3))
    assert questions == ["Make up to 40 calls?"]
    assert server.bodies == []


def test_a_switch_asks_the_other_entry_under_the_first_name(tmp_path, serve):
    server = serve(needing(lambda body: body["model"] == "large"))
    models = {"m": at(server), "big": at(server, model="large")}
    study, file = confirmed(tmp_path, server, {"model": "big"}, models=models)
    assert promptdial.load_fix(file).model == "large"
    results = run(naming(study, file))
    assert set(results.scores["score"]) == {100}
    assert results_of(study)["models"]["m"]["model"] == "large"
    assert "was confirmed on" not in " ".join(results.notes)


def test_wordings_are_rewritten_as_tested_and_afresh_with_the_model(tmp_path):
    sent = []

    def reply(messages):
        sent.append(json.dumps(messages))
        text = messages[-1]["content"]
        if len(messages) > 1:
            return text.replace("slips", "mended")
        return "0" if "slips" in text else str(1000 + int(text.split()[-1]))

    rows = [(f"plain {n}", f"slips {n}", 1000 + n) for n in range(16)]
    pairs = write_csv(tmp_path / "pairs.csv", [("plain", "slips", "answer"), *rows])
    study = {"stress": {"pairs": str(pairs)}, "models": {"m": reply}, "shuffles": 199}
    options = {"out": tmp_path / "out", "progress": False}
    assert promptdial.stress(study, **options).finding == "sensitive"
    baseline = shutil.copytree(tmp_path / "out", tmp_path / "baseline")
    file = promptdial.fix(
        study | {"remedies": {"it": {"rewrite": "m"}}}, **options
    ).file
    tested = set(sent)

    study["models"] = {"m": {"python": reply, "fix": str(file)}}
    for fresh, calls in [(True, 64), (False, 0)]:
        sent.clear()
        assert promptdial.plan(study, out=options["out"]).calls == 0 or fresh
        results = promptdial.stress(study, fresh=fresh, **options)
        assert results.finding != "sensitive"
        assert len(sent) == calls
        assert set(sent) <= tested
    assert promptdial.check(study, baseline=baseline, **options).exit_code != 1
    assert len(sent) == 64


def test_it_says_what_differs_from_the_test(tmp_path, serve):
    server = serve()
    remedies = KIND | {"append": {"by_task": {"other": "Be brief."}}}
    confirmed_on = {"model": {"name": "m", "identity": "another"}}
    file = written(tmp_path, remedies, confirmed_on=confirmed_on, tasks={"other": {}})
    study = routing_study(tmp_path, at(server, fix=file.name, system="own"), 2, 3)
    notes = " ".join(run(study).notes)
    assert "'m' is another model" in notes
    assert "Its own `system` is not used" in notes
    assert "does not cover routing" in notes
    assert {system_text(body) for body in server.bodies} == {"kind"}
    assert "brief" not in last_text(server.bodies[0])

    file.write_text(file.read_text().replace("kind", "system.txt"))
    run(study)
    assert system_text(server.bodies[-1]) == "system.txt"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "There is no fix at"),
        ('{"promptdial_fix": 1,\n', "line 2 is not valid JSON"),
        ("[" * 99 + "]" * 99, "nests over"),
        ('{"headline": "fix.json"}', "is not the file of a fix"),
        (" " * 2000, "MB"),
        ({"promptdial_fix": 2, "news": 1}, "Upgrade PromptDial"),
        ({"remedies": {"sistem": {}}}, "Did you mean 'system'"),
        ({"remedies": {"system": "kind"}}, "`system`: expected keys"),
        ({"remedies": rewriting(writer="w")}, "'w', which the study lacks"),
        ({"tasks": {"routing": {"labels": ["a", "b"]}}}, "with the labels a, b"),
    ],
    ids=range(10),
)
def test_a_bad_file_stops_it_before_any_call(
    tmp_path, serve, monkeypatch, content, message
):
    monkeypatch.setattr(limits, "FIX_BYTES", 1000)
    server = serve()
    study = routing_study(tmp_path, at(server, fix="mended.json"), people=2)
    if isinstance(content, dict):
        written(tmp_path, **{"remedies": KIND} | content)
    elif content:
        (tmp_path / "mended.json").write_text(content)
    with pytest.raises(PromptDialError, match=message) as raised:
        run(study)
    assert "mended.json" in str(raised.value)
    assert server.bodies == []


def test_only_a_model_that_can_take_it_may_name_it(tmp_path, serve):
    file = written(tmp_path, KIND)
    (tmp_path / "bot.py").write_text("def reply(text): return 'billing'")
    study = routing_study(tmp_path, {"python": "bot.py:reply", "fix": file.name}, 2)
    assert "a system prompt cannot reach 'm'" in cli("run", study, expect=2).text
    write_study(tmp_path, tasks=[ROUTING], judge=at(serve(), fix=file.name))
    assert "Remove it from `judge`" in cli("plan", study, expect=2).text


def test_wordings_are_compared_with_a_baseline_on_the_remaining_items(tmp_path):
    def reply(text):
        *examples, request = text.split("\n\n")
        is_lost = "slips" in request and not examples
        return "0" if is_lost else str(1000 + int(request.split()[-1]))

    rows = [(f"plain {n}", f"slips {n}", 1000 + n) for n in range(20)]
    pairs = write_csv(tmp_path / "pairs.csv", [("plain", "slips", "answer"), *rows])
    study = {"stress": {"pairs": str(pairs)}, "models": {"m": reply}, "shuffles": 199}
    options = {"out": tmp_path / "out", "progress": False}
    promptdial.stress(study, **options)
    baseline = shutil.copytree(tmp_path / "out", tmp_path / "baseline")
    file = promptdial.fix(study | {"remedies": {"it": {"examples": 2}}}, **options).file

    study["models"] = {"m": {"python": reply, "fix": str(file)}}
    checked = promptdial.check(study, baseline=baseline, **options)
    assert checked.exit_code != 1
    assert "A fix learnt from 2 items" in " ".join(checked.results.notes)
    points = read_csv(tmp_path / "out/stress_points.csv")["points"]
    assert list(points) == [100] * 2 * 18
    assert reply(promptdial.load_fix(file).messages("slips 7")[0]["content"]) == "1007"


def test_a_fresh_fix_rewrites_afresh_and_only_once(tmp_path, serve):
    server = serve(needing(lambda body: False))
    study = routing_study(
        tmp_path, at(server), 10, 1, remedies={"it": {"rewrite": "m"}}
    )
    rewrites = []
    for fresh in (False, True, False):
        server.bodies.clear()
        promptdial.fix(study, fresh=fresh, progress=False)
        rewrites.append(sum(map(is_a_rewrite, server.bodies)))
    assert rewrites == [5, 5, 0]
    assert not server.bodies


def test_a_renamed_task_that_loses_its_fix_cannot_pass(tmp_path, serve):
    tasks = {"triage": {"labels": ROUTING["labels"], "required": ["TEXT"]}}
    file = written(tmp_path, {"append": {"by_task": {"triage": LINE}}}, tasks=tasks)
    study = routing_study(tmp_path, at(serve(), fix=file.name), 2, 3)
    (omission,) = run(study).left_out.to_dict("records")
    assert omission["could_hide_gap"]
    assert "the study has 'routing' in its place" in omission["reason"]
