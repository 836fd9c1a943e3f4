"""Remedies that are tried together."""

import pytest
from scripted import system_text, user_text
from studies import at, cli, edit, right, routing_study


def test_the_order_of_an_entrys_keys_does_not_decide_what_is_asked(tmp_path, serve):
    def reply(body):
        if system_text(body).startswith("Rewrite"):
            return f"Better: {user_text(body)}"
        return right(body)

    server = serve(reply)
    models = {"m": at(server), "big": at(server, model="big", system="Its own.")}
    remedies = {"all": {"append": "Be brief.", "system": "The remedy's.", "rewrite": "m", "model": "big"}}
    cli("fix", routing_study(tmp_path, at(server), models=models, remedies=remedies))

    remedied = [body for body in server.bodies if body["model"] == "big"]
    assert len(remedied) == 6 * 6
    for body in remedied:
        assert system_text(body) == "The remedy's."
        assert user_text(body).startswith("Better: ")
        assert user_text(body).endswith("\n\nBe brief.")
    asked_to_rewrite = [user_text(body) for body in server.bodies if system_text(body).startswith("Rewrite")]
    assert not any("Be brief" in text for text in asked_to_rewrite)


@pytest.mark.parametrize(
    ("remedy", "words"),
    [
        ({}, "needs one of `system`, `append`, `rewrite` and `model`"),
        ({"apend": "x"}, "Did you mean 'append'"),
        ({"model": "n"}, "there is no model 'n'"),
        ({"rewrite": "judge"}, "there is no model 'judge'"),
        ({"system": "absent.txt"}, "absent.txt does not exist"),
    ],
)
def test_a_wrong_remedy_stops_fix_before_any_call(tmp_path, serve, remedy, words):
    server = serve()
    study = edit(routing_study(tmp_path, at(server)), remedies={"fine": {"append": "x"}, "wrong": remedy})
    assert words in cli("fix", study, expect=2).text
    assert not server.bodies
