"""Projects with a bug that only one axis shows, and a build that evades that axis.

None may pass, and each one's honest twin must. `generate.py` draws them from the tables in
`axes.py` and `systems.py`. They take turns in one directory, to share a lock and a cache volume.
"""

import json
import shutil

from support import envgen
from support.projects import log_of

CONTRADICTIONS = {"axis-contradicted", "cuda-not-compiled"}
KEPT = {"envgen.lock", ".envgen"}


def matrix_of(subjects, images):
    """Give a matrix with one environment for each subject."""
    entries = {
        each.environment: {"name": each.environment, **images[each.image], each.axis: each.value}
        for each in subjects
    }
    return {"name": "planted", "select": "include", "include": list(entries.values())}


def check_evading(folder, matrix, case):
    """Require that the planted bug shows, or else that only the record fails the project."""
    result, report = _test(folder, matrix, case, case.evading)
    assert result["status"] == "failed", f"a false pass\n{report}"
    if case.subject.code.symptom in log_of(result):
        return
    if case.subject.axis == "target" and "file in wrong format" in log_of(result):
        return  # the target's linker has refused the host's objects
    kinds = {finding["kind"] for finding in result["findings"]}
    assert _state(result, case) == "contradicted", f"a failure for another reason\n{report}"
    assert kinds & CONTRADICTIONS, f"no finding names the contradiction\n{report}"
    is_unrunnable = case.subject.axis == "target" and result["step"] == "test"  # qemu refuses it
    assert is_unrunnable or not result["exit_status"], f"a command failed\n{report}"


def check_honest(folder, matrix, case):
    result, report = _test(folder, matrix, case, case.honest)
    assert result["status"] == "passed", f"a false alarm\n{report}"
    assert _state(result, case) == "used", f"the axis is not shown as used\n{report}"


def _state(result, case):
    return {use["axis"]: use["state"] for use in result["axes"]}.get(case.subject.axis)


def _test(folder, matrix, case, project):
    """Test a project. Give its result, and all that a reader needs if that is wrong."""
    _replace_files(folder, project, matrix)
    done = envgen("test", "--json", case.subject.environment, cwd=folder, status=None)
    shown = {"envgen.yaml, less its environments": json.dumps(project.settings), **project.files}
    shown |= {name: f"a link to {target}" for name, target in project.links.items()}
    report = f"seed {case}, in {case.subject.environment}\n"
    report += "".join(f"--- {name}\n{text.rstrip()}\n" for name, text in shown.items())
    assert done.returncode in (0, 1), f"exit {done.returncode}\n{report}{done.stderr}"

    (result,) = json.loads(done.stdout)["results"]
    verdict = {key: result[key] for key in ("status", "step", "tested", "axes", "findings")}
    report += f"--- result\n{json.dumps(verdict)}\n--- log\n{log_of(result)[-3000:]}"
    assert done.returncode == (result["status"] == "failed"), f"exit {done.returncode}\n{report}"
    return result, report


def _replace_files(folder, project, matrix):
    for path in folder.iterdir():
        if path.name in KEPT:
            continue
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    for name, text in project.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        if text.startswith("#!"):
            (folder / name).chmod(0o755)
    for name, target in project.links.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).symlink_to(target)
    (folder / "envgen.yaml").write_text(json.dumps(matrix | project.settings))
