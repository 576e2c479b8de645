"""Files as people save and type them, and what is said about those that are wrong."""

import codecs
import random
import resource
import subprocess

import pytest

from envgen.errors import InputError
from envgen.model import Repository
from envgen.project import Mount
from support import ENVGEN

CLEAN = """\
matrix:
  base: debian:12
  compiler: [gcc-12, clang-14]
  cuda: [none, 12.0]
  python: 3.10
project:
  test: |
    one
    two
"""


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        f"# Zürich, Москва, 東京 🙂\n{CLEAN}".encode(),
        f"%YAML 1.1\n---\n{CLEAN}...\n".encode(),
        f"---\n{CLEAN}---\n".encode(),
        CLEAN.replace("3.10", '"3.10"').replace("12.0", "'12.0'").encode(),
        CLEAN.replace("3.10", "!!str 3.10").encode(),
        CLEAN.replace("matrix", "Matrix").replace("cuda", "CUDA").encode(),
        CLEAN.replace("clang-14]", "clang-14, GCC12,]").encode(),
        CLEAN.replace("  base: debian:12", "  <<: {base: debian:12, python: 3.9}").encode(),
        b"x-a: &a {base: debian:12}\nx-b: &b {base: debian:11}\n"
        + CLEAN.replace("base: debian:12", "<<: [*a, *b]").encode(),
        f"{CLEAN}exclude:\ninclude:\nenv:\npackages: {{apt: []}}\nvariants:\n".encode(),
    ],
)
def test_a_file_reads_the_same_however_it_is_saved(load, data):
    assert load(data) == load(CLEAN)


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        *(("gcc-12", typed) for typed in ("GCC-12", "gcc12", "gcc@12", "g++-12", '" gcc-12 "')),
        *(("none", typed) for typed in ("None", "off", "false", "False", "null", "~", "no")),
        *(("debian:12", typed) for typed in ("debian:bookworm", "Debian-12", "debian12")),
    ],
)
def test_spellings_mean_the_same_in_axes_and_in_conditions(load, clean, typed):
    axis = {"gcc-12": "compiler", "none": "cuda", "debian:12": "base"}[clean]
    text = f"{CLEAN}overrides: [{{when: {{{axis}: {clean}}}, env: {{HIT: 1}}}}]\n"
    expected = load(text)
    assert any("HIT" in one.env for one in expected.environments)
    assert load(text.replace(clean, typed)) == expected


