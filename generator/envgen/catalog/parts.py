"""Turn a chosen component into the part of an image that it describes."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from envgen.catalog.definitions import Fragment
from envgen.catalog.facts import Facts, evaluate, fill
from envgen.catalog.providers import Choice
from envgen.model import CONDA_PREFIX, CUDA_STUB_CONF, VENV, Comments, Packages, Part, Repository

LOCAL_FACTS = ("version", "major", "minor", "pin", "prefix", "venv", "cuda_stub_conf")
"""The facts that each component has for itself."""

_EXPECT_VERSION = """\
expect_version() {{
  case "$1." in {pattern}) ;; *) echo "{name} is $1, not {version}" >&2; return 1 ;; esac
}}
"""


def with_local_facts(choice: Choice, facts: Facts) -> dict[str, str]:
    """Add the facts that a chosen component has for itself, all but `prefix`."""
    version = choice.version
    major, minor, *_ = (*version.split("."), "")
    pin = f"=={version}.*" if choice.provider.name == "pip" else f"={version}"
    return {
        **facts,
        **{"version": version or "none", "major": major, "minor": minor},
        **{"pin": pin if version else "", "venv": VENV, "cuda_stub_conf": CUDA_STUB_CONF},
    }


def make_part(
    choice: Choice, facts: Facts, replacements: Mapping[str, Repository], unnamed: Collection[str]
) -> Part:
    """`replacements` are the user's repositories, which take the place of those of their name.

    The facts in `unnamed` count in conditions, but their placeholders stay as they are.
    """
    name, version, provider = choice.component.name, choice.version, choice.provider
    facts = with_local_facts(choice, facts)
    fragments = [
        p for p in provider.fragments + choice.component.fragments if evaluate(p.when, facts)
    ]
    facts = {fact: value for fact, value in facts.items() if fact not in unnamed}
    prefix = fill(next((p.prefix for p in reversed(fragments) if p.prefix), CONDA_PREFIX), facts)
    facts["prefix"] = prefix

    def filled(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(fill(text, facts) for text in texts)

    packages = sum((fragment.packages for fragment in fragments), Packages())
    paths: dict[str, tuple[str, ...]] = {}
    for fragment in fragments:
        for variable, directories in fragment.paths.items():
            paths[variable] = paths.get(variable, ()) + filled(directories)
    return Part(
        name=name,
        version="" if choice.component.values else version,
        provider=provider.name,
        reason=choice.reason,
        packages=Packages(
            apt=filled(packages.apt),
            conda=filled(packages.conda),
            pip=filled(packages.pip),
            target=filled(packages.target),
        ),
        prefix=prefix,
        repositories=tuple(
            replacements.get(repository.name) or _repository(repository, facts)
            for fragment in fragments
            for repository in fragment.repositories
        ),
        non_free=any(fragment.non_free for fragment in fragments),
        env={k: fill(v, facts) for fragment in fragments for k, v in fragment.env.items()},
        paths=paths,
        files={fill(k, facts): fill(v, facts) for p in fragments for k, v in p.files.items()},
        source=provider.sources.get(version),
        setup=filled(command for fragment in fragments for command in fragment.setup),
        check=fill(_check(name, version, fragments), facts),
        comments=_comments(choice.component.summary, fragments, replacements),
    )


def placed(packages: Packages, *, cross: bool, library: bool = False) -> Packages:
    """Decide which apt packages are the target's. A library that does not say has only such."""
    if packages.target and not cross:
        return replace(packages, apt=packages.target + packages.apt, target=())
    if cross and library and not packages.target:
        return replace(packages, apt=(), target=packages.apt)
    return packages


def _repository(repository: Repository, facts: Facts) -> Repository:
    return replace(
        repository,
        url=fill(repository.url, facts),
        path=fill(repository.path, facts),
        suite=fill(repository.suite, facts),
        key=fill(repository.key, facts),
        fingerprint=fill(repository.fingerprint, facts),
    )


def _comments(summary: str, fragments: Iterable[Fragment], replaced: Collection[str]) -> Comments:
    """Sort the comments by subject. One about a repository that the user replaced is dropped."""
    repositories, setup = [], []
    for fragment in fragments:
        if not fragment.comment:
            continue
        if not fragment.repositories:
            setup.append(fragment.comment)
        elif not any(each.name in replaced for each in fragment.repositories):
            repositories.append(fragment.comment)
    return Comments(summary=summary, repositories=tuple(repositories), setup=tuple(setup))


def _check(name: str, version: str, fragments: Iterable[Fragment]) -> str:
    script = "".join(fragment.check.rstrip("\n") + "\n" for fragment in fragments if fragment.check)
    if not re.search(r"\bexpect_version\b", script):
        return script
    pattern = f"{version}.*" if version else "[0-9]*"
    return (
        _EXPECT_VERSION.format(name=name, version=version or "a version", pattern=pattern) + script
    )
