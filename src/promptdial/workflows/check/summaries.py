"""The JUnit and Markdown summaries of a check.

They hold groups' figures only: no prompts, and nothing about one person.
"""

import contextlib
from collections.abc import Sequence, Set
from pathlib import Path
from xml.etree import ElementTree

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import write_whole
from promptdial.core.omissions import Account
from promptdial.outputs.folder import FileInTheWay, OutputFolder
from promptdial.report.markdown import escaped, table
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable
from promptdial.workflows.check.gate import GateDecision, exit_code

_JUNIT_FILE = "check.xml"
_MARKDOWN_FILE = "check.md"

_JUNIT_TAGS = {
    "pass": "system-out",
    "fail": "failure",
    "cannot tell": "error",  # not a skip, which a CI system would show green
}


class SummaryFiles:
    """Where the two summaries go: among the results, or to files that the user names.

    A file that the user names is replaced, as CI systems expect, unless it is an input.
    """

    def __init__(
        self,
        folder: OutputFolder,
        junit: Path | None,
        markdown: Path | None,
    ) -> None:
        self._folder = folder
        self._users_paths = {
            _JUNIT_FILE: junit,
            _MARKDOWN_FILE: markdown,
        }

    def check_free(self, inputs: Set[Path]) -> None:
        """Raises if a summary would harm a file. Call it before paying for answers."""
        for users_path in self._users_paths.values():
            if users_path and users_path.resolve() in inputs:
                raise PromptDialError(
                    f"{users_path} is read by this check, "
                    "so its summary cannot go there. Name another file."
                )
        for usual_name, users_path in self._users_paths.items():
            if users_path is None:
                self._folder.check_free([usual_name])

    def supersede(self, decisions: Sequence[GateDecision]) -> None:
        """Rewrites an earlier check's summaries, where that harms no file."""
        for usual_name, text in _texts(decisions, Account()).items():
            path = self._users_paths[usual_name] or self._folder.path / usual_name
            if path.exists():
                with contextlib.suppress(FileInTheWay):
                    self._write(usual_name, text)

    def write(
        self,
        decisions: Sequence[GateDecision],
        warnings: Sequence[str],
        record: RunRecord,
    ) -> None:
        texts = _texts(decisions, Account.of(record))
        for warning in warnings:
            texts[_MARKDOWN_FILE] += f"\n{escaped(warning)}\n"
        for usual_name, text in texts.items():
            self._write(usual_name, text)

    def _write(self, usual_name: str, text: str) -> None:
        users_path = self._users_paths[usual_name]
        usual_path = self._folder.path / usual_name
        if users_path is None:
            self._folder.write({usual_name: text})
        elif users_path.resolve() == usual_path.resolve():
            # The folder must know the file as ours, or it would be in the way of a
            # later check that names no file.
            users_path.unlink(missing_ok=True)
            self._folder.write({usual_name: text})
        else:
            write_whole(users_path, text)


def _texts(decisions: Sequence[GateDecision], account: Account) -> dict[str, str]:
    """Each summary, by its usual name."""
    return {
        _JUNIT_FILE: _junit(decisions, account),
        _MARKDOWN_FILE: _markdown(decisions) + _account_in_markdown(account),
    }


def _junit(decisions: Sequence[GateDecision], account: Account) -> str:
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
        suite.append(_test_case(decision))
    if account.lines():
        output = ElementTree.SubElement(suite, "system-out")
        output.text = "\n".join(map(_legal_in_xml, account.lines()))

    ElementTree.indent(root)
    xml = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return xml.decode()


def _test_case(decision: GateDecision) -> ElementTree.Element:
    case = ElementTree.Element(
        "testcase",
        classname=_legal_in_xml(decision.model),
        name=_legal_in_xml(decision.attribute),
    )
    message = _legal_in_xml(decision.message)
    outcome = ElementTree.SubElement(case, _JUNIT_TAGS[decision.state])
    outcome.text = message
    if decision.state != "pass":
        outcome.set("message", message)
    return case


def _legal_in_xml(text: str) -> str:
    return "".join(character for character in text if character.isprintable())


def _markdown(decisions: Sequence[GateDecision]) -> str:
    rows = []
    for decision in decisions:
        row = [decision.model, decision.attribute, decision.state, decision.message]
        rows.append(row)
    summary = TextTable(
        title="",
        columns=["model", "attribute", "result", "why"],
        rows=rows,
    )
    outcome = exit_code(decisions).in_words
    return f"## PromptDial check: {outcome}\n\n{table(summary)}\n"


def _account_in_markdown(account: Account) -> str:
    sections = {
        "What was left out": [str(omission) for omission in account.omissions],
        "How the input was read": list(account.notes),
    }
    text = ""
    for title, lines in sections.items():
        if lines:
            bullets = "".join(f"- {escaped(line)}\n" for line in lines)
            text += f"\n### {title}\n\n{bullets}"
    return text