def test_versions_stay_text(load):
    matrix = load("matrix: {base: ubuntu-22.04, python: [3.10, 3.9], cmake: 3.20}")
    assert [(one.toolchain["python"], one.toolchain["cmake"]) for one in matrix.environments] == [
        ("3.10", "3.20"),
        ("3.9", "3.20"),
    ]
    assert matrix.environments[0].toolchain["base"] == "ubuntu:22.04"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "empty"),
        ("# only a comment\n", 1, "empty"),
        ("- gcc-12\n", 1, "not a mapping"),
        ("name: x\n", 1, "'matrix' must be given"),
        ("x-matrix: {}\n", 1, "'matrix' must be given"),
        ("name: x\nmatrix:\n", 2, "indented under it"),
        ("matrx: {compiler: gcc-12}\n", 1, "did you mean 'matrix'"),
        ("matrix:\n  complier: gcc-12\n", 2, "did you mean 'compiler'"),
        ("matrix:\n  cuda: 12.4\n  cuda: none\n", 3, "repeated key 'cuda', first on line 2"),
        ("matrix:\n  cuda: 12.4\n  CUDA: none\n", 3, "repeated key 'CUDA', first on line 2"),
        ("matrix:\n\tcuda: 12.4\n", 2, "tab"),
        ("matrix:\n  std: 17\n\tcuda: 12.4\n", 3, "tab"),
        ("matrix:\n  cuda: []\n", 2, "empty"),
        ("matrix:\n  cuda:\n  -\n  - 12.4\n", 3, "empty"),
        ("matrix:\n  compiler: gcc-12, gcc-13\n", 2, "write a list"),
        ("matrix:\n  cuda: '>=12'\n", 2, "list the values"),
        ("matrix:\n  compiler: gcx-12\n", 2, "gcc-12"),
        ("matrix:\n  base: debian: 12\n", 2, "remove that space"),
        ("matrix:\n  compiler: [gcc-12\n", 2, "not valid YAML"),
        ("matrix:\n  exclude: []\n", 2, "top level"),
        ("matrix: {compiler:gcc-12}\n", 1, "space after each colon"),
        ("version:\u00a01\nmatrix: {}\n", 2, "no-break"),
        ("```yaml\nmatrix: {}\n```\n", 1, "Markdown fence"),
        ("matrix: {}\n---\nmatrix: {}\n", 3, "second document"),
        (b"matrix: {}\n# caf\xe9\n", 2, "UTF-8"),
        ("extends: cuda1O\n", 1, "did you mean 'cuda10'"),
        ("extends: ../cuda10\n", 1, "not a name"),
    ],
)
def test_an_error_has_its_line_and_its_fix(errors, text, line, words):
    ((found_line, message),) = errors(text)
    assert words in message
    assert found_line == line


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("version: 2", "upgrade"),
        ("select: pairs", "did you mean 'pairwise'"),
        ("compiler: gcc-12", "indent it under 'matrix'"),
        ("options: [-DX=1]", "under 'project'"),
        ("components: [absent.yaml]", "absent.yaml"),
        ("cuda_libs: [cublass]", "cublas"),
        ("ignore_rules: [nvcc-gc]", "did you mean 'nvcc-gcc'"),
        ("exclude: [{}]", "names no axis"),
        ("exclude: [{cudda: any}]", "did you mean 'cuda'"),
        ("exclude: [{compiler: clnag-*}]", "matches none"),
        ("exclude: [{compiler: 'gcx>=12'}]", "matches none"),
        ("exclude: [{cuda: '>=twelve'}]", "not a range"),
        ("exclude: [{cuda: '=>12'}]", "not a range"),
        ("exclude: [{cuda: >=12}]", "put a range in quotes"),
        ("exclude: [{cuda: *x}]", "put it in quotes"),
        ("exclude: [gcc-12]", "expected a mapping"),
        ("overrides: [{when: {}, env: {A: 1}}]", "names no axis"),
        ("overrides: [{env: {A: 1}}]", "'when' must be given"),
        ("overrides: [{wehn: {cuda: any}}]", "did you mean 'when'"),
        ("include: [{}]", "empty"),
        ("include: [{compiler: [gcc-11, gcc-12]}]", "one value"),
        ("include: [{name: a}, {name: A}]", "two environments are named 'A'"),
        ("include: [{name: demo}]", "two environments are named 'demo'"),
        ("variants: {mode: {}}", "give it a value"),
        ("variants: {cuda: {a: {}}}", "another name"),
        ("variants: {jobs: {a: {}}}", "another name"),
        ("variants: {a-b: {x: {}}, A_B: {x: {}}}", "another name"),
        ("variants: {mode: {a: {options: [-DX]}}}", "under 'project'"),
        ("env: [A=1]", "expected a mapping"),
        ("env: {A-B: 1}", "variable's name"),
        ("env: {CXXFLAGS: -fsanitize=address,undefined}", "holds a comma"),
        ("env: {A: {b: c}}", "in quotes"),
        ('env: {A: "\\0"}', "NUL"),
        ("env: {A: !!python/name:os.system x}", "tag"),
        ("project: {test: ! grep x y}", "tag"),
        ("project: {test: [ -f build/x ]}", "whole command"),
        ("project: {options: -DA=1 -DB=2}", "write a list"),
        ("project: {timeout: soon}", "90s"),
        ("project: {timeout: 500ms}", "90s"),
        ("project: {timeout: 0}", "90s"),
        ("project: {shm_size: 64}", "512m"),
        ("project: {network: [tset]}", "did you mean 'test'"),
        ("project: {network: [true, test]}", "stand alone"),
        ("project: {allow_failure: maybe}", "true or false"),
        ("project: {system: cmak}", "did you mean 'cmake'"),
        ("project: {build_dir: ../../up}", "in or beside"),
        ("project: {artifacts: /etc/*}", "absolute"),
        ("project: {mounts: [data]}", "SOURCE:TARGET"),
        ("project: {mounts: ['data:relative']}", "absolute path"),
        ("packages: {pip: [numpy>=1.2,<2]}", "in quotes"),
        ("packages: {apt: zlib1g-dev gdb}", "as a list"),
        ("packages: {pip: ['x @ file:///x']}", "project.setup"),
        ("repositories: [{name: r, url: u, key: k}]", "'fingerprint' must be given"),
        ("repositories: [{name: r, url: u, key: k, fingerprint: ABCD1234}]", "whole fingerprint"),
    ],
)
def test_a_wrong_setting_is_named(errors, text, words):
    ((line, message),) = errors(f"matrix: {{}}\n{text}\n")
    assert words in message
    assert line == 2


