"""Turn a chosen component into the part of an image that it describes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from envgen.catalog.definitions import Piece
from envgen.catalog.facts import Facts, fill, judge
from envgen.catalog.providers import Choice
from envgen.model import CONDA_PREFIX, CUDA_STUB_CONF, VENV, Packages, Part, Repository

LOCAL_FACTS = ("version", "major", "minor", "pin", "prefix", "venv", "cuda_stub_conf")
"""The facts that each component has for itself."""

_EXPECT_VERSION = """\
expect_version() {{
  case "$1." in {pattern}) ;; *) echo "{name} is $1, not {version}" >&2; return 1 ;; esac
}}
"""


def make_part(choice: Choice, facts: Facts, replacements: Mapping[str, Repository]) -> Part:
    """`replacements` are the user's repositories, which take the place of those of their name."""
    name, version, provider = choice.component.name, choice.version, choice.provider
    major, minor, *_ = (*version.split("."), "")
    pin = {"pip": f"=={version}.*"}.get(provider.name, f"={version}")
    facts = {
        **facts,
        **{"version": version or "none", "major": major, "minor": minor},
        **{"pin": pin if version else "", "venv": VENV, "cuda_stub_conf": CUDA_STUB_CONF},
    }
    pieces = [p for p in provider.pieces + choice.component.pieces if judge(p.when, facts)]
    prefix = fill(next((p.prefix for p in reversed(pieces) if p.prefix), CONDA_PREFIX), facts)
    facts["prefix"] = prefix

    def filled(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(fill(text, facts) for text in texts)

    packages = sum((piece.packages for piece in pieces), Packages())
    paths: dict[str, tuple[str, ...]] = {}
    for piece in pieces:
        for variable, folders in piece.paths.items():
            paths[variable] = paths.get(variable, ()) + filled(folders)
    return Part(
        name=name,
        version=version,
        provider=provider.name,
        reason=choice.reason,
        packages=Packages(
            apt=filled(packages.apt), conda=filled(packages.conda), pip=filled(packages.pip)
        ),
        prefix=prefix,
        repositories=tuple(
            replacements.get(repository.name) or _repository(repository, facts)
            for piece in pieces
            for repository in piece.repositories
        ),
        non_free=any(piece.non_free for piece in pieces),
        env={k: fill(v, facts) for piece in pieces for k, v in piece.env.items()},
        paths=paths,
        files={fill(k, facts): fill(v, facts) for p in pieces for k, v in p.files.items()},
        source=provider.sources.get(version),
        setup=filled(command for piece in pieces for command in piece.setup),
        check=fill(_check(name, version, pieces), facts),
    )


def _repository(repository: Repository, facts: Facts) -> Repository:
    return replace(
        repository,
        url=fill(repository.url, facts),
        path=fill(repository.path, facts),
        suite=fill(repository.suite, facts),
        key=fill(repository.key, facts),
        fingerprint=fill(repository.fingerprint, facts),
    )


def _check(name: str, version: str, pieces: Iterable[Piece]) -> str:
    script = "".join(piece.check.rstrip("\n") + "\n" for piece in pieces if piece.check)
    if not re.search(r"\bexpect_version\b", script):
        return script
    pattern = f"{version}.*" if version else "[0-9]*"
    return (
        _EXPECT_VERSION.format(name=name, version=version or "a version", pattern=pattern) + script
    )
