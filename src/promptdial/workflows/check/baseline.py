"""The saved scores that a check is compared with."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from promptdial.core.errors import PromptDialError
from promptdial.core.ids import IdJoin
from promptdial.core.omissions import InputAccount, Omission
from promptdial.core.scores import CELL, READING
from promptdial.importers.scores import ImportedScores, ScoreLayout, read_scores
from promptdial.outputs.verdicts import record_of_scores
from promptdial.running.grid import Block
from promptdial.running.scoring import metric_column
from promptdial.study.joining import account_of_join
from promptdial.tables import read_table
from promptdial.tables.json_files import read_json
from promptdial.workflows.audit.preparing import PreparedRun


@dataclass(frozen=True, eq=False)
class Baseline:
    """An earlier run's scores.csv."""

    path: Path
    scores: pd.DataFrame
    record: dict[str, Any]  # its results.json; empty if there is none
    # How the scores of each model, task and dataset were read, if the table says.
    readings: dict[tuple[str, ...], set[str]]
    account: InputAccount
    item_digests: dict[str, str]  # of the items that its scores are on, by dataset

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        """Reads a table of scores, or the one in a folder of results.

        The folder's results.json may be named in place of the folder.
        """
        if path.is_dir():
            path = path / "scores.csv"
        elif path.name == "results.json":
            path = path.with_name("scores.csv")
        imported = read_scores(path, ScoreLayout())
        record = _record_beside(path)
        return cls(
            path=path,
            scores=imported.rows,
            record=record,
            readings=_readings_in(path),
            account=_account_of(imported),
            item_digests=record.get("item_digests", {}),
        )

    def joined_to(self, people: set[str]) -> "Baseline":
        """The baseline, with its ids as the study now spells them."""
        saved_ids = self.scores["person"]
        join = IdJoin.of(set(saved_ids), people)
        return replace(
            self,
            scores=self.scores.assign(person=saved_ids.map(join.ours)),
            account=self.account + account_of_join(join, "the baseline", "the prompts"),
        )

    def account_beside(self, prepared: PreparedRun) -> InputAccount:
        """The account of a run that is compared with this baseline.

        An attribute that had a verdict then is missed now, whatever became of it.
        """
        verdicts = self.record.get("verdicts", [])
        had_verdicts = {verdict["attribute"] for verdict in verdicts}
        lost = had_verdicts - set(prepared.roster.person_groups)
        omissions = tuple(
            _as_missed(omission) if omission.attribute in lost else omission
            for omission in prepared.account.omissions
        )
        # What the baseline lacks bears on the change, and not on today's verdicts.
        return replace(prepared.account, omissions=omissions) + self.account.harmless()

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.record.get("settings", {}))

    def rows_of(self, block: Block) -> pd.DataFrame:
        return rows_of(self.scores, block)

    def sizes(self, blocks: list[Block]) -> dict[tuple[str, str], int]:
        """The number of items that it scored in each dataset, where it says.

        A new pilot could choose another number, and other items give other scores.
        """
        sizes = {}
        for block in blocks:
            counts = self.rows_of(block)["n"].dropna()
            if not counts.empty:
                sizes[block.dataset_key] = int(counts.max())
        return sizes

    def reading_ids(self, block: Block) -> set[str]:
        return self.readings.get((block.model.name, *block.dataset_key), set())

    @property
    def record_path(self) -> Path:
        """The results.json beside it, which may be missing."""
        return record_of_scores(self.path.parent)

    def require_comparable(self, prepared: PreparedRun) -> None:
        """Raises unless a change in the scores could only come from the models."""
        self._require_same_items(prepared.item_digests)
        sized_by_pilot = prepared.study.settings.items == "auto"
        for block in prepared.blocks:
            self._require_scored_alike(block, sized_by_pilot)
        self._require_overlap(prepared.blocks)

    def _require_same_items(self, digests: dict[str, str]) -> None:
        saved = self.item_digests
        for dataset, digest in digests.items():
            if dataset in saved and saved[dataset] != digest:
                raise PromptDialError(
                    f"{self.path} scored '{dataset}' on other items. "
                    "Save a new baseline."
                )

    def _require_scored_alike(self, block: Block, sized_by_pilot: bool) -> None:
        same_model = self.scores["model"] == block.model.name
        same_dataset = self.scores["dataset"] == block.dataset.name
        rows = self.scores[same_model & same_dataset]

        # A table need not name its metric, nor give its number of items.
        metrics = set(rows["metric"]) - {""}
        sizes = set(rows["n"].dropna())
        metric_fits = metrics <= {metric_column(block.task.metric)}
        items = len(block.dataset.items)
        size_fits = sizes <= {items}
        if sized_by_pilot:  # any one number will do, as the check then takes it
            size_fits = len(sizes) <= 1 and all(1 <= size <= items for size in sizes)
        if not (metric_fits and size_fits):
            raise PromptDialError(
                f"{self.path} scored '{block.dataset.name}' "
                "with another metric or number of items. Save a new baseline."
            )

    def _require_overlap(self, blocks: list[Block]) -> None:
        cells = set()
        for block in blocks:
            task, dataset = block.dataset_key
            for prompt in block.prompts:
                cells.add((prompt.person, block.model.name, task, dataset))

        saved_cells = self.scores[CELL].itertuples(index=False, name=None)
        if cells.isdisjoint(saved_cells):
            raise PromptDialError(
                f"{self.path} shares no person, model and dataset with this study. "
                "Use the results of an earlier run of it."
            )


def rows_of(scores: pd.DataFrame, block: Block) -> pd.DataFrame:
    """The rows of one block in a table of scores."""
    key = [block.model.name, *block.dataset_key]
    return scores[(scores[CELL[1:]] == key).all(axis="columns")]


def _as_missed(attribute: Omission) -> Omission:
    remedy = "The baseline compared by it. Restore it, or save a new baseline."
    return replace(attribute, remedy=remedy, could_hide_gap=True)


def _account_of(imported: ImportedScores) -> InputAccount:
    notes = [f"In the baseline: {note}" for note in imported.notes]
    return InputAccount(tuple(imported.omissions), tuple(notes))


def _record_beside(scores_path: Path) -> dict[str, Any]:
    path = record_of_scores(scores_path.parent)
    record = read_json(path) if path.is_file() else None
    return record if isinstance(record, dict) else {}


def _readings_in(path: Path) -> dict[tuple[str, ...], set[str]]:
    if path.suffix != ".csv":
        return {}
    table = read_table(path)
    columns = [*CELL[1:], READING]
    if not set(columns) <= set(table.columns):
        return {}
    readings = defaultdict(set)
    for *key, reading in zip(*map(table.names, columns)):
        readings[tuple(key)].add(reading)
    return dict(readings)
