"""The results file: what `test --json` prints, and what `report` reads and merges."""

import json
import math
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar, get_args

from envgen import limits, paths, project_files
from envgen.errors import InputError
from envgen.model import (
    AxisState,
    AxisUse,
    Case,
    Finding,
    FindingKind,
    ImageLayer,
    Rejected,
    Result,
    Run,
    Selection,
    Toolchain,
)
from envgen.project_files import OutputDirectory
from envgen.settings import home_directory
from envgen.tests_left_out import narrow_warnings
from envgen.util import bounded_json
from envgen.util.checkouts import root_of
from envgen.util.text import listing

VERSION = 1
NAME = "results.json"
STATUSES = ("passed", "built", "failed", "timeout", "error")
_OUTCOMES = ("passed", "failed", "skipped")
_WHAT_TO_NAME = "Name a results file, or the directory of a project that has been tested."

T = TypeVar("T")


def to_json(run: Run, *, directory: Path | None = None) -> dict[str, Any]:
    """Give a run as plain data. Logs under `directory` are named relative to it."""
    return {
        "version": VERSION,
        "results": [_result_to_json(result, directory) for result in run.results],
        "project": run.project or None,
        "commit": run.commit,
        "date": date_of(run),
        "rejected": [
            {
                "name": each.name,
                "toolchain": dict(each.toolchain),
                "reason": each.reason,
                "listed": list(each.listed),
            }
            for each in run.rejected
        ],
        "expected": {name: dict(toolchain) for name, toolchain in run.expected.items()},
    }


def project_name(selections: Sequence[Selection]) -> str:
    """Name what is tested: by its matrix, or by its directory if the matrix is not its own."""
    names = []
    for selection in selections:
        matrix = selection.matrix
        if matrix.output_root and matrix.name != matrix.extends:
            names.append(matrix.name)
        else:
            names += [each.project.source.name for each in selection.environments]
    return ", ".join(dict.fromkeys(names))


def date_of(run: Run) -> str | None:
    """Give the time at which a run started, in ISO 8601 and UTC."""
    with suppress(OverflowError, OSError, ValueError):  # a results file may hold any number
        if run.started:
            return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(run.started))
    return None


def write(path: Path, run: Run) -> None:
    directory = OutputDirectory(path.parent.absolute())
    directory.write(path.name, json.dumps(to_json(run, directory=directory.path), indent=1) + "\n")


def read(path: Path) -> Run:
    try:
        data = _typed(bounded_json.loads(_contents(path), limits.RESULTS_VALUES), dict)
        if _typed(data["version"], int) > VERSION:
            raise InputError(f"{path} was written by a newer envgen.", "Upgrade envgen to read it.")
        return Run(
            expected={name: _toolchain(v) for name, v in _typed(data["expected"], dict).items()},
            results=tuple(_result(each, path.parent.absolute()) for each in _rows(data, "results")),
            rejected=tuple(map(_rejected, _rows(data, "rejected"))),
            project=_optional_string(data.get("project")) or "",
        )
    except OSError as error:
        raise InputError(
            f"{path}: {error.strerror}.",
            f"`envgen test` writes .envgen/results.json. {_WHAT_TO_NAME}",
        ) from None
    except (KeyError, ValueError, OverflowError, RecursionError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} is not a results file: {problem}.",
            "Give .envgen/results.json, or the output of `envgen test --json`.",
        ) from None


def log_of(name: str) -> Path:
    """Give the path of an environment's log, from the output directory."""
    return Path("logs", f"{name}.log")


def record_of(name: str) -> Path:
    """Give the path of its build record, which goes wherever the logs are copied."""
    return Path("logs", f"{name}.record.json")


def artifacts_of(name: str) -> Path:
    return Path("artifacts", name)


def _contents(path: Path) -> bytes:
    if not path.is_fifo():  # as from a shell's <(...)
        return project_files.read(path, limits.RESULTS)
    return project_files.read_named(path, limits.RESULTS)