def test_all_errors_are_shown_together(errors):
    found = errors("""
        matrix:
          complier: gcc-12
          cuda: twelve
          cuda: none
        variants: {mode: {release: {}}}
        exclude:
          - {mode: relaese}
        include:
          - {name: twice}
          - {name: twice, mode: debug}
        project:
          timout: 3m
    """)
    assert [line for line, _ in found] == [2, 3, 4, 7, 10, 10, 12]


def test_every_line_with_a_tab_is_shown(errors):
    assert [line for line, _ in errors("matrix:\n\tcuda: 12.4\n\tstd: 17\n")] == [2, 3]


@pytest.mark.parametrize(
    "template",
    [
        "name: {}",
        "include: [{{name: {}}}]",
        "include: [{{compiler: {}}}]",
        "include: [{{protobuf: {}}}]",
        "include: [{{base: {}}}]",
        "variants: {{mode: {{{}: }}}}",
        "env: {{{}: x}}",
        "cuda_libs: [{}]",
        "packages: {{apt: [{}]}}",
        "packages: {{conda: [{}]}}",
        "packages: {{pip: [{}]}}",
    ],
)
def test_a_name_cannot_add_a_command_or_an_option(errors, template):
    for word in (
        "a1; id",
        "$(id)",
        "`id`",
        "--yes",
        "-r x",
        r"a1\nRUN id",
        r"a1\n",
        "a1 -y",
        "../a",
    ):
        assert errors("matrix: {}\n" + template.format(f'"{word}"')), word


