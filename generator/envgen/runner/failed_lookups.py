"""Finds what a failed step lacks from the files that it looked for, whatever its message says."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from envgen.buildsystems import SYSTEMS
from envgen.buildsystems.suggestions import BuiltTree
from envgen.diagnosis import System, lookups
from envgen.diagnosis.line_kinds import LineKind, kind_of
from envgen.diagnosis.needs import provider
from envgen.layout import SOURCE
from envgen.model import Finding, Result
from envgen.record.model import BuildRecord
from envgen.repositories.provided import things_in
from envgen.util.text import listing

_KINDS = {"header": "header", "program": "program", "pkgconfig": "pkg-config", "library": "library"}
_IN_OWN_WORDS = ("missing-named-library", "requirement-missing", "failed-probe")
_MOST_NAMED = 8
_MOST_LATEST = 8

_Thing = tuple[str, str]  # the kind and the name that a package is looked up by


def what_it_lacks(
    result: Result, tree: BuiltTree, record: BuildRecord, system: System
) -> list[Finding]:
    """Run a step again, and name the packages of what it did not find.

    A build looks for much that it can do without. So these are the things that its error names, or
    else the last one that it looked for.
    """
    step, evidence = result.step or "", "\n".join(each.evidence for each in result.findings[:1])
    lacks, _, listed = tree.run(f"/envgen/failed-lookups {step}").partition("\0")
    if step == "test":  # a runner goes on after a failure, and configuring reports every probe
        evidence += lacks
    misses = [(way, path) for way, _, path in (line.partition(" ") for line in listed.splitlines())]
    if plugins := _own_plugins([path for way, path in misses if way == "library"], record):
        return [plugins]
    if directories := _output_directories([path for way, path in misses if way == "output"], tree):
        return [directories]
    things, latest = _things_missed(misses)
    if named := _named_by_the_error(things, evidence, step, system):
        return named
    if _is_about_a_file(result, evidence):  # the last lookup has no bearing on such an error
        return []
    for kind, name in latest[:_MOST_LATEST]:
        hint = provider("library" if kind in ("cmake", "pkg-config") else kind, name)
        # A build tool looks for large libraries in passing. A module was sought by the project.
        if kind == "module" or not (hint and (hint.large or hint.cuda_lib)):
            found = _with_package(kind, name, things[kind, name], step, system)
            if found.remedy:
                return [found]
    return []


def _things_missed(misses: Sequence[tuple[str, str]]) -> tuple[dict[_Thing, str], list[_Thing]]:
    """Give each thing with a path that was tried for it, and those among the last lookups."""
    things: dict[_Thing, str] = {}
    latest: list[_Thing] = []
    for way, path in misses:
        if way == "earlier":
            latest = list(things)
        for thing in _things_at(way, path):
            if not any(thing[1] in each.idle_lookups for each in SYSTEMS.values()):
                things.setdefault(thing, path)
    return things, latest


def _named_by_the_error(
    things: Mapping[_Thing, str], evidence: str, step: str, system: System
) -> list[Finding]:
    words = set(map(_stem, re.findall(r"[A-Za-z]\w*", evidence)))
    # The shortest name of each, such as python3 among python3.8 and python3.9, is the likeliest.
    named = sorted((each for each in things if _stem(each[1]) in words), key=lambda t: len(t[1]))
    findings: dict[str, Finding] = {}
    for kind, name in named[:_MOST_NAMED]:
        if _stem(name) not in findings:
            found = _with_package(kind, name, things[kind, name], step, system)
            if found.remedy:
                findings[_stem(name)] = found
    return list(findings.values())


def _is_about_a_file(result: Result, evidence: str) -> bool:
    """Tell whether a tool's error says what is wrong. A project's word for a library does not."""
    if LineKind.COMPILER in map(kind_of, evidence.splitlines()):
        return True
    first = result.findings[:1]
    return any(each.kind.startswith("missing-") and each.id not in _IN_OWN_WORDS for each in first)


def _things_at(way: str, path: str) -> Iterator[_Thing]:
    """Say what a path would be."""
    if way == "program" and "/" not in path:
        yield "program", path
        return
    if way == "module" and path.isidentifier():
        yield "module", path
        return
    if way != "missed":
        return
    usual = posixpath.normpath(path).replace("/usr/local/", "/usr/").lstrip("/")
    for kind, name, _ in things_in(f"{usual} package"):
        if kind == "header" and "." not in name and "/" not in name:
            yield "cmake", name  # a library's directory, which may be a package of any kind
        elif kind == "library":
            yield kind, re.sub(r"\.(a|so)$", "", name)
        elif kind in _KINDS:
            yield _KINDS[kind], name


def _stem(name: str) -> str:
    """Give the word by which a message would call a file, such as `python` for python3.9."""
    return re.split(r"[^a-z]", name.lower().removeprefix("lib"))[0] or name


def _with_package(kind: str, name: str, path: str, step: str, system: System) -> Finding:
    what = {"program": name, "module": f"the Python module {name}"}.get(kind, path)
    cause = f"The {step} step looks for {what}, which is not installed."
    lack = Finding(id="looked-for", kind="missing-package", cause=cause, evidence="", fix="")
    return replace(lookups.missing_thing(lack, kind, name, system), id=lack.id)


def _own_plugins(opened: Sequence[str], record: BuildRecord) -> Finding | None:
    """Find the libraries that the build made, and that a test asked dlopen for in vain."""
    loaded = {each.fingerprint for each in record.loaded.get("test", ())}
    directories: dict[str, str] = {}
    for command in record.commands:
        for output in command.outputs:
            directory, file = posixpath.split(output.path)
            if output.kind == "library" and output.fingerprint not in loaded:
                for name in opened:
                    if f"{file}.".startswith(f"{name}."):  # the name may be a link to it
                        directories[name] = directory
    if not directories:
        return None
    path = ":".join(sorted(set(directories.values())))
    return Finding(
        id="looked-for",
        kind="source",
        cause=f"The tests do not find {listing(sorted(directories), 3)}, which the build made.",
        evidence="",
        fix=f"Add `LD_LIBRARY_PATH: {path}` under `env`.",
        remedy={"env": {"LD_LIBRARY_PATH": path}},
    )


def _output_directories(outputs: Sequence[str], tree: BuiltTree) -> Finding | None:
    """Make the directories that the project writes in and does not make. Git keeps no empty one."""
    directories = set()
    for path in map(posixpath.normpath, outputs):
        for root in (SOURCE, tree.root):
            if path.startswith(f"{root}/"):
                directory = posixpath.dirname(posixpath.relpath(path, root))
                directories.add(tree.project.from_directory(directory or "."))
    wanted = sorted(each for each in directories if posixpath.basename(each) != "__pycache__")
    command, setup = shlex.join(["mkdir", "-p", "--", *wanted]), tree.project.commands_of("setup")
    if not wanted or command in (setup or ()):
        return None
    return Finding(
        id="looked-for",
        kind="source",
        cause=f"The project writes in {listing(wanted, 3)}, and nothing has made that directory.",
        evidence="",
        fix=f"Add `{command}` to `project.setup`.",
        remedy={"project": {"setup": [*(setup or ()), command]}},
    )
