"""What shares the compile cache, and what it must notice."""

import shutil

from support import envgen, write_files
from support.compile_cache import MAKEFILE, counts
from support.projects import CMAKE, lay_out, result_of


def test_a_shell_and_an_image_with_another_package_share_the_cache(folder):
    lay_out(folder, CMAKE)
    envgen("run", "--", "step", "configure", "build", cwd=folder)
    matrix = folder / "envgen.yaml"
    matrix.write_text(matrix.read_text().replace("{", '{"packages": {"apt": ["ed"]}, ', 1))
    assert counts(result_of(folder)) == (2, 0)


def test_a_checkout_elsewhere_hits_through_the_directory(folder, tmp_path):
    shared = {"ENVGEN_COMPILE_CACHE": tmp_path / "shared"}
    other = shutil.copytree(lay_out(folder, CMAKE), tmp_path / "other")
    assert counts(result_of(folder, env=shared)) == (0, 2)
    assert counts(result_of(other, env=shared)) == (2, 0)


def test_the_switch_reaches_a_compiler_that_has_no_variables(folder):
    makefile = MAKEFILE.replace("$(CC) -I", "env -i PATH=/usr/bin gcc-12 -I")
    files = {"Makefile": makefile, "main.c": "int main(void) { return 0; }"}
    assert counts(result_of(lay_out(folder, files, env={"CCACHE_DISABLE": "1"}))) == (0, 0)


def test_a_comment_that_decides_a_warning_is_seen(folder):
    main = """
        int main(int count, char **words) {
          switch (count) {
          case 2: count += !words; /* fall through */
          default: return 0;
          }
        }
    """
    options = ["FLAGS=-Werror=implicit-fallthrough"]
    files = {"Makefile": MAKEFILE, "main.c": '#include "main.h"', "main.h": main}
    lay_out(folder, files, options=options)
    result_of(folder)
    write_files(folder, {"main.h": main.replace("fall through", "some comment")})
    assert result_of(folder, status=1)["step"] == "build"


def test_a_file_that_the_assembler_includes_is_seen(folder):
    main = r"""
        __asm__(".data\nvalue: .incbin \"value\"\n.text");
        extern char value;
        int main(void) { return value != 'a'; }
    """
    lay_out(folder, {"Makefile": MAKEFILE, "main.c": main, "value": "a"})
    result_of(folder)
    write_files(folder, {"value": "b"})
    assert result_of(folder, status=1)["step"] == "test"
