import io
import os
import shutil
import tarfile
import tracemalloc

import pytest

from envgen.errors import InputError
from envgen.project import Project
from envgen.source import checkout, source_scan
from envgen.source.snapshot import Snapshot
from support import write_files
from support.projects import commit, git


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "project"


def scan(folder, **settings):
    return source_scan.scan(Project(source=folder, **settings), folder.parent / "home")


def files(folder, **settings):
    return {name for name, entry in scan(folder, **settings).items() if entry.kind != "directory"}


def test_git_decides_what_is_left_out(folder):
    commit(folder, {".gitignore": "*.log\ndata/\n", "kept.c": "", "gone.c": ""})
    write_files(folder, {"new.c": "", "a/b.log": "", "a/b.c": "", "data/x": "", ".envgen/x": ""})
    (folder / "gone.c").unlink()
    os.mkfifo(folder / "pipe")
    assert files(folder) == {".gitignore", "kept.c", "new.c", "a/b.c"}
    assert files(folder / "a") == {"b.c"}


def test_an_unpacked_archive_keeps_all_its_files(folder):
    release = {".gitignore": "configure\n", "configure": ""}
    assert files(write_files(folder / "plain", release)) == set(release)
    commit(folder, {".gitignore": "downloads/"})
    assert files(write_files(folder / "downloads/release", release)) == set(release)


def test_an_old_build_is_left_out_but_scripts_in_build_are_not(folder):
    write_files(folder, {"build/version.sh": ""})
    assert files(folder) == {"build/version.sh"}
    commit(folder)
    write_files(folder, {"build/CMakeCache.txt": "", "build/deep/a.o": ""})
    assert files(folder) == {"build/version.sh"}
    other = write_files(folder.parent / "other", {"out/x/CMakeCache.txt": "", "a.c": ""})
    assert files(other, build_dir="out/x") == {"a.c"}
    assert len(files(other, build_dir=".")) == 2


def test_a_home_inside_the_source_is_left_out(folder):
    write_files(folder, {"a.c": "", ".cache/store/big": ""})
    assert list(source_scan.scan(Project(source=folder), folder / ".cache")) == ["a.c"]


def test_settled_files_are_hashed_once_and_every_change_shows(folder, monkeypatch):
    monkeypatch.setattr(source_scan, "SETTLED_NS", 0)
    path = write_files(folder, {"a.c": "one"}) / "a.c"
    marks = [scan(folder)["a.c"].fingerprint]
    with monkeypatch.context() as patch:
        patch.setattr(source_scan, "_read_facts", None)
        assert scan(folder)["a.c"].fingerprint == marks[0]
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text("two")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    marks.append(scan(folder)["a.c"].fingerprint)
    path.chmod(0o755)
    marks.append(scan(folder)["a.c"].fingerprint)
    assert len(set(marks)) == 3


def test_a_new_file_in_a_tracked_build_directory_is_source(folder):
    commit(folder, {"build/version.sh": ""})
    write_files(folder, {"build/new.cmake": ""})
    assert files(folder) == {"build/version.sh", "build/new.cmake"}


def snapshot_of(folder):
    return Snapshot(Project(source=folder), folder.parent / "home", [folder / "envgen.lock"], [])


def test_a_commit_and_the_lock_are_incidental_and_an_edit_is_not(folder):
    before = snapshot_of(commit(folder, {"a.c": ""})).version
    after = snapshot_of(commit(folder, {"envgen.lock": ""})).version
    assert after.hash == before.hash
    assert after.commit == git(folder, "rev-parse", "HEAD").strip() != before.commit
    assert after.incidental_roots == [".git", "envgen.lock"]
    assert after.incidental[".git/HEAD"] != before.incidental[".git/HEAD"]
    assert snapshot_of(write_files(folder, {"a.c": ";"})).version.hash != before.hash


def test_a_copy_of_a_repository_has_the_same_state(folder, tmp_path):
    copy = shutil.copytree(commit(folder, {"a.c": ""}), tmp_path / "copy")
    assert snapshot_of(copy).version.incidental == snapshot_of(folder).version.incidental


