"""Reading, striking and editing variants, and having a model write them."""

import csv
import re
import shutil

import pandas as pd
import pytest
from eval_sets import SUMS, Assistant, messages_of, plan_for, said_of, write_questions
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import user_text
from sheets import workbook
from studies import ROOT, at, cli, results_of, write_study

import promptdial
from promptdial.core.calls import Answer, Status
from promptdial.study.settings import StressSettings
from promptdial.workflows.stress.questions.sheet import VariantSheet
from promptdial.workflows.stress.questions.variants import (
    Fate,
    Manner,
    Subject,
    Variant,
)
from promptdial.workflows.stress.questions.writer import as_variant
from promptdial.workflows.stress.saving import with_options
from promptdial.workflows.stress.wordings import Origin

TYPING = {"variants": ["typing"]}
EDIT = "how many tickets do 4 boxes hold"


def reviewed(folder, rows=SUMS):
    """Writes an eval set and its table of variants, and returns both paths."""
    file = write_questions(folder, rows)
    study = {"stress": TYPING}
    return file, promptdial.review_variants(study, questions=file, out=folder)


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, encoding="utf-8", **options):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, rows[0], **options)
        writer.writeheader()
        writer.writerows(rows)


def with_decisions(rows):
    """Strikes the first, second and fourth in three ways, and edits the third."""
    rows[0]["strike"] = "x"
    rows[1]["variant"] = ""
    rows[2]["variant"] = EDIT
    return [row | {"my notes": "read"} for row in rows if row is not rows[3]]


@pytest.mark.parametrize("saved_as", ["csv", "semicolons", "workbook"])
def test_decisions_survive_new_and_reordered_questions(tmp_path, saved_as):
    file, sheet = reviewed(tmp_path, SUMS[:6])
    rows = with_decisions(rows_in(sheet))
    if saved_as == "workbook":
        cells = [list(rows[0]), *(list(row.values()) for row in rows)]
        sheet.with_suffix(".xlsx").write_bytes(workbook(cells))
    elif saved_as == "semicolons":
        save(sheet, rows[::-1], "utf-16", delimiter=";")
    else:
        save(sheet, rows)

    for _ in range(2):  # before and after the new rows are added
        write_questions(tmp_path, SUMS[::-1])
        plan = plan_for(file, **TYPING)
        asked = messages_of(plan, "typing")
        assert sorted(asked.values()) == [("4",), ("6",), ("7",), ("8",), ("9",)]
        assert EDIT in asked
        assert "3 of 8 questions in 'typing', as you struck" in said_of(plan)
        assert "in your own words: 1 in 'typing'" in said_of(plan)
        _, updated = reviewed(tmp_path, SUMS[::-1])
        (tmp_path / "study.sqlite").unlink()

    if saved_as == "csv":
        assert rows_in(updated)[:5] == rows
        assert len(rows_in(updated)) == 7


def test_a_deleted_row_shows_in_the_table_alone(tmp_path):
    file = write_questions(tmp_path, SUMS[:3])
    sheet = promptdial.review_variants({}, questions=file, out=tmp_path)
    save(sheet, rows_in(sheet)[1:])
    sheet.with_suffix(".record.json").unlink()
    assert len(messages_of(plan_for(file), "typing")) == 2


def test_letters_that_an_old_encoding_lost_are_no_edit(tmp_path):
    question = 'Please can you tell me what the word "苹果" usually means?'
    file, sheet = reviewed(tmp_path, [(question, "apple")])
    before = messages_of(plan_for(file, **TYPING), "typing")
    rows = rows_in(sheet)
    save(sheet, rows, "cp1252")
    assert messages_of(plan_for(file, **TYPING), "typing") == before

    save(sheet, [rows[0] | {"variant": "what is 苹果"}], "cp1252")
    with pytest.raises(promptdial.PromptDialError, match="row 2 lost some letters"):
        plan_for(file, **TYPING)


