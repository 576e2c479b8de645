"""A lock moves only when asked, and is all that prune keeps."""

import json
import os
import shutil
from pathlib import Path

from envgen.engine import images
from support import envgen, envgen_json
from support.projects import lay_out, result_of, volumes_under


def test_only_an_update_moves_a_version(empty_folder):
    def relock(six, *arguments):
        envgen("lock", *arguments, cwd=lay_out(empty_folder, packages={"pip": [six]}))
        lock = json.loads((empty_folder / "envgen.lock").read_bytes())
        (version,) = (file["version"] for file in lock["files"] if file["name"] == "six")
        return version

    assert relock("six==1.15.0") == relock("six") == "1.15.0"
    assert relock("six", "--update") > "1.15.0"


def test_prune_frees_what_no_lock_needs_and_nothing_else(folder, engine, tmp_path):
    envgen("build", cwd=lay_out(folder))
    home = tmp_path / "home"  # prune needs one to itself
    for name in ("store", "seeds", "tools"):
        if (kept := Path(os.environ["ENVGEN_HOME"], name)).exists():
            shutil.copytree(kept, home / name, symlinks=True, copy_function=os.link)
    own = {"env": {"ENVGEN_HOME": home}}
    envgen("build", cwd=folder, **own)
    doomed = shutil.copytree(folder, tmp_path / "doomed")
    result_of(lay_out(doomed, packages={"apt": ["hello"]}, test="hello"), **own)
    (row,) = envgen_json("build", cwd=doomed, **own)["images"]
    assert len(volumes_under(engine, doomed)) == 2  # its build tree and its compile cache

    shutil.rmtree(doomed)
    envgen("prune", **own)

    assert not images.inspect(engine, row["image"]) and not volumes_under(engine, doomed)
    locked = {file["sha256"] for file in json.loads((folder / "envgen.lock").read_bytes())["files"]}
    assert locked <= {path.name for path in home.glob("store/*/*/*")}
    assert len(list(home.glob("known-locks/*"))) == len(list(home.glob("checked/*"))) == 1
    (row,) = envgen_json("build", "--locked", "--offline", cwd=folder, **own)["images"]
    assert row["status"] == "cached"
