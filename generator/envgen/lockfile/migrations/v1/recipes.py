"""Frozen: the recipe of a planned toolchain, as a lock of version 2 stores it."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from envgen.lockfile.migrations.v1 import flags
from envgen.lockfile.migrations.v1.components import builtin, strings
from envgen.lockfile.migrations.v1.facts import Data, Facts, evaluate, fill, matches
from envgen.lockfile.migrations.v1.planner import Plan, Planner
from envgen.lockfile.migrations.v1.providers import Choice

_EXTRAS = {"packages", "cuda_libs", "repositories", "forbid", "ignore_rules", "system"}
_VENV = "/opt/venv"
_EXPECT_VERSION = """\
expect_version() {{
  case "$1." in {pattern}) ;; *) echo "{name} is $1, not {version}" >&2; return 1 ;; esac
}}
"""
_WITH_URL = re.compile(
    r"\s*([A-Za-z0-9][\w.-]*)\s*(\[[^\]]*\])?\s*@\s*(\S+?)(?:(?:\s+;|;\s)\s*(\S.*?))?\s*", re.ASCII
)
_ARCHIVE = re.compile(r"\.(whl|zip|tar|tgz|tar\.(gz|bz2|xz))$")
_Packages = dict[str, list[Any]]


def resolve(planner: Planner, toolchain: Facts, extras: Data, edition: int) -> Data:
    if extras.keys() - _EXTRAS:
        raise KeyError("a setting came later")
    plan = planner.plan(toolchain, extras)
    if plan.problems:
        return {}
    facts = plan.facts
    triple = planner.target_facts(toolchain)["target.cross"]
    cross = triple != "none"
    unused = [axis for axis in planner.later if toolchain.get(axis, "none") == "none"]
    parts = _parts(plan, extras, unused, cross)
    if edition >= 2:
        for part in parts:
            _lock_urls(part["packages"])
    distribution, release = facts["base"].split(":")
    glibc, policy = (
        planner.value("glibc", toolchain),
        planner.trait("glibc", "manylinux", toolchain),
    )
    sanitizer_flags = planner.trait("sanitizer", "flags", toolchain)
    recipe = {
        "base": {
            "distribution": distribution,
            "release": release,
            "codename": facts["base.codename"],
            "image": toolchain["base"].partition(" ")[0],
            "end_of_life": facts.get("base.end_of_life") == "true",
        },
        "platform": toolchain["platform"],
        "parts": parts,
        "lock_rules": list(planner.lock_rules(facts, extras.get("ignore_rules", ()))),
        "target": facts["target.debian"] if cross else "",
        "glibc": "" if glibc == "none" else glibc,
    }
    steps = {
        "flags": sanitizer_flags,
        "options": _options(bool(sanitizer_flags), planner.value("target", toolchain), triple),
        "fixed_addresses": bool(sanitizer_flags),
        "sanitizer": bool(sanitizer_flags),
        "wheel_tag": f"{policy}_{facts['arch']}" if policy else "",
    }
    return {"recipe": recipe, "env": flags.variables(facts, sanitizer_flags), "steps": steps}


def _options(has_sanitizer: bool, target: str, triple: str) -> list[list[str]]:
    """Give the options that the release's build systems added, each after its system's name."""
    options = []
    if has_sanitizer:
        options.append(["meson", "-Db_lundef=false"])
        options += [["bazel", f"--test_env={name}_OPTIONS"] for name in ("ASAN", "UBSAN", "TSAN")]
    if target != "none":
        options.append(["cmake", "-DCMAKE_TOOLCHAIN_FILE=/etc/target/toolchain.cmake"])
        options.append(["meson", "--cross-file=/etc/target/meson.ini"])
    if triple != "none":
        options.append(["autotools", f"--host={triple}"])
    return options


def _parts(plan: Plan, extras: Data, unused: Collection[str], cross: bool) -> list[dict[str, Any]]:
    listed = extras.get("repositories", ())
    parts = []
    for choice in plan.choices:
        part = _part(choice, plan.facts, {each["name"]: each for each in listed}, unused)
        is_library = choice.component.kind == "library" and choice.provider.name == "apt"
        _place(part["packages"], cross, is_library)
        if part["name"] == "cuda":
            _add_cuda_libs(part, sorted(set(extras.get("cuda_libs", ()))), plan.facts)
        parts.append(part)
    used = {repository["name"] for part in parts for repository in part["repositories"]}
    added = [each for each in listed if each["name"] not in used]
    own = dict(extras.get("packages", {}))
    _place(own, cross, False)
    has_pip = any(part["packages"].get("pip") for part in parts)
    if added or any(map(own.get, ("apt", "conda", "pip", "target"))) or (own and has_pip):
        parts.append(
            {
                "name": "packages",
                "version": "",
                "provider": next(filter(own.get, ("apt", "pip", "conda")), "apt"),
                "reason": "listed in the matrix",
                "packages": own,
                "repositories": added,
                "env": {"VIRTUAL_ENV": _VENV} if own.get("pip") else {},
            }
        )
    return parts


def _part(
    choice: Choice, shared: Facts, replacements: Data, unnamed: Collection[str]
) -> dict[str, Any]:
    name, version, provider = choice.component.name, choice.version, choice.provider
    major, minor, *_ = (*version.split("."), "")
    pin = f"=={version}.*" if provider.name == "pip" else f"={version}"
    facts = {**shared, "version": version or "none", "major": major, "minor": minor}
    facts |= {"pin": pin if version else "", "venv": _VENV}
    facts["cuda_stub_conf"] = "/etc/ld.so.conf.d/zz-envgen-cuda-stub.conf"
    offered = provider.fragments + choice.component.fragments
    fragments = [each for each in offered if evaluate(each["when"], facts)]
    facts = {fact: value for fact, value in facts.items() if fact not in unnamed}
    prefix = next((each["prefix"] for each in reversed(fragments) if each["prefix"]), "/opt/conda")
    facts["prefix"] = fill(prefix, facts)

    def filled(texts: Iterable[str]) -> list[str]:
        return [fill(text, facts) for text in texts]

    packages: _Packages = {}
    paths: dict[str, list[str]] = {}
    repositories = []
    for fragment in fragments:
        for solver, specs in fragment["packages"].items():
            _extend(packages, solver, specs)
        for variable, folders in fragment["paths"].items():
            paths.setdefault(variable, []).extend(filled(folders))
        for each in fragment["repositories"]:
            texts = {
                k: fill(each[k], facts) for k in ("url", "path", "suite", "key", "fingerprint")
            }
            repositories.append(replacements.get(each["name"]) or {**each, **texts})
    return {
        "name": name,
        "version": "" if choice.component.values else version,
        "provider": provider.name,
        "reason": choice.reason,
        "packages": {solver: filled(specs) for solver, specs in packages.items()},
        "prefix": facts["prefix"],
        "repositories": repositories,
        "non_free": any(each["non_free"] for each in fragments),
        "env": {k: fill(v, facts) for each in fragments for k, v in each["env"].items()},
        "paths": paths,
        "files": {fill(k, facts): fill(v, facts) for f in fragments for k, v in f["files"].items()},
        "source": provider.sources.get(version),
        "setup": filled(command for each in fragments for command in each["setup"]),
        "check": fill(_check(name, version, fragments), facts),
    }


def _check(name: str, version: str, fragments: Iterable[Data]) -> str:
    script = "".join(each["check"].rstrip("\n") + "\n" for each in fragments if each["check"])
    if not re.search(r"\bexpect_version\b", script):
        return script
    pattern = f"{version}.*" if version else "[0-9]*"
    start = _EXPECT_VERSION.format(name=name, version=version or "a version", pattern=pattern)
    return start + script


def _extend(packages: _Packages, solver: str, specs: Iterable[str]) -> None:
    packages[solver] = list(dict.fromkeys([*packages.get(solver, ()), *specs]))


def _place(packages: _Packages, cross: bool, is_library: bool) -> None:
    """Decide which apt packages are the target's."""
    if packages.get("target") and not cross:
        packages["apt"] = packages.pop("target") + packages.get("apt", [])
    elif cross and is_library and not packages.get("target"):
        packages["target"] = packages.pop("apt", [])


