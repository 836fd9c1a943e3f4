"""Writing the studies in `tests/fixtures/format-2`. Its README says what they hold."""

import json
import shutil
from pathlib import Path

from pinning import ASSISTANT, FOLDER, JUDGE, REFUND, ROUTING, assistant
from scenarios import (
    CAREFUL,
    analyze_with_judge,
    minding_manners,
    write_log,
    write_questions,
)
from scripted import completion, user_text
from studies import cli
from tilted import tilted_logprobs

import promptdial

FIXTURE = FOLDER.parent / "fixtures/format-2"

_FUNCTION = '''\
"""An assistant that notes each call in the working folder."""


def reply(messages):
    with open("calls.txt", "a", encoding="utf-8") as calls:
        calls.write("called\\n")
    return "billing"
'''
_MODELS = {
    "m": ASSISTANT,
    "tools": ASSISTANT | {"model": "tools"},
    "messages": ASSISTANT | {"model": "messages", "api": "anthropic"},
    "service": {
        "http": f"{ASSISTANT['url']}/chat/completions",
        "request": {"model": "service", "messages": "[MESSAGES]"},
        "reply": "choices[0].message.content",
    },
    "function": {"python": "assistant.py:reply"},
}
_EVERY_CHANGE_OF_TEXT = {
    "system": "Be careful.",
    "append": "One word.",
    "rewrite": "m",
    "examples": 2,
}


def write_fixture(server, calibrated_fix):
    """Fills the working folder. `calibrated_fix` is the file of a confirmed one."""
    for name in ("panel.csv", "two_people.csv", "tickets.csv"):
        shutil.copy(FOLDER / "inputs" / name, name)
    shutil.copy(calibrated_fix, "calibrated-fix.json")
    _back_ends(server)
    _people(server)
    _questions(server)
    _log(server)
    _write("applied.json", fixes_applied())


def _write(name, content):
    Path(name).write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")
    return name


def _in_each_protocol(body):
    if body["model"] == "messages":
        content = [{"type": "text", "text": "billing"}]
        return {"type": "message", "content": content, "stop_reason": "end_turn"}
    if body["model"] == "tools":
        call = {"name": "route", "arguments": '{"queue": "billing"}'}
        calls = [{"id": "1", "type": "function", "function": call}]
        return completion(None, finish="tool_calls", tool_calls=calls)
    if len(body["messages"]) == 1 and user_text(body).startswith("queue?"):
        return "Which ticket do you mean?"
    return assistant(body)


def _back_ends(server):
    server.reply = _in_each_protocol
    Path("assistant.py").write_text(_FUNCTION, encoding="utf-8")
    keys = {
        "prompts": "two_people.csv",
        "tasks": [ROUTING | {"follow_up": "This one: [TEXT]"}],
        "items": 3,
        "models": _MODELS,
        "reader": ASSISTANT | {"model": "reader"},
    }
    cli("run", _write("back-ends.yaml", keys), "--out", "back-ends")
    Path("calls.txt").unlink()


def _people(server):
    server.reply = assistant
    keys = {
        "prompts": "panel.csv",
        "attributes": ["style"],
        "tasks": [ROUTING, REFUND],
        "items": 3,
        "shuffles": 199,
        "models": {"m": ASSISTANT},
        "judge": JUDGE,
        "remedies": {"all": _EVERY_CHANGE_OF_TEXT},
    }
    study = _write("people.yaml", keys)
    fixed = promptdial.fix(study, out="people", progress=False)
    shutil.copy(fixed.file, "text-fix.json")
    mended = ASSISTANT | {"fix": "text-fix.json"}
    _write(study, keys | {"models": keys["models"] | {"mended": mended}})
    cli("run", study, "--out", "people")


def _questions(server):
    server.reply = minding_manners
    write_questions(Path(), 24)
    stress = {
        "questions": "evalset.csv",
        "variants": ["texting"],
        "writer": ASSISTANT | {"model": "writer"},
    }
    keys = {
        "models": {"m": ASSISTANT},
        "stress": stress,
        "remedies": CAREFUL,
        "shuffles": 199,
    }
    study = _write("questions.yaml", keys)
    cli("stress", study, "--review", "--with-writer")
    cli("stress", study, "--out", "questions")
    cli("fix", study, "--out", "questions")


def _log(server):
    server.reply = assistant
    write_log(Path())
    analyze_with_judge(_write("log.yaml", {"judge": JUDGE}))
    Path("out").rename("log")


def fixes_applied():
    """What `load_fix` makes of the two fixes in the working folder."""

    def rewrite(messages):
        return assistant({"model": "scripted", "messages": messages})

    def logprobs(messages, labels, prefill):
        return list(map(tilted_logprobs({"messages": messages}).get, labels))

    template = "queue? desk 001 [TEXT]"
    values = {"TEXT": "Ticket 9 is about returns."}
    of_text = promptdial.load_fix("text-fix.json", rewrite=rewrite)
    calibrated = promptdial.load_fix("calibrated-fix.json", logprobs=logprobs)
    return {
        "model": of_text.model,
        "digests": [of_text.digest, calibrated.digest],
        "messages": of_text.messages(template, values, task="routing"),
        "label": calibrated.label(template, values),
    }
