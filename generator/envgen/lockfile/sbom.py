"""A CycloneDX bill of materials for one environment, from its lock. Pure."""

import json
import re
import uuid
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlencode

from envgen.fetch.store import PackageFile
from envgen.lockfile.downloads import GIT, OTHER_INDEX, OWN_INDEX, Download, without_prefix
from envgen.lockfile.model import PIP, Lock, LockedBase, LockEntry
from envgen.lockfile.queries import downloads_of
from envgen.lockfile.request import APT, TARGET
from envgen.model import Environment, Recipe
from envgen.secrets import mask_urls
from envgen.util.requirements import fragment_of, repository_and_ref

_IMAGE, _SYSTEM = "image", "operating-system"


def cyclonedx(lock: Lock, entry: LockEntry, environment: Environment) -> dict[str, Any]:
    recipe, base = environment.recipe, lock.base_of(entry)
    installed = sorted((_of_image(base, recipe) | lock.installed(entry)).items())
    components = [_package(root, name, file, recipe) for (root, name), file in installed]
    built = [part for part in recipe.parts if part.source]
    for part, file in zip(built, entry.sources, strict=True):
        components.append(_component(f"source:{part.name}", part.name, part.version, file.sha256))
    if base.image:
        name, _, sha256 = base.image.partition("@sha256:")
        components.append(
            _component("base", name, recipe.base.release, sha256) | {"type": "container"}
        )
    for download in downloads_of(lock, [environment.name], recipe.platform):
        is_package = not (download.is_index or download.url.endswith(".metadata"))
        if (download.sha256 and is_package) or download.is_repository:
            components.append(_download_component(download))
    # Scanners pass over a distribution's packages unless a component names its release.
    system = {"name": recipe.base.distribution, "version": recipe.base.release}
    components.append({"type": "operating-system", "bom-ref": _SYSTEM, **system})
    of_system = [f"{root}:{name}" for (root, name), _ in installed if root in (APT, TARGET)]
    others = sorted({component["bom-ref"] for component in components} - set(of_system))
    providers: dict[tuple[str, str], set[str]] = {}
    for (root, name), file in installed:
        for provided in (name, *file.provides):
            providers.setdefault((root, provided), set()).add(f"{root}:{name}")

    def needs(root: str, file: PackageFile) -> list[str]:
        names = (name for clause in file.needs for name in clause.split("|"))
        return sorted({ref for name in names for ref in providers.get((root, name), ())})

    document = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": {
            "timestamp": datetime.fromtimestamp(base.date, UTC).isoformat(),
            "tools": {"components": [{"type": "application", "name": "envgen"}]},
            "component": {
                "type": "container",
                "bom-ref": _IMAGE,
                "name": environment.name,
                "version": lock.id_of(entry),
            },
        },
        "components": components,
        "dependencies": [
            {"ref": _IMAGE, "dependsOn": others},
            {"ref": _SYSTEM, "dependsOn": of_system},
            *(
                {"ref": f"{root}:{name}", "dependsOn": needs(root, file)}
                for (root, name), file in installed
            ),
        ],
    }
    return document | {"serialNumber": uuid.uuid5(uuid.NAMESPACE_URL, json.dumps(document)).urn}


def _of_image(base: LockedBase, recipe: Recipe) -> dict[tuple[str, str], PackageFile]:
    """Describe the packages that a registry's image came with. Their files are not known."""
    found = {}
    for row in base.installed:
        name, version, architecture, *source = row.split()
        is_native = architecture in ("all", recipe.platform.removeprefix("linux/"))
        found[APT, name if is_native else f"{name}:{architecture}"] = PackageFile(
            name=name,
            version=version,
            repository=recipe.base.distribution,
            path=f"{name}_{version}_{architecture}.deb",
            size=0,
            sha256="",
            source=" ".join(source) or name,
        )
    return found


