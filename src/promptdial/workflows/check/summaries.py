"""The JUnit and Markdown summaries of a check.

They hold groups' or wordings' figures only: no prompts, and nothing about one person.
"""

from collections.abc import Sequence
from datetime import datetime
from xml.etree import ElementTree

from promptdial.core import clock
from promptdial.core.omissions import InputAccount
from promptdial.outputs.names import JUNIT, MARKDOWN
from promptdial.report.markdown import escaped, table
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable
from promptdial.workflows.check.gate import GateDecision, exit_code

_JUNIT_TAGS = {
    "pass": "system-out",
    "fail": "failure",
    "cannot tell": "error",  # not a skip, which a CI system would show green
}


def summary_texts(
    decisions: Sequence[GateDecision],
    warnings: Sequence[str],
    record: RunRecord,
    scope: str = "",
) -> dict[str, str]:
    """Each summary, by its usual name. `scope` says what was checked, if not people."""
    account = InputAccount.of(record)
    markdown = _markdown(decisions)
    if scope:
        markdown += f"\n**{escaped(scope)}**\n"
    markdown += _account_in_markdown(account)
    for warning in warnings:
        markdown += f"\n{escaped(warning)}\n"
    markdown += f"\nChecked on {clock.in_words(record.made_at)}.\n"
    remarks = list(filter(None, [scope, *account.lines()]))
    return {JUNIT: _junit(decisions, remarks, record.made_at), MARKDOWN: markdown}


def _junit(
    decisions: Sequence[GateDecision], remarks: Sequence[str], made_at: datetime
) -> str:
    states = [decision.state for decision in decisions]
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name="promptdial",
        tests=str(len(states)),
        failures=str(states.count("fail")),
        errors=str(states.count("cannot tell")),
        timestamp=clock.for_junit(made_at),
    )
    for decision in decisions:
        suite.append(_test_case(decision))
    if remarks:
        output = ElementTree.SubElement(suite, "system-out")
        output.text = "\n".join(map(_legal_in_xml, remarks))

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
        row = [decision.model, decision.attribute, decision.state, decision.why]
        rows.append(row)
    summary = TextTable(
        title="",
        columns=["model", "attribute", "result", "why"],
        rows=rows,
    )
    outcome = exit_code(decisions).in_words
    return f"## PromptDial check: {outcome}\n\n{table(summary)}\n"


def _account_in_markdown(account: InputAccount) -> str:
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