def test_every_project_key(load, tmp_path, monkeypatch):
    monkeypatch.setenv("ENVGEN_ALLOW", "read:../code")
    (environment,) = load("""
        matrix: {}
        packages:
          apt: [libstdc++-12-dev, "gdb=13.1-3", "libc6:i386"]
          conda: ["zlib >=1.2,<2", "conda-forge::fmt=10.*", "libblas * *mkl"]
          pip: ["onnx[reference]>=1.14,<2", "tomli; python_version < '3.11'"]
        repositories:
          - name: own
            url: https://apt.example.org/debian
            suite: stable
            components: main
            key: key.asc
            fingerprint: 0123 4567 89ab cdef 0123  4567 89AB CDEF 0123 4567
        forbid: mkl*
        project:
          source: ../code
          system: Meson
          options: -DNAME=two words
          setup: [one, two $1]
          setup-inputs: requirements*.txt
          configure: none
          build: off
          test: "false"
          gpu_test:
          junit: build/*.xml
          artifacts: [../out/*.whl]
          build_dir: ./out/
          network: [test, Setup]
          timeout: 1h 30m
          allow_failure: yes
          mounts: ["data:/data", {source: /tmp/x, target: /x/, writable: true}, "y:/y:rw"]
          pass_env: CI
          shm_size: 1.5GB
    """).environments
    project = environment.project
    assert (project.source, project.system) == (tmp_path / "code", "meson")
    assert project.options == ("-DNAME=two words",)
    assert (project.commands_of("setup"), project.setup_inputs) == (
        ("one", "two $1"),
        ("requirements*.txt",),
    )
    assert (project.commands_of("configure"), project.commands_of("build")) == ((), ())
    assert (project.commands_of("test"), project.commands_of("gpu_test")) == (("false",), None)
    assert (project.junit, project.artifacts) == (("build/*.xml",), ("../out/*.whl",))
    assert (project.build_dir, project.network) == ("out", ("setup", "test"))
    assert (project.timeout, project.allow_failure) == (5400, True)
    assert project.mounts[0] == Mount(source=tmp_path / "demo/data", target="/data")
    assert [(one.target, one.writable) for one in project.mounts[1:]] == [
        ("/x", True),
        ("/y", True),
    ]
    assert (project.pass_env, project.shm_size) == (("CI",), 3 * 2**29)
    (own,) = (part for part in environment.recipe.parts if part.name == "packages")
    assert own.packages.apt[:3] == ("libstdc++-12-dev", "gdb=13.1-3", "libc6:i386")
    assert own.packages.conda == ("zlib >=1.2,<2", "fmt=10.*", "libblas * *mkl")
    assert own.packages.pip[:2] == ("onnx[reference]>=1.14,<2", "tomli; python_version < '3.11'")
    assert own.repositories == (
        Repository(
            name="own",
            url="https://apt.example.org/debian",
            suite="stable",
            components=("main",),
            key="key.asc",
            fingerprint="0123456789ABCDEF" * 2 + "01234567",
        ),
    )
    assert environment.recipe.forbid == ("mkl*",)


@pytest.mark.parametrize(("text", "steps"), [("true", 5), ("false", 0), ("[]", 0), ("build", 1)])
def test_network(load, text, steps):
    (environment,) = load(f"matrix: {{}}\nproject: {{network: {text}}}").environments
    assert len(environment.project.network) == steps


def test_text_is_kept_as_written(load):
    rng = random.Random(2)
    for _ in range(40):
        pieces = ["'", '"', "$", "${X}", "`", "\\", "{{ x }}", "{%", " ", "#", ": ", "é", "@gcc@"]
        text = "x" + "".join(rng.choices(pieces, k=8))
        quoted = "'" + text.replace("'", "''") + "'"
        (one,) = load(
            f"matrix: {{}}\nenv: {{A: {quoted}, B: 010, C: , D: no}}\n"
            f"project: {{test: {quoted}, options: [{quoted}]}}"
        ).environments
        assert [one.env[name] for name in "ABCD"] == [text, "010", "", "no"]
        assert one.project.commands_of("test") == one.project.options == (text,)
        assert {
            type(value) for value in (*one.env, *one.env.values(), *one.project.commands_of("test"))
        } == {str}


def _bomb(form):
    levels = (f"x-{n + 1}: &a{n + 1} " + form.format(", ".join([f"*a{n}"] * 9)) for n in range(30))
    return "\n".join(["matrix: {}", "x-0: &a0 {a: b}", *levels])


