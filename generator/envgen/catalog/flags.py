"""The axes that set variables at run time, so that their values share one image."""

import re

from envgen.catalog.facts import Facts
from envgen.util.patterns import version_key

STANDARDS = ("98", "03", "11", "14", "17", "20", "23", "26")
_DRAFTS = {"20": ("2a", 10, 10), "23": ("2b", 11, 17), "26": ("2c", 14, 17)}
"""A standard's name as a draft, and the first gcc and clang that know its final name."""

_V2 = "-mcx16 -msahf -mpopcnt -msse4.2"
_V3 = f"{_V2} -mavx2 -mbmi -mbmi2 -mf16c -mfma -mlzcnt -mmovbe -mxsave"
_V4 = f"{_V3} -mavx512f -mavx512bw -mavx512cd -mavx512dq -mavx512vl"
_LEVELS = {"x86-64-v2": _V2, "x86-64-v3": _V3, "x86-64-v4": _V4}
"""The instructions of each level, for compilers from before the levels had names."""

CPUS = {
    **dict.fromkeys(("x86-64", *_LEVELS), "linux/amd64"),
    **dict.fromkeys(("armv8-a", "armv8.2-a", "armv8.4-a", "armv9-a"), "linux/arm64"),
}
ARCHITECTURE = r"(\d{2,3}[af]?)(?:-real|-virtual)?"


def standard_year(standard: str) -> str:
    return "1998" if standard == "98" else f"20{standard}"


def architectures(value: str) -> list[str]:
    """List the GPU architectures that a value of `cuda_arch` names by number."""
    return re.findall(ARCHITECTURE, value)


def variables(facts: Facts, of_components: str) -> dict[str, str]:
    """Give the variables of these axes, with the flags that components declare at their ends."""

    def older_than(gcc: int, clang: int) -> bool:
        return version_key(facts["compiler"]) < (clang if facts["gcc"] == "none" else gcc,)

    flags: dict[str, list[str]] = {}
    if (standard := facts["std"]) != "none":
        draft, gcc, clang = _DRAFTS.get(standard, (standard, 0, 0))
        flags["CXXFLAGS"] = [f"-std=c++{draft if older_than(gcc, clang) else standard}"]
        if facts["cuda"] != "none":
            flags["CUDAFLAGS"] = [f"-std=c++{'03' if standard == '98' else standard}"]
    if (cpu := facts["cpu"]) != "none":
        unnamed = cpu in _LEVELS and older_than(11, 12)
        march = f"-march=x86-64 {_LEVELS[cpu]}" if unnamed else f"-march={cpu}"
        for name in ("CFLAGS", "CXXFLAGS"):
            flags.setdefault(name, []).append(march)
    if of_components:
        for name in ("CFLAGS", "CXXFLAGS", "LDFLAGS"):
            flags.setdefault(name, []).append(of_components)
    env = {name: " ".join(values) for name, values in flags.items()}
    if facts["cuda_arch"] != "none":
        env["CUDAARCHS"] = facts["cuda_arch"]
        if numbers := architectures(facts["cuda_arch"]):
            dotted = (re.sub(r"(\d\D?)$", r".\1", number) for number in numbers)
            env["TORCH_CUDA_ARCH_LIST"] = ";".join(dict.fromkeys(dotted))
    return env
