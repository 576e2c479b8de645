"""Runs a step of a project's CI that computes a matrix, in a container with no network."""

import json
from pathlib import Path

from envgen import limits, project_files, workflow
from envgen.engine.connection import Engine
from envgen.errors import BuildError, DownloadError, InputError
from envgen.progress import Progress
from envgen.sandbox.options import RunOptions

_OUTPUT = "envgen-step-output"
_NAME = "ci-step"
# The script is the first argument. An old step gives its outputs by printing them.
_COMMAND = f"""\
export GITHUB_WORKSPACE=$PWD GITHUB_OUTPUT=$PWD/{_OUTPUT} GITHUB_ENV=/dev/null
export GITHUB_STEP_SUMMARY=/dev/null RUNNER_TEMP=/tmp
rm -f {_OUTPUT} && touch {_OUTPUT}
bash -e -c "$1" | sed -En 's/^::set-output name=([^:]+)::/\\1=/p' >>{_OUTPUT}
"""


def output_of(script: str, source: Path, engine: Engine, progress: Progress) -> str:
    """Give what a script writes to $GITHUB_OUTPUT in a copy of the source. Empty if it fails."""
    directory = engine.owner.scratch / _NAME
    matrix = {
        "name": _NAME,
        "matrix": {"python": "any"},
        "packages": {"apt": ["jq", "python3-yaml"]},
        "project": {
            "system": "none",
            "network": False,
            "timeout": "60s",
            "options": [script],
            "build": _COMMAND,
            "test": "none",
            "artifacts": [_OUTPUT],
        },
    }
    project_files.write(directory / "envgen.yaml", json.dumps(matrix))
    query = workflow.Query(file=directory / "envgen.yaml", source=source)
    options = RunOptions(output=directory / "output", cache=False)
    try:
        run = workflow.test_on_engine(query.select(engine.platform), engine, options, progress)
        if [result.status for result in run.results] != ["built"]:
            return ""
        path = directory / "output" / "artifacts" / run.results[0].name / _OUTPUT
        return project_files.read(path, limits.CI_TEXT).decode(errors="replace")
    except (InputError, DownloadError, BuildError) as error:
        progress.message(f"A step of the CI could not be run: {error.cause}")
        return ""
