"""The mapping file that an import leaves for the user to edit."""

from imports import (
    GOOD_OR_BAD,
    SUMMARISATION,
    empty_study,
    stored_groups,
    stored_prompts,
)
from studies import cli, write_csv

CORRECTED_MAPPING = """\
person: id
tasks: {Q: dialogue_summarization}
attributes: {site: office}
recode: {office: {N: north}}
"""


def test_a_saved_mapping_can_be_corrected(tmp_path):
    study = empty_study(tmp_path)
    rows = [
        ("id", "Q", "site"),
        ("007", GOOD_OR_BAD, "N"),
    ]
    table = write_csv(tmp_path / "table.csv", rows)
    cli("import", study, table, "--dry-run")
    (mapping_file,) = tmp_path.glob("*.mapping.yaml")
    mapping_file.write_text(CORRECTED_MAPPING)

    cli("import", study, table)

    assert stored_prompts(study) == [("007", SUMMARISATION, GOOD_OR_BAD)]
    assert stored_groups(study, "007") == {"office": "north"}
