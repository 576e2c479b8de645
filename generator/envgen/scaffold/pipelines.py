"""Reads the packages and the compilers of a project's GitHub and GitLab pipelines."""

import re
from collections.abc import Iterator
from pathlib import Path

from envgen import limits
from envgen.buildsystems.reading import own_file
from envgen.buildsystems.scan import ProjectScan, uncommented
from envgen.config.document import ListNode, MapNode, Node, String, parse
from envgen.config.errors import ErrorCollector
from envgen.errors import InputError

_ANOTHER_PURPOSE = re.compile(
    r"(?i)lint|format|style|tidy|(?<![a-z])docs?\b|doxygen|pages|cover|codeql|analy|scan|sonar|fuzz"
    r"|bench|release|deploy|publish|packag|cross|android|wasm|emscripten|qemu|mingw|valgrind|abi"
)
_ANOTHER_SYSTEM = re.compile(r"(?i)windows|macos|osx|msys|mingw|cygwin|bsd|xcode|apple")
_INSTALL = re.compile(r"\bapt(?:-get)?(?: ++-\S++){0,20} ++install\b([^\n;&|>]*)")
_PACKAGE = re.compile(r"[a-z0-9][a-z0-9+.-]+")
# Whole names: gcc-12 and cpp, but not cpputest or cppzmq-dev; tree, but not tree-sitter.
_NOT_FOR_TESTS = re.compile(
    r"(gcc|g\+\+|cpp|clang(\+\+|d)?|llvm|lldb?|libc\+\+(abi)?|libstdc\+\+|libclang|binutils|libc6"
    r"|doxygen|texlive|python3?-sphinx(contrib)?|sphinx|pandoc|qemu|wine(32|64)?|mingw|crossbuild"
    r"|musl|gdb|software-properties|apt|linux|docker|vim)([\d.]*-.+|[\d.]+|\.io)?"
    r"|lcov|gcovr|cppcheck|iwyu|graphviz|python3?-(breathe|pip|setuptools|wheel|venv)|sudo|gnupg2?"
    r"|ca-certificates|locales(-all)?|tzdata|devscripts|lintian|shellcheck|tree|meson|libtool"
    r"|auto(conf|make|tools-dev)|libomp-\d.*|lib32.+|.+-(multilib|cross|dbg|doc)|.+-linux-gnu.*"
)
_COMPILER = re.compile(r"(?:/usr/bin/)?(gcc|g\+\+|clang)(?:\+\+)?(?:[-:@ ]?(\d{1,9}+)[\d.]*)?")
_MATRIX_KEYS = ("matrix", "CC", "CXX", "image", "container")


def read(scan: ProjectScan) -> None:
    files = sorted(scan.root.glob(".github/workflows/*.y*ml"))
    for file in [*files, scan.root / ".gitlab-ci.yml"]:
        if own_file(file, scan.root) and not _ANOTHER_PURPOSE.search(file.stem):
            name = scan.name(file)
            for job in _linux_jobs(scan, file):
                _packages(scan, job, file)
                for compiler in _compilers(job, within=False):
                    scan.compilers.setdefault(compiler, name)


def _linux_jobs(scan: ProjectScan, file: Path) -> Iterator[Node]:
    if file.stat().st_size > limits.YAML_FILE:
        scan.pass_over(file, limits.YAML_FILE)
        return
    try:
        pipeline = parse(file, ErrorCollector(), kind="pipeline")
    except InputError:
        scan.notes.append(f"{scan.name(file)} is not valid YAML, so it is passed over.")
        return
    jobs = _get(pipeline, "jobs") or pipeline
    for name, job in jobs.items() if isinstance(jobs, MapNode) else ():
        machine = " ".join(_texts(_get(job, "runs-on") or _get(job, "tags")))
        if not _ANOTHER_PURPOSE.search(name) and not _ANOTHER_SYSTEM.search(f"{name} {machine}"):
            yield MapNode({name: job})


def _get(node: Node | None, key: str) -> Node | None:
    return node.get(String(key)) if isinstance(node, MapNode) else None


def _texts(node: Node | None) -> Iterator[str]:
    if isinstance(node, String):
        yield node
    elif node is not None:
        for inner in node.values() if isinstance(node, MapNode) else node:
            yield from _texts(inner)


def _packages(scan: ProjectScan, job: Node, file: Path) -> None:
    for text in _texts(job):
        script = _without_expressions(uncommented(text).replace("\\\n", " "))
        for word in " ".join(_INSTALL.findall(script)).split():
            if _PACKAGE.fullmatch(word) and not _NOT_FOR_TESTS.fullmatch(word):
                scan.want("debian", word, file, required=False)


def _without_expressions(script: str) -> str:
    """Drop each word that holds a ${{ … }}."""
    marked = re.sub(r"\$\{\{[^\n$]*?\}\}", "\0", script)
    return re.sub(r"(?<!\S)[^\s\0]*+\0\S*", "", marked)


def _compilers(node: Node, *, within: bool, version: str = "") -> Iterator[str]:
    """List the compilers in a node. `within`: it lies under a key that chooses compilers."""
    if isinstance(node, ListNode):
        for inner in node:
            yield from _compilers(inner, within=within)
    elif isinstance(node, MapNode):
        own = {key.lower(): value for key, value in node.items() if isinstance(value, String)}
        if within and _ANOTHER_SYSTEM.search(" ".join(own.values())):
            return
        beside = next((v for k, v in own.items() if re.fullmatch(r"(compiler.)?ver(sion)?", k)), "")
        for key, inner in node.items():
            if key != "exclude":
                yield from _compilers(inner, within=within or key in _MATRIX_KEYS, version=beside)
    elif within and (found := _COMPILER.fullmatch(node.lower())):
        family = "clang" if found[1] == "clang" else "gcc"
        major = found[2] or version[:10].partition(".")[0]
        yield f"{family}-{major}" if re.fullmatch(r"[0-9]{1,9}", major) else family
