"""What the report says about how a run was set up: its settings and its models."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from promptdial.analysis.options import AnalysisOptions
from promptdial.report.run_record import RunRecord
from promptdial.running.configured_model import ConfiguredModel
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


def recorded_settings(options: AnalysisOptions) -> dict[str, Any]:
    """What a reader needs to repeat an analysis."""
    # `options` may be a whole study's settings, which hold much else.
    settings = options.model_dump(include=set(AnalysisOptions.model_fields))
    versions = {name: version(name) for name in _LIBRARIES_BEHIND_THE_NUMBERS}
    settings["versions"] = versions
    return settings


def new_record(study: Study) -> RunRecord:
    """A record of the study's settings alone."""
    settings = recorded_settings(study.settings)
    settings |= study.settings.model_dump(include=_SETTINGS_OF_A_RUN)
    return RunRecord(
        title=study.title,
        notice=study.settings.notice,
        settings=settings,
    )


def describe_models(
    study: Study,
    models: Sequence[ConfiguredModel],
) -> dict[str, ModelFacts]:
    """What a reader needs to know about each of the models, and about the judge."""
    facts_by_model = {}
    for model in models:
        if model.by_likelihood:
            label_method = "forced, by likelihood"
        else:
            label_method = "read from the reply"
        facts_by_model[model.name] = _facts(study, model, label_method)

    judge = study.models.judge
    if judge:
        facts_by_model[judge.name] = _facts(study, judge, label_method=None)
    return facts_by_model


def _facts(
    study: Study,
    model: ConfiguredModel,
    label_method: str | None,
) -> ModelFacts:
    facts = model.model.describe()
    if model.spec.can_drift:
        # Only the run that called a server learnt what it accepts, and stored that.
        facts = study.store.database.fact(f"model {model.fingerprint}", facts)
    return facts | {
        "labels": label_method,
        "system": model.system,
        "temperature": model.temperature,
        "top_p": model.top_p,
        "epoch": model.epoch,
        "max_tokens": model.spec.max_tokens or "each task's",
    }
