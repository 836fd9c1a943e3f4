"""The public names as today's code has them, each with what a program may rely on.

Every function gives a flat dict, in which a choice or a parameter is a key of its own.
So an addition is a new key, and a removal or a change alters an old one. Unlike the
pins, this file follows the code when its internals move.
"""

import dataclasses
import enum
import hashlib
import inspect
import typing

import pydantic
import typer
from pydantic_core import to_json

import promptdial
from promptdial.cli import _app
from promptdial.core.answer_rows import OUTCOMES, UNRATED
from promptdial.models.registry import _SPECS
from promptdial.scoring.metrics import METRICS, metric_class
from promptdial.store.schema import MIGRATIONS
from promptdial.study.settings import StudySettings
from promptdial.text.styles import STYLES
from promptdial.workflows.answers.view.filters import MARKS, ORDERS, Filter
from promptdial.workflows.collect.survey.texts import CATALOGUE
from promptdial.workflows.stress.suites.catalogue import SUITES

PRESENT = "present"


def _each(kind, names):
    return {f"{kind} {name}": PRESENT for name in names}


# Python


def python_names():
    names = {}
    for name in promptdial.__all__:
        public = getattr(promptdial, name)
        if inspect.isclass(public):
            names |= _members(name, public)
        else:
            names |= _parameters(name, public)
    return names


def _members(name, cls):
    members = {name: "class"}
    declared = dict.fromkeys(inspect.get_annotations(cls)) | dict(vars(cls))
    for member, value in declared.items():
        if member.startswith("_"):
            continue
        if inspect.isfunction(value):
            members |= _parameters(f"{name}.{member}", value)
        else:
            members[f"{name}.{member}"] = "attribute"
    return members


def _parameters(name, function):
    parameters = dict(inspect.signature(function).parameters)
    parameters.pop("self", None)
    described = {}
    required = []
    for place, (key, parameter) in enumerate(parameters.items(), 1):
        if parameter.kind is not parameter.KEYWORD_ONLY:
            described[f"{name}({key}) place"] = place
        if parameter.default is parameter.empty:
            required.append(key)
        else:
            described[f"{name}({key}) default"] = repr(parameter.default)
        described |= _each(f"{name}({key}) takes", _choices(parameter.annotation))
    return {f"{name} requires": required} | described


def _types_in(annotation):
    yield annotation
    for argument in typing.get_args(annotation):
        yield from _types_in(argument)


def _choices(annotation):
    for part in _types_in(annotation):
        if typing.get_origin(part) is typing.Literal:
            yield from typing.get_args(part)
        elif isinstance(part, enum.EnumType):
            yield from map(_as_text, part)


def _as_text(value):
    return str(value.value if isinstance(value, enum.Enum) else value)


# The command line


def command_names():
    program = typer.main.get_command(_app())
    names = _flags("promptdial", program)
    for name, command in program.commands.items():
        names |= _flags(name, command)
    return names


def _flags(name, command):
    described = {}
    required = []
    annotations = typing.get_type_hints(command.callback)
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for parameter in command.params:
        spellings = parameter.opts + parameter.secondary_opts
        if parameter in arguments:
            spellings = [f"argument {arguments.index(parameter) + 1}"]
        if parameter.required:
            required.append(spellings[0])
        choices = _choices(annotations[parameter.name])
        described |= _each(f"{name} {spellings[0]} takes", choices)
        for spelling in spellings:
            described[f"{name} {spelling}"] = _use_of(parameter)
    return {f"{name} requires": required} | described


def _use_of(parameter):
    use = "switch" if getattr(parameter, "is_flag", False) else "value"
    if parameter.multiple:
        use = "repeated value"
    return f"{use}, by default {_as_text(parameter.default)}"


# The study file


def study_keys():
    keys = _keys("", StudySettings)
    for spec in _SPECS:
        keys |= _keys(f"{spec.key} model.", spec)
    for name, entry in METRICS.items():
        keys |= _each("metric", [name, *entry.aliases])
        keys |= _keys(f"options of {name}.", metric_class(name).Options)
    keys |= _each("text of the survey", CATALOGUE)
    return keys | _each("suite", SUITES) | _each("variant", STYLES)


def _keys(prefix, settings):
    keys = {}
    for name, field in settings.model_fields.items():
        key = prefix + name
        keys[key] = _default_of(field)
        keys |= _each(f"{key} takes", _choices(field.annotation))
        for part in _types_in(field.annotation):
            if _is_a_section(part):
                keys |= _keys(f"{key}.", part)
    return keys


def _is_a_section(annotation):
    """A model's entry is none, as its keys depend on its back end."""
    is_class = inspect.isclass(annotation) and not typing.get_args(annotation)
    if not is_class or not issubclass(annotation, pydantic.BaseModel):
        return False
    return not issubclass(_SPECS[0], annotation)


def _default_of(field):
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    if isinstance(default, pydantic.BaseModel):
        return "section"
    return f"by default {to_json(default, exclude_none=True).decode()}"


# Answers, as a table and in `view`


def answer_names():
    parameters = [field.name for field in dataclasses.fields(Filter)]
    return (
        _each("outcome", [*OUTCOMES, UNRATED])
        | _each("/answers takes", parameters)
        | _each("/answers?mark takes", MARKS)
        | _each("/answers?order takes", ORDERS)
    )


# The store


def store_formats():
    """A released script never changes, not even in its layout."""
    return {
        f"format {number}": hashlib.sha256(script.encode()).hexdigest()
        for number, script in enumerate(MIGRATIONS, 1)
    }


SURFACES = [python_names, command_names, study_keys, answer_names, store_formats]
