"""Chooses among a job's builds. Each build system reads its own commands."""

import posixpath
import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from envgen.buildsystems import SYSTEMS, BuildSystem
from envgen.buildsystems.command_line import targets_in
from envgen.buildsystems.make.command_line import cleans
from envgen.scaffold.ci import hidden, own_commands
from envgen.scaffold.ci.compilers import asked_for
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import BUILDING_ACTION, UNKNOWN, Build, Command, Job, is_known, shown
from envgen.scaffold.ci.preparation import changes_before
from envgen.scaffold.ci.settings import name_and_value
from envgen.scaffold.ci.shell.changes import origin_of
from envgen.scaffold.ci.unfollowed import CHORE_JOB, is_named_for_chore, unfollowed_by
from envgen.scaffold.ci.wheels import is_cibuildwheel

_MOST_BUILDS = 32  # of one job
_CACHED = re.compile(r"CC|CXX|CUDA(HOST)?CXX|(C|CXX|F|CUDA|LD)FLAGS")  # at the first configuring
_NOT_THE_PROJECT = re.compile(
    r"(?i)(^|/)(docs?|(third|3rd)[_-]?party|extern(al)?|vendor|deps)(/|$)"
)
_REAL_TARGET = re.compile(r"\b(all|install|tests?|check)\b")
_WHEEL = re.compile(r"\.whl\b|(^|[/_-])wheel|wheel[/_-]|/dist$")
_SAVES_SETTINGS = re.compile(r"config(ure)?")  # a target of Make's
_SKIPS_COMPILING = re.compile(
    r"(?!UV_|PIP_)(\w+_)?((SKIP|NO)_(CMAKE|BUILD|COMPILE|EXT(ENSIONS?)?)|USE_PRECOMPILED)"
)
_GENERATED = "it builds an archive that another build has generated"
_PACKAGE_FILES = ("setup.py", "setup.cfg", "pyproject.toml")
_PLAIN_BACKENDS = ("setuptools", "flit_core", "hatchling", "poetry", "uv_build")
_PLAIN_IMPORTS = {"setuptools", "distutils", "wheel", "packaging", "numpy", "torch"}
_COMPILING_PACKAGE = re.compile(
    r"Extension\b|\bext.modules\W{0,3}[=:\]]|build_(ext|clib|py)"
    r"|(?i:cython|cffi|rust|pybind|nanobind)"
    r"""|["'](--build|make|ninja)["']|\.hooks\b|poetry\.build|(?m:^build *=)|cmdclass\]|exec\("""
)
_COMPILING_MAKEFILE = re.compile(
    r"(?m)\b(CC|CXX|FC|NVCC|MAKE|gcc|cmake|nvcc|pip|setup\.py)\b|^-?include |\.(o|c|cc|cpp|cu)\b"
)


