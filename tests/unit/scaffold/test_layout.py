"""Which directory a draft builds in, where the root has no build files."""

import pytest

from envgen.scaffold.layout import build_directory
from support import write_files


@pytest.mark.parametrize(("others", "chosen"), [(3, "cuda"), (9, "openmp")])
def test_the_port_for_cuda_is_taken_unless_it_is_far_smaller(tmp_path, others, chosen):
    files = ["cuda/Makefile", "cuda/a.cu", "cuda/b.cu", "openmp/Makefile"]
    files += [f"openmp/{number}.c" for number in range(others)]
    assert build_directory(write_files(tmp_path, dict.fromkeys(files, "")), None) == chosen
