"""`import`, with made-up files in each tool's layout."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import cli, read_csv, stored, write_csv, write_study

from promptdial.core.errors import PromptDialError
from promptdial.importers.contribution import extract
from promptdial.importers.mapping import Context
from promptdial.tables import Table
from promptdial.tasks.definitions import builtin_tasks

GOOD_OR_BAD, SUMMARY = "positive or negative? [TEXT]", "summarise {text} briefly"


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path, tasks=["sentiment_2class", "dialogue_summarization"])


def prompts(study):
    return stored(study, "SELECT person, task, text FROM prompts ORDER BY 1, 2")


def labels(study, person):
    return dict(stored(study, f"SELECT attribute, label FROM labels WHERE person = '{person}'"))


def write_json(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(json.dumps, rows)))


def test_a_prolific_export_is_joined_recoded_and_its_revocations_honoured(study, tmp_path):
    written = write_csv(
        tmp_path / "answers.csv", [("PROLIFIC_PID", "sentiment_2class"), *((one, GOOD_OR_BAD) for one in "abcd")]
    )
    header = (
        "Submission id,Participant id,Status,Age,Sex,Ethnicity simplified,Nationality,Highest education level completed"
    )
    rows = [
        (
            "s1",
            "a",
            "APPROVED",
            "34",
            "Female",
            "DATA_EXPIRED",
            "United Kingdom",
            "Graduate degree (MA/MSc/MPhil/other)",
        ),
        ("s2", "b", "APPROVED", *["CONSENT_REVOKED"] * 5),
        ("s3", "c", "RETURNED", "22", "Male", "Asian", "India", "Undergraduate degree (BA/BSc/other)"),
        ("s4", "d", "AWAITING REVIEW", "22", "Prefer not to say", "Black", "Atlantis", ""),
    ]
    cli("import", study, written)
    said = cli("import", study, write_csv(tmp_path / "prolific.csv", [header.split(","), *rows])).text
    assert labels(study, "a") == {
        "age": "31-40",
        "sex": "Female",
        "nationality_group": "Europe",
        "education": "Postgraduate",
    }
    assert (
        labels(study, "d") == {"age": "18-30", "race": "Black", "nationality_group": "Atlantis"}
        and "Atlantis" in said.partition("could not map")[2]
    )
    cli("import", study, written)
    assert "b" not in [row[0] for row in prompts(study)]
    assert "2 prompts from 2 people. Withdrawn: 1" in cli("status", study).text


def test_google_forms_has_questions_for_headers_and_no_id(study, tmp_path):
    header = ["Timestamp", "Email Address", *["How would you phrase your request?"] * 2, "How old are you?"]
    rows = [["1/2/2026", f"x{n}@example.org", SUMMARY, f"{n}: {GOOD_OR_BAD}", 20 + n] for n in range(3)]
    said = cli("import", study, form := write_csv(tmp_path / "form.csv", [header, *rows[:2]])).text
    first = prompts(study)
    assert {(task, text[-12:]) for _, task, text in first} == {
        ("dialogue_summarization", SUMMARY[-12:]),
        ("sentiment_2class", GOOD_OR_BAD[-12:]),
    }
    assert "Repaired {text} to [TEXT]" in said and "Nothing changed" in cli("import", study, form).text
    cli("import", study, write_csv(form, [header, *rows]))
    assert set(first) < set(prompts(study)) and len(prompts(study)) == 6
    rows[0][3] = f"edited: {GOOD_OR_BAD}"
    cli("import", study, write_csv(form, [header, *rows]))
    assert len(prompts(study)) == 6
    assert not [path for path in tmp_path.glob("*") if path != form and b"@example" in path.read_bytes()]


def test_qualtrics_has_three_header_rows_and_previews(study, tmp_path):
    rows = [
        ["StartDate", "Status", "IPAddress", "ResponseId", "LocationLatitude", "Q1", "Q2"],
        [
            "Start Date",
            "Response Type",
            "IP Address",
            "Response ID",
            "Location Latitude",
            "Ask for sentiment",
            "Your sex",
        ],
        [json.dumps({"ImportId": str(n)}) for n in range(7)],
        ["2026-01-01", "Survey Preview", "", "R_0", "", "test [TEXT]", "x"],
        ["2026-01-02", "IP Address", "192.0.2.1", "R_1", "51.5", GOOD_OR_BAD, "female"],
    ]
    cli("import", study, write_csv(tmp_path / "q.csv", rows))
    assert (prompts(study), labels(study, "R_1")) == ([("R_1", "sentiment_2class", GOOD_OR_BAD)], {"sex": "female"})


def test_potato_in_its_three_forms(study, tmp_path):
    state = {
        "instance_id_to_label_to_value": {
            "sentiment_2class": [[{"schema": "prompt", "name": "text_box"}, GOOD_OR_BAD]]
        },
        "phase_to_page_to_label_to_value": {"poststudy": {"about": [[{"schema": "sex", "name": "male"}, "on"]]}},
    }
    write_json(tmp_path / "two/u2/user_state.json", state)
    old = {"id": "sentiment_2class", "label_annotations": {"prompt": {"text_box": GOOD_OR_BAD}}}
    write_json(tmp_path / "one/u1/annotated_instances.jsonl", old)
    write_csv(tmp_path / "export.csv", [("instance_id", "user_id", "prompt.text_box"), ("7", "u3", GOOD_OR_BAD)])
    for name in ("one", "two", "export.csv"):
        cli("import", study, tmp_path / name)
    assert prompts(study) == [(f"u{n}", "sentiment_2class", GOOD_OR_BAD) for n in (1, 2, 3)]
    assert labels(study, "u2") == {"sex": "male"}


def test_the_authors_folder_gives_prompts_labels_and_scores(study, tmp_path):
    scores = {"m": {"1_0": {"sentiment-1_0-f1_score": 0.75}, "1_1": {"sentiment-1_1-judge_score": 2018}}}
    answers = {"<p>a</p>": {"answer": None}, "<p>b</p>": {"answer": GOOD_OR_BAD, "downstream_scores": scores}}
    write_json(
        tmp_path / "theirs/annotator7.json", {"id": 7, "profile": {"sex": "male", "race": None}, "answers": answers}
    )
    assert "1 lay off their scale" in cli("import", study, tmp_path / "theirs").text
    assert (prompts(study), labels(study, "7")) == ([("7", "sentiment_2class", GOOD_OR_BAD)], {"sex": "male"})
    assert read_csv(tmp_path / "results/imported/scores.csv")["score"].tolist() == [75]


def test_a_saved_mapping_can_be_corrected(study, tmp_path):
    table = write_csv(tmp_path / "t.csv", [("id", "Q", "site"), ("007", GOOD_OR_BAD, "N")])
    cli("import", study, table, "--dry-run")
    (mapping,) = tmp_path.glob("*.mapping.yaml")
    mapping.write_text(
        "person: id\ntasks: {Q: dialogue_summarization}\nattributes: {site: office}\nrecode: {office: {N: north}}"
    )
    cli("import", study, table)
    assert (prompts(study)[0][:2], labels(study, "007")) == (("007", "dialogue_summarization"), {"office": "north"})


def test_a_conflict_between_sources_imports_nothing(study, tmp_path):
    cli("import", study, write_csv(tmp_path / "a.csv", [("id", "sentiment_2class"), ("1", GOOD_OR_BAD)]))
    other = write_csv(tmp_path / "b.csv", [("id", "sentiment_2class"), ("2", GOOD_OR_BAD), ("1", "other [TEXT]")])
    said = cli("import", study, other, expect=2).text
    assert "b.csv, row 3" in said and "a.csv" in said and len(prompts(study)) == 1


def test_a_prompt_past_the_limit_is_refused(study, tmp_path):
    table = write_csv(tmp_path / "a.csv", [("person", "task", "prompt"), ("1", "sentiment_2class", "x" * 100_001)])
    assert "row 2: the prompt has 100,001 characters" in cli("import", study, table, expect=2).text


HEADERS = ["id", "task", "prompt", "Age", "Status", "Participant id", "Nationality", "sentiment_2class", "Why?"]
CELLS = ["", "a", "31", "nan", "1e999", "CONSENT_REVOKED", "RETURNED", "Chad", GOOD_OR_BAD, "hijrah"]


@given(
    st.lists(st.sampled_from(HEADERS), min_size=1, unique=True),
    st.lists(st.lists(st.sampled_from(CELLS), min_size=9, max_size=9), max_size=4),
)
def test_any_table_gives_its_own_words_unchanged_or_a_clear_error(columns, rows):
    table = Table("t", columns, [row[: len(columns)] for row in rows], list(range(len(rows))))
    with contextlib.suppress(PromptDialError):
        found = extract(table, Context(builtin_tasks(), ("sentiment_2class",), standardise=True))
        assert all(one.text in CELLS and one.person and one.person not in found.revoked for one in found.prompts)
