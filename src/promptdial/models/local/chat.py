"""From requests to tokens and back, with the model's chat template and tokeniser."""

from collections.abc import Sequence
from typing import Protocol

from tokenizers import Tokenizer, pre_tokenizers

from promptdial.core.calls import Request
from promptdial.core.errors import PromptDialError
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.template import ChatTemplate

# The tokeniser returns far more than the ids for each text, so a whole shard at once
# would waste memory.
_TEXTS_PER_BATCH = 64


class Chat(Protocol):
    """What a local model needs of a chat template and a tokeniser."""

    stop_tokens: frozenset[int]

    def render(self, request: Request) -> str:
        """Returns the request as the model reads it, up to where the reply starts."""

    def encode(self, texts: list[str]) -> list[list[int]]:
        """Returns each text's tokens, adding no special ones: the template has them."""

    def decode(self, tokens: Sequence[int]) -> str:
        """Returns the text of a reply, without special tokens."""


def stop_tokens_of(files: ModelFiles, end_of_turn: int | None) -> frozenset[int]:
    """Returns the tokens that end a reply.

    They are those in the model's configuration, and the tokeniser's `end_of_turn`.
    """
    generation_config = files.read_json("generation_config.json")
    model_default = files.config.get("eos_token_id")
    configured = generation_config.get("eos_token_id", model_default)
    if not isinstance(configured, list):
        configured = [configured]
    candidates = [*configured, end_of_turn]
    return frozenset(token for token in candidates if token is not None)


class TemplateChat:
    """A `Chat` that gives the same tokens as transformers, without needing it."""

    def __init__(self, files: ModelFiles, template: ChatTemplate) -> None:
        self._tokenizer = _load_tokenizer(files)
        end_of_turn_text = files.special_tokens.get("eos_token", "")
        end_of_turn = self._tokenizer.token_to_id(end_of_turn_text)
        self.stop_tokens = stop_tokens_of(files, end_of_turn)
        self._template = template

    def render(self, request: Request) -> str:
        return self._template.render(request)

    def encode(self, texts: list[str]) -> list[list[int]]:
        sequences = []
        for start in range(0, len(texts), _TEXTS_PER_BATCH):
            batch = texts[start : start + _TEXTS_PER_BATCH]
            encodings = self._tokenizer.encode_batch(batch, add_special_tokens=False)
            for encoding in encodings:
                sequences.append(encoding.ids)
        return sequences

    def decode(self, tokens: Sequence[int]) -> str:
        text = self._tokenizer.decode(list(tokens), skip_special_tokens=True)
        return str(text)


def _load_tokenizer(files: ModelFiles) -> Tokenizer:
    path = files.folder / "tokenizer.json"
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # the tokenizers library raises a bare Exception
        raise PromptDialError(
            f"Cannot read {path}: {error}. Fetch it again."
        ) from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    config = files.tokenizer_config
    tokenizer_class = str(config.get("tokenizer_class"))
    if tokenizer_class.startswith("GPT2Tokenizer"):
        # transformers builds this class's splitter itself, whatever the file says. Both
        # back ends must agree.
        add_prefix_space = bool(config.get("add_prefix_space"))
        splitter = pre_tokenizers.ByteLevel(add_prefix_space=add_prefix_space)
        tokenizer.pre_tokenizer = splitter
    return tokenizer
