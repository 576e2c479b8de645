"""The exports' text. tests/heavy/locks/test_exports.py gives each to the tool that it is for."""

import json
import shlex

import pytest
import yaml
from click.testing import CliRunner

from envgen.cli import envgen
from envgen.consent import Consent, ConsentNeeded, Grant
from envgen.errors import InputError
from envgen.workflow import Query
from support import write_files

MATRIX = """
    name: app
    matrix:
      compiler: [gcc-12, clang-14]
      protobuf: any
      opencl: pocl
      cuda: 12.0
      std: 17
    cuda_libs: [cublas]
    packages: {apt: [libfoo-dev], pip: [numpy<2]}
    env: {GREETING: "it's ${HOME}", VERSION: 3.10}
    project:
      mounts: ["data:/data", "/srv/a,b:/cache:rw"]
      pass_env: [TOKEN]
"""


@pytest.fixture
def export(tmp_path, monkeypatch):
    write_files(tmp_path, {".git/HEAD": "", "envgen.yaml": MATRIX, "tools/envgen/README": ""})
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        done = CliRunner().invoke(envgen, ["export", *arguments], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done

    return call


def step(workflow, name):
    return next(each for each in workflow["jobs"]["test"]["steps"] if each.get("name") == name)


def test_github_tests_each_shard_locked_and_strict(export):
    done = export("github")
    workflow = yaml.safe_load(done.stdout)
    assert workflow["jobs"]["test"]["strategy"]["matrix"] == {"shard": [1, 2]}
    assert "envgen test --locked --strict --shard" in step(workflow, "Test")["run"]
    assert step(workflow, "Test")["env"]["SHARD"] == "${{ matrix.shard }}/2"
    assert "hashFiles('envgen.lock')" in step(workflow, "Restore the package store")["with"]["key"]
    assert "envgen lock" in done.stderr and "ENVGEN_INSTALL" in done.stderr


def test_github_saves_a_new_compile_cache_for_each_run_and_shard(export):
    def restored(*arguments):
        workflow = yaml.safe_load(export("github", *arguments).stdout)
        return workflow, step(workflow, "Restore the compile cache")

    workflow, restore = restored()
    prefix, save = restore["with"]["restore-keys"], step(workflow, "Save the compile cache")
    assert restore["with"]["key"] == prefix + "${{ github.run_id }}-${{ github.run_attempt }}"
    assert prefix.endswith("-${{ matrix.shard }}-of-2-") and "hashFiles" not in prefix
    assert save["with"]["key"] == f"${{{{ steps.{restore['id']}.outputs.cache-primary-key }}}}"
    assert "!cancelled()" in save["if"]
    directory = step(workflow, "Test")["env"]["ENVGEN_COMPILE_CACHE"]
    assert restore["with"]["path"] == save["with"]["path"] == directory
    assert restored("--where", "cuda>=12")[1]["with"]["restore-keys"] != prefix


def test_gitlab_keeps_the_store_and_a_compile_cache_that_outlasts_the_lock(export):
    job = yaml.safe_load(export("gitlab").stdout)["envgen-test"]
    store, compiled = job["cache"]
    assert store["key"]["files"] == ["envgen.lock"]
    assert (compiled["key"], compiled["when"]) == ("compile-$CI_JOB_NAME_SLUG", "always")
    assert job["variables"]["ENVGEN_COMPILE_CACHE"] == f"$CI_PROJECT_DIR/{compiled['paths'][0]}"


def test_github_uses_no_action_that_runs_on_the_retired_node_20(export):
    first_on_node_24 = {
        "actions/checkout": 5,
        "actions/setup-python": 6,
        "actions/cache/restore": 5,
        "actions/cache/save": 5,
        "actions/upload-artifact": 6,
        "actions/download-artifact": 7,
    }
    jobs = yaml.safe_load(export("github").stdout)["jobs"].values()
    used = [each["uses"].split("@v") for job in jobs for each in job["steps"] if "uses" in each]
    assert {action for action, _ in used} == first_on_node_24.keys()
    assert [action for action, major in used if int(major) < first_on_node_24[action]] == []


def test_paths_hold_from_a_folder_of_the_repository(export, tmp_path, monkeypatch):
    write_files(tmp_path, {"my lib/ci/it's ${{ x }}.yaml": MATRIX, "my lib/times.json": ""})
    monkeypatch.chdir(tmp_path / "my lib")
    file = tmp_path / "my lib/ci/it's ${{ x }}.yaml"
    given = ["app-*", "-f", str(file), "--where", "cuda>=12", "--durations", "times.json"]

    workflow = yaml.safe_load(export("github", *given, "--install", "../tools/envgen").stdout)
    assert workflow["defaults"]["run"]["working-directory"] == "my lib"
    assert step(workflow, "Install envgen")["run"] == "pip install ../tools/envgen"
    assert "${{ '${{' }} x }}" in step(workflow, "Test")["run"]
    assert "--durations times.json --budget 6h" in step(workflow, "Test")["run"]
    assert step(workflow, "Keep results, logs and artifacts")["with"]["path"] == "my lib/ci/.envgen"

    pipeline = yaml.safe_load(export("gitlab", *given).stdout)
    assert pipeline[".envgen"]["before_script"][0] == "cd './my lib'"
    words = shlex.split(pipeline["envgen-test"]["script"][0])
    assert words[2:7] == ["app-*", "-f", "ci/it's ${{ x }}.yaml", "--where", "cuda>=12"]


@pytest.mark.parametrize(
    ("given", "installed"),
    [
        ("tools/envgen", "./tools/envgen"),
        ("https://example.org/envgen.git@v1", "git+https://example.org/envgen.git@v1"),
        ("git+https://example.org/envgen", "git+https://example.org/envgen"),
        ("git@example.org:team/envgen.git", "git+ssh://git@example.org/team/envgen.git"),
        ("https://example.org/envgen-1-py3-none-any.whl",) * 2,
    ],
)
def test_envgen_is_installed_from_where_the_user_says(export, given, installed):
    pipeline = yaml.safe_load(export("gitlab", "--install", given).stdout)
    assert pipeline[".envgen"]["before_script"] == [f"pip install {installed}"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--install", "envgen"], "no such path"),
        (["--install", "/"], "CI would not have it"),
        (["--install", "https://token@example.org/envgen"], "credential"),
        (["cuda10"], "extends: cuda10"),
    ],
)
def test_what_ci_could_not_use_is_refused(export, arguments, message):
    with pytest.raises(InputError, match=message):
        export("github", *arguments)


