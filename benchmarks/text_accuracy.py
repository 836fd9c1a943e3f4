"""The tone rule against the paper's authors' model-made labels, and the tagger against the English Web Treebank.

python benchmarks/text_accuracy.py DATA_DIR
"""

import json
import sys
from pathlib import Path

import pandas as pd

import promptdial
from promptdial.text.features import word_classes

UPOS = {"NOUN": "noun", "PROPN": "noun", "ADJ": "adjective", "PRON": "pronoun"}


def tone_agreement(data):
    """The rule was tuned on every second person, starting with the first."""
    folder = data / "promptdial"
    labels = pd.read_csv(folder / "tone_labels.csv").rename(columns={"annotator": "person"})
    results = promptdial.analyze(folder / "scores.csv", prompts=folder / "prompts.jsonl", shuffles=19)
    both = labels.merge(results._account.features, on=["person", "task"], suffixes=("_theirs", ""))
    agreed = both["tone"] == both["tone_theirs"].str.lower()
    held_out = both["person"].isin(sorted(labels["person"].unique())[1::2])
    return {
        "tuned_on": agreed[~held_out].mean(),
        "held_out": agreed[held_out].mean(),
        "held_out_prompts": held_out.sum(),
    }


def tagger_accuracy(data):
    rows = map(json.loads, (data / "ud_ewt/pos.jsonl").read_text(encoding="utf-8").splitlines())
    hits = [
        ours == UPOS.get(tag, "other") for row in rows for ours, tag in zip(word_classes(row["tokens"]), row["upos"])
    ]
    return sum(hits) / len(hits)


if __name__ == "__main__":
    for name, value in (tone_agreement(Path(sys.argv[1])) | {"tagger": tagger_accuracy(Path(sys.argv[1]))}).items():
        print(f"{name}: {value:.4g}")
