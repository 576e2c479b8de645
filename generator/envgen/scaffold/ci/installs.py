"""Gathers the packages and the tools that a job's commands install."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from envgen.buildsystems.command_line import split_known
from envgen.buildsystems.pip_command import pip_arguments
from envgen.formats.requirements import is_developers_tool
from envgen.matrix import conda_file
from envgen.scaffold.ci import packagers
from envgen.scaffold.ci.fetches import is_tool
from envgen.scaffold.ci.files import Files, as_list
from envgen.scaffold.ci.model import UNKNOWN, Command, Job, is_known

_APT_PACKAGE = re.compile(r"([a-z0-9][a-z0-9+.-]{0,100}[a-z0-9+])(=.*)?")
# Whole names: gcc-12 and cpp, but not cpputest or cppzmq-dev; tree, but not tree-sitter.
_NOT_FOR_TESTS = re.compile(
    r"(gcc|g\+\+|cpp|clang(\+\+|d)?|llvm|lldb?|libc\+\+(abi)?|libstdc\+\+|libclang|binutils|libc6"
    r"|doxygen|texlive|python3?-sphinx(contrib)?|sphinx|pandoc|qemu|wine(32|64)?|mingw|crossbuild"
    r"|musl|gdb|software-properties|apt|linux|docker|vim|cuda|nvidia|intel|libunwind-\d+)"
    r"([\d.]*-.+|[\d.]+|\.io)?"
    r"|lcov|gcovr|cppcheck|iwyu|graphviz|python3?-(breathe|pip|setuptools|wheel|venv)|sudo|gnupg2?"
    r"|ca-certificates|locales(-all)?|tzdata|devscripts|lintian|shellcheck|tree|meson|libtool"
    r"|auto(conf|make|tools-dev)|libomp-\d.*|lib32.+|.+-(multilib|cross|dbg|doc)|.+-linux-gnu.*"
    r"|curl|wget|gpg(-agent)?|sccache"
)
# What every environment has, or an axis gives.
_TOOLCHAIN = re.compile(
    r"(python|pip|cmake|ninja|make|s?ccache|git|pkg-config|(c|cxx)-compiler|compilers|conda(-.+)?"
    r"|mamba|uv|wheel|setuptools|cuda(toolkit|-.+)?|(g(cc|xx)|clang(xx)?|sysroot)(_.+)?)"
)
_FOR_PUBLISHING = re.compile(
    r"anaconda-client|boa|(py-|lib)?lief|rattler-build|auditwheel|delocate|delvewheel|abi3audit"
    r"|check-wheel-contents|awscli|gh"
)
# Each gives a tool's version in its groups, from the name of a package or its pin.
_VERSIONS = {
    "cuda": (
        r"(?:cuda(?:toolkit|-(?:toolkit|nvcc|compiler|version|minimal-build|cudart|libraries"
        r"|command-line-tools)(?:-dev(?:el)?)?)?)[-=]+(1\d)(?:[-.](\d))?.*"
    ),
    "gcc": r"(?:g(?:cc|xx|nu)(?:_\w*linux-\w+)?=+|gcc-toolset-|devtoolset-)(\d\d?)(?!\d).*",
    "clang": r"(?:clang(?:xx)?(?:_\w*linux-\w+)?|llvm)=+(\d\d?)(?!\d).*",
    "icx": r"(?:intel-oneapi-compiler[a-z-]*|intel|oneapi|dpcpp_linux-64)[-=]+(202\d).*",
    "python": r"python=+(3)\.(\d\d?t?).*",
    "cmake": r"cmake[~=]+(\d)\.(\d\d?).*",
}
_VENDORS_PACKAGE = re.compile(r"(rocm|nvhpc|hip(?=cc|-|blas))")
DISTRIBUTIONS = "distribution"
"""Stands for the version of CUDA that the job's distribution has."""

_ON_THE_DEFAULT_INDEX = re.compile(r"torch(vision|audio)?|jax(lib)?|tensorflow|numpy|scipy")
_CONDA_COMPILERS = ("compilers", "cxx-compiler", "gxx", "gxx_linux-64", "gxx_linux-aarch64")
_CONDA_VALUES = ("-n", "--name", "-p", "--prefix", "-c", "--channel", "-f", "--file", "--solver")


