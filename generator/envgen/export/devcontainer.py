"""A dev container: `devcontainer.json` and the Dockerfile that it names."""

import json
from collections.abc import Sequence
from typing import Any

from envgen.catalog.reader import builtin_bases
from envgen.errors import InputError
from envgen.export.pipeline import committed, repository_root
from envgen.image import dockerfile
from envgen.image.pip_install import PipInstall
from envgen.model import Environment
from envgen.project import Mount
from envgen.sandbox.config import axis_variables
from envgen.util.patterns import matches
from envgen.util.text import quote

_VS_CODE_GLIBC = "2.28"
_ENDING = r"""
# An editor obeys this label, so a base image could ask it for mounts or for the host's variables.
LABEL devcontainer.metadata="[]"

# On Linux, the editor gives this user the ids of whoever owns the checkout.
RUN sed -i '/^[^:]*:[^:]*:1000:/d' /etc/passwd /etc/group \
    && echo 'dev:x:1000:1000::/home/dev:/bin/bash' >>/etc/passwd \
    && echo 'dev:x:1000:' >>/etc/group \
    && install -d -o dev -g dev /home/dev
"""


def unlocked(environment: Environment) -> dict[str, str]:
    """Files by name, which need neither envgen nor a lock."""
    return _files(environment, dockerfile.unlocked(environment), {})


def locked(environment: Environment, image: str, arguments: Sequence[str]) -> dict[str, str]:
    """Files for the very image that `envgen build` makes when it is given `arguments`."""
    arguments = [_literal(word) for word in arguments]
    text = f"FROM {image}\n{dockerfile.run_time_variables(environment)}"
    return _files(environment, text, {"initializeCommand": ["envgen", "build", *arguments]})


def warning(environment: Environment) -> str | None:
    """Say why VS Code will refuse the container, if it will."""
    base = environment.recipe.base.name
    glibc = builtin_bases()[base][1]["base.glibc"]
    if matches(f">={_VS_CODE_GLIBC}", glibc):
        return None
    return (
        f"VS Code's server needs glibc {_VS_CODE_GLIBC}, and {base} has {glibc}. Open this "
        "container with VS Code 1.85, or edit on the host with `envgen clangd` and `envgen shell`."
    )


def login_note(environment: Environment) -> str | None:
    """Say how the unlocked form gets the logins that it needs, if it needs any."""
    if not PipInstall.of(environment.recipe).needs_login:
        return None
    return (
        "its pip packages need a login, which the export does not hold. Add "
        '"--secret=id=netrc,src=FILE" to build.options in devcontainer.json, or use --locked.'
    )


def _files(environment: Environment, text: str, more: dict[str, Any]) -> dict[str, str]:
    project, platform = environment.project, f"--platform={environment.recipe.platform}"
    variables = axis_variables(environment.toolchain)
    settings = {
        "name": environment.name,
        "build": {"dockerfile": "Dockerfile", "options": [platform]},
        "remoteUser": "dev",
        "capAdd": ["SYS_PTRACE"],
        "runArgs": [f"--shm-size={project.shm_size}"],
        "containerEnv": {name: _literal(value) for name, value in variables.items()},
        **more,
    }
    if project.mounts:
        settings["mounts"] = list(map(_mount, project.mounts))
    if project.pass_env:
        settings["remoteEnv"] = {name: f"${{localEnv:{name}}}" for name in project.pass_env}
    if environment.toolchain.get("cuda", "none") != "none":
        settings["hostRequirements"] = {"gpu": "optional"}
    return {
        "Dockerfile": text + _ENDING,
        "devcontainer.json": json.dumps(settings, indent=2) + "\n",
    }


def _mount(mount: Mount) -> str:
    """Give Docker's --mount, which is a line of CSV."""
    inside = mount.source.resolve().is_relative_to(repository_root())
    source = _literal(str(committed(mount.source) if inside else mount.source))
    source = f"${{localWorkspaceFolder}}/{source}" if inside else source
    fields = ["type=bind", f"source={source}", f"target={_literal(mount.target)}"]
    fields += [] if mount.writable else ["readonly"]
    return ",".join('"{}"'.format(f.replace('"', '""')) if set(f) & {*',"'} else f for f in fields)


def _literal(text: str) -> str:
    """Refuse a user's text that the editor would not take as it is. The format has no escape."""
    if "${" in text or not text.isprintable():
        raise InputError(
            f"A devcontainer.json cannot hold {quote(text)}: an editor fills in each ${{...}} "
            "from the host, and cuts a value at a control character.",
            "Choose a name without them.",
        )
    return text
