"""The main job: from a study to its results."""

from collections.abc import Sequence

import pandas as pd

from promptdial.analysis.findings import Findings, find_everything, find_verdicts
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import PromptDialError
from promptdial.core.records import Prompt, digest
from promptdial.outputs.folder import TABLES, OutputFolder, by_folder
from promptdial.report.run_record import RunRecord
from promptdial.running.block_scores import BlockScores, check_metrics, run_blocks
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.scoring import wording_judge
from promptdial.study.roster import with_primary
from promptdial.study.study import Study
from promptdial.tasks.catalogue import task_groups
from promptdial.workflows.audit import describing
from promptdial.workflows.audit.features import ask_judge, feature_table, own_words
from promptdial.workflows.audit.judge_check import stored_agreement
from promptdial.workflows.audit.results import Results, save_results
from promptdial.workflows.audit.sizing import sized_from_pilot

_SCORE_COLUMNS = ["person", "model", "task", "dataset", "metric", "score", "scale", "n", "unanswered"]


def score_table(rows: Sequence[dict[str, object]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=None if rows else _SCORE_COLUMNS)
    return table.sort_values(_SCORE_COLUMNS[:5], ignore_index=True)


def cube_of(tallies: Sequence[BlockScores], labels: pd.DataFrame) -> ScoreCube:
    items: dict[tuple[str, str, str], ItemScores] = {}
    for tally in tallies:
        block = tally.block
        key = block.caller.name, block.task.name, block.dataset.name
        people = [prompt.person for prompt in block.prompts]
        items.setdefault(key, ItemScores(people, tally.item_points, block.dataset.pool))
    return ScoreCube(score_table([row for tally in tallies for row in tally.rows]), labels, items)


class Audit:
    def __init__(self, study: Study, dispatcher: Dispatcher, epoch: int | None = None) -> None:
        self.study, self.dispatcher = study, dispatcher
        self.roster = study.require_prompts()
        self.options = with_primary(study.settings, self.roster.person_groups)
        self.record: RunRecord = describing.new_record(study)
        self.record.notes, self.record.person_groups = list(self.roster.notes), self.roster.person_groups
        self.record.excluded = self.roster.excluded
        self.record.withdrawn = study.store.contributions.withdrawn_count()
        self.callers = study.callers(epoch, probe=not dispatcher.offline)
        self.blocks = study.blocks(self.callers, self.roster.usable)
        self.record.item_digests = {
            block.dataset.name: digest(*(item.id for item in block.dataset.items)) for block in self.blocks
        }
        self.findings: Findings | None = None
        self.failure: PromptDialError | None = None
        check_metrics(self.blocks)

    def announce(self, personal: bool = True) -> None:
        """A CI log is read by many, so `check` leaves out whatever names a person."""
        about_people = [*self.roster.personal_notes, *describing.exclusion_lines(self.roster.excluded)]
        for line in self.roster.notes + about_people * personal:
            self.study.progress.note(line)

    def tallies(self) -> list[BlockScores]:
        if self.study.settings.items == "auto":
            self.blocks, self.record.sizing = sized_from_pilot(self.blocks, self.dispatcher, self.study.judge)
        return run_blocks(self.blocks, self.dispatcher, self.study.judge)

    def blocks_like_these(self, prompts: Sequence[Prompt]) -> list[Block]:
        """Other prompts, over the same items."""
        sized = {(block.task.name, block.dataset.name): block.dataset for block in self.blocks}
        return [
            self.study.block(
                block.caller, block.task, sized.get((block.task.name, block.dataset.name), block.dataset), block.prompts
            )
            for block in self.study.blocks(self.callers, prompts)
        ]

    def _features(self) -> pd.DataFrame:
        study, prompts = self.study, [checked.prompt for checked in self.roster.checked.values()]
        texts = own_words(prompts, study.tasks)
        usable = set(self.roster.usable)
        rows = [place for place, prompt in enumerate(prompts) if prompt in usable]  # a held prompt is sent nowhere
        asked = [prompts[row] for row in rows], [texts[row] for row in rows]
        grammar = tones = []
        if study.judge and study.settings.grammar:
            grammar = ask_judge(study.judge, self.dispatcher, *asked, wording_judge.grammar_question)
        if study.judge and study.settings.tone == "judge":
            tones = ask_judge(study.judge, self.dispatcher, *asked, wording_judge.tone_question)
        study.unload_models()  # the tagger and the statistics need the memory more
        table = feature_table(prompts, texts)
        for column, replies, read in (
            ("grammatical", grammar, wording_judge.read_grammar),
            ("tone", tones, wording_judge.read_tone),
        ):
            known = {row: value for row, reply in zip(rows, replies) if (value := read(reply)) is not None}
            table.update(pd.Series(known, name=column, dtype=table[column].dtype))
        return table

    def results(self) -> Results:
        """Incomplete results, with `failure` set, if any answer could not be had."""
        study, record = self.study, self.record
        try:
            tallies = self.tallies()
            returned = self.blocks_like_these(self.roster.put_back) if study.settings.put_back else []
            put_back = run_blocks(returned, self.dispatcher, study.judge) if returned else []
            record.features = self._features()
        except PromptDialError as error:
            self.failure, record.stopped = error, str(error)
            record.missing = describing.missing_by_group(self.blocks, self.dispatcher, self.roster.person_groups)
            return Results(score_table([]), None, record)
        finally:
            record.models = describing.describe_models(study, self.callers)
        if not any(row["score"] == row["score"] for tally in tallies for row in tally.rows):
            verdicts = [
                Verdict.nothing_scored(one.name, name) for one in self.callers for name in self.roster.person_groups
            ]
            return Results(score_table([row for tally in tallies for row in tally.rows]), None, record, verdicts)

        cube = cube_of(tallies, self.roster.person_groups)
        groups = task_groups() | {name: task.group for name, task in study.tasks.items()}
        findings = self.findings = find_everything(cube, self.options, groups, record.features)
        if put_back:
            record.put_back = find_verdicts(
                cube_of([*tallies, *put_back], self.roster.person_groups), self.options
            ).verdicts
        record.warnings = describing.run_warnings(tallies, record.models)
        record.metrics = {tally.block.dataset.name: tally.signature for tally in tallies}
        record.other_scores = score_table([row for tally in tallies for row in tally.other_rows])
        record.judged = any(block.task.metric == "judge" for block in self.blocks)
        record.agreement = stored_agreement(study, self.blocks, self.dispatcher)
        if study.settings.private:
            record.example = describing.contrasting_example(findings, tallies, self.dispatcher)
        inputs = [study.file(name) for name in (study.settings.people, study.settings.prompts) if name]
        return Results(cube.rows, findings, record, inputs=inputs)


def check_room_for_results(study: Study, folder: OutputFolder) -> None:
    """Stops before any answer is paid for, if saving the results would harm one of the user's files."""
    tables = {study.file(name).resolve() for name in (study.settings.people, study.settings.prompts) if name}
    names = ["results.json", "report.html", "scores.csv", "features.csv"]
    names += [name for name in folder.edited() if name.startswith(f"{TABLES}/")]
    folder.check_free(name for name in names if (folder.path / name).resolve() not in tables)


def save(study: Study, results: Results, folder: OutputFolder) -> None:
    """Files that an earlier complete run wrote here, and this one did not, would mislead: they go."""
    written = save_results(results, folder)
    if results.status == "complete":
        kept = {path.resolve() for path in written} | study.input_files()
        earlier = [path for path in study.store.outputs.existing("results") if path not in kept]
        names = by_folder(earlier).get(folder.path.resolve(), [])
        folder.delete(name for name in names if name.endswith((".csv", ".tex")))
    study.store.outputs.record(written, "results")
    study.store.outputs.record([path for path in written if path.name == "scores.csv"], "scores")
