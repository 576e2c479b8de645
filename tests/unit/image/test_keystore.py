"""The script that tidies Java's keystore. tests/heavy gives the result to Java."""

import hashlib
import os
import struct
import subprocess

import pytest

from envgen.image.stages import StageGraph
from envgen.lockfile.model import Layer, Lock, LockEntry
from envgen.lockfile.request import LockRequest
from support import ROOT
from support.locks import BASE, package
from support.toolchains import resolved

SCRIPT = ROOT / "generator/envgen/image/templates/keystore.pl"


def keystore(aliases, milliseconds, password="changeit", tag=2):
    data = struct.pack(">III", 0xFEEDFEED, 2, len(aliases))
    for alias in aliases:
        data += struct.pack(">IH", tag, len(alias)) + alias + struct.pack(">Q", milliseconds)
        data += b"\0\5X.509" + struct.pack(">I", 300 * len(alias)) + 300 * alias
    return data + hashlib.sha1(password.encode("utf-16-be") + b"Mighty Aphrodite" + data).digest()


def tidied(path):
    subprocess.run(["perl", SCRIPT, path], env=os.environ | {"SOURCE_DATE_EPOCH": "7"}, check=True)
    return {each.name: each.read_bytes() for each in path.parent.iterdir()}


def test_entries_are_sorted_and_dated(tmp_path):
    (tmp_path / "cacerts").write_bytes(keystore([b"b", b"c", b"a"], 1_790_000_000_123))
    assert tidied(tmp_path / "cacerts") == {"cacerts": keystore([b"a", b"b", b"c"], 7000)}


@pytest.mark.parametrize(
    "data", [b"", b"0\x82 PKCS 12", keystore([b"a"], 1, "another"), keystore([b"a"], 1, tag=1)]
)
def test_another_kind_of_store_is_left_alone(data, tmp_path):
    assert tidied(tmp_path / "cacerts") == {}
    (tmp_path / "cacerts").write_bytes(data)
    assert tidied(tmp_path / "cacerts") == {"cacerts": data}


@pytest.mark.parametrize(
    ("base", "tidies"),
    [
        ("debian:12", [False, True, True, True]),
        ("example.org/java:17-bookworm", [True] * 4),
    ],
)
def test_every_stage_from_javas_own_on_is_tidied(base, tidies):
    recipe = resolved(f"base={base}").recipe
    layers, parent = [], BASE.id
    for name in ("gcc", "openjdk-17-jre-headless", "company-certificates"):
        layers.append(Layer(parent=parent, items=frozenset({("apt", package(name))})))
        parent = layers[-1].id
    request = LockRequest.of(recipe)
    entry = LockEntry(request=request, layers=tuple(layers))
    lock = Lock(bases={request.base_key: BASE}, entries={request.key: entry})
    stages = StageGraph(lock).leaf(recipe, entry).chain()[1:]
    assert ["keystore.pl" in stage.body for stage in stages] == tidies
    assert ["keystore.pl" in stage.texts for stage in stages] == tidies