def ignore_in_git(directory: OutputDirectory) -> None:
    if not directory.holds(".gitignore"):
        directory.write(".gitignore", "*\n")


def retire(directory: OutputDirectory) -> None:
    """Set the last run's results aside, so that they cannot pass for this run's."""
    if not os.path.lexists(directory.path / NAME):
        return
    if directory.holds(NAME):
        with suppress(FileNotFoundError), (directory.path / NAME).open("rb") as file:
            if b'"results": []' not in file.read(100):  # `to_json` puts them first
                directory.rename(NAME, "previous.json")
    write(directory.path / NAME, Run(expected={}, results=()))


def files_in(given: Iterable[Path]) -> list[Path]:
    """List the results files that the paths name, or hold."""
    return [file for path in given for file in _files_in(path)]


def merge(runs: Iterable[Run]) -> Run:
    """Merge runs, in the matrix's order. An environment's latest result wins."""
    expected: dict[str, Toolchain] = {}
    latest: dict[str, Result] = {}
    rejected: dict[str, Rejected] = {}
    projects: dict[str, None] = {}
    project_of: dict[str, str] = {}
    for run in runs:
        projects[run.project] = None
        ended = {result.name: result.toolchain for result in run.results}
        for name, toolchain in {**run.expected, **ended}.items():
            known = expected.setdefault(name, toolchain)
            expected[name] = {**known, **toolchain}
            changed = known.items() ^ toolchain.items()
            if name not in ended or name not in latest:  # a shard does not know another's GPU
                changed = {(axis, value) for axis, value in changed if axis != "gpu"}
            if changed:
                values = " and ".join(f"{axis}={value}" for axis, value in sorted(changed))
                raise InputError(
                    f"The results disagree on what {name} is ({values}).",
                    "Report them apart, or list both values in the matrix so that each has a "
                    "name of its own.",
                )
        for result in run.results:
            if result.started >= latest.get(result.name, result).started:
                latest[result.name], project_of[result.name] = result, run.project
        rejected |= {each.name: each for each in run.rejected}
    return Run(
        expected=expected,
        results=tuple(narrow_warnings([latest[name] for name in expected if name in latest])),
        rejected=tuple(rejected[name] for name in sorted(rejected) if name not in latest),
        project=", ".join(filter(None, projects)),
        mixed_sources=_mixed_sources(latest.values(), project_of),
    )


def _mixed_sources(results: Iterable[Result], project_of: Mapping[str, str]) -> tuple[str, ...]:
    """Find a source that was tested in several versions, and name an environment for each."""
    versions: dict[tuple[str, str], dict[str, str]] = {}
    for result in results:
        if result.source_hash and result.source_directory:
            source = project_of[result.name], result.source_directory
            versions.setdefault(source, {}).setdefault(result.source_hash, result.name)
    return next((tuple(each.values()) for each in versions.values() if len(each) > 1), ())


def missing(run: Run) -> dict[str, Toolchain]:
    """Give the selected environments that have no result and were not rejected."""
    known = {each.name for each in run.results} | {each.name for each in run.rejected}
    return {name: toolchain for name, toolchain in run.expected.items() if name not in known}


def untested(run: Run) -> list[Result]:
    """List the results in which tests should have run, and none did."""
    built = (result for result in run.results if result.status == "built")
    return [result for result in built if result.tests_expected and not result.allowed]


def gaps(run: Run) -> list[Finding]:
    """Say what was asked for and not tested, where no single environment shows that."""
    found = []
    if values := _values_refused_everywhere(run):
        cause = f"No environment tested {listing(values, 5)}, since a solver refused each one."
        fix = "Correct the packages that the rejections name, or take the value out of the matrix."
        found.append(Finding(cause=cause, evidence="", fix=fix))
    judged = [result for result in run.results if result.tests_expected]
    is_empty = all(result.has("filtered-out") for result in judged) and not missing(run)
    if is_empty and not all(result.allowed for result in judged):
        cause = "--filter selects no test that runs, in any environment."
        found.append(Finding(cause=cause, evidence="", fix="Correct or widen the pattern."))
    if run.mixed_sources:
        cause = f"{listing(run.mixed_sources, 3)} tested different versions of the source."
        fix = "Run every shard on the same checkout, and leave older results out."
        found.append(Finding(cause=cause, evidence="", fix=fix))
    return found


