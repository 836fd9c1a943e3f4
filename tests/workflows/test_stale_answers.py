"""A redeploy must not pass for a gap, a fix, a wording's effect, or a good check."""

import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from scripted import error, system_text, user_text
from studies import (
    ROUTING,
    at,
    biased,
    cli,
    desk,
    edit,
    luck,
    results_of,
    right,
    routing_study,
    scores_of,
    write_csv,
    write_study,
    wrong,
)

import promptdial
from promptdial.cli.terminal import Terminal

NICE = {"nice": {"append": "Have a nice day."}}
DAY = 24 * 3600


def accurate(share):
    return lambda body: right(body) if luck(body) < share else wrong(body)


def redeployed(server, after, old, new):
    """Has the server change its replies after so many more requests."""
    last_old = len(server.bodies) + after
    server.reply = lambda body: (old if len(server.bodies) <= last_old else new)(body)


def calls_of(server, *arguments, expect=0):
    before = len(server.bodies)
    cli(*arguments, expect=expect)
    return len(server.bodies) - before


def verdict_of(study):
    (verdict,) = results_of(study)["verdicts"]
    return verdict


@pytest.fixture
def let_pass(monkeypatch):
    """Moves the clock on by some seconds."""

    def move(seconds):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)

    return move


# run


def test_a_rerun_makes_no_call_and_says_how_old_its_answers_are(
    tmp_path, serve, let_pass
):
    server = serve()
    study = routing_study(tmp_path, at(server))
    assert "Reused" not in cli("run", study).text
    assert results_of(study)["reused"][0]["reused"] == 0

    let_pass(3 * DAY)
    said = cli("run", study).text
    assert len(server.bodies) == 72
    assert "Reused 72 of 72 answers from m" in said
    assert "up to 3 days old" in said
    assert "Reused 72 of 72" in (tmp_path / "results/report.html").read_text()
    (reused,) = results_of(study)["reused"]
    assert (reused["reused"], reused["age_unknown"]) == (72, 0)
    assert reused["oldest"] <= reused["newest"]


def forget_what_format_1_did_not_keep(study):
    with closing(sqlite3.connect(study.with_suffix(".sqlite"))) as store, store:
        store.execute("UPDATE answers SET asked_at = NULL, command = 0")
        store.execute("DELETE FROM facts WHERE name LIKE 'epochs of %'")


def test_answers_with_no_time_are_of_unknown_age(tmp_path, serve):
    study = routing_study(tmp_path, at(serve()))
    cli("run", study)
    forget_what_format_1_did_not_keep(study)
    assert "whose age is unknown" in cli("run", study).text
    (reused,) = results_of(study)["reused"]
    assert (reused["age_unknown"], reused["oldest"]) == (72, None)


def test_a_stopped_fresh_run_resumes_and_never_mixes_old_with_new(tmp_path, serve):
    server = serve(right)
    study = routing_study(tmp_path, at(server))
    cli("run", study)
    server.reply = wrong
    edit(study, budget={"calls": 40})
    assert "study.yaml --fresh" in cli("run", study, "--fresh", expect=4).text

    assert "is unfinished" in cli("run", study).text
    assert set(scores_of(study)["score"]) == {100}
    assert calls_of(server, "run", study, "--fresh") == 32
    assert set(scores_of(study)["score"]) == {0}
    assert calls_of(server, "run", study) == 0
    assert set(scores_of(study)["score"]) == {0}
    assert calls_of(server, "run", study, "--fresh", expect=4) == 40


def test_a_plain_run_finishes_a_first_run_that_was_fresh(tmp_path, serve):
    server = serve()
    study = routing_study(tmp_path, at(server), budget={"calls": 40})
    assert promptdial.run(study, fresh=True, progress=False).status == "incomplete"
    assert calls_of(server, "run", study) == 32
    assert calls_of(server, "run", study) == 0


def run_in_two_waves(folder, server, is_early, later_reply, **keys):
    """Runs a study with some people, and then with everyone."""
    study = routing_study(folder, at(server), people=40, items=12, margin=15, **keys)
    whole = {
        name: (folder / name).read_text() for name in ("people.csv", "prompts.csv")
    }
    for name, text in whole.items():
        header, *rows = text.splitlines()
        early = [row for row in rows if is_early(int(row[:3]))]
        (folder / name).write_text("\n".join([header, *early]))
    cli("run", study)
    for name, text in whole.items():
        (folder / name).write_text(text)
    server.reply = later_reply
    return study, cli("run", study).text


