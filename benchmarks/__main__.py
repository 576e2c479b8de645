"""Run the benchmark. Arguments choose among its PARTS."""

import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import changes, cold_test, daily, peers, real_size, whole_job
from benchmarks.rig import cold_engine, compare, envgen, layer_bytes, median, reference_project, say
from envgen.engine import images
from envgen.engine.builder import Builder
from envgen.engine.connection import connect
from envgen.image.build import build_tree
from envgen.lockfile.format import read
from envgen.progress import NullProgress
from envgen.repositories.downloader import Downloader
from envgen.settings import Settings
from support.locks import steps_of

MIB = 2**20
ALONE = {
    "size": real_size.run,
    "checkout": real_size.large_checkout,
    "job": whole_job.run,
    "first": cold_test.first_result,
    "change": changes.run,
}
PARTS = (*ALONE, "build", "daily", "large", "floor", "hpccm", "bake", "tuned")


def prepare(work):
    """Make what every contender starts with: the base, and the programs on the host."""
    project = reference_project(work / "warm-up")
    with cold_engine(work / "engine"):
        envgen("lock", cwd=project)
        engine = connect(Settings.from_environment(), NullProgress())
        downloader = Downloader(engine, NullProgress())
        base = next(iter(steps_of(project).values()))[0]
        assert not build_tree({base: ["base"]}, downloader, print)
        archives = [work / "base.tar", work / "seed.tar"]
        for tag, archive in zip((base.tag, "envgen-seed:bookworm"), archives, strict=True):
            images.save(engine, tag, archive)
        buildx = Builder(engine, downloader.store, NullProgress()).program()
        mirrors = downloader.mirrors(base.recipe, base.base)
        files = read(project / "envgen.lock").files() - set(base.base.packages)
        addresses = [next(mirrors.addresses_of(file)) for file in files]
        say(
            "engine",
            f"Docker {engine.info['ServerVersion']}, {engine.info['Driver']}, {engine.cpus} cores",
        )
    forget_downloads(engine.settings.home)
    return base.tag, archives, buildx, addresses, engine


def forget_downloads(home):
    for name in ("store", "indexes", "checked"):
        shutil.rmtree(home / name, ignore_errors=True)


def cold_build(work, archives, parts):
    """Give envgen's seconds from cold, its layers' bytes, and its seconds with nothing changed."""
    project = reference_project(work / "project")
    with cold_engine(work / "engine", *archives):
        cold = envgen("build", cwd=project)
        size = layer_bytes()
        say("cold build, with checks", f"{cold.seconds:7.2f} s, {size / MIB:,.0f} MiB of layers")
        say("  its peak memory", f"{cold.memory / 10**6:7.0f} MB")
        warm = median(lambda: envgen("build", cwd=project).seconds)
        say("build with nothing changed", f"{warm:7.2f} s")
        if "daily" in parts:
            daily.run(project, steps_of(project)[daily.NAME][-1].tag)
            daily.list_and_render(project)
            daily.edit_and_test(project)
        if "large" in parts:
            daily.many_environments(work)
    return cold.seconds, size, warm


def against_hpccm(work, base, archive, buildx, ours, parts):
    cold, size, warm = ours
    contenders = {
        "hpccm": ("HPCCM, one build after another", peers.USUAL),
        "bake": ("HPCCM with bake", peers.USUAL),
        "tuned": ("HPCCM with bake, OpenCV before the compilers", peers.TUNED),
    }
    for part in (part for part in contenders if part in parts):
        label, order = contenders[part]
        names = peers.write_dockerfiles(work / part, base, order)
        build = partial(peers.bake, work / part, buildx)
        if part == "hpccm":
            build = partial(peers.build_in_turn, work / part, buildx, names)
        with cold_engine(work / "engine", archive):
            compare("cold build", cold, build(), label)
            theirs = layer_bytes()
            say("  layers", f"{size / theirs:7.2f} of their {theirs / MIB:,.0f} MiB")
            compare("  nothing changed", warm, median(build, 3), label)


def main(work, parts):
    os.environ |= {"ENVGEN_HOME": str(work / "home"), "ENVGEN_BASES": "bootstrap"}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start would compile its imports
    base, archives, buildx, addresses, engine = prepare(work)
    for part in (part for part in ALONE if part in parts):
        with cold_engine(work / "engine", *archives):
            ALONE[part](work / part)
        forget_downloads(engine.settings.home)
    if set(parts) <= ALONE.keys():
        return
    ours = cold_build(work, archives, parts)
    if "floor" in parts:
        seconds, unpacked = peers.floor(work / "floor", addresses, engine.settings, engine.cpus)
        compare("cold build", ours[0], seconds, f"the floor of {unpacked / MIB:,.0f} MiB")
    against_hpccm(work, base, archives[0], buildx, ours, parts)


if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"There is no part {', '.join(sorted(unknown))}. Choose from: {', '.join(PARTS)}.")
with tempfile.TemporaryDirectory(prefix="envgen-bench-") as folder:
    main(Path(folder), sys.argv[1:] or PARTS)