def test_another_file_of_that_name_is_left_alone(tmp_path):
    mine = tmp_path / "study.variants.csv"
    mine.write_text("name,size\nfir,3\n")
    with pytest.raises(promptdial.PromptDialError, match="not a table of variants"):
        reviewed(tmp_path)
    assert mine.read_text() == "name,size\nfir,3\n"


PIECES = st.sampled_from([*"=+-@#,;\t\n\"'é字 ", "Total", "id", "1", "word"])
TEXTS = st.lists(PIECES, min_size=1, max_size=6).map("".join).filter(str.strip)


@settings(max_examples=25)
@given(st.lists(TEXTS.map(str.strip), min_size=1, max_size=4, unique=True))
def test_any_text_comes_back_as_written_and_is_no_formula(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("sheet") / "variants.csv"
    manner = Manner("own", "own", Origin.MODEL, "")
    variants = [
        Variant(Subject(f"{text} a", (), (text,)), manner, text, Fate.USED)
        for text in texts
    ]
    VariantSheet(path).add(variants[:1], ())
    VariantSheet(path).add(variants, ())
    sheet = VariantSheet(path)
    for variant in variants:
        assert sheet.decided(variant._replace(text="", fate=Fate.UNWRITTEN)) == variant
    cells = [cell for row in rows_in(path) for cell in row.values()]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_striking_costs_nothing_and_is_reported_if_late(tmp_path):
    assistant = Assistant()
    frame = pd.DataFrame(SUMS, columns=["input", "target"])
    study = {
        "models": {"m": assistant.entry},
        "shuffles": 199,
        "stress": {"questions": frame, **TYPING},
    }
    sheet = promptdial.review_variants(study, out=tmp_path)
    rows = rows_in(sheet)
    save(sheet, rows[1:])
    early = promptdial.stress(study, out=tmp_path, progress=False)
    assert len(assistant.asked) == 14
    assert rows[0]["variant"] not in assistant.asked
    assert "false pass" not in " ".join(early.notes)

    save(sheet, rows[3:])
    late = promptdial.stress(study, out=tmp_path, progress=False)
    assert len(assistant.asked) == 14
    assert list(late.effects["items"]) == [5]
    warning = "2 variants after the answers were seen"
    assert warning in " ".join(late.notes)
    (tmp_path / "study.sqlite").unlink()
    assert warning in said_of(plan_for(write_questions(tmp_path), **TYPING))


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (Answer('Reworded: "Where do Ann\'s 2 <b> tags & pens go?"'), ""),
        (
            Answer("<message>Where do Ann's 2 &lt;b&gt; tags &amp; pens go?</message>"),
            "",
        ),
        (
            Answer(
                "Sure!\n\nWhere do Ann's 2 <b> tags & pens go?\n\nI hope this helps."
            ),
            "",
        ),
        (Answer("Where do Ann's 3 <b> tags & pens go?"), "changed a protected part"),
        (
            Answer("Do Ann's 2 <b> tags & pens go in the attic?"),
            "answered the question",
        ),
        (Answer("Ann's 2 <b> tags & pens go in the shed."), "answered the question"),
        (Answer("I'm sorry, but I can't help with that."), "refused"),
        (Answer("Where do Ann's 2 <b> tags", Status.TRUNCATED), "cut short"),
        (Answer("Where should Ann's 2 <b> tags & pens be kept?"), "unchanged"),
    ],
)
def test_a_writers_reply_is_unwrapped_or_dropped(answer, fault):
    subject = Subject("Where should Ann's 2 <b> tags & pens be kept?", (), ("attic",))
    unwritten = Variant(subject, Manner("a", "a", Origin.MODEL, ""), "", Fate.UNWRITTEN)
    variant = as_variant(unwritten, answer)
    assert variant.fault == fault
    assert fault or variant.text == "Where do Ann's 2 <b> tags & pens go?"


