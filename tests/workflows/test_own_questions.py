"""The survey's own questions, in `status`, `run` and `export`."""

import re

import pytest
from studies import at, cli, edit, read_csv, results_of, right, routing_study, stored

from promptdial.core.records import Prompt
from promptdial.study.study import Study

QUESTIONS = {
    "region": [f"{letter} county" for letter in "NMLKJIHGFEDCBA"],
    "device": ["phone", "laptop"],
    "use": ["never", "sometimes", "always"],
    "ease": ["1", "2", "3", "4", "5", "6", "7"],
}


@pytest.fixture
def study(tmp_path, serve):
    """26 people have taken its survey. None chose the last region, or a laptop."""
    study = routing_study(tmp_path, at(serve(right)), survey={"questions": QUESTIONS})
    edit(study, people=None, prompts=None)
    with Study.from_file(study) as opened:
        store = opened.store
        for number in range(26):
            store.participants.enrol(f"token {number}", "consent", "", "")
        people = stored(study, "SELECT person FROM participants")
        for number, (person,) in enumerate(people):
            prompt = Prompt(person, "routing", f"desk {number} [TEXT]", "survey")
            store.contributions.add(prompts=[prompt], memberships=[])
            answers = {
                "region": QUESTIONS["region"][number % 13],
                "device": "phone",
                "use": QUESTIONS["use"][number % 3],
                "ease": QUESTIONS["ease"][number % 7],
            }
            store.participants.finish(person, answers)
    return study


def test_status_shows_every_option_in_the_order_of_the_survey(study):
    lines = cli("status", study).text.splitlines()

    for attribute, options in QUESTIONS.items():
        rows = [line.split() for line in lines if line.startswith(attribute)]
        assert [" ".join(row[1:-2]) for row in rows] == options
        assert sum(int(row[-2]) for row in rows) == 26


def test_run_compares_them_and_export_gives_them_as_they_were_asked(study):
    said = cli("run", study).text
    cli("export", study)

    verdicts = results_of(study)["verdicts"]
    assert {verdict["attribute"] for verdict in verdicts} == {"region", "use", "ease"}
    page = (study.parent / "results/report.html").read_text()
    in_the_table = re.findall(r">(never|sometimes|always) <small>use</small>", page)
    assert in_the_table == QUESTIONS["use"]
    assert "'device', as it has only one value" in said
    assert "no verdict covers them: A county" in said

    folder = study.parent / "results/export"
    people = read_csv(folder / "people.csv")
    assert people["region"].nunique() == 13
    assert set(people["device"]) == {"phone"}
    assert set(people["ease"]) == set(range(1, 8))
    card = (folder / "README.md").read_text()
    assert "| B county | under 5 |\n| region | A county | 0 |" in card
    assert "| device | laptop | 0 |" in card
