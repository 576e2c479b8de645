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


def test_a_script_that_prints_the_matrix_runs_sealed_and_never_offline(tmp_path):
    workflow = """
        on: push
        jobs:
          plan:
            outputs: {all: "${{ steps.list.outputs.all }}"}
            steps:
              - id: list
                run: echo "all=$(python plan.py | jq -c .)" >> $GITHUB_OUTPUT
          test:
            needs: plan
            runs-on: ubuntu-24.04
            strategy: {matrix: {device: "${{ fromJSON(needs.plan.outputs.all) }}"}}
            steps: [{run: "make DEVICE=${{ matrix.device }}"}]
    """
    plan = "import json, socket\nopen('made', 'w')\n"
    plan += "print(json.dumps([name for _, name in socket.if_nameindex()]))\n"
    files = {"Makefile": "all:\n\t$(CC) -v\n", "plan.py": plan, ".github/workflows/a.yml": workflow}
    envgen("init", "--from-ci", "--offline", cwd=write_files(tmp_path, files))
    assert "its matrix is computed" in (tmp_path / "envgen.yaml").read_text()
    envgen("init", "--from-ci", "--force", cwd=tmp_path)
    text = (tmp_path / "envgen.yaml").read_text()
    assert "DEVICE=lo" in text and "DEVICE=eth" not in text and not (tmp_path / "made").exists()