def _values_refused_everywhere(run: Run) -> list[str]:
    """List them as AXIS=VALUE. An environment with no result yet may be another shard's."""
    others = [*(result.toolchain for result in run.results), *missing(run).values()]
    covered = {pair for toolchain in others for pair in toolchain.items()}
    refused = [
        (axis, value)
        for each in run.rejected
        for axis, value in each.toolchain.items()
        if axis in each.listed
    ]
    return [f"{axis}={v}" for axis, v in dict.fromkeys(refused) if (axis, v) not in covered]


def exit_status(run: Run, *, strict: bool = False) -> int:
    """Give 3 if an environment could not be made or run, 1 if the project failed, or else 0."""
    if any(result.status == "error" for result in run.results):
        return 3
    if any(result.status in ("failed", "timeout") and not result.allowed for result in run.results):
        return 1
    if not run.results and run.rejected and not missing(run):
        return 2
    if gaps(run):
        return 1
    return int(strict and bool(untested(run) or run.rejected))


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Below a run's own file lie only its artifacts and the trials of `bisect`.
    found = sorted(path.rglob("results.json"))
    directories = {file.parent for file in found}
    if not found:
        raise InputError(f"{path} holds no results.json.", _WHAT_TO_NAME)
    return [file for file in found if directories.isdisjoint(file.parent.parents)]


def _result_to_json(result: Result, directory: Path | None) -> dict[str, Any]:
    log = result.log.absolute() if result.log else None
    if log and directory and log.is_relative_to(directory):
        log = log.relative_to(directory)
    left_out = result.tests_left_out
    return {
        "name": result.name,
        "toolchain": dict(result.toolchain),
        "status": result.status,
        "step": result.step,
        "tests": {outcome: result.count(outcome) for outcome in _OUTCOMES},
        "seconds": result.seconds,
        "cached": result.cached,
        "log": str(log) if log else None,
        "findings": [asdict(finding) for finding in result.findings],
        "allowed": result.allowed,
        "reproduce": result.reproduce,
        "started": result.started,
        "steps": dict(result.steps),
        "layers": [
            {"id": layer.id, "bytes": layer.size, "contents": layer.contents}
            for layer in result.layers
        ],
        "exit_status": result.exit_status,
        "signal": result.signal,
        "tests_expected": result.tests_expected,
        "reproducible": result.is_reproducible,
        "tests_left_out": None if left_out is None else list(left_out),
        "source": {
            "commit": result.source_commit,
            "hash": result.source_hash,
            "directory": result.source_directory,
        },
        "compile_cache": {"hits": result.compile_hits, "misses": result.compile_misses},
        "tested": result.tested,
        "axes": [dict(vars(use)) for use in result.axes],
        "cases": [dict(vars(case)) for case in result.cases],
    }


