"""The solver image of a bootstrapped base: Debian's apt and keys, unpacked by mmdebstrap.

It verifies indexes and solves. Nothing of it reaches an image, which is made from locked files.
"""

import os
import re
import shutil
import tarfile
from pathlib import Path
from typing import IO, cast

from envgen import paths
from envgen.engine import images
from envgen.engine.connection import Engine
from envgen.errors import BuildError, DownloadError
from envgen.fetch import web
from envgen.model import Base
from envgen.progress import Progress
from envgen.secrets import redact
from envgen.util.concurrency import run_program
from envgen.util.files import atomic_write
from envgen.util.locks import file_lock

_PACKAGES = "apt,base-files,bash,coreutils,dash,diffutils,dpkg,findutils,grep,gzip,mawk,sed,tar"


def solver_image(engine: Engine, base: Base, progress: Progress) -> str:
    tag = f"envgen-seed:{base.codename}"
    with file_lock(paths.mutex(engine.settings.home, tag)):
        if not images.inspect(engine, tag):
            images.import_tar(engine, _solver_root(engine, base, progress), tag)
    return tag


def default_mirrors(engine: Engine, base: Base, progress: Progress) -> dict[str, str]:
    """The mirror that apt's own example names. A bootstrapped base's sources name it too."""
    mirror = _mirror_in(_solver_root(engine, base, progress))
    return {"debian": mirror, "debian-security": f"{mirror}-security"}


def remembered_mirror(home: Path) -> str | None:
    """Give Debian's mirror if any of its releases has been bootstrapped in this home."""
    return next(map(_mirror_in, paths.solver_roots(home).glob("*.tar")), None)


def _mirror_in(root: Path) -> str:
    with tarfile.open(root) as tar:
        example = next(m for m in tar if re.search(r"doc/apt/examples/.*sources", m.name))
        text = cast(IO[bytes], tar.extractfile(example)).read().decode()
    return str(re.findall(r"http://\S+/debian\b", text)[0])


def _solver_root(engine: Engine, base: Base, progress: Progress) -> Path:
    settings = engine.settings
    architecture = engine.platform.removeprefix("linux/")
    path = paths.solver_roots(settings.home) / f"{base.codename}-{architecture}.tar"
    with file_lock(paths.mutex(settings.home, path.name)):
        if path.exists():
            return path
        web.require_network(settings, f"Debian {base.release}'s apt")
        if not shutil.which("mmdebstrap"):
            raise BuildError(
                f"{base.name} is to be bootstrapped, and that needs mmdebstrap.",
                "Install the packages mmdebstrap and debian-archive-keyring, or take the base from "
                "a registry with ENVGEN_BASES=registry and `envgen lock --update`. To build from "
                "an existing lock, it is enough to set ENVGEN_MIRROR_DEBIAN and "
                "ENVGEN_MIRROR_DEBIAN_SECURITY.",
            )
        progress.update(base.name, "unpacking apt with mmdebstrap")
        whole = engine.owner.scratch / path.name
        done = run_program(
            [
                *("mmdebstrap", "--variant=extract", "--mode=chrootless", "--format=tar"),
                *(f"--include={_PACKAGES}", f"--architectures={architecture}"),
                "--skip=check/chrootless,output/dev",
                # The release's own suite is enough, and outlives the other two.
                '--setup-hook=sed -i "/-security /d;/-updates /d" "$1/etc/apt/sources.list"',
                *(f"--aptopt={option}" for option in _apt_options(settings.timeout)),
                *(base.codename, str(whole), *_sources(engine, base)),
            ],
            env=os.environ | {"TMPDIR": str(engine.owner.scratch)},
        )
        if done.returncode:
            errors = "\n".join(re.findall(r"(?m)^(?:E:|W: GPG|Err).*", done.stderr)[:6])
            raise DownloadError(f"mmdebstrap failed for {base.name}:", evidence=redact(errors))
        with atomic_write(path) as target:
            _copy_without_settings(whole, target)
    return path


def _sources(engine: Engine, base: Base) -> list[str]:
    """A mirror that is set goes in a private file, since its address may hold a password."""
    address = engine.settings.mirror("debian")
    if address is None:
        return []
    path = engine.owner.scratch / f"{base.codename}.list"
    path.write_text(f"deb {web.with_netrc(address)} {base.codename} main\n")
    return [str(path)]


def _apt_options(timeout: float) -> list[str]:
    options = [f'Acquire::http::Timeout "{timeout:.0f}"', 'Acquire::Retries "2"']
    if authorities := web.ca_bundle():
        options.append(f'Acquire::https::CaInfo "{authorities}"')
    return options


def _copy_without_settings(source: Path, target: Path) -> None:
    """Leave out the files in which mmdebstrap wrote a mirror, which may hold a password."""
    with tarfile.open(source) as old, tarfile.open(target, "w") as new:
        for member in old:
            if not re.match(r"\./etc/apt/(sources\.list|apt\.conf\.d/)", member.name):
                new.addfile(member, old.extractfile(member) if member.isfile() else None)
        awk = tarfile.TarInfo("./usr/bin/awk")  # apt reads armoured keys with it
        awk.type, awk.linkname = tarfile.SYMTYPE, "mawk"
        new.addfile(awk)
