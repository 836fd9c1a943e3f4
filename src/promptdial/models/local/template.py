"""A model's chat template, rendered with Jinja exactly as transformers renders it."""

import json
from datetime import datetime
from typing import Any, NoReturn

import jinja2
from jinja2.ext import Extension
from jinja2.sandbox import ImmutableSandboxedEnvironment

from promptdial.core.errors import PromptDialError
from promptdial.models.local.files import ModelFiles


def template_error(model_name: str, error: Exception) -> PromptDialError:
    """Words the failure of a chat template for the user."""
    return PromptDialError(
        f"The chat template of '{model_name}' failed: {error}. "
        "Use an instruction-tuned model, "
        "and remove `system` if it takes no system prompt."
    )


class ChatTemplate:
    """Turns a conversation into the text that the model continues with its reply."""

    def __init__(self, files: ModelFiles) -> None:
        self._model_name = files.name
        self._special_tokens = files.special_tokens
        source = _template_source(files)
        try:
            self._template = _environment().from_string(source)
        except jinja2.TemplateError as error:
            raise template_error(self._model_name, error) from error

    def render(self, messages: list[dict[str, str]]) -> str:
        try:
            return self._template.render(
                messages=messages,
                add_generation_prompt=True,
                **self._special_tokens,
            )
        except jinja2.TemplateError as error:
            raise template_error(self._model_name, error) from error


def _template_source(files: ModelFiles) -> str:
    """Finds the template in whichever of its three usual places the model keeps it."""
    jinja_file = files.folder / "chat_template.jinja"
    if jinja_file.is_file():
        return jinja_file.read_text(encoding="utf-8")
    source = files.tokenizer_config.get("chat_template")
    if not source:
        template_file = files.read_json("chat_template.json")
        source = template_file.get("chat_template")
    if isinstance(source, list):
        # The model has several named templates, such as a second one for tools.
        sources_by_name = {named["name"]: named["template"] for named in source}
        source = sources_by_name.get("default")
    if not source:
        raise PromptDialError(
            f"The model '{files.name}' has no chat template. "
            "Use an instruction-tuned model."
        )
    return str(source)


def _environment() -> jinja2.Environment:
    """Makes a Jinja environment with the additions that chat templates rely on.

    It is a sandbox, since templates are downloaded.
    """
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.loopcontrols", _GenerationTag],
    )
    environment.filters["tojson"] = _to_json
    environment.globals["raise_exception"] = _raise_template_error
    environment.globals["strftime_now"] = datetime.now().strftime
    return environment


class _GenerationTag(Extension):
    """The tag `{% generation %}`, which here only passes its body through.

    Some templates use it to mark the spans to train on.
    """

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: jinja2.parser.Parser) -> list[jinja2.nodes.Node]:
        next(parser.stream)  # the tag's name
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _raise_template_error(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def _to_json(value: object, **options: Any) -> str:
    """Replaces Jinja's `tojson` filter, which escapes HTML and all but ASCII."""
    options.setdefault("ensure_ascii", False)
    return json.dumps(value, **options)
