"""Asks a package's build backend, through the hooks of PEP 517."""

import shlex
from collections.abc import Iterator
from typing import Any

from envgen.buildsystems import names
from envgen.buildsystems.base import BUILD
from envgen.buildsystems.cmake import environment
from envgen.buildsystems.cmake.switches import Experiments, as_options
from envgen.buildsystems.python.package import package_in
from envgen.buildsystems.suggestions import BuiltTree, Suggestion, suggest_cuda
from envgen.buildsystems.survey import Dependency, Survey
from envgen.formats.python_package import strings
from envgen.layout import STATE, SYSTEM_SCRIPTS

_DEFAULT_BACKEND = "setuptools.build_meta:__legacy__"
_MOST_REQUIREMENTS = 200
_MOST_VARIABLES = 4


def _ask(tree: BuiltTree) -> dict[str, Any]:
    table = package_in(tree.project.top).table("build-system")
    backend = str(table.get("build-backend", _DEFAULT_BACKEND))
    scripts = [f"{SYSTEM_SCRIPTS}/python/{name}" for name in ("assume-gpu", "ask-backend")]
    command = [*scripts, backend, *strings(table.get("backend-path"))]
    answer = tree.ask_json(shlex.join(command))
    return answer if isinstance(answer, dict) else {}


def survey(tree: BuiltTree) -> Survey:
    answer = _ask(tree)
    files = map(tree.path, ("setup.py", "pyproject.toml"))
    origin = next((name for name in files if name in tree.sources), "the package")
    missing = []
    if module := answer.get("module"):
        missing.append(Dependency(kind="module", name=str(module), required=True, origin=origin))
    requirements = list(strings(answer.get("requirements")))[:_MOST_REQUIREMENTS]
    return Survey(missing=missing, requirements=dict.fromkeys(requirements, origin))


def ways_to_cuda(tree: BuiltTree) -> Iterator[Suggestion]:
    """Set a variable that the package looks at, or an option of the CMake files that it runs."""
    _ask(tree)  # for a draft, whose build has not run
    variables = tree.run(f"ls {STATE}/assume-gpu/unset").split()
    for name in list(filter(names.switches_cuda, variables))[:_MOST_VARIABLES]:
        yield suggest_cuda(f"the variable {name}", {"env": {name: "1"}})
    caches = tree.run(f"find {BUILD} -maxdepth 3 -name CMakeCache.txt -printf '%h\\n'").splitlines()
    for build_dir in sorted(caches, key=len)[:1]:
        for settings in Experiments(tree, build_dir).cuda():
            options = as_options(settings)
            yield suggest_cuda(" ".join(options), {"project": {"options": options}})
    yield from environment.ways_to_cuda(tree)
