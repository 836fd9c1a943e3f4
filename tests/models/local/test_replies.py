"""Choosing a reply's tokens."""

import numpy as np
import torch
import transformers
from local_models import TEXTS, ask

from promptdial.core.calls import CallSettings
from promptdial.models.local.replies import sample


def test_a_sample_depends_on_its_request_and_not_on_its_batch(tiny):
    folder = tiny("llama3")
    sampling = CallSettings(max_tokens=6, temperature=0.3, top_p=0.9)
    together = ask(folder, sampling)
    alone = ask(folder, sampling, [TEXTS[3]])
    greedy = ask(folder, CallSettings(max_tokens=6))
    assert alone == [together[3]]
    assert together != greedy


def test_sampling_follows_temperature_and_top_p_as_transformers_does():
    logits = np.array([2.0, 1.0, 0.5, -1.0, 1.5], np.float32)
    temperature = 0.7
    top_p = 0.8
    scores = torch.tensor(logits[None])
    scores = transformers.TemperatureLogitsWarper(temperature)(None, scores)
    scores = transformers.TopPLogitsWarper(top_p)(None, scores)
    expected_shares = scores.softmax(-1)[0]

    rng = np.random.default_rng(0)
    draws = [sample(logits, temperature, top_p, rng) for _ in range(5000)]
    counts = np.bincount(draws, minlength=len(logits))
    np.testing.assert_allclose(counts / len(draws), expected_shares, atol=0.02)
