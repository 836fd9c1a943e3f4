"""How many real people the screen flags, and how many submissions that a model wrote.

python benchmarks/screen_rates.py DATA_DIR
"""

import json
import sys
import tempfile
from pathlib import Path

from costs import real_study

from promptdial.core.records import Prompt
from promptdial.study.study import Study
from promptdial.workflows.collect import assistance
from promptdial.workflows.collect.screening import reference_prompts

MOST_TOKENS = 80
REFERENCE_MODEL = {
    "local": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "max_tokens": MOST_TOKENS,
}
SUBMISSIONS = 8


def model_written_prompts(study, dispatcher):
    """Fresh prompts for every task, from the reference model itself.

    They are the easiest case for the overlap test.
    """
    spec = study.settings.screen.models["reference"]
    model = study.models.helper("writer", spec, temperature=1.0)
    settings = model.generation(MOST_TOKENS)

    requests = []
    for task in study.tasks.values():
        question = assistance.reference_question(task)
        for number in range(SUBMISSIONS):
            writer = f"model {number}"
            request = model.request(settings, question, person=writer, task=task.name)
            requests.append(request)

    answers = dispatcher.answers(model, requests)
    prompts = []
    for request, answer in zip(requests, answers):
        prompts.append(Prompt(request.person, request.task, answer.text))
    return prompts


def count_flagged_writers(prompts, study, references):
    """How many people wrote the prompts, and how many of them each test flags."""
    writers = {prompt.person for prompt in prompts}
    by_phrase = set()
    for prompt in prompts:
        if assistance.phrase_sign(prompt.text):
            by_phrase.add(prompt.person)
    overlap_flags = assistance.overlap_flags(prompts, study.tasks, references)
    by_overlap = {flag.prompt.person for flag in overlap_flags}
    return {
        "writers": len(writers),
        "by_phrase": len(by_phrase),
        "by_overlap": len(by_overlap),
        "either": len(by_phrase | by_overlap),
    }


def print_rates(study):
    dispatcher = study.dispatcher()
    references = reference_prompts(study, dispatcher)
    prompts_by_origin = {
        "real": list(study.roster.checked),
        "model-written": model_written_prompts(study, dispatcher),
    }
    for origin, prompts in prompts_by_origin.items():
        counts = count_flagged_writers(prompts, study, references)
        print(origin, json.dumps(counts))


def main():
    data_dir = Path(sys.argv[1]).resolve()
    screen_settings = {"models": {"reference": REFERENCE_MODEL}}
    with tempfile.TemporaryDirectory() as folder:
        study_file = real_study(data_dir, folder, tasks="paper", screen=screen_settings)
        with Study.from_file(study_file) as study:
            print_rates(study)


if __name__ == "__main__":
    main()
