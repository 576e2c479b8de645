"""One environment at the size of a real project, against the script that envgen replaces."""

import json
import os
import random
import shlex
import statistics
import subprocess
import time

from benchmarks.rig import compare, envgen, say, timed
from support import ENVGEN, write_files

OTHER_FILES = 15  # for each source
_MATRIX = "name: size\nmatrix:\n  compiler: gcc-12\n"
_CMAKE = """
    cmake_minimum_required(VERSION 3.16)
    project(size C)
    file(GLOB units src/*/*.c)
    add_library(units ${units})
    target_include_directories(units PUBLIC include)
    add_executable(check check.c)
    target_link_libraries(check units)
    enable_testing()
    add_test(NAME check COMMAND check)
"""
_UNIT = """
    #include <stdio.h>
    #include <string.h>
    #include "units.h"
    int unit{n}(char *text) {{ return snprintf(text, SIZE, "%d", {value}) != (int)strlen(text); }}
"""
_CHECK = """
    #include "units.h"
    int unit0(char *);
    int main(void) { char text[SIZE]; return unit0(text); }
"""
_SCRIPT = (
    "cp -a /source /tmp/source && cd /tmp/source && export CCACHE_DIR=/cache"
    " CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache"
    " CMAKE_CUDA_COMPILER_LAUNCHER=ccache"
    " && cmake -B /tmp/build -GNinja {options} && ninja -C /tmp/build"
    " && ctest --test-dir /tmp/build"
)
_SETTLING = 3.1  # seconds, after which envgen trusts a file's times, as it does in a checkout


class Contest:
    """A CMake project that envgen and the script take turns to test, each with its own cache."""

    def __init__(self, project, options=()):
        self.project = project
        built = subprocess.run(
            [*ENVGEN, "build", "--json"], cwd=project, check=True, capture_output=True
        )
        image = json.loads(built.stdout)["images"][0]["image"]
        mounts = [f"--volume={project}:/source:ro", f"--volume=bench-{os.urandom(4).hex()}:/cache"]
        script = _SCRIPT.format(options=shlex.join(options))
        self._script = ["docker", "run", "--rm", *mounts, image, "sh", "-c", script]
        self.memory = 0
        time.sleep(_SETTLING)

    def once(self):
        """Give envgen's seconds, and the script's."""
        os.sync()
        ours = envgen("test", cwd=self.project)
        self.memory = max(self.memory, ours.memory)
        os.sync()
        return ours.seconds, timed(self._script).seconds

    def after_edits(self, source, times=5):
        rounds = []
        for _ in range(times):
            with (self.project / source).open("a") as file:
                file.write(f"int edit{time.time_ns()};\n")
            rounds.append(self.once())
        return [statistics.median(column) for column in zip(*rounds, strict=True)]

    def unchanged(self):
        return statistics.median(envgen("test", cwd=self.project).seconds for _ in range(5))


def run(folder):
    small = Contest(write_project(folder / "small", 100, 100 * OTHER_FILES))
    small.once()
    few = small.after_edits("src/0/unit7.c")
    large = Contest(write_project(folder / "large", 1000, 1000 * OTHER_FILES))
    compare("1,000 sources among 16,000 files, from cold", *large.once(), "the script")
    many = large.after_edits("src/0/unit7.c")
    compare("  after one edit", *many, "the script")
    compare("  with nothing changed", large.unchanged(), many[1], "the script")
    say("  its peak memory", f"{large.memory / 10**6:7.0f} MB")
    compare("100 sources after one edit", *few, "the script")
    growth = f"{many[0] / few[0]:7.1f} times the time; the script, {many[1] / few[1]:.1f}"
    say("ten times the files, after one edit", growth)


def large_checkout(folder):
    project = write_project(folder, 100, 100_000, history=2**30)
    contest = Contest(project)
    compare("100,000 files and a .git of 1 GiB, from cold", *contest.once(), "the script")
    edited = contest.after_edits("src/0/unit7.c", 3)
    compare("  after one edit", *edited, "the script")
    compare("  with nothing changed", contest.unchanged(), edited[1], "the script")
    write_files(project, {"envgen.yaml": _MATRIX + "  std: [none, 17]\n"})
    second = envgen("test", "--where", "std=17", cwd=project)
    compare("  a second environment", second.seconds, edited[1], "the script")
    say("  its peak memory", f"{max(contest.memory, second.memory) / 10**6:7.0f} MB")


def write_project(project, sources, others, history=0):
    """Commit small C files among other files. `history` is the size of a file that was removed."""
    files = {f"src/{n // 50}/unit{n}.c": _UNIT.format(n=n, value=n) for n in range(sources)}
    files |= {"CMakeLists.txt": _CMAKE, "check.c": _CHECK, "envgen.yaml": _MATRIX}
    write_files(project, files | {"include/units.h": "#define SIZE 32\n"})
    data = random.Random(0)
    for n in range(others):
        path = project / f"data/{n // 2500}/{n // 50 % 50}/{n}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(data.randbytes(500).hex())
    git = ["git", "-c", "user.name=bench", "-c", "user.email=", "-c", "core.compression=0"]
    git += ["-c", "gc.auto=0", "-c", "pack.window=0"]
    timed([*git, "init"], project)
    if history:
        with (project / "old.bin").open("wb") as file:
            for _ in range(history // 2**20):
                file.write(data.randbytes(2**20))
    for _ in range(2):
        timed([*git, "add", "--all"], project)
        timed([*git, "commit", "--allow-empty", "--message=Files"], project)
        (project / "old.bin").unlink(missing_ok=True)
    timed([*git, "gc"], project)  # as in a clone
    return project
