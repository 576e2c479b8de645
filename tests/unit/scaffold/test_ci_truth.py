"""Entries say what their jobs do, however much shell lies on the way."""

import pytest

from envgen import limits

NATIVE = {"core/CMakeLists.txt": ""}
PURE = "from setuptools import setup\nsetup(name='widget')"


def options(found):
    return [entry.get("project", {}).get("options", []) for entry in found]


def job(*steps, **keys):
    steps = [step if isinstance(step, dict) else {"run": step} for step in steps]
    return {"runs-on": "ubuntu-24.04", "steps": steps, **keys}


def rows(count):
    return {"matrix": {"n": list(range(count))}}


def test_a_prelude_is_paid_for_once(entries, checkout, monkeypatch):
    monkeypatch.setattr(limits, "CI_STEPS", 40_000)
    prelude = "a=$(basename x/y)\n" * 200 + "build() { cmake -DN=$1 .; make; }"
    step = ". ci/all.sh; build ${{ matrix.n }}"
    found = entries(step, strategy=rows(30), files={"ci/all.sh": prelude})
    assert options(found) == [[f"-DN={n}"] for n in range(30)]
    assert "not read in full" not in (checkout / "envgen.yaml").read_text()


@pytest.mark.parametrize(
    "steps",
    [
        ["echo N=${{ matrix.n }} >> $GITHUB_ENV", "cmake -DN=$N .; make"],
        ["echo N=${{ matrix.n }} > s.sh", ". ./s.sh; cmake -DN=$N .; make"],
        ["echo N=${{ matrix.n }} > s.sh", "echo : >> s.sh; . ./s.sh; cmake -DN=$N .; make"],
    ],
)
def test_a_step_is_followed_again_if_what_it_reads_differs(entries, steps):
    assert options(entries(*steps, strategy=rows(2))) == [["-DN=0"], ["-DN=1"]]


def test_a_repeated_step_still_sets_variables(entries):
    steps = "echo A=1 >> $GITHUB_ENV", "cmake -DA=$A -DN=${{ matrix.n }} .; make"
    assert options(entries(*steps, strategy=rows(2)))[1] == ["-DA=1", "-DN=1"]


def test_an_endless_job_leaves_steps_for_the_next(entries, checkout, monkeypatch):
    monkeypatch.setattr(limits, "CI_STEPS", 20_000)
    endless = "while true; do " * 5 + "a=1" + "; done" * 5
    assert options(entries(endless, others={"z": job("cmake -DA=1 .; make")})) == [["-DA=1"]]
    text = (checkout / "envgen.yaml").read_text()
    assert "# - The job test of .github/workflows/ci.yml is past a limit" in text


def test_a_function_that_returns_a_programs_status_succeeds(entries):
    step = 'try() { "$@"; return $?; }\ntry cmake -DA=1 . || exit 1\ntry cmake -DB=1 . && make'
    assert options(entries(step)) == [["-DA=1", "-DB=1"]]


def test_an_arrays_items_are_replaced_by_index(entries):
    step = 'a=(A B); for i in "${!a[@]}"; do a[i]="-D${a[i]}=1"; done; cmake "${a[@]}" .; make'
    assert options(entries(step)) == [["-DA=1", "-DB=1"]]


@pytest.mark.parametrize("wrapper", ["scl enable tools -", "su builder", "enter-sandbox bash"])
def test_a_here_document_for_a_shell_behind_a_wrapper(entries, wrapper):
    assert options(entries(f"a=1\n{wrapper} <<EOF\ncmake -DA=$a .\nEOF\nmake")) == [["-DA=1"]]


@pytest.mark.parametrize("machine", ["$(detect)", "$(echo 64 | awk '{print tolower($0)}')"])
def test_condas_compiler_for_a_computed_machine(entries, machine):
    (entry,) = entries(f"conda install gxx_linux-{machine}=12.3.0", "cmake .; make")
    assert entry["compiler"] == "gcc-12"


def test_an_action_that_sets_its_inputs_as_variables(entries):
    step = {"uses": "someone/export-env@v1", "with": {"CXX": "clang++-17"}}
    assert entries(step, "cmake .; make")[0]["compiler"] == "clang-17"


def test_a_wheel_that_only_packages_leaves_the_entry_to_the_native_build(entries):
    steps = "cmake -S core -B b -DA=1; cmake --build b", "pip wheel ."
    (entry,) = entries(*steps, system="python", files={**NATIVE, "setup.py": PURE})
    assert entry["project"] == {"system": "cmake", "directory": "core", "options": ["-DA=1"]}


def test_a_job_that_configures_and_packages_builds_nothing(entries):
    steps = "cmake -S core -B b", "pip install -e ."
    assert not entries(*steps, system="python", files={**NATIVE, "setup.py": PURE})


@pytest.mark.parametrize(("more", "count"), [("", 0), ("\nsetup(ext_modules=[x])", 1)])
def test_another_directorys_package_counts_if_it_compiles(entries, more, count):
    assert len(entries("pip install ./py", files={"py/setup.py": PURE + more})) == count


@pytest.mark.parametrize(("target", "count"), [("generated", 1), ("dist", 2)])
def test_an_archive_is_the_source_only_if_it_was_packed_as_that(entries, target, count):
    first = f"cmake -B b -DA=1; make -C b; make -C b {target}"
    second = "tar xf b/widget-1.tgz; cd widget-1; cmake -B c -DB=1; make -C c"
    assert options(entries(first, second)) == [["-DA=1"], ["-DB=1"]][:count]
