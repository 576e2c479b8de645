"""`envgen test --fix` on the real engine. tests/unit/repair has the rules of the loop."""

import yaml

from support import envgen_json, write_files
from support.projects import CMAKE, lay_out, result_of

HEAD = CMAKE["CMakeLists.txt"].partition("enable_testing()")[0]


def test_it_finds_the_tests_and_all_that_they_lack_in_one_round_each(folder):
    script = f"""{HEAD}
        option(EVERYTHING "" OFF)
        if(EVERYTHING)
          add_subdirectory(tests)
        endif()
    """
    files = {
        "CMakeLists.txt": script,
        "tests/CMakeLists.txt": """
            enable_testing()
            foreach(name a b c)
              add_executable(${name} ${name}.c)
              add_test(NAME ${name} COMMAND ${name})
            endforeach()
        """,
        "tests/a.c": "#include <zlib.h>\nint main(void) {}\n",
        "tests/b.c": "int main(void) {}\n",
        "tests/c.c": "#include <bzlib.h>\nint main(void) {}\n",
        "envgen.yaml": "# Mine\nmatrix:\n  compiler: gcc-12\nenv: {ENVGEN_JOBS: 1}\n",
    }
    run = envgen_json("test", "--fix", cwd=write_files(folder, CMAKE | files))
    (result,) = run["results"]
    assert (result["tests"]["passed"], run["fix"]["rounds"]) == (3, 3)
    text = (folder / "envgen.yaml").read_text()
    assert text.startswith(files["envgen.yaml"])
    assert sorted(yaml.safe_load(text)["packages"]["apt"]) == ["libbz2-dev", "zlib1g-dev"]
    assert result_of(folder, "--locked")["cached"]


def test_each_test_program_that_make_only_builds_is_run_and_its_failure_stays(folder):
    # It fails on the case that it finds from the top, and finds none from anywhere else.
    fails = """
        #include <stdio.h>
        int main(void) { FILE *f = fopen("tests/case", "r"); return f && getc(f) != 'y'; }
    """
    files = {
        "Makefile": "all:\ntest: tests/basic tests/network\n",
        "tests/basic.c": "int main(void) { return 0; }\n",
        "tests/network.c": fails,
        "tests/case": "n",
    }
    (result,) = envgen_json("test", "--fix", cwd=lay_out(folder, files), status=1)["results"]
    assert (result["step"], result["exit_status"]) == ("test", 1)
    written = yaml.safe_load((folder / "envgen.yaml").read_text())
    assert written["project"]["test"] == ["tests/basic", "tests/network"]
