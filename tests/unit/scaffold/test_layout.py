"""Which directory a draft builds in, where the root has no build files."""

import pytest

from envgen.buildsystems import SYSTEMS
from envgen.scaffold.layout import build_directory, machine_file
from support import write_files


@pytest.mark.parametrize(("others", "chosen"), [(3, "cuda"), (9, "openmp")])
def test_the_port_for_cuda_is_taken_unless_it_is_far_smaller(tmp_path, others, chosen):
    files = ["cuda/Makefile", "cuda/a.cu", "cuda/b.cu", "openmp/Makefile"]
    files += [f"openmp/{number}.c" for number in range(others)]
    assert build_directory(write_files(tmp_path, dict.fromkeys(files, "")), None) == chosen


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        (["Makefile.linux", "Makefile.osx", "a.c"], "Makefile.linux"),
        (["mk/Makefile.linux32", "mk/Makefile.linux64", "a.c"], "mk/Makefile.linux64"),
        (["Makefile.osx", "Makefile.am", "a.c"], ""),
        (["Makefile.linux", "CMakeLists.txt", "a.c"], ""),
        (["Makefile.linux", "src/CMakeLists.txt", "src/a.c"], ""),
    ],
)
def test_a_makefile_that_is_named_for_this_machine(tmp_path, files, chosen):
    assert machine_file(write_files(tmp_path, dict.fromkeys(files, "")), SYSTEMS["make"]) == chosen
