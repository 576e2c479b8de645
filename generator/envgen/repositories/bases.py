"""Bases from a registry: locked by digest, pulled again by it, and asked for their mirrors."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from envgen import paths
from envgen.consent import Grant
from envgen.engine import images
from envgen.engine.builder import Builder
from envgen.engine.connection import Engine
from envgen.engine.containers import Container, container
from envgen.engine.logins import LoginWithheld
from envgen.errors import BuildError, DownloadError, EngineError
from envgen.fetch import web
from envgen.fetch.access import DOCKER_HUB, Access, registry_of
from envgen.fetch.addresses import resolves_privately, server_of
from envgen.fetch.store import Store
from envgen.lockfile.model import LockedBase
from envgen.model import Base
from envgen.progress import NullProgress, Progress
from envgen.repositories import bootstrap
from envgen.repositories.apt.mirrors import suites_of
from envgen.settings import Settings
from envgen.util.files import digest
from envgen.util.locks import file_lock

_SETTINGS = ("Env", "Entrypoint", "OnBuild", "User")


def saved_copy(home: Path, locked: LockedBase) -> Path:
    """Where a bundle's copy of the image is kept."""
    return paths.saved_bases(home) / f"{locked.id}.tar"


def contents_of(layers: Sequence[str], config: Mapping[str, Any] | None) -> str:
    """Hash an image in a way that every engine agrees on.

    Projects share a base by this hash, so it covers the settings that could run a program.
    """
    return digest(layers, [(config or {}).get(name) or None for name in _SETTINGS])


def is_locked_as(
    locked: LockedBase, layers: Sequence[str], config: Mapping[str, Any] | None
) -> bool:
    """An older lock has a hash of the layers alone."""
    return locked.contents in (contents_of(layers, config), digest(layers))


def lock_from_registry(
    engine: Engine, base: Base, platform: str, progress: Progress, *, as_before: bool
) -> LockedBase | None:
    """None when the base is to be bootstrapped instead.

    `as_before` says that it came from a registry last time, which one bad day must not change.
    """
    mode = engine.settings.bases
    can_bootstrap = base.distribution == "debian" and base.image == base.name
    if mode == "bootstrap" and base.image == base.name:
        if can_bootstrap:
            return None
        raise BuildError(
            f"{base.name} must come from a registry, since only Debian can be bootstrapped.",
            "Set ENVGEN_BASES to auto.",
        )
    web.require_network(engine.settings, base.image)
    progress.update(base.name, f"pulling {base.image}")
    try:
        reference, manifest = _pull(engine, base.image, platform, progress)
    except DownloadError as error:
        if mode == "registry" or as_before or not can_bootstrap:
            raise
        progress.message(f"{error}\nBootstrapping {base.name} instead.")
        return None
    described = images.describe(engine, reference)
    with container(engine, reference) as box:
        script = ". /etc/os-release; echo $ID:$VERSION_ID; getconf GNU_LIBC_VERSION"
        words = box.run(["sh", "-c", script])[1].split()
        if words[:2] != [base.name, "glibc"]:
            said = " ".join(words)
            raise BuildError(f"{base.image} is not an image of {base.name}: it says {said}")
        installed = _installed(box, base)
    locked = LockedBase(
        date=int(datetime.fromisoformat(described["Created"]).timestamp()),
        glibc=words[2],
        image=f"{base.image.partition('@')[0]}@{manifest}",
        contents=contents_of(described["RootFS"]["Layers"], described.get("Config")),
        installed=installed,
    )
    images.tag(engine, reference, locked.tag)
    return locked


def _installed(box: Container, base: Base) -> tuple[str, ...]:
    fields = "${db:Status-Status} ${Package} ${Version} ${Architecture} ${Source}\\n"
    status, output = box.run(["dpkg-query", "--show", f"--showformat={fields}"])
    rows = re.findall(r"(?m)^installed (\S+ \S+ \S+.*)", output)
    if status or not rows:
        raise BuildError(
            f"{base.image} does not list its packages, so apt cannot add to them. dpkg-query says:",
            "Name an image in which dpkg works.",
            evidence=output,
        )
    return tuple(sorted(row.strip() for row in rows))


def registry_image(engine: Engine, locked: LockedBase, platform: str) -> str:
    """The locked image's local tag. It is loaded or pulled if the engine lacks it."""
    tag = locked.tag
    with file_lock(paths.mutex(engine.settings.home, tag)):
        if images.inspect(engine, tag):
            return tag
        saved = saved_copy(engine.settings.home, locked)
        if saved.exists():
            reference = images.load(engine, saved)
        else:
            web.require_network(engine.settings, locked.image)
            reference, _ = _pull(
                engine, re.sub(r":[\w.-]+@", "@", locked.image), platform, NullProgress()
            )
        described = images.describe(engine, reference)
        if not is_locked_as(locked, described["RootFS"]["Layers"], described.get("Config")):
            images.remove(engine, tag)
            raise DownloadError(f"{reference} does not hold what was locked as {locked.image}.")
        images.tag(engine, reference, tag)
    return tag


def _pull(engine: Engine, image: str, platform: str, progress: Progress) -> tuple[str, str]:
    """The image's name in the engine, and its digest."""
    builder = Builder(engine, Store(engine.settings, engine.owner.scratch), progress)
    access, image = Access(engine.settings), through_mirror(engine.settings, image)
    registry = registry_of(image)
    server = server_of(f"https://{registry}")
    if server is None:
        raise DownloadError(f"{image} does not name a registry.")
    is_named = (
        registry == DOCKER_HUB or access.is_own_registry(registry) or access.may_reach(server)
    )
    if not is_named and resolves_privately(server.host):
        raise access.address_refusal(image, server)
    try:
        reference = builder.for_platform(image, platform)
        return reference, images.pull(engine, reference, platform)
    except LoginWithheld as error:
        raise access.refusal([Grant("login", server.host)], str(error)) from None


def default_mirrors(
    engine: Engine, base: Base, platform: str, locked: LockedBase | None, progress: Progress
) -> dict[str, str]:
    """The address of each of the distribution's repositories, as the base itself gives it."""
    if locked is None or not locked.image:
        return bootstrap.default_mirrors(engine, base, progress)
    with container(engine, registry_image(engine, locked, platform)) as box:
        command = ["apt-get", "indextargets", "--no-release-info", "--format"]
        status, output = box.run([*command, "$(RELEASE) $(REPO_URI)", "Component: main"])
    if status:
        raise EngineError(f"apt does not run in {base.image} for {platform}:", evidence=output)
    addresses = dict(reversed(re.findall(r"(?m)^(\S+) (https?://\S+)$", output)))
    # A third party's repository may have the release's name too, but seldom its updates.
    suites = sorted(suites_of(base, platform).items(), key=lambda s: s[0].endswith("-updates"))
    return {repository: addresses[suite] for suite, repository in suites if suite in addresses}


def through_mirror(settings: Settings, reference: str) -> str:
    """A reference with no registry in it goes to the `images` mirror, if one is set."""
    first, slash, _ = reference.partition("/")
    names_registry = slash and (first == "localhost" or re.search("[.:]", first))
    mirror = settings.mirror("images")
    return f"{mirror}/{reference}" if mirror and not names_registry else reference
