"""Reads a failed build's log, and says why it failed and what to change."""

from envgen.diagnosis.search import diagnose

__all__ = ["diagnose"]
