"""`check`: a fresh run, and the gate's decision on it."""

from pathlib import Path

import pandas as pd

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import write_whole
from promptdial.core.scores import CELL
from promptdial.importers.scores import ScoreLayout, read_scores
from promptdial.outputs.folder import OutputFolder
from promptdial.report.pages import INCOMPLETE, NO_GROUPS, NOTHING_SCORED
from promptdial.study.study import Study
from promptdial.tables.json_files import read_json
from promptdial.workflows.audit.run import Audit, check_room_for_results, save
from promptdial.workflows.check import summaries as ci
from promptdial.workflows.check.gate import GateDecision, on_change, on_verdicts


def baseline_file(path: Path) -> Path:
    return (
        path / "scores.csv" if path.is_dir() else path.with_name("scores.csv") if path.name == "results.json" else path
    )


def _comparable(baseline: pd.DataFrame, audit: Audit, source: Path) -> None:
    record = read_json(beside) if (beside := source.with_name("results.json")).is_file() else {}
    saved = record.get("item_digests", {}) if isinstance(record, dict) else {}
    if changed := [name for name, own in audit.record.item_digests.items() if saved.get(name, own) != own]:
        raise PromptDialError(f"{source} scored '{changed[0]}' on other items. Save a new baseline.")
    for block in audit.blocks:
        own = baseline[(baseline["model"] == block.caller.name) & (baseline["dataset"] == block.dataset.name)]
        metric, items = block.task.metric.rpartition(":")[2], len(block.dataset.items)
        if len(own) and (
            set(own["metric"]) - {metric, ""}
            or (audit.study.settings.items != "auto" and set(own["n"].dropna()) - {items})
        ):
            raise PromptDialError(
                f"{source} scored '{block.dataset.name}' with another metric or number of items. Save a new baseline."
            )
    now = {
        (one.person, block.caller.name, block.task.name, block.dataset.name)
        for block in audit.blocks
        for one in block.prompts
    }
    if not now & set(baseline[CELL].itertuples(index=False, name=None)):
        raise PromptDialError(
            f"{source} shares no person, model and dataset with this study. Use the results of an earlier run of it."
        )


class SummaryFiles:
    """Where `check` writes its JUnit and Markdown summaries.

    A file that the user names with a flag is theirs to have replaced, as CI systems expect, unless it is an input.
    """

    def __init__(self, folder: OutputFolder, junit: Path | None, markdown: Path | None) -> None:
        self._folder = folder
        self._named = {"check.xml": junit, "check.md": markdown}

    def check_free(self, inputs: set[Path]) -> None:
        for usual_name, named in self._named.items():
            if named is None:
                self._folder.check_free([usual_name])
            elif named.resolve() in inputs:
                raise PromptDialError(
                    f"{named} is read by this check, so its summary cannot go there. Name another file."
                )

    def write(self, cases: list[GateDecision]) -> None:
        for usual_name, text in (("check.xml", ci.junit(cases)), ("check.md", ci.markdown(cases))):
            named = self._named[usual_name]
            if named and named.resolve() != (self._folder.path / usual_name).resolve():
                write_whole(named, text)
                continue
            if named:
                named.unlink(missing_ok=True)
            self._folder.write({usual_name: text})


def check(
    study: Study, folder: OutputFolder, baseline: Path | None
) -> tuple[list[GateDecision], PromptDialError | None]:
    """The cases, and what stopped the run if anything did."""
    saved = read_scores(baseline, ScoreLayout()).rows if baseline else None
    dispatcher, database = study.dispatcher(wait=True), study.store.database
    # A server can change under an unchanged request, so each check has an epoch of its own.
    epoch = database.fact("last epoch", 0) + 1
    database.set_fact("last epoch", epoch)
    audit = Audit(study, dispatcher, epoch)
    if baseline and saved is not None:
        _comparable(saved, audit, baseline)
    check_room_for_results(study, folder)
    audit.announce(personal=False)
    save(study, audit.results(), folder)
    if audit.failure:
        return [GateDecision("all", "run", "cannot tell", INCOMPLETE)], audit.failure
    database.set_fact("epoch", epoch)  # only now: a check that stops must not orphan the answers that `run` has
    if not audit.findings or not audit.findings.verdicts:
        return [GateDecision("all", "groups", "cannot tell", NO_GROUPS if audit.findings else NOTHING_SCORED)], None
    return on_verdicts(audit.findings.verdicts) if saved is None else on_change(audit.findings, saved), None
