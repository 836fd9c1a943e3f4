"""A remedy that would do nothing for an assistant is never tested."""

from scripted import system_text
from studies import answers_stored, at, cli, results_of, routing_study

SOURCE = """
def plain(text):
    return text.split("is about ")[1].split(".")[0]

def chat(messages):
    return plain(messages[-1]["content"])

def writer(text):
    instruction, prompt = text.split("message:\\n")
    assert instruction.startswith("Rewrite")
    return f"Better: {prompt}"
"""


def study_of(folder, name, **keys):
    study = routing_study(folder, {"python": f"bot.py:{name}"}, **keys)
    (folder / "bot.py").write_text(SOURCE)
    return study


def test_defaults_that_cannot_apply_are_left_out_with_a_note(tmp_path):
    study = study_of(tmp_path, "plain")
    terminal = cli("fix", study).text
    page = (tmp_path / "results/fix.html").read_text()
    assert list(results_of(study, "fix.json")["remedies"]) == ["format line"]
    for text in (terminal, page):
        assert text.count("cannot apply and was not tried") == 4


def test_a_listed_remedy_that_cannot_apply_is_an_error(tmp_path):
    study = study_of(tmp_path, "plain", remedies={"kind": {"system": "Be kind."}})
    assert "'kind' cannot apply" in cli("fix", study, expect=2).text
    assert answers_stored(study) == 0


def test_a_system_prompt_applies_to_a_function_that_takes_messages(tmp_path):
    study = study_of(tmp_path, "chat", remedies={"kind": {"system": "Be kind."}})
    cli("fix", study)
    assert list(results_of(study, "fix.json")["remedies"]) == ["kind"]


def test_it_is_the_remedys_own_model_that_must_take_the_system_prompt(tmp_path, serve):
    server = serve()
    models = {"m": {"python": "bot.py:plain"}, "big": at(server)}
    remedies = {"both": {"system": "Be kind.", "model": "big"}}
    study = study_of(tmp_path, "plain", models=models, remedies=remedies)
    cli("fix", study)
    assert {system_text(body) for body in server.bodies} == {"Be kind."}

    remedies = {"both": {"system": "Be kind.", "model": "m"}}
    study = study_of(tmp_path, "plain", models=models, remedies=remedies)
    assert "cannot reach 'm'" in cli("fix", study, "--model", "big", expect=2).text


def test_a_writer_that_takes_only_text_is_given_its_instruction(tmp_path):
    study = study_of(
        tmp_path,
        "plain",
        judge={"python": "bot.py:writer"},
        remedies={"tidy": {"rewrite": "judge"}},
    )
    assert "6 of 6 rewrites were usable" in cli("fix", study).text
