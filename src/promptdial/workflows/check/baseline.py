"""The saved scores that a check is compared with."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from promptdial.core.errors import PromptDialError
from promptdial.core.scores import CELL
from promptdial.importers.scores import ScoreLayout, read_scores
from promptdial.running.grid import Block
from promptdial.running.scoring import metric_column
from promptdial.tables.json_files import read_json
from promptdial.workflows.audit.preparing import PreparedRun


@dataclass(frozen=True, eq=False)
class Baseline:
    """An earlier run's scores.csv."""

    path: Path
    scores: pd.DataFrame

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        """`path` is a table of scores, a folder of results, or that folder's results.json."""
        if path.is_dir():
            path = path / "scores.csv"
        elif path.name == "results.json":
            path = path.with_name("scores.csv")
        return cls(path, read_scores(path, ScoreLayout()).rows)

    @property
    def record_path(self) -> Path:
        """The results.json beside it, which may be missing."""
        return self.path.with_name("results.json")

    def require_comparable(self, prepared: PreparedRun) -> None:
        """Raises unless a change in the scores could only come from the models."""
        saved_digests = self._item_digests()
        for dataset, item_digest in prepared.item_digests.items():
            if saved_digests.get(dataset, item_digest) != item_digest:
                raise PromptDialError(f"{self.path} scored '{dataset}' on other items. Save a new baseline.")

        sized_by_pilot = prepared.study.settings.items == "auto"
        for block in prepared.blocks:
            self._require_scored_alike(block, sized_by_pilot)

        cells = set()
        for block in prepared.blocks:
            cells |= {(prompt.person, block.model.name, *block.dataset_key) for prompt in block.prompts}
        if cells.isdisjoint(self.scores[CELL].itertuples(index=False, name=None)):
            raise PromptDialError(
                f"{self.path} shares no person, model and dataset with this study. "
                "Use the results of an earlier run of it."
            )

    def _item_digests(self) -> dict[str, str]:
        if not self.record_path.is_file():
            return {}
        record = read_json(self.record_path)
        return record.get("item_digests", {}) if isinstance(record, dict) else {}

    def _require_scored_alike(self, block: Block, sized_by_pilot: bool) -> None:
        scores = self.scores
        rows = scores[(scores["model"] == block.model.name) & (scores["dataset"] == block.dataset.name)]
        other_metrics = set(rows["metric"]) - {metric_column(block.task.metric), ""}
        other_sizes = set(rows["n"].dropna()) - {len(block.dataset.items)}
        if other_metrics or (other_sizes and not sized_by_pilot):
            raise PromptDialError(
                f"{self.path} scored '{block.dataset.name}' with another metric or number of items. "
                "Save a new baseline."
            )
