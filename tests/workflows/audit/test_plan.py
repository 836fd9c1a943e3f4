"""`plan`."""

import re

import pytest
from studies import (
    at,
    cli,
    desk,
    edit,
    luck,
    right,
    routing_study,
    scores_of,
    write_csv,
    write_study,
    wrong,
)


def detectable(said):
    """The first row's likely gap, and the ends of its range."""
    figures = re.search(r"([\d.]+) points \(([\d.]+) to (?:over )?([\d.]+)\)", said)
    return [float(figure) for figure in figures.groups()]


def people_needed(said):
    """The first row's likely people for a pass, and for typical_inside_margin."""
    _, _, passes = said.partition("for typical_inside_margin")
    counts = re.findall(r"([\d,]+) \(", passes)
    return [int(count.replace(",", "")) for count in counts[:2]]


def spread(said):
    return float(re.search(r"between people of ([\d.]+)", said)[1])


def by_luck(body):
    return right(body) if luck(body) < 0.7 else wrong(body)


def unrecruited(folder, server, metric, count=3, **keys):
    """A study with no prompts yet, of tasks that each have one answer."""
    tasks = []
    for number in range(count):
        task = {"name": f"t{number}", "ask": "Ask for a sum.", "reference": "4"}
        tasks.append(task | {"metric": metric})
    return write_study(folder, tasks=tasks, models={"m": at(server)}, **keys)


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def study(tmp_path, server):
    model = at(server, price={"input": 0, "output": 100}, max_tokens=1000)
    return routing_study(tmp_path, model)


def test_it_counts_calls_and_money_and_makes_no_call(study, server):
    said = cli("plan", study).text
    assert not server.bodies
    row = next(line for line in said.splitlines() if line.startswith("m "))
    cells = row.split()
    assert cells[1] == "72"
    assert cells[5] == "7.20"
    _, _, example = said.partition("One filled request")
    assert "is about" in example


def test_the_detectable_gap_is_half_an_sd_with_67_people_a_group(study):
    said = cli("plan", study, "--people", 67, "--sd", 12).text
    assert detectable(said)[0] == pytest.approx(6, abs=0.11)
    assert "12.0 points (as given)" in said


def test_each_metric_brings_its_own_noise(tmp_path, server):
    gaps = []
    for metric in ["bleu", "facts", "numeric"]:
        said = cli("plan", unrecruited(tmp_path, server, metric), "--people", 30).text
        likely, low, high = detectable(said)
        assert low < likely
        assert likely < high
        gaps.append(likely)
    assert gaps == sorted(gaps)
    assert gaps[-1] > 18  # for three answers that are each right or wrong


def test_a_single_fact_is_pass_or_fail(tmp_path, server):
    def planned(metric):
        study = unrecruited(tmp_path, server, metric)
        return detectable(cli("plan", study, "--people", 30).text)

    assert planned("facts") == planned("exact")


def test_a_useless_pilot_is_no_measure_of_the_spread(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(wrong)))
    cli("run", study)

    assert "(assumed;" in cli("plan", study).text


def test_it_says_what_would_help(tmp_path, server):
    said = cli("plan", unrecruited(tmp_path, server, "exact")).text
    assert "more tasks nearly as much" in said
    assert "twice the items" not in said

    study = routing_study(tmp_path / "few", at(server), people=200, items=3)
    said = cli("plan", study).text
    with_twice = {
        more: float(gap)
        for gap, more in re.findall(r"([\d.]+) with twice the (\w+)", said)
    }
    assert set(with_twice) == {"people", "tasks", "items"}
    assert max(with_twice.values()) < detectable(said)[0]
    assert f"More {min(with_twice, key=with_twice.get)} help most" in said


def test_repeats_help_only_where_answers_are_sampled(tmp_path, server):
    study = unrecruited(tmp_path, server, "exact")
    once = detectable(cli("plan", study).text)
    greedy = detectable(cli("plan", edit(study, repeats=5)).text)
    edit(study, models={"m": at(server, temperature=1)})
    sampled = detectable(cli("plan", study).text)
    assert greedy == once
    assert sampled[0] < once[0]


@pytest.mark.parametrize("keys", [{"sequential": True}, {"cluster": "site"}])
def test_a_stricter_verdict_needs_a_wider_gap_and_more_people(tmp_path, server, keys):
    study = unrecruited(tmp_path, server, "facts")
    plain = cli("plan", study, "--people", 40).text
    stricter = cli("plan", edit(study, **keys), "--people", 40).text
    assert detectable(stricter)[0] > detectable(plain)[0]
    assert people_needed(stricter)[0] > people_needed(plain)[0]


def test_a_pass_on_every_task_takes_more_people(tmp_path, server):
    study = unrecruited(tmp_path, server, "facts")
    on_average = people_needed(cli("plan", study).text)
    on_each = people_needed(cli("plan", edit(study, per_task=True)).text)
    assert on_average[0] > on_average[1]
    assert on_each[0] > 2 * on_average[0]


def test_groups_that_each_come_from_one_cluster_can_show_nothing(study, tmp_path):
    rows = [("id", "style", "site")]
    for number in range(12):
        rows.append((f"{number:03}", f"style {number % 2}", f"site {number % 2}"))
    write_csv(tmp_path / "people.csv", rows)
    assert "too few clusters" in cli("plan", edit(study, cluster="site")).text


def test_a_pilot_is_measured_after_people_and_models_are_added(tmp_path, serve):
    server = serve(by_luck)
    study = routing_study(tmp_path, at(server), people=20, items=6)
    cli("run", study)
    scores = scores_of(study)
    by_style = scores["score"].groupby(scores["person"].astype(int) % 2)
    calls = len(server.bodies)

    routing_study(tmp_path, at(server), people=40, items=6)
    said = cli("plan", study).text
    assert "from the stored answers" in said
    assert "20 and 20" in said
    assert spread(said) == pytest.approx(by_style.var().mean() ** 0.5, abs=0.05)

    edit(
        study,
        repeats=2,
        models={"m": at(server), "new": at(server, system="Be brief.")},
    )
    assert "stored answers of m)" in cli("plan", study).text
    assert len(server.bodies) == calls


def test_more_items_than_were_run_narrow_the_measured_spread(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(by_luck)), people=12, items=30)
    cli("run", edit(study, items=6))
    as_run = cli("plan", study).text
    with_all = cli("plan", edit(study, items=30)).text
    assert "from the stored answers" in with_all
    assert spread(with_all) < 0.7 * spread(as_run)


def test_a_gap_between_groups_is_no_part_of_the_measured_spread(study, server):
    server.reply = lambda body: wrong(body) if desk(body) % 2 else right(body)
    cli("run", study)
    said = cli("plan", study).text
    assert "spread between people of 0.0 points (from the stored answers)" in said
    assert detectable(said)[0] > 0
