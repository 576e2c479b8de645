"""Cross-compiling, and tests under qemu with no binfmt."""

import json
import subprocess

import pytest

from envgen.engine import images
from envgen.engine.containers import container
from support import copy_example, envgen, envgen_json
from support.locks import base_image
from support.projects import lay_out, log_of, project_folder, result_of, results_of

folder = pytest.fixture(project_folder)

ARM = {"target": "aarch64"}
LIBRARIES = {"target": ["zlib1g-dev"], "apt": ["autoconf", "automake", "libtool", "meson"]}
MAIN = """
    #include <zlib.h>
    #ifndef __aarch64__
    #error this compiler is for the host
    #endif
    int main(void) { return crc32(0, (const Bytef *)"a", 1) != 0xe8b7be43; }
"""
PROJECTS = {
    "cmake": {
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.16)
            project(app C)
            find_package(ZLIB REQUIRED)
            include(CheckCSourceRuns)
            check_c_source_runs("int main(void) { return (char)-1 < 0; }" UNSIGNED)
            add_executable(app main.c)
            target_link_libraries(app ZLIB::ZLIB)
            enable_testing()
            add_test(NAME direct COMMAND app)
            add_test(NAME script COMMAND sh -c "./app && test ${UNSIGNED} = 1")
        """
    },
    "meson": {
        "meson.build": """
            project('app', 'c')
            assert(host_machine.cpu_family() == 'aarch64')
            test('app', executable('app', 'main.c', dependencies: dependency('zlib')))
        """
    },
    "autotools": {
        "configure.ac": """
            AC_INIT([app], [1])
            AM_INIT_AUTOMAKE([foreign])
            AC_PROG_CC
            LT_INIT
            test "$host_cpu" = aarch64 || AC_MSG_ERROR([the host is $host_cpu])
            AC_RUN_IFELSE([AC_LANG_PROGRAM([], [return 0;])], [], [AC_MSG_ERROR([no run])])
            AC_CHECK_LIB([z], [crc32])
            AC_CONFIG_FILES([Makefile])
            AC_OUTPUT
        """,
        "Makefile.am": """
            lib_LTLIBRARIES = libpart.la
            libpart_la_SOURCES = part.c
            check_PROGRAMS = app
            app_SOURCES = main.c
            app_LDADD = libpart.la
            TESTS = app
        """,
        "part.c": "int part;\n",
    },
    "make": {
        "Makefile": "CC = gcc\napp: main.c\n\t$(CC) main.c -o app -lz\ncheck: app\n\tenv -i ./app\n"
    },
}


def test_each_bug_of_the_example_shows_in_just_its_environments(tmp_path):
    found = results_of(copy_example("portability", tmp_path), status=1)
    failed = {
        name: {case["name"] for case in result["cases"] if case["status"] == "failed"}
        for name, result in found.items()
    }
    assert failed == {
        "target-none": set(),
        "clang": set(),
        "aarch64": {"unsigned-char"},
        "i686": {"32-bits"},
        "s390x": {"unsigned-char", "byte-order"},
        "libc++": {"standard-library"},
        "address": {"overrun"},
    }
    assert found["target-none"]["status"] == found["clang"]["status"] == "passed"


@pytest.mark.parametrize("compiler", ["gcc-12", "clang-14"])
@pytest.mark.parametrize("system", PROJECTS)
def test_each_build_system_links_a_library_of_the_target_and_runs_its_tests(
    folder, system, compiler
):
    files = {"main.c": MAIN, **PROJECTS[system]}
    lay_out(folder, files, matrix={**ARM, "compiler": compiler}, packages=LIBRARIES)
    result = result_of(folder, status=None)
    assert result["status"] == "passed", log_of(result)
    assert "unused" not in log_of(result)


def test_protoc_is_the_hosts_and_its_library_the_targets(folder):
    files = {
        "note.proto": 'syntax = "proto3"; message Note { int32 number = 1; }',
        "main.cpp": '#include "note.pb.h"\nint main() { return Note().ByteSizeLong(); }',
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.16)
            project(app CXX)
            find_package(Protobuf REQUIRED)
            protobuf_generate_cpp(sources headers note.proto)
            add_executable(app main.cpp ${sources})
            target_include_directories(app PRIVATE ${CMAKE_BINARY_DIR})
            target_link_libraries(app protobuf::libprotobuf)
            enable_testing()
            add_test(NAME app COMMAND app)
        """,
    }
    lay_out(folder, files, matrix={"compiler": "clang-14", "target": "s390x", "protobuf": "any"})
    assert result_of(folder)["status"] == "passed"
    script = 'file -L "$(type -P protoc)" build/app; echo $ENVGEN_TARGET'
    said = envgen("run", "--", "bash", "-c", f"step configure build; {script}", cwd=folder).stdout
    protoc, app, target = said.splitlines()[-3:]
    assert "x86-64" in protoc and "S/390" in app and target == "s390x"


