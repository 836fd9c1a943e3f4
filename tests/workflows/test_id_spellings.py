"""Ids that a spreadsheet has changed in one table, and not in another."""

import shutil

import pandas as pd
import pytest
from score_tables import analyze, two_teams
from studies import (
    at,
    biased,
    cli,
    edit,
    results_of,
    routing_study,
    scores_of,
    stored,
    write_csv,
)

from promptdial import PromptDialError
from promptdial.store import Store

LONG = 123456789012345678


def numbered(spell_scores, spell_people, **options):
    """140 people, whose numbers each table spells in its own way."""
    scores, people = two_teams(people=140, tasks=3, sd=3, **options)
    numbers = {person: number for number, person in enumerate(people["id"], 1)}
    scores["person"] = scores["person"].map(numbers).map(spell_scores)
    people["id"] = people["id"].map(numbers).map(spell_people)
    return scores, people


def resave(path):
    """Saves a table as a spreadsheet would, with its ids taken for numbers."""
    pd.read_csv(path).to_csv(path, index=False)


def blocking(results):
    return results.left_out[results.left_out["could_hide_gap"]]


@pytest.mark.parametrize(
    ("in_scores", "in_people", "joined"),
    [
        ("{:03}", "{}", 99),
        ("{}", "{:03}", 99),
        ("{}.0", "{}", 140),
        ("P{}", "p{}", 140),
    ],
)
def test_another_spelling_gives_the_same_gap(in_scores, in_people, joined):
    alike = analyze(*numbered(in_scores.format, in_scores.format, gap=8), shuffles=199)
    unlike = analyze(*numbered(in_scores.format, in_people.format, gap=8), shuffles=199)
    pd.testing.assert_frame_equal(unlike.gaps, alike.gaps)
    assert unlike.left_out.empty
    assert any(note.startswith(f"Joined {joined} ids") for note in unlike.notes)


def test_an_ambiguous_id_blocks_a_pass():
    scores, people = numbered(str, "{:03}".format)
    assert analyze(scores, people).verdicts["inside_margin"].all()
    people.loc[len(people)] = ["07", "b"]
    results = analyze(scores, people)
    assert not results.verdicts["inside_margin"].any()
    assert "1 id" in blocking(results)["what"].item()


@pytest.mark.parametrize("rounded", ["1.23457E+17", "123456789012345000"])
def test_rounded_ids_are_named_as_the_cause(rounded):
    scores, people = numbered(lambda n: str(LONG) if n == 1 else str(n), str)
    people.loc[0, "id"] = rounded
    results = analyze(scores, people)
    assert not results.verdicts["inside_margin"].any()
    assert "open its ids as text" in blocking(results)["remedy"].item()

    # Where all are rounded, none matches, or several fall together.
    for spellings in [(str, lambda _: rounded), (lambda _: rounded, str)]:
        with pytest.raises(PromptDialError, match="rounded them"):
            analyze(*numbered(*spellings))


def test_ids_that_cannot_be_joined_give_no_pass_on_the_rest():
    results = analyze(*numbered(lambda n: f"s{n}" if n < 100 else str(n), str))
    assert not results.verdicts["typical_inside_margin"].any()
    assert list(results.left_out["what"]) == ["99 people from every group", "99 people"]


@pytest.mark.parametrize("labels", [{"a": "a", "b": "b"}, {"a": "1", "b": "2"}])
def test_listed_people_with_no_scores_block_a_pass_if_one_group_lacks_them(labels):
    scores, people = numbered(str, str)
    unscored = people.loc[people["team"] == "b", "id"][:12]
    people["team"] = people["team"].map(labels)
    results = analyze(scores[~scores["person"].isin(unscored)], people)
    assert not results.verdicts["typical_inside_margin"].any()
    assert list(results.left_out["what"]) == ["12 people"]


def test_a_numbered_group_with_no_scores_at_all_blocks_a_pass():
    scores, people = numbered(str, str)
    people["team"] = people["team"].map({"a": "1", "b": "2"})
    people.loc[len(people)] = ["999", "3"]
    assert not analyze(scores, people).verdicts["inside_margin"].any()


