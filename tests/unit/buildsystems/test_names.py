"""What the names of a Makefile's variables and templates are taken to mean."""

import pytest

from envgen.buildsystems import names


@pytest.mark.parametrize(
    ("variable", "part"),
    [
        ("CUDA_INSTALL_PATH", ""),
        ("CUDA_DIR", ""),
        ("GPU_INCLUDE_PATH", "/include"),
        ("cudaLibDir", "/lib64"),
        ("CUDA_FLAGS", None),
        ("CUDA_SAMPLES_PATH", None),
        ("CPU_INCLUDE_PATH", None),
    ],
)
def test_a_variable_names_a_part_of_the_toolkit(variable, part):
    assert names.part_of_toolkit(variable) == part


@pytest.mark.parametrize(
    ("path", "rank"),
    [
        ("make.inc.example", 1),
        ("example.make.inc", 1),
        ("arch/make.inc.linux", 2),
        ("config/gcc-netlib.inc", 2),
        ("config/gcc-openmpi.inc", 3),
        ("arch/make.inc.aix", 0),
        ("src/linux.c", 0),
    ],
)
def test_templates_for_an_ordinary_machine_come_first(path, rank):
    assert names.rank_as_template(path, "make.inc") == rank
