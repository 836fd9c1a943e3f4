"""`fix` on a study of wordings, through a function that stands for an assistant."""

import json
import re
from collections import defaultdict

import pytest
from scripted import system_text, user_text
from studies import answers_stored, at, cli, results_of, write_csv, write_study

import promptdial
from promptdial.core.errors import PromptDialError
from promptdial.core.progress import Progress

WORDINGS = ("plain", "slips", "texting")
KIND = {"kind": {"system": "kind"}}


def pairs_in(folder, items):
    """Each request gives its wording and its number, and the answer is 1000 more."""
    rows = [
        (*(f"{wording} sum {number}" for wording in WORDINGS), 1000 + number)
        for number in range(items)
    ]
    return str(write_csv(folder / "pairs.csv", [(*WORDINGS, "answer"), *rows]))


def asked_in(text):
    wording, number = re.search(r"(\w+) sum (\d+)", text).groups()
    return wording, int(number)


def usual(wording, number):
    """Two in three requests with slips fail."""
    return wording != "slips" or number % 3 == 0


def assistant(**by_system_prompt):
    """With each system prompt, a rule says whether a request is answered rightly."""

    def reply(messages):
        is_right = by_system_prompt.get(messages[0]["content"], usual)
        wording, number = asked_in(messages[-1]["content"])
        return str(1000 + number if is_right(wording, number) else number)

    return reply


def always(wording, number):
    return True


def fix(folder, reply, remedies=KIND, items=30, aim="auto", **keys):
    study = {
        "stress": {"pairs": pairs_in(folder, items)},
        "models": {"m": reply},
        "remedies": remedies,
        "shuffles": 199,
    }
    return promptdial.fix(study | keys, aim=aim, out=folder / "out", progress=False)


def json_of(folder):
    (path,) = (folder / "out").rglob("fix.json")
    return json.loads(path.read_text())


def test_it_takes_the_remedy_that_lifts_and_says_what_to_deploy(tmp_path):
    reply = assistant(kind=always, level=lambda _, number: number % 3 == 0)
    remedies = {"level": {"system": "level"}, "idle": {"append": "Thanks."}} | KIND
    results = fix(tmp_path, reply, remedies, items=60)
    assert (results.chosen, results.confirmed) == ("kind", True)
    assert results.headline.startswith(
        "A fix is confirmed: deploy 'kind', a new system"
    )
    assert "is ruled out for every wording" in " ".join(results.notes)
    assert "people" not in results._repr_html_()

    found = json_of(tmp_path)
    assert found["goal"]["wordings"] == ["slips"]
    assert found["deploy"][0]["text"] == "kind"
    assert {"plain", "texting"} <= set(found["tried"]["level"]["worse_off"])
    assert found["held_out"]["items"] == 30
    assert found["held_out"]["after"]["gap"] == 0


def test_few_items_do_not_rule_harm_out(tmp_path):
    results = fix(tmp_path, assistant(kind=always))
    assert results.confirmed
    assert json_of(tmp_path)["loss_not_ruled_out"] == ["plain", "texting"]


@pytest.mark.parametrize("victim", ["plain", "texting"])
def test_it_sacrifices_no_other_wording(tmp_path, victim):
    reply = assistant(kind=lambda wording, number: wording != victim or number % 10)
    results = fix(tmp_path, reply, items=60)
    assert not results.confirmed
    assert f"'{victim}' worse off" in " ".join([results.headline, *results.notes])


def test_lifting_every_wording_alike_narrows_nothing(tmp_path):
    def reply(messages):
        wording, number = asked_in(messages[-1]["content"])
        fails = number % 4 == 1 and len(messages) == 1
        fails |= wording == "slips" and number % 2 == 0
        return str(number if fails else 1000 + number)

    assert fix(tmp_path, reply).headline.startswith("No fix found")


def test_a_constant_answer_to_the_losing_wording_is_no_fix(tmp_path):
    def reply(messages):
        wording, number = asked_in(messages[-1]["content"])
        if wording == "plain":
            return "yes" if number % 5 else "no"
        return "yes" if len(messages) > 1 else "What?"

    rows = [
        (f"plain sum {n}", f"slips sum {n}", "yes" if n % 5 else "no")
        for n in range(40)
    ]
    pairs = write_csv(tmp_path / "labels.csv", [("plain", "slips", "answer"), *rows])
    stress = {"pairs": str(pairs), "labels": ["yes", "no"]}
    results = fix(tmp_path, reply, stress=stress)
    assert not results.confirmed
    assert json_of(tmp_path)["tried"]["kind"]["flaw"] == "useless"


