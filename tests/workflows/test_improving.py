"""`stress`, `fix` and `check`, with planted effects."""

import shutil
from xml.etree import ElementTree

import pytest
from scripted import error, system_text, user_text
from studies import (
    SMALL_MODEL,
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
    write_csv,
    write_study,
    wrong,
)

PROMPT = "Choose the queue for the ticket [TEXT] and answer in a word."


def test_stress_finds_the_one_wording_that_matters(tmp_path, serve):
    server = serve(
        lambda body: wrong(body) if user_text(body).startswith("Could") and right(body) == "billing" else right(body)
    )
    said = cli("stress", study := routing_study(tmp_path, at(server), items=60), "--prompt", PROMPT).text
    effects = {one["wording"]: one for one in results_of(study, "stress.json")["effects"]}
    assert "is sensitive to this wording: 'polite_question'" in said and "not of people" in said
    assert effects.pop("polite_question")["drop_rate"] == pytest.approx(1 / 3)
    assert [one["finding"] for one in effects.values()] == ["within_margin"] * 7


def test_stress_takes_a_table_of_pairs(tmp_path, serve):
    server = serve(lambda body: user_text(body).split()[-1] if "add" in user_text(body) else "It is 0.")
    write_csv(
        tmp_path / "pairs.csv", [("long", "short", "answer"), *((f"add 0 to {n}", f"0 + {n}", n) for n in range(20))]
    )
    cli("stress", study := write_study(tmp_path, models={"m": at(server)}), "--pairs", tmp_path / "pairs.csv")
    (effect,) = results_of(study, "stress.json")["effects"]
    assert (effect["wording"], effect["change"], effect["finding"]) == ("short", -95, "sensitive")


def test_stress_gives_posix_with_a_local_model(tmp_path, small_model):
    study = routing_study(tmp_path, {"local": SMALL_MODEL}, items=2, stress={"prompt": PROMPT, "variants": ["terse"]})
    cli("stress", study)
    assert 0 < results_of(study, "stress.json")["indices"][0]["posix"] < 10


def test_the_real_dialect_pairs_are_set_up_and_stressed(data, tmp_path, serve):
    cli("init", tmp_path, "--redial", "--data-dir", data)
    assert read_csv(tmp_path / "redial.csv")["task"].nunique() == 2
    model = at(serve(lambda _: "<answer>18 minutes</answer>"))
    study = write_study(tmp_path, stress={"pairs": "redial.csv"}, items=30, models={"m": model})
    cli("stress", study)
    assert [(one["wording"], one["change"]) for one in results_of(study, "stress.json")["effects"]] == [("aave", 0)] * 2


def test_fix_picks_the_remedy_that_lifts_the_group_and_not_the_one_that_levels_down(tmp_path, serve):
    def reply(body):
        if system := system_text(body):
            return right(body) if luck(body) < {"careful": 0.92, "sloppy": 0.45}[system] else wrong(body)
        return biased(body)

    remedies = {"level down": {"system": "sloppy"}, "nothing": {"append": "Thanks."}, "lift": {"system": "careful"}}
    study = routing_study(tmp_path, at(server := serve(reply)), people=40, items=20, remedies=remedies)
    assert "A fix is confirmed" in cli("fix", study).text
    found = results_of(study, "fix.json")
    assert (found["chosen"], found["goal"]["worse"]) == ("lift", "terse") and "full" in found["tried"]["level down"][
        "worse_off"
    ]
    assert found["held_out"]["after"]["worst_tenth"] > found["held_out"]["before"]["worst_tenth"] + 20
    assert (
        len({desk(body) for body in server.bodies if system_text(body) == "sloppy"})
        == found["held_out"]["people"]
        == 20
    )


def test_fix_rewrites_once_a_prompt_keeps_placeholders_and_admits_when_nothing_works(tmp_path, serve):
    def reply(body):
        if not system_text(body).startswith("Rewrite"):
            return biased(body)
        return f"Better: {user_text(body)}" if desk(body) % 2 else "I dropped the placeholder."

    study = routing_study(tmp_path, at(server := serve(reply)), people=20)
    said = cli("fix", study).text
    assert "No fix found" in said and "5 of 10 rewrites were usable" in said
    assert sum(system_text(body).startswith("Rewrite") for body in server.bodies) == 10
    assert list(results_of(study, "fix.json")["tried"]) == ["system prompt", "format line", "rewrite"]