def _add_cuda_libs(part: dict[str, Any], names: Sequence[str], facts: Facts) -> None:
    provider, version = facts["cuda.provider"], facts["cuda"]
    release = {"release": "-".join(version.split(".")[:2])}
    for name in names:
        library = builtin()["cuda_libs"][name]
        offers = library.get(provider, {})
        found = next((each for key, each in offers.items() if matches(key, version)), None)
        specs = [fill(spec, release) for spec in strings(found)]
        _extend(part["packages"], "conda" if provider == "conda" else "apt", specs)
        part["check"] += f"check_library {library['check']}\n"
    for solver in part["packages"]:
        _extend(part["packages"], solver, ())


def _lock_urls(packages: _Packages) -> None:
    """Move each URL from `pip` to `pip_urls`, and drop those of directories."""
    for text in packages.pop("pip", ()):
        found = _WITH_URL.fullmatch(text)
        if not found:
            _extend(packages, "pip", [text])
            continue
        written, extras, url, marker = found.groups("")
        is_local = url.startswith("file:") or not re.match(r"[\w+]+://", url)
        if not is_local or (url.startswith("file:") and _ARCHIVE.search(url.partition("#")[0])):
            name = re.sub(r"[-_.]+", "-", written).lower()
            _extend(packages, "pip", [name + extras.replace(" ", "") + (marker and f"; {marker}")])
            _extend(packages, "pip_urls", [f"{name} @ {url}" + (marker and f" ; {marker}")])
