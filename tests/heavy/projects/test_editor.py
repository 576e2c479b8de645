"""`envgen clangd`, in real exchanges with a language client."""

import json
import time

import pytest

from support import envgen, write_files
from support.editors import Editor
from support.projects import containers_under, lay_out, project_folder, result_of, snapshot

folder = pytest.fixture(project_folder)

XXHASH = {"apt": ["libxxhash-dev", "meson"]}
SOURCES = {
    "version.h.in": "#define APP_VERSION 3\n",
    "include/shape.h": "struct Shape { int corners; };\n",
    "main.cpp": """
        #include <immintrin.h>
        #include <omp.h>
        #include <vector>
        #include <xxhash.h>
        #include "shape.h"
        #include "version.h"
        static_assert(sizeof GREETING == 4, "file:///checkout");
        int main() {
          std::vector<Shape> shapes(omp_get_max_threads());
          return XXH_versionNumber() + APP_VERSION + shapes[0].corners + sizeof(__m128) == 0;
        }
    """,
}
BUILD_FILES = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.10)
        project(app CXX)
        configure_file(version.h.in version.h)
        add_executable(app main.cpp)
        target_include_directories(app PRIVATE include ${CMAKE_BINARY_DIR})
        target_compile_definitions(app PRIVATE "GREETING=\\"a b\\"")
        target_compile_options(app PRIVATE -Werror -Wduplicated-cond -fno-lifetime-dse)
        target_link_libraries(app xxhash gomp)
    """,
    "meson.build": """
        project('app', 'cpp')
        configure_file(input: 'version.h.in', output: 'version.h', copy: true)
        executable('app', 'main.cpp', include_directories: 'include',
                   cpp_args: '-DGREETING="a b"', link_args: ['-lxxhash', '-lgomp'])
    """,
}


def eventually(holds):
    """clangd indexes in the background, and looks for new commands twice a minute."""
    deadline = time.monotonic() + 90
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(1)


@pytest.mark.parametrize("build_file", BUILD_FILES)
def test_the_editor_sees_the_images_headers_and_the_generated_ones(folder, engine, build_file):
    root = folder / "my prójèct"
    lay_out(root, SOURCES | {build_file: BUILD_FILES[build_file]}, packages=XXHASH)
    assert result_of(root)["status"] == "built"
    before, lock = snapshot(root), (root / "envgen.lock").read_bytes()
    (link := folder / "link").symlink_to(root)
    main = link / "main.cpp"
    with Editor(link, "--locked") as editor:
        assert editor.open(main) == []
        eventually(lambda: "XXH_versionNumber" in editor.completions(main, "return XXH_vers"))
        assert editor.definition(main, "[0].corn")[0] == link / "include/shape.h"
        assert editor.definition(main, "+ APP_VER")[1] == "#define APP_VERSION 3"

        header, line = editor.definition(main, "return XXH_vers")
        assert header == root / ".envgen/editor/app/files/usr/include/xxhash.h"
        assert "XXH_versionNumber" in line
        assert not header.stat().st_mode & 0o222
        editor.open(header)
        assert editor.definition(header, "#include <stdd")[0].name == "stddef.h"

        edits = editor.at("rename", main, "<Shape> shap", newName="all")["changes"]
        assert list(edits) == [main.as_uri()]
        editor.close(main)
        problems = editor.open(main, main.read_text().replace("== 4", "== 5"))
        assert "Static assertion failed" in problems[0] and "file:///checkout" in problems[0]
        assert editor.quit() == 0
    assert (snapshot(root), (root / "envgen.lock").read_bytes()) == (before, lock)
    assert result_of(root)["cached"]
    assert containers_under(engine, folder) == []


def test_an_open_editor_holds_up_no_test_and_learns_from_it(folder):
    lay_out(folder, SOURCES | {"CMakeLists.txt": BUILD_FILES["CMakeLists.txt"]}, packages=XXHASH)
    main = folder / "main.cpp"
    with Editor(folder) as editor:
        assert "'shape.h' file not found" in editor.open(main)
        assert "No test has left" in envgen("shell", "--failed", cwd=folder, status=2).stderr
        assert result_of(folder)["status"] == "built"
        eventually(lambda: editor.close(main) or editor.open(main) == [])
        assert editor.definition(main, "+ APP_VER")[1] == "#define APP_VERSION 3"
        write_files(folder, {"version.h.in": "#define APP_VERSION 4\n"})
        result_of(folder)
        assert editor.definition(main, "+ APP_VER")[1] == "#define APP_VERSION 4"


def test_cuda_sources_are_understood(folder):
    files = {
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.18)
            project(app CUDA)
            add_executable(app main.cu)
            target_compile_definitions(app PRIVATE FACTOR=2)
        """,
        "main.cu": """
            #include <string>
            __global__ void scale(int *numbers) { numbers[threadIdx.x] *= FACTOR; }
            int main() {
              scale<<<1, 1>>>(nullptr);
              return std::to_string(cudaDeviceSynchronize()).empty();
            }
        """,
    }
    assert result_of(lay_out(folder, files, matrix={"cuda": "12.4"}))["status"] == "built"
    (command,) = json.loads((folder / ".envgen/compile_commands.json").read_text())
    assert command["arguments"][0].endswith("nvcc")
    with Editor(folder) as editor:
        assert editor.open(folder / "main.cu") == []
        header, _ = editor.definition(folder / "main.cu", "cudaDeviceSync")
        assert header.name == "cuda_runtime_api.h"


@pytest.mark.parametrize(("compiler", "version"), [("clang-14", 14), ("gcc-14", 19)])
def test_clangd_suits_the_compiler_and_takes_its_standard_library(folder, compiler, version):
    files = {
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.10)
            project(app CXX)
            configure_file(made.h.in ${CMAKE_SOURCE_DIR}/made.h)
            add_executable(app main.cpp)
            target_include_directories(app PRIVATE .)
        """,
        "made.h.in": "#include <vector>\n",
        "main.cpp": '#include "made.h"\nint main() { return std::vector<int>().size(); }\n',
    }
    result_of(lay_out(folder, files, matrix={"compiler": compiler}))
    with Editor(folder, "app", "--", "--header-insertion=never") as editor:
        assert f"version {version}." in editor.server["version"]
        assert [each for each in editor.open(folder / "main.cpp") if "directly" not in each] == []
        header, _ = editor.definition(folder / "main.cpp", "std::vect")
        assert ("/opt/conda/" in str(header)) == (compiler == "gcc-14")
