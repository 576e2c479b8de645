"""Turns a run of `conda build` into the commands that its recipe stands for.

https://docs.conda.io/projects/conda-build/en/stable/resources/define-metadata.html
"""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from envgen.buildsystems.command_line import program_of, split
from envgen.scaffold.ci.files import Files, as_list, as_mapping, as_text
from envgen.scaffold.ci.model import UNKNOWN

_VALUES = (
    *("-c", "--channel", "-m", "--variant-config-files", "--variants", "--python", "--numpy"),
    *("--user", "--label", "--token", "--output-folder", "--croot"),
)
_COMPUTED = "__computed__"  # stands for UNKNOWN in YAML
_COMPILERS = {"c": "c-compiler", "cxx": "cxx-compiler", "cuda": "cuda-nvcc"}
_MOST_OUTPUTS = 10


def arguments_of(words: Sequence[str]) -> Sequence[str]:
    """Give the arguments of a command if that is `conda build`."""
    match [program_of(words), *words[1:100]]:
        case ["conda" | "mamba", "build" | "mambabuild", *rest] | ["conda-build", *rest]:
            return () if "--output" in rest else rest
    return ()


def script_of(
    arguments: Sequence[str], directory: str, checkout: str, files: Files, machine: str
) -> str:
    """The command runs in a `directory` of the checkout, and `machine` is its processor."""
    pairs = list(split(arguments, _VALUES))
    given = dict(pairs)
    recipe = posixpath.normpath(posixpath.join(directory, given.get("", ".")))
    recipe = recipe.removesuffix("/meta.yaml")
    variants = as_mapping(files.data(given.get("--variants", "")))
    values = {name: as_text(next(iter(as_list(value)), "")) for name, value in variants.items()}
    values |= {"PYTHON": "python", "python": given.get("--python", values.get("python", ""))}
    text = files.text(posixpath.join(recipe, "meta.yaml"))
    files.budget.spend(len(text) // 20)
    meta = as_mapping(files.data(_rendered(text, values, machine)))
    if not _builds_checkout(meta, files):
        return ""
    channels = [f"--channel={value}" for option, value in pairs if option in ("-c", "--channel")]
    variables = {
        "RECIPE_DIR": posixpath.join(checkout, recipe),
        "SRC_DIR": checkout,
        "PYTHON": "python",
        "PY_VER": values["python"],
        "CPU_COUNT": UNKNOWN,
        "target_platform": "linux-64" if machine == "x86_64" else f"linux-{machine}",
    }
    lines = [shlex.join(["export", *(f"{name}={value}" for name, value in variables.items())])]
    lines.append(shlex.join(["cd", checkout]))
    for part in [meta, *map(as_mapping, as_list(meta.get("outputs"))[:_MOST_OUTPUTS])]:
        lines.append(shlex.join(["conda", "install", *channels, *_requirements(part)]))
        script = as_mapping(part.get("build")).get("script") or part.get("script")
        if part is meta and not script:
            script = "build.sh"
        for line in map(as_text, as_list(script)):
            if re.fullmatch(r"[\w./-]+\.sh", line):
                path = posixpath.join(recipe, line)
                line = f'bash "$RECIPE_DIR"/{line}' if files.has(path) else ""
            lines.append(line.replace(_COMPUTED, UNKNOWN))
    return "\n".join(lines)


def _builds_checkout(meta: Mapping[str, Any], files: Files) -> bool:
    """A project may also keep recipes for its dependencies."""
    for source in map(as_mapping, as_list(meta.get("source"))):
        place = as_text(source.get("git_url") or source.get("url"))
        if "://" not in place or f"/{files.root.name.lower()}" in place.lower():
            return True
    return False


def _requirements(part: Mapping[str, Any]) -> list[str]:
    listed = as_mapping(part.get("requirements"))
    specs = []
    for each in (*as_list(listed.get("build")), *as_list(listed.get("host"))):
        name, _, version = as_text(each).partition(" ")
        version = version.strip().partition(" ")[0]
        if _COMPUTED in version:
            version = ""
        if name and _COMPUTED not in name:
            specs.append(f"{name}={version}" if version[:1].isdigit() else name + version)
    return specs


def _rendered(text: str, given: Mapping[str, str], machine: str) -> str:
    """Apply the selectors and the plain uses of Jinja. A block under a condition is left out."""
    values, lines, depth = dict(given), [], 0

    def value_of(found: re.Match[str]) -> str:
        if compiler := re.fullmatch(r"compiler\(.(\w+).\)", found[1].strip()):
            return _COMPILERS.get(compiler[1], _COMPUTED)
        return values.get(found[1].strip(), _COMPUTED)[:100]

    for whole in text.splitlines():
        line, _, selector = whole[:1000].partition("# [")
        if selector and not _selects(selector.partition("]")[0], machine):
            continue
        if not line.lstrip().startswith("{%"):
            if depth == 0:
                lines.append(re.sub(r"\{\{([^{}]*+)\}\}", value_of, line))
        elif re.match(r"\s*+\{%-? *+(if|for)\b", line) and not re.search("end(if|for)", line):
            depth += 1
        elif re.match(r"\s*+\{%-? *+end(if|for)\b", line):
            depth = max(depth - 1, 0)
        elif depth == 0 and (found := re.search(r"""set (\w+) *= *["']([^"']*)["'] *-?%""", line)):
            values[found[1]] = found[2]
    return "\n".join(lines).replace(UNKNOWN, _COMPUTED)


def _selects(selector: str, machine: str) -> bool:
    """Decide a selector for Linux. A name that is not known is false, as it is for conda."""
    true = {"linux", "unix", machine, "True"}
    if machine == "x86_64":
        true |= {"linux64", "x86"}

    def holds(text: str) -> bool:
        for alternative in text.split(" or "):
            terms = [term.split() for term in alternative.split(" and ")]
            if all(term and (term[-1] in true) != (term[0] == "not") for term in terms):
                return True
        return False

    for _ in range(5):  # levels of parentheses
        selector = re.sub(r"\(([^()]*+)\)", lambda found: f" {holds(found[1])} ", selector)
    return holds(selector)
