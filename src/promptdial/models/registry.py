"""The table of back ends, and choosing among them by the keys of a model's entry."""

from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from promptdial.core.errors import joined
from promptdial.core.schema import check_keys
from promptdial.models.base import ModelSpec

_BACK_ENDS = (
    "promptdial.models.local.spec:LocalSpec",
    "promptdial.models.endpoint.spec:ServerSpec",
)

_SPECS: list[type[ModelSpec]] = [resolve_name(name) for name in _BACK_ENDS]


def _every_key() -> list[str]:
    shared = list(ModelSpec.model_fields)
    particular = [key for spec in _SPECS for key in spec.model_fields if key not in shared]
    return particular + shared


def _back_end_for(entry: dict[str, Any]) -> type[ModelSpec]:
    named = [spec for spec in _SPECS if entry.get(spec.key)]
    if len(named) != 1:
        choices = [f"`{spec.key}` ({spec.key_holds})" for spec in _SPECS]
        raise ValueError(f"give either {joined(choices, 'or')}.")
    return named[0]


def _as_spec(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry  # it is a ModelSpec already, or pydantic will say what it should be
    check_keys(entry, _every_key())
    back_end = _back_end_for(entry)

    # Another back end's own key can only be empty here, and then it says nothing.
    empty_keys = {spec.key for spec in _SPECS if spec is not back_end}
    given = {key: value for key, value in entry.items() if value is not None and key not in empty_keys}
    for key in given:
        if key not in back_end.model_fields:
            raise ValueError(f"'{key}' does not apply to a `{back_end.key}` model. Remove it.", key)
    return back_end.model_validate(given)


AnyModelSpec = Annotated[SerializeAsAny[ModelSpec], BeforeValidator(_as_spec)]
"""The type of a setting that holds the entry of a model of any back end."""
