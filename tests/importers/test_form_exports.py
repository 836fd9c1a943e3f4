"""The exports of form tools: which columns and rows count, however they were saved."""

import csv
import json
import re
from pathlib import Path

import openpyxl
import pytest
from imports import (
    KETTLE,
    refund_request,
    refund_study,
    stored_attributes,
    stored_groups,
    stored_prompts,
    written_bytes,
)
from studies import cli, write_csv

from promptdial.importers.contribution import read_people
from promptdial.importers.mapping import Context
from promptdial.study.study import Study

FORMS = Path(__file__).with_name("forms")
NAMES = ["Tendai Moyo", "Oisin Byrne", "Wiremu Parata", "Eilidh Ross"]


def rows_of(name):
    with open(FORMS / name, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def save(path, rows, encoding="utf-8", delimiter=","):
    with open(path, "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def as_workbook(folder, rows):
    book = openpyxl.Workbook()
    for row in rows:
        if not row[0].startswith('{"ImportId"'):  # Qualtrics' workbooks lack this row
            book.active.append(row)
    book.save(folder / "form.xlsx")
    return folder / "form.xlsx"


def by_german_excel(folder, rows):
    def resaved(cell):
        cell = re.sub(r"^(\d\d)/(\d\d)/(\d{4} \d\d:\d\d):\d\d$", r"\1.\2.\3", cell)
        return {"True": "WAHR", "False": "FALSCH"}.get(cell, cell)

    rows = [map(resaved, row) for row in rows]
    return save(folder / "form.csv", rows, "cp1252", ";")


WAYS_TO_SAVE = {
    "csv": lambda folder, rows: save(folder / "form.csv", rows),
    "utf-16": lambda folder, rows: save(folder / "form.tsv", rows, "utf-16", "\t"),
    "xlsx": as_workbook,
    "excel": by_german_excel,
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize(
    ("name", "attribute", "note"),
    [
        ("google_forms_spanish.csv", "Lengua materna", "('Nombre completo')"),
        ("microsoft_forms.csv", "First language", "('Name', 'Name2')"),
        ("qualtrics_unfinished.csv", "language", "left unfinished"),
        ("qualtrics_second_attempt.csv", "language", "left unfinished"),
    ],
)
def test_a_form_gives_six_people_and_no_names(tmp_path, name, attribute, note, way):
    study = refund_study(tmp_path)

    said = cli("import", study, WAYS_TO_SAVE[way](tmp_path, rows_of(name))).text

    assert "Imported 6 people and 6 prompts" in said
    assert note in said
    assert stored_attributes(study) == {attribute}
    everything = written_bytes(study) + said.lower().encode()
    for private in (b"ejemplo", b"example person", b"@example", b"kettle is bro"):
        assert private not in everything


def roster_of(study):
    with Study.from_file(study) as opened:
        return opened.roster


@pytest.mark.parametrize("how", ["imported", "named"])
@pytest.mark.parametrize(
    ("name", "absent"),
    [
        ("qualtrics_unfinished.csv", {"es": 1}),
        ("qualtrics_second_attempt.csv", {}),
        ("google_forms_spanish.csv", {}),
    ],
)
def test_only_those_who_never_finished_are_dropouts(tmp_path, name, absent, how):
    if how == "named":
        study = refund_study(tmp_path, prompts=str(FORMS / name))
    else:
        study = refund_study(tmp_path)
        cli("import", study, FORMS / name)

    roster = roster_of(study)

    assert roster.person_groups.shape == (6, 1)
    assert {group: count for (_, group), count in roster.absent.items()} == absent
    assert roster.account.omissions
    assert not any(omission.could_hide_gap for omission in roster.account.omissions)


@pytest.mark.parametrize(
    ("status", "progress", "finished", "reason"),
    [
        ("0", "40", "0", "unfinished"),
        ("Dirección IP", "40", "Falso", "unfinished"),
        ("IP", "40", "Epätosi", "unfinished"),
        ("1", "100", "1", "preview"),
        ("17", "100", "1", "preview"),
        ("8", "100", "1", "spam"),
        ("Spam", "100", "True", "spam"),
        ("IP Address", "100", "True", "another row"),
    ],
)
def test_qualtrics_rows_that_do_not_count(tmp_path, status, progress, finished, reason):
    study = refund_study(tmp_path)
    rows = rows_of("qualtrics_second_attempt.csv")
    extra = rows.pop(3)
    extra[1:4] = status, progress, finished

    said = cli("import", study, save(tmp_path / "q.csv", [*rows, extra])).text

    assert re.search(rf"left out 1 row \(10\), as [^.]*{reason}", said)
    texts = [text for _, _, text in stored_prompts(study)]
    assert texts == [row[-1] for row in rows[3:]]


def test_a_dropout_may_lack_an_id(tmp_path):
    study = refund_study(tmp_path)
    rows = rows_of("qualtrics_unfinished.csv")
    rows[3][6] = ""
    cli("import", study, save(tmp_path / "q.csv", rows))
    assert roster_of(study).absent == {("language", "es"): 1}


@pytest.mark.parametrize("name", ["google_forms_spanish.csv", "microsoft_forms.csv"])
def test_a_second_submission_is_no_second_person(tmp_path, name):
    study = refund_study(tmp_path)
    rows = rows_of(name)
    again = [*rows[1][:-1], "My kettle is still broken, I want my money back"]
    again[0] = again[0].replace("1", "9", 1)

    said = cli("import", study, save(tmp_path / "form.csv", [*rows, again])).text

    assert "1 row (8), as the same person answered in another row" in said
    assert {text for _, _, text in stored_prompts(study)} == {r[-1] for r in rows[1:]}


def test_a_shared_first_name_or_address_is_not_one_person(tmp_path):
    study = refund_study(tmp_path)
    rows = rows_of("google_forms_spanish.csv")
    for row in rows[1:]:
        row[1:3] = "lab@example.org", "María"
    cli("import", study, save(tmp_path / "form.csv", rows))
    assert len(stored_prompts(study)) == 6


def answers(number):
    return [NAMES[number], ["es", "en"][number % 2], refund_request(number)]


def surveymonkey():
    records = ["ID del encuestado", "ID del recopilador", "Inicio", "Fin", "IP"]
    rows = [
        [*records, "Contacto", "", "Idioma", KETTLE, "Aparatos", "", ""],
        [""] * 5
        + ["Nombre", "Teléfono", "Response", "Open-Ended Response"]
        + ["móvil", "tableta", "Otro (especifique)"],
    ]
    for number in range(4):
        name, language, prompt = answers(number)
        times = [f"03/01/2025 10:0{number}:00 AM"] * 2
        ids = [f"11400000{number}", f"42000{number % 2}"]
        ticks = ["móvil", "tableta" * (number % 2), "reloj de Tendai" * (number == 0)]
        contact = [name, f"60012345{number}"]
        rows.append([*ids, *times, "192.0.2.1", *contact, language, prompt, *ticks])
    return rows


def typeform():
    records = ["Response Type", "Start Date (UTC)", "Submit Date (UTC)", "Network ID"]
    rows = [["#", "And you are?", "Idioma", KETTLE, *records, "Tags"]]
    for number, kind in enumerate(["completed"] * 4 + ["partial"]):
        times = [f"2025-03-01 10:0{number}:00"] * 2
        name, *given = answers(number % 4)
        name = name if kind == "completed" else ""
        rows.append([f"k{number}x", name, *given, kind, *times, f"ab{number % 2}", ""])
    return rows


def limesurvey():
    records = ["Antwort ID", "Datum Abgeschickt", "Letzte Seite", "Start-Sprache"]
    rows = [[*records, "Zufallsstartwert", "Wie heißen Sie?", "Idioma", KETTLE]]
    for number in range(4):
        submitted = "1980-01-01 00:00:00"
        seed = f"{number}91827364"
        rows.append([f"{number + 1}", submitted, "2", "de", seed, *answers(number)])
    return [*rows, ["5", "", "1", "de", "591827364", "", "es", "my kettle"]]


@pytest.mark.parametrize("way", ["csv", "xlsx"])
@pytest.mark.parametrize("export", [surveymonkey, typeform, limesurvey])
def test_other_tools_exports(tmp_path, export, way):
    study = refund_study(tmp_path)

    said = cli("import", study, WAYS_TO_SAVE[way](tmp_path, export())).text

    assert "Imported 4 people and 4 prompts" in said
    assert stored_attributes(study) - {"Aparatos"} == {"Idioma"}
    assert b"tendai" not in written_bytes(study)


def test_surveymonkeys_ticks_make_one_answer(tmp_path):
    study = refund_study(tmp_path)
    cli("import", study, save(tmp_path / "form.csv", surveymonkey()))
    devices = {stored_groups(study, p)["Aparatos"] for p, _, _ in stored_prompts(study)}
    assert devices == {"móvil", "móvil, tableta"}


def people_table(folder, header, cells, **settings):
    rows = [("person", "language", header, "refund")]
    for number, cell in enumerate(cells):
        language = ["es", "en"][number % 2]
        rows.append((f"p{number}", language, cell, refund_request(number)))
    write_csv(folder / "people.csv", rows)
    return refund_study(folder, people="people.csv", prompts="people.csv", **settings)


def blocking(study):
    omissions = roster_of(study).account.omissions
    return [omission.what for omission in omissions if omission.could_hide_gap]


def test_a_column_like_groups_blocks_until_the_attributes_are_listed(tmp_path):
    codes = ["M1"] * 6 + ["L8"] * 6
    assert blocking(people_table(tmp_path, "ZIP", codes)) == ["1 column ('ZIP')"]
    assert not blocking(people_table(tmp_path, "ZIP", codes, attributes="language"))
    assert not blocking(people_table(tmp_path, "First name", ["Anna", "Ben"] * 6))


@pytest.mark.parametrize(
    "setting",
    [
        {"attributes": ["Postcode"]},
        {"primary": "postcode"},
        {"cluster": "postcode"},
        {"bands": {"postcode": [1500]}},
        {"intersections": [["postcode", "language"]]},
    ],
    ids=json.dumps,
)
def test_a_column_that_the_study_names_is_read(tmp_path, setting):
    study = people_table(tmp_path, "Postcode", ["1000", "2000", "3000"] * 4, **setting)
    with Study.from_file(study) as opened:
        assert "Postcode" in opened.named_files().people.mapping.attributes


def test_naming_a_column_overrules_the_saved_mapping(tmp_path):
    people_table(tmp_path, "Postcode", ["1000", "2000"] * 2)
    cli("import", refund_study(tmp_path), tmp_path / "people.csv")
    study = refund_study(tmp_path, attributes=["Postcode"])
    cli("import", study, tmp_path / "people.csv")
    assert stored_groups(study, "p0")["Postcode"] == "1000"


def test_a_stray_answer_costs_neither_the_column_nor_privacy(tmp_path):
    cells = ["north", "south"] * 4 + ["ask me at tendai@example.org"]
    people_table(tmp_path, "side", cells)
    study = refund_study(tmp_path)

    said = cli("import", study, tmp_path / "people.csv").text

    assert "left out 1 answer under 'side' (row 10)" in said
    assert stored_groups(study, "p0")["side"] == "north"
    assert b"tendai" not in written_bytes(study)


def test_prompts_that_fit_no_task_block_while_a_task_lacks_them(tmp_path):
    rows = [("person", "language", "Q1")]
    rows += [(f"p{n}", "es", f"hola, la tetera se rompió el día {n}") for n in range(6)]
    study = refund_study(tmp_path)
    cli("import", study, write_csv(tmp_path / "form.csv", rows))
    assert blocking(study) == ["1 column ('Q1')"]


def test_namesakes_with_ids_of_their_own_are_two_people(tmp_path):
    study = refund_study(tmp_path)
    rows = [("Timestamp", "Your Prolific ID", "Name", KETTLE)]
    rows += [("1/3/2025 10:00", f"p{n}", "Wei Wang", refund_request(n)) for n in (1, 2)]
    cli("import", study, write_csv(tmp_path / "form.csv", rows))
    assert len(stored_prompts(study)) == 2


@pytest.mark.parametrize(
    ("header", "labels", "when_imported"),
    [
        ("cohort", ["March 2024", "April 2024"], True),
        ("campus", ["Santa Barbara", "San Diego"], True),
        ("tutor", ["Maria", "John"], False),
    ],
)
def test_groups_may_look_like_times_or_names(tmp_path, header, labels, when_imported):
    rows = [(labels[n % 2], f"p{n}", "es") for n in range(12)]
    table = write_csv(tmp_path / "people.csv", [(header, "person", "language"), *rows])

    imported = read_people(table, Context(standardise=True))

    assert header in read_people(table, Context()).mapping.attributes
    assert (header in imported.mapping.attributes) == when_imported
    assert any(left.could_hide_gap for left in imported.omissions) != when_imported


@pytest.mark.parametrize(
    ("date", "header", "ids"),
    [
        ("2025-03-01 10:00", "Subject", ["Maths", "Art"] * 3),
        ("2025-03-01", "person", ["p1", "p2", "p3", "p1"]),
    ],
)
def test_a_doubtful_id_makes_no_second_attempts(tmp_path, date, header, ids):
    rows = [(date, given, refund_request(n)) for n, given in enumerate(ids)]
    table = write_csv(tmp_path / "form.csv", [("Date", header, KETTLE), *rows])

    said = cli("import", refund_study(tmp_path), table, expect=2).text

    assert "a second, different prompt" in said
