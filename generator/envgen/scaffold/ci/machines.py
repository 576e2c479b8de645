"""Tells from a runner's labels, or a container's name, what system a job runs on."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from envgen import catalog
from envgen.scaffold.ci.model import UNKNOWN, Inexpressible, shown

_LONGEST = 300
_ANOTHER_SYSTEM = re.compile(r"windows|macos|darwin|bsd|(?<![a-z])(win|mac|osx)(?![a-z])")
_LINUX = re.compile(r"linux|ubuntu|debian")
_SYSTEM_HINT = re.compile(r"(?i)(\w+[_-])?(os|platform|system|runner)")
# Also the names of Arm's processors, and the types of instances at AWS and Google.
_ARM = re.compile(
    r"aarch64|arm64|graviton|neoverse|(?<![a-z])(arm|grace|g[hb]200|altra|axion|a64fx)(?![a-z\d])"
    r"|(?<![a-z\d])([cmrtxg]\dg[a-z]{0,2}\W\d*(x?large|metal|medium)|(t2a|c4a)-standard)"
)
_ANOTHER_PROCESSOR = re.compile(r"s390|ppc|riscv|arm/?v[5-7]|arm32|armhf|loong|mips|i[36]86|/386")
_TARGETS = {
    "s390x": "s390x",
    "ppc64le": "ppc64le",
    "riscv64": "riscv64",
    "armv7": "arm/?v7|arm32v7|armhf",
    "i686": r"i[36]86|/386|manylinux\w+-x86(?![_-]64)",
}
_ANOTHER_TOOLCHAIN = re.compile(
    r"emsdk|emscripten|android|mingw|windows|dockcross(?!/manylinux)|alpine(?![a-z])|musl"
)
_VENDOR = re.compile(r"rocm|nvhpc|musa|ascend|(?<![a-z])cann(?![a-z])")
_LATEST_UBUNTU = "24.04"  # what GitHub's ubuntu-latest and Docker's ubuntu:latest stand for
_MOVING_NAMES = {
    r"ubuntu([-:_](latest|slim)|$)": f"ubuntu:{_LATEST_UBUNTU}",
    r"debian(:(latest|stable)|$)": "debian:13",
}
_RED_HAT = r"(centos(\W?stream)?|alma|rocky|oracle|ubi|rhel)(linux)?\W?"
# Systems that are no base: the base that is nearest in age, and their own gcc.
_OTHER_SYSTEMS = {
    r"ubuntu\W?1[246]|trusty|xenial": ("ubuntu:18.04", "5"),
    r"debian\W?9|stretch": ("ubuntu:18.04", "6"),
    r"debian\W?10|buster": ("debian:11", "8"),
    r"ubuntu\W?23": ("ubuntu:24.04", "13"),
    r"ubuntu\W?(24\.10|25(?!\.10))": ("ubuntu:24.04", "14"),
    r"ubuntu\W?(25\.10|rolling|devel)": ("ubuntu:26.04", "15"),
    r"debian\W?(sid|testing|unstable)|forky": ("debian:13", "15"),
    r"arch(linux|:)|tumbleweed|gentoo|fedora(?!\W?[23]\d\b|\W?4[01]\b)": ("ubuntu:26.04", "15"),
    r"fedora\W?(3[89]|4[01])": ("ubuntu:24.04", "14"),
    r"fedora|amazonlinux\W?2023": ("ubuntu:22.04", "11"),
    r"manylinux_?2014": ("ubuntu:18.04", "10"),
    r"manylinux_?2_(28|3\d)": ("ubuntu:22.04", "14"),
    r"(centos|ubi)\W?7": ("ubuntu:18.04", "4"),
    _RED_HAT + "8": ("ubuntu:20.04", "8"),
    _RED_HAT + "9": ("ubuntu:22.04", "11"),
    _RED_HAT + "10": ("ubuntu:24.04", "14"),
}
_VERSIONS = {
    "gcc": r"(?<![a-z])(?:gcc|g\+\+|gnu|toolset)[-:_@ ]?(\d\d?)(?!\d)",
    "clang": r"(?<![a-z])(?:clang|llvm)[-:_@ ]?(\d\d?)(?!\d)",
    "icx": r"(?:oneapi|intel|icp?x)[a-z/:_-]{0,30}(202\d)",
    "cuda": r"(?<![a-z])(?:cuda|cu|ctk)[-:_@ ]?(1\d)(?:[._]?(\d)(?!\d))?",
    "python": r"(?<![a-z])(?:python|py|cp)[-:_]?(3)\.?(\d\d?)",
}


@dataclass(frozen=True, kw_only=True)
class Machine:
    name: str  # for a comment
    image: str = ""
    base: str = ""  # its own or the nearest, if either is known
    is_base: bool = False
    is_hosted: bool = False  # one of GitHub's images, which have a recent CMake
    is_custom: bool = False  # a project's own image or runner, which may have any tool
    is_arm: bool = False
    target: str = ""  # its processor, if envgen only cross-compiles for that
    vendor: str = ""  # whose toolkit it is named for
    names_compiler: bool = False
    hides_compiler: bool = False  # it may have any, and neither its name nor its Dockerfile tells
    family: str = "gcc"  # of the compiler that `c++` is
    versions: dict[str, str] = field(default_factory=dict)  # of gcc, clang, cuda and python


def may_be_linux(labels: str) -> bool:
    return not _ANOTHER_SYSTEM.search(labels[:_LONGEST].lower())


def may_run_linux(labels: str, job_name: str, hints: Mapping[str, str]) -> bool:
    """Judge a job by its runner's labels. If those name no system, its name and matrix may."""
    if not may_be_linux(labels):
        return False
    systems = [value for name, value in hints.items() if _SYSTEM_HINT.fullmatch(name[:40])]
    said = " ".join([*systems[:10], job_name])
    return may_be_linux(said) or _LINUX.search(f"{labels} {said}"[:1000].lower()) is not None