def _package(root: str, name: str, file: PackageFile, recipe: Recipe) -> dict[str, Any]:
    component = _component(f"{root}:{name}", file.name, file.version, file.sha256)
    component["purl"] = _package_url(root, file, recipe)
    if not file.sha256:
        del component["hashes"]
    if root in (APT, TARGET):
        source, version = _source_package(file)
        component["properties"] = [
            {"name": "aquasecurity:trivy:SrcName", "value": source},
            {"name": "aquasecurity:trivy:SrcVersion", "value": version},
        ]
    return component


def _source_package(file: PackageFile) -> tuple[str, str]:
    """Give the name and version under which advisories list an apt package."""
    if words := re.findall(r"[^\s()]+", file.source):
        return words[0], [*words, file.version][1]
    # A lock may lack the field. A pool's directory is named after the source, and `+b1` marks a
    # rebuild of the same source.
    in_pool = re.fullmatch(r"pool/.+/(?:lib)?\w/([^/]+)/[^/]+", file.path)
    return in_pool[1] if in_pool else file.name, re.sub(r"\+b\d+$", "", file.version)


def _component(reference: str, name: str, version: str, sha256: str) -> dict[str, Any]:
    return {
        "type": "library",
        "bom-ref": reference,
        "name": name,
        "version": version,
        "hashes": [{"alg": "SHA-256", "content": sha256}],
    }


def _download_component(download: Download) -> dict[str, Any]:
    name = mask_urls(download.url)  # an older lock may hold a secret
    url = without_prefix(name).partition("#")[0].removeprefix(GIT).removeprefix(OTHER_INDEX)
    name += "" if name == download.url else f"#{download.sha256[:12]}"
    component = _component(f"download:{name}", download.name, "", download.sha256)
    del component["version"]
    if download.is_repository:
        del component["hashes"]
        if download.version:
            component["version"] = download.version
        commits = download.commits_by_ref()
        component["properties"] = [{"name": f"envgen:{k}", "value": v} for k, v in commits.items()]
    if download.url.startswith((OWN_INDEX, OTHER_INDEX)):
        name = re.split("[/:]", url)[-2]
        found = re.search(r"-(\d[^-]*?)(-|\.tar|\.zip)", download.name)
        version = found[1] if found else ""
        component |= {"name": name, "version": version, "purl": f"pkg:pypi/{name}@{quote(version)}"}
    if not url.startswith(OWN_INDEX):
        url = re.sub(r"^(git@[^:/]+):", r"ssh://\1/", url)
        kind = "vcs" if download.is_repository else "distribution"
        component["externalReferences"] = [{"type": kind, "url": url}]
    return component


def _package_url(root: str, file: PackageFile, recipe: Recipe) -> str:
    release = f"{quote(file.name)}@{quote(file.version, safe=':')}"
    if file.commit:
        origin = f"git+{repository_and_ref(file.url)[0]}@{file.commit}"
        inside = quote(fragment_of(file.url).get("subdirectory", ""))
        return f"pkg:pypi/{release}?{urlencode({'vcs_url': origin})}#{inside}".rstrip("#")
    if file.url:
        return f"pkg:pypi/{release}?{urlencode({'download_url': file.url})}"
    if root == PIP:
        return f"pkg:pypi/{release}"
    if root in (APT, TARGET):
        own = file.repository.startswith(recipe.base.distribution)
        kind = f"deb/{recipe.base.distribution if own else file.repository}"
        architecture = file.filename.removesuffix(".deb").rpartition("_")[2]
        details = {"arch": architecture, "distro": recipe.base.name.replace(":", "-")}
        source, version = _source_package(file)
        if (source, version) != (file.name, file.version):
            details["upstream"] = source if version == file.version else f"{source}@{version}"
    else:
        kind, build = "conda", file.filename.rpartition("-")[2].partition(".")[0]
        details = {"build": build, "channel": file.repository, "subdir": file.path.split("/")[0]}
    return f"pkg:{kind}/{release}?{urlencode(details)}"
