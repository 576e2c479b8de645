"""Builds behind a CTest script, a recipe, a wrapper, or a pipeline of another name."""

import json

import pytest

BUILD = "cmake -B build && cmake --build build"
DASHBOARD = """
    if(NOT DEFINED KIND) # (a comment)
      set(KIND plain)
    endif()
    set(options "-DA=1;${MORE}")
    if(KIND STREQUAL "plain")
      list(APPEND options -DB=0)
    elseif((KIND MATCHES "^a" AND NOT WIN32) OR DEFINED ENV{ALL})
      if(EXISTS /a)
        list(APPEND options -DC=1)
      endif()
      set(CTEST_BUILD_CONFIGURATION ASAN)
    else()
      include(${CMAKE_CURRENT_LIST_DIR}/other.cmake)
    endif()
    ctest_configure(OPTIONS "${options}")
"""


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("-D SITE=a", ["-DA=1", "-DB=0"]),
        ("""-D MORE="-D X='a b';-DY=2" """, ["-DA=1", "-DX=a b", "-DY=2", "-DB=0"]),
        ("-DKIND=address", ["-DCMAKE_BUILD_TYPE=ASAN", "-DA=1"]),
        ("-DKIND=other", ["-DD=1"]),
    ],
)
def test_a_ctest_script_is_followed_with_its_variables(entries, arguments, options):
    files = {"ci/run.cmake": DASHBOARD, "ci/other.cmake": "set(options -DD=1)"}
    (entry,) = entries(f"ctest -S ci/run.cmake {arguments}", files=files)
    assert entry["project"] == {"options": options}


def test_a_missing_ctest_script_keeps_the_options_that_it_is_given(entries):
    (entry,) = entries("ctest -S absent.cmake -D OPTIONS='-DA=1;-D B=2' -DC=3 -DCTEST_SITE=a")
    assert entry["project"] == {"options": ["-DA=1", "-DB=2", "-DC=3"]}


@pytest.mark.parametrize(
    "script",
    [
        "include(${CMAKE_CURRENT_LIST_DIR}/a.cmake)",
        "set(a xx)\n" + 'set(a "${a}${a}")\n' * 60,
        "if(" + "(" * 500 + "a" + ")" * 501,
        "if(a)\n" * 3000,
        "endif()\nelse())(\nset()\nif()",
    ],
    ids=range(5),
)
def test_a_broken_ctest_script_costs_no_other_job_its_entry(entries, script):
    others = {"next": {"runs-on": "ubuntu-22.04", "steps": [{"run": BUILD}]}}
    found = entries("ctest -S a.cmake", files={"a.cmake": script}, others=others)
    assert found[-1]["base"] == "ubuntu:22.04"


def test_pipelines_that_nothing_includes(entries):
    files = {
        ".gitlab/a-gitlab-ci.yml": "include: .gitlab/b-gitlab-ci.yml\nvariables: {N: 1}",
        ".gitlab/b-gitlab-ci.yml": "b: {script: cmake -DB=$N . && make}",
        "ci/site.gitlab-ci.yml": "c: {script: cmake -DC=1 . && make}",
        "ci/other.yml": "d: {script: cmake -DD=1 . && make}",
    }
    assert [each["project"]["options"] for each in entries(files=files)] == [["-DB=1"], ["-DC=1"]]


@pytest.mark.parametrize(
    ("script", "axes"),
    [
        ('submit -m "gcc/12.2 cuda/12.4" -e a cmake -B b; make', ("gcc-12", "12.4")),
        (
            "run -q a CXX=g++-11 cmake .; run -q a -t 1 -m b -x ctest -D NightlyBuild",
            ("gcc-11", None),
        ),
        ("with-modules gcc/11 'cmake -B b && make -C b'", ("gcc-11", None)),
        (f"module swap nvhpc gcc-native/12; {BUILD}", ("gcc-12", None)),
    ],
)
def test_a_build_behind_a_wrapper(entries, script, axes):
    (entry,) = entries(script)
    assert (entry["compiler"], entry.get("cuda")) == axes


@pytest.mark.parametrize("program", ["./dockcross", "git grep", "emcmake"])
def test_other_programs_are_no_wrappers(entries, program):
    assert not entries(f"{program} cmake -B b; make -C b")


@pytest.mark.parametrize(("runner", "option"), [("ubuntu-24.04", "A"), ("ubuntu-24.04-arm", "B")])
def test_a_conda_recipe(entries, runner, option):
    meta = """
        {% set png = "1.6" %}
        source: {path: ..}
        outputs:
          - name: {{ name|lower }}
            script: a.sh  # [linux64 and not (osx or win)]
            script: b.sh  # [not x86_64]
            requirements:
              host:
                - libpng {{ png }}
                - zlib {{ z }}
                - vc  # [win]
        {% if other %}
                - other
        {% endif %}
    """
    files = {f"recipe/{n.lower()}.sh": f"cmake -D{n}=1 $SRC_DIR; make" for n in "AB"}
    (entry,) = entries(
        "conda install anaconda-client; conda build recipe --variants '{z: 1.3}'",
        files=files | {"recipe/meta.yaml": meta},
        **{"runs-on": runner},
    )
    assert entry["project"] == {"options": [f"-D{option}=1"]}
    assert entry["packages"] == {"conda": ["libpng=1.6", "zlib=1.3"]}


def test_a_called_job_is_named_after_itself_and_its_inputs(entries, checkout):
    called = {"on": "workflow_call", "jobs": {"unit": {"steps": [{"run": BUILD}]}}}
    given = {"mode": "Debug", "gpu": True, "slow": False, "token": "s3cret"}
    others = {"call": {"uses": "./.github/workflows/b.yml", "with": given}}
    (entry,) = entries(files={".github/workflows/b.yml": json.dumps(called)}, others=others)
    assert entry["name"].startswith("unit-debug-gpu-gcc")
    assert "# unit (Debug, gpu) in b.yml" in (checkout / "envgen.yaml").read_text()


@pytest.mark.parametrize(
    ("name", "targets", "count"),
    [("gh-pages", "manual", 0), ("tidy", "headers", 0), ("tidy", "", 1), ("docs", "widget", 1)],
)
def test_a_job_for_documents_or_a_linter(entries, name, targets, count):
    job = {"steps": [{"run": f"cmake . && make {targets}"}]}
    assert len(entries(others={name: job})) == count


def test_a_wheel_with_a_stable_abi_is_built_once(entries):
    files = {"pyproject.toml": 'tool.scikit-build.wheel.py-api = "cp312"'}
    env = {"CIBW_BUILD": "cp31[1-4]*-manylinux*"}
    found = entries("cibuildwheel", system="python", files=files, env=env)
    assert [each["python"] for each in found] == ["3.11", "3.12", "3.14t"]
