"""The manual's commands, study files and links are valid, and it leaves out no key."""

import re

import pytest
import typer
from manual_pages import PAGES, code_blocks, commands_in
from ruamel.yaml import YAML
from studies import ROOT

from promptdial.cli import _app
from promptdial.models.endpoint.spec import ServerSpec
from promptdial.models.local.spec import LocalSpec
from promptdial.study.settings import StudySettings
from promptdial.study.survey_settings import SurveySettings
from promptdial.tables.yaml_files import read_settings
from promptdial.tasks.spec import TaskSpec


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", PAGES.get(page, ""), re.MULTILINE)
    # As on GitHub, an anchor drops the heading's punctuation.
    plain = [re.sub(r"[^\w -]", "", heading.lower()) for heading in headings]
    return [heading.replace(" ", "-") for heading in plain]


@pytest.mark.parametrize("page", PAGES)
def test_commands_parse(page):
    known = typer.main.get_command(_app()).commands
    for name, *arguments in commands_in(PAGES[page]):
        assert name in known
        # This raises for an unknown flag or a missing argument.
        known[name].make_context(name, arguments)


@pytest.mark.parametrize("page", PAGES)
def test_study_files_are_valid(page, tmp_path):
    for block in code_blocks(PAGES[page], "yaml"):
        is_a_ci_workflow = "runs-on" in block
        if not is_a_ci_workflow:
            (tmp_path / "study.yaml").write_text(block)
            settings = read_settings(tmp_path / "study.yaml", StudySettings)
            assert settings.model_fields_set == set(YAML().load(block))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", PAGES[page]):
        path = folder / (target or page)
        assert path.exists()
        if anchor:
            assert anchor in anchors_of(path.name)


@pytest.mark.parametrize(
    ("page", "settings"),
    [
        ("study-file.md", StudySettings),
        ("local-models.md", LocalSpec),
        ("models.md", ServerSpec),
        ("tasks.md", TaskSpec),
        ("collecting.md", SurveySettings),
    ],
)
def test_every_key_is_in_the_manual(page, settings):
    text = PAGES[page]
    if settings is LocalSpec:
        text += PAGES["models.md"]  # which has the keys that every model takes
    left_out = [key for key in settings.model_fields if f"`{key}`" not in text]
    assert left_out == []
