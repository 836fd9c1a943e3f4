"""The shape of an output: the names of its fields, and the JSON types of each."""

import json
from collections import defaultdict
from xml.etree import ElementTree

import pandas as pd

JSON_TYPES = {
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
# Stands for the type of a field that never held a value.
ALWAYS_EMPTY = "any"


def field_types(document):
    """Maps each path in a JSON document, such as `gaps[].low`, to its types.

    Null does not count as a type, because any figure can be undefined.
    """
    types = defaultdict(set)

    def visit(path, value):
        seen = types[path]
        if value is not None:
            seen.add(JSON_TYPES[type(value)])
        if isinstance(value, list):
            for element in value:
                visit(f"{path}[]", element)
        if isinstance(value, dict):
            for key, member in value.items():
                visit(f"{path}.{key}", member)

    for key, member in document.items():
        visit(key, member)
    return {path: _in_words(type_names) for path, type_names in types.items()}


def _in_words(type_names):
    if not type_names:
        return ALWAYS_EMPTY
    return " or ".join(sorted(type_names))


def column_types(frame):
    """Maps each column of a table to the JSON types of its cells."""
    columns = {name: json.loads(frame[name].to_json(orient="values")) for name in frame}
    types = field_types(columns)
    return {name: types.get(f"{name}[]", ALWAYS_EMPTY) for name in frame}


def xml_fields(element, parent=""):
    """Maps each path in an XML element to "element" or "attribute"."""
    path = f"{parent}/{element.tag}"
    fields = {path: "element"}
    for name in element.attrib:
        fields[f"{path}/@{name}"] = "attribute"
    for child in element:
        fields |= xml_fields(child, path)
    return fields


def shape_of(path):
    """Gives the fields of a file. Pages, prose and LaTeX have none."""
    match path.suffix:
        case ".json":
            return field_types(json.loads(path.read_bytes()))
        case ".jsonl":
            return column_types(pd.read_json(path, lines=True, dtype=False))
        case ".csv":
            return column_types(pd.read_csv(path))
        case ".xlsx":
            return column_types(pd.read_excel(path))
        case ".xml":
            return xml_fields(ElementTree.parse(path).getroot())
    return {}