@pytest.mark.parametrize("early_terse_people", [0, 1, 6])
def test_a_group_asked_after_a_redeploy_gets_no_false_gap(
    tmp_path, serve, early_terse_people
):
    def is_early(number):
        return number % 2 == 0 or number < 2 * early_terse_people

    server = serve(accurate(0.95))
    study, said = run_in_two_waves(tmp_path, server, is_early, accurate(0.5))
    verdict = verdict_of(study)
    assert verdict["verdict"] == "inconclusive"
    assert "run --fresh" in verdict["reason"]
    assert "to full are older than those to terse" in said
    assert said.rstrip().endswith("--fresh")
    assert results_of(study)["gaps"][0]["p_adjusted"] == 1

    assert calls_of(server, "run", study) == 0
    assert verdict_of(study) == verdict
    assert "older than" not in cli("run", study, "--fresh").text
    assert verdict_of(study)["verdict"] != "gap"


def test_a_redeploy_cannot_hide_a_gap_between_groups_asked_apart(tmp_path, serve):
    def harder_on_full(body):
        return right(body) if desk(body) % 2 else wrong(body)

    server = serve(right)
    study, _ = run_in_two_waves(tmp_path, server, lambda n: n % 2 == 0, harder_on_full)
    assert not verdict_of(study)["typical_inside_margin"]
    assert "could hide a gap" in verdict_of(study)["reason"]
    cli("run", study, "--fresh")
    assert verdict_of(study)["verdict"] == "gap"


def test_a_redeploy_that_asks_back_makes_no_gap_in_turns(tmp_path, serve):
    def asks_back(body):
        is_first = len(body["messages"]) == 1
        return "Do you mean billing or shipping?" if is_first else right(body)

    tasks = [ROUTING | {"follow_up": "Please decide."}]
    study, _ = run_in_two_waves(
        tmp_path, serve(right), lambda n: n % 2 == 0, asks_back, tasks=tasks
    )
    assert results_of(study)["turns"]["gaps"][0]["gap"] == 1
    assert verdict_of(study)["verdict"] == "inconclusive"
    assert "run --fresh" in verdict_of(study)["reason"]


def test_a_gap_stands_if_it_holds_among_answers_of_the_same_age(tmp_path, serve):
    def is_early(number):
        return number % 2 == 0 or number < 20

    study, said = run_in_two_waves(tmp_path, serve(biased), is_early, biased)
    assert verdict_of(study)["verdict"] == "gap"
    assert "are older than" in said


def test_waves_that_hold_both_groups_alike_need_no_warning(tmp_path, serve):
    study, said = run_in_two_waves(tmp_path, serve(right), lambda n: n < 20, right)
    assert verdict_of(study)["inside_margin"]
    assert "are older than" not in said


# fix


def fix_study(folder, server, **keys):
    """A study whose halves each make 120 requests."""
    keys = {"remedies": NICE} | keys
    return routing_study(folder, at(server), people=24, items=10, **keys)


def gain_of(trial):
    return trial["after"]["mean"] - trial["before"]["mean"]


def careful(body):
    return right(body) if system_text(body) == "careful" else biased(body)


def test_a_redeploy_between_run_and_fix_confirms_nothing(tmp_path, serve):
    server = serve(biased)
    study = fix_study(tmp_path, server)
    cli("run", study)
    server.reply = accurate(0.95)
    cli("fix", study)
    outcome = results_of(study, "fix.json")
    assert outcome["chosen"] is None
    assert gain_of(outcome["tried"]["nice"]) == 0
    assert calls_of(server, "run", study) == 0


@pytest.mark.parametrize("remedy", [NICE["nice"], {"model": "twin"}])
@pytest.mark.parametrize("change", ["redeploy", "drift"])
def test_a_change_during_fix_falls_on_both_arms(tmp_path, serve, change, remedy):
    def drifting(body):
        return accurate(0.2 + len(server.bodies) / 300)(body)

    server = serve(drifting)
    if change == "redeploy":
        redeployed(server, after=123, old=biased, new=right)
    study = fix_study(tmp_path, server, remedies={"idle": remedy})
    edit(study, models={"m": at(server), "twin": at(server, model="twin")})
    cli("fix", study)
    outcome = results_of(study, "fix.json")
    assert not outcome["confirmed"]
    assert abs(gain_of(outcome["tried"]["idle"])) < 5  # in sequence, 30 or more


