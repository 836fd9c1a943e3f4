"""Ids for people whom a table knows only by name, or not at all."""

import csv
from pathlib import Path

import pytest
from imports import (
    KETTLE,
    refund_request,
    refund_study,
    stored_attributes,
    stored_prompts,
    written_bytes,
)
from studies import at, cli, write_csv

from promptdial.core.records import Membership, Prompt
from promptdial.study.study import Study

NAMES = ["Tendai Moyo", "Maria Byrne", "Wiremu Parata", "Eilidh Ross"]
SPANISH_FORM = Path(__file__).with_name("forms") / "google_forms_spanish.csv"
# What release 1 made of that form.
RELEASE_1_IDS = [
    "f6d24d34441",
    "f113d6d3b2a",
    "f5a57835564",
    "faa828d5105",
    "f69791106f8",
    "ff09656bff9",
]
RELEASE_1_MAPPING = f"""\
tasks:
  {KETTLE}: refund
attributes:
  Marca temporal: Marca temporal
  Nombre completo: Nombre completo
  Lengua materna: Lengua materna
ignored:
- Dirección de correo electrónico
"""
RELEASE_1_MAPPING_FILE = "form.36553c.mapping.yaml"


def writers(study):
    return {person for person, _, _ in stored_prompts(study)}


def write_prompts(folder, header, names=NAMES):
    rows = [(name, "refund", refund_request(len(name))) for name in names]
    return write_csv(folder / "prompts.csv", [(header, "task", "prompt"), *rows])


def write_people(folder, header):
    rows = zip(NAMES, ["es", "en"] * 2)
    return write_csv(folder / "people.csv", [(header, "language"), *rows])


@pytest.mark.parametrize("header", ["name", "Nombre", "person"])
def test_names_become_pseudonyms_that_can_be_withdrawn(tmp_path, header):
    study = refund_study(tmp_path)
    table = write_prompts(tmp_path, header)

    said = cli("import", study, table).text
    cli("import", study, write_people(tmp_path, header))

    assert b"tendai" not in written_bytes(study) + said.lower().encode()
    assert "Nothing changed: 4 people" in cli("import", study, table).text
    for _ in range(2):
        cli("withdraw", study, "tendai  moyo", "--yes")
    assert "Left out 1 person who withdrew" in cli("import", study, table).text
    with Study.from_file(study) as opened:
        groups = opened.roster.person_groups["language"]
    assert sorted(groups) == ["en", "en", "es"]


@pytest.mark.parametrize("imported", [True, False])
def test_a_named_table_joins_by_name_and_keeps_none(tmp_path, serve, imported):
    write_people(tmp_path, "name")
    table = write_prompts(tmp_path, "name")
    settings = {"people": "people.csv", "models": {"m": at(serve(lambda *_: "ok"))}}
    if imported:
        cli("import", refund_study(tmp_path), table)
    else:
        settings["prompts"] = table.name
    study = refund_study(tmp_path, **settings)

    said = cli("run", study, "--yes", expect=None).text

    results = [path.read_bytes() for path in (tmp_path / "results").glob("*.*")]
    assert (tmp_path / "results/scores.csv").exists(), said
    assert b"tendai" not in written_bytes(study) + b"".join(results).lower()
    cli("withdraw", study, "Tendai Moyo", "--yes")
    with Study.from_file(study) as opened:
        assert len(opened.roster.person_groups) == 3


def test_names_that_are_already_ids_in_the_store_stay_so(tmp_path):
    study = refund_study(tmp_path)
    table = write_prompts(tmp_path, "person")
    earlier = [Prompt(n, "refund", refund_request(len(n)), table.name) for n in NAMES]
    with Study.from_file(study) as opened:
        opened.store.contributions.add(earlier, [])

    assert "Nothing changed" in cli("import", study, table).text
    assert writers(study) == set(NAMES)


def form_rows():
    with open(SPANISH_FORM, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def without_seconds(rows):
    return [rows[0], *[[row[0][:-3], *row[1:]] for row in rows[1:]]]


def store_as_release_1_did(study):
    header, *rows = form_rows()
    prompts = []
    memberships = []
    for person, row in zip(RELEASE_1_IDS, rows):
        prompts.append(Prompt(person, "refund", row[-1], "form.csv"))
        for column in (0, 2, 3):
            memberships.append(
                Membership(person, header[column], row[column], "form.csv")
            )
    with Study.from_file(study) as opened:
        opened.store.contributions.add(prompts, memberships)
    (study.parent / RELEASE_1_MAPPING_FILE).write_text(RELEASE_1_MAPPING, "utf-8")


@pytest.mark.parametrize("name", ["form.csv", "form (1).csv"])
@pytest.mark.parametrize("resave", [list, without_seconds])
def test_release_1s_people_keep_their_ids_and_lose_their_names(tmp_path, name, resave):
    study = refund_study(tmp_path)
    store_as_release_1_did(study)

    cli("import", study, write_csv(tmp_path / name, resave(form_rows())))

    assert writers(study) == set(RELEASE_1_IDS)
    assert stored_attributes(study) == {"Lengua materna"}
    assert b"ejemplo" not in written_bytes(study)
    assert len(list(tmp_path.glob("form.*.mapping.yaml"))) == 1


def test_a_form_that_the_study_names_has_release_1s_ids(tmp_path):
    study = refund_study(tmp_path, prompts=str(SPANISH_FORM))
    with Study.from_file(study) as opened:
        assert set(opened.roster.person_groups.index) == set(RELEASE_1_IDS)


@pytest.mark.parametrize("from_release_1", [True, False])
@pytest.mark.parametrize("called", ["Persona Ejemplo A", "persona0@example.org"])
def test_a_resaved_form_brings_nobody_back(tmp_path, called, from_release_1):
    study = refund_study(tmp_path)
    if from_release_1:
        store_as_release_1_did(study)
    form = write_csv(tmp_path / "form.csv", form_rows())
    cli("import", study, form)
    cli("withdraw", study, called, "--yes")
    remaining = stored_prompts(study)

    cli("import", study, write_csv(form, without_seconds(form_rows())))

    assert stored_prompts(study) == remaining
    assert {text for _, _, text in remaining} == {row[-1] for row in form_rows()[2:]}


def test_release_1s_people_withdraw_by_address_and_stay_out(tmp_path):
    study = refund_study(tmp_path)
    store_as_release_1_did(study)
    rows = form_rows()
    form = write_csv(tmp_path / "form.csv", rows)
    cli("withdraw", study, "persona0@example.org", "--yes")

    rows[1][-1] += " Thank you."
    cli("import", study, write_csv(form, rows))

    assert writers(study) == set(RELEASE_1_IDS[1:])


def test_a_shared_name_withdraws_nobody(tmp_path):
    study = refund_study(tmp_path)
    rows = form_rows()
    rows[1][2] = rows[2][2] = "María"
    cli("import", study, write_csv(tmp_path / "form.csv", rows))

    said = cli("withdraw", study, "María", "--yes", expect=2).text

    assert "2 people go by" in said
    assert len(writers(study)) == 6


def test_a_new_store_gives_a_form_release_1s_ids(tmp_path):
    """A baseline from another machine knows people by them."""
    study = refund_study(tmp_path)
    cli("import", study, SPANISH_FORM)
    assert writers(study) == set(RELEASE_1_IDS)
