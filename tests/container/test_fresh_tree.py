"""Each test gets a tree that equals a new copy of the source, whatever the last one did to it."""

import os
import random
import re
import shutil

import pytest

from envgen.source import large_packs, source_scan
from support import envgen, in_this_process, write_files
from support.checkouts import commit, git
from support.projects import lay_out

_LIST = (
    "find /work/ -path /work/.envgen -prune -o -name .git -prune -o -name 'envgen.*' -prune"
    " -o -type d -printf '%p %m %u\\n' -o -printf '%p %y %m %u %s %l %n\\n' | sort | sed 's/^/>/'"
    " && cat */*.txt | sed 's/^/>/' && stat -c '>%Y' kept/old.txt && test ! -e ~/left"
)
_DAMAGE = """
    touch -r edited/a.txt /tmp/time && echo X >edited/a.txt && touch -r /tmp/time edited/a.txt
    mv one swap && mv two one && mv swap two
    rm -r gone link && ln -s /etc gone && mkdir link && chmod +x mode/a.txt && ln linked/a.txt hard
    mkdir -p new/deep && touch new/deep/x $'new\\nline' ../beside ~/left && chmod 500 new/deep
    chmod 000 closed
"""
_FILES = ["edited", "one", "two", "gone", "mode", "linked", "closed", "kept", "host", "swapped"]


@pytest.fixture
def settled(monkeypatch):
    """Run envgen in this process, and have it trust the times of files that were just written."""
    monkeypatch.setattr("support.launch", in_this_process)
    monkeypatch.setattr(source_scan, "SETTLED_NS", 0)


def seen_by_test(folder):
    """Give the lines that the test step printed, and the number of files that were copied."""
    done = envgen("test", "--no-cache", "--verbose", cwd=folder)
    (log,) = (folder / ".envgen/logs").glob("*.log")
    copied = int(re.search(r"(\d+) of \d+ files are copied", done.stderr)[1])
    return re.findall(r"(?m)^>(.*)", log.read_text()), copied


def test_what_a_step_did_is_undone_and_only_that_is_copied_again(folder, settled):
    files = {f"{name}/a.txt": f"{name[0]}\n" for name in _FILES} | {"kept/old.txt": ""}
    files |= {f"many/{number}": "" for number in range(100)}
    lay_out(folder, files, test=[_LIST, _DAMAGE])
    (folder / "link").symlink_to("kept")
    first, _ = seen_by_test(folder)
    second, copied = seen_by_test(folder)
    assert second == first and 0 < copied < 20

    shutil.rmtree(folder / "swapped")
    write_files(folder, {"host/a.txt": "H\n", "swapped": "now a file", "added/a.txt": "new\n"})
    (folder / "many/7").unlink()
    os.utime(folder / "kept/old.txt", (1_200_000_000, 1_200_000_000))
    edited, copied = seen_by_test(folder)
    copy = shutil.copytree(folder, folder.with_name("copy"), symlinks=True)
    assert edited == seen_by_test(copy)[0] != first and copied < 25


def test_a_step_that_rewrites_the_manifest_gains_nothing(folder, settled):
    forge = "echo X >a.txt && /envgen/list-tree >/work/.envgen/run/forged"
    replace = "mv -f /work/.envgen/run/forged /work/.envgen/run/manifest"
    lay_out(folder, {"a.txt": "a\n"}, test=["sed 's/^/>/' a.txt", forge, replace])
    assert [seen_by_test(folder)[0] for _ in range(2)] == [["a"], ["a"]]


def test_a_large_pack_is_borrowed_and_git_still_has_the_history(folder, settled):
    look = (
        "git fsck && git clone -q . /tmp/clone && git -C /tmp/clone cat-file -s HEAD~:large"
        " | sed 's/^/>/' && du -sm .git | sed 's/^/>/;s/\\t.*//'"
    )
    lay_out(folder, test=look)
    (folder / "large").write_bytes(random.Random(0).randbytes(large_packs.SMALLEST))
    commit(folder)
    git(folder, "rm", "-q", "large")
    git(folder, "commit", "-qm", "Remove it")
    git(folder, "gc", "-q")
    for _ in range(2):
        assert seen_by_test(folder)[0] == [str(large_packs.SMALLEST), "1"]
    envgen("run", "--failed", "--", "git", "cat-file", "-e", "HEAD~:large", cwd=folder)
