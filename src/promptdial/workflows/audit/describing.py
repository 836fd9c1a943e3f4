"""What the report says about how a run was set up: its settings and its models."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from promptdial.analysis.options import AnalysisOptions
from promptdial.report.run_record import MadeFrom, RunRecord
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.consulting import ReaderTally, reader_of
from promptdial.running.scoring import BlockScores
from promptdial.scoring.reading import RULES_VERSION
from promptdial.study.study import Study

_LIBRARIES_BEHIND_THE_NUMBERS = (
    "promptdial",
    "numpy",
    "scipy",
    "onnxruntime",
    "tokenizers",
    "sacrebleu",
)
_SETTINGS_OF_A_RUN = {"cluster", "items", "repeats", "quote", "truncated", "tone"}

ModelFacts = dict[str, Any]
"""What the report lists under a model. Each back end adds facts of its own."""


@cache
def _version_of(library: str) -> str:
    return version(library)


def recorded_settings(options: AnalysisOptions) -> dict[str, Any]:
    """What a reader needs to repeat an analysis."""
    # `options` may be a whole study's settings, which hold much else.
    settings = options.model_dump(include=set(AnalysisOptions.model_fields))
    versions = {name: _version_of(name) for name in _LIBRARIES_BEHIND_THE_NUMBERS}
    settings["versions"] = versions
    return settings


def new_record(study: Study) -> RunRecord:
    """A record of the study's settings alone."""
    settings = recorded_settings(study.settings)
    settings |= study.settings.model_dump(include=_SETTINGS_OF_A_RUN)
    settings |= _reading_settings(study)
    remedies = [remedy.model_dump() for remedy in study.settings.remedies.values()]
    calibrates = any(remedy["calibrate"] for remedy in remedies)
    return RunRecord(
        title=study.title,
        made_from=MadeFrom.STUDY_FILE if study.file else MadeFrom.STUDY_DICT,
        notice=study.settings.notice,
        settings=settings,
        lacks_calibrate=bool(remedies) and not calibrates,
    )


def describe_models(
    study: Study,
    models: Sequence[ConfiguredModel],
) -> dict[str, ModelFacts]:
    """What the report says of each of the models, the judge and the reader."""
    facts_by_model = {}
    for model in models:
        facts_by_model[model.name] = _facts(study, model, label_method(model))
        if fix := study.fixes.by_model.get(model.name):
            facts_by_model[model.name] |= {
                "fix": fix.name,
                "fix_digest": fix.digest,
                "fix_remedies": ", ".join(fix.file.remedies),
            }

    for helper in (study.models.judge, study.models.reader):
        if helper:
            facts_by_model[helper.name] = _facts(study, helper, labels=None)
    return facts_by_model


def label_method(model: ConfiguredModel) -> str:
    if model.first_tokens:
        return "forced, by the likelihood of their first tokens where those differ"
    return "forced, by likelihood" if model.by_likelihood else "read from the reply"


def token_cap(model: ConfiguredModel) -> int | str:
    if not model.spec.takes_sampling:
        return "its own"
    return model.spec.max_tokens or "each task's"


def with_readers_work(
    facts_by_model: dict[str, ModelFacts],
    scored: Sequence[BlockScores],
) -> dict[str, ModelFacts]:
    """The facts, with what the reader did and what that cost, whenever it was asked."""
    reader = reader_of([scores.block for scores in scored])
    if reader is None:
        return facts_by_model
    tally = ReaderTally.total(scores.reader for scores in scored)
    spend = tally.spend
    work = {
        "replies read": tally.asked - tally.failed,
        "replies left unsettled": tally.failed,
        "calls": spend.calls,
        "tokens": spend.tokens,
        "money": spend.money if reader.spec.price else None,
    }
    return facts_by_model | {reader.name: facts_by_model[reader.name] | work}


def public_name(facts: ModelFacts, name_in_study: str) -> str:
    """The name by which others would know a model, if its back end gives one."""
    for key in ("local", "model"):
        if facts.get(key):
            return str(facts[key])
    return name_in_study


def _reading_settings(study: Study) -> dict[str, Any]:
    """What decides how replies are read, besides the tasks' labels and metrics."""
    reader = study.models.reader
    reader_name = None
    if reader:
        reader_name = public_name(reader.model.describe(), reader.name)
    tasks = study.tasks.values()
    aliases = {task.name: dict(task.aliases) for task in tasks if task.aliases}
    not_labels = {task.name: list(task.not_labels) for task in tasks if task.not_labels}
    return {
        "reading_rules": RULES_VERSION,
        "reader": reader_name,
        "aliases": aliases or None,
        "not_labels": not_labels or None,
    }


def _facts(
    study: Study,
    model: ConfiguredModel,
    labels: str | None,
) -> ModelFacts:
    facts = model.model.describe()
    if model.spec.can_drift:
        # Only the run that called a server learnt what it accepts, and stored that.
        facts = study.store.database.fact(f"model {model.stored_name}", facts)
    if not model.spec.takes_sampling:
        facts = facts | {"sampling": "its own"}
    return facts | {
        "labels": labels,
        "system": model.system,
        "temperature": model.temperature,
        "top_p": model.top_p,
        "epoch": model.epoch,
        "max_tokens": token_cap(model),
    }
