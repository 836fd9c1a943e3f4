"""Requests to tokens, through the model's own chat template."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NoReturn, Protocol

import jinja2
from jinja2.ext import Extension
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer, pre_tokenizers

from promptdial.core.calls import Request
from promptdial.core.errors import PromptDialError
from promptdial.models.local.files import ModelFiles


class Chat(Protocol):
    stop_tokens: frozenset[int]

    def render(self, request: Request) -> str: ...

    def encode(self, texts: list[str]) -> list[list[int]]: ...

    def decode(self, tokens: Sequence[int]) -> str: ...


class _GenerationTag(Extension):
    """`{% generation %}` marks training spans in some templates; here it only passes its body through."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: jinja2.parser.Parser) -> list[jinja2.nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def _to_json(value: object, **options: Any) -> str:
    return json.dumps(value, **{"ensure_ascii": False, **options})


def template_error(name: str, error: Exception) -> PromptDialError:
    return PromptDialError(
        f"The chat template of '{name}' failed: {error}. Use an instruction-tuned model, "
        "and remove `system` if it takes no system prompt."
    )


def configured_stops(files: ModelFiles) -> set[int]:
    stops = files.read_json("generation_config.json").get("eos_token_id", files.config.get("eos_token_id"))
    return {token for token in (stops if isinstance(stops, list) else [stops]) if token is not None}


class TemplateChat:
    def __init__(self, files: ModelFiles) -> None:
        self._name = files.name
        try:
            self._tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
        except Exception as error:  # the tokenizers library raises a bare Exception
            raise PromptDialError(f"Cannot read {files.folder / 'tokenizer.json'}: {error}. Fetch it again.") from error
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        config = files.read_json("special_tokens_map.json") | files.read_json("tokenizer_config.json")
        if str(config.get("tokenizer_class")).startswith("GPT2Tokenizer"):
            # transformers builds this class's splitter itself, whatever the file says. Both back ends must agree.
            self._tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(bool(config.get("add_prefix_space")))
        self._special = {
            key: value["content"] if isinstance(value, dict) else value
            for key, value in config.items()
            if key.endswith("_token") and isinstance(value, str | dict)
        }
        end_of_turn = self._tokenizer.token_to_id(self._special.get("eos_token", ""))
        self.stop_tokens = frozenset(configured_stops(files) | (set() if end_of_turn is None else {end_of_turn}))
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols", _GenerationTag]
        )
        environment.filters["tojson"] = _to_json
        environment.globals.update(raise_exception=_refuse, strftime_now=datetime.now().strftime)
        try:
            self._template = environment.from_string(_template_source(files, config))
        except jinja2.TemplateError as error:
            raise template_error(self._name, error) from error

    def render(self, request: Request) -> str:
        try:
            return self._template.render(messages=request.messages, add_generation_prompt=True, **self._special)
        except jinja2.TemplateError as error:
            raise template_error(self._name, error) from error

    def encode(self, texts: list[str]) -> list[list[int]]:
        # The template writes the BOS token itself; the tokeniser must not add a second.
        batches = (texts[start : start + 64] for start in range(0, len(texts), 64))
        return [one.ids for batch in batches for one in self._tokenizer.encode_batch(batch, add_special_tokens=False)]

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens), skip_special_tokens=True))


def _template_source(files: ModelFiles, config: dict[str, Any]) -> str:
    own_file = files.folder / "chat_template.jinja"
    if own_file.is_file():
        return own_file.read_text(encoding="utf-8")
    source = config.get("chat_template") or files.read_json("chat_template.json").get("chat_template")
    if isinstance(source, list):
        source = {entry["name"]: entry["template"] for entry in source}.get("default")
    if not source:
        raise PromptDialError(f"The model '{files.name}' has no chat template. Use an instruction-tuned model.")
    return str(source)