def _result(data: dict[str, Any], directory: Path) -> Result:
    source = _typed(data.get("source", {}), dict)
    compile_cache = _typed(data.get("compile_cache", {}), dict)
    left_out = data.get("tests_left_out")
    return Result(
        # A file that does not say cannot tell `project.test: none` from tests that went missing.
        tests_expected=_typed(data.get("tests_expected", False), bool),
        source_commit=_optional_string(source.get("commit")),
        source_hash=_optional_string(source.get("hash")),
        source_directory=_optional_string(source.get("directory")),
        is_reproducible=_typed(data.get("reproducible", True), bool),
        tests_left_out=None if left_out is None else _strings(left_out),
        compile_hits=_typed(compile_cache.get("hits", 0), int),
        compile_misses=_typed(compile_cache.get("misses", 0), int),
        tested=_typed(data.get("tested", ""), str),
        axes=tuple(map(_axis_use, _rows(data, "axes"))) if "axes" in data else (),
        **_texts(data, "name", "reproduce"),
        toolchain=_toolchain(data["toolchain"]),
        status=_one_of(data["status"], STATUSES),
        step=_optional_string(data["step"]),
        seconds=_seconds(data["seconds"]),
        cached=_typed(data["cached"], bool),
        log=None if data["log"] is None else _log(_typed(data["log"], str), directory),
        findings=tuple(map(_finding, _rows(data, "findings"))),
        exit_status=None if data.get("exit_status") is None else _typed(data["exit_status"], int),
        signal=_optional_string(data.get("signal")),
        allowed=_typed(data["allowed"], bool),
        started=_seconds(data["started"]),
        steps={step: _seconds(spent) for step, spent in _typed(data["steps"], dict).items()},
        layers=tuple(map(_layer, _rows(data, "layers"))),
        cases=tuple(
            Case(
                **_texts(each, "name", "message"),
                status=_one_of(each["status"], _OUTCOMES),
                seconds=_seconds(each["seconds"]),
            )
            for each in _rows(data, "cases")
        ),
    )


def _rejected(data: dict[str, Any]) -> Rejected:
    return Rejected(
        **_texts(data, "name", "reason"),
        toolchain=_toolchain(data["toolchain"]),
        listed=_strings(data.get("listed", [])),
    )


def _log(name: str, directory: Path) -> Path | None:
    """Find a result's log. The file may be a stranger's, and so can name only a log of envgen's."""
    path = directory / name
    real, home = Path(os.path.realpath(path)), home_directory().resolve()
    is_beside = real.is_relative_to(directory.resolve())
    is_own = real.is_relative_to(paths.logs(home)) or real.is_relative_to(paths.outputs(home))
    is_of_a_project = real.parts[-3:-1] == (project_files.OUTPUT_NAME, "logs")
    is_of_this_project = is_of_a_project and real.is_relative_to(root_of(Path()))
    is_harmless = not real.exists() or is_beside or is_own or is_of_this_project
    return path if is_harmless and real.suffix == ".log" else None


def _layer(data: dict[str, Any]) -> ImageLayer:
    contents = _typed(data.get("contents", ""), str)
    return ImageLayer(_typed(data["id"], str), _typed(data["bytes"], int), contents)


def _axis_use(data: dict[str, Any]) -> AxisUse:
    return AxisUse(
        **_texts(data, "axis", "value", "phrase"),
        state=_one_of(data["state"], get_args(AxisState)),
        agreeing=_typed(data["agreeing"], int),
        contradicting=_typed(data["contradicting"], int),
    )


def _finding(data: dict[str, Any]) -> Finding:
    return Finding(
        **_texts(data, "cause", "evidence", "fix"),
        id=_optional_string(data.get("id")),
        kind=data["kind"] if data.get("kind") in get_args(FindingKind) else "other",
        remedy=None if data.get("remedy") is None else _typed(data["remedy"], dict),
    )


def _typed(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise ValueError(f"expected {kind.__name__}, found {value!r:.40}")
    return value


def _optional_string(value: object) -> str | None:
    return None if value is None else _typed(value, str)


def _strings(value: object) -> tuple[str, ...]:
    return tuple(_typed(each, str) for each in _typed(value, list))


def _rows(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [_typed(row, dict) for row in _typed(data[key], list)]


def _texts(data: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: _typed(data[key], str) for key in keys}


def _toolchain(data: object) -> Toolchain:
    return {axis: _typed(value, str) for axis, value in _typed(data, dict).items()}


def _seconds(value: object) -> float:
    if not isinstance(value, int | float) or not math.isfinite(value):
        raise ValueError(f"expected a number, found {value!r:.40}")
    return value


def _one_of(value: object, choices: tuple[str, ...]) -> Any:
    if value not in choices:
        raise ValueError(f"expected one of {', '.join(choices)}, found {value!r:.40}")
    return value