def builds_of(job: Job, files: Files, own: BuildSystem | None, below: str) -> list[Build]:
    """List a job's builds of the draft's directory, or else the next best that it has."""
    if _only_does_chores(job, files.root.name):
        return []
    configured = [each for each in _all_builds(job, files) if not _is_prebuilt(each, job, files)]
    configured = [_unless_generated(build, job, below) for build in configured]
    every = [build for build in configured if not build.is_only_configured]
    found = [build for build in every if not build.obstacle]
    main = [build for build in found if build.directory == below]
    others = [build for build in found if build.directory != below and _is_part(build, files)]
    lost = [build for build in every if build.obstacle]
    # A package that compiles nothing stands for a job only if it is all that the project has.
    native = [build for build in configured if not _only_packages(build, files)]
    if any(not build.obstacle for build in native):
        main = [build for build in main if not _only_packages(build, files)]
    compiled = [build for build in others if not _only_packages(build, files)]
    unseen = hidden.builds_of(job, own, below, files)
    seen_through = [build for build in unseen if not build.obstacle]
    if seen_through and all(build.is_implied for build in main):
        main = []
    placed = _placed(lost, job, files, below, is_needed=not main)
    chosen = _likeliest([*main, *placed], job)
    if chosen:  # a CTest script that is seen to configure is one more build
        chosen += [build for build in seen_through if not build.is_hidden]
    first = min((job.position_of(build.command) for build in chosen[:_MOST_BUILDS]), default=0)
    scripts = [
        each for each in seen_through if each.own_build and job.position_of(each.command) < first
    ]
    chosen = chosen or seen_through or _likeliest(compiled, job)
    chosen = chosen or own_commands.last_resort(job, files)
    chosen = chosen or _compiled_unseen(configured, job, below)
    if not chosen and not unseen and not is_named_for_chore(job):
        chosen = hidden.drivers_of(job, own, below, files)
    if not chosen:
        lost = [_with_reason(build, job, files) for build in lost]
        return [*unseen, *(build for build in lost if build.directory != UNKNOWN)][:1]
    left_out = ("its later builds",) * (len(chosen) > _MOST_BUILDS)
    chosen, others = chosen[:_MOST_BUILDS], others[:_MOST_BUILDS]
    files.budget.spend(len(job.commands) * len(chosen) * (1 + len(others)) // 50)
    starts = [job.position_of(build.command) for build in chosen]
    results = []
    for build, start in zip(chosen, starts, strict=True):
        # What is built between two builds of one directory belongs to the first.
        first = start
        for at, each in zip(starts, chosen, strict=True):
            if (each.directory, each.system) == (build.directory, build.system):
                first = min(first, at)
        end = min((each for each in starts if each > start), default=len(job.commands))
        earlier = _installed_before(first, build, [*others, *main[:_MOST_BUILDS]], job)
        later = []
        for other in others if build.directory == below else ():
            position = job.position_of(other.command)
            if start < position < end:
                before = _installed_before(position, other, [*earlier, build], job)
                later.append(replace(other, earlier=before))
        earlier = (*earlier, *scripts[-1:])
        build = own_commands.by_its_script(build, job)
        results.append(
            replace(build, earlier=earlier, later=tuple(later), left_out=build.left_out + left_out)
        )
    return results


def _is_prebuilt(build: Build, job: Job, files: Files) -> bool:
    """Tell whether a Python package is told to compile nothing, or is given another job's files."""
    if not SYSTEMS[build.system].loads_into_python:
        return False
    if build.is_implied and _tests_wheel(job):
        return True
    files.budget.spend(len(build.command.env) // 10 + len(job.changes) * len(job.artifacts) // 20)
    for name, value in build.command.env.items():
        if _SKIPS_COMPILING.fullmatch(name[:100]) and value.lower() in ("1", "on", "true", "yes"):
            return True
    places = set(job.artifacts)
    for change in changes_before(build, job):
        if f"{change.source}/".startswith(tuple(f"{each}/" for each in job.artifacts)):
            places.update([change.path, posixpath.dirname(change.path)])
    names = filter(None, map(job.name_of, places))
    return any(files.has(f"{name}/__init__.py") for name in names)


def _only_packages(build: Build, files: Files) -> bool:
    """Tell whether a build is of a Python package whose own files show that it compiles nothing."""
    system = SYSTEMS[build.system]
    if build.obstacle or build.options or not system.loads_into_python:
        return False
    texts = (files.text(posixpath.join(build.directory, name)) for name in _PACKAGE_FILES)
    return files.parsed("\n".join(texts), _is_pure)


def _is_pure(text: str, _: object) -> bool:
    backend = re.search(r"""(?m)^build-backend *= *["'](\w*)""", text)
    imported = set(re.findall(r"(?m)^[ \t]*+(?:from|import) ([\w.]\w*)", text))
    if backend[1] not in _PLAIN_BACKENDS if backend else "setuptools" not in imported:
        return False
    if imported - sys.stdlib_module_names - _PLAIN_IMPORTS:
        return False  # a helper may do anything
    starts_programs = re.search(r"subprocess|os\.system|spawn", text) and '"--install"' not in text
    return not starts_programs and not _COMPILING_PACKAGE.search(text)


def _unless_generated(build: Build, job: Job, below: str) -> Build:
    """Keep the build of an archive that the project's build has generated off the checkout."""
    is_after = (
        job.unpacks_product is not None and job.position_of(build.command) > job.unpacks_product
    )
    if is_after and (build.obstacle or build.directory == below):
        return replace(build, directory="", obstacle=_GENERATED)
    return build


def _tests_wheel(job: Job) -> bool:
    """Tell whether a job takes a wheel that another has built."""
    words = [word for command in job.commands[:200] for word in command.words[:20]]
    return bool(job.artifacts) and any(map(_WHEEL.search, (job.name, *job.artifacts, *words)))


def _compiled_unseen(builds: Sequence[Build], job: Job, below: str) -> list[Build]:
    """Give what a job configures before it runs something that may compile that."""
    if is_named_for_chore(job) or any(_runs_chore(command) for command in job.commands):
        return []
    own = [build for build in builds if build.is_only_configured and not build.obstacle]
    own = [build for build in own if build.directory == below]
    own = [build for build in own if _may_compile_after(build.command, job)]
    remarks = ("it was only seen to configure",)
    return _likeliest([replace(build, remarks=remarks) for build in own], job)


def _may_compile_after(configure: Command, job: Job) -> bool:
    later = job.commands[job.position_of(configure) + 1 :]
    return any(each.program == "ctest" or unfollowed_by(each, job) for each in later)


def _runs_chore(command: Command) -> bool:
    if command.program in ("make", "ninja", "cpack") or "--build" in command.words:
        return not command.compiles and "--version" not in command.words
    return bool(re.search("clang-tidy|cppcheck|iwyu|doxygen", command.program[:100]))


def _only_does_chores(job: Job, project: str) -> bool:
    """Tell whether a job is named for documents or a linter, and builds only targets for that."""
    if not CHORE_JOB.search(job.name[:100]):
        return False
    compiling = [command for command in job.commands if command.compiles]
    for command in compiling:
        targets = " ".join(targets_in(command.words)).lower()
        if not targets or project.lower() in targets or _REAL_TARGET.search(targets):
            return False
    is_sure = bool(compiling or CHORE_JOB.fullmatch(job.name[:100]))
    return is_sure and not any(_builds_package(command) for command in job.commands)


def _builds_package(command: Command) -> bool:
    return any(SYSTEMS[name].loads_into_python for name in command.invocations)


def _with_reason(build: Build, job: Job, files: Files) -> Build:
    """Have another project's build listed if that is given the checkout, and so compiles it."""
    own = files.root.name.lower()
    given = dict(map(name_and_value, build.options))
    for name, value in build.command.env.items():
        if own in name.lower():
            given[name] = value
    for name, value in given.items():
        is_checkout = "/" in value and build.command.path(value) == job.checkout
        if is_checkout and build.directory == UNKNOWN and not name.startswith("CMAKE_"):
            obstacle = f"it builds another project, which gets the checkout as {shown(name)}"
            return replace(build, directory="", obstacle=obstacle)
    return build


def builds_before(
    wheel: Build, job: Job, files: Files, own: BuildSystem | None, below: str
) -> tuple[Build, ...]:
    """List what a wheel's hooks build of the checkout, such as the library that it wraps."""
    parts = {}
    for build in builds_of(job.before(wheel.command), files, own, below):
        for part in (*build.earlier, build):
            is_wheels = (part.directory, part.system) == (wheel.directory, wheel.system)
            if not part.obstacle and not is_wheels and (part.own_build or not part.is_hidden):
                parts[part.directory, part.system] = part
    return tuple(parts.values())


def _likeliest(builds: list[Build], job: Job) -> list[Build]:
    # Beside another system's build, Make runs the files which that one generated.
    builds = [build for build in builds if not SYSTEMS[build.system].runs_generated_files] or builds
    builds = [build for build in builds if not build.is_implied] or builds[:1]
    # Beside a certain build, one that may not run counts if it has settings of its own.
    if any(build.command.is_certain for build in builds):
        builds = [build for build in builds if build.command.is_certain or _is_spelled_out(build)]
    return _joined(builds, job)


def _is_spelled_out(build: Build) -> bool:
    is_configured = not SYSTEMS[build.system].runs_generated_files
    return is_configured and bool(build.options) and is_known("".join(build.options))


def _installed_before(
    end: int, build: Build, others: Sequence[Build], job: Job
) -> tuple[Build, ...]:
    """Give the last build of each other part that the job installs before some command."""
    earlier = {}
    for other in others:
        between = job.commands[job.position_of(other.command) : end]
        is_installed = False
        for command in between[:1] if other.compiles else between[:8]:
            is_installed |= bool({"install", "--install", "develop"} & {*command.words[:8]})
        is_apart = other.directory != build.directory or _wraps(build, other)
        is_seen = not other.is_hidden and other.command.image == build.command.image
        if is_installed and is_apart and is_seen:
            earlier[other.directory, other.system] = other
    return tuple(earlier.values())


def _wraps(build: Build, other: Build) -> bool:
    """Tell whether a build is of a Python package, and another of a library that it may need."""
    if not build.system or not SYSTEMS[build.system].loads_into_python:
        return False
    return other.system != build.system


def _all_builds(job: Job, files: Files) -> list[Build]:
    """Give every build. One whose source is outside the checkout has UNKNOWN for its directory."""
    builds = []
    for system in SYSTEMS.values():
        builds += [_located(build, job, files) for build in _asked_of(system, job)]
    return builds


def _asked_of(system: BuildSystem, job: Job) -> list[Build]:
    """Read a system's commands. A build directory that is configured again keeps its settings."""
    builds: list[Build] = []
    pending: list[Build] = []  # that are configured, and not yet compiled
    trees: dict[str, Build] = {}
    for command in job.commands:
        asked = None if command.is_before_checkout else command.invocations.get(system.name)
        if command.program == "rm" or command.words[:2] == ("git", "clean"):
            trees = {tree: each for tree, each in trees.items() if not _removes(command, tree)}
        if asked is not None:
            build = Build(command=command, system=system.name, **vars(asked))
            tree = command.path(build.tree) if build.tree else ""
            build = replace(build, tree=tree if is_known(tree) else "")
            before = trees.get(_source_of(build)) or trees.get(build.tree)
            if before and before.command.image == command.image:
                build = _configured_again(before, build)
            if before and build.tree == before.tree:
                pending = [each for each in pending if each is not before]
            (builds if build.compiles else pending).append(build)
            pending = pending[: _MOST_BUILDS + 1]
            if build.tree and command.is_certain and len(trees) < _MOST_BUILDS:
                trees[build.tree] = build
        if command.compiles or command.words[0] == BUILDING_ACTION:
            builds, pending = builds + pending, []
    return builds + [replace(build, is_only_configured=True) for build in pending]


def _configured_again(before: Build, build: Build) -> Build:
    if _source_of(build) not in (before.tree, _source_of(before)):
        return build
    names = {name_and_value(option)[0] for option in build.options}
    kept = [option for option in before.options if name_and_value(option)[0] not in names]
    cached = {k: v for k, v in before.command.env.items() if _CACHED.fullmatch(k[:20])}
    return replace(
        before,
        command=build.command,
        source=_source_of(before),
        options=(*kept, *build.options)[:200],
        env=cached | dict(before.env),
        toolchain=build.toolchain or before.toolchain,
    )


def _removes(command: Command, tree: str) -> bool:
    """Tell whether `rm` or `git clean` empties a build directory, or may."""
    if command.program == "git":
        return True
    for word in command.words[1:20]:
        path = command.path(word.removesuffix("CMakeCache.txt").removesuffix("*"))
        if not word.startswith("-") and (f"{tree}/".startswith(f"{path}/") or not is_known(path)):
            return True
    return False


def _located(build: Build, job: Job, files: Files) -> Build:
    system, source = SYSTEMS[build.system], _source_of(build)
    directory = job.name_of(source)
    if system.loads_into_python and build.source.endswith(".tar.gz"):  # its source distribution
        for part in ("", *files.listed("", ("",))[:100]):
            if _has_files(build, part, files):
                return replace(build, directory=part)
    if not is_known(source) and not system.runs_generated_files:
        return replace(build, obstacle="the directory it builds is known only when it runs")
    if directory is not None and _has_files(build, directory, files):
        return replace(build, directory=directory)
    if staged := _staged(build, job, files):
        return staged
    # A directory that is wholly missing is most often a dependency's clone.
    if directory and (files.has_directory(directory.partition("/")[0]) or is_cibuildwheel(build)):
        missing = shown(f"{directory}/{system.files[0]}")
        obstacle = f"it builds {missing}, which the checkout lacks"
        return replace(build, directory=directory, obstacle=obstacle)
    return replace(build, directory=UNKNOWN, obstacle="it builds another project")


def _staged(build: Build, job: Job, files: Files) -> Build | None:
    """Take the build of a copy for one of the original.

    A package that is put together from several directories builds nowhere else, so the native
    build that is copied into it stands for it.
    """
    changes, own = changes_before(build, job), SYSTEMS[build.system]
    origins: dict[str, str] = {}  # the directory of each system's file
    for system in SYSTEMS.values() if changes else ():
        for name in system.files:
            if origin := origin_of(posixpath.join(_source_of(build), name), job, files, changes):
                origins.setdefault(system.name, posixpath.dirname(origin))
    if own.name not in origins or _NOT_THE_PROJECT.search(origins[own.name]):
        return None
    remarks = ("it builds a copy of the source",)
    build = replace(build, directory=origins[own.name], stage=_source_of(build), remarks=remarks)
    for name, directory in origins.items() if own.loads_into_python else ():
        if directory != build.directory and not SYSTEMS[name].runs_generated_files:
            words = ["-D{}={}".format(*name_and_value(option)) for option in build.options]
            return replace(
                build,
                system=name,
                directory=directory,
                options=SYSTEMS[name].options_for_script(words),
                left_out=("the package that it makes around this",),
            )
    return build


def _source_of(build: Build) -> str:
    return build.command.path(build.source)


def _has_files(build: Build, directory: str, files: Files) -> bool:
    return any(files.has(posixpath.join(directory, name)) for name in SYSTEMS[build.system].files)


def _build_file(build: Build, directory: str, files: Files) -> str:
    texts = (files.text(posixpath.join(directory, name)) for name in SYSTEMS[build.system].files)
    return next(filter(None, texts), "")


def _is_part(build: Build, files: Files) -> bool:
    """Tell whether another directory's build compiles a part of the project."""
    if _NOT_THE_PROJECT.search(build.directory):
        return False
    if not SYSTEMS[build.system].runs_generated_files:
        return True
    return files.parsed(_build_file(build, build.directory, files), _is_compiling_makefile)


def _is_compiling_makefile(text: str, _: object) -> bool:
    return not text or _COMPILING_MAKEFILE.search(text) is not None


def _placed(
    lost: Sequence[Build], job: Job, files: Files, below: str, *, is_needed: bool
) -> list[Build]:
    """Pick the builds that seem to be the project's, though their source was not traced to it.

    Such a build sets options of the project's own. Or its source is unknown, and the job has
    fetched no other. Unless one `is_needed`, an option must bear the project's name.
    """
    has_others = any(
        command.program in ("tar", "unzip") or "clone" in command.words[:2]
        for command in job.commands
        if not command.is_before_checkout
    )
    placed = []
    for build in lost:
        if build.obstacle == _GENERATED:
            continue
        if SYSTEMS[build.system].runs_generated_files or not _has_files(build, below, files):
            continue
        words = files.parsed(_build_file(build, below, files), _words)
        names = re.findall(r"(?:^| )-D(?!CMAKE_|BUILD_)(\w+)", " ".join(build.options)[:5000])
        known = [name for name in names if name in words]
        is_unknown = not is_known(_source_of(build))
        is_named = any(name.lower().startswith(f"{files.root.name.lower()}_") for name in known)
        is_likely = len(known) * 2 > len(names) or (is_unknown and (known or not has_others))
        is_elsewhere = build.directory not in (UNKNOWN, "")  # in a part of the checkout
        if (is_named and not is_elsewhere) or (is_likely and is_needed):
            remark = "its source directory is taken to be the project's"
            placed.append(replace(build, directory=below, obstacle="", remarks=(remark,)))
    return placed


def _words(text: str, _: object) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def _joined(builds: Sequence[Build], job: Job) -> list[Build]:
    """Join the runs of Make that have the same settings, with no cleaning between them."""
    if not all(SYSTEMS[build.system].runs_generated_files for build in builds):
        return list(builds)
    builds = _with_saved_settings(builds)
    # Beside runs with settings, a bare one for some targets only prepares or follows up.
    if any(map(_has_settings, builds)):
        builds = [build for build in builds if _has_settings(build) or not _is_errand(build)]
    by_command = {id(build.command): build for build in builds}
    joined: list[Build] = []
    is_clean = True
    for command in job.commands:
        is_clean |= cleans(command.words)
        if (build := by_command.get(id(command))) is None:
            continue
        if not is_clean and _settings(build) == _settings(joined[-1]):
            targets = dict.fromkeys((joined[-1].targets or ("all",)) + (build.targets or ("all",)))
            joined[-1] = replace(joined[-1], targets=() if [*targets] == ["all"] else (*targets,))
        elif is_clean or not _follows_up(build, joined[-1]):
            joined.append(build)
        is_clean = False
    return joined


def _with_saved_settings(builds: Sequence[Build]) -> list[Build]:
    """Give the settings of `make configure` to the runs after it, which then stand for it."""
    results: list[Build] = []
    saved: dict[str, Build] = {}  # by directory
    for build in builds:
        if build.targets and all(map(_SAVES_SETTINGS.fullmatch, build.targets)):
            saved[build.directory] = build
        elif before := saved.get(build.directory):
            results = [each for each in results if each is not before]
            options = tuple(dict.fromkeys((*before.options, *build.options)))
            build = replace(build, options=options, env={**before.env, **build.env})
        results.append(build)
    return results


def _follows_up(build: Build, before: Build) -> bool:
    """Tell whether a run only asks for more targets, in a tree that is wholly built."""
    places = [(each.directory, each.command.image) for each in (build, before)]
    tools = [asked_for({}, {**each.command.env, **each.env}) for each in (build, before)]
    is_built = not before.targets or "all" in before.targets
    is_alike = places[0] == places[1] and tools[0] == tools[1]
    return (
        is_built and is_alike and not _is_errand(replace(before, targets=())) and _is_errand(build)
    )


def _is_errand(build: Build) -> bool:
    return bool(build.targets) or bool({"install", "test", "check"} & {*build.command.words})


def _has_settings(build: Build) -> bool:
    return bool(build.options or build.env or build.command.inline)


def _settings(build: Build) -> object:
    return build.directory, build.options, build.env, build.command.env, build.command.image