def test_answers_that_the_judge_leaves_unmarked_are_no_gain(tmp_path):
    def reply(messages):
        wording, number = asked_in(messages[-1]["content"])
        if usual(wording, number):
            return f"good {number}"
        return f"odd {number}" if len(messages) > 1 else f"bad {number}"

    def judge(text):
        if "odd " in text:
            return "I cannot say."
        return f"<score>{0 if 'bad ' in text else 1}</score>"

    stress = {"pairs": pairs_in(tmp_path, 20), "metric": "judge"}
    results = fix(tmp_path, reply, items=20, stress=stress, judge=judge)
    assert not results.confirmed
    assert json_of(tmp_path)["tried"]["kind"]["flaw"] == "judge_failed"


def test_a_gain_that_is_bought_with_turns_is_no_fix(tmp_path):
    def reply(messages):
        said = [turn["content"] for turn in messages if turn["role"] == "user"]
        number = int(re.search(r"\d+", said[0])[0])
        if said[0].startswith("Please") or len(said) > 1:
            return str(1000 + number)
        if messages[0]["role"] == "system":
            return "Could you tell me which sum you mean?"
        return str(number)

    rows = [("text", "answer"), *((f"sum {n}", 1000 + n) for n in range(20))]
    task = {
        "name": "sums",
        "ask": "Do [TEXT].",
        "data": str(write_csv(tmp_path / "sums.csv", rows)),
        "metric": "numeric",
        "follow_up": "The usual one.",
    }
    stress = {"prompt": "Please do [TEXT].", "variants": ["lower_case"]}
    results = fix(tmp_path, reply, stress=stress, tasks=[task])
    assert not results.confirmed
    assert json_of(tmp_path)["tried"]["kind"]["flaw"] == "more_turns"


def test_the_writer_sees_each_requests_own_words_and_nothing_else(tmp_path):
    seen = []

    def writer(messages):
        seen.append(messages[1]["content"])
        return f"plain sum {asked_in(seen[-1])[1]} [W1]"

    def reply(text):
        assert "W0" not in text
        return assistant()([{"content": text}])

    models = {"m": reply, "writer": writer}
    results = fix(tmp_path, reply, {"tidy": {"rewrite": "writer"}}, 30, models=models)
    assert results.confirmed
    assert sorted(seen) == sorted(
        f"{wording} sum {number}" for wording in WORDINGS for number in range(30)
    )
    cost = {arm: json_of(tmp_path)["held_out"][arm] for arm in ("before", "after")}
    tokens = {arm: cost[arm]["cost_per_1000"]["tokens"] for arm in cost}
    assert tokens["after"] > 2 * tokens["before"]


def test_rewrites_that_fail_for_one_wording_confirm_nothing(tmp_path):
    def writer(messages):
        wording, number = asked_in(messages[1]["content"])
        if wording == "texting" and number % 3 == 0:
            raise ValueError("no")
        return f"plain sum {number}"

    models = {"m": assistant(), "writer": writer}
    results = fix(tmp_path, None, {"tidy": {"rewrite": "writer"}}, 30, models=models)
    assert not results.confirmed
    assert json_of(tmp_path)["tried"]["tidy"]["flaw"] == "untried"


def test_a_plain_function_gets_a_default_that_can_reach_it(tmp_path):
    def reply(text):
        wording, number = asked_in(text)
        is_right = "slips of typing" in text or usual(wording, number)
        return str(1000 + number if is_right else number)

    results = fix(tmp_path, reply, remedies={})
    assert (results.chosen, results.confirmed) == ("format line", True)


