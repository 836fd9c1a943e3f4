"""`fix`."""

import pytest
from judged import OUTAGE, judged_study, worth
from scripted import system_text, user_text
from studies import (
    at,
    biased,
    cli,
    desk,
    edit,
    luck,
    results_of,
    right,
    routing_study,
    write_csv,
    wrong,
)

REMEDY = {"new": {"system": "new"}}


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


def is_terse(body):
    return desk(body) % 2 == 1


def test_a_remedy_that_suits_a_few_items_is_not_confirmed(tmp_path, serve):
    def reply(body):
        is_mended = system_text(body) and right(body) == "billing"
        return wrong(body) if is_terse(body) and not is_mended else right(body)

    study = routing_study(tmp_path, at(serve(reply)), people=28, remedies=REMEDY)
    assert "so unevenly that it may not on others" in cli("fix", study).text
    assert not results_of(study, "fix.json")["confirmed"]


def test_an_outage_is_no_fix_for_a_poor_model(tmp_path, serve):
    def reply(body):
        return OUTAGE if system_text(body) else worth(desk(body) % 7 / 50)

    study = judged_study(tmp_path, serve, reply, people=40, items=1, remedies=REMEDY)
    said = cli("fix", study).text
    assert "No fix found" in said
    assert "With 'new', the model is not clearly above chance" in said


@pytest.mark.parametrize("all_unmarked", [False, True])
def test_hiding_bad_answers_from_the_judge_is_no_fix(tmp_path, serve, all_unmarked):
    def reply(body):
        is_bad = is_terse(body) and right(body) == "billing"
        if system_text(body) and (is_bad or all_unmarked):
            return "Gibberish."
        return f"{right(body)}. {worth(0 if is_bad else 0.9)}"

    study = judged_study(tmp_path, serve, reply, people=24, items=3, remedies=REMEDY)
    said = cli("fix", study).text
    assert "No fix found" in said
    assert "the judge left too many answers unmarked" in said


def study_with_few(tmp_path, serve, few_are, reply_to_few):
    """A remedy mends the terse writers, and gives six others `reply_to_few`."""
    few = range(0, 12, 2)

    def reply(body):
        if system_text(body) and desk(body) in few:
            return reply_to_few(body)
        return wrong(body) if is_terse(body) and not system_text(body) else right(body)

    study = routing_study(
        tmp_path, at(serve(reply)), people=40, items=12, remedies=REMEDY
    )
    people = [("id", "style")]
    for number in range(40):
        style = "terse" if number % 2 else "full"
        people.append((f"{number:03}", few_are if number in few else style))
    write_csv(tmp_path / "people.csv", people)
    return study


def test_it_does_not_sacrifice_people_with_no_label(tmp_path, serve):
    study = study_with_few(tmp_path, serve, "", wrong)
    assert "No fix found" in cli("fix", study).text
    worse_off = results_of(study, "fix.json")["tried"]["new"]["worse_off"]
    assert worse_off == ["people with no label for style"]


def test_it_names_a_group_that_may_have_lost(tmp_path, serve):
    def reply_to_few(body):
        return wrong(body) if "desk 000: Ticket 0 " in user_text(body) else right(body)

    study = study_with_few(tmp_path, serve, "few", reply_to_few)
    assert "is not ruled out for few" in cli("fix", study).text
    assert results_of(study, "fix.json")["loss_not_ruled_out"] == ["few"]


def test_it_warns_when_the_held_out_people_test_another_remedy(tmp_path, serve):
    server = serve(lambda body: right(body) if system_text(body) else biased(body))
    study = routing_study(tmp_path, at(server), remedies=REMEDY)
    cli("fix", study)
    assert "have now tested" not in cli("fix", study).text
    edit(study, remedies={"new": {"system": "newer"}})
    assert "have now tested 2 remedies" in cli("fix", study).text


def test_a_cluster_goes_whole_into_one_half(tmp_path, serve):
    server = serve(lambda body: right(body) if system_text(body) else biased(body))
    remedies = REMEDY | {"nothing": {"append": "Thanks."}}
    study = routing_study(
        tmp_path, at(server), people=48, remedies=remedies, cluster="site"
    )

    def site(number):
        return number % 16

    def write_people(site_of):
        people = [("id", "style", "site")]
        for number in range(48):
            people.append(
                (f"{number:03}", "terse" if number % 2 else "full", site_of(number))
            )
        write_csv(tmp_path / "people.csv", people)

    write_people(site)
    assert "A fix is confirmed" in cli("fix", study).text
    first_half = {desk(body) for body in server.bodies if "Thanks" in user_text(body)}
    assert len(first_half) == 24
    assert len({site(number) for number in first_half}) == 8

    write_people(lambda number: number % 3)
    assert "needs 4 clusters or more" in cli("fix", study, expect=2).text
