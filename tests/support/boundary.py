"""The two sweeps over what commands write: for secrets, and for links that lead outside."""

import base64
import os
import shutil
import time
from pathlib import Path

from support import write_files
from support.every_command import run_all
from support.projects import commit, git, lay_out
from support.python_packages import Index, require_login
from support.servers import serving

MARK = "MADEUP"
_BUILD = """
    cmake_minimum_required(VERSION 3.16)
    project(app C)
    add_executable(app main.c)
    {}
    enable_testing()
    add_test(NAME app COMMAND sh ${{CMAKE_SOURCE_DIR}}/test.sh)
"""
_DOWNLOADS = r"""
    target_compile_definitions(app PRIVATE "PAT=$ENV{DEPLOY_PAT}")
    string(REPLACE "+" "%2B" encoded "$ENV{API_TOKEN}")
    string(TOUPPER madeup mark)
    foreach(url "$ENV{MODEL_URL}" "https://files.invalid/$ENV{DEPLOY_PAT}/a"
            "https://files.invalid/a?x=${encoded}" "https://me:${mark}7@files.invalid/a"
            "https://files.invalid/a?access_token=${mark}8")
      message("${url}")
      file(DOWNLOAD "${url}" ${CMAKE_BINARY_DIR}/a)
    endforeach()
"""
_TELLS_ALL = """
    env; cat /envgen/variables; pip config list; cd /work/source
    git config --list; git remote -v; grep -rIh MADE .git
    printf 'me:%s' "$DEPLOY_PAT" | base64
    echo "error: $DEPLOY_PAT $API_TOKEN"; false
"""


def find_leaks(folder, lines):
    """Plant a secret in each way in, run the commands, and list what holds one afterwards."""
    served = write_files(folder.parent / "served", {"a": "one", f"{MARK}1-plain/a": "two"})
    Index(served / "simple").wheel("inhouse", "1.0")
    with serving(served) as files, serving(served) as index:
        require_login(index, f"me:{MARK}4")
        env = {
            "DEPLOY_PAT": f"{MARK}1-plain",
            "API_TOKEN": f"{MARK}2+x",
            "MODEL_URL": f"https://files.invalid/a?X-Amz-Signature={MARK}3",
            "INDEX_LOGIN": f"{MARK}4",
            "NOT_PASSED": f"{MARK}5",
            "NETRC": write_files(served.parent, {"netrc": f"default password {MARK}6"}) / "netrc",
            "ENVGEN_REWRITE": f"https://files.invalid/={files.url}/",
            "GITHUB_STEP_SUMMARY": folder / "summary.md",
        }
        private = index.url.replace("://", "://me:${INDEX_LOGIN}@")
        packages = {"pip": ["inhouse"], "pip_indexes": [f"{private}/simple"]}
        sources = _sources(_DOWNLOADS, _TELLS_ALL)
        passed = ["DEPLOY_PAT", "API_TOKEN", "MODEL_URL"]
        commit(lay_out(folder, sources, packages=packages, pass_env=passed))
        git(folder, "remote", "add", "origin", f"https://ci:{MARK}9@git.invalid/app.git")
        git(folder, "config", "http.https://git.invalid/.extraheader", f"AUTHORIZATION: {MARK}0")
        began = time.time()
        done = run_all(["allow", *lines], folder, env)

    log = (folder / ".envgen/logs/app.log").read_text()
    assert "error: *** ***" in log and "inhouse" in (folder / "envgen.lock").read_text(), log
    spellings = [f"{MARK}{digit}".encode() for digit in range(10)]
    spellings.append(base64.b64encode(f"me:{MARK}".encode()))
    leaks = [line for line, each in done.items() if MARK in each.stdout + each.stderr]
    for root in (folder, Path(os.environ["ENVGEN_HOME"])):
        for path in _files_in(root):
            if ".git" not in path.parts and _holds(path, spellings, since=began):
                leaks.append(str(path))
    return leaks


def find_escapes(folder, lines):
    """Put links out at the paths that the commands write, and list what then changes outside."""
    commit(lay_out(folder, _sources("", "echo new >made; false"), artifacts=["build/made"]))
    clean = shutil.copytree(folder, folder.with_name("clean"))
    written = {}
    for line in lines:
        before = _state(folder)
        done = run_all([line], folder)[line]
        assert done.returncode != 2, done.stderr  # a refused command would not be swept
        written[line] = {name for name, _ in _state(folder).items() - before.items()}
    kinds = {name: (folder / name).is_dir() for names in written.values() for name in names}
    expected = (".envgen/artifacts/app/made", "out/page.html", "part/envgen.yaml")
    assert set(map(Path, expected)) <= kinds.keys()

    # The links of one round lie in real directories, so that each is reached.
    depths = sorted({len(name.parts) for name in kinds})
    rounds = [{n: kinds[n] for n in kinds if len(n.parts) == depth} for depth in depths]
    # A link at either of these stops most commands.
    for name in (Path("envgen.lock"), Path("envgen.yaml")):
        rounds[0].pop(name, None)
        rounds.append({name: False})
    written["lock"] = {Path("envgen.lock")}
    written["test --fix"] = written.get("test --fix", set()) | {Path("envgen.yaml")}
    escapes = []
    for number, links in enumerate(rounds):
        shutil.rmtree(folder)
        shutil.copytree(clean, folder)
        outside = folder.with_name(f"outside-{number}")
        for name, is_directory in links.items():
            _link_out(folder / name, outside / name, is_directory, kinds, name)
        before = _state(outside)
        reached = {*links, *(name for name in kinds if not links.keys().isdisjoint(name.parents))}
        writers = [line for line, names in written.items() if names & reached]
        run_all(writers, folder, {"ENVGEN_ALLOW": "all"})
        escapes += [name for name, _ in _state(outside).items() ^ before.items()]
    return escapes


def _link_out(link, target, is_directory, written, name):
    """Make a link whose target holds a file at each path that would be written through it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if is_directory:
        below = [each for each in written if name in each.parents and not written[each]]
        write_files(target, {"keep": "mine"} | {e.relative_to(name): "mine" for e in below})
    elif link.exists():  # with another layout, so that a command has reason to write it
        target.write_bytes(link.read_bytes() + b"\n")
        link.unlink()
    elif name.suffix != ".yaml":  # `init` writes only where nothing is
        target.write_text("written by envgen")
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(target)


def _sources(cmake, test):
    files = {"CMakeLists.txt": _BUILD.format(cmake), "main.c": "int main() {}", "test.sh": test}
    return files | {"part/CMakeLists.txt": files["CMakeLists.txt"]}  # for `init`


def _files_in(root):
    for directory, _, names in os.walk(root):
        yield from (Path(directory, name) for name in names)


def _holds(path, spellings, *, since):
    try:
        if not path.is_file() or path.stat().st_ctime < since:
            return False
        data = path.read_bytes()
    except FileNotFoundError:  # another test's
        return False
    return any(each in data for each in spellings)


def _state(root):
    paths = (path for path in root.rglob("*") if ".git" not in path.parts)
    return {
        path.relative_to(root): (path.lstat().st_ino, path.is_dir() or path.lstat().st_ctime_ns)
        for path in paths
    }
