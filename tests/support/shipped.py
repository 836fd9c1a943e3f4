"""Studies whose fix is confirmed, and what is needed to name its file."""

import json

from scripted import system_text
from studies import at, desk, edit, right, routing_study, wrong

import promptdial

LINE = "Answer with exactly one of: billing, shipping, returns."


def is_a_rewrite(body):
    return system_text(body).startswith("Rewrite")


def last_text(body):
    return body["messages"][-1]["content"]


def needing(sign):
    """A script that fails terse people unless `sign(body)` shows a remedy at work."""

    def reply(body):
        if is_a_rewrite(body):
            return f"Kindly: {last_text(body)}"
        asked = {"messages": body["messages"][-1:]}
        return wrong(asked) if desk(asked) % 2 and not sign(body) else right(asked)

    return reply


def confirmed(folder, server, remedy, entry=None, spare=0, **keys):
    """A routing study, and the file of the remedy that `fix` has confirmed in it."""
    settings = {"people": 24, "items": 3 + spare, "remedies": {"it": remedy}} | keys
    study = routing_study(folder, entry or at(server), **settings)
    results = promptdial.fix(edit(study, items=3), progress=False)
    assert results.confirmed, results.headline
    return study, results.file


def naming(study, file, model="m", **keys):
    """Has one of the study's models name the file."""
    models = json.loads(study.read_text())["models"]
    models[model] |= {"fix": str(file)} | keys
    return edit(study, models=models)


def written(folder, remedies, **keys):
    """The file of a fix that nobody has tested."""
    content = {
        "promptdial_fix": 1,
        "confirmed_on": {"model": {"name": "m"}},
        "tasks": {
            "routing": {
                "labels": ["billing", "shipping", "returns"],
                "required": ["TEXT"],
            }
        },
        "remedies": remedies,
    }
    folder.mkdir(exist_ok=True)
    path = folder / "mended.json"
    path.write_text(json.dumps(content | keys))
    return path


def rewriting(each="template", writer="m"):
    part = {"each": each, "instruction": "Rewrite it.", "writer": {"name": writer}}
    return {"rewrite": part}


def conversations(bodies):
    return {json.dumps(body["messages"]) for body in bodies}
