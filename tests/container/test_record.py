"""The build record holds what ran. tests/heavy/caches/test_record.py has other toolchains."""

import json

import pytest

from support import envgen, envgen_json, write_files
from support.projects import WIDE, project_folder
from support.records import built_and_loaded, compilation_of, record_of

folder = pytest.fixture(project_folder)

ODD_BUILD = {
    "envgen.yaml": """
        matrix: {compiler: gcc-12, std: 20, cpu: x86-64-v2}
        project: {system: none, build: sh -e build.sh, test: sh -e test.sh}
    """,
    "build.sh": """
        env -i PATH=/usr/bin /usr/bin/g++-12 -c main.cpp
        ln -s /usr/bin/gcc-12 build-it
        ./build-it @options
        perl -e '$a = "/usr/bin/gcc-12"; @b = ($a, "-c", "raw.c"); $c = pack("p*", @b, undef);
                 $d = pack("p*", $e = "PATH=/usr/bin", undef); syscall(59, $a, $c, $d)'
        c++ main.o -o main -ldl
        cc -shared plugin.o -o plugin.so
        cc -static static.c -o static
        cc -march=x86-64 idle.c -o idle
    """,
    "options": "-c -fPIC '-DTEXT=\"two words\"' @more\n",
    "more": "plugin.c\n",
    "test.sh": """
        cp static renamed && strip renamed && env -i ./renamed
        env -i ./main
        cat idle >/dev/null
    """,
    "main.cpp": """
        #include <dlfcn.h>
        #include "own.h"
        static_assert(__cplusplus == 202002 && __SSE4_2__);
        int main() { return !dlopen("./plugin.so", RTLD_NOW); }
    """,
    "own.h": "",
    "plugin.c": "const char *text(void) { return TEXT; }\n",
    "raw.c": "int raw;\n",
    "static.c": "int main(void) { return 0; }\n",
    "idle.c": "int main(int count, char **words) { return count * 7; }\n",
}


def test_the_record_holds_however_a_program_is_started(folder):
    write_files(folder, ODD_BUILD)
    for cache in ("miss", "hit"):
        envgen("test", "--no-cache", cwd=folder)
        record = record_of(folder)
        main, plugin, raw = (compilation_of(record, n) for n in ("main.cpp", "plugin.c", "raw.c"))
        assert {main.cache, plugin.cache, raw.cache} == {cache}
        assert {main.program, plugin.program, raw.program} == set(record.own_compilers)
        assert main.arguments == ["-std=c++20", "-march=x86-64-v2", "-c", "main.cpp"]
        assert main.inputs == ["/work/source/main.cpp", "/work/source/own.h"]
        assert [(each.path, each.kind) for each in main.outputs] == [
            ("/work/source/main.o", "object")
        ]
        assert plugin.name == "./build-it"
        assert plugin.arguments[1:] == ["-c", "-fPIC", '-DTEXT="two words"', "plugin.c"]
        assert "-march=x86-64-v2" not in compilation_of(record, "idle.c").arguments
        assert "/usr/include/dlfcn.h" in record.read["build"]
        assert built_and_loaded(record) == {"main", "plugin.so", "static"}


def test_nvcc_gets_the_architecture_and_shows_its_host_compiler(folder):
    matrix = WIDE | {"matrix": WIDE["matrix"] | {"cuda_arch": "80"}}
    write_files(
        folder,
        {
            "envgen.yaml": json.dumps(matrix),
            "Makefile": "k: k.cu\n\tnvcc -c k.cu\n\tnvcc k.o -o k\ncheck: k\n\t./k\n",
            "k.cu": """
                #if defined __CUDA_ARCH__ && __CUDA_ARCH__ != 800
                #error another architecture
                #endif
                __global__ void kernel() {}
                int main() {}
            """,
        },
    )
    envgen("test", cwd=folder)
    (result,) = envgen_json("test", "--no-cache", cwd=folder)["results"]
    assert result["compile_cache"] == {"hits": 1, "misses": 0}
    record = record_of(folder)
    children = {each.program: each.arguments for each in compilation_of(record, "k.cu").children}
    assert children.keys() & set(record.own_compilers)
    (ptxas,) = (words for program, words in children.items() if program.endswith("/ptxas"))
    assert "-arch=sm_80" in ptxas
    assert built_and_loaded(record) == {"k"}
