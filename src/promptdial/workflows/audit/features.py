"""The table of wording features, with the judge's help where there is one."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.core.records import Prompt, Task
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.judging import JUDGE_TOKENS
from promptdial.scoring import wording_judge
from promptdial.study.settings import StudySettings
from promptdial.study.study import Study
from promptdial.text.features import FEATURES, measure, shared_passage, without_passage

_FIRST_COLUMNS = ["person", "task", "n_words", "tone"]
_COLUMNS = _FIRST_COLUMNS + [name for name in FEATURES if name not in _FIRST_COLUMNS]


class JudgedFeature(NamedTuple):
    """A feature of a prompt that the judge can be asked about."""

    column: str
    question: Callable[[str], str]
    read: Callable[[str], float | str | None]  # None if the reply gives no answer


def judged_features(settings: StudySettings) -> list[JudgedFeature]:
    """The features that the study wants from its judge, if it has one."""
    features = []
    if settings.grammar:
        features.append(JudgedFeature("grammatical", wording_judge.grammar_question, wording_judge.read_grammar))
    if settings.tone == "judge":
        features.append(JudgedFeature("tone", wording_judge.tone_question, wording_judge.read_tone))
    return features


def writers_words(prompts: Sequence[Prompt], tasks: Mapping[str, Task]) -> list[str]:
    """Each prompt without the passage that its writer had to include."""
    passages = {name: task.fixed_text for name, task in tasks.items() if task.fixed_text}
    texts = [without_passage(prompt.text, passages.get(prompt.task, "")) for prompt in prompts]

    # Imported prompts may have been written for another passage. That one is whatever they have in common.
    for name in passages:
        unchanged = [
            index for index, prompt in enumerate(prompts) if prompt.task == name and texts[index] == prompt.text
        ]
        passage = shared_passage([texts[index] for index in unchanged])
        for index in unchanged:
            texts[index] = without_passage(texts[index], passage)
    return texts


def feature_table(prompts: Sequence[Prompt], texts: Sequence[str]) -> pd.DataFrame:
    """A row for each prompt, with what rules can measure in its text."""
    rows = []
    for prompt, text in zip(prompts, texts):
        rows.append({"person": prompt.person, "task": prompt.task, **measure(text), "grammatical": np.nan})
    return pd.DataFrame(rows, columns=_COLUMNS)


def study_features(study: Study, dispatcher: Dispatcher) -> pd.DataFrame:
    """The features of every prompt in the study. The judge's answers take the place of the rules'."""
    prompts = [checked.prompt for checked in study.roster.checked.values()]
    texts = writers_words(prompts, study.tasks)
    judge = study.models.judge
    judged_columns = {}
    if judge:
        usable = set(study.roster.usable)  # a held prompt is sent nowhere
        to_ask = {row: (prompt, texts[row]) for row, prompt in enumerate(prompts) if prompt in usable}
        for feature in judged_features(study.settings):
            judged_columns[feature.column] = _ask_judge(judge, dispatcher, feature, to_ask)

    study.models.unload()  # the tagger and the statistics need the memory more
    table = feature_table(prompts, texts)
    for column, values in judged_columns.items():
        table.update(pd.Series(values, name=column, dtype=table[column].dtype))
    return table


def _ask_judge(
    judge: ConfiguredModel,
    dispatcher: Dispatcher,
    feature: JudgedFeature,
    prompts_by_row: Mapping[int, tuple[Prompt, str]],
) -> dict[int, float | str]:
    """The feature's value, by row, for each prompt about which the judge gave one."""
    settings = judge.generation(JUDGE_TOKENS)
    requests = []
    for prompt, text in prompts_by_row.values():
        requests.append(judge.request(settings, feature.question(text), prompt.person, prompt.task))
    values = {}
    for row, answer in zip(prompts_by_row, dispatcher.answers(judge, requests)):
        value = feature.read(answer.text)
        if value is not None:
            values[row] = value
    return values
