"""ENVGEN_COMPILE_CACHE. A checkout at a new path has an empty volume, as a new machine does."""

import json
import re
import shutil
from pathlib import Path

import pytest

from envgen.sandbox.cache_directory import CacheDirectory
from support import envgen, write_files
from support.projects import CMAKE, lay_out, project_folder, result_of, start

folder = pytest.fixture(project_folder)
MAKEFILE = "main.o: main.c\n\t$(CC) $(FLAGS) -c main.c\n"
KEY = f"00/{'0' * 30}"
MAIN = "int main(void) { return 0; }\n"


@pytest.fixture
def shared(tmp_path, monkeypatch):
    monkeypatch.setenv("ENVGEN_COMPILE_CACHE", str(tmp_path / "shared"))
    return tmp_path / "shared"


def clone(folder, name):
    return shutil.copytree(folder, folder.with_name(name), ignore=shutil.ignore_patterns(".envgen"))


def run(folder, *arguments, **options):
    """The hits, the misses, and the numbers of files that were carried in and out."""
    done = envgen("-v", "test", "--json", *arguments, cwd=folder, **options)
    assert "ENVGEN_COMPILE_CACHE was not" not in done.stderr
    (result,) = json.loads(done.stdout)["results"]
    carried = (re.findall(rf"(\d+) files carried {way}", done.stderr) for way in ("in", "out"))
    return *result["compile_cache"].values(), *(sum(map(int, each)) for each in carried)


def files_in(directory):
    return sorted(path for path in directory.rglob("*") if not path.is_dir())


@pytest.mark.parametrize("base", ["debian-11", "debian-12", "debian-13"])
def test_each_base_hits_and_only_what_is_new_is_carried(folder, shared, base):
    compiler = {"debian-11": "gcc-10", "debian-12": "gcc-12", "debian-13": "gcc-14"}[base]
    lay_out(folder, CMAKE, matrix={"base": base, "compiler": compiler})
    assert run(folder) == (0, 2, 0, 2)
    other = clone(folder, "other")
    assert run(other) == (2, 0, 2, 0)

    for checkout in (folder, other):
        write_files(checkout, {"answer.c": "int answer(void) { return 41 + 1; }\n"})
    assert run(other) == (1, 1, 0, 1)
    assert run(folder) == (2, 0, 1, 0)
    assert run(folder, "--no-cache") == (2, 0, 0, 0)

    shutil.rmtree(shared)
    assert result_of(folder)["cached"] and not shared.exists()
    assert run(folder, "--no-cache") == (2, 0, 0, 2)


def test_damage_is_a_miss_and_is_mended(folder, shared):
    run(lay_out(folder, CMAKE))
    for file in files_in(shared):
        file.write_bytes(file.read_bytes()[::-1])
    assert run(clone(folder, "second")) == (0, 2, 0, 2)
    assert run(clone(folder, "third")) == (2, 0, 2, 0)


def test_shards_fill_it_at_once_and_each_loads_only_its_compiler(folder, shared):
    matrix = {"compiler": ["gcc-12", "clang-14"]}
    envgen("build", cwd=lay_out(folder, CMAKE, matrix=matrix))
    shards = [start(clone(folder, f"s{n}"), "test", f"--shard={n % 2 + 1}/2") for n in range(3)]
    for shard in shards:
        said = shard.communicate()[1]
        assert shard.returncode == 0 and "ENVGEN_COMPILE_CACHE" not in said, said
    assert run(folder, "app-gcc-12") == run(folder, "app-clang-14") == (2, 0, 2, 0)


@pytest.mark.parametrize(("test", "ending"), [("false", "failed"), ("sleep 600", "timeout")])
def test_a_run_that_does_not_pass_saves_what_it_compiled(folder, shared, test, ending):
    lay_out(folder, {"Makefile": MAKEFILE, "main.c": MAIN}, test=test, timeout="5s")
    assert result_of(folder, status=1)["status"] == ending
    lay_out(folder, test="none")
    assert run(clone(folder, "other"))[:2] == (1, 0)


def test_a_step_sees_no_directory_and_gets_only_plain_files_into_it(folder, shared):
    test = f"""
        test ! -e {shared}
        used=/envgen/run/recording/used
        cd /envgen-cache/objects && mkdir -p {KEY} && stem={KEY}/{"0" * 31}
        ln -s /etc/passwd ${{stem}}1 && mkfifo ${{stem}}2 && mkdir ${{stem}}3
        truncate -s 2M ${{stem}}4 && echo plain >${{stem}}5
        find "$stem"{{1..5}} {KEY}/../../../../etc/passwd -printf "%p %s\\n" >>$used
    """
    lay_out(folder, test=test)
    run(folder, env={"ENVGEN_COMPILE_CACHE_SIZE": "1m"})
    assert [file.read_text() for file in files_in(shared)] == ["plain\n"]


def test_new_files_displace_old_ones_at_the_cap(folder, shared):
    old = CacheDirectory(shared, "0" * 16, 2**20)
    for number in range(8):
        old.write(f"{KEY}/{number:032}", bytes(2**17))
    assert run(lay_out(folder, CMAKE), env={"ENVGEN_COMPILE_CACHE_SIZE": "1m"}) == (0, 2, 0, 2)
    assert (len(old.entries()), len(files_in(shared))) == (7, 9)


@pytest.mark.parametrize(
    ("flags", "hits"), [("-O2", 1), ("-march=native", 0), ("@flags", 0)], ids=str
)
def test_code_for_one_processor_is_no_hit_on_another(
    folder, shared, tmp_path, monkeypatch, flags, hits
):
    monkeypatch.setenv("ENVGEN_ALLOW", "all")
    cpuinfo, real = tmp_path / "cpuinfo", Path("/proc/cpuinfo").read_text()
    files = {"Makefile": MAKEFILE, "main.c": MAIN, "flags": "-march=native"}
    mounts = [f"{cpuinfo}:/proc/cpuinfo"]
    lay_out(folder, files, options=[f"FLAGS={flags}"], test="none", mounts=mounts)
    cpuinfo.write_text(f"cpu MHz\t\t: 1000\n{real}")
    run(folder)
    cpuinfo.write_text(f"cpu MHz\t\t: 2000\n{real}")
    assert run(clone(folder, "alike"))[0] == 1
    cpuinfo.write_text(f"flags\t\t: another\n{real}")
    assert run(clone(folder, "different"))[0] == hits


def test_a_directory_that_fails_is_a_warning(folder, tmp_path):
    (tmp_path / "file").touch()
    env = {"ENVGEN_COMPILE_CACHE": tmp_path / "file/below"}
    done = envgen("test", cwd=lay_out(folder, CMAKE), env=env)
    assert "ENVGEN_COMPILE_CACHE was not written" in done.stderr and "passed" in done.stdout


def test_a_file_or_a_part_of_the_source_is_refused(folder):
    lay_out(folder, CMAKE)
    for place, message in (("main.c", "not a directory"), ("cache", ".envgen/compile-cache")):
        env = {"ENVGEN_COMPILE_CACHE": place}
        assert message in envgen("test", cwd=folder, env=env, status=2).stderr
    assert run(folder, env={"ENVGEN_COMPILE_CACHE": ".envgen/compile-cache"}) == (0, 2, 0, 2)
