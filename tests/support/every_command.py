"""A way to run each command, for tests that look at all that envgen writes."""

import click

from envgen import cli
from support import envgen

QUICK = [
    "help",
    "list",
    "allow",
    "explain compiler=gcc-12",
    "catalog",
    "lock",
    "build",
    "test --junit junit.xml",
    "report",
    "report --out out/page.html --junit out/junit.xml",
    "run --failed -- sh -c echo>>main.c",
    "run -- true",
    "diagnose .envgen/logs/app.log --offline",
    "why app make",
    "diff envgen.lock envgen.lock",
    "sbom",
    "render --out plain",
    "export github --force --out .github/workflows/envgen.yml",
    "export gitlab --force --out .gitlab-ci.yml",
    "export devcontainer --force",
    "export conda --force --out environment.yml",
    "export schema --force --out schema.json",
    "init --offline part",
]
SLOW = [
    "shell",
    "test --fix",
    "bisect --budget 1",
    "clangd",
    "verify",
    "doctor",
    "render --locked --out locked",
    "export devcontainer --locked --force --out locked-containers",
    "export apptainer --force",
    "bundle --out all.tar",
    "bundle --load all.tar",
]
# They write nothing for a project, and would change what other tests share.
LEFT_OUT = ["prune", "push"]


def without_a_way():
    """List the commands that the lists above lack."""
    lines = [f"{line} " for line in (*QUICK, *SLOW, *LEFT_OUT)]
    context, names = click.Context(cli.envgen), []
    for name in cli.envgen.list_commands(context):
        inner = getattr(cli.envgen.get_command(context, name), "commands", None)
        names += [f"{name} {each}" for each in inner] if inner else [name]
    return [name for name in names if not any(line.startswith(f"{name} ") for line in lines)]


def run_all(lines, folder, env=None):
    """Run each command with -v, and give what it printed, by its line."""
    return {line: envgen("-v", *line.split(), cwd=folder, env=env, status=None) for line in lines}
