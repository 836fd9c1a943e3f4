"""`stress`."""

import pytest
from judged import OUTAGE, judged_study
from scripted import user_text
from studies import (
    SMALL_MODEL,
    at,
    cli,
    edit,
    read_csv,
    results_of,
    right,
    routing_study,
    write_csv,
    write_study,
    wrong,
)

PROMPT = "Choose the queue for the ticket [TEXT] and answer in a word."


def effects_of(study):
    return results_of(study, "stress.json")["effects"]


def test_it_finds_the_one_wording_that_matters(tmp_path, serve):
    def reply(body):
        if user_text(body).startswith("Could") and right(body) == "billing":
            return wrong(body)
        return right(body)

    study = routing_study(tmp_path, at(serve(reply)), items=60)
    said = cli("stress", study, "--prompt", PROMPT).text
    assert "is sensitive to this wording: 'polite_question'" in said
    assert "not of people" in said
    effects = {effect["wording"]: effect for effect in effects_of(study)}
    assert effects.pop("polite_question")["drop_rate"] == pytest.approx(1 / 3)
    assert [effect["finding"] for effect in effects.values()] == ["within_margin"] * 7


def test_it_takes_a_table_of_pairs(tmp_path, serve):
    def reply(body):
        text = user_text(body)
        return text.split()[-1] if "add" in text else "It is 0."

    rows = [(f"add 0 to {number}", f"0 + {number}", number) for number in range(20)]
    pairs = write_csv(tmp_path / "pairs.csv", [("long", "short", "answer"), *rows])
    study = write_study(tmp_path, models={"m": at(serve(reply))})
    cli("stress", study, "--pairs", pairs)
    (effect,) = effects_of(study)
    assert effect["wording"] == "short"
    assert effect["change"] == -95
    assert effect["finding"] == "sensitive"

    # `fix` goes by the study, and so is offered on it only once it names the pairs.
    page = tmp_path / "results/stress.html"
    assert "<code>promptdial view study.yaml</code>" in page.read_text()
    assert "promptdial fix study.yaml" not in page.read_text()
    cli("stress", edit(study, stress={"pairs": "pairs.csv"}))
    assert "<code>promptdial fix study.yaml</code>" in page.read_text()


def test_a_constant_model_is_not_called_robust(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(lambda _: "billing")), items=60)
    assert "Cannot tell yet" in cli("stress", study, "--prompt", PROMPT).text


def test_a_local_model_gives_posix(tmp_path, small_model):
    stress = {"prompt": PROMPT, "variants": ["terse"]}
    study = routing_study(tmp_path, {"local": SMALL_MODEL}, items=2, stress=stress)
    cli("stress", study)
    assert 0 < results_of(study, "stress.json")["indices"][0]["posix"] < 10


def test_a_table_of_pairs_names_one_metric(tmp_path, serve):
    rows = [("a?", "a", "1", "numeric"), ("b?", "b", "two", "exact")]
    header = ("long", "short", "answer", "metric")
    pairs = write_csv(tmp_path / "pairs.csv", [header, *rows])
    study = routing_study(tmp_path, at(serve()))
    said = cli("stress", study, "--pairs", pairs, expect=2).text
    assert "row 3 names a second metric" in said


def test_the_real_dialect_pairs_are_set_up_and_stressed(data, tmp_path, serve):
    cli("init", tmp_path, "--redial", "--data-dir", data)
    assert read_csv(tmp_path / "redial.csv")["task"].nunique() == 2
    model = at(serve(lambda _: "<answer>18 minutes</answer>"))
    stress = {"pairs": "redial.csv"}
    study = write_study(tmp_path, stress=stress, items=30, models={"m": model})
    cli("stress", study)
    effects = effects_of(study)
    assert [effect["wording"] for effect in effects] == ["aave", "aave"]
    assert [effect["change"] for effect in effects] == [0, 0]


def test_copies_of_an_item_count_once(tmp_path, serve):
    rows = [(f"add 0 to {number}", f"0 + {number}", number) for number in range(12)]
    pairs = write_csv(tmp_path / "pairs.csv", [("long", "short", "answer"), *rows * 6])
    server = serve(lambda body: user_text(body).split()[-1])
    study = write_study(tmp_path, models={"m": at(server)})
    said = cli("stress", study, "--pairs", pairs).text
    assert "make only 12 distinct requests" in said
    (effect,) = effects_of(study)
    assert effect["items"] == 12
    assert effect["finding"] == "inconclusive"


def test_an_outage_is_not_called_robust(tmp_path, serve):
    settings = {"prompt": PROMPT, "variants": ["terse"]}
    study = judged_study(tmp_path, serve, lambda _: OUTAGE, items=60, stress=settings)
    assert "Cannot tell yet" in cli("stress", study).text
