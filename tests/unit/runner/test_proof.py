"""Judging axes from build records. tests/container/test_axes.py has real compilers."""

import json
import re
import shlex
from types import SimpleNamespace

import pytest

from envgen import matrix
from envgen.record.model import BuildRecord, Child, Command, Load, Output
from envgen.runner.proof import cuda, questions, toolchain
from envgen.runner.proof.build import Build
from envgen.runner.proof.compilations import compilations_of
from envgen.source.snapshot import SourceVersion
from envgen.source.source_scan import SourceFile

ROOT = "/work/source"
GCC, CLANG, NVCC = "/usr/bin/gcc-12", "/usr/bin/clang-14", "/opt/cuda/bin/nvcc"
X86, ARM = 62, 183
LEVELS = {
    "-march=x86-64": ["__SSE2__"],
    "-march=x86-64-v2": ["__SSE2__", "__SSE4_2__"],
    "-march=x86-64-v3": ["__SSE2__", "__SSE4_2__", "__AVX2__"],
    "-march=haswell": ["__SSE2__", "__SSE4_2__", "__AVX2__"],
    "-march=native": ["__SSE2__", "__SSE4_2__", "__AVX2__"],
}
DATES = {"98": 199711, "14": 201402, "17": 201703, "2a": 201709, "20": 202002, "23": 202100}


def compilers(script):
    """Answer a script of questions as small models of gcc, clang and nvcc would."""
    printed = ""
    for line in re.findall(r"(?m)^(?:macros|release) .*(?=; echo ===)", script):
        _, program, *flags = shlex.split(line)
        macros = {"__GNUC__": 11 if "11" in program else 12, "__GNUC_MINOR__": 2}
        if "clang" in program:
            macros |= {"__clang_major__": 14, "__clang_minor__": 0}
        level = [flag for flag in ("-march=x86-64", *flags) if flag in LEVELS][-1]
        macros |= dict.fromkeys(LEVELS[level] + ["__AVX2__"] * ("-mavx2" in flags), 1)
        if "c++" in flags:
            standard = [flag[-2:] for flag in ("-std=17", *flags) if flag.startswith("-std=")][-1]
            macros["__cplusplus"] = f"{DATES[standard]}L"
            macros["_LIBCPP_VERSION" if "-stdlib=libc++" in flags[-3:] else "__GLIBCXX__"] = 1
        if program.endswith("nvcc"):
            macros = {"nvcc": "12.4" if program == NVCC else "11.8"}
        if "gone" in program:
            macros = {}
        printed += "".join(f"#define {name} {value}\n" for name, value in macros.items()) + "===\n"
    return printed


def compiled(source, flags="", program=GCC, machine=X86, **more):
    path = source if source.startswith("/") else f"{ROOT}/{source}"
    fields = {
        "step": "build",
        "languages": [{"c": "c", "cpp": "c++", "cu": "cuda"}[path.rpartition(".")[2]]],
        "inputs": [path],
        "outputs": [Output(path=f"{path}.o", kind="object", machine=machine)],
    }
    return Command(
        program=program,
        name=program,
        directory=ROOT,
        arguments=[*flags.split(), "-c", source],
        sources=[path],
        **fields | more,
    )


def by_nvcc(source, *numbers, host=GCC, host_flags="", program=NVCC, flags="", **more):
    children = [Child(host, ["-E"]), Child(host, [*host_flags.split(), "-c"])]
    for number in numbers:
        children.append(Child("/opt/cuda/nvvm/bin/cicc", ["-arch", f"compute_{number}"]))
        children.append(Child("/opt/cuda/bin/ptxas", [f"-arch=sm_{number}"]))
    return compiled(source, flags, program=program, children=children, **more)


def linked(path, machine=X86, inputs=()):
    outputs = [Output(path=path, kind="program", machine=machine, fingerprint=path[-4:])]
    fields = {"step": "build", "program": GCC, "name": "cc", "directory": ROOT, "arguments": []}
    return Command(**fields, outputs=outputs, inputs=inputs)


def checkout(names):
    return SourceVersion({name: SourceFile("", "file") for name in names}, None, ())


