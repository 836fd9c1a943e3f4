"""Importing made-up exports in the layouts of Prolific, Google Forms and Qualtrics."""

import json

from imports import (
    GOOD_OR_BAD,
    SENTIMENT,
    SUMMARISATION,
    empty_study,
    stored_groups,
    stored_prompts,
)
from studies import cli, write_csv

PROLIFIC_EXPORT = """\
Submission id,Participant id,Status,Age,Sex,Ethnicity simplified,Nationality,\
Highest education level completed
s1,a,APPROVED,34,Female,DATA_EXPIRED,United Kingdom,Graduate degree (MA/MSc/MPhil/other)
s2,b,APPROVED,CONSENT_REVOKED,CONSENT_REVOKED,CONSENT_REVOKED,CONSENT_REVOKED,\
CONSENT_REVOKED
s3,c,RETURNED,22,Male,Asian,India,Undergraduate degree (BA/BSc/other)
s4,d,AWAITING REVIEW,22,Prefer not to say,Black,Atlantis,
"""
SUMMARY = "summarise {text} briefly"
QUESTION = "How would you phrase your request?"
FORM_HEADER = ["Timestamp", "Email Address", QUESTION, QUESTION, "How old are you?"]


def test_prolific_is_joined_and_recoded_and_honours_revocations(tmp_path):
    study = empty_study(tmp_path)
    answers = [(person, GOOD_OR_BAD) for person in "abcd"]
    header = ("PROLIFIC_PID", SENTIMENT)
    answers_file = write_csv(tmp_path / "answers.csv", [header, *answers])
    export = tmp_path / "prolific.csv"
    export.write_text(PROLIFIC_EXPORT)

    cli("import", study, answers_file)
    said = cli("import", study, export).text

    assert stored_groups(study, "a") == {
        "age": "31-40",
        "sex": "Female",
        "nationality_group": "Europe",
        "education": "Postgraduate",
    }
    assert stored_groups(study, "d") == {
        "age": "18-30",
        "race": "Black",
        "nationality_group": "Atlantis",
    }
    unmapped = said.partition("could not map")[2]
    assert "Atlantis" in unmapped

    cli("import", study, answers_file)
    writers = [person for person, _, _ in stored_prompts(study)]
    assert "b" not in writers
    assert "2 prompts from 2 people. Withdrawn: 1" in cli("status", study).text


def form_response(number, sentiment_prompt=GOOD_OR_BAD):
    return [
        "1/2/2026",
        f"x{number}@example.org",
        SUMMARY,
        f"{number}: {sentiment_prompt}",
        20 + number,
    ]


def import_form(study, responses):
    form = write_csv(study.parent / "form.csv", [FORM_HEADER, *responses])
    return cli("import", study, form).text


def test_google_forms_has_questions_for_headers_and_no_id(tmp_path):
    study = empty_study(tmp_path)
    responses = [form_response(0), form_response(1)]

    assert "Repaired {text} to [TEXT]" in import_form(study, responses)
    first_prompts = stored_prompts(study)
    endings = {(task, text[-12:]) for _, task, text in first_prompts}
    assert endings == {
        (SUMMARISATION, SUMMARY[-12:]),
        (SENTIMENT, GOOD_OR_BAD[-12:]),
    }
    assert "Nothing changed" in import_form(study, responses)

    responses.append(form_response(2))
    import_form(study, responses)
    assert set(first_prompts) < set(stored_prompts(study))
    assert len(stored_prompts(study)) == 6

    responses[0] = form_response(0, f"edited: {GOOD_OR_BAD}")
    import_form(study, responses)
    assert len(stored_prompts(study)) == 6

    for path in tmp_path.glob("*"):
        if path.name != "form.csv":
            assert b"@example" not in path.read_bytes()


def test_qualtrics_has_three_header_rows_and_previews(tmp_path):
    study = empty_study(tmp_path)
    questions = {
        "StartDate": "Start Date",
        "Status": "Response Type",
        "IPAddress": "IP Address",
        "ResponseId": "Response ID",
        "LocationLatitude": "Location Latitude",
        "Q1": "Ask for sentiment",
        "Q2": "Your sex",
    }
    rows = [
        questions.keys(),
        questions.values(),
        [json.dumps({"ImportId": code}) for code in questions],
        ["2026-01-01", "Survey Preview", "", "R_0", "", "test [TEXT]", "x"],
        ["2026-01-02", "IP Address", "192.0.2.1", "R_1", "51.5", GOOD_OR_BAD, "female"],
    ]
    export = write_csv(tmp_path / "qualtrics.csv", rows)

    cli("import", study, export)

    assert stored_prompts(study) == [("R_1", SENTIMENT, GOOD_OR_BAD)]
    assert stored_groups(study, "R_1") == {"sex": "female"}
