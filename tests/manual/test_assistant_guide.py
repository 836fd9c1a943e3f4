"""A reader follows the guide for those who have only an assistant."""

import re
import runpy
import shutil
from pathlib import Path

import pytest
import suite_files as made_up
from manual_pages import PAGES, commands_in
from ruamel.yaml import YAML
from scripted import system_text, user_text
from studies import ROOT, cli, results_of

EXAMPLE = ROOT / "examples" / "questions"
ADDRESS = "http://127.0.0.1:8000/v1"
FIX_FILE = r"fixes/[\w-]+\.json"
NUMBER = r"<?\d+(?:[.,]\d+)*"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Reader:
    """Does what each block of a section says, and compares the output that it shows."""

    def __init__(self, study, adapt=lambda text: text, same_figures=False):
        self.study = Path(study)
        self._adapt = adapt
        self._same_figures = same_figures
        self.printed = []  # by each command
        self.outputs_compared = 0

    def follow(self, heading):
        _, _, from_there = PAGES["start-with-an-assistant.md"].partition(heading)
        section, _, _ = from_there.partition("\n## ")
        for block in re.finditer(r"```(\w+)\n(.*?)```", section, re.DOTALL):
            language, text = block.groups()
            if language == "sh":
                commands = commands_in(self._adapt(block[0]))
                self.printed += [cli(*command).text for command in commands]
            elif language == "yaml":
                self._edit_the_study(self._adapt(text))
            elif language == "text":
                assert re.search(self._pattern(text), self.printed[-1]), self.printed
                self.outputs_compared += 1

    def _edit_the_study(self, text):
        """The block's keys replace the study's, with the fix that was just written."""
        if written := re.search(FIX_FILE, self.printed[-1]):
            text = re.sub(FIX_FILE, written[0], text)
        yaml = YAML()
        yaml.dump({**yaml.load(self.study), **yaml.load(text)}, self.study)

    def _pattern(self, shown):
        """Only cuts, the width of columns, a fix's name and figures may differ."""
        free = {r"\s*\.\.\.\s*": r"[\s\S]*?", FIX_FILE: FIX_FILE, " +": " +"}
        if not self._same_figures:
            free[NUMBER] = NUMBER
        pattern = ""
        for part in re.split(f"({'|'.join(free)})", shown.strip()):
            stand_ins = [free[kind] for kind in free if re.fullmatch(kind, part)]
            pattern += stand_ins[0] if stand_ins else re.escape(part)
        return pattern


def with_made_up_suites(text, folder, items):
    made_up.write_noiseqa(folder / "data", made_up.noiseqa_questions(items))
    return re.sub(
        r"(promptdial audit .*)", rf"\1 --data-dir data --items {items}", text
    )


def test_the_steps_end_in_a_confirmed_fix_and_a_pass(tmp_path, serve, monkeypatch):
    desk = runpy.run_path(EXAMPLE / "assistant.py")

    def reply(body):
        """It fails on typing slips, unless its system prompt warns of them."""
        text = user_text(body)
        if "Passage:" in text:
            return "No idea." if "Waht" in text else made_up.right_answer(text)
        is_warned = "slips" in system_text(body)
        return desk["forgiving_reply" if is_warned else "reply"](text)

    def adapt(text):
        text = text.replace(ADDRESS, server.url)
        text = text.replace("audit my-audit", "audit my-audit --suite typing")
        # For speed, only one style and one remedy are tried.
        text = text.replace("stress:\n", f"{cheaply}stress:\n  variants: [typing]\n")
        return with_made_up_suites(text, tmp_path, items=60)

    def browse(site, host, port, announce):
        announce("/")
        viewed.append(site)

    server = serve(reply)
    cheaply = "shuffles: 199\nremedies: {kind: {system: Expect slips.}}\n"
    viewed = []
    monkeypatch.setenv("ACME_KEY", "a-key")
    monkeypatch.setattr("promptdial.web.serving.serve", browse)
    shutil.copy(EXAMPLE / "questions.csv", "evalset.csv")

    reader = Reader("my-audit/study.yaml", adapt)
    reader.follow("## The steps")

    audit, _, stress, view, fix, check = reader.printed
    assert "worse answers to questions as people typed them" in audit
    assert "worse answers to questions with typing slips" in stress
    assert len(viewed) == 1
    assert "The answers are at" in view
    assert "A fix is confirmed" in fix
    assert fix.count("Asking afresh") == 1
    assert "Check passed" in check


def test_the_real_models_output_is_worded_as_shown(tmp_path, serve):
    def reply(body):
        """It misses every other dictated question, whatever its system prompt."""
        text = user_text(body)
        is_missed = re.search(r"what is in box \d*[02468]\b", text)
        return "It holds 7 plums." if is_missed else made_up.right_answer(text)

    def adapt(text):
        text = re.sub(r"--local \S+", f"--url {server.url} --model small", text)
        return with_made_up_suites(text, tmp_path, items=40)

    server = serve(reply)
    reader = Reader("small-audit/study.yaml", adapt)
    reader.follow("## An example with a real model")

    assert reader.outputs_compared == 2
    assert not results_of(reader.study, "fix.json")["confirmed"]


def test_the_toys_output_is_as_shown(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "examples" / "questions")
    reader = Reader("examples/questions/study.yaml", same_figures=True)
    reader.study.write_text(f"{reader.study.read_text()}shuffles: 199\n")
    reader.follow("## An example that ends in a fix")

    assert reader.outputs_compared == 2
