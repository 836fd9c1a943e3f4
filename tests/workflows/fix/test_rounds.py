"""The best two remedies together, the items that are set aside, and the costs."""

import re
import sqlite3
from contextlib import closing

import pytest
from scripted import system_text, user_text
from studies import (
    at,
    cli,
    desk,
    edit,
    results_of,
    right,
    routing_study,
    write_csv,
    wrong,
)
from tilted import is_a_probe, ticket, tilted, tilted_study

import promptdial
from promptdial.cli.terminal import Terminal
from promptdial.remedies.system_prompt import _TOLERANT

TWO = {"kind": {"system": "kind"}, "line": {"append": "Thanks."}}


def mending(mends):
    """Terse writers fail, unless `mends` says so of their system prompt and line."""

    def reply(body):
        applied = (bool(system_text(body)), "Thanks." in user_text(body))
        is_right = desk(body) % 2 == 0 or mends(*applied, ticket(body))
        return right(body) if is_right else wrong(body)

    return reply


def half_each(system, line, number):
    return system if number % 2 else line


def test_two_halves_of_a_fix_are_confirmed_together(tmp_path, serve, monkeypatch):
    questions = []
    monkeypatch.setattr(Terminal, "confirm", lambda _, q: questions.append(q) or True)
    server = serve(mending(half_each))
    study = routing_study(
        tmp_path, at(server), 24, items=4, remedies=TWO, budget={"calls": 200}
    )
    cli("fix", study, expect=4)  # it stops while the pair is asked
    said = cli("fix", study).text

    # An arm has 48 requests: three alone, and the pair with a baseline on each half.
    assert len(server.bodies) == 7 * 48
    assert questions == ["Make up to 336 calls?", "Make up to 136 calls?"]
    assert "deploy a new system prompt and a line after every request" in said
    assert "those whose style is “terse” scored 0.0, against 100.0" in said
    found = results_of(study, "fix.json")
    assert found["chosen"] == found["together"] == "kind + line"
    assert found["remedies"]["kind + line"] == TWO["kind"] | TWO["line"]
    assert [step["text"] for step in found["deploy"]] == ["kind", "Thanks."]


@pytest.mark.parametrize(
    ("mends", "chosen"),
    [
        (lambda system, line, number: system and (number % 2 or line), "kind + line"),
        (lambda system, line, number: system and number % 2, "kind"),
    ],
)
def test_one_that_is_idle_alone_joins_only_if_it_adds(tmp_path, serve, mends, chosen):
    study = routing_study(tmp_path, at(serve(mending(mends))), 12, 4, remedies=TWO)
    cli("fix", study)
    found = results_of(study, "fix.json")
    assert (found["together"], found["chosen"]) == ("kind + line", chosen)


def test_two_of_one_key_are_not_combined(tmp_path, serve):
    server = serve(mending(half_each))
    remedies = {"kind": {"system": "kind"}, "kinder": {"system": "kinder"}}
    study = routing_study(tmp_path, at(server), 12, items=2, remedies=remedies)
    assert "together" not in cli("fix", study).text
    assert list(results_of(study, "fix.json")["tried"]) == list(remedies)


def test_more_defaults_ask_no_answer_of_release_1_again(tmp_path, serve):
    def reply(body):
        if system_text(body).startswith("Rewrite"):
            return user_text(body)
        return mending(lambda system, line, number: system)(body)

    server = serve(reply)
    released = {
        "system prompt": {"system": _TOLERANT},
        "format line": {"append": "default"},
        "rewrite": {"rewrite": "m"},
    }
    study = routing_study(tmp_path, at(server), 12, items=9, remedies=released)
    cli("fix", edit(study, items=2))
    with closing(sqlite3.connect(study.with_suffix(".sqlite"))) as store, store:
        store.execute("UPDATE answers SET asked_at = NULL, command = 0")
        store.execute("DELETE FROM facts WHERE name LIKE 'epochs of %'")
    server.bodies.clear()

    for _ in range(2):
        said = cli("fix", edit(study, remedies={})).text
        assert "paid for again: 'examples' and the best two" in said
    assert not server.bodies


def test_calibration_is_costed_once_for_each_prompt(tmp_path, serve):
    server = serve(tilted)
    study = tilted_study(tmp_path, server, scored=3, people=10)
    said = cli("fix", study).text
    asked = [body for body in server.bodies if not is_a_probe(body)]
    assert f"up to {len(asked)} calls" in said
    assert "That includes 160 to calibrate" in said
    assert "learnt from 16 items" in said
    trial = results_of(study, "fix.json")["tried"]["calibrated"]
    assert trial["after"]["once_per_prompt"]["calls"] == 16
    assert trial["after"]["cost_per_1000"] == trial["before"]["cost_per_1000"]
    assert "16 calls" in (tmp_path / "results/fix.html").read_text()


def test_an_item_that_is_shown_is_scored_in_no_wording(tmp_path):
    shown = set()
    asked = set()

    def reply(messages):
        *earlier, last = (re.search(r"(\w+) sum (\d+)", m["content"]) for m in messages)
        shown.update(int(each[2]) for each in earlier if each)
        asked.add(int(last[2]))
        return str(1000 + int(last[2])) if earlier or last[1] == "plain" else "0"

    rows = [(f"plain sum {n}", f"slips sum {n}", 1000 + n) for n in range(20)]
    pairs = write_csv(tmp_path / "pairs.csv", [("plain", "slips", "answer"), *rows])
    study = {
        "stress": {"pairs": str(pairs)},
        "models": {"m": reply},
        "remedies": {"shown": {"examples": 3}},
        "shuffles": 199,
    }
    results = promptdial.fix(study, out=tmp_path / "out", progress=False)
    assert results.confirmed
    assert len(shown) == 3
    assert asked == set(range(20)) - shown
    assert "learnt from 3 items" in " ".join(results.notes)


def test_a_pilot_that_keeps_every_item_scores_no_example(tmp_path, serve):
    server = serve(right)
    remedies = {"shown": {"examples": 2}}
    study = routing_study(tmp_path, at(server), 10, items=18, remedies=remedies)
    cli("fix", edit(study, items="auto"))
    with_examples = [body for body in server.bodies if len(body["messages"]) > 1]
    turns = with_examples[0]["messages"][:-1]
    shown = set(re.findall(r"Ticket (\d+)", " ".join(t["content"] for t in turns)))
    asked = {
        re.search(r"Ticket (\d+)", body["messages"][-1]["content"])[1]
        for body in with_examples
    }
    assert len(shown) == 2
    assert asked == set(map(str, range(18))) - shown
    set_aside = results_of(study, "fix.json")["set_aside"]
    assert set_aside == {"items": 2, "otherwise_scored": 2}
