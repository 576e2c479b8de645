"""Builds and tests a project in its environments, and opens shells there."""

from envgen.harness.environment import test_environment
from envgen.harness.jobs import Job, Options
from envgen.harness.run import exit_status, remarks, run_tests

__all__ = ["Job", "Options", "exit_status", "remarks", "run_tests", "test_environment"]