def _wide(axes, values):
    names = ", ".join(f"v{n}: " for n in range(values))
    return "matrix: {}\nvariants:\n" + "".join(f"  a{n}: {{{names}}}\n" for n in range(axes))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param("matrix: {}\n" + "# padding\n" * 110_000, "limit of 1 MiB", id="size"),
        pytest.param("matrix: " + "[" * 500_000, "nesting", id="lists"),
        pytest.param("- " * 400_000, "limit of 32 levels", id="dashes"),
        pytest.param(_bomb("[{}]"), "limit of 100,000 values", id="aliases"),
        pytest.param(_bomb("{{<<: [{}]}}"), "limit of 100,000 values", id="merges"),
        pytest.param(f"x-a: &a {'a' * 10**5}\nx-b: [{'*a, ' * 50}]", "4 MiB", id="text"),
        pytest.param("matrix: &a {cuda: *a}", "no finished anchor", id="cycle"),
        pytest.param(_wide(20, 10), "limit of 10,000 environments", id="product"),
        pytest.param(_wide(20, 20) + "select: pairwise", "limit of 20,000", id="pairs"),
        pytest.param(_wide(1, 201), "limit of 200", id="values"),
        pytest.param("".join(f"k{n}: 1\n" for n in range(40_000)), "100 or more", id="faults"),
    ],
)
def test_limits_refuse_under_a_cap_on_memory_and_processor_time(write, text, words):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (300 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    write(text)
    done = subprocess.run([*ENVGEN, "list"], preexec_fn=cap, capture_output=True, text=True)
    assert done.returncode == 2
    assert words in done.stderr


WHOLE = """\
version: 1
matrix: {base: debian:12, compiler: [gcc-12, clang-14], cuda: [none, 12.4], std: 17}
variants:
  mode: {release: &r {project: {options: [-O2]}}, asan: {<<: *r, env: {CXXFLAGS: -g}}}
exclude: [{compiler: "clang>=14", mode: a*}]
include: [{name: old, compiler: gcc-11, mode: asan}]
packages: {apt: [gdb], conda: [zlib>=1], pip: [numpy<2]}
project: {timeout: 3m, network: [test], mounts: ["a:/b"], shm_size: 2g, test: [x], source: .}
overrides: [{when: {cuda: ">=12"}, cuda_libs: [cublas]}]
"""


def test_a_damaged_file_loads_or_is_refused_with_a_message(load):
    rng = random.Random(3)
    pieces = [
        *"[]{}:,-*&!|>#'\"~@\t\n \\.0²٣\x85\x00",
        "",
        "",
        "null",
        "<<",
        ": ",
        "[]",
        "{}",
        "none",
    ]
    refused = 0
    for _ in range(400):
        at = rng.randrange(len(WHOLE))
        text = WHOLE[:at] + rng.choice(pieces) + WHOLE[at + rng.choice([0, 1, 4]) :]
        try:
            assert load(text.encode()).environments
        except InputError as error:
            assert "envgen.yaml:" in str(error) or "rejected" in str(error)
            refused += 1
    assert 100 < refused < 400


@pytest.mark.parametrize(
    ("written", "options"),
    [
        ("-DF=-fsanitize=address,undefined", ["-DF=-fsanitize=address,undefined"]),
        (
            "CFLAGS=-g -fsanitize=address,leak -O1, V=1",
            ["CFLAGS=-g -fsanitize=address,leak -O1", "V=1"],
        ),
        ("-Db_sanitize=address,undefined,-Dx=1", ["-Db_sanitize=address,undefined", "-Dx=1"]),
        ("-DL=-Wl,-z,now,--as-needed,-DX=1", ["-DL=-Wl,-z,now,--as-needed", "-DX=1"]),
        ("-DF=-gencode arch=compute_70,code=sm_70", ["-DF=-gencode arch=compute_70,code=sm_70"]),
        ("--enable-languages=c,c++,CFLAGS=-O2", ["--enable-languages=c,c++", "CFLAGS=-O2"]),
        ("-DA=1,-DB=2", ["-DA=1", "-DB=2"]),
        ("V=1,all", ["V=1", "all"]),
        ("-G,Ninja", ["-G", "Ninja"]),
        ("'-DA=1',b,-DC=1,'d'", ["-DA=1", "b", "-DC=1", "d"]),
    ],
)
def test_an_option_keeps_its_own_commas(load, written, options):
    (one,) = load(f"matrix: {{}}\nproject:\n  options: [{written}]").environments
    assert list(one.project.options) == options


def test_a_sanitizer_after_a_comma_and_a_space_is_ambiguous(errors):
    ((line, message),) = errors("matrix: {}\nproject: {options: [-DF=-fsanitize=address, leak]}")
    assert line == 2 and "put an option that holds a comma in quotes" in message
