"""Downloads whose URLs hold secrets, through the real proxy."""

import hashlib
import json

import pytest

from envgen.lockfile.downloads import Download, dump_downloads, load_downloads
from support.proxied import proxied_step, upstream_servers
from support.upstream import PLAIN

servers = pytest.fixture(upstream_servers)
step = pytest.fixture(proxied_step)
ONE, TWO = "madeup+one", "madeup+two"


@pytest.fixture
def echo(servers):
    """The server gives each URL its own contents."""
    servers.plain.intercept = lambda request: request.answer(200, request.asked[-3:].encode())


def lock_of(one):
    text = json.dumps(dump_downloads(one.session.downloads()))
    assert "madeup" not in text
    return list(load_downloads(json.loads(text)).values())


@pytest.mark.parametrize(
    ("path", "secret", "key"),
    [
        ("a?private_token=madeup1&id=7", "", f"{PLAIN}a?private_token=***&id=7"),
        ("a?X-Amz-Signature=madeup'1", "", f"{PLAIN}a?X-Amz-Signature=***"),
        ("t/madeup-1/a", "", f"{PLAIN}t/***/a"),
        ("a?q=madeup%2Bone", ONE, f"{PLAIN}a?q=***"),
        ("madeup?sig=madeup1", f"{PLAIN}madeup", "http://***?sig=***"),
    ],
)
def test_no_secret_reaches_the_lock(step, echo, path, secret, key):
    one = step(secrets=[secret])
    assert one.get(PLAIN + path).ok
    assert [each.url for each in lock_of(one)] == [key]


@pytest.mark.parametrize("form", ["a?token={}", "a?key={}", "files/{}"])
def test_files_that_differ_only_in_a_masked_part_stay_apart(step, echo, form):
    def both(one, *order):
        return [one.get(PLAIN + form.format(each)).text for each in order]

    first = step(secrets=[ONE, TWO])
    assert both(first, ONE, TWO, ONE) == ["one", "two", "one"]
    lock, same = lock_of(first), {"strict": True, "secrets": [ONE, TWO]}
    assert len(lock) == 2
    assert both(step(lock, home=first.home, offline=True, **same), TWO, ONE) == ["two", "one"]
    assert both(step(lock, **same), TWO, ONE) == ["two", "one"]

    (first.home / "indexes").rename(first.home / "forgotten")  # as after loading a bundle
    elsewhere = step(lock, home=first.home, offline=True, **same)
    assert both(elsewhere, ONE, TWO) == ["one", "two"]
    assert "only by its order" in next(iter(elsewhere.session.problems.values())).cause


def test_another_value_is_not_given_the_locked_file(step, echo):
    first = step(secrets=[ONE])
    first.get(PLAIN + ONE)
    later = {"home": first.home, "secrets": [TWO]}
    assert step(lock_of(first), strict=True, **later).get(PLAIN + TWO).status_code == 403
    assert step(lock_of(first), **later).get(PLAIN + TWO).text == "two"


def test_a_link_that_is_signed_anew_replays(step, servers):
    servers.file("model", "weights")
    first = step()
    first.get(f"{PLAIN}model?Expires=1&sig=madeup1")
    lock, online = lock_of(first), step(lock_of(first), home=first.home)
    assert online.get(f"{PLAIN}model?Expires=2&sig=madeup2").text == "weights"
    assert lock_of(online) == lock
    servers.plain.intercept = lambda request: request.answer(403)
    for options in ({}, {"strict": True}, {"offline": True}):
        later = step(lock, home=first.home, **options)
        assert later.get(f"{PLAIN}model?Expires=3&sig=madeup3").text == "weights"
        assert (lock_of(later), later.session.problems) == (lock, {})


def test_an_older_lock_with_the_secret_replays_and_then_loses_it(step, echo):
    url = f"{PLAIN}a?auth=s3cret&sig=madeup-old"
    old = Download(url=url.replace("s3cret", "***"), sha256=hashlib.sha256(b"old").hexdigest())
    strict = step([old], strict=True)
    assert strict.get(url).text == "old" and list(strict.session.used) == [old.url]
    usual = step([old], home=strict.home)
    assert usual.get(url).text == "old"
    assert [each.url for each in lock_of(usual)] == [f"{PLAIN}a?auth=***&sig=***"]


def test_repositories_stay_apart(step, servers):
    names = ["madeup-one", "madeup-two"]
    for name in names:
        servers.repository(name, {"version": f"{name[-3:]} "})

    def clone(one, *order):
        script = "".join(f"rm -rf x; git clone -q {PLAIN}{n} x; cat x/version;" for n in order)
        return one.shell(script).stdout.split()

    first = step(secrets=names)
    assert clone(first, *names) == ["one", "two"]
    lock, again = lock_of(first), {"secrets": names, "strict": True}
    assert clone(step(lock, home=first.home, offline=True, **again), *names[::-1]) == ["two", "one"]
    assert clone(step(lock, **again), *names) == ["one", "two"]
    assert clone(step(lock[:1], secrets=names), names[1]) == ["two"]


def test_an_index_with_a_secret_in_its_path_replays(step, servers):
    servers.wheel("tiny", "1.0")
    (servers.root / "simple").rename(servers.root / "madeup-one")

    def install(one):
        url, accept = f"{PLAIN}madeup-one/tiny/", {"Accept": "application/vnd.pypi.simple.v1+json"}
        link = one.get(url, headers=accept).json()["files"][0]["url"]
        return one.get(link).content

    first = step(secrets=["madeup-one"])
    wheel = install(first)
    later = step(lock_of(first), home=first.home, offline=True, secrets=["madeup-one"])
    assert wheel.startswith(b"PK") and install(later) == wheel