def test_a_judge_that_changes_during_fix_favours_neither_arm(tmp_path, serve):
    judge = serve()
    redeployed(judge, 120, lambda _: "<score>0.4</score>", lambda _: "<score>1</score>")
    task = {key: ROUTING[key] for key in ("name", "ask", "data")}
    task["rubric"] = "reference"
    study = fix_study(tmp_path, serve(right), judge=at(judge), tasks=[task])
    cli("fix", study)
    outcome = results_of(study, "fix.json")
    assert not outcome["confirmed"]
    assert abs(gain_of(outcome["tried"]["nice"])) < 15  # in sequence it would be 60


def test_fix_pays_once_for_the_before_arm_and_asks_the_true_price(
    tmp_path, serve, monkeypatch
):
    questions = []
    monkeypatch.setattr(Terminal, "confirm", lambda _, q: questions.append(q) or True)
    server = serve(careful)
    study = fix_study(tmp_path, server, remedies=NICE | {"lift": {"system": "careful"}})
    assert "about 360, and 120 more for each remedy" in cli("plan", study).text
    assert calls_of(server, "fix", study) == 360 + 2 * 120
    # It allows for the two together, though 'lift' then leaves nothing to gain.
    assert questions == ["Make up to 840 calls?"]
    first = results_of(study, "fix.json")
    assert first["confirmed"]

    assert "Reused 600 of 600" in cli("fix", study).text
    assert len(server.bodies) == 600
    assert results_of(study, "fix.json")["held_out"] == first["held_out"]

    monkeypatch.setattr(Terminal, "confirm", lambda *_: False)
    cli("fix", study, "--fresh", expect=4)
    assert calls_of(server, "fix", study) == 0
    monkeypatch.undo()
    assert calls_of(server, "fix", study, "--fresh") == 600


def test_a_remedy_listed_after_a_redeploy_gets_a_new_before_arm(tmp_path, serve):
    server = serve(biased)
    study = fix_study(tmp_path, server, remedies={"thanks": {"append": "Thanks."}})
    cli("fix", study)
    server.reply = accurate(0.95)
    assert "Asking afresh" in cli("fix", edit(study, remedies=NICE)).text
    assert gain_of(results_of(study, "fix.json")["tried"]["nice"]) == 0


@pytest.mark.parametrize("flags", [[], ["--fresh"]])
def test_a_fix_over_budget_resumes_with_its_pairs_together(tmp_path, serve, flags):
    server = serve(careful)
    lift = {"lift": {"system": "careful"}}
    study = fix_study(tmp_path, server, remedies=lift, budget={"calls": 175})
    cli("fix", study, *flags, expect=4)
    texts = [user_text(body) for body in server.bodies]
    assert sum(texts.count(text) == 1 for text in texts) == 1

    cli("fix", study, *flags, expect=4)
    cli("fix", study, *flags)
    assert len(server.bodies) == 480
    assert results_of(study, "fix.json")["confirmed"]


def test_a_failed_side_is_not_asked_again_after_a_redeploy(tmp_path, serve):
    def blocks_some(body):
        is_blocked = desk(body) % 2 and "nice day" in user_text(body)
        return error(403, "E42") if is_blocked and luck(body) > 0.45 else biased(body)

    server = serve(blocks_some)
    study = routing_study(tmp_path, at(server), people=40, items=12, remedies=NICE)
    cli("fix", study, expect=None)
    before = results_of(study, "fix.json")["headline"]
    server.reply = right
    server.bodies.clear()

    said = cli("fix", study, expect=None).text

    assert results_of(study, "fix.json")["headline"] == before
    assert not server.bodies
    assert "Use --fresh to ask every side" in said


def test_a_finished_fix_in_format_1_is_not_paid_for_again(tmp_path, serve):
    server = serve(biased)
    study = fix_study(tmp_path, server)
    cli("fix", study)
    forget_what_format_1_did_not_keep(study)
    server.bodies.clear()

    assert "a remedy at different times" in cli("fix", study).text
    assert not server.bodies
    assert "a remedy at different times" not in cli("fix", study, "--fresh").text


@pytest.mark.parametrize("in_format_1", [False, True])
def test_a_run_that_stopped_early_is_no_arm_of_a_fix(tmp_path, serve, in_format_1):
    server = serve(biased)
    study = fix_study(tmp_path, server, budget={"calls": 60 if in_format_1 else 10})
    cli("run", study, expect=4)
    if in_format_1:
        forget_what_format_1_did_not_keep(study)
    assert calls_of(server, "fix", edit(study, budget={"calls": 999})) == 240


def test_an_old_unfinished_fix_starts_again(tmp_path, serve, let_pass):
    server = serve(biased)
    study = fix_study(tmp_path, server, budget={"calls": 100})
    cli("fix", study, expect=4)
    let_pass(3 * DAY)
    assert calls_of(server, "fix", edit(study, budget={"calls": 999})) == 240


