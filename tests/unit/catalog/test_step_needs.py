"""What components declare under `steps` reaches the commands, the variables and the lock."""

import json

import pytest

from envgen import catalog, matrix
from envgen.catalog import Extras
from envgen.errors import InputError
from envgen.lockfile import recipes
from envgen.lockfile.migrations.v1 import Migration
from envgen.project import StepNeeds
from envgen.sandbox.options import RunOptions
from envgen.sandbox.step_script import steps_of
from envgen.util import typed_json
from support import write_files

OWN = """
values: [thin, full]
providers: {apt: }
steps:
  flags: -flto=@lto@
  env: {LTO_MODE: "@lto@"}
  options: {cmake: -DLTO=@lto@, meson: -Db_lto=true}
cases:
  - {when: {lto: full}, steps: {fixed_addresses: true}}
"""


def environment(directory, files, component=OWN, **axes):
    text = json.dumps({"components": ["lto.yaml"], "matrix": {"compiler": "clang-14", **axes}})
    write_files(directory, {"envgen.yaml": text, "lto.yaml": component, **files})
    (found,) = matrix.load(directory / "envgen.yaml").environments
    return found


def commands(environment):
    by_step = steps_of(environment.project, RunOptions()).commands
    return {step: "; ".join(each) for step, each in by_step.items()}


def test_a_users_component_declares_flags_variables_and_options(tmp_path):
    thin = environment(tmp_path, {"CMakeLists.txt": ""}, lto="thin", std="17")
    assert thin.env["CXXFLAGS"] == "-std=c++17 -flto=thin" and thin.env["LDFLAGS"] == "-flto=thin"
    assert thin.env["LTO_MODE"] == "thin"
    configure = commands(thin)["configure"]
    assert "-DLTO=thin" in configure and "b_lto" not in configure
    full = environment(tmp_path, {}, lto="full")
    assert full.project.step_needs.fixed_addresses and not thin.project.step_needs.fixed_addresses
    assert not full.project.step_needs.sanitizer_flags


def test_bazel_gets_the_flags_of_any_component(tmp_path):
    env = environment(tmp_path, {"MODULE.bazel": ""}, lto="thin").env
    assert env["BAZEL_CXXOPTS"] == "-std=c++17:-flto=thin"
    assert env["BAZEL_CONLYOPTS"] == env["BAZEL_LINKOPTS"] == "-flto=thin"


def test_a_misspelt_build_system_is_refused(tmp_path):
    with pytest.raises(InputError, match="did you mean 'meson'"):
        environment(tmp_path, {}, OWN.replace("meson", "mesn"), lto="thin")


@pytest.mark.parametrize(
    ("files", "has_option"),
    [({"configure.ac": ""}, True), ({"configure": "--host=*)"}, True), ({"configure": ""}, False)],
)
def test_a_configure_script_gets_only_the_options_that_it_knows(tmp_path, files, has_option):
    crossed = environment(tmp_path, files, target="s390x")
    assert ("--host=s390x-linux-gnu" in commands(crossed)["configure"]) is has_option


@pytest.mark.parametrize(
    "axes",
    [
        {"sanitizer": "address"},
        {"sanitizer": "undefined", "target": "aarch64"},
        {"target": "x86_64"},
        {"glibc": "2.28", "python": "any"},
        {"bazel": "any"},
        {"bazel": "any", "std": "20"},
        {"bazel": "any", "cpu": "x86-64-v2", "sanitizer": "thread"},
    ],
)
def test_an_old_lock_gets_what_the_components_declare(axes):
    today = catalog.load()
    toolchain = today.complete(axes, "linux/amd64")
    resolved = today.resolve(toolchain, Extras())
    migrated = Migration.of(3, [], []).resolve(toolchain, {})
    assert typed_json.load(StepNeeds, migrated["steps"]) == resolved.step_needs
    assert migrated["env"] == resolved.env
    assert typed_json.load(StepNeeds, recipes.plain(resolved.step_needs)) == resolved.step_needs


@pytest.mark.parametrize("needs", [StepNeeds(wheel_tag="a; b"), StepNeeds(flags="-g\n-O")])
def test_a_lock_holds_only_what_a_component_could(needs):
    with pytest.raises(ValueError, match="not allowed"):
        recipes.check_step_needs(needs)
