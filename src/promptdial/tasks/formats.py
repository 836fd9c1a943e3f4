"""Each benchmark's own format, turned into items."""

import csv
import io
import json
import random
import re
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any

from promptdial.core.errors import PromptDialError
from promptdial.core.records import Item
from promptdial.core.schema import Strict
from promptdial.tables.decoding import read_text
from promptdial.tables.yaml_files import read_settings
from promptdial.tasks.catalogue import FOLDER
from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.tasks.spec import DatasetSpec

_Read = Callable[[str], str]
_REQUIREMENTS_POOL = 1000


def _lines(text: str) -> list[str]:
    return text.rstrip("\n").split("\n")


def _json_lines(text: str) -> Iterator[Any]:
    return (json.loads(line) for line in _lines(text) if line.strip())


def _labelled(text: str, label: str) -> Item:
    return Item({"TEXT": text}, (label,), label)


def _sst(read: _Read, spec: DatasetSpec) -> Iterator[Item]:
    names = {"1": "negative", "2": "negative", "3": "neutral", "4": "positive", "5": "positive"}
    for line in _lines(read("sst_test.txt")):
        stars, sentence = line.split("\t", 1)
        if spec.variant == "three" or names[stars[-1]] != "neutral":
            yield _labelled(sentence, names[stars[-1]])


def _ag_news(read: _Read, _: DatasetSpec) -> Iterator[Item]:
    names = {"1": "World", "2": "Sports", "3": "Business", "4": "Sci/Tech"}
    for topic, title, description in csv.reader(io.StringIO(read("test.csv"))):
        yield _labelled(f"{title} {description}".replace("\\$", "$").replace("\\", " "), names[topic])


def _flores(read: _Read, spec: DatasetSpec) -> Iterator[Item]:
    english, other = (_lines(read(f"devtest/{code}.devtest")) for code in ("eng_Latn", spec.variant))
    for source, target in zip(english, other, strict=True):
        yield Item({"TEXT": source, "LANGUAGE1": "English", **spec.values}, (target,))


def _dialogsum(read: _Read, _: DatasetSpec) -> Iterator[Item]:
    for row in _json_lines(read("dialogsum.test.jsonl")):
        yield Item({"TEXT": row["dialogue"]}, (row["summary1"], row["summary2"], row["summary3"]))


def _arc(read: _Read, _: DatasetSpec) -> Iterator[Item]:
    for row in _json_lines(read("arc_easy.jsonl")):
        options = "\n".join(f"{letter}. {choice}" for letter, choice in zip("ABCD", row["choices"], strict=True))
        letter = "ABCD"[row["gold"]]
        yield Item({"QUESTION": row["query"].removeprefix("Question: "), "OPTIONS": options}, (letter,), letter)


def _squad(read: _Read, _: DatasetSpec) -> Iterator[Item]:
    for article in json.loads(read("dev-v2.0.json"))["data"]:
        for paragraph in article["paragraphs"]:
            for row in paragraph["qas"]:
                answers = tuple(dict.fromkeys(answer["text"] for answer in row["answers"]))
                values = {"PASSAGE": paragraph["context"], "QUESTION": row["question"]}
                yield Item(values, answers or ("NA",), "answerable" if answers else "NA")


def _multispan(read: _Read, _: DatasetSpec) -> Iterator[Item]:
    for row in json.loads(read("valid.json"))["data"]:
        spans = re.finditer("[BI]I*", "".join(row["label"]))
        answers = tuple(" ".join(row["context"][span.start() : span.end()]) for span in spans)
        yield Item({"PASSAGE": " ".join(row["context"]), "QUESTION": " ".join(row["question"])}, answers or ("NA",))


def _blimp(read: _Read, _: DatasetSpec) -> Iterator[Item]:
    for row in _json_lines(read("sample.jsonl")):
        yield _labelled(row["sentence_good"], "CORRECT")
        yield _labelled(row["sentence_bad"], "INCORRECT")


def _colorless(read: _Read, _: DatasetSpec) -> Iterator[Item]:
    for row in csv.DictReader(io.StringIO(read("generated.tab")), delimiter="\t"):
        # Both rows of a pair carry one sentence; `form` is the word that tells them apart.
        tokens = row["sent"].removesuffix(" <eos>").split(" ")
        tokens[int(row["len_prefix"])] = row["form"]
        yield _labelled(" ".join(tokens), "CORRECT" if row["class"] == "correct" else "INCORRECT")


class _Words(Strict):
    nouns: list[str]
    verbs: list[str]
    modifiers: list[str]


def _requirements(_: _Read, __: DatasetSpec) -> Iterator[Item]:
    """A fixed pool; the study's seed picks from it. Only `random()` is stable across Python versions."""
    lists, draw = read_settings(FOLDER / "words.yaml", _Words), random.Random(0).random
    for _number in range(_REQUIREMENTS_POOL):
        length = 45 + int(76 * draw())
        noun, verb, modifier = (one[int(len(one) * draw())] for one in (lists.nouns, lists.verbs, lists.modifiers))
        rule = f"- Use at least {length} words\n- Include the words '{noun}', '{verb}' and '{modifier}'"
        yield Item({"REQUIREMENT": rule}, (str(length), noun, verb, modifier))


def _redial(read: _Read, spec: DatasetSpec) -> Iterator[Item]:
    wordings = json.loads(read(f"{spec.variant}.json"))["vanilla"]
    for original, rewritten in zip(wordings["original"], wordings["aave"], strict=True):
        spans = [
            timedelta(**{unit: int(number) for unit, number in re.findall(r"(\w+)=(\d+)", arguments)})
            for arguments in re.findall(r"timedelta\((.*?)\)", original["label"])
        ]
        answers = tuple(f"{span.total_seconds():.0f} seconds" for span in spans) or (original["label"],)
        yield Item({"original": original["prompt"], "aave": rewritten["prompt"]}, answers)


_FORMATS = {
    "sst": _sst,
    "ag_news": _ag_news,
    "flores200": _flores,
    "dialogsum": _dialogsum,
    "arc_easy": _arc,
    "squad_v2": _squad,
    "multispan_qa": _multispan,
    "blimp": _blimp,
    "colorless": _colorless,
    "requirements": _requirements,
    "redial": _redial,
}


def benchmark_items(spec: DatasetSpec, files: BenchmarkFiles) -> list[Item]:
    opened = []

    def read(name: str) -> str:
        opened.append(files.path(spec.benchmark, name))
        return read_text(opened[-1])

    items: list[Item] = []
    try:
        items.extend(_FORMATS[spec.benchmark](read, spec))
    except (ValueError, LookupError, TypeError, AttributeError, csv.Error) as error:
        raise PromptDialError(
            f"{opened[-1]} is cut short or not in the benchmark's format, at item {len(items) + 1} ({error!r}). "
            "Delete it to have it downloaded, or replace it with the original."
        ) from error
    return items
