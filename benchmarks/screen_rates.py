"""How many real people the screen flags, and how many submissions that a model wrote.

python benchmarks/screen_rates.py DATA_DIR
"""

import json
import sys
import tempfile
from pathlib import Path

from costs import real_study

from promptdial.core.records import Prompt
from promptdial.study.study import open_study
from promptdial.workflows.collect import assistance
from promptdial.workflows.collect.screening import reference_prompts

REFERENCE = {"local": "HuggingFaceTB/SmolLM2-360M-Instruct", "max_tokens": 80}
SUBMISSIONS = 8


def model_written(study, dispatcher):
    """Fresh draws from the reference model itself, for every task: the easiest case for the overlap test."""
    caller = study.helper("writer", study.settings.screen.models["reference"], temperature=1.0)
    requests = [
        caller.request(caller.generation(80), assistance.reference_question(task), f"model {number}", name)
        for name, task in study.tasks.items()
        for number in range(SUBMISSIONS)
    ]
    answers = dispatcher.answers(caller, requests)
    return [Prompt(request.person, request.task, answer.text) for request, answer in zip(requests, answers)]


def flagged(prompts, study, references):
    by_phrase = {one.person for one in prompts if assistance.tell_tale(one.text)}
    by_overlap = {one.person for one, _ in assistance.overlap_flags(prompts, study.tasks, references)}
    writers = {one.person for one in prompts}
    return {
        "writers": len(writers),
        "by_phrase": len(by_phrase),
        "by_overlap": len(by_overlap),
        "either": len(by_phrase | by_overlap),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = real_study(
            Path(sys.argv[1]).resolve(), folder, tasks="paper", screen={"models": {"reference": REFERENCE}}
        )
        with open_study(path) as study:
            dispatcher = study.dispatcher()
            references = reference_prompts(study, dispatcher)
            for name, prompts in (
                ("real", list(study.roster.checked)),
                ("model-written", model_written(study, dispatcher)),
            ):
                print(name, json.dumps(flagged(prompts, study, references)))
