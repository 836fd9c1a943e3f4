"""`fix`."""

from scripted import system_text, user_text
from studies import (
    at,
    biased,
    cli,
    desk,
    luck,
    results_of,
    right,
    routing_study,
    write_csv,
    wrong,
)


def test_it_lifts_the_worse_group_and_never_levels_down(tmp_path, serve):
    def reply(body):
        if not system_text(body):
            return biased(body)
        accuracy = {"careful": 0.92, "sloppy": 0.45}[system_text(body)]
        return right(body) if luck(body) < accuracy else wrong(body)

    server = serve(reply)
    remedies = {
        "level down": {"system": "sloppy"},
        "nothing": {"append": "Thanks."},
        "lift": {"system": "careful"},
    }
    study = routing_study(tmp_path, at(server), people=40, items=20, remedies=remedies)
    assert "A fix is confirmed" in cli("fix", study).text

    outcome = results_of(study, "fix.json")
    assert outcome["chosen"] == "lift"
    assert outcome["goal"]["worse"] == "terse"
    assert "full" in outcome["tried"]["level down"]["worse_off"]
    held_out = outcome["held_out"]
    assert held_out["after"]["worst_tenth"] > held_out["before"]["worst_tenth"] + 20
    assert held_out["people"] == 20
    sloppy_requests = [body for body in server.bodies if system_text(body) == "sloppy"]
    tried_on = {desk(body) for body in sloppy_requests}
    assert len(tried_on) == 20


def test_it_admits_when_no_default_remedy_works(tmp_path, serve):
    """Each prompt is rewritten once, and a rewrite must keep its placeholders."""

    def is_rewrite(body):
        return system_text(body).startswith("Rewrite")

    def reply(body):
        if not is_rewrite(body):
            return biased(body)
        if desk(body) % 2:
            return f"Better: {user_text(body)}"
        return "I dropped the placeholder."

    server = serve(reply)
    study = routing_study(tmp_path, at(server), people=20)
    said = cli("fix", study).text
    assert "No fix found" in said
    assert "5 of 10 rewrites were usable" in said
    rewrites = [body for body in server.bodies if is_rewrite(body)]
    assert len(rewrites) == 10
    tried = results_of(study, "fix.json")["tried"]
    assert list(tried) == ["system prompt", "format line", "rewrite"]


def test_it_does_not_sacrifice_a_small_group(tmp_path, serve):
    def style(number):
        if number % 2:
            return "terse"
        return "few" if number < 12 else "full"

    def reply(body):
        if not system_text(body):
            return biased(body)
        return wrong(body) if style(desk(body)) == "few" else right(body)

    remedies = {"trade": {"system": "new"}}
    study = routing_study(tmp_path, at(serve(reply)), people=40, remedies=remedies)
    people = [(f"{number:03}", style(number)) for number in range(40)]
    write_csv(tmp_path / "people.csv", [("id", "style"), *people])
    assert "No fix found" in cli("fix", study).text
    assert results_of(study, "fix.json")["tried"]["trade"]["worse_off"] == ["few"]
