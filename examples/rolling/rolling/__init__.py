"""Statistics over a sliding window."""

from ._core import maximum

__all__ = ["maximum", "minimum"]


def minimum(values, window):
    return [-value for value in maximum([-value for value in values], window)]
