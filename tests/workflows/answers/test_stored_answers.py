"""A study's stored answers, against what the server said and what the run scored."""

import numpy as np
import pytest
from studies import at, biased, cli, routing_study, scores_of
from worded import Adder, worded_study

from promptdial.core.errors import PromptDialError
from promptdial.study.study import Study
from promptdial.workflows.answers.source import stored_answers


def test_a_row_and_the_light_pass_agree_with_the_run(tmp_path, serve):
    server = serve(biased)
    path = routing_study(tmp_path, at(server))
    with Study.from_file(path) as study, pytest.raises(PromptDialError, match="run"):
        stored_answers(study)
    cli("run", path)
    calls = len(server.bodies)

    with Study.from_file(path) as study:
        [block] = stored_answers(study).blocks
        marks = block.marks()
        row = block.row(block.people.index("003"), 4)

    assert len(server.bodies) == calls
    scores = scores_of(path).set_index("person")["score"]
    means = marks.scores.mean(axis=(1, 2))
    np.testing.assert_allclose(means, scores[list(block.people)], atol=1e-4)
    assert row.request.startswith("queue? desk 003 Ticket")
    assert row.score == (100 if row.read == row.expected else 0)
    assert block.groups.loc["003", "style"] == "terse"


def test_wordings_share_their_items(tmp_path, serve):
    path = worded_study(tmp_path, serve(Adder(short=[3])), pairs=5)
    cli("stress", path)
    with Study.from_file(path) as study:
        rows = list(stored_answers(study).rows())

    [missed] = [row for row in rows if row.score == 0]
    assert (missed.person, missed.request, missed.reply) == ("short", "0 + 3", "-1")
    same_item = {row.request for row in rows if row.item == missed.item}
    assert same_item == {"add 0 to 3", "0 + 3"}
