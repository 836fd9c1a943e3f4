"""What is sent, what is never sent twice, and the budget."""

import asyncio

import pytest
from scripted import system_text
from studies import (
    ROUTING,
    at,
    biased,
    cli,
    desk,
    edit,
    results_of,
    right,
    routing_study,
    scores_of,
    write_csv,
    wrong,
)

import promptdial


def test_only_new_cells_are_paid_for(tmp_path, serve):
    server = serve(biased)

    def calls(people=12, model=None, items=4, **keys):
        """The calls that one more run makes, with the study changed as given."""
        before = len(server.bodies)
        entry = at(server) | (model or {})
        study = routing_study(tmp_path, entry, people=people, items=9)
        cli("run", edit(study, items=items, **keys))
        return len(server.bodies) - before

    assert calls() == 48
    assert calls() == 0
    assert calls(model={"concurrency": 2}) == 0
    assert calls(margin=3, tasks=[ROUTING | {"metric": "f1"}]) == 0
    assert calls(people=13) == 4
    assert calls(items=6) == 24
    models = {"renamed": at(server), "other": at(server, model="other")}
    assert calls(models=models) == 48
    assert calls(model={"temperature": 0.5}) == 48
    assert calls(model={"max_tokens": 9}) == 48
    assert calls(model={"system": "Be brief"}) == 48
    assert calls(model={"body": {"top_k": 3}}) == 48
    assert calls(model={"headers": {"X-Model": "b"}}) == 48


def test_repeats_and_identical_prompts_are_separate_draws(tmp_path, serve):
    server = serve(lambda body: right(body) if body["seed"] % 2 else wrong(body))
    model = at(server, temperature=1)
    study = routing_study(tmp_path, model, people=2, items=1, repeats=9)
    rows = [("id", "routing"), ("000", "Sort [TEXT]"), ("001", "Sort [TEXT]")]
    write_csv(tmp_path / "prompts.csv", rows)
    cli("run", study)
    cli("run", study)
    seeds = [body["seed"] for body in server.bodies]
    assert len(seeds) == 18
    assert len(set(seeds)) == 18
    answered_rightly = [seed for seed in seeds if seed % 2]
    expected = 100 * len(answered_rightly) / 18
    assert scores_of(study)["score"].mean() == pytest.approx(expected)


def test_concurrent_requests_carry_a_key_kept_nowhere(tmp_path, serve, monkeypatch):
    async def slow(body):
        await asyncio.sleep(0.02)
        return right(body)

    monkeypatch.setenv("ACME_KEY", "sk-made-up-123")
    (tmp_path / "system.txt").write_text("You route tickets.\n")
    server = serve(slow)
    model = at(
        server,
        key_env="ACME_KEY",
        system="system.txt",
        concurrency=5,
        headers={"X-Team": "t-${ACME_KEY}"},
        body={"options": {"think": False, "n": 2}},
    )
    said = cli("run", routing_study(tmp_path, model)).text

    assert 1 < server.most_busy <= 5
    assert {system_text(body) for body in server.bodies} == {"You route tickets."}
    assert server.bodies[0]["options"] == {"think": False, "n": 2}
    assert server.headers[0]["Authorization"] == "Bearer sk-made-up-123"
    assert server.headers[0]["X-Team"] == "t-sk-made-up-123"
    assert "sk-made-up" not in said
    for path in tmp_path.rglob("*"):
        if path.is_file():
            assert b"sk-made-up" not in path.read_bytes()


def test_a_run_stopped_by_its_budget_is_balanced_and_resumes(tmp_path, serve):
    server = serve(biased)
    budget = {"calls": 56}
    study = routing_study(tmp_path, at(server), people=20, items=8, budget=budget)
    assert "budget" in cli("run", study, expect=4).text
    assert len(server.bodies) == 56
    for_terse = [body for body in server.bodies if desk(body) % 2]
    assert len(for_terse) == 28
    assert results_of(study)["status"] == "incomplete"
    assert results_of(study)["verdicts"] == []
    report = (tmp_path / "results/report.html").read_text()
    assert "Run incomplete: no verdict" in report

    assert promptdial.run(study).status == "incomplete"
    cli("run", study)
    assert len(server.bodies) == 160


def test_a_money_budget_is_never_passed(tmp_path, serve):
    server = serve()
    model = at(server, price={"input": 1000, "output": 1000}, max_tokens=5)
    cli("run", routing_study(tmp_path, model, budget=0.5), expect=4)
    price_of_a_call = 0.023
    assert 0.4 < len(server.bodies) * price_of_a_call <= 0.5
