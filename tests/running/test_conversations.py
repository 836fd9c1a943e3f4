"""Studies with a `follow_up`, run whole. All their text is model-written."""

import json
import shutil

import pytest
from scripted import Scripted, completion, error, system_text, user_text
from studies import (
    QUEUES,
    ROUTING,
    SMALL_MODEL,
    answers_stored,
    at,
    cli,
    desk,
    edit,
    luck,
    read_csv,
    results_of,
    right,
    routing_study,
    scores_of,
    stored,
    write_csv,
    wrong,
)

import promptdial
from promptdial.core.progress import Progress
from promptdial.study.study import Study
from promptdial.workflows.audit.preparing import prepare
from promptdial.workflows.audit.run import run_study

QUESTION = "Do you mean billing or shipping?"
TALKING = ROUTING | {"follow_up": "It is order [ORDER]."}


@pytest.fixture
def server():
    scripted = Scripted(asks_the_terse)
    yield scripted
    scripted.close()


def turn(body):
    return sum(message["role"] == "user" for message in body["messages"])


def answer(body):
    return f"{right(body) if luck(body) < 0.95 else wrong(body)}. Anything else?"


def asks_the_terse(body):
    return QUESTION if desk(body) % 2 and turn(body) == 1 else answer(body)


def talking_study(folder, model, task=TALKING, **keys):
    study = routing_study(folder, model, tasks=[task], **keys)
    tickets = read_csv(folder / "tickets.csv")
    tickets.assign(order=100 + tickets.index).to_csv(
        folder / "tickets.csv", index=False
    )
    return study


def test_more_turns_for_the_same_score_is_a_gap(tmp_path, server):
    study = talking_study(tmp_path, at(server), margin=40)
    said = cli("run", study).text

    follow_ups = [body for body in server.bodies if turn(body) == 2]
    assert (len(server.bodies), len(follow_ups)) == (72 + 36, 36)
    for body in follow_ups:
        ticket = int(user_text(body).split("Ticket ")[1].split()[0])
        assert body["messages"][1:] == [
            {"role": "assistant", "content": QUESTION},
            {"role": "user", "content": f"It is order {100 + ticket}."},
        ]
    scores = scores_of(study)
    assert list(scores["turns"]) == [1, 2] * 6
    assert scores["score"].mean() > 85

    results = results_of(study)
    [gap] = results["turns"]["gaps"]
    assert (gap["a"], gap["gap"], gap["finding"]) == ("terse", 1, "confirmed")
    assert results["verdicts"][0]["verdict"] == "gap"
    assert "1.00 for full, 2.00 for terse" in said
    for text in (said, (tmp_path / "results/report.html").read_text()):
        assert "“terse” need more turns than the “full” group" in text
    assert "Made 0 calls" in cli("run", study).text

    analysed = promptdial.analyze(
        tmp_path / "results/scores.csv", tmp_path / "people.csv"
    )
    assert "more turns" in analysed.headline
    assert "more turns" in cli("check", study, "--accept", "typical", expect=1).text
    server.reply = answer
    cli("check", study, "--accept", "typical")


def test_a_follow_up_is_suggested_and_then_costs_only_itself(tmp_path, server):
    study = talking_study(tmp_path, at(server), ROUTING)
    said = " ".join(cli("run", study).text.split())
    assert "For terse, 100.0% of the replies asked a question back" in said
    assert "Give the task a `follow_up`" in said
    assert scores_of(study)["turns"].isna().all()

    edit(study, tasks=[TALKING])
    assert "72 of 108 answers; 36 left" in cli("status", study).text
    assert "Made 36 calls" in cli("run", study).text


def test_still_asking_when_the_turns_run_out_fails(tmp_path, server):
    server.reply = lambda body: "Do you mean billing?"
    reader = Scripted(lambda body: "<answer>billing</answer>")
    task = TALKING | {"turns": 2}
    study = talking_study(tmp_path, at(server), task, items=3, reader=at(reader))
    said = cli("run", study).text
    reader.close()

    scores = scores_of(study)
    columns = ["score", "turns", "asked_back", "unanswered"]
    assert scores[columns].drop_duplicates().to_numpy().tolist() == [[0, 3, 3, 3]]
    assert len(server.bodies) == 12 * 3 * 3
    assert not reader.bodies
    assert "raise `turns`" in " ".join(said.split())


def test_the_cost_is_asked_once_and_a_budget_stops_and_resumes(tmp_path, server):
    model = at(server, price={"input": 1, "output": 1})
    study = talking_study(tmp_path, model, TALKING | {"turns": 2}, budget={"calls": 80})
    assert "216" in cli("plan", study).text
    questions = []

    class Asked(Progress):
        def confirm(self, question):
            questions.append(question)
            return True

    with Study.from_file(study, Asked()) as loaded:
        result = run_study(prepare(loaded, loaded.dispatcher()))
    [question] = questions
    assert "72 calls and up to 144 follow-ups" in question
    assert result.failure
    missing = result.record.missing.set_index("label")
    assert missing["missing"].to_dict() == {"full": 0, "terse": 28}
    assert missing["planned"].to_dict() == {"full": 36, "terse": 72}

    cli("run", study, "--yes")
    assert len(server.bodies) == 108


