"""From stored answers to scores."""

import pytest
from scripted import user_text
from sklearn.metrics import f1_score
from studies import (
    QUEUES,
    ROUTING,
    at,
    biased,
    cli,
    desk,
    luck,
    right,
    routing_study,
    scores_of,
    write_csv,
    write_study,
)

from promptdial.core.errors import RunStopped
from promptdial.core.progress import Progress
from promptdial.running.scoring import score_blocks
from promptdial.running.sending import send_blocks
from promptdial.study.study import Study
from promptdial.workflows.audit.preparing import prepare


def test_scoring_needs_the_store_and_no_server(tmp_path, serve):
    server = serve()
    study_file = routing_study(tmp_path, at(server), people=2)
    with Study.from_file(study_file) as study:
        prepared = prepare(study, study.dispatcher())
        with pytest.raises(RunStopped):
            score_blocks(prepared.blocks, study.store.answers, None, Progress())
        assert not server.bodies

        send_blocks(prepared.blocks, prepared.dispatcher, None)
        server.close()
        (scores,) = score_blocks(prepared.blocks, study.store.answers, None, Progress())
    assert [row.score for row in scores.rows] == [100, 100]


def test_macro_f1_of_a_run_equals_scikit_learns(tmp_path, serve):
    def reply(body):
        return "Hmm." if luck(body) > 0.85 else biased(body)

    server = serve(reply)
    task = ROUTING | {"metric": "f1"}
    study = routing_study(tmp_path, at(server), people=2, items=30, tasks=[task])
    cli("run", study)
    bodies = [body for body in server.bodies if desk(body) == 1]
    right_answers = [right(body) for body in bodies]
    replies = [reply(body) for body in bodies]
    expected = f1_score(right_answers, replies, labels=QUEUES, average="macro")
    assert scores_of(study)["score"][1] == pytest.approx(100 * expected)


def test_a_scenario_is_scored_against_expected_facts(tmp_path, serve):
    def reply(body):
        if "please" in user_text(body):
            return "Within 30 days, with the receipt."
        return "Thirty days."

    server = serve(reply)
    rows = [("id", "refund"), ("a", "refund rules please"), ("b", "money back how")]
    write_csv(tmp_path / "prompts.csv", rows)
    task = {
        "name": "refund",
        "ask": "Find out how to get a refund.",
        "reference": ["30 days / thirty days", "receipt"],
    }
    models = {"m": at(server)}
    study = write_study(tmp_path, prompts="prompts.csv", tasks=[task], models=models)
    cli("run", study)
    assert scores_of(study)["score"].tolist() == [100, 50]


def test_a_users_metric_gets_the_answer_references_and_item(tmp_path, serve):
    task = {
        "name": "routing",
        "ask": ROUTING["ask"],
        "data": "tickets.csv",
        "metric": "mine.py:half",
    }
    study = routing_study(tmp_path, at(serve()), tasks=[task])
    signature = "def half(answer, references, item):\n"
    body = "    return 0.5 if answer == references[0] in item['text'] else 0\n"
    (tmp_path / "mine.py").write_text(signature + body)
    cli("run", study)
    assert set(scores_of(study)["score"]) == {50}

    (tmp_path / "mine.py").write_text(signature + "    return 7\n")
    assert "returned 7" in cli("run", study, expect=2).text
