"""The table of wording features, with the judge's help where there is one."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from promptdial.core.records import Prompt, Task
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.judging import JUDGE_TOKENS
from promptdial.text.features import FEATURES, measure, shared_passage, without_passage


def own_words(prompts: Sequence[Prompt], tasks: Mapping[str, Task]) -> list[str]:
    """Each prompt without the passage that its writer had to include."""
    passages = {name: task.fixed_text for name, task in tasks.items() if task.fixed_text}
    texts = [without_passage(prompt.text, passages.get(prompt.task, "")) for prompt in prompts]
    for name in passages:
        others = [place for place, prompt in enumerate(prompts) if prompt.task == name and texts[place] == prompt.text]
        passage = shared_passage([texts[place] for place in others])
        for place in others:
            texts[place] = without_passage(texts[place], passage)
    return texts


def feature_table(prompts: Sequence[Prompt], texts: Sequence[str]) -> pd.DataFrame:
    rows = [
        {"person": prompt.person, "task": prompt.task, **measure(text), "grammatical": np.nan}
        for prompt, text in zip(prompts, texts)
    ]
    return pd.DataFrame(
        rows,
        columns=["person", "task", "n_words", "tone", *(name for name in FEATURES if name not in ("n_words", "tone"))],
    )


def ask_judge(
    judge: ConfiguredModel,
    dispatcher: Dispatcher,
    prompts: Sequence[Prompt],
    texts: Sequence[str],
    question: Callable[[str], str],
) -> list[str]:
    settings = judge.generation(JUDGE_TOKENS)
    requests = [
        judge.request(settings, question(text), prompt.person, prompt.task) for prompt, text in zip(prompts, texts)
    ]
    return [answer.text for answer in dispatcher.answers(judge, requests)]
