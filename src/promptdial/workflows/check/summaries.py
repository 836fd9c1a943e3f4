"""The JUnit and Markdown summaries. They hold groups' figures only: no prompts, and nothing about one person."""

from collections.abc import Sequence, Set
from pathlib import Path
from xml.etree import ElementTree

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import write_whole
from promptdial.outputs.folder import OutputFolder
from promptdial.report.markdown import table
from promptdial.report.text_tables import TextTable
from promptdial.workflows.check.gate import GateDecision, exit_code

# What cannot be told is an error, and not a skip, so that no CI system shows it green.
_JUNIT_TAGS = {"pass": "system-out", "fail": "failure", "cannot tell": "error"}


def _legal_in_xml(text: str) -> str:
    return "".join(character for character in text if character.isprintable())


def _junit(decisions: Sequence[GateDecision]) -> str:
    states = [decision.state for decision in decisions]
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name="promptdial",
        tests=str(len(states)),
        failures=str(states.count("fail")),
        errors=str(states.count("cannot tell")),
    )
    for decision in decisions:
        case = ElementTree.SubElement(suite, "testcase")
        case.set("classname", _legal_in_xml(decision.model))
        case.set("name", _legal_in_xml(decision.attribute))
        outcome = ElementTree.SubElement(case, _JUNIT_TAGS[decision.state])
        outcome.text = _legal_in_xml(decision.message)
        if decision.state != "pass":
            outcome.set("message", outcome.text)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True).decode()


def _markdown(decisions: Sequence[GateDecision]) -> str:
    rows = [[decision.model, decision.attribute, decision.state, decision.message] for decision in decisions]
    body = table(TextTable("", ["model", "attribute", "result", "why"], rows))
    return f"## PromptDial check: {exit_code(decisions).in_words}\n\n{body}\n"


class SummaryFiles:
    """Where the two summaries go: among the results, or to the files that the user names.

    A file that the user names is theirs to have replaced, as CI systems expect, unless it is an input.
    """

    def __init__(self, folder: OutputFolder, junit: Path | None, markdown: Path | None) -> None:
        self._folder = folder
        self._named = {"check.xml": junit, "check.md": markdown}

    def check_free(self, inputs: Set[Path]) -> None:
        """Raises if writing either summary would harm a file. Call it before paying for any answer."""
        for usual_name, named in self._named.items():
            if named is None:
                self._folder.check_free([usual_name])
            elif named.resolve() in inputs:
                raise PromptDialError(
                    f"{named} is read by this check, so its summary cannot go there. Name another file."
                )

    def write(self, decisions: Sequence[GateDecision]) -> None:
        self._write("check.xml", _junit(decisions))
        self._write("check.md", _markdown(decisions))

    def _write(self, usual_name: str, text: str) -> None:
        named = self._named[usual_name]
        if named is None:
            self._folder.write({usual_name: text})
        elif named.resolve() == (self._folder.path / usual_name).resolve():
            # The folder must know it as ours, or it would be in the way of a later check with no flag.
            named.unlink(missing_ok=True)
            self._folder.write({usual_name: text})
        else:
            write_whole(named, text)
