"""Reading settings from YAML.

Scalars stay text until a schema says otherwise, so `no` and `007` can be labels.
"""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from promptdial.core import limits
from promptdial.core.errors import PromptDialError
from promptdial.core.schema import Checked, Place, checked
from promptdial.tables.decoding import read_text

_MOST_VALUES = 200_000  # with aliases written out


_NULL_TAG = "tag:yaml.org,2002:null"
_TYPED_TAGS = (
    "tag:yaml.org,2002:int",
    "tag:yaml.org,2002:float",
    "tag:yaml.org,2002:bool",
)


def _safe_yaml() -> YAML:
    return YAML(typ="safe", pure=True)


def _line_of(node: Node) -> int:
    return node.start_mark.line + 1


class _Outline:
    """Notes the line of every value in a file, and refuses bad keys or too much."""

    def __init__(self, path: Path) -> None:
        self.lines: dict[Place, int] = {}
        self._path = path
        self._values_seen = 0

    def visit(self, node: Node, place: Place) -> None:
        self._values_seen += 1
        if len(place) > limits.NESTING or self._values_seen > _MOST_VALUES:
            raise self._error(
                node,
                "this nests too deeply or repeats too much. Write it out more simply.",
            )
        self.lines.setdefault(place, _line_of(node))
        if isinstance(node, MappingNode):
            self._visit_mapping(node, place)
        elif isinstance(node, SequenceNode):
            for index, child in enumerate(node.value):
                self.visit(child, (*place, index))

    def _visit_mapping(self, node: MappingNode, place: Place) -> None:
        names = set()
        for key, child in node.value:
            name = key.value
            if not isinstance(name, str):
                raise self._error(
                    key,
                    "a key must be plain text. "
                    "Put quotes around text that starts with [ or {.",
                )
            # ruamel.yaml does not check this in a mapping that has a merge key.
            if name in names:
                raise self._error(key, f"the key '{name}' is given twice. Remove one.")
            names.add(name)
            child_place = (*place, name)
            self.lines[child_place] = _line_of(key)
            self.visit(child, child_place)

    def _error(self, node: Node, problem: str) -> PromptDialError:
        return PromptDialError(f"{self._path}, line {_line_of(node)}: {problem}")


def _value(yaml: YAML, node: Node, typed: bool) -> Any:
    """A node as dicts, lists and text, with numbers and booleans only if `typed`."""
    if isinstance(node, SequenceNode):
        return [_value(yaml, child, typed) for child in node.value]
    if isinstance(node, MappingNode):
        # This replaces `<<` with the keys that it merges.
        yaml.constructor.flatten_mapping(node)
        mapping = {}
        typed_keys = _typed_keys_of(node)
        for key, child in node.value:
            child_is_typed = typed or key.value in typed_keys
            mapping[key.value] = _value(yaml, child, child_is_typed)
        return mapping
    if node.tag == _NULL_TAG:
        return None
    if typed and node.tag in _TYPED_TAGS:
        return _safe_yaml().load(node.value)
    return node.value


def _typed_keys_of(node: MappingNode) -> tuple[str, ...]:
    """The keys whose values go to a server or a template, with no schema of ours."""
    is_a_service = any(key.value == "http" for key, _ in node.value)
    return ("body", "request") if is_a_service else ("body", "template_options")


def _invalid(path: Path, error: YAMLError) -> PromptDialError:
    where = str(path)
    mark = getattr(error, "problem_mark", None)
    if mark:
        where += f", line {mark.line + 1}"
    problem = getattr(error, "problem", error)
    return PromptDialError(
        f"{where} is not valid YAML: {problem}. "
        "Indent with spaces, "
        "and put quotes around text that holds ': ' or starts with '['."
    )


def _outlined(path: Path, most_bytes: int) -> tuple[Any, dict[Place, int]]:
    """What a file holds, and the line of each value."""
    text = read_text(path, most_bytes)
    yaml = _safe_yaml()
    outline = _Outline(path)
    try:
        root = yaml.compose(text)
        if root is None:
            return None, {}
        outline.visit(root, place=())
        return _value(yaml, root, typed=False), outline.lines
    except RecursionError:
        raise PromptDialError(
            f"{path} nests over {limits.NESTING} levels. Write it out more simply."
        ) from None
    except YAMLError as error:
        raise _invalid(path, error) from None


def read_yaml(path: Path) -> Any:
    """The dicts, lists and texts in another tool's YAML file."""
    data, _ = _outlined(path, limits.YAML_TESTS_BYTES)
    return data


def read_settings(path: Path, schema: type[Checked]) -> Checked:
    """The settings in a YAML file, checked against a schema. Errors name the line."""
    data, lines = _outlined(path, limits.STUDY_BYTES)
    if not isinstance(data, dict):
        raise PromptDialError(
            f"{path} should hold keys with values. `promptdial init` writes an example."
        )
    return checked(schema, data, str(path), lines)
