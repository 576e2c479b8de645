"""Answering a diagnosis's questions: from the package index, and from the failed container."""

import glob
import posixpath
import re
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from envgen import limits
from envgen.buildsystems.suggestions import BuiltTree
from envgen.catalog import values
from envgen.catalog.reader import builtin_bases
from envgen.diagnosis import System
from envgen.diagnosis.needs import library_list
from envgen.engine.containers import Container
from envgen.engine.owners import Owner
from envgen.errors import EnvgenError
from envgen.fetch.store import Store
from envgen.layout import PREFIX
from envgen.model import CONDA_PREFIX, SYSROOT, Base
from envgen.progress import NullProgress
from envgen.record import reading
from envgen.record.model import Command
from envgen.repositories import conda_contents
from envgen.repositories.apt.contents import Contents
from envgen.repositories.apt.mirrors import host_mirror, suites_of
from envgen.repositories.bootstrap import remembered_mirror
from envgen.repositories.downloader import Downloader
from envgen.runner.outputs import output_of, read_file
from envgen.sandbox.config import Sandbox
from envgen.settings import Settings
from envgen.util.concurrency import run_program
from envgen.util.patterns import matches

Mirror = Callable[[], str | None]
_HEADER_ROOTS = {
    "apt": ("/usr", "/opt"),
    "target": ("/usr/local", SYSROOT),
    "conda": ("/usr/local", f"{CONDA_PREFIX}/include"),
}
_MAX_SYMBOLS = 2  # each search reads every library


class IndexedSystem(System):
    """A base of which only the package index is known."""

    def __init__(self, store: Store, base: Base, platform: str, mirror: Mirror) -> None:
        self._store, self._base, self._mirror = store, base, mirror
        self._architecture = platform.removeprefix("linux/")

    def packages_with(self, kind: str, name: str) -> list[str]:
        """Find the packages with a file, in a neighbouring release if this one has no index."""
        own = self._contents(self._base)
        found = own.packages_with(kind, name)
        if found is not None:
            return found
        for base in self._neighbours():
            found = self._contents(base).packages_with(kind, name)
            if found is not None:
                return list(filter(own.has_package, found))
        return []

    def lacks_header(self, name: str) -> bool | None:
        found = self._contents(self._base).packages_with("header", name)
        return None if found is None else not found

    def source_tree_with(self, name: str) -> tuple[str, str] | None:
        return self._contents(self._base).source_tree_with(name)

    def has_package(self, name: str) -> bool | None:
        return self._contents(self._base).has_package(name)

    def pypi_name(self, package: str) -> str | None:
        for contents in map(self._contents, (self._base, *self._neighbours())):
            if contents.has_index():
                return contents.pypi_name(package)
        return None

    def _contents(self, base: Base) -> Contents:
        mirror = None
        with suppress(EnvgenError):
            mirror = None if self._store.settings.offline else self._mirror()
        return Contents(self._store, base, self._architecture, mirror)

    def demangle(self, symbol: str) -> str:
        if not symbol.startswith("_Z") or not shutil.which("c++filt"):
            return symbol
        return run_program(["c++filt", "--", symbol]).stdout.strip() or symbol

    def _neighbours(self) -> list[Base]:
        own = self._base
        bases = [b for b, _ in builtin_bases().values() if b.distribution == own.distribution]
        others = [base for base in bases if base.name != own.name]
        return sorted(others, key=lambda base: abs(float(base.release) - float(own.release)))


def indexed_system(name: str, platform: str, settings: Settings) -> IndexedSystem:
    """Open a base's index with no engine: at the set mirror, a bootstrap's, or the host's."""
    _, base = values.base(name, [each for each, _ in builtin_bases().values()])
    repository = suites_of(base, platform)[base.codename]

    def mirror() -> str | None:
        remembered = remembered_mirror(settings.home) if repository == "debian" else None
        return settings.mirror(repository) or remembered or host_mirror(base)

    return IndexedSystem(Store(settings, Owner.of(settings.home).scratch), base, platform, mirror)


