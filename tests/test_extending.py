"""The manual's examples of a new back end, metric and remedy work as printed."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from manual_pages import PAGES, code_blocks
from studies import ROOT, results_of, routing_study, scores_of

PAGE = PAGES["architecture.md"]
# It rambles for the terse writers, unless it is told to be brief.
ASSISTANT = """
request=$(cat)
echo call >> "$0"
case "$request" in
    "Be brief."*) echo "billing" ;;
    queue*) echo "well, I think that it is billing" ;;
    *) echo "billing" ;;
esac
"""


@pytest.fixture(scope="module")
def extended_source(tmp_path_factory):
    """A copy of the source, with the manual's new files and one-line diffs applied."""
    folder = tmp_path_factory.mktemp("extended")
    shutil.copytree(ROOT / "src", folder / "src")
    for code in code_blocks(PAGE, "python"):
        name = re.match(r"# (\S+)", code)[1]
        (folder / name).write_text(code)
    for diff in code_blocks(PAGE, "diff"):
        header, context, addition = diff.splitlines(keepends=True)
        path = folder / header.split()[1]
        context_line = context.removeprefix(" ")
        added_line = addition.removeprefix("+")
        source = path.read_text()
        assert context_line in source
        path.write_text(source.replace(context_line, context_line + added_line, 1))
    return folder / "src"


def test_the_examples_work_in_every_command(tmp_path, extended_source):
    def promptdial(*arguments):
        command = [sys.executable, "-m", "promptdial", *arguments, study]
        environment = os.environ | {"PYTHONPATH": str(extended_source)}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def calls():
        return len(log.read_text().splitlines())

    log = tmp_path / "calls.log"
    task = {
        "name": "routing",
        "ask": "Route the ticket [TEXT].",
        "data": "tickets.csv",
        "metric": "brevity",
        "options": {"most_words": 3},
    }
    study = routing_study(
        tmp_path,
        {"program": ["sh", "-c", ASSISTANT, str(log)]},
        people=24,
        items=2,
        tasks=[task],
        remedies={"short": {"prepend": "Be brief."}},
    )

    assert promptdial("plan").returncode == 0
    assert "Made 48 calls" in promptdial("run").stdout
    assert scores_of(study)["score"].tolist() == [100, 0] * 12
    assert promptdial("check").returncode == 1
    assert calls() == 2 * 48
    assert "A fix is confirmed" in promptdial("fix").stdout
    remedies = results_of(study, "fix.json")["remedies"]
    assert remedies == {"short": {"prepend": "Be brief."}}
    assert promptdial("stress", "--prompt", "Route this: [TEXT]").returncode == 0
    assert promptdial("export").returncode == 0
