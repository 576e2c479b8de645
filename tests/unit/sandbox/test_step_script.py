import os
import random
import re
import subprocess

import pytest

from envgen.project import Project
from envgen.sandbox.config import scripts
from envgen.sandbox.options import RunOptions
from envgen.sandbox.settings_file import ScriptSettings
from envgen.sandbox.step_script import steps_of

ALPHABET = [*"ab '\"$`\\\n;&|(){}*?~#!é-", "{{ x }}", "$(false)"]


@pytest.mark.parametrize("seed", range(5))
def test_commands_and_options_reach_bash_unchanged(tmp_path, seed):
    chance = random.Random(seed)
    texts = tuple("".join(chance.choices(ALPHABET, k=chance.randrange(12))) for _ in range(40))
    script = steps_of(
        Project.of(source=tmp_path, build=texts, options=texts), RunOptions()
    ).script()
    show = 'run() { printf "%s\\0" "$1"; }; step_build; printf "%s\\0" "${options[@]}"'
    shown = subprocess.run(["bash", "-c", script + show], capture_output=True, check=True).stdout
    assert tuple(os.fsdecode(shown).split("\0")[:-1]) == texts + texts


def test_a_given_step_replaces_only_the_detected_one(tmp_path):
    project = Project.of(
        source=tmp_path, system="cmake", build=("make",), test=(), options=("-DA=1",)
    )
    commands = steps_of(project, RunOptions(configure_options=("-DB=x y",))).commands
    assert list(commands) == ["configure", "build"]
    assert commands["configure"][0].endswith(" -GNinja -DA=1 '-DB=x y'")
    assert commands["build"] == ("make",)


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ("step test", "--output-on-failure\n"),
        ("step test --filter 'a b'", "--output-on-failure -R a b\n"),
        ("ENVGEN_FILTER=a step test", "--output-on-failure -R a\n"),
        ("step build", "-j2 own\n"),
        ("step --target=a build --target b", "-j2 a b\n"),
    ],
)
def test_step_takes_a_filter_and_targets(tmp_path, arguments, printed):
    project = Project.of(source=tmp_path, system="cmake", build_targets=("own",))
    files = {
        "steps": steps_of(project, RunOptions()).script(),
        "settings": ScriptSettings().text().decode(),
        "step": scripts()["bin/step"].decode(),
        **dict.fromkeys(("cmake", "ctest", "systems/cmake/prepare-ctest"), '#!/bin/sh\necho "$@"'),
    }
    (tmp_path / "systems/cmake").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / name).write_text(re.sub("/envgen|/work/source", str(tmp_path), text))
        (tmp_path / name).chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "ENVGEN_BUILD_DIR": ".", "ENVGEN_JOBS": "2"}
    done = subprocess.run(["bash", "-c", arguments], env=env, capture_output=True, text=True)
    assert done.stdout.endswith(printed)
