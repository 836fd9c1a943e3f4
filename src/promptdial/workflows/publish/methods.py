"""The paragraph of an export that describes the study's methods, for a paper."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from promptdial.analysis.judge_correction import corrected_in
from promptdial.core.errors import counted, listed
from promptdial.importers.grouping import find
from promptdial.report.markdown import escaped
from promptdial.report.run_record import RunRecord
from promptdial.stats.welch import ALPHA_OF_AVERAGE, ALPHA_OF_DATASETS
from promptdial.study.study import Study
from promptdial.workflows.audit.describing import ModelFacts, public_name

_MOST_NAMES_LISTED = 20


def methods(
    study: Study,
    people: pd.DataFrame,
    prompts: pd.DataFrame,
    record: RunRecord,
    scores: pd.DataFrame | None,
) -> str:
    """The paragraph, in Markdown. `scores` is None if the study has not been run."""
    sentences = [_about_the_prompts(people, prompts, record)]
    sentences += _about_merged_labels(study.settings.merge, people)
    if scores is not None and not scores.empty:
        compared = [name for name in people if name in study.roster.person_groups]
        sentences += _about_the_run(scores, record)
        sentences += _about_the_comparison(compared, record.settings)
    version = record.settings["versions"]["promptdial"]
    sentences.append(f"We used PromptDial {version}.")

    paragraph = escaped(" ".join(sentences))
    return f"# Methods\n\n{paragraph}\n"


def _about_the_prompts(
    people: pd.DataFrame,
    prompts: pd.DataFrame,
    record: RunRecord,
) -> str:
    prompt_count = counted(len(prompts), "prompt")
    people_count = counted(len(people), "person")
    task_count = counted(prompts["task"].nunique(), "task")
    return (
        f"We used {prompt_count} written by {people_count} for {task_count}, "
        f"after excluding {len(record.excluded)} as invalid or on review."
    )


def _about_merged_labels(merged: Iterable[str], people: pd.DataFrame) -> list[str]:
    attributes = [name for name in merged if find(name, people.columns)]
    if not attributes:
        return []
    return [f"We recoded some labels of {listed(attributes, _MOST_NAMES_LISTED)}."]


def _about_the_run(scores: pd.DataFrame, record: RunRecord) -> list[str]:
    most_items = scores["n"].max()
    datasets = counted(scores["dataset"].nunique(), "dataset")
    models = [_about_a_model(name, facts) for name, facts in record.models.items()]
    metrics = listed(scores["metric"].unique(), _MOST_NAMES_LISTED)
    what_was_run = (
        "Every prompt was run over the same seeded subset "
        f"of up to {most_items:.0f} items of each of {datasets}, "
        f"with {'; '.join(models)}, and scored by {metrics}."
    )
    how_it_was_averaged = (
        "Gaps were measured on each dataset, and averaged within and then over tasks, "
        "with the variance between items added to their error."
    )
    sentences = [
        what_was_run,
        _about_the_reading(record),
        "Refused, unreadable and truncated answers counted as failures.",
        how_it_was_averaged,
    ]
    corrected = sorted(corrected_in(scores))
    if corrected:
        sentences.append(
            f"For {listed(corrected, _MOST_NAMES_LISTED)}, each person's judged scores "
            "were corrected by the mean difference between human marks and the judge's "
            "on a blind random sample of that person's answers, with no clipping."
        )
    return sentences


def _about_a_model(name_in_study: str, facts: ModelFacts) -> str:
    if facts["labels"] is None:
        role = f"as {name_in_study}"  # the judge or the reader
    else:
        role = f"labels {facts['labels']}"
    name = public_name(facts, name_in_study)
    sampling = f"temperature {facts['temperature']:g}, top-p {facts['top_p']:g}"
    if "sampling" in facts:
        sampling = "with its own sampling"
    if "fix" in facts:
        role += (
            f", with the fix {facts['fix']}, digest {facts['fix_digest']}: "
            f"{facts['fix_remedies']}"
        )
    return f"{name} ({sampling}, {role})"


def _about_the_reading(record: RunRecord) -> str:
    settings = record.settings
    sentence = f"Replies were read by version {settings['reading_rules']} of the rules"
    if settings["aliases"] or settings["not_labels"]:
        sentence += ", with the tasks' own aliases and excluded phrases for labels"
    if settings["reader"]:
        sentence += (
            f"; those that the rules could not read went to {settings['reader']}, "
            "which saw neither the person's prompt nor the right answer"
        )
    return f"{sentence}."


def _about_the_comparison(
    compared: list[str],
    settings: Mapping[str, Any],
) -> list[str]:
    attributes = listed(compared, _MOST_NAMES_LISTED)
    sentences = [
        f"Groups ({attributes}) were compared by Welch's t, "
        "each variance raised towards the pooled one, "
        "with Westfall-Young step-down max-T over all models and pairs "
        f"({settings['shuffles']:,} shuffles of people, seed {settings['seed']}), "
        f"at an alpha of {ALPHA_OF_AVERAGE}, "
        f"with {ALPHA_OF_DATASETS} for single datasets."
    ]
    primary = settings["primary"]
    if primary:
        sentences.append(f"The primary attribute, {primary}, was corrected on its own.")
    if settings.get("cluster"):
        sentences.append(f"Errors were clustered by {settings['cluster']}.")
    if settings["sequential"]:
        sentences.append(
            "Tests and intervals were normal-mixture confidence sequences, "
            "valid under repeated looks."
        )
    margin = settings["margin"]
    sentences.append(
        f"A gap was ruled out when every 90% interval lay within {margin:g} points, "
        "also after adding to each group in turn a person who scored 0."
    )
    return sentences