def test_it_mends_the_users_own_questions(tmp_path):
    def question(number):
        return f"Could you please tell me what the sum of {number} and 1000 is?"

    def reply(messages):
        text = messages[-1]["content"]
        number = int(re.search(r"\d+", text)[0])
        if messages[0]["content"].startswith("Rewrite"):
            return question(number)
        return str(1000 + number if text == question(number) else number)

    rows = [("question", "answer"), *((question(n), 1000 + n) for n in range(11, 31))]
    questions = str(write_csv(tmp_path / "questions.csv", rows))
    stress = {"questions": questions, "variants": ["texting"]}
    results = fix(tmp_path, reply, remedies={}, stress=stress)
    assert (results.chosen, results.confirmed) == ("rewrite", True)
    assert "people" not in results.headline


def test_the_halves_last_and_a_second_test_is_warned_of(tmp_path):
    numbers = defaultdict(set)

    def reply(messages):
        numbers[messages[0]["content"]].add(asked_in(messages[-1]["content"])[1])
        return assistant(kind=always, kinder=always)(messages)

    fix(tmp_path, reply, KIND | {"idle": {"system": "idle"}}, items=20)
    remedies = {"kinder": {"system": "kinder"}, "idle": {"system": "idler"}}
    results = fix(tmp_path, reply, remedies)
    # A remedy that is not chosen is asked only on the first half.
    assert len(numbers["idler"]) == 15
    assert {number for number in numbers["idler"] if number < 20} == numbers["idle"]
    assert "held-out items have now tested 2 remedies" in " ".join(results.notes)


def test_spread_lifts_a_standard_that_scores_lower(tmp_path):
    def reply(messages):
        wording, number = asked_in(messages[-1]["content"])
        is_right = len(messages) > 1 or wording != "plain" or number % 3 == 0
        return str(1000 + number if is_right else number)

    assert "no wording clearly loses" in fix(tmp_path, reply).headline
    assert fix(tmp_path, reply, aim="spread").confirmed
    assert json_of(tmp_path)["goal"]["wordings"] == ["plain"]


def test_too_few_items_are_refused(tmp_path):
    with pytest.raises(PromptDialError, match="needs 10 distinct items"):
        fix(tmp_path, assistant(), items=9)


def served_study(folder, server, **keys):
    stress = {"pairs": pairs_in(folder, 20)}
    models = {"m": at(server, price={"input": 1, "output": 1})}
    return write_study(folder, stress=stress, models=models, **keys)


def rewriting_model(body):
    wording, number = asked_in(user_text(body))
    if (system_text(body) or "").startswith("Rewrite"):
        return f"plain sum {number} please"
    return str(1000 + number if usual(wording, number) else number)


def test_the_whole_cost_is_asked_once_before_any_call(tmp_path, serve, monkeypatch):
    server = serve(rewriting_model)
    questions = []

    def confirm(_, question):
        questions.append((question, len(server.bodies)))
        return True

    monkeypatch.setattr(Progress, "confirm", confirm)
    study = served_study(tmp_path, server, remedies={"tidy": {"rewrite": "m"}})
    assert promptdial.fix(study, progress=False).confirmed
    # Each of 60 requests: as it is, to the writer, and as rewritten.
    ((question, sent),) = questions
    assert question.startswith("Make up to 180 calls, costing")
    assert (sent, len(server.bodies)) == (0, 180)

    said = cli("fix", study).text
    assert len(server.bodies) == 180
    assert "Rewrite the user's message in standard English" in said
    assert "people" not in said


def test_no_loss_in_the_answers_of_stress_costs_no_call(tmp_path, serve):
    server = serve(lambda body: str(1000 + asked_in(user_text(body))[1]))
    study = served_study(tmp_path, server)
    cli("stress", study)
    said = cli("fix", study).text
    assert "no wording clearly loses on the first 10 items" in said
    assert "Next: run `check`" in said
    assert answers_stored(study) == 60
    assert results_of(study, "fix.json")["confirmed"] is False


def test_advice_to_run_it_again_keeps_the_model_and_the_aim(tmp_path):
    study = {
        "stress": {"pairs": pairs_in(tmp_path, 12)},
        "models": {"first": assistant(), "the other": assistant()},
        "remedies": KIND,
        "shuffles": 199,
    }
    promptdial.fix(study, model="the other", aim="gap", out=tmp_path, progress=False)

    page = json.loads((tmp_path / "fix.json").read_text())
    assert "run `fix --model 'the other' --aim gap` again" in page["next_step"]
