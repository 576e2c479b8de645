"""What keeps a user who is not root from making the user namespace that a container needs."""

import getpass
import os
import shutil
from pathlib import Path

from envgen.errors import EngineError

_SYSCTL = Path("/proc/sys")
_APPARMOR = "kernel.apparmor_restrict_unprivileged_userns"
_SWITCHES = {"kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 15000}
USE_SYSTEM_PODMAN = (
    "Install the system's Podman (sudo apt install podman), and set ENVGEN_ENGINE=podman."
)


def restriction(program: str, instead: str) -> EngineError | None:
    """Name the kernel's setting that may refuse a program, and the fix.

    `instead` is the way to a copy of the program that AppArmor knows.
    """
    if os.getuid() == 0:
        return None
    for name, value in _SWITCHES.items():
        if _sysctl(name) == "0":
            return EngineError(
                f"This machine lets only root make user namespaces, which {program} needs.",
                f"Ask an administrator to run: sysctl {name}={value}",
            )
    if _sysctl(_APPARMOR) == "1":
        return EngineError(
            f"AppArmor does not let {program} make a user namespace ({_APPARMOR} is 1).", instead
        )
    return None


def require_id_ranges() -> None:
    """Check for what Podman needs to map a container's users."""
    if os.getuid() == 0:
        return
    if not shutil.which("newuidmap"):
        fix = USE_SYSTEM_PODMAN if _sysctl(_APPARMOR) == "1" else "Install the package uidmap."
        raise EngineError("Podman needs newuidmap to run without root.", fix)
    user = getpass.getuser()
    for table in map(Path, ("/etc/subuid", "/etc/subgid")):
        owners = (
            {line.split(":")[0] for line in table.read_text().split()} if table.exists() else ()
        )
        if user not in owners and str(os.getuid()) not in owners:
            raise EngineError(
                f"Podman needs a range of ids for {user} in {table}.",
                "Ask an administrator to run: "
                f"usermod --add-subuids 100000-165535 --add-subgids 100000-165535 {user}",
            )


def _sysctl(name: str) -> str | None:
    try:
        return _SYSCTL.joinpath(*name.split(".")).read_text().strip()
    except OSError:
        return None
