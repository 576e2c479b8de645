"""The matrix file's JSON Schema. `python -m envgen.matrix.schema` prints it."""

import json
import sys
from typing import Any

from envgen.catalog import Catalog, load
from envgen.matrix.layout import SETTINGS, file_shape

__all__ = ["json_schema"]


def json_schema(catalog: Catalog) -> dict[str, Any]:
    """It checks keys and structure. Values are only suggested, as they have many spellings."""
    root = file_shape(catalog, {}).schema()
    shared = {name: root["properties"][name] for name in SETTINGS}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "envgen matrix",
        **_referring(root, shared),
        "type": "object",
        "anyOf": [{"required": ["matrix"]}, {"required": ["extends"]}],
        "if": {"required": ["components"]},
        "else": {"properties": {"matrix": {"propertyNames": {"enum": list(catalog.axes)}}}},
        "definitions": shared,
    }


def _referring(value: Any, shared: dict[str, Any]) -> Any:
    """`value`, with a reference in the place of each shared part."""
    if isinstance(value, list):
        return [_referring(item, shared) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: {"$ref": f"#/definitions/{key}"}
        if key in shared and inner == shared[key]
        else _referring(inner, shared)
        for key, inner in value.items()
    }


if __name__ == "__main__":
    sys.stdout.write(json.dumps(json_schema(load()), indent=2) + "\n")
