"""Taking prompts out of a table."""

import contextlib

from hypothesis import given
from hypothesis import strategies as st
from imports import GOOD_OR_BAD, SENTIMENT, empty_study, stored_prompts
from studies import cli, write_csv

from promptdial.core.errors import PromptDialError
from promptdial.importers.contribution import extract
from promptdial.importers.mapping import Context
from promptdial.tables import Table
from promptdial.tasks.definitions import builtin_tasks

HEADERS = [
    "id",
    "task",
    "prompt",
    "Age",
    "Status",
    "Participant id",
    "Nationality",
    SENTIMENT,
    "Why?",
]
CELLS = [
    "",
    "a",
    "31",
    "nan",
    "1e999",
    "CONSENT_REVOKED",
    "RETURNED",
    "Chad",
    GOOD_OR_BAD,
    "hijrah",
]
FULL_ROWS = st.lists(
    st.sampled_from(CELLS),
    min_size=len(HEADERS),
    max_size=len(HEADERS),
)


def test_a_conflict_between_sources_imports_nothing(tmp_path):
    study = empty_study(tmp_path)
    header = ("id", SENTIMENT)
    first_rows = [header, ("1", GOOD_OR_BAD)]
    second_rows = [header, ("2", GOOD_OR_BAD), ("1", "other [TEXT]")]
    first_file = write_csv(tmp_path / "a.csv", first_rows)
    second_file = write_csv(tmp_path / "b.csv", second_rows)

    cli("import", study, first_file)
    said = cli("import", study, second_file, expect=2).text

    assert "b.csv, row 3" in said
    assert "a.csv" in said
    assert len(stored_prompts(study)) == 1


def test_a_prompt_past_the_limit_is_refused(tmp_path):
    study = empty_study(tmp_path)
    rows = [
        ("person", "task", "prompt"),
        ("1", SENTIMENT, "x" * 100_001),
    ]
    table = write_csv(tmp_path / "a.csv", rows)
    said = cli("import", study, table, expect=2).text
    assert "row 2: the prompt has 100,001 characters" in said


@given(
    columns=st.lists(st.sampled_from(HEADERS), min_size=1, unique=True),
    full_rows=st.lists(FULL_ROWS, max_size=4),
)
def test_any_table_gives_exact_prompts_or_a_clear_error(columns, full_rows):
    table = Table(
        source="table",
        columns=columns,
        rows=[row[: len(columns)] for row in full_rows],
        row_numbers=list(range(len(full_rows))),
    )
    context = Context(builtin_tasks(), wanted=(SENTIMENT,), standardise=True)
    with contextlib.suppress(PromptDialError):
        contribution = extract(table, context)
        for prompt in contribution.prompts:
            assert prompt.text in CELLS
            assert prompt.person
            assert prompt.person not in contribution.revoked