def allowed_by(export, *arguments):
    """Give ENVGEN_ALLOW as the GitHub and the GitLab pipeline write it."""
    github = step(yaml.safe_load(export("github", *arguments).stdout), "Test")["env"]
    gitlab = yaml.safe_load(export("gitlab", *arguments).stdout)["envgen-test"]["variables"]
    return github.get("ENVGEN_ALLOW"), gitlab.get("ENVGEN_ALLOW")


def test_the_pipelines_allow_exactly_what_the_tests_need(export, tmp_path, monkeypatch):
    kept = [("login", "files.invalid"), ("address", "127.0.0.1"), ("env", "OLD"), ("read", "/etc")]
    Consent(tmp_path).allow(Grant(*each) for each in kept)
    github, gitlab = allowed_by(export)
    assert github == gitlab == "address:127.0.0.1 env:TOKEN login:files.invalid 'write:/srv/a,b'"
    assert "write:/srv/a,b" in export("github").stderr

    with pytest.raises(ConsentNeeded):
        Query().select()
    monkeypatch.setenv("ENVGEN_ALLOW", github)
    assert Query().select()


def test_a_selection_that_asks_for_nothing_is_allowed_nothing(export, tmp_path):
    override = "{when: {compiler: gcc-11}, project: {network: true}}"
    text = f"matrix: {{compiler: [gcc-11, gcc-12]}}\noverrides: [{override}]"
    write_files(tmp_path, {"envgen.yaml": text})
    assert allowed_by(export, "--where", "compiler=gcc-12") == (None, None)
    assert allowed_by(export) == ("network", "network")


def test_a_grant_stays_text_in_a_pipeline(export, tmp_path):
    write_files(tmp_path, {"envgen.yaml": "matrix: {}\nproject: {mounts: ['/srv/${{ a }} $B:/c']}"})
    assert allowed_by(export) == (
        "'read:/srv/${{ '${{' }} a }} $B'",
        "'read:/srv/$${{ a }} $$B'",
    )


@pytest.mark.parametrize("form", [[], ["--locked"]])
def test_a_dev_container_needs_consent_for_what_it_would_give(export, tmp_path, form):
    with pytest.raises(ConsentNeeded) as caught:
        export("devcontainer", *form)
    assert list(map(str, caught.value.grants)) == ["env:TOKEN", "write:/srv/a,b"]
    assert not (tmp_path / ".devcontainer").exists()


