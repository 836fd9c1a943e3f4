"""`analyze --study`: the study's judge marks a sample of a log's replies."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.log_marks import LogMarks
from promptdial.analysis.log_sample import DrawnMessages, draw_messages
from promptdial.analysis.options import AnalysisOptions
from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.core.message_log import LogColumns, MessageLog
from promptdial.core.omissions import InputAccount, Omission
from promptdial.core.progress import Progress
from promptdial.importers.grouping import Grouping
from promptdial.outputs.sheets import check_new_sheet
from promptdial.report.judge_views import correction_sentences
from promptdial.report.log_judge_sentences import (
    loss_notes,
    own_words_warning,
    sample_notes,
)
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.log_judging import JudgeQuestion, JudgesMark, LogJudging
from promptdial.scoring.log_judge import question_about
from promptdial.study.study import Study
from promptdial.workflows.audit.analyze_logs import results_of_log
from promptdial.workflows.audit.analyze_tables import Tables
from promptdial.workflows.audit.judging_arguments import JudgingAsked
from promptdial.workflows.audit.log_reading import GroupedLog, read_grouped_log
from promptdial.workflows.audit.log_sheets import mark_id, read_sheet, write_log_sheet
from promptdial.workflows.audit.preparing import with_primary
from promptdial.workflows.audit.results import RunResult


def judge_log(
    tables: Tables,
    columns: LogColumns,
    asked: JudgingAsked,
    options: AnalysisOptions,
    grouping: Grouping,
    progress: Progress,
) -> RunResult:
    """Reads the log, has a sample of its replies marked, and compares the groups."""
    columns = replace(columns, for_judge=True)
    grouped = read_grouped_log(tables, columns, None, grouping, progress)
    options = with_primary(options, grouped.groups.person_groups)
    with asked.open_study() as study:
        marked = _marked_sample(grouped, asked, study, options.seed, progress)

    person_groups = marked.person_groups
    marks = marked.marks
    judged = replace(
        grouped,
        log=marked.log,
        groups=replace(grouped.groups, person_groups=person_groups, absent={}),
        account=grouped.account + marked.account,
    )
    result = results_of_log(judged, options, progress, marks)

    # These stand in for the warning of `RunRecord.judged`, whose remedy needs a run.
    warnings = correction_sentences(result.scores) + own_words_warning(marks)
    choices = {"rubric": marked.rubric, "sample": asked.sample}
    record = replace(
        result.record,
        notes=marked.sample_notes + result.record.notes,
        warnings=result.record.warnings + warnings,
        settings=result.record.settings | choices,
        models={"judge": marked.judge},
        agreement=marks.agreement(person_groups),
    )
    return replace(result, record=record, store=marked.store)


class _MarkedSample(NamedTuple):
    """All that the analysis needs from the study, which can then be closed."""

    log: MessageLog
    person_groups: pd.DataFrame
    marks: LogMarks
    rubric: str
    judge: dict[str, Any]  # what it says of itself
    store: Path
    sample_notes: list[str]  # the user has seen these
    account: InputAccount


def _marked_sample(
    grouped: GroupedLog,
    asked: JudgingAsked,
    study: Study,
    seed: int,
    progress: Progress,
) -> _MarkedSample:
    judge = _judge_of(study)
    rubric = asked.criteria(study)
    if asked.sheet:
        check_new_sheet(asked.sheet)
    dispatcher = study.dispatcher()
    if asked.read:
        read_sheet(study, asked.read)

    whole, notes = _without_withdrawn(grouped.log, study)
    all_groups = grouped.groups.person_groups
    drawn = draw_messages(whole, all_groups, asked.sample, seed)
    of_sample = sample_notes(whole, drawn, all_groups)
    for note in of_sample:  # before the question about the cost
        progress.note(note)

    sample = whole.only(drawn.is_drawn)
    messages = _messages_in(sample, drawn, rubric, study)
    study.store.contributions.note_logged(set(messages["person"]))
    marks = LogMarks(_with_judges_marks(messages, rubric, judge, dispatcher))
    if asked.sheet:
        to_mark = messages.loc[marks.to_mark]
        progress.note(write_log_sheet(study, asked.sheet, to_mark, rubric))

    sample = sample.with_points(marks.points.to_numpy(), "0 to 1")
    person_groups = all_groups[all_groups.index.isin(messages["person"])]
    notes += _unused_keys_notes(study) + loss_notes(marks, person_groups)
    missed = _groups_missed(whole, all_groups, person_groups)
    return _MarkedSample(
        log=replace(sample, judged=True, drawn_from=whole if of_sample else None),
        person_groups=person_groups,
        marks=marks,
        rubric=rubric,
        judge=judge.model.describe(),
        store=study.store.database.path.resolve(),
        sample_notes=of_sample,
        account=InputAccount(tuple(missed), tuple(notes)),
    )


def _groups_missed(
    whole: MessageLog, all_groups: pd.DataFrame, sampled_groups: pd.DataFrame
) -> list[Omission]:
    """A verdict on the sample would say nothing of a group with nobody in it."""
    in_log = all_groups[all_groups.index.isin(whole.rows["person"].cat.categories)]
    omissions = []
    for attribute, groups in in_log.items():
        if missed := groups.nunique() - sampled_groups[attribute].nunique():
            omission = Omission(
                source=whole.source,
                what=f"{counted(missed, 'group')} of '{attribute}'",
                reason="the sample drew nobody from there",
                remedy="Compare by this attribute alone, or raise --sample.",
                could_hide_gap=True,
                attribute=attribute,
            )
            omissions.append(omission)
    return omissions


def _judge_of(study: Study) -> ConfiguredModel:
    judge = study.models.judge
    if judge is None:
        raise study.error(
            "it has no `judge` to mark the replies. "
            "Add `judge: {url: ..., model: ...}`."
        )
    return judge


def _unused_keys_notes(study: Study) -> list[str]:
    """The study lends its judge. Keys that would change its own verdict do nothing."""
    of_verdicts = AnalysisOptions.model_fields.keys() | Grouping.model_fields.keys()
    unused = sorted(of_verdicts & study.settings.model_fields_set)
    if not unused:
        return []
    return [
        f"The study lends only its judge and its budget, and not {listed(unused)}. "
        "Give those as options of analyze."
    ]


def _without_withdrawn(log: MessageLog, study: Study) -> tuple[MessageLog, list[str]]:
    writers = log.rows["person"]
    withdrawn = study.store.contributions.withdrawn_among(set(writers.cat.categories))
    if not withdrawn:
        return log, []
    is_kept = ~writers.isin(withdrawn).to_numpy()
    if not is_kept.any():
        raise study.error(f"everyone in {log.source} has withdrawn from it.")
    people = counted(len(withdrawn), "person")
    return log.only(is_kept), [f"Skipped {people} who withdrew from the study."]


def _messages_in(
    sample: MessageLog, drawn: DrawnMessages, rubric: str, study: Study
) -> pd.DataFrame:
    """A row for each sampled message, with its texts and any mark by people."""
    messages = sample.rows[["person", "model"]].astype(object)
    messages["text"] = pd.Series(list(sample.texts()), dtype=object)
    messages["reply"] = pd.Series(list(sample.replies()), dtype=object)
    shown = zip(messages["person"], messages["text"], messages["reply"])
    ids = [mark_id(study, *texts, rubric) for texts in shown]
    peoples_marks = study.store.decisions.marks()
    return messages.assign(
        id=ids,
        empty=[not reply.strip() for reply in messages["reply"]],
        human=[peoples_marks.get(name, np.nan) for name in ids],
        turn=drawn.turns,
        place=drawn.places,
    )


def _with_judges_marks(
    messages: pd.DataFrame, rubric: str, judge: ConfiguredModel, dispatcher: Dispatcher
) -> pd.DataFrame:
    # In the order of the draw, so that a judge that drifts does so for all groups.
    answered = messages[~messages["empty"]].sort_values(["turn", "place"])
    questions = [
        JudgeQuestion(row.person, question_about(row.text, row.reply, rubric))
        for row in answered.itertuples()
    ]
    by_question = LogJudging(judge, dispatcher, questions).marks()
    given = [by_question[question] for question in questions]
    marks = pd.DataFrame(given, index=answered.index, columns=JudgesMark._fields)
    if questions and marks["mark"].isna().all():
        raise PromptDialError(_why_no_marks(given))
    return messages.assign(
        judge=marks["mark"].astype(float),
        too_long=marks["too_long"].reindex(messages.index, fill_value=False),
    )


def _why_no_marks(given: list[JudgesMark]) -> str:
    problem = "The judge marked none of the replies."
    if all(mark.too_long for mark in given):
        return f"{problem} They are too long for it: name one with a longer context."
    for mark in given:
        if mark.error:
            return f"{problem} {mark.error}"
    return (
        f"{problem} It must answer as in <score>0.7</score>, from 0 to 1. "
        "Name a stronger judge, or raise its `max_tokens`."
    )
