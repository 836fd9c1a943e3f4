"""`screen`."""

import pandas as pd
from studies import at, cli, read_csv, routing_study, scores_of


def with_prompts(study, changes):
    table = read_csv(study.parent / "prompts.csv").set_index("person")
    table.update(pd.Series(changes, name="prompt"))
    table.to_csv(study.parent / "prompts.csv")


def test_the_screen_flags_overlap_phrases_and_bad_placeholders_and_drops_nobody(tmp_path, serve):
    models_words = "Kindly determine which desk 9 department ought to handle this: [TEXT]"
    reference = serve(lambda _: models_words)
    study = routing_study(tmp_path, at(serve()), screen={"models": {"ref": at(reference)}})
    with_prompts(
        study, {"001": models_words.upper(), "002": "Here's how you could ask desk 2: [TEXT]", "003": "[TXET]"}
    )
    said = cli("screen", study).text
    assert "most 1.00, mean 1.00) (001/routing)" in said and "Flagged 3 of 12 prompts" in said
    assert len({body["seed"] for body in reference.bodies}) == 5
    assert "3 flagged and waiting" in cli("status", study).text
    cli("run", study)
    assert len(scores_of(study)) == 11
