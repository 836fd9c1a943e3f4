"""YAML settings. Scalars stay text until a schema says otherwise, so `no` and `007` are labels."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from promptdial.core import limits
from promptdial.core.errors import PromptDialError
from promptdial.core.schema import Checked, checked
from promptdial.tables.decoding import read_text

_Place = tuple[str | int, ...]
_MOST_VALUES = 200_000
_TYPED_UNDER = "body"  # sent to a server as JSON, where no schema of ours applies


class _Walk:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: dict[_Place, int] = {}
        self.visited = 0

    def fail(self, node: Node, problem: str) -> PromptDialError:
        return PromptDialError(f"{self.path}, line {node.start_mark.line + 1}: {problem}")

    def value(self, node: Node, place: _Place) -> Any:
        self.visited += 1
        if len(place) > limits.NESTING or self.visited > _MOST_VALUES:
            raise self.fail(node, "this nests too deeply or repeats too much. Write it out more simply.")
        self.lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, SequenceNode):
            return [self.value(child, (*place, index)) for index, child in enumerate(node.value)]
        if isinstance(node, MappingNode):
            return self.mapping(node, place)
        kind = str(node.tag).rpartition(":")[2]
        if kind == "null":
            return None
        typed = _TYPED_UNDER in place[1:] and kind in ("int", "float", "bool")
        return YAML(typ="safe", pure=True).load(node.value) if typed else node.value

    def mapping(self, node: MappingNode, place: _Place) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key, child in node.value:
            if not isinstance(key.value, str):
                raise self.fail(key, "a key must be plain text. Put quotes around text that starts with [ or {.")
            if key.value in own:
                raise self.fail(key, f"the key '{key.value}' is given twice. Remove one.")
            if key.value == "<<":
                merged = self.value(child, (*place, "<<"))
                for parent in merged if isinstance(merged, list) else [merged]:
                    inherited = (parent if isinstance(parent, dict) else {}) | inherited
            else:
                self.lines[(*place, key.value)] = key.start_mark.line + 1
                own[key.value] = self.value(child, (*place, key.value))
        return inherited | own


def read_settings(path: Path, schema: type[Checked]) -> Checked:
    try:
        root = YAML(typ="safe", pure=True).compose(read_text(path, limits.STUDY_BYTES))
    except RecursionError:
        raise PromptDialError(f"{path} nests over {limits.NESTING} levels. Write it out more simply.") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise PromptDialError(
            f"{path}{f', line {mark.line + 1}' if mark else ''} is not valid YAML: {getattr(error, 'problem', error)}. "
            "Indent with spaces, and put quotes around text that holds ': ' or starts with '['."
        ) from None
    if not isinstance(root, MappingNode):
        raise PromptDialError(f"{path} should hold keys with values. `promptdial init` writes an example.")
    walk = _Walk(path)
    return checked(schema, walk.value(root, ()), str(path), walk.lines)
