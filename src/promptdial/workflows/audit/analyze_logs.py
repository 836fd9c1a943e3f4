"""`analyze` for a production log. The person is the unit, however much they wrote."""

import pandas as pd

from promptdial.analysis.findings import Findings, find_everything
from promptdial.analysis.log_marks import LogMarks
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.errors import PromptDialError
from promptdial.core.machine import few_collections
from promptdial.core.message_log import LOG_TASK, LogColumns, MessageLog
from promptdial.core.omissions import InputAccount, file_name
from promptdial.core.progress import Progress
from promptdial.core.records import POINTS
from promptdial.core.scores import BASIC_COLUMNS
from promptdial.importers.grouping import Grouping
from promptdial.importers.left_out_column import barred_from_passing
from promptdial.report.run_record import RunRecord
from promptdial.tasks.catalogue import task_groups
from promptdial.workflows.audit.analyze_tables import Tables
from promptdial.workflows.audit.describing import recorded_settings
from promptdial.workflows.audit.log_doubts import doubts_about
from promptdial.workflows.audit.log_features import log_features
from promptdial.workflows.audit.log_reading import GroupedLog, read_grouped_log
from promptdial.workflows.audit.preparing import with_primary
from promptdial.workflows.audit.results import RunResult


def analyze_log(
    tables: Tables,
    columns: LogColumns,
    scale: tuple[float, float] | None,
    options: AnalysisOptions,
    grouping: Grouping,
    progress: Progress,
) -> RunResult:
    """Reads the log and compares the groups."""
    if columns.score is None:
        raise PromptDialError(
            "Name the log's column of thumbs, ratings or scores with --score. If it "
            "has none, a study's judge can mark the replies: add --study and --reply."
        )
    grouped = read_grouped_log(tables, columns, scale, grouping, progress)
    options = with_primary(options, grouped.groups.person_groups)
    return results_of_log(grouped, options, progress)


@few_collections()
def results_of_log(
    grouped: GroupedLog,
    options: AnalysisOptions,
    progress: Progress,
    marks: LogMarks | None = None,
) -> RunResult:
    """Compares the groups, once the log's `points` are filled, as from `marks`."""
    log = grouped.log
    features = log_features(log, grouped.groups.person_groups, options)
    account = grouped.account + InputAccount(notes=features.notes)
    scores = mean_points(log)
    account += doubts_about(grouped, scores, options.margin)
    for line in account.lines():
        progress.note(line)

    record = RunRecord(
        title=file_name(log.source),
        notes=list(account.notes),
        omissions=account.omissions,
        settings=recorded_settings(options) | {"cluster": grouped.cluster},
        person_groups=grouped.groups.person_groups,
        features=features.table,
    )
    cube = ScoreCube(
        rows=marks.with_columns(scores) if marks else scores,
        person_groups=grouped.groups.person_groups,
        clusters=grouped.groups.clusters,
        omissions=account.omissions,
        log=log,
        pools={name: pool.name for name, pool in grouped.groups.pools.items()},
    )
    findings = find_everything(cube, options, task_groups(), features.in_english)
    return RunResult(
        scores=_scores_to_save(findings),
        record=record,
        findings=findings,
        verdicts=list(findings.verdicts),
        inputs=grouped.inputs,
    )


def _scores_to_save(findings: Findings) -> pd.DataFrame:
    """People's means show no topic and no unrated message, so alone they might pass."""
    cube = findings.cube
    facts = filter(None, (verdict.log for verdict in findings.verdicts))
    lacks_input = any(omission.could_hide_gap for omission in cube.omissions)
    if lacks_input or any(one.withholds_pass for one in facts):
        return barred_from_passing(cube.rows)
    return cube.rows


def mean_points(log: MessageLog) -> pd.DataFrame:
    """The table of scores, with a row for each person and each model that they used.

    `n` counts their rated messages. With none, their score is NaN.
    """
    by_person = log.rows.groupby(["person", "model"], observed=True, as_index=False)
    means = by_person["points"].agg(score="mean", n="count")
    means = means.astype({"person": object, "model": object})
    means = means.assign(
        task=LOG_TASK,
        dataset=LOG_TASK,
        metric=log.columns.score or "judge",
        scale=POINTS,
    )
    return means.reindex(columns=BASIC_COLUMNS)
