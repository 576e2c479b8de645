"""Checks of all that envgen needs from a machine, each with its fix."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from envgen.engine import images
from envgen.engine.builder import Builder
from envgen.engine.connection import Engine, connect
from envgen.engine.logins import login_for
from envgen.errors import DownloadError, EnvgenError
from envgen.fetch import conda, web
from envgen.model import Base
from envgen.progress import Progress
from envgen.repositories import bases, bootstrap
from envgen.repositories.downloader import Downloader
from envgen.repositories.pip import pypi
from envgen.sandbox import gpus
from envgen.secrets import redact
from envgen.settings import Settings, mirror_variable
from envgen.util.concurrency import parallel

_ROOM = 10 * 2**30
_DEBIAN = Base(distribution="debian", release="12", codename="bookworm", image="debian:12")


@dataclass(frozen=True)
class Check:
    name: str
    status: str  # ok, note or problem
    detail: str
    fix: str = ""


_SNAP = Check(
    "snap",
    "note",
    "steps run without no-new-privileges, and only home directories can be mounted",
    "Docker from apt has neither limit.",
)


def examine(settings: Settings, progress: Progress) -> Iterator[Check]:
    try:
        engine = connect(settings, progress)
    except EnvgenError as error:
        yield Check("engine", "problem", *_detail_and_fix(error))
        yield _disk("disk", settings.home)
        return
    kind = f"{'Podman' if engine.podman else 'Docker'} {engine.info['ServerVersion']}"
    size = f"{engine.cpus} cores, {engine.memory / 2**30:.0f} GiB"
    yield Check("engine", "ok", f"{kind}, {engine.platform}, {size}, {engine.info['Driver']}")
    if engine.snap:
        yield _SNAP
    downloader = Downloader(engine, progress)
    yield _attempt(
        "builder", lambda: " ".join(Builder(engine, downloader.store, progress).program())
    )
    yield _disk("disk", settings.home)
    if not engine.remote and (root := Path(engine.info["DockerRootDir"])).exists():
        yield _disk("engine's disk", root)
    yield from _logins(engine)
    yield from _bases(downloader)
    addresses = {
        conda.REPOSITORY: conda.index_urls(downloader.store, "noarch")[-1],
        pypi.REPOSITORY: f"{pypi.index_url(downloader.store).rstrip('/')}/pip/",
    }
    yield from parallel(lambda item: _mirror(downloader, *item), addresses.items(), len(addresses))
    yield _gpu(engine)


def _detail_and_fix(error: EnvgenError) -> tuple[str, str]:
    return f"{error.cause}\n{error.evidence}".strip().removesuffix("."), error.fix


def _attempt(name: str, action: Callable[[], str]) -> Check:
    try:
        return Check(name, "ok", action())
    except EnvgenError as error:
        return Check(name, "problem", *_detail_and_fix(error))


def _disk(name: str, directory: Path) -> Check:
    free = shutil.disk_usage(directory).free
    detail = f"{free / 2**30:.0f} GiB free in {directory}"
    if free < _ROOM:
        return Check(name, "problem", detail, "Images take 1 to 8 GiB each. Run `envgen prune`.")
    return Check(name, "ok", detail)


def _logins(engine: Engine) -> Iterator[Check]:
    references = [bases.through_mirror(engine.settings, _DEBIAN.image), engine.settings.registry]
    errors = [login_for(engine, each).helper_error for each in references if each]
    for cause, fix in sorted({_detail_and_fix(error) for error in errors if error}):
        yield Check("logins", "note", cause, fix)


def _bases(downloader: Downloader) -> Iterator[Check]:
    engine, settings = downloader.engine, downloader.engine.settings
    if settings.bases != "bootstrap":
        try:
            images.find_in_registry(engine, bases.through_mirror(settings, _DEBIAN.image))
        except DownloadError as error:
            status = "problem" if settings.bases == "registry" else "note"
            fix = f"Name a registry in {mirror_variable('images')}. Without one, only Debian works."
            yield Check("registry", status, str(error), fix)
        else:
            yield Check("registry", "ok", f"has {_DEBIAN.image}")
            if mirror := settings.mirror("debian"):
                yield _mirror(downloader, "debian", f"{mirror}/dists/{_DEBIAN.codename}/InRelease")
            return
    try:
        mirror = (
            settings.mirror("debian")
            or bootstrap.default_mirrors(engine, _DEBIAN, downloader.progress)["debian"]
        )
    except EnvgenError as error:
        yield Check("bootstrap", "problem", *_detail_and_fix(error))
    else:
        yield _mirror(downloader, "debian", f"{mirror}/dists/{_DEBIAN.codename}/InRelease")


def _mirror(downloader: Downloader, name: str, url: str) -> Check:
    store = downloader.store
    try:
        web.download(store.access(trusted=True), url, store.temporary(), limit=1)
    except DownloadError as error:
        fix = f"Check the network and HTTPS_PROXY, or name a mirror in {mirror_variable(name)}."
        return Check(name, "problem", str(error), fix)
    return Check(name, "ok", redact(url))


def _gpu(engine: Engine) -> Check:
    is_here = not engine.remote and Path("/dev/nvidiactl").exists()
    if obstacle := gpus.obstacle(engine):
        return Check("GPU", "problem" if is_here else "note", *_detail_and_fix(obstacle))
    if "nvidia" in (engine.info.get("Runtimes") or {}):
        return Check("GPU", "ok", "the engine has NVIDIA's runtime")
    if not is_here:
        return Check("GPU", "note", "none found. CUDA code builds with the stub; --gpus will fail")
    described = [*Path("/etc/cdi").glob("*nvidia*"), *Path("/var/run/cdi").glob("*nvidia*")]
    if described or (not engine.podman and shutil.which("nvidia-container-runtime-hook")):
        return Check("GPU", "ok", "a driver and NVIDIA's Container Toolkit are installed")
    fix = "Install NVIDIA's Container Toolkit. For Podman, also run `nvidia-ctk cdi generate`."
    return Check("GPU", "problem", "a driver is loaded, but containers cannot be given it", fix)
