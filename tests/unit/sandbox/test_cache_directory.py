"""The host's side of ENVGEN_COMPILE_CACHE."""

import io
import os
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from envgen.errors import InputError
from envgen.runner.cache.transfer import plain_entries
from envgen.sandbox.cache_directory import CacheDirectory, Entry, parse_entries
from envgen.settings import Settings
from envgen.source.source_archive import add_bytes

GCC, CLANG, KIB = "a" * 16, "b" * 16, 1024


def name(number):
    return f"0f/{'e' * 30}/{number:032}"


def contents(directory):
    return {entry.name: directory.read(entry, file) for entry, file in directory.entries().items()}


def test_only_the_caches_names_are_entries():
    good = [name(1), f"ab/{'c' * 30}/{'d' * 32}"]
    bad = [f"../{name(1)}", f"/{name(1)}", f"{name(1)}/..", f"0/f/{'0' * 31}R", "sizes", "\0"]
    text = "".join(f"{each} 7\n" for each in good + bad) + f"{name(2)} -1\n{name(3)}\n"
    assert parse_entries(text) == {Entry(each, 7) for each in good}


def test_only_the_plain_files_that_were_asked_for_leave_an_archive():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path in (name(0), name(0), "../outside", name(9)):
            add_bytes(tar, path, b"data")
        add_bytes(tar, name(1), b"larger than listed")
        for number, kind in enumerate((tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE), 2):
            member = tarfile.TarInfo(name(number))
            member.type, member.linkname = kind, name(0)
            tar.addfile(member)
    archive.seek(0)
    wanted = [Entry(name(number), size) for number in range(5) for size in (0, 4)]
    assert list(plain_entries(archive, wanted)) == [(name(0), b"data")]


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"objecT"),
        lambda file: file.write_bytes(b"obj"),
        lambda file: file.write_bytes(b"object and more"),
        lambda file: file.rename(file.with_name(file.name.replace("01+", "02+"))),
    ],
    ids=["changed", "cut", "longer", "renamed"],
)
def test_a_damaged_file_is_not_read_and_makes_way(tmp_path, damage):
    directory = CacheDirectory(tmp_path, GCC, 100 * KIB)
    directory.write(name(1), b"object")
    assert contents(directory) == {name(1): b"object"}
    damage(next(tmp_path.glob("*/*")))
    assert list(contents(directory).values()) == [None]
    assert directory.entries() == {}


def test_the_cap_removes_the_least_recently_used_and_nothing_foreign(tmp_path):
    gcc, clang = (CacheDirectory(tmp_path, each, 100 * KIB) for each in (GCC, CLANG))
    for number in range(4):
        (gcc, clang)[number % 2].write(name(number), bytes(40 * KIB))
    files = sorted(tmp_path.glob("*/*"), key=lambda file: file.name)
    abandoned, under_way = (files[0].with_name(f".{files[0].name}.{n}.tmp") for n in "12")
    foreign = [tmp_path / "notes", files[0].with_name("notes")]
    for second, file in enumerate([abandoned, *foreign, *files]):
        file.touch()
        os.utime(file, (second, second))
    under_way.touch()
    gcc.mark_used(files[0].name)
    gcc.trim()
    left = {file for file in tmp_path.rglob("*") if file.is_file()}
    assert left == {files[0], files[3], under_way, *foreign}


def test_an_earlier_releases_files_are_no_entries_and_go_first(tmp_path):
    old = tmp_path / f"ccache-{GCC}" / f"0_f_{'0' * 31}R+{80 * KIB}+{'0' * 32}"
    old.parent.mkdir()
    old.write_bytes(bytes(80 * KIB))
    os.utime(old, (1, 1))
    directory = CacheDirectory(tmp_path, GCC, 100 * KIB)
    assert directory.entries() == {}
    directory.write(name(1), bytes(40 * KIB))
    directory.trim()
    assert not old.exists() and list(contents(directory)) == [name(1)]


def test_writers_readers_and_trimmers_need_no_lock(tmp_path):
    def machine(number):
        directory, read = CacheDirectory(tmp_path, GCC, 400 * KIB), 0
        for turn in range(40):
            directory.write(name(turn), name(turn).encode() * (1000 + number % 2))
            directory.trim()
            for key, data in contents(directory).items():
                assert data in (None, key.encode() * 1000, key.encode() * 1001)
                read += data is not None
        return read

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(machine, range(4)))
    assert 0 < sum(file.stat().st_size for file in tmp_path.glob("*/*")) <= 400 * KIB


@pytest.mark.parametrize("value", ["s3://bucket/cache", "~no-such-user/cache"])
def test_what_is_no_path_is_refused(monkeypatch, value):
    monkeypatch.setenv("ENVGEN_COMPILE_CACHE", value)
    with pytest.raises(InputError, match="ENVGEN_COMPILE_CACHE is"):
        Settings.from_environment()


def test_the_github_workflows_tilde_is_the_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("ENVGEN_COMPILE_CACHE", "~/cache")
    assert Settings.from_environment().compile_cache == tmp_path / "cache"
