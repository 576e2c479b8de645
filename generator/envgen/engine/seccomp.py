"""A seccomp profile that lets a program turn address randomisation off.

Docker takes only a whole profile. This one is no looser than its default in anything else.
"""

import functools
import json
import re
from pathlib import Path
from typing import Any

from envgen.engine.connection import Engine
from envgen.util.files import write_text

_ARCHITECTURES = {"X86_64": ("X86", "X32"), "AARCH64": ("ARM",)}
_BY_CAPABILITY = {
    "CAP_SYS_CHROOT": ["chroot"],
    "CAP_SYS_PTRACE": ["kcmp", "process_vm_readv", "process_vm_writev"],
}
_ENOSYS = 38
_PER_LINUX32, _UNAME26, _ADDR_NO_RANDOMIZE, _QUERY = 0x8, 0x20000, 0x40000, 0xFFFFFFFF
_NEW_NAMESPACES = 0x7E020000  # every CLONE_NEW flag that `clone` has
_AF_ALG, _AF_VSOCK, _AF_MAX = 38, 40, 46


def fixed_addresses(engine: Engine) -> list[str]:
    """Give the security options that let a program switch address randomisation off.

    An engine's own profile, or its lack of one, stands.
    """
    options = " ".join(engine.info.get("SecurityOptions") or ())
    if not re.search(r"name=seccomp,profile=(default|builtin)\b(?!\S)", options):
        return []
    if not engine.podman:
        return [f"seccomp={_profile()}"]
    if engine.remote:  # Podman takes the name of a file on its own machine
        return []
    path = engine.owner.scratch / "seccomp.json"
    write_text(path, _profile())
    return [f"seccomp={path}"]


@functools.cache
def _profile() -> str:
    lines = Path(__file__).with_name("system_calls.txt").read_text().splitlines()
    calls = [call for line in lines for call in line.partition("#")[0].split()]
    personas = [0, _PER_LINUX32, _UNAME26, _UNAME26 | _PER_LINUX32, _QUERY]
    personas += [_ADDR_NO_RANDOMIZE, _ADDR_NO_RANDOMIZE | _PER_LINUX32]
    families = [family for family in range(_AF_ALG + 1, _AF_MAX) if family != _AF_VSOCK]
    rules = [
        {"names": calls, "action": "SCMP_ACT_ALLOW"},
        *(_allow_with(capability, each) for capability, each in _BY_CAPABILITY.items()),
        *(_allow("personality", "EQ", persona) for persona in personas),
        _allow("socket", "LT", _AF_ALG),
        *(_allow("socket", "EQ", family) for family in families),
        _allow("clone", "MASKED_EQ", _NEW_NAMESPACES),  # with none of these bits set
        # Its flags are out of a filter's sight. On this answer, the C library uses `clone`.
        {"names": ["clone3"], "action": "SCMP_ACT_ERRNO", "errnoRet": _ENOSYS},
    ]
    architectures = [
        {
            "architecture": f"SCMP_ARCH_{main}",
            "subArchitectures": [f"SCMP_ARCH_{n}" for n in others],
        }
        for main, others in _ARCHITECTURES.items()
    ]
    profile = {"defaultAction": "SCMP_ACT_ERRNO", "archMap": architectures, "syscalls": rules}
    return json.dumps(profile, separators=(",", ":"))


def _allow_with(capability: str, calls: list[str]) -> dict[str, Any]:
    return {"names": calls, "action": "SCMP_ACT_ALLOW", "includes": {"caps": [capability]}}


def _allow(call: str, comparison: str, value: int) -> dict[str, Any]:
    """Allow a call whose first argument meets a condition."""
    condition = {"index": 0, "op": f"SCMP_CMP_{comparison}", "value": value}
    return {"names": [call], "action": "SCMP_ACT_ALLOW", "args": [condition]}
