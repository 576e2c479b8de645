"""Builds and tests a project in its environments, and opens shells there."""