@pytest.mark.parametrize(
    "mount",
    [
        {"source": "${localEnv:UNSET:..}", "target": "/data"},
        {"source": "data", "target": "/${localWorkspaceFolder}"},
        {"source": "data\nmore", "target": "/data"},
    ],
)
def test_a_dev_container_takes_no_text_that_the_editor_would_change(export, tmp_path, mount):
    (tmp_path / "envgen.yaml").write_text(
        json.dumps({"matrix": {}, "project": {"mounts": [mount]}})
    )
    with pytest.raises(InputError, match=r"devcontainer\.json cannot hold"):
        export("devcontainer")


def test_an_edited_file_is_replaced_only_by_force(export, tmp_path, monkeypatch):
    monkeypatch.setenv("ENVGEN_ALLOW", "all")
    export("devcontainer")
    export("devcontainer")
    edited = tmp_path / ".devcontainer/app-gcc-12/devcontainer.json"
    edited.write_text("{}")
    with pytest.raises(InputError, match=r"app-gcc-12/devcontainer\.json.*--force"):
        export("devcontainer")
    assert edited.read_text() == "{}"
    export("devcontainer", "--force")
    assert json.loads(edited.read_text())["name"] == "app-gcc-12"


def test_a_dev_container_has_the_projects_settings(export, tmp_path, monkeypatch):
    monkeypatch.setenv("ENVGEN_ALLOW", "all")
    export("devcontainer")
    folders = sorted((tmp_path / ".devcontainer").iterdir())
    assert [folder.name for folder in folders] == ["app-clang-14", "app-gcc-12"]
    settings = json.loads((folders[0] / "devcontainer.json").read_text())
    assert settings["mounts"] == [
        "type=bind,source=${localWorkspaceFolder}/data,target=/data,readonly",
        'type=bind,"source=/srv/a,b",target=/cache',
    ]
    assert settings["remoteEnv"] == {"TOKEN": "${localEnv:TOKEN}"}
    assert settings["hostRequirements"] == {"gpu": "optional"}
    assert settings["containerEnv"]["ENVGEN_COMPILER"] == "clang-14"
    dockerfile = (folders[0] / settings["build"]["dockerfile"]).read_text()
    assert "clang-14" in dockerfile and 'LABEL devcontainer.metadata="[]"' in dockerfile


def test_conda_keeps_the_images_versions_and_names_what_it_lacks(export):
    done = export("conda", "app-gcc-12", "--platform", "linux-64")
    document = yaml.safe_load(done.stdout)
    *specs, pip = document["dependencies"]
    wanted = {"gxx=12", "cmake=3.25", "python=3.11", "libprotobuf=3.21", "cuda-version=12.0"}
    assert {*wanted, "cuda-nvcc", "libcublas-dev", "ninja"} <= set(specs)
    assert pip == {"pip": ["numpy<2"]}
    assert document["variables"].items() >= {"VERSION": "3.10", "CXXFLAGS": "-std=c++17"}.items()
    for said in (done.stdout, done.stderr):
        assert "carried over: pocl 3.1" in said and "carried over: libfoo-dev" in said
        assert said.count("carried over") == 2


@pytest.mark.parametrize(
    ("name", "platform", "present", "lacking"),
    [
        ("app-clang-14", "linux-aarch64", "libstdcxx-devel_linux-aarch64=11.3", ["clang"]),
        ("app-clang-14", "osx-arm64", "clangxx_osx-arm64=14", ["cuda"]),
        ("app-gcc-12", "osx-64", "cxx-compiler", ["gcc", "cuda"]),
        ("app-clang-14", "win-64", "cuda-nvcc", ["clang", "CXXFLAGS,"]),
    ],
)
def test_conda_on_other_systems(export, name, platform, present, lacking):
    done = export("conda", name, "--platform", platform)
    specs = yaml.safe_load(done.stdout)["dependencies"]
    assert present in specs
    assert not any("linux-64" in spec for spec in specs)
    named = {line.split(": ")[2].split()[0] for line in done.stderr.splitlines()}
    assert named == {"pocl", "libfoo-dev,", *lacking}


def test_the_schema_knows_the_projects_components(export, tmp_path):
    files = {
        "envgen.yaml": "components: zlib.yaml\nmatrix: {zlib: any}",
        "zlib.yaml": "providers: {apt: {versions: 1.2, packages: [zlib1g-dev]}}",
    }
    write_files(tmp_path, files)
    assert json.loads(export("schema").stdout)["definitions"]["zlib"]["examples"] == ["1.2"]
    assert "zlib 1.2, which conda-forge lacks" in export("conda").stderr
