"""Looking what is missing up in a distribution's index, which here is on loopback."""

import gzip
import hashlib
import lzma

import pytest

from support import envgen_json
from support.servers import serving

FILES = """\
usr/bin/quux                                     devel/quux-extras,devel/quux
usr/include/quux/core.h                          libdevel/libquux-dev
usr/include/x86_64-linux-gnu/frob.h              libdevel/libfrob-dev,libdevel/libfrob-mingw-dev
usr/lib/x86_64-linux-gnu/libquux.so              libdevel/libquux-dev
usr/lib/x86_64-linux-gnu/libquux.so.3            libs/libquux3
usr/lib/x86_64-linux-gnu/pkgconfig/quux-1.0.pc   libdevel/libquux-dev
usr/lib/x86_64-linux-gnu/cmake/Frob/FrobConfig.cmake libdevel/libfrob-dev
usr/lib/python3/dist-packages/quux/__init__.py   python/python3-quux
usr/share/aclocal/quux-lib.m4                    devel/quux-macros
usr/share/perl5/Quux/Parser.pm                   perl/libquux-parser-perl
"""


def publish(root, codename, files):
    listed = ""
    for name, data in files.items():
        path = root / "dists" / codename / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        listed += f" {hashlib.sha256(data).hexdigest()} {len(data)} {name}\n"
    (root / "dists" / codename / "InRelease").write_text(f"SHA256:\n{listed}")


@pytest.fixture
def first(tmp_path):
    publish(tmp_path, "bookworm", {"main/Contents-all.gz": gzip.compress(FILES.encode())})
    packages = lzma.compress(b"Package: libfrob-dev\n")
    lists = {f"main/binary-{each}/Packages.xz": packages for each in ("amd64", "arm64")}
    publish(tmp_path, "trixie", lists)
    with serving(tmp_path) as server:

        def first(line, *arguments):
            (tmp_path / "log").write_text(line)
            env = {"ENVGEN_MIRROR_DEBIAN": server.url, "ENVGEN_HOME": tmp_path / "home"}
            return envgen_json("diagnose", tmp_path / "log", *arguments, env=env)["findings"][0]

        yield first


def missing(header):
    return f"m.c:1:10: fatal error: {header}: No such file or directory"


@pytest.mark.parametrize(
    ("line", "package"),
    [
        (missing("quux/core.h"), "libquux-dev"),
        (missing("frob.h"), "libfrob-dev"),
        ("/usr/bin/ld: cannot find -lquux", "libquux-dev"),
        ("./m: error while loading shared libraries: libquux.so.3: cannot open", "libquux3"),
        ("sh: 1: quux: not found", "quux"),
        ("No package 'quux-1.0' found", "libquux-dev"),
        ("CMake Error at a.txt:1 (x):\n  Could NOT find Frob (missing: A)", "libfrob-dev"),
        ("configure.ac:1: error: possibly undefined macro: QUUX_LIB_CHECK", "quux-macros"),
        ("Can't locate Quux/Parser.pm in @INC", "libquux-parser-perl"),
        ("ModuleNotFoundError: No module named 'quux'", "python3-quux"),
    ],
)
def test_the_index_names_the_package(first, line, package):
    assert first(line)["remedy"] == {"packages": {"apt": [package]}}


def test_with_no_index_it_says_less_and_once_fetched_needs_no_network(first):
    assert first(missing("frob.h"), "--offline")["remedy"] is None
    assert first(missing("frob.h"))["remedy"] == first(missing("frob.h"), "--offline")["remedy"]


def test_a_release_with_no_index_takes_its_neighbours_if_it_has_the_package(first):
    assert first(missing("frob.h"), "--base=debian:13")["remedy"]
    assert first(missing("quux/core.h"), "--base=debian:13")["remedy"] is None
