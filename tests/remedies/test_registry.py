"""Remedies that are tried together."""

import pytest
from scripted import system_text, user_text
from studies import at, cli, results_of, right, routing_study


def test_remedies_are_applied_by_stage_and_not_as_listed(tmp_path, serve):
    def reply(body):
        if system_text(body).startswith("Rewrite"):
            return f"Better: {user_text(body)}"
        return right(body)

    server = serve(reply)
    models = {"m": at(server), "big": at(server, model="big", system="Its own.")}
    remedy = {
        "append": "Be brief.",
        "system": "The remedy's.",
        "rewrite": "m",
        "model": "big",
    }
    study = routing_study(tmp_path, at(server), models=models, remedies={"all": remedy})
    cli("fix", study)

    remedied = [body for body in server.bodies if body["model"] == "big"]
    assert len(remedied) == 6 * 6
    for body in remedied:
        assert system_text(body) == "The remedy's."
        assert user_text(body).startswith("Better: ")
        assert user_text(body).endswith("\n\nBe brief.")
    for body in server.bodies:
        if system_text(body).startswith("Rewrite"):
            assert "Be brief" not in user_text(body)


def test_a_remedy_that_is_switched_off_is_reported_in_its_place(tmp_path, serve):
    remedy = {"append": "", "system": "Be brief."}
    study = routing_study(tmp_path, at(serve()), remedies={"brief": remedy})
    cli("fix", study)
    reported = results_of(study, "fix.json")["remedies"]["brief"]
    assert list(reported.items()) == [("system", "Be brief."), ("append", "")]


@pytest.mark.parametrize(
    ("remedy", "words"),
    [
        ({}, "needs one of `system`, `append`, `rewrite`, "),
        ({"apend": "x"}, "Did you mean 'append'"),
        ({"model": "n"}, "there is no model 'n'"),
        ({"rewrite": "judge"}, "there is no model 'judge'"),
        ({"system": "absent.txt"}, "absent.txt does not exist"),
    ],
)
def test_a_wrong_remedy_stops_fix_before_any_call(tmp_path, serve, remedy, words):
    server = serve()
    remedies = {"fine": {"append": "x"}, "wrong": remedy}
    study = routing_study(tmp_path, at(server), remedies=remedies)
    assert words in cli("fix", study, expect=2).text
    assert not server.bodies
