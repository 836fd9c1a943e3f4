"""From requests to tokens."""

import shutil

import transformers
from local_models import ask

from promptdial.core.calls import CallSettings


def test_a_template_and_a_tokeniser_that_both_add_bos_give_one(tiny, tmp_path):
    folder = shutil.copytree(tiny("llama3"), tmp_path / "model")
    tokeniser = transformers.AutoTokenizer.from_pretrained(folder, add_bos_token=True)
    tokeniser.chat_template = "{{ bos_token }}{{ messages[0].content }}\n"
    tokeniser.save_pretrained(folder)
    (answer,) = ask(folder, CallSettings(max_tokens=1), ["Hello"])
    assert answer.tokens_in == 2
