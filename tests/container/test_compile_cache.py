"""The compile cache is shared widely, and never decides a verdict."""

from support import write_files
from support.compile_cache import MAKEFILE, counts
from support.projects import CMAKE, lay_out, log_of, result_of, results_of


def test_each_compiler_compiles_a_file_once(folder):
    matrix = {"compiler": ["gcc-12", "clang-14"]}
    lay_out(folder, CMAKE, matrix=matrix, variants={"a": {}, "b": {}})
    found = results_of(folder)
    for compiler in ("gcc-12", "clang-14"):
        pair = [counts(result) for name, result in found.items() if name.startswith(compiler)]
        assert sorted(pair) == [(0, 2), (2, 0)]
    assert any("== compile cache: 2 hits, 0 misses" in log_of(each) for each in found.values())


def test_a_header_that_newly_exists_is_seen(folder):
    main = """
        #include <value.h>
        #if __has_include(<optional.h>)
        #error optional.h is there
        #endif
        int main(void) { return VALUE; }
    """
    lay_out(folder, {"Makefile": MAKEFILE, "main.c": main, "second/value.h": "#define VALUE 0"})
    assert counts(result_of(folder)) == (0, 1)

    write_files(folder, {"first/value.h": "#define VALUE 1"})
    assert result_of(folder, status=1)["step"] == "test"

    (folder / "first/value.h").rename(folder / "first/optional.h")
    assert "optional.h is there" in log_of(result_of(folder, status=1))
