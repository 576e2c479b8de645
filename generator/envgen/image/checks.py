"""Running each component's check in a finished image, once for each image.

Every check links and runs in every image, since any package can hide another's library. Only a
compilation is shared, through ccache, and only if the compiler and the preprocessed text are equal.
"""

import re
from typing import Any

from envgen import paths
from envgen.engine import seccomp, volumes
from envgen.engine.connection import Engine
from envgen.engine.containers import container
from envgen.errors import BuildError, EngineError
from envgen.model import Recipe
from envgen.util.cores import CoreBudget
from envgen.util.files import digest, write_text
from envgen.util.locks import file_lock

_CACHE = "/var/cache/envgen-checks"
_STARTS = "== envgen check "
# Some programs, such as mpirun, want their user to have a name.
_RUN_ALL = f"""
echo check:x:4242:4242::/tmp:/bin/bash >>/etc/passwd
chown 4242:4242 {_CACHE}
for ((number = 1; number <= $#; number++)); do
  printf '\\n{_STARTS}%s\\n' $number
  cd "$(mktemp -d)" && chown 4242:4242 . || exit
  HOME=$PWD CCACHE_BASEDIR=$PWD chroot --userspec=4242:4242 --groups= --skip-chdir / \\
    timeout 900 bash -e -o pipefail -c "${{!number}}" 2>&1 || exit
done
"""


def check(engine: Engine, image_id: str, recipe: Recipe, compiler: str, cores: CoreBudget) -> None:
    """`compiler` tells the image's compiler from any other."""
    parts = [part for part in recipe.parts if part.check]
    home, scripts = engine.settings.home, digest([part.check for part in parts])
    passed = paths.passed_checks(home) / f"{image_id.rpartition(':')[2][:16]}-{scripts}"
    if passed.exists():
        return
    volume = f"envgen-cache-checks-{engine.owner.home_id}"
    variables = {
        "CCACHE_DIR": _CACHE,
        "CCACHE_COMPILERCHECK": f"string:{compiler}",
        "CCACHE_NODIRECT": "1",
        "CCACHE_NOHASHDIR": "1",
        "CCACHE_MAXSIZE": "100M",
    }
    with (
        file_lock(paths.mutex(home, f"check-{compiler}")),  # so that the second one finds hits
        volumes.held(engine, volume, shared=True),
        cores.for_build(),
    ):
        volumes.create(engine, volume, home)
        config: dict[str, Any] = {"shm_size": 2**28, "binds": [f"{volume}:{_CACHE}"]}
        if any("setarch" in part.check for part in parts):  # as a sanitizer's check does
            config["security_opt"] = seccomp.fixed_addresses(engine)
        with container(engine, image_id, **config) as box:
            command = ["bash", "-c", _RUN_ALL, "check", *(part.check for part in parts)]
            status, output = box.run(command, env=variables)
    _, *sections = re.split(rf"\n{_STARTS}\d+\n", output)
    if not sections or (not status and len(sections) < len(parts)):
        raise EngineError(
            f"The checks did not run, and ended with status {status}.", evidence=output[-300:]
        )
    if status:
        part, log = parts[len(sections) - 1], paths.logs(home) / f"check-{passed.name}.log"
        write_text(log, sections[-1])
        last = "\n".join(f"  {line[:300]}" for line in sections[-1].strip().splitlines()[-8:])
        what = f"{part.name} {part.version}".strip()
        cause = f"The check of {what} failed with status {status}:"
        raise BuildError(cause, evidence=last, log=log)
    write_text(passed, "")
