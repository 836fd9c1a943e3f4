"""The transformers back end, against transformers run one text at a time."""

import pytest
import torch
from local_models import TEXTS, Reference, assert_matches, open_local

ON_TRANSFORMERS = {"backend": "transformers", "device": "cpu"}


@pytest.mark.parametrize(
    ("family", "shares"),
    [
        ("llama3", True),
        ("gpt2", True),
        ("bloom", False),  # ALiBi ignores the positions
        ("windowed", False),
    ],
)
def test_the_trie_is_shared_only_where_that_is_exact(tiny, family, shares):
    folder = tiny(family)
    model = open_local(folder, **ON_TRANSFORMERS)
    with torch.inference_mode():
        assert model.shares_trie(longest=250) == shares
    reference = Reference(folder, tokeniser_folder=folder)
    assert_matches(folder, reference, TEXTS[:5], **ON_TRANSFORMERS)
