"""Naming a model in the file of a fix, and finding it again in a study."""

from collections.abc import Mapping
from pathlib import PurePath

from promptdial.core.errors import PromptDialError
from promptdial.core.records import digest
from promptdial.running.configured_model import ConfiguredModel
from promptdial.shipping.fix_file import ModelName


def name_of(model: ConfiguredModel) -> ModelName:
    facts = model.model.describe()
    # A model may be known by a path, of which only the end is fit to share.
    known_as = PurePath(str(facts.get("local") or facts.get("model") or "")).name
    return ModelName(
        name=model.name, known_as=known_as, identity=digest(model.stored_name)
    )


def is_named(model: ConfiguredModel, name: ModelName) -> bool:
    """Whether it is that very model, as far as the file says."""
    return name.identity in ("", digest(model.stored_name))


def entry_for(name: ModelName, models: Mapping[str, ConfiguredModel], role: str) -> str:
    """The entry that has the name, or else one that is the same model by another."""
    if name.name in models:
        return name.name
    for entry, model in models.items():
        if name.identity and is_named(model, name):
            return entry
    raise PromptDialError(
        f"{role} {in_words(name)}, which the study lacks. Add an entry of that name, "
        "or change the name in the file."
    )


def in_words(name: ModelName) -> str:
    return f"'{name.name}' ({name.known_as})" if name.known_as else f"'{name.name}'"
