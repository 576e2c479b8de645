"""Gives a build record as the JSON that users get. docs/verdicts.md has the format."""

import json

from envgen.record.model import BuildRecord
from envgen.util import typed_json

VERSION = 1


def to_json(record: BuildRecord) -> bytes:
    return typed_json.dumps({"version": VERSION, **vars(record)}) + b"\n"


def from_json(data: bytes) -> BuildRecord:
    """Read what `to_json` of this release wrote."""
    fields = json.loads(data)
    del fields["version"]
    return typed_json.load(BuildRecord, fields)