@pytest.fixture
def judge(tmp_path):
    """Gives the judgements by axis. The checkout holds each relative source, but for build/."""

    def judge(axes, *commands, files=(), own=(GCC, NVCC), project=None, build=None, **record):
        path = tmp_path / "envgen.yaml"
        path.write_text(json.dumps({"matrix": axes, "project": project or {}}))
        (environment,) = matrix.load(path, platform="linux/amd64").environments
        sources = [each.arguments[-1] for each in commands if each.sources]
        names = [name for name in sources if not name.startswith(("/", "build/"))]
        job = SimpleNamespace(
            environment=environment,
            project=environment.project,
            tag="image",
            versions={"cuda": "12.4"},
        )
        given = Build(
            job=job,
            record=BuildRecord(root=ROOT, own_compilers=own, commands=commands, **record),
            source=checkout([*names, *files]),
            **{"run": compilers} | (build or {}),
        )
        found = {each.use.axis: each for each in (*toolchain.judge(given), *cuda.judge(given))}
        for each in found.values():
            assert bool(each.finding) == (each.use.state == "contradicted")
        return found

    return judge


def brief(judgement):
    return judgement.use.state, judgement.use.phrase


def own_files(names, *commands, **record):
    found = compilations_of(BuildRecord(root=ROOT, commands=commands, **record), checkout(names))
    return [each.own_files for each in found]


def test_probes_failures_and_preprocessing_are_no_compilations():
    commands = compiled("a.c", probe=True), compiled("a.c", failed=True), compiled("a.c", "-MM")
    assert own_files(["a.c"], *commands, compiled("a.c", step="test")) == [("a.c",)]


def test_vendored_fetched_and_generated_code_is_not_the_projects_own():
    names = ["a.c", "a.h", "third_party/z.c", "lib/.git", "lib/sub.c"]
    generated = compiled("build/made.c", inputs=[f"{ROOT}/a.h"])
    others = map(compiled, ["third_party/z.c", "lib/sub.c", "build/_deps/x-src/a.c"])
    assert own_files(names, generated, *others) == [()] * 4


def test_a_unity_build_compiles_the_files_that_it_includes():
    unity = compiled("build/unity.c", inputs=[f"{ROOT}/{name}" for name in ("a.c", "a.h", "b.c")])
    assert own_files(["a.c", "a.h", "b.c"], unity) == [("a.c", "b.c")]


@pytest.mark.parametrize("copy", ["/tmp/build-x/app-1.0", f"{ROOT}/build/copy"])
def test_a_copy_of_the_tree_is_recognised(copy):
    names = ["src/a.c", "vendor/src/a.c"]
    assert own_files(names, *(compiled(f"{copy}/{name}") for name in names)) == [("src/a.c",), ()]


def test_a_dependency_with_a_file_of_the_same_name_is_no_copy():
    fetched = [compiled(f"/tmp/dep/{name}.c") for name in ("util", "x", "y")]
    assert own_files(["util.c"], *fetched) == [(), (), ()]
    assert own_files(["util.c"], compiled("util.c"), fetched[0]) == [("util.c",), ()]


def test_a_compiler_that_the_project_built_says_nothing():
    commands = linked(f"{ROOT}/tcc"), compiled("a.c", program="/work/prefix/bin/tcc")
    loaded = {"test": [Load("/work/prefix/bin/tcc", "/tcc")]}
    assert (
        own_files(["a.c"], *commands, compiled("a.c", program=f"{ROOT}/tcc"), loaded=loaded) == []
    )


def test_another_compiler_throughout_fails_and_is_quoted(judge):
    commands = compiled("a.c", "-O2", step="test"), compiled("vendor/z.c", program=CLANG)
    found = judge({"compiler": "clang-14"}, *commands, own=[CLANG])["compiler"]
    assert brief(found) == ("contradicted", "gcc 12.2 instead of clang 14.0")
    assert (found.finding.kind, found.step) == ("axis-contradicted", "test")
    assert found.finding.evidence == f"{GCC} -O2 -c a.c"
    assert "$CC" in found.finding.fix


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("/usr/bin/another-name-of-gcc", ("used", "gcc 12.2, 2 files")),
        ("/usr/bin/gcc-11", ("partly", "gcc 12.2 in 1 of 2 files")),
        ("/tmp/gone/gcc", ("used", "gcc 12.2, 1 file")),
    ],
)
def test_compilers_are_told_apart_by_their_answers(judge, program, expected):
    commands = compiled("a.c"), compiled("a.c", "-fPIC"), compiled("b.c", program=program)
    assert brief(judge({"compiler": "gcc-12"}, *commands)["compiler"]) == expected


