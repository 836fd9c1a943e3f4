"""What the report says about a run: its settings, its models, warnings, and the answers that are missing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import Groups
from promptdial.core.errors import listed
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report.run_record import RunRecord
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, all_requests, by_model
from promptdial.running.scoring import BlockScores
from promptdial.study.study import Study

_LIBRARIES_BEHIND_THE_NUMBERS = ("promptdial", "numpy", "scipy", "onnxruntime", "tokenizers", "sacrebleu")
_SETTINGS_OF_A_RUN = {"items", "repeats", "quote", "truncated", "tone"}
_LOW_LABEL_MASS = 0.05
_MANY_TRUNCATED = 0.1


def recorded_settings(options: AnalysisOptions) -> dict[str, Any]:
    """What a reader needs to repeat an analysis."""
    settings = options.model_dump(include=set(AnalysisOptions.model_fields))
    settings["versions"] = {name: version(name) for name in _LIBRARIES_BEHIND_THE_NUMBERS}
    return settings


def new_record(study: Study) -> RunRecord:
    """A record of the study's settings alone."""
    settings = recorded_settings(study.settings)
    settings |= study.settings.model_dump(include=_SETTINGS_OF_A_RUN)
    return RunRecord(title=study.title, notice=study.settings.notice, settings=settings)


def describe_models(study: Study, models: Sequence[ConfiguredModel]) -> dict[str, dict[str, Any]]:
    """What a reader needs to know about each of the models, and about the judge."""
    described = {}
    for model in models:
        labels = "forced, by likelihood" if model.by_likelihood else "read from the reply"
        described[model.name] = _describe(study, model, labels)
    judge = study.models.judge
    if judge:
        described[judge.name] = _describe(study, judge, labels=None)
    return described


def _describe(study: Study, model: ConfiguredModel, labels: str | None) -> dict[str, Any]:
    facts = model.model.describe()
    if model.spec.can_drift:
        # What a server accepted is known only from the run that called it.
        facts = study.store.database.fact(f"model {model.fingerprint}", facts)
    return facts | {
        "labels": labels,
        "system": model.system,
        "temperature": model.temperature,
        "top_p": model.top_p,
        "epoch": model.epoch,
        "max_tokens": model.spec.max_tokens or "each task's",
    }


def run_warnings(scored: Sequence[BlockScores], models: Mapping[str, dict[str, Any]]) -> list[str]:
    """Reasons to doubt that the scores show what a user of the models would get."""
    return _forced_label_warnings(scored) + _truncation_warnings(scored) + _sampling_warnings(models)


def _forced_label_warnings(scored: Sequence[BlockScores]) -> list[str]:
    forced = [scores for scores in scored if scores.block.settings.continuations]
    if not forced:
        return []
    names = listed(dict.fromkeys(scores.block.model.name for scores in forced))
    warnings = [f"Labels were forced, by likelihood, for {names}. That hides refusals and format failures."]
    for scores in forced:
        if scores.label_mass < _LOW_LABEL_MASS:
            block = scores.block
            warnings.append(
                f"{block.model.name} puts only {scores.label_mass:.1%} of its probability on the labels of "
                f"{block.dataset.name}, so they are a weak reading of its answer. "
                "Give the task a `prefill` that a label follows naturally."
            )
    return warnings


def _truncation_warnings(scored: Sequence[BlockScores]) -> list[str]:
    places = []
    for scores in scored:
        share_truncated = np.mean([row.truncated / row.n for row in scores.rows])
        if share_truncated > _MANY_TRUNCATED:
            places.append(f"{scores.block.model.name} on {scores.block.dataset.name}")
    if not places:
        return []
    return [
        f"Over {_MANY_TRUNCATED:.0%} of replies were truncated, and so failed: {listed(places, 4)}. "
        "Raise `max_tokens`, or set `truncated: read`."
    ]


def _sampling_warnings(models: Mapping[str, dict[str, Any]]) -> list[str]:
    warnings = []
    for name, facts in models.items():
        rejected = facts.get("rejected by the server", ())
        lost = [setting for setting in ("temperature", "top_p") if setting in rejected]
        if lost:
            warnings.append(f"The server of {name} rejected {' and '.join(lost)}, so its own default applied.")
    return warnings


def missing_by_group(blocks: Sequence[Block], dispatcher: Dispatcher, person_groups: pd.DataFrame) -> pd.DataFrame:
    """For each model and each group that is large enough to show, the answers planned and those still missing."""
    groups = Groups(person_groups)
    rows = []
    for model, model_blocks in by_model(blocks):
        missing = Counter(request.person for request in dispatcher.missing(all_requests(model_blocks)))
        planned: Counter[str] = Counter()
        for block in model_blocks:
            for prompt in block.prompts:
                planned[prompt.person] += block.calls_per_prompt

        for is_member, (attribute, group) in zip(groups.members, groups.names):
            people = person_groups.index[is_member > 0]
            if len(people) >= SMALLEST_GROUP:
                planned_in_group = sum(planned[person] for person in people)
                missing_in_group = sum(missing[person] for person in people)
                rows.append((model.name, attribute, group, planned_in_group, missing_in_group))
    return pd.DataFrame(rows, columns=["model", "attribute", "label", "planned", "missing"])
