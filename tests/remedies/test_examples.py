"""The remedy `examples`."""

import json
import re
from collections import Counter

import pytest
from studies import answers_stored, at, cli, results_of, routing_study

import promptdial
from promptdial.core.records import Item, Task
from promptdial.remedies.solved_items import can_have_examples, solved

SHOWN = {"shown": {"examples": 4}}


def tickets_in(text):
    return re.findall(r"Ticket \d+ is about (\w+)\.", text)


def numbers_in(text):
    return set(re.findall(r"Ticket (\d+)", text))


def needs_examples(body):
    """Terse requests fail, unless the model has been shown what is wanted."""
    *earlier, last = body["messages"]
    desk = int(re.search(r"\b\d{3}\b", last["content"])[0])
    return tickets_in(last["content"])[0] if earlier or desk % 2 == 0 else "Hmm."


@pytest.mark.parametrize(("limit", "scored"), [(None, 20), (22, 20), (8, 8)])
def test_everyone_gets_the_same_examples_and_none_is_scored(
    tmp_path, serve, limit, scored
):
    server = serve(needs_examples)
    study = routing_study(tmp_path, at(server), people=24, items=24, remedies=SHOWN)
    settings = json.loads(study.read_text()) | {"items": limit}
    study.write_text(json.dumps(settings))
    cli("fix", study)
    assert results_of(study, "fix.json")["confirmed"]

    conversations = [body["messages"] for body in server.bodies]
    (earlier,) = {json.dumps(turns[:-1]) for turns in conversations if turns[:-1]}
    asked = numbers_in(" ".join(turns[-1]["content"] for turns in conversations))
    assert len(numbers_in(earlier)) == 4
    assert not numbers_in(earlier) & asked
    assert len(asked) == scored
    replies = [turn["content"] for turn in json.loads(earlier)[1::2]]
    assert replies == [f"The queue is {queue}" for queue in tickets_in(earlier)]
    assert max(Counter(replies).values()) <= 2


def test_an_assistant_that_takes_only_text_gets_them_as_text(tmp_path):
    heard = []

    def assistant(text):
        heard.append(text)
        return "yes"

    rows = [f"Case {number} quotes [TEXT].,yes" for number in range(30)]
    (tmp_path / "cases.csv").write_text("\n".join(["text,answer", *rows]))
    rows = [f"p{number},{number % 2},t,Well? [TEXT]" for number in range(10)]
    people = tmp_path / "people.csv"
    people.write_text("\n".join(["id,kind,task,prompt", *rows]))
    task = {"name": "t", "ask": "Judge [TEXT].", "data": str(tmp_path / "cases.csv")}
    study = {
        "people": str(people),
        "prompts": str(people),
        "tasks": [task],
        "models": {"m": assistant},
        "items": 2,
        "remedies": {"shown": {"examples": 2}},
    }
    promptdial.fix(study, out=tmp_path / "out", progress=False)
    with_examples = [text for text in heard if "solved examples" in text]
    assert len(with_examples) == len(heard) / 2
    for text in with_examples:
        assert text.count("quotes [TEXT].\nAnswer: yes") == 2
        assert re.search(r"request:\n\nWell\? Case \d+ quotes \[TEXT\]\.$", text)


def test_with_no_item_to_spare_nothing_is_asked(tmp_path, serve):
    study = routing_study(tmp_path, at(serve()), remedies=SHOWN)
    assert "to spare. Add items" in cli("fix", study, expect=2).text
    assert answers_stored(study) == 0


@pytest.mark.parametrize("value", [-1, 33, True, "four"])
def test_the_number_is_checked(tmp_path, serve, value):
    study = routing_study(tmp_path, at(serve()), remedies={"x": {"examples": value}})
    assert "examples" in cli("fix", study, expect=2).text


@pytest.mark.parametrize(
    ("metric", "references", "reply"),
    [
        ("exact", ("Lima", "Ciudad de los Reyes"), "Lima"),
        ("numeric", ("42",), "42"),
        ("facts", ("30 days / a month", "a receipt"), "30 days, a receipt"),
        ("rouge", ("They agree to meet.",), "They agree to meet."),
        ("mixed", ('{"name": "refund", "arguments": {"order": 7}}',), None),
    ],
)
def test_an_example_shows_a_reply_that_earns_full_marks(metric, references, reply):
    task = Task("t", "Ask [QUESTION].", metric, required=("QUESTION",))
    item = Item({"QUESTION": "What now?"}, references)
    examples = solved(task, [item], wanted=1, template=None)
    shown = [(example.request, example.reply) for example in examples.values()]
    assert shown == ([("Question: What now?", reply)] if reply else [])


@pytest.mark.parametrize(
    "keys",
    [
        {"metric": "assertions"},
        {"metric": "tool_call"},
        {"metric": "requirement_checker"},
        {"metric": "exact", "follow_up": "It is 7."},
    ],
)
def test_rules_calls_and_conversations_give_no_examples(keys):
    assert not can_have_examples(Task("t", "Ask [TEXT].", **keys))
