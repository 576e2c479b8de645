from support import envgen, envgen_json, write_files

PROJECT = {
    "envgen.yaml": """
        matrix:
          compiler: gcc-12
        variants:
          mode:
            mended: {env: {CXXFLAGS: -include cstdint}}
            plain: {}
        """,
    "Makefile": "sum: sum.cpp\ncheck: sum\n\t./sum\n",
    "sum.cpp": "#include <string>\nuint32_t sum;\nint main() { return sum; }\n",
}


def test_gcc_13_is_found_for_a_file_that_lacks_cstdint(tmp_path):
    write_files(tmp_path, PROJECT)
    found = envgen_json("bisect", "compiler", "gcc12", "g++-14", cwd=tmp_path)
    assert (found["last_good"], found["first_bad"]) == ("gcc-12", "gcc-13")
    assert [(trial["value"], trial["status"]) for trial in found["trials"]] == [
        ("gcc-14", "failed"),
        ("gcc-12", "passed"),
        ("gcc-13", "failed"),
    ]
    assert "#include <cstdint>" in found["findings"][0]["fix"]
    assert not (tmp_path / "envgen.lock").exists()
    assert not (tmp_path / ".envgen" / "results.json").exists()

    text = envgen("bisect", "compiler", "gcc-12", "gcc-13", "--where", "mode=plain", cwd=tmp_path)
    assert "The first bad compiler is gcc-13." in text.stdout
    wrong = envgen("bisect", "compiler", "gcc-13", "gcc-14", cwd=tmp_path, status=2)
    assert "gcc-13 was given as GOOD" in wrong.stderr