def archived(snapshot, scratch):
    """Freeze all of a snapshot, as for an empty volume, and give the pieces of its archive."""
    snapshot.freeze(scratch, snapshot.version.tree)
    return snapshot.archive(scratch, snapshot.use().tree).chunks()


def test_a_file_that_changes_after_the_version_is_in_use_is_not_copied(folder, tmp_path):
    snapshot = snapshot_of(write_files(folder, {"a.c": "one", "b.c": "one"}))
    tree = snapshot.use().tree
    write_files(folder, {"a.c": "one", "b.c": "two"})
    assert b"one" in b"".join(snapshot.archive(tmp_path, {"a.c": tree["a.c"]}).chunks())
    for _ in range(2):
        with pytest.raises(InputError, match=r"b\.c changed before it was copied"):
            snapshot.archive(tmp_path, tree)


def test_a_snapshots_hash_is_that_of_what_it_archived(folder, tmp_path):
    snapshot = snapshot_of(write_files(folder, {"a.c": "one", "b.c": ""}))
    write_files(folder, {"a.c": "two"})
    (folder / "b.c").unlink()
    archive = b"".join(archived(snapshot, tmp_path))
    assert snapshot.version.hash == snapshot_of(folder).version.hash

    write_files(folder, {"a.c": "three"})
    assert b"three" not in b"".join(archived(snapshot, tmp_path))
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        assert tar.extractfile("source/a.c").read() == b"two"
        assert "source/b.c" not in tar.getnames()


def test_test_files_are_the_projects_own(folder):
    test = "def test_it(): pass\n"
    own = {"tests/sum_test.cpp": "", "test_io.c": "", "tests/checks.py": test}
    others = {
        "src/latest.cpp": "",
        "tests/helpers.py": "",
        "tests/conftest.py": test,
        "test.py": "def test(model, loader): pass\n",
        "recon/test.py": "args = parser.parse_args()\ndef test(): pass\n",
        "third_party/x/test_x.c": "",
    }
    assert set(snapshot_of(write_files(folder, own | others)).version.test_files) == set(own)


def test_a_file_or_directory_that_became_a_link_since_the_scan_is_not_followed(folder, tmp_path):
    outside = write_files(tmp_path / "outside", {"a.c": "private"})
    snapshot = snapshot_of(write_files(folder, {"a.c": "", "d/a.c": "", "pipe": "", "b.c": ""}))
    shutil.rmtree(folder / "d")
    for name, target in {"a.c": outside / "a.c", "d": outside}.items():
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(target)
    (folder / "pipe").unlink()
    os.mkfifo(folder / "pipe")
    assert b"private" not in b"".join(archived(snapshot, tmp_path))
    assert snapshot.version.tree.keys() == {"b.c", "d"}


def test_a_build_directory_that_is_a_link_is_not_searched(folder, tmp_path):
    folder.mkdir()
    (folder / "build").symlink_to(write_files(tmp_path / "outside", {"private.o": ""}))
    assert source_scan.old_build(Project(source=folder)) == {"build"}
    assert source_scan.old_build(Project(source=commit(folder))) == set()


def test_a_large_file_is_hashed_and_archived_in_pieces(folder, tmp_path):
    with (write_files(folder, {"large": ""}) / "large").open("wb") as file:
        file.truncate(100 * 2**20)
    tracemalloc.start()
    size = sum(map(len, archived(snapshot_of(folder), tmp_path)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size > 100 * 2**20 > 3 * peak


def test_a_tree_that_is_too_deep_is_refused(folder):
    write_files(folder, {"d/" * 201 + "a.c": ""})
    with pytest.raises(InputError, match="d is nested deeper than the limit of 200"):
        scan(folder)


def test_missing_submodules_are_found_at_any_depth(folder):
    modules = '[submodule "x"]\r\n\tpath = {}\r\n'.format
    write_files(folder, {".gitmodules": modules("a b") + modules("c") + modules(".")})
    write_files(folder, {"c/.gitmodules": modules("d")})
    for name in ("a b", "c/d"):
        (folder / name).mkdir()
    assert checkout.missing_submodules(folder) == [folder / "a b", folder / "c/d"]
