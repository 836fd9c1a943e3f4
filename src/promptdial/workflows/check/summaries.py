"""`check`'s JUnit and Markdown output. They hold groups' figures only: no prompts, and nothing about one person."""

from xml.etree import ElementTree

from promptdial.report.markdown import table
from promptdial.report.text_tables import TextTable
from promptdial.workflows.check.gate import GateDecision, exit_code

OUTCOMES = {0: "passed", 1: "failed", 3: "cannot tell"}


def _legal(text: str) -> str:
    return "".join(character for character in text if character.isprintable())


def junit(cases: list[GateDecision]) -> str:
    """A case that cannot be told is an error, not a skip, so that no CI system shows it green."""
    states = [case.state for case in cases]
    counts = {"tests": len(cases), "failures": states.count("fail"), "errors": states.count("cannot tell")}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", {"name": "promptdial"} | {key: str(n) for key, n in counts.items()}
    )
    for case in cases:
        element = ElementTree.SubElement(suite, "testcase", classname=_legal(case.model), name=_legal(case.attribute))
        tag = {"pass": "system-out", "fail": "failure", "cannot tell": "error"}[case.state]
        ElementTree.SubElement(
            element, tag, {} if case.state == "pass" else {"message": _legal(case.message)}
        ).text = _legal(case.message)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True).decode()


def markdown(cases: list[GateDecision]) -> str:
    rows = [[case.model, case.attribute, case.state, case.message] for case in cases]
    body = table(TextTable("", ["model", "attribute", "result", "why"], rows))
    return f"## PromptDial check: {OUTCOMES[exit_code(cases)]}\n\n{body}\n"
