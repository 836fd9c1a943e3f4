"""`screen`."""

import pandas as pd
from studies import at, cli, read_csv, routing_study, scores_of

MODELS_PROMPT = "Kindly determine which desk 9 department ought to handle this: [TEXT]"


def replace_prompts(study, prompts_by_person):
    path = study.parent / "prompts.csv"
    table = read_csv(path).set_index("person")
    table.update(pd.Series(prompts_by_person, name="prompt"))
    table.to_csv(path)


def test_overlap_phrases_and_bad_placeholders_are_flagged_not_dropped(tmp_path, serve):
    reference_model = serve(lambda _: MODELS_PROMPT)
    screen = {"models": {"ref": at(reference_model)}}
    study = routing_study(tmp_path, at(serve()), screen=screen)
    suspect_prompts = {
        "001": MODELS_PROMPT.upper(),
        "002": "Here's how you could ask desk 2: [TEXT]",
        "003": "[TXET]",
    }
    replace_prompts(study, suspect_prompts)

    said = cli("screen", study).text

    assert "most 1.00, mean 1.00) (001/routing)" in said
    assert "Flagged 3 of 12 prompts" in said
    seeds = {body["seed"] for body in reference_model.bodies}
    assert len(seeds) == 5
    assert "3 flagged and waiting" in cli("status", study).text

    # Only the prompt without its placeholder cannot run.
    cli("run", study)
    assert len(scores_of(study)) == 11
