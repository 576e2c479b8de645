"""One reader for each file format that several packages meet. None of them runs a file's code."""

from envgen.errors import InputError


class MalformedFile(InputError):
    """A file is not in its format, or is past a limit."""
