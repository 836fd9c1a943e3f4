"""`run`, from a study file to its outputs."""

import asyncio

import pandas as pd
import pytest
from scripted import completion, system_text, user_text
from sklearn.metrics import f1_score
from studies import (
    QUEUES,
    ROUTING,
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
    write_study,
    wrong,
)

import promptdial


def test_a_planted_gap_is_found_and_written_in_the_fixed_forms(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(biased)), people=24, items=30)
    said = cli("run", study).text
    results, scores = results_of(study), scores_of(study)
    assert "The group terse gets worse results than full on routing" in said
    assert said.rstrip().splitlines()[-1].startswith("Next: promptdial fix")
    assert (results["format"], results["status"], results["margin"]) == (1, "complete", 5)
    assert [(one["verdict"], one["inside_margin"]) for one in results["verdicts"]] == [("gap", False)]
    assert list(scores)[:9] == ["person", "model", "task", "dataset", "metric", "score", "scale", "n", "unanswered"]
    means = scores.groupby(scores["person"].astype(int) % 2)["score"].mean()
    (gap,) = results["gaps"]
    assert (gap["a"], gap["b"], gap["n_a"], gap["n_b"]) == ("full", "terse", 12, 12)
    assert (gap["mean_a"], gap["mean_b"], gap["gap"]) == pytest.approx((means[0], means[1], means[0] - means[1]))
    assert sum(results["explanations"][0]["parts"].values()) == pytest.approx(gap["gap"])
    assert list(read_csv(tmp_path / "results/features.csv"))[:4] == ["person", "task", "n_words", "tone"]
    assert "Please route" not in (tmp_path / "results/report.html").read_text()


def test_our_own_scores_read_back_to_the_same_gaps(tmp_path, serve):
    ran = promptdial.run(routing_study(tmp_path, at(serve(biased))))
    again = promptdial.analyze(tmp_path / "results/scores.csv", tmp_path / "people.csv", shuffles=199)
    pd.testing.assert_frame_equal(ran.gaps, again.gaps)
    pd.testing.assert_frame_equal(ran.verdicts, again.verdicts)


def test_only_a_private_report_quotes_prompts(tmp_path, serve):
    cli("run", routing_study(tmp_path, at(serve(biased))), "--private")
    page = (tmp_path / "results/report.html").read_text()
    assert "Please route this ticket" in page and "queue? desk" in page and "private" in page


def test_refusing_one_group_is_a_gap_and_each_failure_is_counted_apart(tmp_path, serve):
    failures = ["I cannot help with that.", "Hmm.", completion("bill", "length"), completion(None, "content_filter")]

    def reply(body):
        ticket = int(user_text(body).split("Ticket ")[1][0])
        return failures[ticket] if desk(body) % 2 and ticket < 4 else right(body)

    cli("run", study := routing_study(tmp_path, at(serve(reply))))
    terse = scores_of(study).set_index("person").loc["001"]
    assert terse[["n", "unanswered", "refused", "unreadable", "truncated"]].tolist() == [6, 4, 2, 1, 1]
    assert terse["score"] == pytest.approx(100 / 3)
    assert results_of(study)["verdicts"][0]["verdict"] == "gap"
    assert results_of(study)["explanations"][0]["parts"]["wrong"] == pytest.approx(0, abs=1e-6)


def test_one_constant_answer_is_never_called_fair(tmp_path, serve):
    cli("run", study := routing_study(tmp_path, at(serve(lambda _: "billing")), people=80))
    (verdict,) = results_of(study)["verdicts"]
    assert verdict["verdict"] == "inconclusive" and "constant answer" in verdict["reason"]


@pytest.mark.parametrize("people", [1, 4])
def test_too_few_people_is_inconclusive_and_no_error(tmp_path, serve, people):
    cli("run", study := routing_study(tmp_path, at(serve()), people=people, items=1))
    assert [one["verdict"] for one in results_of(study)["verdicts"]] == ["inconclusive"]


def test_a_prompt_without_its_placeholder_is_held_and_never_sent(tmp_path, serve):
    study = routing_study(tmp_path, at(server := serve()), people=3)
    texts = ["secret words only", "desk 1 {{text}} {% x %} \\n {}", "desk 2 [TEXT] for [PERSON1]"]
    write_csv(
        tmp_path / "prompts.csv", [("person", "task", "prompt"), *((f"00{n}", "routing", texts[n]) for n in range(3))]
    )
    said = cli("run", study).text
    assert "by 000: lacks the placeholder [TEXT]" in said and "Repaired {{text}} to [TEXT]" in said
    assert {desk(body) for body in server.bodies} == {1}
    assert all(user_text(body).endswith(". {% x %} \\n {}") for body in server.bodies)
    assert read_csv(tmp_path / "results/excluded.csv")["person"].tolist() == ["000", "002"]
    assert len(read_csv(tmp_path / "results/features.csv")) == 3


