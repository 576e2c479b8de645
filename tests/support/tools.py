"""Programs that tests need, installed on first use."""

import functools
import os
import shutil
import subprocess
import sys

from envgen import paths
from envgen.engine.owners import Owner
from envgen.fetch import tools
from envgen.fetch.store import Store
from envgen.progress import NullProgress
from envgen.settings import Settings
from envgen.util.locks import file_lock


def conda_tool(package):
    """The `bin` folder of a conda-forge package, which may have a version: `cmake 3.31.*`."""
    settings = Settings.from_environment()
    store = Store(settings, Owner.of(settings.home).scratch)
    name = "-".join(package.replace("*", "").split())
    return tools.install(store, name, [package], NullProgress()) / "bin"


def pypi_tool(*packages):
    """The `bin` folder of a virtual environment with some packages from PyPI."""
    home, name = Settings.from_environment().home, "-".join(["venv", *packages])
    folder = paths.tools(home) / name
    with file_lock(paths.mutex(home, name)):
        if not (folder / "complete").exists():
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
            pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
            subprocess.run([*pip, "install", "--quiet", "--no-compile", *packages], check=True)
            (folder / "complete").touch()
    return folder / "bin"


def debian_tool(package, program):
    """The path of a program from a Debian package."""
    folders = f"{os.environ['PATH']}:/usr/sbin"
    if not shutil.which(program, path=folders):
        _update()
        _apt("install", "--yes", "--no-install-recommends", package)
    return shutil.which(program, path=folders)


@functools.cache
def _update():
    _apt("update", check=False)  # an unreachable source of something else is no reason to stop


def _apt(*arguments, check=True):
    command = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", *arguments]
    subprocess.run(command if os.getuid() == 0 else ["sudo", *command], check=check)