class ContainerSystem(IndexedSystem):
    """The container in which a step has just failed."""

    def __init__(self, sandbox: Sandbox, box: Container, *, no_network: bool) -> None:
        job, downloader = sandbox.job, Downloader(sandbox.engine, NullProgress())
        recipe = job.environment.recipe
        repository = suites_of(recipe.base, recipe.platform)[recipe.base.codename]
        mirror = partial(downloader.mirrors(recipe, job.base).address, repository)
        super().__init__(downloader.store, recipe.base, recipe.platform, mirror)
        self._box, self._user = box, sandbox.user
        self._build_system = sandbox.steps.system
        self.no_network, self.versions = no_network, job.versions
        if recipe.glibc:  # which the build uses in place of the base's
            self.versions = {**job.versions, "glibc": recipe.glibc}
        self.library_list = library_list(recipe)
        self._recipe, self._project = recipe, job.project
        self.axes, self.setup = job.environment.toolchain, job.project.commands_of("setup") or ()
        if any(part.name == "gcc" and part.provider == "conda" for part in recipe.parts):
            self.compiler_list = "conda"
        self._definitions: dict[str, list[tuple[str, str]]] = {}

    def has(self, remedy: Mapping[str, Any]) -> bool:
        if remedy.keys() - {"matrix", "packages", "cuda_libs"}:
            return False
        for axis, value in remedy.get("matrix", {}).items():
            if not matches(value, (self.axes or {}).get(axis, "none")):
                return False
        for solver, names in remedy.get("packages", {}).items():
            if not set(names) <= set(getattr(self._recipe.packages, solver)):
                return False
        asked = " ".join((*self._recipe.packages.apt, *self._recipe.packages.conda))
        return all(library in asked for library in remedy.get("cuda_libs", ()))

    def conda_pypi_name(self, module: str) -> str | None:
        if self._store.settings.offline:
            return None
        return conda_contents.pypi_name_of(self._store, self._recipe.platform, module)

    def conda_package_with(self, kind: str, name: str) -> str | None:
        if self._store.settings.offline or self.library_list == "target":
            return None
        return conda_contents.package_with(self._store, self._recipe.platform, kind, name)

    def was_linked(self, library: str) -> bool:
        failed = self._failed_commands
        return bool(failed) and all(f"-l{library}" in each.arguments for each in failed)

    def options_to_link(self, flags: str) -> list[str]:
        if self._build_system is None:
            return []
        read, run = (partial(each, self._box, self._user) for each in (read_file, output_of))
        tree = BuiltTree(project=self._project, sources=(), read=read, run=run)
        return self._build_system.options_to_link(tree, flags)

    @cached_property
    def _failed_commands(self) -> list[Command]:
        command = ["/envgen/read-record"]
        status, output = self._box.run(command, user=self._user, limit=limits.BUILD_RECORD)
        commands = () if status else reading.parse(output).commands
        return [each for each in commands if each.failed and not each.probe]

    def local_package(self, module: str) -> str | None:
        """Find a directory below the root that has both the module and a package's build file."""
        left_out = ["-name", ".?*", "-o", "-path", f"./{glob.escape(self._project.build_dir)}"]
        wanted = ["-name", "setup.py", "-o", "-name", "pyproject.toml"]
        wanted += ["-o", "-name", f"{module}.py", "-o", "-path", f"*/{module}/__init__.py"]
        search = ["find", ".", "(", *left_out, ")", "-prune", "-o", "(", *wanted, ")", "-print"]
        output = self._box.run(["env", "-C", "/work/source", *search], user=self._user)[1]
        paths = {line.removeprefix("./") for line in output.splitlines()}
        for path in sorted(paths, key=lambda each: (each.count("/"), each)):
            directory, name = posixpath.split(path)
            homes = [f"{directory}/{below}{module}" for below in ("", "src/", "python/")]
            files = {home + ending for home in homes for ending in (".py", "/__init__.py")}
            if directory and name in ("setup.py", "pyproject.toml") and files & paths:
                return directory
        return None

    def demangle(self, symbol: str) -> str:
        if not symbol.startswith("_Z"):
            return symbol
        status, output = self._box.run(["c++filt", "--", symbol])
        return symbol if status else output.strip()

    def definitions(self, symbol: str) -> list[tuple[str, str]] | None:
        name = _function_name(symbol)
        if name not in self._definitions:
            if len(self._definitions) >= _MAX_SYMBOLS or not re.fullmatch(r"[\w:~]+", name):
                return None
            word = name.rpartition(":")[2].lstrip("~")
            output = self._box.run(["/envgen/find-symbol", word], user=self._user)[1]
            rows = re.findall(r"(?m)^(/[^:\s]+):\S* [A-TV-Zi] ([^@\n]+)", output)
            self._definitions[name] = [row for row in rows if _function_name(row[1]) == name]
        return self._definitions[name]

    def directory_with(self, header: str) -> str | None:
        """Find a header's directory. A bare name, as uuid.h, counts only in one named like it."""
        roots = _HEADER_ROOTS[self.library_list]
        search = ["find", *roots, "-path", f"*/include*/{glob.escape(header)}", "-xtype", "f"]
        paths = self._box.run(search, user=self._user)[1].splitlines()
        directories = [path.removesuffix(f"/{header}") for path in paths if path.startswith("/")]
        likely = [
            each for each in directories if "/" in header or header[:3].lower() in each.lower()
        ]
        return min(likely, key=len, default=None)

    def search_path(self, variable: str) -> list[str]:
        value = self._box.run(["/envgen/with-env", "printenv", variable], user=self._user)[1]
        return [each for each in value.strip().split(":") if each and not each.startswith(PREFIX)]

    def directory_flags(self, library: str) -> list[str]:
        ask = ["/envgen/with-env", "pkg-config", "--cflags-only-I", "--libs-only-L", "--"]
        for name in (library, f"lib{library}"):
            status, output = self._box.run([*ask, name], user=self._user)
            if not status:
                return output.split()
        return []

    def own_file(self, kind: str, name: str) -> str | None:
        return self._box.run(["/envgen/own-file", kind, name], user=self._user)[1].strip() or None

    def path_out_of_source(self, name: str, includer: str) -> str | None:
        command = ["/envgen/path-out-of-source", name, posixpath.dirname(includer)]
        command.append(self._project.directory)
        return self._box.run(command, user=self._user)[1].strip() or None


def _function_name(symbol: str) -> str:
    return re.sub(r"\[abi:\w+\]|__cxx11::|__1::", "", symbol.partition("(")[0])
