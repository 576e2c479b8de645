"""Axes are proved with gcc. tests/heavy/targets/test_real_axes.py has other toolchains."""

import json

import pytest

from support import envgen
from support.projects import lay_out, project_folder, result_of, results_of

folder = pytest.fixture(project_folder)

MAIN = "int main() { return 0; }\n"
MAKEFILE = "app: app.cpp vendor/old.cpp\n\t{}\n\tc++ app.o old.o -o app\ncheck: app\n\t./app\n"


def states(result):
    return {use["axis"]: use["state"] for use in result["axes"]}


def test_a_result_says_what_was_tested_and_keeps_its_record(folder):
    rule = "c++ -c app.cpp && c++ -std=c++11 -mavx2 -c vendor/old.cpp"
    files = {"app.cpp": MAIN, "vendor/old.cpp": "", "Makefile": MAKEFILE.format(rule)}
    lay_out(folder, files, matrix={"std": 20, "cpu": "x86-64-v2"})
    record = folder / ".envgen/logs/app.record.json"
    # A fresh run, a receipt, and then the result cache.
    for cached, options in ((False, []), (True, []), (True, ["--parallel", "1"])):
        result = result_of(folder, *options)
        assert (result["status"], result["cached"]) == ("passed", cached)
        assert result["tested"] == "gcc 12.2, 2 files, C++20 in 1 of 2 files, x86-64-v2"
        assert states(result) == {"compiler": "used", "std": "partly", "cpu": "used"}
        commands = json.loads(record.read_text())["commands"]
        assert commands[0]["arguments"] == ["-std=c++20", "-march=x86-64-v2", "-c", "app.cpp"]
        record.unlink()


def test_a_standard_that_cmake_forces_fails_and_a_default_gives_way(folder):
    text = """
        cmake_minimum_required(VERSION 3.16)
        project(app CXX)
        if(FORCE OR NOT DEFINED CMAKE_CXX_STANDARD)
          set(CMAKE_CXX_STANDARD 14)
        endif()
        set(CMAKE_UNITY_BUILD ON)
        add_executable(app app.cpp)
        enable_testing()
        add_test(NAME app COMMAND app)
    """
    variants = {"forced": {"project": {"options": ["-DFORCE=ON"]}}, "default": {"env": {"A": "1"}}}
    lay_out(
        folder, {"CMakeLists.txt": text, "app.cpp": MAIN}, matrix={"std": 20}, variants=variants
    )
    found = results_of(folder, status=1)
    assert found["default"]["status"] == "passed"
    assert found["default"]["tested"] == "gcc 12.2, 1 file, C++20"
    forced = found["forced"]
    assert (forced["status"], forced["step"], forced["tests"]["passed"]) == ("failed", "build", 1)
    (finding,) = forced["findings"]
    assert finding["kind"] == "axis-contradicted"
    assert "-std=gnu++14" in finding["evidence"]


def test_a_failed_test_leads_and_unused_values_are_named(folder):
    build = "cp -r . /tmp/copy && cd /tmp/copy && cc $MORE a.c -o $OLDPWD/a"
    files = {"a.c": "int main(void) { return 0; }\n"}
    lay_out(folder, files, matrix={"std": [17, 20]}, system="none", build=build, test="./a")
    summary = envgen("test", cwd=folder).stdout
    assert "app-std-17, app-std-20: gcc 12.2, 1 file; std unused" in summary
    assert "app-std-17, app-std-20 tested the same thing" in summary

    settings = {"matrix": {"cpu": "x86-64"}, "env": {"MORE": "-march=native"}}
    lay_out(folder, **settings, system="none", build=build, test="./a && false")
    result = result_of(folder, status=1)
    assert (result["step"], result["findings"][-1]["id"]) == ("test", "cpu-contradicted")
    assert result["findings"][0]["kind"] != "axis-contradicted"
