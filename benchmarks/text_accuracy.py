"""How well the wording features are measured.

The tone rule is compared with the model-made tones that the paper's authors published,
and the tagger with the English Web Treebank.

python benchmarks/text_accuracy.py DATA_DIR
"""

import json
import sys
import tempfile
from pathlib import Path

import pandas as pd

import promptdial
from promptdial.text.features import word_classes

WORD_CLASS_BY_TREEBANK_TAG = {
    "NOUN": "noun",
    "PROPN": "noun",
    "ADJ": "adjective",
    "PRON": "pronoun",
}
FEW_SHUFFLES = 19  # only the features are wanted, and none of the tests


def our_features(folder):
    """Returns the features.csv of an analysis of the authors' files."""
    results = promptdial.analyze(
        folder / "scores.csv",
        prompts=folder / "prompts.jsonl",
        shuffles=FEW_SHUFFLES,
    )
    with tempfile.TemporaryDirectory() as output_folder:
        results.save(output_folder)
        return pd.read_csv(Path(output_folder) / "features.csv")


def tone_agreement(data_dir):
    """Returns the share of prompts on whose tone we agree with the authors.

    The rule was tuned on every second person, starting with the first, so the share is
    given separately for them and for the people held out.
    """
    folder = data_dir / "promptdial"
    their_tones = pd.read_csv(folder / "tone_labels.csv")
    column_names = {"annotator": "person", "tone": "their_tone"}
    their_tones = their_tones.rename(columns=column_names)
    tones = their_tones.merge(our_features(folder), on=["person", "task"])
    agrees = tones["tone"] == tones["their_tone"].str.lower()

    people = sorted(their_tones["person"].unique())
    held_out_people = people[1::2]
    is_held_out = tones["person"].isin(held_out_people)
    return {
        "tuned_on": agrees[~is_held_out].mean(),
        "held_out": agrees[is_held_out].mean(),
        "held_out_prompts": is_held_out.sum(),
    }


def tagger_accuracy(data_dir):
    """Returns the share of the treebank's tokens that get the right word class."""
    treebank = (data_dir / "ud_ewt/pos.jsonl").read_text(encoding="utf-8")
    token_count = 0
    right_count = 0
    for line in treebank.splitlines():
        sentence = json.loads(line)
        our_classes = word_classes(sentence["tokens"])
        for our_class, tag in zip(our_classes, sentence["upos"]):
            token_count += 1
            if our_class == WORD_CLASS_BY_TREEBANK_TAG.get(tag, "other"):
                right_count += 1
    return right_count / token_count


def main():
    data_dir = Path(sys.argv[1])
    figures = tone_agreement(data_dir)
    figures["tagger"] = tagger_accuracy(data_dir)
    for name, value in figures.items():
        print(f"{name}: {value:.4g}")


if __name__ == "__main__":
    main()
