"""`bisect` with no arguments finds the axis that matters."""

from support import envgen
from support.projects import CMAKE, lay_out


def test_bisect_with_no_arguments_names_the_axis_that_matters(folder):
    source = "#ifdef __clang__\n#error no\n#endif\n" + CMAKE["answer.c"]
    lay_out(
        folder,
        CMAKE | {"answer.c": source},
        matrix={"std": ["14", "17"], "compiler": ["gcc-12", "clang-14"]},
    )
    envgen("test", "app-gcc-12-std-14", "app-clang-14-std-17", cwd=folder, status=1)
    done = envgen("bisect", cwd=folder)
    assert "up to 2 builds" in done.stderr
    assert done.stdout.startswith("It passes with gcc 12, and fails with clang 14.")