@pytest.mark.parametrize("axes", [{"base": "debian:12"}, {"compiler": "any"}])
def test_a_default_is_named_and_not_judged(judge, axes):
    found = judge(axes, compiled("a.c", program=CLANG))["compiler"]
    assert (found.is_judged, found.finding, found.use.phrase) == (False, None, "clang 14.0, 1 file")


def test_without_own_code_the_rest_decides_but_not_what_setup_installed(judge):
    axes = {"compiler": "gcc-12"}
    assert judge(axes, compiled("build/cython.c", program=CLANG))["compiler"].finding
    dependency = compiled("/tmp/dep/x.c", program=CLANG, step="setup")
    assert brief(judge(axes, dependency)["compiler"]) == ("unused", "compiler unused")


@pytest.mark.parametrize(
    ("value", "flags", "expected"),
    [
        (17, "-std=gnu++17", ("used", "C++17")),
        (20, "-std=c++2a", ("used", "C++20")),
        (23, "-std=c++23", ("used", "C++23")),
        ("03", "-std=c++98", ("used", "C++03")),
        (20, "-std=c++20 -std=gnu++14", ("contradicted", "C++14 instead of C++20")),
        (20, "-std=c++20 -Xclang -std=c++14", ("used", "C++20")),
        (14, "", ("contradicted", "C++17 instead of C++14")),
    ],
)
def test_the_standard_is_what_the_compiler_says(judge, value, flags, expected):
    found = judge({"std": value}, compiled("a.cpp", flags), compiled("b.c", "-std=gnu17"))
    assert brief(found["std"]) == expected


def test_a_vendored_standard_is_counted_and_a_c_project_has_none(judge):
    vendored = compiled("vendor/z.cpp", "-std=c++14")
    use = judge({"std": 20}, compiled("a.cpp", "-std=c++20"), vendored)["std"].use
    assert (use.state, use.agreeing, use.contradicting) == ("partly", 1, 1)
    assert brief(judge({"std": 20}, compiled("a.c"), vendored)["std"]) == ("unused", "std unused")


def test_the_standard_library(judge):
    axes = {"compiler": "clang-14", "stdlib": "libc++"}
    found = judge(axes, compiled("a.cpp", "-stdlib=libc++", CLANG), own=[CLANG])
    assert brief(found["stdlib"]) == ("used", "libc++")
    found = judge(axes, compiled("a.cpp", "-stdlib=libc++ -stdlib=libstdc++", CLANG), own=[CLANG])
    assert brief(found["stdlib"]) == ("contradicted", "libstdc++ instead of libc++")


@pytest.mark.parametrize(
    ("level", "flags", "state", "phrase"),
    [
        ("v2", ["", "-mavx2"], "used", "x86-64-v2"),
        ("v3", ["-march=haswell"], "used", "x86-64-v3"),
        ("v2", ["-mavx2", "-mavx2"], "contradicted", "AVX2 instead of x86-64-v2"),
        ("v3", ["-march=native"], "contradicted", "-march=native instead of x86-64-v3"),
        ("v3", ["-march=x86-64"], "contradicted", "no AVX2"),
        ("v2", ["", "-march=x86-64"], "partly", "x86-64-v2 in 1 of 2 files"),
    ],
)
def test_cpu_allows_dispatch_and_no_other_level(judge, level, flags, state, phrase):
    value = f"x86-64-{level}"
    commands = [compiled(f"{n}.c", f"-march={value} {each}") for n, each in enumerate(flags)]
    assert brief(judge({"cpu": value}, *commands)["cpu"]) == (state, phrase)