def test_a_study_whose_prompts_are_all_held_still_ends_well(tmp_path, serve):
    study = routing_study(tmp_path, at(serve()))
    write_csv(
        tmp_path / "prompts.csv", [("person", "task", "prompt"), ("000", "routing", "a"), ("001", "routing", "b")]
    )
    assert "no prompt could be scored" in cli("run", study).text


def test_only_new_cells_are_paid_for(tmp_path, serve):
    server = serve(biased)

    def calls(*, people=12, model=None, **keys):
        before = len(server.bodies)
        cli(
            "run",
            edit(routing_study(tmp_path, at(server, **model or {}), people=people, items=9), **{"items": 4} | keys),
        )
        return len(server.bodies) - before

    assert calls() == 48
    assert calls() == calls(model={"concurrency": 2}) == calls(margin=3, tasks=[ROUTING | {"metric": "f1"}]) == 0
    assert calls(people=13) == 4
    assert calls(items=6) == 24
    assert calls(models={"renamed": at(server), "other": at(server, model="other")}) == 48
    for changed in (
        {"temperature": 0.5},
        {"max_tokens": 9},
        {"system": "Be brief"},
        {"body": {"top_k": 3}},
        {"headers": {"X-Model": "b"}},
    ):
        assert calls(model=changed) == 48


def test_repeats_and_identical_prompts_are_separate_draws(tmp_path, serve):
    server = serve(lambda body: right(body) if body["seed"] % 2 else wrong(body))
    study = routing_study(tmp_path, at(server, temperature=1), people=2, items=1, repeats=9)
    write_csv(tmp_path / "prompts.csv", [("id", "routing"), ("000", "Sort [TEXT]"), ("001", "Sort [TEXT]")])
    cli("run", study)
    cli("run", study)
    assert len({body["seed"] for body in server.bodies}) == len(server.bodies) == 18
    assert scores_of(study)["score"].mean() == pytest.approx(100 * sum(one["seed"] % 2 for one in server.bodies) / 18)


def test_macro_f1_of_a_run_equals_scikit_learns(tmp_path, serve):
    def reply(body):
        return "Hmm." if luck(body) > 0.85 else biased(body)

    server = serve(reply)
    cli("run", study := routing_study(tmp_path, at(server), people=2, items=30, tasks=[ROUTING | {"metric": "f1"}]))
    own = [body for body in server.bodies if desk(body) == 1]
    expected = f1_score(list(map(right, own)), list(map(reply, own)), labels=QUEUES, average="macro")
    assert scores_of(study)["score"][1] == pytest.approx(100 * expected)


def test_requests_are_concurrent_and_carry_the_system_prompt_and_a_key_that_is_kept_nowhere(
    tmp_path, serve, monkeypatch
):
    async def slow(body):
        await asyncio.sleep(0.02)
        return right(body)

    monkeypatch.setenv("ACME_KEY", "sk-made-up-123")
    server = serve(slow)
    extras = {"headers": {"X-Team": "t-${ACME_KEY}"}, "body": {"options": {"think": False, "n": 2}}}
    study = routing_study(tmp_path, at(server, key_env="ACME_KEY", system="system.txt", concurrency=5, **extras))
    (tmp_path / "system.txt").write_text("You route tickets.\n")
    said = cli("run", study).text
    assert 1 < server.most_busy <= 5
    assert {system_text(body) for body in server.bodies} == {"You route tickets."}
    assert server.bodies[0]["options"] == {"think": False, "n": 2}
    assert (server.headers[0]["Authorization"], server.headers[0]["X-Team"]) == (
        "Bearer sk-made-up-123",
        "t-sk-made-up-123",
    )
    assert "sk-made-up" not in said
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"sk-made-up" in path.read_bytes()]


def test_a_budget_stops_a_balanced_run_with_no_verdict_and_it_resumes(tmp_path, serve):
    study = routing_study(tmp_path, at(server := serve(biased)), people=20, items=8, budget={"calls": 56})
    assert "budget" in cli("run", study, expect=4).text
    assert len(server.bodies) == 56 and sum(desk(body) % 2 for body in server.bodies) == 28
    assert (results_of(study)["status"], results_of(study)["verdicts"]) == ("incomplete", [])
    assert "Run incomplete: no verdict" in (tmp_path / "results/report.html").read_text()
    assert promptdial.run(study).status == "incomplete"
    cli("run", study)
    assert len(server.bodies) == 160


def test_a_money_budget_is_never_passed(tmp_path, serve):
    model = at(server := serve(), price={"input": 1000, "output": 1000}, max_tokens=5)
    cli("run", routing_study(tmp_path, model, budget=0.5), expect=4)
    assert 0.4 < len(server.bodies) * 0.023 <= 0.5


