"""ENVGEN_COMPILE_CACHE_SIZE caps the engine's cache volume."""

import pytest

from support import envgen
from support.projects import lay_out, project_folder, result_of

folder = pytest.fixture(project_folder)
CAP = {"ENVGEN_COMPILE_CACHE_SIZE": "1m"}


def in_cache(folder, script, **options):
    command = ["bash", "-ec", f"cd /envgen-cache; {script}"]
    return envgen("run", "--", *command, cwd=folder, **options).stdout


def compile_in_turn(folder, *numbers):
    """Make an object of 200 KiB for each number, and give the hits."""
    test = [f"$CC -DN={number} -c a.c; sleep 0.02" for number in numbers]
    lay_out(folder, {"a.c": "char data[200 << 10] = {N};"}, test=test)
    return result_of(folder, "--no-cache", env=CAP)["compile_cache"]["hits"]


def test_the_least_recently_used_entries_go(folder):
    assert compile_in_turn(folder, 1, 2, 3, 4) == 0
    assert compile_in_turn(folder, 1, 5, 6) == 1
    sizes = in_cache(folder, "stat -c %s objects/*/*/*; cat objects/sizes").split()
    *entries, counted = map(int, sizes)
    assert len(entries) == 4 and sum(entries) <= counted <= 2**20
    assert compile_in_turn(folder, 1, 4, 5, 6) == 4


def test_an_earlier_releases_files_are_removed(folder):
    lay_out(folder, test="true")
    old = "ccache/0/0 locks incoming-0/files bazel-7/disk-0/cas"
    in_cache(folder, f"mkdir -p {old} bazel-7/repositories; touch known-0 ccache/0/0/0R")
    assert in_cache(folder, "echo * bazel-7/*") == "bazel-7 objects watcher bazel-7/repositories\n"


def test_bazels_downloads_are_capped_too(folder):
    lay_out(folder, matrix={"bazel": "6"}, test="true")
    place = "mkdir -p bazel-$UID/repositories/content_addressable/sha256; cd $_"
    fill = "for n in 1 2 3; do mkdir $n; truncate -s 400K $n/file; touch -d @$n $n/file; done"
    in_cache(folder, f"{place}; {fill}")
    assert in_cache(folder, f"{place}; echo *", env=CAP) == "2 3\n"
