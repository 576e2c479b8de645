"""A component that `packages.conda` also names is installed once."""

from envgen.catalog import Extras, load
from envgen.lockfile.request import LockRequest
from envgen.model import Packages


def resolve(axes, **packages):
    catalog = load()
    extras = Extras(packages=Packages(**packages))
    resolved = catalog.resolve(catalog.complete(axes, "linux/amd64"), extras)
    return LockRequest.of(resolved.recipe), resolved.warnings


def test_a_conda_file_decides_the_cmake_that_the_matrix_leaves_open():
    request, _ = resolve({}, conda=("cmake>=3.30", "libxml2"))
    assert request.packages["/opt/cmake"] == ("cmake", "cmake>=3.30")
    assert request.packages["/opt/conda"] == ("libxml2",)
    assert "cmake" not in request.packages["apt"]


def test_the_axis_takes_the_place_of_a_conda_files_cmake():
    request, [warning] = resolve({"cmake": "3.25"}, conda=("cmake", "libxml2"))
    assert request.packages.keys() == {"apt", "/opt/conda"}
    assert request.packages["/opt/conda"] == ("libxml2",)
    assert "takes the place of conda's cmake" in warning


def test_a_library_is_solved_with_the_conda_files_spec():
    request, _ = resolve({"googletest": "any"}, conda=("gtest=1.14",))
    assert {"gtest", "gtest=1.14", "gmock"} <= set(request.packages["/opt/conda"])
    assert "libgtest-dev" not in request.packages["apt"]


def test_only_a_cmake_that_was_asked_for_comes_before_pips():
    assert resolve({"cmake": "3.25"}, pip=("cmake",))[0].named_tools == ("cmake",)
    assert resolve({}, pip=("cmake",))[0].named_tools == ()