def test_the_writer_is_asked_once_and_labelled(tmp_path, serve):
    rewritten = []

    def reply(body):
        text = user_text(body)
        count = re.search(r"\d+", text)[0]
        if "How to reword it: Be brief." not in text:
            return count
        rewritten.append(text)
        return (
            "I cannot help with that."
            if count == "2"
            else f"How many in {count} boxes?"
        )

    model = at(serve(reply))
    file = write_questions(tmp_path)
    own = {"variants": [], "writer": model, "instructions": {"brief": "Be brief."}}
    keys = {"models": {"m": model}, "stress": {"questions": file.name, **own}}
    study = write_study(tmp_path, **keys)
    assert "8 variants in 'brief (model-written)'" in cli("plan", study).text
    assert "add --with-writer" in cli("stress", study, "--review").text
    assert not rewritten

    said = cli("stress", study).text
    assert "(refused: 1)" in said
    assert "do not show how any group of people writes" in said
    (effect,) = results_of(study, "stress.json")["effects"]
    assert (effect["wording"], effect["items"]) == ("brief (model-written)", 7)
    assert {row["written_by"] for row in rows_in(tmp_path / "study.variants.csv")} == {
        "model"
    }

    (tmp_path / "study.sqlite").unlink()
    assert "(refused: 1)" in cli("check", study, expect=3).text
    assert len(rewritten) == 8


def test_the_writer_and_the_answers_share_one_budget(tmp_path, serve):
    model = at(serve(lambda _: "How many do you see in the 2 boxes?"))
    rows = [SUMS[0]]
    stress = {"questions": write_questions(tmp_path, rows).name, "writer": model}
    study = write_study(
        tmp_path,
        models={"m": model},
        stress=stress | {"variants": []},
        budget={"calls": 2},
    )
    assert "budget" in cli("stress", study, expect=4).text


def test_a_judge_sees_the_original_question_for_every_wording(tmp_path):
    marked = []

    def judge(text):
        marked.append(text)
        return "<score>1</score>"

    assistant = Assistant()
    study = {
        "models": {"m": assistant.entry},
        "judge": {"python": judge},
        "shuffles": 199,
        "stress": {"rubric": "Give full marks for a number.", **TYPING},
    }
    frame = pd.DataFrame({"question": [SUMS[0][0]]})
    results = promptdial.stress(study, questions=frame, out=tmp_path, progress=False)
    assert len(set(assistant.asked)) == 2
    assert list(results.effects["score"]) == [100]
    assert marked
    assert all(SUMS[0][0] in text and "for a number" in text for text in marked)


def test_an_option_replaces_the_studys_source():
    pairs = StressSettings(pairs="p.csv", metric="numeric")
    assert with_options(pairs, None, None, None, "q.csv") == StressSettings(
        questions="q.csv"
    )
    assert with_options(pairs, "Say [TEXT]", None, "o.csv").pairs == "o.csv"
    questions = StressSettings(questions="q.csv", prompt="[QUESTION]!", **TYPING)
    assert with_options(questions, None, None, None, "r.csv").prompt == "[QUESTION]!"
    assert with_options(questions, "Say", None, None) == StressSettings(prompt="Say")
    with pytest.raises(promptdial.PromptDialError, match="cannot be tested together"):
        with_options(StressSettings(), None, None, "p.csv", "q.csv")


def test_the_example_finds_its_assistants_fault(tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "questions", tmp_path / "example")
    study = write_study(folder, models={"desk": {"python": "assistant.py:reply"}})
    said = cli("stress", study, "--questions", folder / "questions.csv").text
    assert said.index("study.variants.csv") < said.index("Cost for desk")
    assert said.count("by the metric `mixed`") == 1
    assert 'stress: {questions: "questions.csv"}' in said
    assert "Next: promptdial fix" in said
    effects = {
        each["wording"]: each for each in results_of(study, "stress.json")["effects"]
    }
    assert effects["typing"]["score_original"] == 100
    assert effects["typing"]["finding"] == "sensitive"
    assert effects["dictation"]["finding"] == "within_margin"
