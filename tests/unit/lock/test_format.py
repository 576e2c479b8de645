import json
import random
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from envgen.errors import InputError
from envgen.lock.layers import plan_layers
from envgen.lockfile.format import dumps, loads
from envgen.lockfile.model import Lock, LockEntry
from envgen.lockfile.request import LockRequest
from support.locks import BASE, package, random_wants


def random_lock(seed):
    rng = random.Random(seed)
    entries = {}
    for name, chain in plan_layers(random_wants(rng, 6)).items():
        request = LockRequest(
            base="debian:12",
            platform="linux/amd64",
            packages={"apt": (name,), "/opt/conda": ("a >=1",)},
            pip=rng.choice([(), ('b; os_name == "posix"',)]),
            python=rng.choice(["", "3.10"]),
            cuda="",
            repositories=(),
            sources=(),
        )
        entries[request.key] = LockEntry(
            request=request,
            names=(name,),
            layers=chain,
            rejected=rng.choice(["", 'no "such"\n├─ thing']),
            installer=rng.choice([None, package("micromamba")]),
            pip=rng.choice([(), (package("b", version="1!2+local"),)]),
        )
    return Lock(bases={"debian:12 linux/amd64": BASE}, entries=entries)


@pytest.mark.parametrize("seed", range(20))
def test_a_lock_survives_the_round_trip(seed):
    lock = random_lock(seed)
    text = dumps(lock)
    assert loads(text.encode(), "it") == lock
    assert dumps(Lock(bases=lock.bases, entries=dict(reversed(lock.entries.items())))) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_lock_as_windows_saves_it_is_the_same(encoding):
    lock = random_lock(0)
    assert loads(dumps(lock).replace("\n", "\r\n").encode(encoding), "it") == lock


def test_each_file_is_one_line():
    lock = random_lock(0)
    assert sum('"sha256"' in line for line in dumps(lock).splitlines()) == len(lock.files())


def test_version_1_still_opens_and_loses_nothing_as_version_2():
    data = Path(__file__).with_name("version-1.json").read_bytes()
    lock = loads(data, "it")
    assert loads(dumps(lock).encode(), "it") == lock
    old, new = json.loads(data), json.loads(dumps(lock))
    assert all(new[key] == old[key] for key in ("bases", "layers", "files"))
    entries = [each | {"edition": 1} for each in old["environments"].values()]
    assert all(each in entries for each in new["environments"].values())


def test_a_later_field_changes_no_key_while_it_is_empty():
    @dataclass(frozen=True, kw_only=True)
    class Later(LockRequest):
        later: tuple = ()

    request = next(iter(random_lock(0).entries.values())).request
    later = Later(**vars(request))
    assert later.key == request.key != replace(later, later=("set",)).key


@pytest.mark.parametrize("edition", [0, 99, "x"])
def test_an_unknown_edition_of_version_1_is_refused(edition):
    document = json.loads(Path(__file__).with_name("version-1.json").read_bytes())
    with pytest.raises(InputError, match="not a valid lock"):
        loads(json.dumps(document | {"edition": edition}).encode(), "it")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("path", "../../etc/passwd"),
        ("path", "/etc/passwd"),
        ("path", "pool/.."),
        ("path", "pool/a b.deb"),
        ("path", "pool/$(reboot).deb"),
        ("sha256", "../" * 21 + "a"),
        ("repository", "../x"),
        ("name", "--force"),
        ("version", "1\nPin: x"),
        ("size", "large"),
    ],
)
def test_a_value_that_could_leave_its_place_is_refused(field, value):
    document = json.loads(dumps(random_lock(0)))
    document["files"].append(document["files"][0] | {field: value})
    with pytest.raises(InputError, match="it is not a valid lock"):
        loads(json.dumps(document).encode(), "it")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a valid lock"),
        (b"[]", "not a valid lock"),
        (b'{"version": 1}', "not a valid lock"),
        (b"[" * 10**5, "not a valid lock"),
        (b"{\n<<<<<<< HEAD\n", "merge conflicts"),
        (b'{"version": 3}', "Upgrade envgen"),
    ],
    ids=range(6),
)
def test_a_broken_lock_names_its_fault(data, message):
    with pytest.raises(InputError, match=message):
        loads(data, "it")