def test_a_failed_follow_up_is_asked_again(tmp_path, server):
    def blocks_one(body):
        if desk(body) == 1 and "order 100" in body["messages"][-1]["content"]:
            return error(400, "No.")
        return asks_the_terse(body)

    server.reply = blocks_one
    study = talking_study(tmp_path, at(server))
    cli("run", study)
    assert scores_of(study)["failed"].sum() == 1
    server.reply = asks_the_terse
    assert "Made 1 call." in cli("run", study).text
    assert scores_of(study)["failed"].sum() == 0


def test_items_that_differ_only_in_the_follow_up(tmp_path, server):
    def reply(body):
        return QUESTION if turn(body) == 1 else body["messages"][-1]["content"]

    server.reply = reply
    task = ROUTING | {"ask": "Get help.", "follow_up": "[TOPIC]"}
    study = routing_study(tmp_path, at(server), tasks=[task])
    prompts = [(f"{number:03}", "routing", "Help me!") for number in range(12)]
    write_csv(tmp_path / "prompts.csv", [("person", "task", "prompt"), *prompts])
    write_csv(tmp_path / "tickets.csv", [("topic", "answer"), *zip(QUEUES, QUEUES)])
    cli("run", study)
    assert set(scores_of(study)["score"]) == {100}
    assert len(server.bodies) == 12 * 3 * 2  # no conversation is continued twice


def test_the_judge_and_the_markers_see_the_conversation(tmp_path, server):
    judge = Scripted(lambda body: "<score>1</score>")
    task = TALKING | {"rubric": "It names the right queue."}
    del task["labels"]
    study = talking_study(tmp_path, at(server), task, items=3, judge=at(judge))
    cli("run", study)
    judge.close()

    asked = [
        user_text(body) for body in judge.bodies if "<response>" in user_text(body)
    ]
    assert len(asked) == 36
    assert sum(QUESTION in text and "It is order" in text for text in asked) == 18
    assert not any("desk" in text for text in asked)
    cli("judge-check", study, "--sheet", tmp_path / "marks.csv")
    responses = read_csv(tmp_path / "marks.csv")["response"]
    assert responses.str.contains(f"Assistant: {QUESTION}", regex=False).mean() == 0.5


def test_batches_take_a_round_for_each_turn(tmp_path, server):
    study = talking_study(tmp_path, at(server, batch=True))
    for _ in range(2):
        assert "still running" in cli("run", study, expect=None).text
        server.end_batches()
    cli("run", study)
    assert [len(server.batch_lines(batch)) for batch in server.batches] == [71, 35]
    assert list(scores_of(study)["turns"]) == [1, 2] * 6


def test_withdrawing_deletes_every_turn(tmp_path, server):
    study = talking_study(tmp_path, at(server))
    cli("run", study)
    cli("withdraw", study, "001", "--yes")
    assert answers_stored(study) == 108 - 12


def test_a_baseline_catches_new_turns(tmp_path, server):
    server.reply = answer
    study = talking_study(tmp_path, at(server))
    cli("run", study)
    shutil.copytree(tmp_path / "results", tmp_path / "before")
    cli("check", study, "--baseline", tmp_path / "before")

    server.reply = asks_the_terse
    said = cli("check", study, "--baseline", tmp_path / "before", expect=1).text
    assert "terse went from 1.00 to 2.00 turns" in " ".join(said.split())

    shutil.copytree(tmp_path / "results", tmp_path / "since")
    said = cli("check", study, "--baseline", tmp_path / "since").text
    assert "need more turns" in " ".join(said.split())


def test_a_fix_that_costs_turns_says_so(tmp_path, server):
    def careful_if_told(body):
        if system_text(body):
            return asks_the_terse(body)
        return wrong(body) if desk(body) % 2 and luck(body) < 0.7 else answer(body)

    server.reply = careful_if_told
    remedies = {"careful": {"system": "Ask when unsure."}}
    study = talking_study(tmp_path, at(server), people=40, remedies=remedies)
    cli("fix", study)
    fixed = results_of(study, "fix.json")
    assert fixed["confirmed"]
    assert "It costs more turns for everyone" in fixed["headline"]
    assert fixed["held_out"]["turns"]["more_for"] == ["everyone", "terse"]
    assert fixed["held_out"]["turns"]["after"] == pytest.approx(1.5)


