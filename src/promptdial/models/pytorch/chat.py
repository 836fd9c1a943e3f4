"""From requests to tokens and back, with the tokeniser that transformers loads."""

from collections.abc import Sequence

import transformers

from promptdial.core.calls import Request
from promptdial.models.local.chat import stop_tokens_of
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.template import ChatTemplate


class TransformersChat:
    """A `Chat` that leaves the tokeniser to transformers."""

    def __init__(self, files: ModelFiles) -> None:
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder)
        self.stop_tokens = stop_tokens_of(files, self._tokenizer.eos_token_id)
        self._template = ChatTemplate(files, self._tokenizer.special_tokens_map)

    def render(self, request: Request) -> str:
        return self._template.render(request)

    def encode(self, texts: list[str]) -> list[list[int]]:
        encoded = self._tokenizer(texts, add_special_tokens=False, verbose=False)
        return list(encoded["input_ids"])

    def decode(self, tokens: Sequence[int]) -> str:
        text = self._tokenizer.decode(
            tokens,
            skip_special_tokens=True,
            clean_up_tokenization_spaces=False,
        )
        return str(text)
