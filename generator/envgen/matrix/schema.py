"""The matrix file's JSON Schema."""

from typing import Any

from envgen.catalog import Catalog
from envgen.config.validators import SCALAR, Schema
from envgen.matrix.keys import SETTINGS, file_validator


def json_schema(catalog: Catalog) -> dict[str, Any]:
    """It checks keys and structure. Values are only suggested, as they have many spellings."""
    root = file_validator(catalog, {}).schema()
    keys = root["properties"]
    shared = {name: keys[name] for name in SETTINGS}
    shared |= {axis: {"examples": list(catalog.values(axis))} | SCALAR for axis in catalog.axes}
    shared |= {
        "condition": keys["exclude"]["anyOf"][0],
        "entry": keys["include"]["anyOf"][0],
        "override": keys["overrides"]["anyOf"][0],
        "patterns": keys["matrix"]["additionalProperties"],
    }
    return shared_schema("envgen matrix", root, shared) | {
        "anyOf": [{"required": [key]} for key in ("matrix", "extends", "include")],
        "if": {"required": ["components"]},
        "else": {"properties": {"matrix": {"propertyNames": {"enum": list(catalog.axes)}}}},
    }


def shared_schema(title: str, root: Schema, shared: Schema) -> Schema:
    """Make a file's whole schema, in which each shared part is defined once."""
    shared = shared | {"text": SCALAR}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": title,
        **_inside(root, shared),
        "type": "object",
        "definitions": {name: _inside(part, shared) for name, part in shared.items()},
    }


def _inside(schema: Schema, shared: Schema) -> Schema:
    """`schema`, with a reference in the place of each shared part within it."""
    return {key: _referring(value, shared) for key, value in schema.items()}


def _referring(value: Any, shared: Schema) -> Any:
    if isinstance(value, list):
        return [_referring(item, shared) for item in value]
    if not isinstance(value, dict):
        return value
    about = {key: value[key] for key in value if key == "description"}
    for name, part in shared.items():
        if part | about == value:
            return about | {"$ref": f"#/definitions/{name}"}
    return _inside(value, shared)
