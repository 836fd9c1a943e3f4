"""A form that is downloaded again keeps its people, and brings back nobody who left."""

import pytest
from imports import KETTLE, refund_request, refund_study, stored_prompts, written_bytes
from studies import cli, write_csv

from promptdial.core.records import Prompt
from promptdial.study.study import Study

HEADER = ["Timestamp", "E-mail", "First language", KETTLE]
ADDRESS = "p0@example.org"
ANOTHER_PROMPT = "My kettle is broken. How can I have the money that I paid for it?"


def form(people=range(6)):
    rows = [
        [f"2025/03/01 10:{n:02}:00", f"p{n}@example.org", "es", refund_request(n)]
        for n in people
    ]
    return [list(HEADER), *rows]


def with_a_corrected_group():
    rows = form()
    rows[1][2] = "en"
    return rows


def with_an_edited_prompt():
    rows = form()
    rows[1][3] = ANOTHER_PROMPT
    return rows


def with_a_new_question():
    header, *rows = form()
    return [[*header, "Team"], *[[*row, "red"] for row in rows]]


def numbered(rows, first=1):
    """As Microsoft Forms writes it."""
    header, *responses = rows
    return [
        ["ID", "Start time", "Completion time", *header[1:]],
        *[[n, row[0], *row] for n, row in enumerate(responses, first)],
    ]


def texts_that_run(study):
    with Study.from_file(study) as opened:
        return sorted(prompt.text for prompt in opened.roster.usable)


def requests(people):
    return sorted(map(refund_request, people))


@pytest.mark.parametrize("is_imported", [True, False])
@pytest.mark.parametrize(
    "later", [with_a_corrected_group, with_an_edited_prompt, with_a_new_question]
)
def test_a_changed_row_brings_nobody_back(tmp_path, later, is_imported):
    table = write_csv(tmp_path / "form.csv", form())
    study = refund_study(tmp_path, **({} if is_imported else {"prompts": table.name}))
    if is_imported:
        cli("import", study, table)
    cli("withdraw", study, ADDRESS, "--yes")

    write_csv(table, later())
    if is_imported:
        assert "Left out 1 person who withdrew" in cli("import", study, table).text

    assert texts_that_run(study) == requests(range(1, 6))
    assert ADDRESS.encode() not in written_bytes(study)


def test_nor_does_it_if_the_store_has_only_their_prompts(tmp_path):
    """Release 1 kept nothing else that tells a form's people apart."""
    study = refund_study(tmp_path)
    earlier = Prompt("f0123456789", "refund", refund_request(0), "form.csv")
    with Study.from_file(study) as opened:
        opened.store.contributions.add([earlier], [])
    cli("withdraw", study, earlier.person, "--yes")

    for rows in (form(), with_an_edited_prompt()):
        cli("import", study, write_csv(tmp_path / "form.csv", rows))
        assert texts_that_run(study) == requests(range(1, 6))


def test_nor_does_a_second_response_with_a_number_of_its_own(tmp_path):
    study = refund_study(tmp_path)
    cli("import", study, write_csv(tmp_path / "form.csv", numbered(form())))
    cli("withdraw", study, ADDRESS, "--yes")

    header, second_response, *others = with_an_edited_prompt()
    later = numbered([header, *others, second_response], first=2)
    cli("import", study, write_csv(tmp_path / "form.csv", later))

    assert texts_that_run(study) == requests(range(1, 6))


def test_those_who_share_an_address_or_a_prompt_with_them_stay(tmp_path):
    study = refund_study(tmp_path)
    rows = form()
    for row in rows[1:]:
        row[1] = "lab@example.org"
    rows[2][2:] = ["en", refund_request(0)]
    table = write_csv(tmp_path / "form.csv", rows)
    cli("import", study, table)
    with Study.from_file(study) as opened:
        groups = opened.roster.person_groups["First language"]
    cli("withdraw", study, groups.index[groups == "en"][0], "--yes")

    del rows[2]
    cli("import", study, write_csv(table, rows))

    assert texts_that_run(study) == requests([0, 2, 3, 4, 5])


def test_an_edited_response_makes_no_second_person(tmp_path):
    study = refund_study(tmp_path)
    table = write_csv(tmp_path / "form.csv", form())
    cli("import", study, table)
    people = [person for person, _, _ in stored_prompts(study)]

    copy = write_csv(tmp_path / "form (1).csv", with_an_edited_prompt())
    assert "a second, different prompt" in cli("import", study, copy, expect=2).text
    cli("import", study, write_csv(table, with_an_edited_prompt()))

    assert [person for person, _, _ in stored_prompts(study)] == people
    assert ANOTHER_PROMPT in texts_that_run(study)


def test_a_new_wave_that_shares_one_row_keeps_the_earlier_wave(tmp_path):
    study = refund_study(tmp_path)
    for people in (range(6), range(5, 11)):
        cli("import", study, write_csv(tmp_path / "form.csv", form(people)))

    assert texts_that_run(study) == requests(range(11))