@dataclass(kw_only=True)
class Installed:
    apt: list[str] = field(default_factory=list)
    conda: list[str] = field(default_factory=list)  # specs and environment files
    pip: list[str] = field(default_factory=list)  # requirements, and -r FILE
    pip_indexes: list[str] = field(default_factory=list)
    system: list[str] = field(default_factory=list)  # of any system's package manager, and modules
    named: set[str] = field(default_factory=set)  # by any command that may install them
    wheels_cuda: str = ""  # the version that its PyTorch is for
    versions: dict[str, str] = field(default_factory=dict)  # empty for a recent one
    family: str = ""  # of the compiler that it makes the default
    has_conda_compiler: bool = False
    vendor: str = ""  # whose GPU toolkit or compiler it installs
    pinned: dict[str, str] = field(
        default_factory=dict
    )  # the versions of Spack packages and modules
    left_out: list[str] = field(default_factory=list)

    def require(self, kind: str, name: str) -> None:
        """Add a package to one of the lists, unless pip or conda gives it."""
        if name not in map(name_of, (*self.pip, *self.conda)):
            getattr(self, kind).append(name)


def installed_by(job: Job, build: Command, files: Files) -> Installed:
    """Read the commands that surely run in a build's container, or outside all containers.

    Packages count wherever they are installed for the build's Python, and versions only up to the
    build.
    """
    found = Installed(versions={} if build.image else dict(job.tools))
    at_build = None
    files.budget.spend(sum(1 + len(command.words) // 20 for command in job.commands))
    for command in job.commands:
        if command.image == build.image and (command.is_certain or command is build):
            python = found.versions.get("python")
            _python(found, command)
            is_own = at_build is None or at_build.get("python") == found.versions.get("python")
            if at_build is None and python not in (None, found.versions.get("python")):
                found.pip.clear()
            if is_own or "python" not in (at_build or {}):
                _read(found, command, job, files)
        if "install" in command.words[:5]:
            found.named.update(map(name_of, command.words[:100]))
        if command is build:
            at_build = dict(found.versions)
    found.versions = found.versions if at_build is None else at_build
    return found


def _read(found: Installed, command: Command, job: Job, files: Files) -> None:
    if not command.is_before_checkout:  # which has what any of its jobs may need
        for spec in packagers.specs_in(command, job, files):
            for name, version in packagers.pins_in(spec):
                if version and not is_tool(name):
                    found.pinned[name.lower()] = version
    if (arguments := pip_arguments(command.words, ("install",))) is not None:
        _pip(found, arguments, command, job)
    elif command.program in (
        "apt",
        "apt-get",
        "aptitude",
        "apt-fast",
        "yum",
        "dnf",
        "tdnf",
        "zypper",
    ):
        _system_packages(found, command)
    elif command.program in ("conda", "mamba", "micromamba"):
        _conda(found, command, job, files)
    elif command.program in ("update-alternatives", "alternatives", "ln"):
        _alternative(found, command.words[1:])
    elif command.program in ("module", "ml", "spack") and not {"unload", "rm"} & {*command.words}:
        _modules(found, command, job, files)
    elif command.program in ("source", ".", "scl", "wget", "curl", "sh", "bash"):
        text = " ".join(command.words)[:1000]
        if toolset := re.search(r"toolset-(\d\d?)\b", text):
            found.versions["gcc"] = toolset[1]
        if installer := re.search(r"cuda_(1\d\.\d)[\d._]*_linux", text):
            found.versions["cuda"] = installer[1]
        if cmake := re.search(r"(?i)cmake-(\d\.\d\d?)\.\d+-linux", text):
            found.versions["cmake"] = cmake[1]


def _modules(found: Installed, command: Command, job: Job, files: Files) -> None:
    """Note the environment modules, or the packages of Spack's, that a command loads."""
    words = list(command.words[1:])
    if "compiler" in words[:3] or words[:1] == ["use"]:
        return
    if words[:1] in (["swap"], ["switch"]):
        words = words[-1:]
    words += " ".join(packagers.specs_in(command, job, files)).replace("^", " ").split()
    for written in words:
        word = written.removeprefix("packages:mpi:require:").lstrip("^").lower()
        if vendor := re.search("nvhpc|rocm", re.sub("^~.*|@.*", "", word)):
            found.vendor = vendor[0]
        found.system.append(word[:100])
        if mpi := re.match(r"(openmpi|mpich)/(\d\.\d)\b", word):
            found.pinned[mpi[1]] = mpi[2]
        word = re.sub(r"^(cuda|gcc)-[a-z-]+/", r"\1/", word)  # as gcc-native/12
        _note_version(found.versions, re.sub("[/@]", "=", word, count=1))


def _python(found: Installed, command: Command) -> None:
    """Note the Python that uv or pyenv selects, or that a command names."""
    text = " ".join(command.words[:30])[:1000]
    patterns = (
        r"^(?:\S*/)?uv .*?(?:--python|-p|python install|python pin)[ =](?:python)?3\.(\d\d?t?)",
        r"^pyenv (?:install|global|local|shell) (?:-\S+ )?3\.(\d\d?t?)",
        r"^/opt/python/cp3\d+-cp3(\d\d?t?)",
        r"^(?:\S*/)?(?:python|pip)3\.(\d\d?t?) (?:-m (?:venv|pip|build)|install|wheel|setup\.py)",
    )
    for pattern in patterns:
        if version := re.search(pattern, text):
            found.versions["python"] = f"3.{version[1]}"


def _note_package(found: Installed, package: str) -> str:
    if vendor := _VENDORS_PACKAGE.match(package):
        found.vendor = vendor[0]
    return _note_version(found.versions, package)


def _note_version(versions: dict[str, str], package: str) -> str:
    """Note the tool that a package is, with its version, and give the tool's name."""
    for tool, pattern in _VERSIONS.items():
        if found := re.fullmatch(pattern, package[:200]):
            versions[tool] = ".".join(filter(None, found.groups()))
            return tool
    return ""


def _system_packages(found: Installed, command: Command) -> None:
    words = [v for option, v in split_known(command.words[1:], ("-o", "-t", "-c")) if not option]
    for word in words[1:] if words[:1] == ["install"] else ():
        is_versioned = _note_package(found, word)
        found.system.append(word[:100])
        if word == "nvidia-cuda-toolkit":
            found.versions.setdefault("cuda", DISTRIBUTIONS)
        elif not is_versioned and re.match(r"cuda($|-toolkit|-nvcc|-compiler|-\0)", word):
            found.versions.setdefault("cuda", "")
        package = _APT_PACKAGE.fullmatch(word) if command.program.startswith("apt") else None
        if package and re.search(r"^libcudnn|^lib(cu|n[cpv]).*-1\d-\d$", package[1]):
            found.left_out.append(package[1])  # of NVIDIA's repository
        elif package and not _NOT_FOR_TESTS.fullmatch(package[1]) and not word.endswith(".deb"):
            found.apt.append(package[1])


def _alternative(found: Installed, words: Sequence[str]) -> None:
    """Follow a link such as /usr/bin/g++, or c++, to a compiler with a version."""
    names = [posixpath.basename(word) for word in words]
    for name in names:
        if compiler := re.fullmatch(r"([\w-]{0,40}(?:gcc|g\+\+|clang|clang\+\+))-(\d\d?)", name):
            family = "clang" if "clang" in name else "gcc"
            if {compiler[1], "cc", "c++"}.intersection(names):
                found.versions[family] = compiler[2]
            if {"cc", "c++"}.intersection(names):
                found.family = family


def _in_checkout(path: str, command: Command, job: Job) -> str:
    return job.name_of(posixpath.join(command.directory, path)) or ""


def _conda(found: Installed, command: Command, job: Job, files: Files) -> None:
    pairs = list(split_known(command.words[1:], _CONDA_VALUES))
    words = [value for option, value in pairs if not option and value != "env"]
    if not words or words[0] not in ("install", "create", "update"):
        return
    channels = [value for option, value in pairs if option in ("-c", "--channel")]
    channels += [spec.partition("::")[0] for spec in words if "::" in spec]
    for channel in channels:  # NVIDIA has a label for each release
        _note_version(found.versions, channel.partition("/label/")[2])
    specs = []
    for word in words[1:]:
        # A compiler's package is named for the machine, which scripts often compute.
        spec = word.rpartition("::")[2].replace(f"_linux-{UNKNOWN}", "_linux-64")
        if not is_known(spec):
            if re.match(r"(g(cc|xx)|clang(xx)?)(_[\w-]+)?=", spec[:100]):
                found.left_out.append(f"conda's {name_of(spec)}, whose version it computes")
            continue
        tool = _note_version(found.versions, spec)
        found.family = tool if tool in ("gcc", "clang") else found.family
        found.has_conda_compiler |= name_of(spec) in _CONDA_COMPILERS
        if spec.startswith(("cuda-nvcc", "cuda-toolkit", "cuda-compiler")):
            found.versions.setdefault("cuda", "")
        if spec == "cmake" or spec.startswith("cmake>"):
            found.versions.setdefault("cmake", "")
        if _is_for_the_build(spec):
            specs.append(spec + ">=0" * spec.endswith(".yaml"))  # ruamel.yaml is no file
    # A package of a channel with other packages than conda-forge's may be missing, or another.
    is_usual = all(map(conda_file.is_like_conda_forge, channels))
    if words[0] != "update" and is_usual:
        found.conda += specs
    elif words[0] != "update":
        found.left_out += specs
        found.system += specs  # an axis may stand for one
    for option, value in pairs:
        if option in ("-f", "--file") and value.endswith((".yml", ".yaml")):
            file = _in_checkout(value, command, job)
            found.conda += filter(None, [file])
            listed = as_list(files.mapping(file).get("dependencies"))
            files.budget.spend(len(listed))
            pinned: dict[str, str] = {}
            for each in listed:
                if isinstance(each, str):
                    found.has_conda_compiler |= name_of(each) in _CONDA_COMPILERS
                    _note_version(pinned, re.sub(" +=*", "=", each[:200].rpartition("::")[2]))
            found.versions = pinned | found.versions


def _pip(found: Installed, pairs: Sequence[tuple[str, str]], command: Command, job: Job) -> None:
    requirements = []
    for option, value in pairs:
        if option == "--requirement" and (file := _in_checkout(value, command, job)):
            requirements.append(f"-r {file}")
        elif option or not is_known(value) or _is_local(value):
            continue
        elif re.match(r"[\w+]+://", value) and "egg=" not in value:
            found.left_out.append(value)  # the lock needs its name, which only its metadata has
        elif name_of(value) == "cmake":
            if not _note_version(found.versions, value):
                found.versions["cmake"] = ""
        elif _is_for_the_build(value):
            requirements.append(value)
    given: Mapping[str, str] = dict(pairs)
    indexes = [value for option, value in pairs if option in ("--index-url", "--extra-index-url")]
    links = [value for option, value in pairs if option in ("-f", "--find-links")]
    if flavour := re.search(r"(?:/whl/(?:\w+/)?|\+)(rocm|cu(1\d)(\d))", " ".join(given.values())):
        found.vendor = "rocm" if flavour[1] == "rocm" else found.vendor
        found.wheels_cuda = f"{flavour[2]}.{flavour[3]}" if flavour[2] else ""
    if not links and all(map(is_known, indexes)):
        found.pip += requirements
        found.pip_indexes += indexes if requirements else ()
        return
    for requirement in requirements:  # the default index may have others of these names
        if _ON_THE_DEFAULT_INDEX.fullmatch(name_of(requirement)):
            found.pip.append(requirement.partition("+")[0])
        else:
            found.left_out.append(requirement)
    found.left_out += ["its package index"] * bool(requirements)


def _is_for_the_build(requirement: str) -> bool:
    name = name_of(requirement)
    if _TOOLCHAIN.fullmatch(name) or _FOR_PUBLISHING.fullmatch(name):
        return False
    return not is_developers_tool(name)


def _is_local(requirement: str) -> bool:
    is_path = "/" in requirement or requirement.endswith((".whl", ".gz")) or "*." in requirement
    return "://" not in requirement and (is_path or requirement[:1] in ("", "."))


def name_of(spec: str) -> str:
    return re.split(r"[^\w.-]", spec[:200])[0].lower()
