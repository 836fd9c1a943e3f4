"""Making sure that a change from a baseline is the model's, and not the reading's."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from promptdial.core.errors import listed
from promptdial.core.omissions import Omission
from promptdial.core.records import FAILURES
from promptdial.core.scores import CELL
from promptdial.running.conversations import marker_of
from promptdial.running.grid import Block
from promptdial.running.sending import send_and_score
from promptdial.scoring.reading import RULES_VERSION
from promptdial.workflows.audit.blocks import score_table
from promptdial.workflows.audit.describing import label_method
from promptdial.workflows.audit.preparing import PreparedRun
from promptdial.workflows.audit.reading_record import (
    FIRST_RULES,
    metric_settings,
    reading_id,
)
from promptdial.workflows.check.baseline import Baseline, rows_of
from promptdial.workflows.check.plain_answers import people_who_need_reading
from promptdial.workflows.check.stored_baseline import as_scored_in, baselines_block

_NEGLIGIBLE_SHARE_UNREAD = 0.01
_COLUMNS_READ = ["score", "unanswered", *(outcome.value for outcome in FAILURES)]


@dataclass
class ReadAlike:
    """The baseline's scores, as far as they can be set beside today's."""

    scores: pd.DataFrame
    omissions: tuple[Omission, ...]
    notes: list[str] = field(default_factory=list)
    # Why a model cannot be compared, by its name.
    obstacles: dict[str, str] = field(default_factory=dict)
    # Why a model may fail but not pass, by its name.
    doubts: dict[str, str] = field(default_factory=dict)


class SameReading:
    """Deals with the blocks that the baseline read in another way than today's run.

    Make it before the run, and call `reconciled` after it.
    """

    def __init__(self, baseline: Baseline, prepared: PreparedRun) -> None:
        self._baseline = baseline
        self._prepared = prepared
        # Each such block, and the same block as the baseline asked it, if it is stored.
        self._differing: list[tuple[Block, Block | None]] = []
        for block in prepared.blocks:
            is_in_baseline = not baseline.rows_of(block).empty
            if is_in_baseline and baseline.reading_ids(block) != {reading_id(block)}:
                earlier = baselines_block(baseline, block, prepared.dispatcher)
                self._differing.append((block, earlier))

    def reconciled(self, scores_now: pd.DataFrame) -> ReadAlike:
        """Rescores the baseline where it can. That may call the reader or the judge."""
        alike = ReadAlike(self._baseline.scores, self._baseline.account.omissions)
        rescored_names = []
        unlike: dict[str, list[str]] = {}
        for block, earlier in self._differing:
            rescored = self._rescored(earlier) if earlier else None
            if rescored is not None:
                alike.scores = _with_rows(alike.scores, rescored)
                rescored_names.append(block.dataset.name)
            elif _are_equal(self._baseline.rows_of(block), rows_of(scores_now, block)):
                continue
            elif not self._needs_no_reading(block, rows_of(scores_now, block)):
                unlike.setdefault(block.model.name, []).append(block.dataset.name)
            elif _has_unread_replies(self._baseline.rows_of(block)):
                alike.doubts[block.model.name] = (
                    f"{self._difference()} Some of the baseline's on "
                    f"{block.dataset.name} were unreadable and scored 0, which could "
                    "hide a fall. Save a new baseline from a model that you trust."
                )

        if rescored_names:
            alike.notes.append(
                f"{self._difference()} So its stored answers were read again, "
                f"as today's are, for {listed(dict.fromkeys(rescored_names))}."
            )
        for model, datasets in unlike.items():
            alike.obstacles[model] = (
                f"{self._difference()} A change on {listed(datasets)} could come from "
                "that alone, and the baseline's own answers could not be found in the "
                "store to read again. Save a new baseline from a model that you trust."
            )
        return alike

    def _rescored(self, earlier: Block) -> pd.DataFrame | None:
        """Today's scores of the baseline's answers, unless they prove to be others."""
        saved = self._baseline.rows_of(earlier)
        if "corrected" in saved and saved["corrected"].notna().any():
            return None  # people's marks were of the answers as they were read then
        dispatcher = self._prepared.dispatcher
        judge = self._prepared.study.models.judge
        (scores,) = send_and_score([earlier], dispatcher, judge)
        rescored = score_table(scores.rows)

        if self._is_scored_as_before(earlier):
            free = set(people_who_need_reading(earlier, dispatcher.store.answers))
            if not _are_equal(saved, rescored[~rescored["person"].isin(free)]):
                return None
        return rescored

    def _needs_no_reading(self, block: Block, rows_now: pd.DataFrame) -> bool:
        """Whether the baseline's way of reading would give today's scores too."""
        if not self._is_scored_as_before(block):
            return False
        answers = self._prepared.dispatcher.store.answers
        as_run = as_scored_in(rows_now, block)
        return next(people_who_need_reading(as_run, answers), None) is None

    def _is_scored_as_before(self, block: Block) -> bool:
        """Whether the settings that score a plain answer are the baseline's."""
        facts = self._baseline.record.get("models", {}).get(block.model.name, {})
        method = label_method(block.model)
        if block.settings.first_tokens and facts.get("labels", method) != method:
            return False  # a new store may use them where the baseline's could not
        truncated = self._prepared.study.settings.truncated
        if self._baseline.settings.get("truncated", truncated) != truncated:
            return False
        saved = self._baseline.record.get("metrics", {}).get(block.dataset.name)
        if saved is None:
            return True
        # A release may add an option to a metric.
        signature = marker_of(block).metric.signature
        return set(metric_settings(saved)) <= set(metric_settings(signature))

    def _difference(self) -> str:
        settings = self._baseline.settings
        if "truncated" not in settings:  # no run wrote a results.json beside it
            return "The baseline does not show that its replies were read as today's."
        version = settings.get("reading_rules", FIRST_RULES)
        if str(version) != str(RULES_VERSION):
            return (
                f"The baseline's replies were read by version {version} of the rules, "
                f"and today's by version {RULES_VERSION}."
            )
        return (
            "The baseline's replies were read with another `reader` or `scoring`, "
            "other labels or aliases, or other settings of the metric."
        )


def _has_unread_replies(saved: pd.DataFrame) -> bool:
    """Such replies may have been right, and their zeros would then hide a fall."""
    totals = saved.reindex(columns=["unreadable", "n"]).sum()
    return bool(totals["unreadable"] > _NEGLIGIBLE_SHARE_UNREAD * totals["n"])


def _are_equal(saved: pd.DataFrame, rows: pd.DataFrame) -> bool:
    """Whether everyone who is in both tables has the same score and failures."""
    both = saved.merge(rows, on=CELL, suffixes=("", " now"))
    for column in _COLUMNS_READ:
        if column not in saved or saved[column].isna().all():
            continue
        if not np.allclose(both[column], both[f"{column} now"], equal_nan=True):
            return False
    return True


def _with_rows(scores: pd.DataFrame, rescored: pd.DataFrame) -> pd.DataFrame:
    """A table in which rescored rows stand in the place of the saved ones."""
    rescored = rescored[rescored.columns.intersection(scores.columns)]
    joined = pd.concat([scores, rescored], ignore_index=True)
    return joined.drop_duplicates(CELL, keep="last", ignore_index=True)
