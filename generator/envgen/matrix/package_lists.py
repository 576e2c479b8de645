"""The entries of `packages`, each of which is a package or a file that lists some."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from envgen.config.document import String
from envgen.matrix import conda_file, values
from envgen.matrix.conda_file import Listed
from envgen.matrix.named_files import NamedFiles
from envgen.matrix.requirements_file import RequirementsReader, without_named
from envgen.model import HostPath, Packages
from envgen.util.requirements import with_urls_apart

_USUAL_PYTHON = "3.11"


def pip_entry(text: String) -> str | Listed:
    is_plain = not re.match(r"\s*(-|[\w+]+:/)", text) and " --hash" not in text
    if is_plain:
        return values.pip_package(text)
    directory = text.location.path.parent
    files = NamedFiles(text.location.path)
    reader = RequirementsReader(directory, files)
    reader.add_line(text, directory)
    packages = reader.packages()
    return Listed(
        packages=packages,
        own_packages=reader.own_packages(),
        outside_paths=tuple(files.outside),
        requires_hashes=reader.requires_hashes and not packages.pip,
    )


def conda_entry(text: String) -> str | Listed:
    if found := re.fullmatch(r"(?:(?:-f|--file)[ =]++)?(.+\.ya?ml)", text.strip()):
        files = NamedFiles(text.location.path)
        named = HostPath(values.path_from(text.location.path.parent, found[1]), found[1])
        listed = conda_file.read(named.path, files) if files.may_read(named) else Listed()
        return replace(listed, outside_paths=tuple(files.outside))
    return values.conda_package(text)


def join(settings: Mapping[str, Sequence[str | Listed]]) -> Listed:
    """Gather the lists under `packages`. The matrix's own indexes come before any file's."""
    own: dict[str, Any] = {}
    for key, entries in settings.items():
        own[key] = tuple(entry for entry in entries if isinstance(entry, str))
    files = [entry for each in settings.values() for entry in each if isinstance(entry, Listed)]
    packages = Packages.join([Packages(**own), *(file.packages for file in files)])
    packages = with_urls_apart(packages)
    if any(file.requires_hashes for file in files):
        packages = replace(packages, pip_hash_checked=packages.pip)
    named = set(own.get("pip", ()))
    for file in files:
        named |= set(file.packages.pip).difference(*(p.requirements for p in file.own_packages))
    return Listed(
        packages=packages,
        own_packages=without_named((p for file in files for p in file.own_packages), named),
        python=next((file.python for file in reversed(files) if file.python), ""),
        outside_paths=tuple(path for file in files for path in file.outside_paths),
        env=tuple(pair for file in files for pair in file.env),
        warnings=tuple(dict.fromkeys(text for file in files for text in file.warnings)),
    )


def python_version(spec: str, known: Sequence[str], usual: str = _USUAL_PYTHON) -> str:
    """Choose the value of the python axis for a spec. Give nothing if any will do."""
    if not re.search(r"\d", spec):
        return ""
    fitting = [version for version in known if version[-1] != "t" and _allows(spec, version)]
    if usual in fitting:
        return usual
    # A version that the catalog does not list is passed on, for the solver to judge.
    return fitting[-1] if fitting else re.findall(r"\d+(?:\.\d+)?", spec)[0]


def for_python(listed: Listed, version: str) -> Listed:
    """Keep an environment.yml's python spec, unless the matrix has chosen another version."""
    if not listed.python:
        return listed
    if version[:1].isdigit() and not _allows(listed.python, version.removesuffix("t")):
        warning = f"the matrix's python {version} takes the place of the file's {listed.python}"
        listed = replace(listed, python="python", warnings=(*listed.warnings, warning))
    return replace(listed, packages=listed.packages + Packages(conda=(listed.python,)))


def _allows(spec: str, version: str) -> bool:
    """Tell whether a conda spec allows some release of a version such as 3.11."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    releases = [version] if version.count(".") > 1 else [f"{version}.{n}" for n in range(40)]
    try:
        return any(any(SpecifierSet(text).filter(releases)) for text in _as_pip_bounds(spec))
    except InvalidSpecifier:  # conda's solver will judge it
        return True


def _as_pip_bounds(spec: str) -> Iterator[str]:
    """Translate each alternative of a conda spec's version, without its build."""
    text = re.sub(r"(?<=[<>=!~,|])\s+|\s+(?=[,|])", "", spec.removeprefix("python").strip())
    for alternative in re.sub(r"(?<=[\d*])[ =].*", "", text).split("|"):
        bounds = []
        for sign, number in re.findall(r"([<>=!~]*)(\d+(?:\.\d+)*)", alternative):
            if sign in ("", "=", "==", "!="):
                bounds.append(f"{'!=' if sign == '!=' else '=='}{number}.*")
            else:
                bounds.append(sign + number)
        yield ",".join(bounds)
