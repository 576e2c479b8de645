"""The keys of a matrix file. These tables both validate it and make its JSON Schema."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from envgen.buildsystems import SYSTEMS
from envgen.catalog import Catalog
from envgen.config.document import ListNode, Node
from envgen.config.repository import repository_validator
from envgen.config.validators import (
    SCALAR,
    ListOf,
    MapOf,
    OneOf,
    Record,
    Scalar,
    Validator,
    choice,
    folded,
    matching,
)
from envgen.errors import InputError
from envgen.matrix import package_lists, values
from envgen.matrix.axes import read_value
from envgen.steps import DEFAULT_NETWORK, STEPS
from envgen.util.text import quote
from envgen.util.units import parse_size

MAX_VALUES = 200
MAX_VARIANTS = 20

Keys = dict[str, tuple[Validator, str]]


def _spelled(parse: Callable[[str], str], pattern: str) -> Scalar:
    return Scalar(parse, SCALAR | {"pattern": f"^{pattern}$"})


def _some(found: list[str], node: Node) -> tuple[str, ...]:
    if isinstance(node, ListNode) and not node:
        raise InputError("the list is empty", "give a value, or remove the key")
    if isinstance(node, ListNode) and "" in node:
        raise InputError("an entry of the list is empty", "remove it, or write none")
    return tuple(dict.fromkeys(found))


_TEXT = Scalar(values.filled)
_NAME = _spelled(values.name, values.NAME)
_FLAG = Scalar(values.flag, {"type": ["boolean", "string", "null"]})
_WORDS = ListOf(Scalar(values.word))
_PATHS = ListOf(Scalar(values.relative_path))
_STEP = ListOf(Scalar(str, nullable=True), values.commands)
_STEP_NAMES = ListOf(
    Scalar(values.network_word, SCALAR | {"examples": list(STEPS)}), values.network
)
_VARIABLE = _spelled(values.variable, values.VARIABLE)

_MOUNT = OneOf(
    Scalar(values.mount),
    Record(
        {
            "source": (Scalar(values.host_path), "A path on the host, from this file's directory."),
            "target": (Scalar(values.container_path), "Where it appears in the container."),
            "writable": (_FLAG, "Whether steps may write there. False by default."),
        },
        required=("source", "target"),
    ),
)

PROJECT = Record(
    {
        "source": (Scalar(values.host_path), "The project's directory, from this file's."),
        "directory": (
            Scalar(values.subdirectory),
            "The subdirectory with the build files. The steps and these paths start there.",
        ),
        "system": (choice(*SYSTEMS, "none"), "The build system, instead of the detected one."),
        "options": (ListOf(_TEXT, values.options), "Arguments for the configure step."),
        "preset": (_TEXT, "A configure preset of CMakePresets.json."),
        "build_targets": (
            ListOf(Scalar(values.build_target)),
            "The targets to build, instead of the default ones.",
        ),
        **{name: (_STEP, step.description) for name, step in STEPS.items()},
        "setup_inputs": (_PATHS, "Globs of the files whose change makes setup run again."),
        "test_jobs": (
            Scalar(values.test_jobs, SCALAR | {"examples": ["auto"]}),
            "How many tests run at once: a number, or auto for the step's share of the cores.",
        ),
        "tests_only_compile": (
            _FLAG,
            "Whether the tests only compile or lint, and start nothing that was built.",
        ),
        "needs_gpu": (
            ListOf(_TEXT),
            "The tests that run only under test --gpus, by name. * stands for any text.",
        ),
        "force_cuda_arch": (
            _FLAG,
            "Give nvcc the environment's GPU architectures in place of those that the build names.",
        ),
        "force_cuda_headers": (
            _FLAG,
            "Put the toolkit's CUB and Thrust before any copy on the build's include path.",
        ),
        "junit": (_PATHS, "Globs of the JUnit reports that the test commands write."),
        "artifacts": (_PATHS, "Globs of the files to copy to .envgen/artifacts/NAME/."),
        "optional_artifacts": (_PATHS, "Globs of more such files, which a run may lack."),
        "build_dir": (Scalar(values.build_dir), "The build directory. build by default."),
        "network": (
            _STEP_NAMES,
            f"true, false, or the steps that may download. "
            f"[{', '.join(DEFAULT_NETWORK)}] by default.",
        ),
        "direct_network": (
            _STEP_NAMES,
            "true, false, or the steps whose programs ignore the proxy and need a network.",
        ),
        "lock_test_downloads": (_FLAG, "Let the tests download, and lock what they get."),
        "timeout": (Scalar(values.duration), "The time limit of each step, such as 90s or 30m."),
        "allow_failure": (_FLAG, "Show a failure without failing the run."),
        "mounts": (ListOf(_MOUNT), "Host paths for the container: SOURCE:TARGET[:rw]."),
        "pass_env": (ListOf(_VARIABLE), "The host's variables that steps may see."),
        "shm_size": (Scalar(parse_size), "The size of /dev/shm. 1g by default."),
    },
    elsewhere=dict.fromkeys(("env", "packages"), "it belongs beside 'project', not in it"),
)

PACKAGES = Record(
    {
        "apt": (ListOf(Scalar(values.apt_package)), "The distribution's: NAME or NAME=VERSION."),
        "target": (
            ListOf(Scalar(values.apt_package)),
            "The distribution's libraries, for the processor that the target axis names.",
        ),
        "conda": (
            ListOf(Scalar(package_lists.conda_entry)),
            "conda-forge's, such as zlib>=1.3, or the path of an environment.yml.",
        ),
        "pip": (
            ListOf(Scalar(package_lists.pip_entry)),
            "PyPI's, such as numpy==1.26.4; NAME @ URL; or -r requirements.txt.",
        ),
        "pip_indexes": (
            ListOf(Scalar(values.pip_index)),
            "Indexes to search before PyPI. The first that has a project is used for it.",
        ),
        "pip_before": (
            ListOf(Scalar(values.date), values.only_one),
            "A date, such as 2021-09-01. pip's packages are those that were uploaded by then.",
        ),
    }
)

_APT = PACKAGES.keys["apt"]
_TOOLS = OneOf(_APT[0], Record({"apt": _APT}, otherwise="A shell takes only apt's packages"))
_SHELL = Record({"packages": (_TOOLS, "apt's packages: a list, or the same under `apt`.")})

SETTINGS = ("packages", "cuda_libs", "repositories", "forbid", "ignore_rules", "env", "project")
"""What the top level, a variant, an override and an include entry may all hold."""

_STEP_VARIABLES = ("name", "build_dir", "jobs", "prefix", "state", "filter", "timeout", "home")
"""A variant becomes ENVGEN_<ITS NAME>, and these are in use."""

_IN_PROJECT = dict.fromkeys(PROJECT.keys, "it belongs under 'project'")
_IN_PACKAGES = dict.fromkeys(PACKAGES.keys.keys() - {"target"}, "it belongs under 'packages'")

SPARE = "x-"
EXTENDS = _NAME
COMPONENTS = ListOf(Scalar(values.host_path))


def _settings(catalog: Catalog) -> Keys:
    library = Scalar(catalog.normalize_cuda_lib, SCALAR | {"examples": list(catalog.cuda_libs)})
    return {
        "packages": (PACKAGES, "Further packages for the image."),
        "cuda_libs": (ListOf(library), "CUDA libraries to add to driver: stub."),
        "repositories": (
            ListOf(repository_validator()),
            "Further apt repositories, each with a pinned key.",
        ),
        "forbid": (_WORDS, "Globs of packages that must not be pulled in."),
        "ignore_rules": (ListOf(choice(*catalog.rule_names)), "Compatibility rules to pass over."),
        "env": (MapOf(_VARIABLE, Scalar(str)), "Variables for steps and shells."),
        "project": (PROJECT, "How to build and test the project."),
    }


def variants_validator(catalog: Catalog) -> MapOf:
    taken = {*catalog.axes, *SETTINGS, *_STEP_VARIABLES}

    def axis(text: str) -> str:
        name = matching(values.AXIS, "a name: use letters, digits, _ and -")(text)
        if folded(name) in taken:
            raise InputError(
                f"{quote(name)} already has a meaning", "give the variant another name"
            )
        taken.add(folded(name))
        return name

    settings = Record(_settings(catalog), elsewhere=_IN_PROJECT | _IN_PACKAGES)
    return MapOf(_spelled(axis, values.AXIS), MapOf(_NAME, settings, MAX_VALUES), MAX_VARIANTS)


def file_validator(catalog: Catalog, variants: Mapping[str, Sequence[str]]) -> Record:
    """The whole file, given the axes of its components and the names of its variants."""

    def value(axis: str) -> Scalar:
        examples = {"examples": list(catalog.values(axis))}
        return Scalar(partial(read_value, catalog, axis), SCALAR | examples, nullable=True)

    settings = _settings(catalog)
    patterns = ListOf(Scalar(lambda text: text, nullable=True), _some, MAX_VALUES)
    condition = Record(
        dict.fromkeys(
            (*catalog.axes, *variants), (patterns, "A value, a glob, a range, any, or a list.")
        ),
        noun="axis",
        others=patterns.schema(),
    )
    axes = Record(
        {
            axis: (ListOf(value(axis), _some, MAX_VALUES), f"The {axis} axis: a value or a list.")
            for axis in catalog.axes
        },
        noun="axis",
        others=patterns.schema(),
        otherwise="Other software goes under 'packages', and an axis of your own under 'variants'",
        elsewhere=dict.fromkeys(
            (*SETTINGS, "include", "exclude", "variants", "overrides", "select"),
            "it belongs at the top level, beside 'matrix'",
        ),
    )
    include = Record(
        {"name": (_NAME, "The environment's whole name.")}
        | {axis: (value(axis), f"One value of {axis}.") for axis in catalog.axes}
        | {axis: (choice(*names), "") for axis, names in variants.items()}
        | settings,
        others=SCALAR,
        elsewhere=_IN_PROJECT | _IN_PACKAGES,
    )
    override = Record(
        {"when": (condition, "The axes that a combination must match.")} | settings,
        required=("when",),
        elsewhere=_IN_PROJECT | _IN_PACKAGES | dict.fromkeys(catalog.axes, "it belongs in 'when'"),
    )
    keys: Keys = {
        "matrix": (axes, "The axes. Each takes one value or a list; lists multiply."),
        "version": (Scalar(values.version, {"enum": [1, "1"]}), "The format's version: 1."),
        "name": (_NAME, "Starts each environment's name. The directory's name by default."),
        "extends": (EXTENDS, "A shipped matrix to start from."),
        "components": (COMPONENTS, "The project's own component files, or directories of them."),
        "variants": (variants_validator(catalog), "The project's own axes, which share images."),
        "exclude": (ListOf(condition), "Drops each combination that matches all keys of an entry."),
        "include": (ListOf(include), "Each entry is one more environment."),
        "select": (
            choice("all", "pairwise", "include"),
            "Every combination, every pair of values, or only the entries of `include`.",
        ),
        "overrides": (ListOf(override), "Settings for the combinations that match `when`."),
        "shell": (_SHELL, "Tools for `envgen shell` and `envgen run`, which tests do not get."),
    }
    return Record(
        keys | settings,
        spare=SPARE,
        elsewhere=_IN_PROJECT
        | _IN_PACKAGES
        | dict.fromkeys(catalog.axes, "it is an axis, so indent it under 'matrix'")
        | dict.fromkeys(("anchors", "common", "defaults"), "start a key for anchors with 'x-'"),
    )