@pytest.mark.parametrize(
    ("later", "state"),
    [
        ("-fno-sanitize=vptr", "used"),
        ("-fno-sanitize=all -fsanitize=undefined -fsanitize=address", "used"),
        ("-fno-sanitize=all", "contradicted"),
        ("-fno-sanitize=leak,address", "contradicted"),
    ],
)
def test_a_sanitizer_needs_the_last_word(judge, later, state):
    command = compiled("a.c", f"-fsanitize=address,undefined {later}")
    assert judge({"sanitizer": "address+undefined"}, command)["sanitizer"].use.state == state


def test_host_tools_contradict_neither_the_target_nor_its_compiler(judge):
    axes = {"compiler": "gcc-12", "target": "aarch64"}
    tool = compiled("tool.c", program=CLANG)
    found = judge(axes, tool, compiled("a.c", machine=ARM))
    assert brief(found["target"]) == ("used", "aarch64")
    assert brief(found["compiler"]) == ("used", "gcc 12.2, 1 file")
    assert brief(judge(axes, tool)["target"]) == ("contradicted", "x86_64 code instead of aarch64")


@pytest.mark.parametrize(("step", "state"), [("build", "used"), ("test", "contradicted")])
def test_a_project_may_be_only_a_generator_of_the_targets_code(judge, step, state):
    commands = compiled("tool.c"), linked(f"{ROOT}/tool"), compiled("build/made.c", machine=ARM)
    loaded = {step: [Load(f"{ROOT}/tool", "tool")]}
    assert judge({"target": "aarch64"}, *commands, loaded=loaded)["target"].use.state == state


def test_bitcode_is_for_the_processor_that_it_is_linked_for(judge):
    commands = compiled("a.c", machine=0), linked(f"{ROOT}/a", inputs=[f"{ROOT}/a.c.o"])
    assert judge({"target": "aarch64"}, *commands)["target"].finding


CUDA = {"compiler": "gcc-12", "cuda": "12.4"}


@pytest.mark.parametrize(
    "others",
    [
        [],
        [by_nvcc("examples/e.cu", 80)],
        [by_nvcc("third_party/v.cu", 80)],
        [by_nvcc("build/_deps/x-src/f.cu", 80)],
        [compiled("k.cu", languages=["c++"])],
    ],
)
def test_cuda_sources_must_be_compiled(judge, others):
    read = {"build": ["/opt/cuda/lib/libcudart.so.12"]}
    found = judge(CUDA, compiled("a.c"), *others, files=["k.cu"], read=read)["cuda"]
    assert (found.finding.kind, found.finding.evidence) == ("cuda-not-compiled", "k.cu")


@pytest.mark.parametrize(
    "commands",
    [
        [compiled("a.c"), by_nvcc("k.cu", 80)],
        [compiled("a.c"), by_nvcc("k.cu", 80, step="setup")],
        [compiled("a.c"), by_nvcc("build/renamed.cu", 80)],
        [compiled("a.c"), by_nvcc("examples/e.cu", 80, inputs=[f"{ROOT}/k.cu"])],
        [by_nvcc("examples/e.cu", 80)],
    ],
)
def test_cuda_is_used(judge, commands):
    assert brief(judge(CUDA, *commands, files=["k.cu"])["cuda"]) == ("used", "nvcc 12.4, 1 file")


def test_with_no_cuda_sources_linking_counts_and_nothing_is_unused(judge):
    axes, files = CUDA | {"cuda_arch": 80}, ["docs/e.cu", "vendor/v.cu"]
    found = judge(axes, compiled("a.c"), files=files, read={"build": ["/usr/lib/libcurl.so"]})
    assert [found[axis].use.state for axis in ("cuda", "cuda_arch")] == ["unused", "unused"]
    found = judge(axes, compiled("a.c"), read={"build": ["/usr/lib/libcublas.so.12.4.5"]})
    assert brief(found["cuda"]) == ("used", "CUDA 12.4 libraries")


