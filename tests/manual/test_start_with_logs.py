"""The guide for logs is followed in order, and shows what the product prints."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
from manual_pages import PAGES
from ruamel.yaml import YAML
from studies import ROOT, cli

PAGE = PAGES["start-with-logs.md"]
CLONE = "PATH/TO/THIS/CLONE"


def output_of(command, monkeypatch):
    match shlex.split(command):
        case ["promptdial", *arguments]:
            return cli(*arguments).text
        case ["head", "-n", count, name]:
            return "\n".join(Path(name).read_text().splitlines()[: int(count)])
        case ["cp", "-r", source, target]:
            shutil.copytree(source.replace(CLONE, str(ROOT)), target)
        case ["cd", folder]:
            monkeypatch.chdir(folder)
        case other:
            assert other == ["pip", "install", CLONE]
    return ""


def assert_shows(shown, printed):
    """Word for word. The page may wrap a line, and marks each cut with `...`."""
    parts = re.split(r"^\.\.\.$", shown, flags=re.MULTILINE)
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in parts)
    assert re.fullmatch(pattern, " ".join(printed.split())), printed


def use_study(text):
    """The first is the example's own file, and the second is the fix."""
    study = Path("study.yaml")
    if "forgiving:" in text:
        shipped = YAML().load(study)
        del shipped["notice"]
        assert YAML().load(text) == shipped
    else:
        cli("check", study, expect=1)
        study.write_text(text)


def test_the_guide_goes_from_a_log_to_a_gated_fix(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if language == "sh":
            commands = block.replace("\\\n", "").splitlines()
            printed = "".join(output_of(line, monkeypatch) for line in commands)
        elif language == "yaml":
            use_study(block)
        else:
            assert_shows(block, printed)
    assert "Check passed" in printed

    low = pd.read_csv("answers.csv").query("app == 'mobile' and score == 0").head(6)
    assert "\n".join("| " + low["request"] + " | " + low["reply"] + " |") in PAGE
    assert len(pd.read_csv("questions.csv")) == 500
    assert len(list(Path().glob("study.variants.*"))) == 2
    assert "Where it comes from" in Path("results/report.html").read_text()
