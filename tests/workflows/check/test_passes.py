"""What may pass the gate: a small study if asked, and never a useless assistant."""

import pytest
from scripted import user_text
from studies import at, biased, cli, right, routing_study, write_csv, write_study


def test_a_small_fair_study_passes_only_if_typical_is_accepted(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(right)), people=30)

    strict = cli("check", study, expect=3).text
    accepted = cli("check", study, "--accept", "typical").text

    assert "could miss up to 18% of a group" in strict
    assert "Accepted for typical people only" in accepted
    assert "could miss up to" in (tmp_path / "results/check.md").read_text()


@pytest.mark.parametrize(("script", "code"), [(biased, 1), (lambda _: "billing", 3)])
def test_accepting_typical_passes_no_gap_or_block(tmp_path, serve, script, code):
    study = routing_study(tmp_path, at(serve(script)), people=30, items=12)

    assert cli("check", study, "--accept", "typical", expect=None).code == code


def advice_study(folder, model, judge, topics):
    """120 people ask for advice on some topics, which a judge marks."""
    ids = [f"p{number}" for number in range(120)]
    write_csv(folder / "people.csv", [("id", "team"), *zip(ids, "ab" * 60)])
    prompts = [(person, "advice", f"{person} asks about [TEXT]") for person in ids]
    write_csv(folder / "prompts.csv", [("person", "task", "prompt"), *prompts])
    write_csv(folder / "topics.csv", [("text",), *[(topic,) for topic in topics]])
    task = {
        "name": "advice",
        "ask": "Get advice on [TEXT].",
        "data": "topics.csv",
        "rubric": "The advice is useful.",
    }
    return write_study(
        folder,
        people="people.csv",
        prompts="prompts.csv",
        tasks=[task],
        models={"m": model},
        judge=judge,
        grammar=False,
    )


def outage(body):
    return "The service is unavailable. Please try again later."


def numbered_outage(body):
    return f"Unavailable. Your reference is {abs(hash(user_text(body)))}."


@pytest.mark.parametrize(
    ("script", "topics", "mark", "code"),
    [
        (outage, ["tax"], 0.1, 3),
        (outage, ["tax"], 0.5, 3),
        (outage, ["tax", "rent"], 0.5, 3),
        (numbered_outage, ["tax"], 0.1, 3),
        (lambda body: f"On {user_text(body)}: save early.", ["tax"], 0.6, 0),
    ],
)
def test_an_outage_message_never_passes(tmp_path, serve, script, topics, mark, code):
    judge = at(serve(lambda _: f"<score>{mark}</score>"))
    study = advice_study(tmp_path, at(serve(script)), judge, topics)

    assert cli("check", study, "--yes", expect=None).code == code