@pytest.mark.parametrize("matrix", [ARM, {"glibc": "2.17"}], ids=["target", "glibc"])
def test_cmake_finds_the_c_librarys_own_files(folder, matrix):
    files = {
        "main.c": "#include <math.h>\nint main(int n, char **v) { return exp(n) < 2; }\n",
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.18)
            project(app C)
            find_library(MATH m REQUIRED)
            find_package(Iconv REQUIRED)
            find_package(Threads REQUIRED)
            add_executable(app main.c)
            target_link_libraries(app ${MATH} Iconv::Iconv Threads::Threads)
            enable_testing()
            add_test(NAME app COMMAND app)
        """,
    }
    result = result_of(lay_out(folder, files, matrix=matrix), status=None)
    assert result["status"] == "passed", log_of(result)


def test_a_pip_package_with_no_wheel_is_built_for_the_host(folder):
    lay_out(folder, matrix=ARM, packages={"pip": ["crcmod==1.7"]})
    envgen("run", "--", "python", "-c", "import crcmod._crcfunext", cwd=folder)


def test_cpu_picks_the_emulated_processor_only_with_a_target(folder):
    files = {
        "main.c": 'int main(void) { __asm__("vzeroupper"); return 0; }\n',
        "Makefile": "main: main.c\ncheck: main\n\t./main\n",
    }
    lay_out(folder, files, matrix={"cpu": ["x86-64", "x86-64-v3"], "target": ["none", "x86_64"]})
    found = results_of(folder, status=1)
    failed = [name for name, result in found.items() if result["status"] != "passed"]
    assert failed == ["x86-64-x86_64"]
    assert found[failed[0]]["findings"][0]["id"] == "illegal-instruction"
    assert "qemu:" not in log_of(found["x86-64-v3-x86_64"])


def test_a_missing_library_is_added_for_the_target(folder):
    lay_out(
        folder, {"main.c": MAIN, **PROJECTS["make"]}, matrix=ARM, packages={"apt": ["zlib1g-dev"]}
    )
    finding = result_of(folder, status=1)["findings"][0]
    assert finding["remedy"] == {"packages": {"target": ["zlib1g-dev"]}}
    (folder / "envgen.yaml").write_text("matrix: {target: aarch64}\n")
    assert result_of(folder, "--fix")["status"] == "passed"


def test_the_sysroot_is_locked_verified_and_rendered(folder, tmp_path, engine):
    lay_out(folder, matrix=ARM, packages={"target": ["zlib1g-dev"]})
    envgen("lock", cwd=folder)
    locked = (folder / "envgen.lock").read_text()
    envgen("lock", "--update", "zlib1g", cwd=folder)
    assert (folder / "envgen.lock").read_text() == locked
    envgen("verify", "--locked", cwd=folder)
    assert "target: zlib1g-dev" in envgen("why", "app", "zlib1g", cwd=folder).stdout
    purls = [
        each.get("purl", "") for each in json.loads(envgen("sbom", cwd=folder).stdout)["components"]
    ]
    assert any(each.startswith("pkg:deb/debian/zlib1g-dev@") and "arm64" in each for each in purls)

    envgen("render", "--out", tmp_path / "plain", cwd=folder)
    tag, base = "envgen-test-plain:target", f"--build-arg=BASE={base_image(folder)}"
    subprocess.run(
        ["docker", "build", "--network=host", base, "-t", tag, tmp_path / "plain"], check=True
    )
    try:
        with container(engine, tag) as box:
            script = 'cd /tmp && echo "$0" | cc -x c - -lz && ./a.out'
            assert box.run(["sh", "-c", script, MAIN]) == (0, "")
    finally:
        images.remove(engine, tag)


def test_bisect_names_the_target(folder):
    files = {
        "main.c": "int main(void) { return (char)-1 > 0; }\n",
        "Makefile": "main: main.c\ncheck: main\n\t./main\n",
    }
    lay_out(folder, files, matrix={"target": ["none", "aarch64"]})
    results_of(folder, status=1)
    found = envgen_json("bisect", cwd=folder)
    assert (found["axis"], found["first_bad"]) == ("target", "aarch64")


def test_bazels_tests_run_on_the_emulated_processor_and_under_a_sanitizer(tmp_path):
    project = copy_example("bitpack", tmp_path)
    source = project / "sign_dot.cpp"
    for_any_processor = source.read_text().replace("#error", "//")
    faults = """
        static int avx = [] { __asm__("vzeroupper"); return 0; }();
        static char overrun = [] { char *volatile one = new char; return one[1]; }();
    """
    source.write_text(for_any_processor + faults)
    with (project / "envgen.yaml").open("a") as file:
        entries = [
            {"name": "app-old", "target": "x86_64", "cpu": "x86-64"},
            {"name": "app-new", "target": "x86_64", "cpu": "x86-64-v3"},
            {"name": "app-address", "sanitizer": "address"},
        ]
        file.write(f"include: {json.dumps(entries)}\n")
    found = results_of(project, "app-*", status=1)
    assert found["new"]["status"] == "passed", log_of(found["new"])
    assert "the build directory is empty" not in log_of(found["new"])
    assert "SIGILL" in log_of(found["old"])
    assert found["address"]["step"] == "test"
    assert "AddressSanitizer" in log_of(found["address"])
