"""Logits that are no numbers are an error, and never a score."""

import math
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from studies import ROOT, answers_stored, cli, routing_study, stored
from toy_models import (
    VOCABULARY,
    answer_of,
    open_toy,
    request,
    write_toy,
    write_weights,
)

from promptdial.core.calls import CallSettings
from promptdial.core.errors import PromptDialError
from promptdial.models.local.likelihood import Branch, Fork, score
from promptdial.models.local.logits import BrokenLogits
from promptdial.models.local.replies import Reply

INF = math.inf


class Chat:
    stop_tokens = frozenset()


def scored(row):
    """The answer for two labels, which are tokens 0 and 1."""
    branches = [Branch(inputs=[2], targets=[token]) for token in (0, 1)]
    fork = Fork(request(CallSettings(continuations=("a", "b"))), 1, branches)
    ((_, answer),) = score([fork], lambda *_: iter([np.float32([row])]))
    return answer


def chosen(row, temperature):
    rng = np.random.default_rng(0) if temperature else None
    reply = Reply([request(CallSettings(temperature=temperature))], [2], 9, rng=rng)
    reply.advance(np.float32(row), Chat(), keep=None)
    return reply.tokens


@pytest.mark.parametrize("row", [[0, 1, math.nan], [0, 1, INF], [-INF, -INF, -INF]])
def test_every_way_of_reading_logits_refuses_them(row):
    with pytest.raises(BrokenLogits):
        scored(row)
    for temperature in (0, 1):
        with pytest.raises(BrokenLogits):
            chosen(row, temperature)


def test_a_token_may_be_ruled_out_but_not_every_label():
    row = [-INF, 0, -INF]
    assert scored(row).logprobs == (-INF, 0)
    assert chosen(row, 0) == chosen(row, 1) == [1]
    with pytest.raises(BrokenLogits, match="every label"):
        scored([-INF, -INF, 0])


def test_weights_that_overflow_in_float16_name_the_remedy(tmp_path):
    write_toy(tmp_path)
    write_weights(tmp_path, np.full((len(VOCABULARY), 16), 1e5, np.float32))
    model = open_toy(tmp_path, dtype="float16", device="cpu")
    with pytest.raises(PromptDialError, match=r"in float16.*`dtype: bfloat16`"):
        answer_of(model, CallSettings(continuations=("billing", "returns")))


def test_a_run_on_damaged_weights_stores_nothing(tmp_path):
    folder = write_toy(tmp_path / "toy")
    write_weights(folder, np.full((len(VOCABULARY), 16), np.nan, np.float32))
    study = routing_study(tmp_path, {"local": "toy"}, people=2, items=3)
    assert "NaN or infinite" in cli("run", study, expect=2).text
    assert answers_stored(study) == 0


def test_nan_in_a_store_of_format_1_is_a_failure_to_be_asked_again(tmp_path):
    folder = shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "study")
    study = folder / "study.yaml"
    store = folder / "study.sqlite"
    with closing(sqlite3.connect(store)) as database, database:
        damage = "UPDATE answers SET likelihoods = ? WHERE rowid = ?"
        database.execute(damage, ("[[NaN, NaN], [1, 1]]", 1))
        database.execute(damage, ("[[-Infinity, -0.5], [1, 1]]", 2))
    cli("status", study)
    assert stored(study, "SELECT rowid FROM answers WHERE status = 'failed'") == [(1,)]