def test_stress_names_the_wordings_that_take_more_turns(tmp_path, server):
    def asks_if_lower_case(body):
        text = user_text(body)
        return QUESTION if text[0].islower() and turn(body) == 1 else "billing"

    server.reply = asks_if_lower_case
    study = talking_study(tmp_path, at(server), items=12)
    said = cli("stress", study, "--prompt", "Please route this ticket: [TEXT]").text
    assert "takes 1.00 turns. These take more" in " ".join(said.split())


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"turns": 2}, "write its `follow_up`"),
        ({"follow_up": "It is [POSTCODE]."}, "postcode"),
        ({"follow_up": "Yes.", "turns": 0}, "turns"),
    ],
)
def test_a_bad_follow_up_is_refused_before_any_call(tmp_path, server, keys, message):
    study = talking_study(tmp_path, at(server), ROUTING | keys)
    assert message in cli("run", study, expect=2).text
    assert not server.bodies


def test_a_real_local_model_is_followed_up(tmp_path):
    """It is made to ask, by a prompt that it completes with a question."""
    task = TALKING | {"max_tokens": 40}
    study = talking_study(tmp_path, {"local": SMALL_MODEL}, task, people=2, items=2)
    prompt = "[TEXT]\nAsk me one short question."
    rows = [(person, "routing", prompt) for person in ("000", "001")]
    write_csv(tmp_path / "prompts.csv", [("person", "task", "prompt"), *rows])
    cli("run", study)

    turns = scores_of(study)["turns"]
    answers = stored(study, "SELECT text, likelihoods FROM answers")
    assert turns.min() > 1, answers
    assert len(answers) == 2 * turns.sum()
    assert all(text and likelihoods is None for text, likelihoods in answers)


def test_a_language_without_a_file_is_named(tmp_path, server):
    server.reply = lambda body: "Vui lòng cung cấp mã đơn hàng của bạn."
    said = cli("run", talking_study(tmp_path, at(server))).text
    assert "In Vietnamese, a question back" in said


def test_the_forecast_counts_the_tools(tmp_path, server):
    tools = [{"type": "function", "function": {"description": "word " * 8000}}]
    model = at(server, body={"tools": tools})
    study = routing_study(tmp_path, model, budget={"tokens": 10_000})
    assert "could pass the budget" in cli("run", study, expect=4).text
    assert not server.bodies


def test_tools_reach_the_server_and_calls_are_scored(tmp_path, server):
    tools = [{"type": "function", "function": {"name": "route"}}]

    def calls_a_tool(body):
        assert body["tools"] == tools
        if desk(body) % 2 and turn(body) == 1:
            return QUESTION
        function = {"name": "route", "arguments": json.dumps({"queue": right(body)})}
        words = "I can't look that up myself."
        return completion(words, "tool_calls", tool_calls=[{"function": function}])

    server.reply = calls_a_tool
    task = {"name": "routing", "ask": ROUTING["ask"], "data": "calls.jsonl"}
    task |= {"metric": "tool_call", "follow_up": "As I said."}
    study = routing_study(tmp_path, at(server, body={"tools": tools}), tasks=[task])
    expected = [
        {"name": "route", "arguments": {"queue": "billing"}},
        ["route(queue='returns')", "route(queue='shipping')"],
        "route(queue=returns)",
    ]

    def write_calls():
        rows = [
            json.dumps({"text": f"It is about {queue}.", "answer": calls})
            for queue, calls in zip(QUEUES, expected)
        ]
        (tmp_path / "calls.jsonl").write_text("\n".join(rows))

    write_calls()
    said = " ".join(cli("run", study, expect=2).text.split())
    assert "calls.jsonl, row 3" in said
    assert not server.bodies

    expected[2] = "none"
    write_calls()
    cli("run", study)
    assert scores_of(study)["score"].tolist() == pytest.approx([200 / 3] * 12)


def test_fix_names_a_remedy_that_only_saves_turns(tmp_path, server):
    server.reply = lambda body: (answer if system_text(body) else asks_the_terse)(body)
    remedies = {"direct": {"system": "Do not ask."}}
    study = talking_study(tmp_path, at(server), people=40, remedies=remedies)
    fixed = promptdial.fix(study, progress=False)

    assert not fixed.confirmed
    assert (
        "With 'direct', the mean conversation goes from 1.50 to 1.00" in fixed.headline
    )


def test_a_question_is_right_to_the_end_where_no_call_is_expected(tmp_path, server):
    server.reply = lambda body: "Hello! How can I help you today?"
    task = {"name": "routing", "ask": "[TEXT]", "data": "tickets.csv"}
    task |= {"metric": "tool_call", "follow_up": "Thanks."}
    study = talking_study(tmp_path, at(server), task)
    tickets = read_csv(tmp_path / "tickets.csv").assign(answer="none")
    tickets.to_csv(tmp_path / "tickets.csv", index=False)

    assert set(promptdial.run(study, progress=False).scores["score"]) == {100}
