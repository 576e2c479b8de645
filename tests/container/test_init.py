from support import envgen, envgen_json, write_files


def test_a_project_goes_from_init_to_a_report(tmp_path):
    files = {
        "Makefile": "sum: sum.c\ncheck: sum\n\t./sum\n",
        "sum.c": "int main(void) { return 1 + 1 != 2; }\n",
    }
    envgen("init", cwd=write_files(tmp_path, files))
    (result,) = envgen_json("test", cwd=tmp_path)["results"]
    assert result["status"] == "passed"

    (tmp_path / "sum.c").write_text("#include <sndfile.h> /* <b> */\n")
    assert "`packages: {apt: [libsndfile1-dev]}`" in envgen("test", cwd=tmp_path, status=1).stdout
    envgen("report", "--strict", cwd=tmp_path, status=1)
    assert "/* &lt;b&gt; */" in (tmp_path / ".envgen" / "report.html").read_text("utf-8")
