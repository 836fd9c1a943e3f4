"""A model's chat template, rendered with Jinja exactly as transformers renders it."""

import json
import re
from collections.abc import Mapping
from datetime import date, datetime, time
from functools import partial
from typing import Any, NoReturn

import jinja2
from jinja2 import meta
from jinja2.ext import Extension
from jinja2.sandbox import ImmutableSandboxedEnvironment

from promptdial.core.errors import PromptDialError
from promptdial.models.local.files import ModelFiles

Messages = list[dict[str, str]]

# transformers defines these in every rendering.
ABSENT_INPUTS = {"tools": None, "documents": None}
_OWN_VARIABLES = {"messages", "add_generation_prompt", "strftime_now"}

_NOON = time(12)
_DIRECTIVE = re.compile("%.")
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MONTHS = (
    "January February March April May June July "
    "August September October November December"
)


class Renderer:
    """Turns a conversation into the text that the model continues with its reply."""

    def __init__(self, files: ModelFiles) -> None:
        self._model_name = files.name
        self._special_tokens = files.special_tokens
        self.source = _template_source(files)
        try:
            self._template = _environment().from_string(self.source)
        except jinja2.TemplateError as error:
            raise self._failure(error) from error

    def option_names(self) -> set[str]:
        """The variables that the template reads, and that a user may set."""
        syntax = _environment().parse(self.source)
        return meta.find_undeclared_variables(syntax) - _OWN_VARIABLES

    def render(self, messages: Messages, day: date, options: Mapping[str, Any]) -> str:
        variables = {**self._special_tokens, **ABSENT_INPUTS, **options}
        try:
            return self._template.render(
                variables,
                messages=messages,
                add_generation_prompt=True,
                strftime_now=partial(_in_english, day),
            )
        except (jinja2.TemplateError, TypeError, ValueError) as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> PromptDialError:
        return PromptDialError(
            f"The chat template of '{self._model_name}' failed: {error}. "
            "Use an instruction-tuned model, check any `template_options`, "
            "and remove `system` if it takes no system prompt."
        )


def _in_english(day: date, form: str) -> str:
    """Writes noon of a day as `strftime` does, whatever the process's locale."""
    weekday = _WEEKDAYS.split()[day.weekday()]
    month = _MONTHS.split()[day.month - 1]
    names = {"%A": weekday, "%a": weekday[:3], "%B": month, "%b": month[:3]}
    with_names = _DIRECTIVE.sub(lambda found: names.get(found[0], found[0]), form)
    return datetime.combine(day, _NOON).strftime(with_names)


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
