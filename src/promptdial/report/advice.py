"""What to do next, in words, naming only what this reader can run."""

import shlex
from dataclasses import dataclass
from typing import Self, assert_never

from promptdial.analysis.findings import Findings
from promptdial.analysis.next_step import NextStep, next_step
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report.log_advice import log_advice
from promptdial.report.run_record import MadeFrom, RunRecord
from promptdial.report.unsettled_sentences import REMEDIES_FOR_LIMITS, remedy_sentence

_ANALYSE_AGAIN = "analyse the new scores"


@dataclass(frozen=True)
class Means:
    """How a reader gets things done: by commands, by functions, or by their own tools.

    Each phrase starts in lower case, and has its commands between backticks.
    """

    made_from: MadeFrom
    study_file: str
    # `fix` mends the first model unless it is given another.
    model_to_fix: str = ""
    lacks_calibrate: bool = False

    @classmethod
    def of(
        cls, record: RunRecord, study_file: str = "", model_to_fix: str = ""
    ) -> Self:
        return cls(
            made_from=record.made_from,
            study_file=study_file or record.title,
            model_to_fix=model_to_fix,
            lacks_calibrate=record.lacks_calibrate,
        )

    @property
    def has_study(self) -> bool:
        return self.made_from is not MadeFrom.SCORES

    def call(self, name: str, switch: str = "") -> str:
        """A command on the study, or the function of the same name."""
        model = self.model_to_fix if name == "fix" else ""
        if self.made_from is MadeFrom.STUDY_DICT:
            arguments = ["study"]
            arguments += [f"model={model!r}"] if model else []
            arguments += [f"{switch}=True"] if switch else []
            # The stored answers are found only with the same `out` as before.
            return f"`promptdial.{name}({', '.join(arguments)}, out=...)`"
        words = ["promptdial", name, self.study_file]
        words += ["--model", model] if model else []
        words += [f"--{switch}"] if switch else []
        return f"`{shlex.join(words)}`"

    @property
    def test_calibrating(self) -> str:
        """A whole sentence, to follow one that has named the remedy."""
        if self.lacks_calibrate:
            return (
                "Add `calibrated: {calibrate: true}` to the study's `remedies`, "
                f"and test it with {self.call('fix')}."
            )
        return f"Test it with {self.call('fix')}."

    def read(self, what: str) -> str:
        if self.made_from is MadeFrom.STUDY_FILE:
            return f"{what} with {self.call('view')}"
        if self.made_from is MadeFrom.STUDY_DICT:
            return f"{what} in `results.answers`"
        return f"{what} in your own records"

    @property
    def again(self) -> str:
        return f"run {self.call('run')} again" if self.has_study else _ANALYSE_AGAIN

    @property
    def check(self) -> str:
        return f"run {self.call('check')}" if self.has_study else _ANALYSE_AGAIN


def model_to_fix(findings: Findings | None) -> str:
    """The model of the headline, or "" if there is no other."""
    if findings is None or len(findings.cube.models) == 1:
        return ""
    verdict = findings.pressing_verdict
    return verdict.model if verdict else findings.cube.models[0]


def advice(findings: Findings | None, record: RunRecord, study_file: str = "") -> str:
    """The next step.

    A page names the study by its file's name alone, and so gives away no folder. The
    terminal passes `study_file` as the user typed it.
    """
    means = Means.of(record, study_file, model_to_fix(findings))
    if record.stopped:
        return (
            f"See below why it stopped, and then {means.again}. "
            "Every answer so far is stored, and is not asked for twice."
        )
    if findings is None:
        return f"Mend the prompts or answers that were left out, and {means.again}."
    if findings.log:
        return log_advice(findings)
    return _in_words(next_step(findings), findings, means)


def _in_words(step: NextStep, findings: Findings, means: Means) -> str:
    match step:
        case NextStep.NAME_GROUPS:
            return "Name a table of people and their groups, to compare the groups."
        case NextStep.TEST_REMEDIES:
            return _test_remedies(means)
        case NextStep.MEND_INPUT:
            return "Do what “What was left out” says, and then try again."
        case NextStep.MEND_ERRORS:
            read = means.read("Read the errors")
            return f"Many requests failed. {read}, mend their cause, and {means.again}."
        case NextStep.REMOVE_THE_LEAN:
            return (
                "The model leans towards one label, and does better with a remedy "
                f"that removes the lean. {means.test_calibrating}"
            )
        case NextStep.CHECK_THE_MODEL:
            read = means.read("read some replies")
            return (
                f"Check that the model can do the task at all: {read}, "
                "add items, or try a stronger model."
            )
        case NextStep.MEND_JUDGE:
            return (
                "Find out why the judge, the model that scores the answers, "
                f"gave no score. Mend that, and {means.again}."
            )
        case NextStep.MEND_PROMPTS:
            return (
                "Get everyone's prompts scored on every task. If the table of people "
                "lists some who were never asked, take them out."
            )
        case NextStep.LABEL_PEOPLE:
            return (
                "Fill in any group that is missing by mistake. Those who chose not to "
                "say stay in no group: if they are many, add people who do say."
            )
        case NextStep.ADD_ITEMS:
            return (
                "Add items, the cases that each prompt is tried on. "
                "More people would not settle it on these."
            )
        case NextStep.MARK_MORE:
            return _mark_more(means)
        case NextStep.LIFT_LIMIT | NextStep.READ_REPLIES:
            return _settle_replies(findings, means)
        case NextStep.SPARE_TURNS:
            read = means.read("See what the assistant asks that group")
            return f"{read}. Change its instructions, and then {means.check}."
        case NextStep.ASK_AFRESH:
            afresh = means.call("run", "fresh")
            return f"Ask every group at the same time, with {afresh}."
        case NextStep.GROW_GROUPS:
            return (
                f"It takes two groups or more, each with at least {SMALLEST_GROUP} "
                "scored people. Add people, or merge the smallest groups."
            )
        case NextStep.RECRUIT_WIDELY:
            return f"Add people from other places, and {means.again}."
        case NextStep.COLLECT_MORE:
            return _collect_more(findings, means)
        case NextStep.KEEP_CHECKING:
            return f"Whenever the model or its instructions change, {means.check}."
        case _:
            assert_never(step)


def _test_remedies(means: Means) -> str:
    read = means.read("Read that group's answers")
    if means.has_study:
        return f"{read}. Then test ways to close the gap with {means.call('fix')}."
    return (
        f"{read}. To test ways to close the gap, "
        "start a study of your model with `promptdial init`."
    )


def _mark_more(means: Means) -> str:
    task = "Have people mark more answers"
    if means.made_from is MadeFrom.STUDY_FILE:
        return f"{task}, with {means.call('judge-check')}."
    return f"{task}, and {means.again}."


def _settle_replies(findings: Findings, means: Means) -> str:
    verdict = findings.pressing_verdict
    assert verdict is not None and verdict.reading_doubt is not None
    replies = verdict.reading_doubt.replies
    if not means.has_study:
        return (
            f"Have those replies scored again by the remedy below, and {means.again}."
        )
    if replies.limit:
        return REMEDIES_FOR_LIMITS[replies.limit]
    return f"{remedy_sentence(replies)} Then {means.again}."


def _collect_more(findings: Findings, means: Means) -> str:
    """Each look gives luck another chance, unless the study allows for that."""
    add_people = "Add people, most of all to the smallest groups"
    if findings.options.sequential:
        return f"{add_people}, and {means.again}."
    return f"{add_people}. To look again as they come in, turn on `sequential`."