def is_arm(labels: str) -> bool:
    return _ARM.search(labels[:_LONGEST].lower()) is not None


def with_processor(labels: str, job_name: str) -> str:
    """Add Arm to a runner's labels if they tell of no processor, and its job is named for that."""
    text, name = labels[:_LONGEST].lower(), job_name[:_LONGEST].lower()
    is_told = not text or is_arm(text) or re.search(r"^ubuntu-|x86|x64|amd64|\0", text)
    if is_told or not re.search("aarch64|arm64", name) or re.search("cross|qemu|android", name):
        return labels
    return f"{labels} (arm64)"


def has_program(system: str, package_manager: str) -> bool | None:
    """Tell whether an image or a runner has apt, or else yum and dnf, if its name shows that."""
    if re.search(r"manylinux|centos|alma|rocky|fedora|ubi\d", system[:_LONGEST].lower()):
        return not package_manager.startswith("apt")
    return package_manager.startswith("apt") if base_in(system) else None


def machine_of(runner: str, image: str) -> Machine:
    name = f"the container {shown(image)}" if image else f"the runner {shown(runner)}".strip()
    if (image or runner).strip(UNKNOWN) == "":
        name = "its container" if image else "its runner"
    text = (image or runner)[:_LONGEST].lower()
    if found := _ANOTHER_TOOLCHAIN.search(text):
        raise Inexpressible(f"{name} is for {found[0]}, which envgen does not have")
    both = f"{text} {runner[:_LONGEST].lower()}"
    target = next((name for name, pattern in _TARGETS.items() if re.search(pattern, both)), "")
    if not target and (found := _ANOTHER_PROCESSOR.search(both)):
        raise Inexpressible(f"it runs on {found[0].strip('/')}, which is no platform of envgen's")
    versions = versions_in(text)
    if re.search(r"nvidia/(cuda|pytorch|tensorflow|jax|tensorrt|tritonserver)", text):
        versions.setdefault("cuda", "")
    names_compiler = "gcc" in versions or "clang" in versions
    if image and re.search(r"(?<![a-z])cuda(?![a-z])", text):
        versions.setdefault("cuda", "")
    plain = text.partition(" linux/")[0]  # without its platform
    is_custom = bool(re.search(r"/(?!cuda:|ubuntu:|debian:)[^/]*$|self-hosted", plain))
    if found := re.search(r"fedora\W?(\d\d)\b", text):  # two releases have each gcc
        versions.setdefault("gcc", str((int(found[1]) - 12) // 2))
    base = own = base_in(text)
    for pattern, (nearest, gcc) in _OTHER_SYSTEMS.items():
        if not base and re.search(pattern, text):
            base = nearest
            # Such images change their gcc.
            is_changed = "cuda" in versions if "manylinux" in text else is_custom and int(gcc) < 7
            if not is_changed:
                versions.setdefault("gcc", gcc)
    family = _family_in(text) if image else ""
    return Machine(
        name=name,
        image=image,
        base=base,
        is_base=bool(own),
        is_hosted=not image and text.startswith("ubuntu-"),
        is_custom=is_custom,
        is_arm=is_arm(runner) or is_arm(image),
        target=target,
        vendor=vendor[0] if (vendor := _VENDOR.search(text)) else "",
        names_compiler=names_compiler,
        hides_compiler=not family and (not base or (is_custom and " from " not in text)),
        family=family or "gcc",
        versions=versions,
    )


def _family_in(image: str) -> str:
    """Give the compiler that an image is named for. Its owner's name does not count."""
    if re.search(r"gcc|gnu\W?\d", image):
        return "gcc"
    if "clang" in image or re.search(r"llvm\W?\d", image):
        return "clang"
    return "icx" if re.search(r"(?<![a-z])(intel|oneapi|icp?x)[^/]*$", image) else ""


def versions_in(label: str) -> dict[str, str]:
    """Give the versions of the tools that the name of an image, a runner or a job spells out."""
    versions = {}
    for tool, pattern in _VERSIONS.items():
        if found := re.search(pattern, label[:_LONGEST].lower()):
            versions[tool] = ".".join(filter(None, found.groups()))
    return versions


def base_in(text: str) -> str:
    """Give the base that a runner's labels or an image's name stand for, if any."""
    text = text[:_LONGEST].lower()
    for name, (base, _) in catalog.load().bases.items():
        release = base.release.replace(".04", r"(\.?04)?")
        numbered = rf"{base.distribution}[-:_]?{release}(?!\.10|\d)"
        if re.search(rf"{numbered}|(?<![a-z]){base.codename}(?![a-z])", text):
            return name
    return next((base for moving, base in _MOVING_NAMES.items() if re.search(moving, text)), "")
