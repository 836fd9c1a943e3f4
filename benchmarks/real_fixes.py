"""What a remedy does for held-out people, on the paper's prompts and a real model.

    python benchmarks/real_fixes.py DATA OUT [STUDY ...]

Each study is kept under OUT, so a second run makes no call.
"""

import argparse
import csv
import json
import random
from pathlib import Path
from typing import Any, NamedTuple

import promptdial

_CALIBRATE = {"calibrate": True}
_EXAMPLES = {"examples": 4}
# Small models ramble, so a reply is cut short and read as far as it goes.
_GENERATED = {"scoring": "generate", "max_tokens": 24}


class RealStudy(NamedTuple):
    """One row of the table in docs/accuracy.md."""

    task: str
    size: str  # of SmolLM2
    people: int
    items: int
    remedy: dict[str, Any]
    is_generated: bool = False


STUDIES = {
    "sentiment_135": RealStudy("sentiment_2class", "135M", 90, 40, _CALIBRATE),
    "sentiment_360": RealStudy("sentiment_2class", "360M", 64, 32, _CALIBRATE),
    "topic_360": RealStudy("topic_classification", "360M", 64, 32, _CALIBRATE),
    "generated_135": RealStudy("sentiment_2class", "135M", 48, 20, _EXAMPLES, True),
    "generated_360": RealStudy("sentiment_2class", "360M", 32, 16, _EXAMPLES, True),
}


def write_prompts(study: RealStudy, data: Path, path: Path) -> None:
    """A seeded sample of the task's prompts."""
    with (data / "promptdial/prompts.jsonl").open(encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row["task"] == study.task]
    random.Random(0).shuffle(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["person", "task", "prompt"])
        for row in rows[: study.people]:
            writer.writerow([row["annotator"], row["task"], row["prompt"]])


def write_study(study: RealStudy, data: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    write_prompts(study, data, folder / "prompts.csv")
    model: dict[str, Any] = {"local": f"HuggingFaceTB/SmolLM2-{study.size}-Instruct"}
    if study.is_generated:
        model |= _GENERATED
    settings = {
        "people": str(data / "promptdial/annotators.csv"),
        "prompts": "prompts.csv",
        "data_dir": str(data),
        "tasks": [study.task],
        "items": study.items,
        "truncated": "read",
        "models": {"smol": model},
        "remedies": {"remedy": study.remedy},
    }
    path = folder / "study.yaml"
    path.write_text(json.dumps(settings, indent=1), encoding="utf-8")
    return path


def summary(outcome: dict[str, Any]) -> str:
    """The held-out half's figures, or else the first half's."""
    trial = outcome["held_out"] or outcome["tried"]["remedy"]
    half = "held-out" if outcome["held_out"] else "first-half"
    parts = [f"{trial['people']} {half} people"]
    for figure in ("spread", "mean", "worst_tenth"):
        before = trial["before"][figure]
        after = trial["after"][figure]
        parts.append(f"{figure} {before:.1f} to {after:.1f}")
    parts.append(f"confirmed {outcome['confirmed']}, p {outcome['p']}")
    return "; ".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("studies", nargs="*", help=", ".join(STUDIES))
    arguments = parser.parse_args()

    for name in arguments.studies or STUDIES:
        folder = arguments.out / name
        study_file = write_study(STUDIES[name], arguments.data.resolve(), folder)
        promptdial.fix(study_file, aim="spread")
        outcome = json.loads((folder / "results/fix.json").read_text(encoding="utf-8"))
        print(f"{name}: {summary(outcome)}", flush=True)


if __name__ == "__main__":
    main()
