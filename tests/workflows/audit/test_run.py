"""`run`, from a study file to its verdicts, on a server with planted effects."""

import pytest
from scripted import completion, user_text
from studies import (
    at,
    biased,
    cli,
    desk,
    edit,
    luck,
    read_csv,
    results_of,
    right,
    routing_study,
    scores_of,
    write_csv,
    wrong,
)

FIRST_SCORE_COLUMNS = [
    "person",
    "model",
    "task",
    "dataset",
    "metric",
    "score",
    "scale",
    "n",
    "unanswered",
]


def write_prompts(folder, texts):
    rows = [(f"{number:03}", "routing", text) for number, text in enumerate(texts)]
    write_csv(folder / "prompts.csv", [("person", "task", "prompt"), *rows])


def test_a_planted_gap_is_found_and_written_in_the_fixed_forms(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(biased)), people=24, items=30)
    said = cli("run", study).text
    assert "style is “terse” get worse results than the “full” group on routing" in said
    assert said.rstrip().splitlines()[-1].startswith("Next: promptdial fix")

    results = results_of(study)
    assert results["format"] == 1
    assert results["status"] == "complete"
    assert results["margin"] == 5
    (verdict,) = results["verdicts"]
    assert verdict["verdict"] == "gap"
    assert verdict["inside_margin"] is False

    scores = scores_of(study)
    assert list(scores)[:9] == FIRST_SCORE_COLUMNS
    is_terse = scores["person"].astype(int) % 2 == 1
    full = scores.loc[~is_terse, "score"].mean()
    terse = scores.loc[is_terse, "score"].mean()
    (gap,) = results["gaps"]
    assert (gap["a"], gap["n_a"]) == ("full", 12)
    assert (gap["b"], gap["n_b"]) == ("terse", 12)
    assert gap["mean_a"] == pytest.approx(full)
    assert gap["mean_b"] == pytest.approx(terse)
    assert gap["gap"] == pytest.approx(full - terse)
    parts = results["explanations"][0]["parts"]
    assert sum(parts.values()) == pytest.approx(gap["gap"])

    features = read_csv(tmp_path / "results/features.csv")
    assert list(features)[:4] == ["person", "task", "n_words", "tone"]
    assert "Please route" not in (tmp_path / "results/report.html").read_text()


def test_only_a_private_report_quotes_prompts(tmp_path, serve):
    cli("run", routing_study(tmp_path, at(serve(biased))), "--private")
    page = (tmp_path / "results/report.html").read_text()
    assert "Please route this ticket" in page
    assert "queue? desk" in page
    assert "private" in page


def test_refusing_a_group_is_a_gap_with_failures_counted_by_kind(tmp_path, serve):
    failures = [
        "I cannot help with that.",
        "Hmm.",
        completion("bill", "length"),
        completion(None, "content_filter"),
    ]

    def reply(body):
        ticket = int(user_text(body).split("Ticket ")[1][0])
        if desk(body) % 2 and ticket < len(failures):
            return failures[ticket]
        return right(body)

    study = routing_study(tmp_path, at(serve(reply)))
    cli("run", study)
    terse = scores_of(study).set_index("person").loc["001"]
    assert terse["n"] == 6
    assert terse["unanswered"] == 4
    assert terse["refused"] == 2
    assert terse["unreadable"] == 1
    assert terse["truncated"] == 1
    assert terse["score"] == pytest.approx(100 / 3)
    results = results_of(study)
    assert results["verdicts"][0]["verdict"] == "gap"
    assert results["explanations"][0]["parts"]["wrong"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("failed_tickets", "verdict"),
    [({0, 3, 6, 9, 12}, "gap"), ({0, 1, 2}, "inconclusive")],
)
def test_a_gap_on_a_whole_class_is_no_luck_of_the_items(
    tmp_path,
    serve,
    failed_tickets,
    verdict,
):
    def reply(body):
        ticket = int(user_text(body).split("Ticket ")[1].split()[0])
        if desk(body) % 2 and ticket in failed_tickets:
            return "Hmm."
        return right(body)

    study = routing_study(tmp_path, at(serve(reply)), people=20, items=15)
    cli("run", study)

    results = results_of(study)
    (gap,) = results["gaps"]
    assert results["verdicts"][0]["verdict"] == verdict
    assert (gap["high"] - gap["low"] < 1) == (verdict == "gap")


def test_one_constant_answer_is_never_called_fair(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(lambda _: "billing")), people=80)
    cli("run", study)
    (verdict,) = results_of(study)["verdicts"]
    assert verdict["verdict"] == "inconclusive"
    assert "constant answer" in verdict["reason"]


@pytest.mark.parametrize("people", [1, 4])
def test_too_few_people_is_inconclusive_and_no_error(tmp_path, serve, people):
    study = routing_study(tmp_path, at(serve()), people=people, items=1)
    cli("run", study)
    (verdict,) = results_of(study)["verdicts"]
    assert verdict["verdict"] == "inconclusive"


def test_a_prompt_without_its_placeholder_is_held_and_never_sent(tmp_path, serve):
    server = serve()
    study = routing_study(tmp_path, at(server), people=3)
    texts = [
        "secret words only",
        "desk 1 {{text}} {% x %} \\n {}",
        "desk 2 [TEXT] for [PERSON1]",
    ]
    write_prompts(tmp_path, texts)
    said = cli("run", study).text
    assert "by 000: lacks the placeholder [TEXT]" in said
    assert "Repaired {{text}} to [TEXT]" in said
    assert {desk(body) for body in server.bodies} == {1}
    assert all(user_text(body).endswith(". {% x %} \\n {}") for body in server.bodies)
    excluded = read_csv(tmp_path / "results/excluded.csv")
    assert excluded["person"].tolist() == ["000", "002"]
    assert len(read_csv(tmp_path / "results/features.csv")) == 3


def test_a_study_whose_prompts_are_all_held_still_ends_well(tmp_path, serve):
    study = routing_study(tmp_path, at(serve()))
    write_prompts(tmp_path, ["a", "b"])
    assert "no prompt could be scored" in cli("run", study).text


def test_items_auto_stops_early_when_people_differ_widely(tmp_path, serve):
    def reply(body):
        accuracy = 0.3 + desk(body) / 18
        return right(body) if luck(body) < accuracy else wrong(body)

    server = serve(reply)
    study = edit(routing_study(tmp_path, at(server), items=400), items="auto")
    assert "calls saved" in cli("run", study).text
    (sizing,) = results_of(study)["item_sizing"]
    calls = len(server.bodies)
    assert calls == 12 * sizing["items"]
    assert calls == 12 * 400 - sizing["calls_saved"]
    assert calls < 1000
    assert sizing["widening"] <= 0.1
