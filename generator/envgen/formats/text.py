"""Turns the bytes of a user's file into text."""

import json


def decode(data: bytes) -> str:
    """Decode UTF-8, or the UTF-16 that PowerShell's `>` writes. Bad bytes are replaced."""
    return data.decode(json.detect_encoding(data), "replace")