# stress


def pairs_study(folder, server, wordings, items=40):
    rows = [[*wordings, "answer"]]
    for number in range(items):
        texts = [f"{word} desk 1: Ticket {number} is about tax" for word in wordings]
        rows.append([*texts, "tax"])
    write_csv(folder / "pairs.csv", rows)
    return write_study(folder, models={"m": at(server)}, stress={"pairs": "pairs.csv"})


def findings_of(study):
    return {effect["finding"] for effect in results_of(study, "stress.json")["effects"]}


def test_a_wording_added_after_a_redeploy_is_not_blamed(tmp_path, serve):
    server = serve(right)
    study = pairs_study(tmp_path, server, ["standard", "polite"])
    cli("stress", study)
    assert "Reused 80 of 80" in cli("stress", study).text
    pairs_study(tmp_path, server, ["standard", "polite"], items=50)
    assert calls_of(server, "stress", study) == 20

    server.reply = lambda body: right(body) if luck(body) < 0.4 else "no"
    pairs_study(tmp_path, server, ["standard", "polite", "terse"], items=50)
    assert calls_of(server, "stress", study) == 150
    assert "sensitive" not in findings_of(study)
    assert calls_of(server, "stress", study) == 0
    assert calls_of(server, "stress", study, "--fresh") == 150


def test_a_redeploy_during_stress_falls_on_every_wording(tmp_path, serve):
    server = serve()
    redeployed(server, after=41, old=right, new=lambda _: "no")
    study = pairs_study(tmp_path, server, ["standard", "terse"])
    edit(study, budget={"calls": 41})
    cli("stress", study, expect=4)
    assert calls_of(server, "stress", study) == 39
    assert "sensitive" not in findings_of(study)


def test_a_stress_that_stopped_in_format_1_resumes(tmp_path, serve):
    server = serve(right)
    study = pairs_study(tmp_path, server, ["standard", "terse"])
    cli("stress", edit(study, budget={"calls": 41}), expect=4)
    forget_what_format_1_did_not_keep(study)
    assert calls_of(server, "stress", study) == 39


# check


@pytest.fixture
def stopped_check(tmp_path, serve):
    """A check of 72 requests that has just run out of budget after 40."""
    server = serve(right)
    study = routing_study(tmp_path, at(server), budget={"calls": 40})
    assert "within 10 minutes" in cli("check", study, expect=4).text
    return server, study


def test_a_check_over_budget_resumes_and_says_what_it_reused(tmp_path, stopped_check):
    server, study = stopped_check
    assert calls_of(server, "check", study, expect=3) == 32
    summary = (tmp_path / "results/check.md").read_text()
    assert "Reused 40 of 72 answers" in summary
    assert "under a minute old" in summary
    assert calls_of(server, "check", study, expect=4) == 40


def test_a_check_does_not_resume_late_or_when_fresh(stopped_check, let_pass):
    server, study = stopped_check
    assert calls_of(server, "check", study, "--fresh", expect=4) == 40
    let_pass(11 * 60)
    assert calls_of(server, "check", study, expect=4) == 40


def test_a_check_that_an_outage_stopped_starts_again(tmp_path, serve):
    server = serve()
    redeployed(server, after=60, old=right, new=lambda _: error(401, "deploying"))
    study = routing_study(tmp_path, at(server))
    assert "starts again" in cli("check", study, expect=None).text
    server.reply = biased
    assert calls_of(server, "check", study, expect=1) == 72


def test_a_baseline_sized_by_a_pilot_keeps_its_items_as_people_join(tmp_path, serve):
    def reply(body):
        """The first people fare alike, so it takes many items to tell them apart."""
        if desk(body) < 10:
            return accurate(0.7)(body)
        return accurate(0.1 if desk(body) % 4 < 2 else 0.95)(body)

    server = serve(reply)
    keys = {"items": "auto", "margin": 10}
    study = edit(routing_study(tmp_path, at(server), people=10, items=150), **keys)
    cli("run", study)
    baseline = shutil.copytree(tmp_path / "results", tmp_path / "baseline")
    (size,) = set(scores_of(study)["n"])

    edit(routing_study(tmp_path, at(server), people=30, items=150), **keys)
    assert calls_of(server, "check", study, "--baseline", baseline) == 30 * size
    assert set(scores_of(study)["n"]) == {size}
    cli("run", study)
    assert set(scores_of(study)["n"]) != {size}  # a new pilot chooses otherwise
