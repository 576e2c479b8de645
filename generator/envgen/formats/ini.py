"""Reads files such as setup.cfg and tox.ini."""

import re

from envgen import limits
from envgen.formats import MalformedFile


def parse_ini(text: str, path: str) -> dict[str, dict[str, str]]:
    """Give each section's options. `path` is for the message of a MalformedFile."""
    if not text:
        return {}
    import configparser

    # The parser's time grows with the square of the bad lines, and of the spaces in a row.
    if text.count("\n") > limits.INI_LINES:
        raise MalformedFile(f"{path} is longer than the limit of {limits.INI_LINES:,} lines.")
    # No section can have this name, so [DEFAULT] is not copied into each of the others.
    config = configparser.ConfigParser(interpolation=None, strict=False, default_section="")
    try:
        config.read_string(re.sub(r"[^\S\n]{64,}", " " * 64, text))
    except configparser.Error as error:
        raise MalformedFile(f"{path} cannot be read: {error!s:.500}") from error
    return {name: dict(config[name]) for name in config.sections()}