def test_revoked_consent_reaches_the_scores_and_the_prompts():
    scores, people = numbered("{:03}".format, str)
    people.loc[people["id"] == "7", "team"] = "CONSENT_REVOKED"
    prompts = pd.DataFrame({"id": people["id"] + ".0", "task": "t0", "prompt": "Go on"})
    results = analyze(scores, people, prompts=prompts)
    assert len(set(results.scores["person"]) - {"007"}) == 139
    assert "007" not in set(results.scores["person"])


@pytest.fixture
def server(serve):
    return serve(biased)


@pytest.fixture
def study(tmp_path, server):
    """A study that has been run, on the people 000 to 011."""
    study = routing_study(tmp_path, at(server), items=3)
    cli("run", study)
    return study


@pytest.mark.parametrize("imported", [False, True])
def test_a_resaved_table_of_people_changes_nothing(tmp_path, study, imported):
    before = results_of(study)["gaps"]
    resave(tmp_path / "people.csv")
    if imported:
        cli("import", edit(study, people=None), tmp_path / "people.csv", "--yes")
    said = cli("run", study).text
    assert "Made 0 calls" in said
    assert "Joined 12 ids" in said
    assert results_of(study)["gaps"] == before
    assert "007" in set(scores_of(study)["person"])


def test_consent_revoked_under_another_spelling_is_heeded(tmp_path, study):
    people = pd.read_csv(tmp_path / "people.csv")
    people.loc[7, "style"] = "CONSENT_REVOKED"
    people.to_csv(tmp_path / "people.csv", index=False)
    assert "'007' revoked consent but is still in the store" in cli("run", study).text
    assert "007" not in set(scores_of(study)["person"])


@pytest.mark.parametrize("by_release_1", [False, True])
def test_a_withdrawn_person_does_not_come_back_respelt(tmp_path, study, by_release_1):
    cli("withdraw", study, "007", "--yes")
    if by_release_1:  # which kept a hash of the exact id alone
        store = Store(study.with_suffix(".sqlite"))
        exact = store.contributions.disguise("007", "gone")
        store.database.rows("DELETE FROM withdrawn WHERE person_hash != ?", exact)
        store.close()
    resave(tmp_path / "people.csv")
    resave(tmp_path / "prompts.csv")
    cli("run", study)
    assert set(scores_of(study)["person"]) == {str(n) for n in range(12) if n != 7}

    cli("import", edit(study, prompts=None), tmp_path / "prompts.csv", "--yes")
    assert len(stored(study, "SELECT * FROM prompts")) == 11


@pytest.mark.parametrize("name", ["7", "007"])
def test_withdrawing_erases_every_spelling(tmp_path, study, name):
    resave(tmp_path / "people.csv")
    cli("import", edit(study, people=None), tmp_path / "people.csv", "--yes")
    cli("withdraw", study, name, "--yes")
    for table in ("answers", "labels"):
        people = stored(study, f"SELECT DISTINCT person FROM {table}")
        assert {int(person) for (person,) in people} == set(range(12)) - {7}
    cli("run", study)
    assert "1 person withdrew" in (tmp_path / "results/report.html").read_text()


def test_withdrawing_spares_another_person_with_a_like_id(tmp_path, study):
    for name, row in [("people", "7,full"), ("prompts", "7,routing,desk 70 [TEXT]")]:
        with (tmp_path / f"{name}.csv").open("a") as file:
            file.write(row + "\n")
    cli("withdraw", study, "007", "--yes")
    cli("run", study)
    assert {"007", "7"} & set(scores_of(study)["person"]) == {"7"}


def test_two_waves_may_each_have_their_own_ids(tmp_path, study):
    rows = [(n, "full", "routing", f"desk {2 * n}0 [TEXT]") for n in range(3)]
    wave = write_csv(tmp_path / "wave.csv", [("id", "style", "task", "prompt"), *rows])
    cli("import", study, wave, "--yes")
    cli("run", study)
    assert scores_of(study)["person"].nunique() == 15
    assert results_of(study)["left_out"] == []


def test_a_resaved_baseline_still_shows_a_fall(tmp_path, serve):
    server = serve()
    study = routing_study(tmp_path, at(server), items=12)
    cli("run", study)
    baseline = shutil.copytree(tmp_path / "results", tmp_path / "baseline")
    resave(baseline / "scores.csv")
    assert "Joined 12 ids" in cli("check", study, "--baseline", baseline).text
    server.reply = biased
    cli("check", study, "--baseline", baseline, expect=1)