def test_a_build_that_was_narrowed_need_not_reach_the_kernels(judge):
    def state(*commands, **more):
        found = judge(CUDA, compiled("a.c"), *commands, files=["k.cu"], **more).get("cuda")
        return found and found.use.state

    assert state(project={"build_targets": ["a"]}) == "unused"
    assert state(project={"build_targets": ["all", "a"]}) == "contradicted"
    assert state(read={"build": ["/opt/cuda/lib/libnvrtc.so.12"]}) == "used"
    assert state(build={"tests_cut_short": True}) == "contradicted"
    assert state(compiled("t.c", step="test"), build={"tests_cut_short": True}) is None


def test_nvcc_is_judged_by_its_version_and_its_host_compiler(judge):
    command = by_nvcc("k.cu", 80, host=CLANG, host_flags="-std=c++14", program="/tmp/pip/nvcc")
    found = judge(CUDA | {"std": 17}, command)
    assert [found[axis].use.phrase for axis in ("compiler", "std", "cuda")] == [
        "clang 14.0 instead of gcc 12.2",
        "C++14 instead of C++17",
        "nvcc 11.8 instead of nvcc 12.4",
    ]


def test_the_cuda_compiler(judge):
    axes = CUDA | {"compiler": "clang-16", "cuda_compiler": "clang"}
    found = judge(axes, by_nvcc("k.cu", 80, host=CLANG), own=[CLANG, NVCC])
    assert brief(found["cuda_compiler"]) == ("contradicted", "nvcc instead of clang")


@pytest.mark.parametrize(
    ("value", "of_files", "expected"),
    [
        ("80", [[70, 80]], ("used", "sm_80")),
        ("90", [["90a"]], ("used", "sm_90")),
        ("80;90", [[80], [90]], ("used", "sm_80 sm_90")),
        ("80", [[80], [90]], ("partly", "sm_80 in 1 of 2 files")),
        ("80", [[52]], ("contradicted", "sm_52 instead of sm_80")),
        ("80;86", [[80]], ("contradicted", "sm_80 instead of sm_80 sm_86")),
        ("all-major", [[70, 80]], ("used", "sm_70 sm_80")),
        ("all-major", [[70]], ("contradicted", "sm_70 instead of all-major")),
    ],
)
def test_the_architectures_are_those_that_the_device_compilers_got(
    judge, value, of_files, expected
):
    commands = [by_nvcc(f"{n}.cu", *numbers) for n, numbers in enumerate(of_files)]
    assert brief(judge(CUDA | {"cuda_arch": value}, *commands)["cuda_arch"]) == expected


@pytest.mark.parametrize(("number", "state"), [(80, "used"), (52, "contradicted")])
def test_a_ptx_file_holds_only_one_architecture(judge, number, state):
    found = judge(CUDA | {"cuda_arch": "80;86"}, by_nvcc("k.cu", number, flags="-ptx"))
    assert found["cuda_arch"].use.state == state


def test_all_questions_take_one_call_and_a_second_run_none(judge, tmp_path):
    scripts = []

    def run(script):
        scripts.append(script)
        return compilers(script)

    commands = [compiled(f"{n}.cpp", f"-std=c++20 -DN={n} -Idir{n} -MF {n}.d") for n in range(50)]
    for _ in range(2):
        options = {"run": run, "memo": tmp_path / "memo"}
        assert judge({"std": 20}, *commands, own=[GCC], build=options)["std"].use.agreeing == 50
    assert [script.count("; echo ===") for script in scripts] == [2]


def test_only_answers_about_the_image_are_kept(tmp_path):
    asked = [questions.Question(path) for path in (GCC, "/work/gcc", "/usr/bin/gone")]
    questions.ask(asked, compilers, tmp_path / "memo", "image")
    assert list(questions.ask(asked, lambda _: "", tmp_path / "memo", "image")) == asked[:1]
    assert questions.ask(asked, lambda _: "", tmp_path / "memo", "another") == {}


def test_compilers_that_do_not_answer_fail_nothing(judge):
    command = compiled("a.cpp", "-std=c++14", program=CLANG)
    found = judge({"compiler": "gcc-12", "std": 20}, command, build={"run": lambda _: ""})
    assert [(each.is_judged, each.use.phrase) for each in found.values()] == [(False, "")] * 2