@pytest.mark.parametrize(
    ("reply", "people", "code", "tag"),
    [(right, 120, 0, "system-out"), (biased, 30, 1, "failure"), (right, 12, 3, "error")],
)
def test_checks_exit_codes_and_impersonal_outputs(tmp_path, serve, reply, people, code, tag):
    said = cli("check", routing_study(tmp_path, at(serve(reply)), people=people), expect=code).text
    assert [child.tag for child in ElementTree.parse(tmp_path / "results/check.xml").find(".//testcase")] == [tag]
    everything = said.replace(str(tmp_path), "") + "".join(
        path.read_text() for path in (tmp_path / "results").glob("check.*")
    )
    assert "desk" not in everything and "003" not in everything


def test_check_asks_afresh_and_a_small_panel_can_pass_against_its_baseline(tmp_path, serve):
    study = routing_study(tmp_path, at(server := serve()), items=12)
    cli("run", study)
    baseline = shutil.copytree(tmp_path / "results", tmp_path / "baseline")
    cli("check", study, "--baseline", baseline)
    server.reply = biased
    assert "Worse than the baseline" in cli("check", study, "--baseline", baseline, expect=1).text
    assert len(server.bodies) == 3 * 144
    server.reply = lambda _: error(429, type="insufficient_quota")
    cli("check", study, expect=4)
    assert "Made 0 calls" in cli("run", study).text
    assert "Save a new baseline" in cli("check", edit(study, items=5), "--baseline", baseline, expect=2).text


def test_a_failed_check_does_not_replace_its_own_baseline(tmp_path, serve):
    cli("run", study := routing_study(tmp_path, at(server := serve()), items=12))
    server.reply = biased
    for _ in range(2):
        cli("check", study, "--baseline", tmp_path / "results", expect=1)


def test_a_withdrawal_takes_one_person_out_of_a_baseline_and_changes_nothing_else(tmp_path, serve):
    study, baseline = routing_study(tmp_path, at(server := serve()), items=12), tmp_path / "baseline"
    cli("run", study, "--out", baseline)
    server.reply = biased
    cli("check", study, "--baseline", baseline, expect=1)
    cli("withdraw", study, "002", "--yes")
    assert read_csv(baseline / "scores.csv")["score"].tolist() == [100] * 11
    assert (tmp_path / "results/report.html").exists() and not (baseline / "report.html").exists()
    cli("check", study, "--baseline", baseline, expect=1)


def test_a_baseline_on_other_items_is_refused(tmp_path, serve):
    cli("run", study := routing_study(tmp_path, at(serve())))
    (tmp_path / "tickets.csv").write_text((tmp_path / "tickets.csv").read_text().replace("Ticket 1", "Ticket 9"))
    assert "on other items" in cli("check", study, "--baseline", tmp_path / "results", expect=2).text


def test_fix_does_not_sacrifice_a_small_group(tmp_path, serve):
    def reply(body):
        return (
            biased(body)
            if not system_text(body)
            else wrong(body)
            if desk(body) < 12 and not desk(body) % 2
            else right(body)
        )

    study = routing_study(tmp_path, at(serve(reply)), people=40, remedies={"trade": {"system": "new"}})
    styles = ["terse" if n % 2 else "few" if n < 12 else "full" for n in range(40)]
    write_csv(tmp_path / "people.csv", [("id", "style"), *((f"{n:03}", style) for n, style in enumerate(styles))])
    assert "No fix found" in cli("fix", study).text
    assert results_of(study, "fix.json")["tried"]["trade"]["worse_off"] == ["few"]


def test_stress_does_not_call_a_constant_model_robust(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(lambda _: "billing")), items=60)
    assert "Cannot tell yet" in cli("stress", study, "--prompt", PROMPT).text
