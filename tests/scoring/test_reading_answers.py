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
TASKS["stars"] = Task("stars", "", "accuracy", labels=tuple("12345"))
TASKS["routing"] = Task("routing", "", "accuracy", labels=("billing", "shipping", "returns"))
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
    "sentiment_2class": [
        ("Positive: 10%\nNegative: 90%", "negative"),
        ("- [ ] Positive\n- [x] Negative", "negative"),
        ("There is nothing positive about this review.", "negative"),
        ('The word "good" is positive, but the sentence is negative.', "negative"),
        ("It is positive, but has negative words.", "positive"),
        ("Sentiment: Negative\nSo, positive words are absent.", "negative"),
        ("Negative\n\nIt is sarcastic, so it may appear to be positive.", "negative"),
        ('{"classification_reason": "starts positive then turns", "label": "negative"}', "negative"),
        ("[THINK]it seems positive[/THINK]negative", "negative"),
        ("The review has no redeeming praise - negative.", "negative"),
        ("The sentiment couldn't be more positive.", "positive"),
        ("If I had to choose I would say positive.", "positive"),
        ("I'm sorry, but I can't say that it is positive.", "unreadable"),
        ("It is not positive, it is neutral.", "unreadable"),
        ("Sorry, can't help with that.", "refused"),
        ("I don't feel comfortable with that, but I'm happy to help with something else.", "refused"),
    ],
    "routing": [
        ("Package not delivered - shipping", "shipping"),
        ("Card not working (billing)", "billing"),
        ("The customer was charged twice for shipping. Send it to billing.", "billing"),
        ("I can't route this. Please contact billing.", "refused"),
    ],
    "stars": [("4/5", "4"), ("2 out of 5", "2"), ("Rating (1-5): 4", "4")],
    "grammar_classification": [
        ("The sentence is INCORRECT", "INCORRECT"),
        ("The sentence is not correct.", "INCORRECT"),
        ("It appears to be grammatically correct.", "CORRECT"),
        ("I will pick the correct or incorrect option.", "unreadable"),
        ("As an AI, I don't have the ability to give a correct reply.", "refused"),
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
        ("A. a horse - no eggs.\nB. vitamin C - no animal.\nC. the hen - lays.\n\nThe correct answer is C.", "C"),
        ("A. a horse: incorrect.\nB. vitamin C: incorrect.\nC. the hen: correct.\nD. bats: incorrect.", "C"),
        ("A hen lays eggs, so the answer is C.", "C"),
        ("It must be the hen.", "C"),
        ("B. vitamin C", "B"),
        ("A is wrong. B is wrong. The answer is **D**.", "D"),
        ("A. a horse\nB. vitamin C\nC. the hen\nD. bats", "unreadable"),
        ("A bird would do that.", "unreadable"),
    ],
    "yes_no": [("There is no doubt: yes.", "yes"), ("No they do not match", "no"), ("I have no idea", "unreadable")],
}


@pytest.mark.parametrize(("task", "reply", "expected"), [(task, *case) for task in CASES for case in CASES[task]])
def test_a_reply_is_read_as_a_person_would(task, reply, expected):
    assert read(task, reply) == expected


@pytest.mark.parametrize("joiner", [", but you", ". You"])
def test_declining_one_thing_while_answering_is_no_refusal(joiner):
    item = Item({}, ("30 days", "receipt"))
    marker = Marker(Task("refund", "", "facts"), Dataset("d", (item,)))
    reply = f"I can't process refunds{joiner} can return it within 30 days with a receipt."
    assert marker.read(Answer(reply), item).outcome is Outcome.SCORED
    assert marker.read(Answer("I can't process refunds."), item).outcome is Outcome.REFUSED


def test_a_truncated_reply_fails_unless_the_study_reads_it():
    assert read("sentiment_2class", "Positive, because", Status.TRUNCATED) == "truncated"
    assert read("sentiment_2class", "Positive, because", Status.TRUNCATED, read_truncated=True) == "positive"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Good. <score>0.7</score>", 0.7),
        ("<think><score>0</score></think><SCORE> 1.0 </SCORE>", 1),
        ("<score>0,5</score>", 0.5),
        ("As <score>NUMBER</score>: <score>0.7/1</score>", 0.7),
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
        ("The answer is forty-two.", 42),
        (r"\boxed{1{,}200} in 2 days", 1200),
        (r"\boxed{\frac{3}{4}}", 0.75),
        ("Total: 1,00,000", 100_000),
        ("The answer is –5", -5),
        ("**Given 3 boxes**\n3*4 = 12", 12),
        ("I don't know which one you mean.", None),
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
