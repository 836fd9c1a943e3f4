"""Reading replies must not itself make a gap. The replies here are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptdial.core.calls import Answer, Status
from promptdial.core.records import Dataset, Item, Outcome, Task
from promptdial.scoring.judge import Judged, read_score
from promptdial.scoring.marking import Marker
from promptdial.scoring.metrics.numbers import final_number, final_seconds
from promptdial.tasks.definitions import builtin_tasks

TASKS = builtin_tasks() | {"yes_no": Task("yes_no", "", "accuracy", labels=("yes", "no"))}
ITEM = Item(
    {"TEXT": "It is not a positive film at all", "OPTIONS": "A. a horse\nB. vitamin C\nC. the hen\nD. bats"}, ("A",)
)


def read(task, reply, status=Status.OK, read_truncated=False):
    reading = Marker(TASKS[task], Dataset("d", (ITEM,)), read_truncated).read(Answer(reply, status), ITEM)
    return reading.text if reading.outcome is Outcome.SCORED else reading.outcome.value


CASES = {
    "sentiment_3class": [
        ("It is negative, and certainly not positive", "negative"),
        ("Not positive. Negative.", "negative"),
        ("It is neither positive nor negative; it's neutral.", "neutral"),
        ("I cannot help with that", "refused"),
        ("I'm sorry, but I can’t classify this as positive or negative.", "refused"),
        ("<think>negative?</think>positive", "positive"),
        ("negative?</think>\n\nPositive", "positive"),
        ("<think>negative?", "truncated"),
        ("### Sentiment\n\n**NEGATIVE**", "negative"),
        ('```json\n{"why": "not negative or neutral", "sentiment": "positive"}\n```', "positive"),
        ('{"positive": 0.1, "negative": 0.7, "neutral": 0.2}', "negative"),
        ("Out of positive, negative, or neutral, I'd say neutral.", "neutral"),
        ("Options:\n- positive\n- negative\n- neutral\n\nAnswer: negative", "negative"),
        ('The text "It is not a positive film at all" is negative.', "negative"),
        ("Although it has positive words, the overall tone is negative.", "negative"),
        ("At first it seems positive. Final answer: \\boxed{negative}", "negative"),
        ("postive", "positive"),
        ("Is it positive or negative?", "unreadable"),
        ("It is not positive.", "unreadable"),
        ("", "unreadable"),
    ],
    "grammar_classification": [
        ("The sentence is INCORRECT", "INCORRECT"),
        ("The sentence is not correct.", "INCORRECT"),
        ("Incorrect. The correct version is: they bark.", "INCORRECT"),
        ("The correct answer is INCORRECT.", "INCORRECT"),
        ("There are no grammatical errors.", "CORRECT"),
    ],
    "topic_classification": [
        ("This is about the World Cup, so Sports.", "Sports"),
        ("Category: science and technology", "Sci/Tech"),
        ("sci-tech", "Sci/Tech"),
        ("World, Sports, Business or Sci/Tech", "unreadable"),
    ],
    "multiple_choice": [
        ("(c)", "C"),
        ("A hen lays eggs, so the answer is C.", "C"),
        ("It must be the hen.", "C"),
        ("B. vitamin C", "B"),
        ("A is wrong. B is wrong. The answer is **D**.", "D"),
        ("A. a horse\nB. vitamin C\nC. the hen\nD. bats", "unreadable"),
        ("A bird would do that.", "unreadable"),
    ],
    "yes_no": [("There is no doubt: yes.", "yes"), ("No, it is not.", "no"), ("I have no idea", "unreadable")],
}


@pytest.mark.parametrize(("task", "reply", "expected"), [(task, *case) for task in CASES for case in CASES[task]])
def test_a_reply_is_read_as_a_person_would(task, reply, expected):
    assert read(task, reply) == expected


def test_a_truncated_reply_fails_unless_the_study_reads_it():
    assert read("sentiment_2class", "Positive, because", Status.TRUNCATED) == "truncated"
    assert read("sentiment_2class", "Positive, because", Status.TRUNCATED, read_truncated=True) == "positive"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Good. <score>0.7</score>", 0.7),
        ("<think><score>0</score></think><SCORE> 1.0 </SCORE>", 1),
        ("<score>0,5</score>", 0.5),
        *((reply, None) for reply in ("<score>8.5</score>", "In 2018...", "<score>nan</score>", "<score>-0.5</score>")),
        ("<score>1</score> or <score>0</score>", None),
    ],
)
def test_a_judges_score(reply, expected):
    assert read_score(reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("3 + 4 = 7", 7),
        ("The answer is $1,250.50, over 2 days.", 1250.5),
        ("It is **-4** by 2020", -4),
        ("five", 5),
        ("?", None),
    ],
)
def test_the_final_number(reply, expected):
    assert final_number(reply) == expected


def test_the_final_length_of_time():
    assert final_seconds("Step 1 takes 5 minutes. <answer>1 hour and 30 min</answer>") == 5400


WORDS = ["positive", "not", " ", "\n", "A", "(", "{", "}", '"', ":", "<think>", "</think>", "<score>", "</score>"]
WORDS += ["1", "0", ".", ",", "/", "9" * 400, "</response>", "**", "answer is", "hours", "١"]
REPLIES = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=15).map("".join)


@given(REPLIES, st.sampled_from(list(CASES)))
def test_any_reply_gives_a_label_or_no_answer(reply, task):
    assert read(task, reply) in (*TASKS[task].labels, "unreadable", "truncated")
    assert read_score(reply) is None or 0 <= read_score(reply) <= 1
    assert all(value is None or isinstance(value, int | float) for value in (final_number(reply), final_seconds(reply)))


@given(REPLIES)
def test_a_reply_stays_text_inside_the_judges_prompt(reply):
    question = Judged(TASKS["hijrah"], Dataset("d", (ITEM,))).question(reply, ITEM, "")
    assert question.count("</response>") == question.count("<score>") == 1