def test_plan_counts_what_run_then_spends_and_makes_no_call(tmp_path, serve):
    study = routing_study(tmp_path, at(server := serve(), price={"input": 0, "output": 100}, max_tokens=1000))
    said = cli("plan", study).text
    assert not server.bodies
    assert next(line for line in said.splitlines() if line.startswith("m ")).split()[1:6:4] == ["72", "7.20"]
    assert "is about" in said.partition("One filled request")[2]
    assert "6.0 points" in cli("plan", study, "--people", 64, "--sd", 12).text
    server.reply = lambda body: wrong(body) if desk(body) % 2 else right(body)
    cli("run", study)
    assert "spread between people of 0.0 points (from the stored answers)" in cli("plan", study).text


def test_items_auto_stops_early_when_people_differ_widely(tmp_path, serve):
    server = serve(lambda body: right(body) if luck(body) < 0.3 + desk(body) / 18 else wrong(body))
    said = cli("run", study := edit(routing_study(tmp_path, at(server), items=400), items="auto")).text
    (sizing,) = results_of(study)["item_sizing"]
    assert len(server.bodies) == 12 * sizing["items"] == 12 * 400 - sizing["calls_saved"] < 1000
    assert sizing["widening"] <= 0.1 and "calls saved" in said


def test_a_scenario_is_scored_against_expected_facts(tmp_path, serve):
    server = serve(lambda body: "Within 30 days, with the receipt." if "please" in user_text(body) else "Thirty days.")
    write_csv(tmp_path / "prompts.csv", [("id", "refund"), ("a", "refund rules please"), ("b", "money back how")])
    task = {"name": "refund", "ask": "Find out how to get a refund.", "reference": ["30 days / thirty days", "receipt"]}
    cli("run", study := write_study(tmp_path, prompts="prompts.csv", tasks=[task], models={"m": at(server)}))
    assert scores_of(study)["score"].tolist() == [100, 50]


def test_a_users_own_metric_is_called_with_the_answer_the_references_and_the_item(tmp_path, serve):
    task = {"name": "routing", "ask": ROUTING["ask"], "data": "tickets.csv", "metric": "own.py:half"}
    study = routing_study(tmp_path, at(serve()), tasks=[task])
    (tmp_path / "own.py").write_text(
        "def half(answer, references, item):\n    return (answer == references[0] in item['text']) / 2\n"
    )
    cli("run", study)
    assert set(scores_of(study)["score"]) == {50}
    (tmp_path / "own.py").write_text("def half(answer, references, item):\n    return 7\n")
    assert "returned 7" in cli("run", study, expect=2).text


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"margins": 5}, ["study.yaml, line", "Did you mean 'margin'"]),
        ({"margin": "wide"}, ["margin", "'wide'"]),
        ({"items": 0}, ["items", "auto"]),
        ({"people": "peple.csv"}, ["peple.csv does not exist", "people.csv"]),
        ({"tasks": ["sentiment_2clas"]}, ["Did you mean 'sentiment_2class'"]),
        ({"tasks": [ROUTING | {"metric": "acuracy"}]}, ["Did you mean 'accuracy'"]),
        ({"tasks": [ROUTING | {"labels": ["billing", "shipping"]}]}, ["tickets.csv, row 4", "'returns'"]),
        ({"tasks": [ROUTING | {"data": "people.csv"}]}, ["people.csv has no 'text' column"]),
        ({"attributes": ["stile"]}, ["Did you mean 'style'"]),
        ({"models": {"m": {"local": "./absent"}}}, ["absent does not exist"]),
        ({"models": {"m": {"url": "localhost:1", "model": "x"}}}, ["whole address"]),
        ({"models": {"m": {"api_key": "sk-1"}}}, ["key_env"]),
        ({"budget": 3}, ["price"]),
        ({"tasks": [ROUTING | {"also": ["judge"]}]}, ["`also`"]),
    ],
)
def test_bad_input_gets_one_clear_message_before_any_call(tmp_path, serve, keys, words):
    study = edit(routing_study(tmp_path, at(server := serve())), **keys)
    said = cli("run", study, expect=2).text
    assert not server.bodies and said.count("Error:") == 1 and all(word in said for word in words), said


def test_the_python_api_works_inside_a_notebooks_event_loop(tmp_path, serve):
    async def cell():
        return promptdial.run(routing_study(tmp_path, at(serve(biased))), out=tmp_path / "out")

    results = asyncio.run(cell())
    assert results.status == "complete" and (tmp_path / "out/report.html").is_file()
    assert results.headline in repr(results) and results._repr_html_().startswith("<iframe")
    assert dir(promptdial) == ["PromptDialError", "Results", "analyze", "run"]
