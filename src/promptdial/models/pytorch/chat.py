"""The chat template and the tokeniser, as transformers applies them."""

from collections.abc import Sequence

import jinja2
import transformers

from promptdial.core.calls import Request
from promptdial.models.local.chat import stop_tokens_of
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.template import template_error


class TransformersChat:
    """A `Chat` that leaves the template and the tokeniser to transformers."""

    def __init__(self, files: ModelFiles) -> None:
        self._model_name = files.name
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder)
        self.stop_tokens = stop_tokens_of(files, self._tokenizer.eos_token_id)

    def render(self, request: Request) -> str:
        try:
            text = self._tokenizer.apply_chat_template(
                request.messages,
                add_generation_prompt=True,
                tokenize=False,
            )
        except (jinja2.TemplateError, ValueError) as error:
            raise template_error(self._model_name, error) from error
        return str(text)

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
