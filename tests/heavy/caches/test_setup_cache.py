"""What `setup` made is reused as it stood, and only while its inputs are the same."""

from support import write_files
from support.projects import lay_out, log_of, result_of


def test_setup_is_cached_by_its_inputs_and_later_steps_find_its_prefix(folder):
    tool = {"tools/hello": "#!/bin/sh\necho hello 1\n", "notes.txt": ""}
    setup = 'install tools/hello "$ENVGEN_PREFIX/bin"'
    lay_out(folder, tool, setup=setup, setup_inputs=["tools"], test="hello")
    assert "hello 1" in log_of(result_of(folder))
    write_files(folder, {"notes.txt": "edited"})
    assert "setup" not in result_of(folder)["steps"]
    write_files(folder, {"tools/hello": "#!/bin/sh\necho hello 2\n"})
    assert "hello 2" in log_of(result_of(folder))


def test_later_steps_cannot_change_what_setup_left(folder):
    places = 'made ~/made "$ENVGEN_PREFIX/made"'
    lay_out(
        folder,
        {"input": "", "doomed": ""},
        setup=[f"echo setup | tee {places}", "rm doomed"],
        setup_inputs=["input"],
        test=[f"test $(cat {places} | wc -l) = 3", "test ! -e doomed", f"echo | tee -a {places}"],
    )
    assert "setup" in result_of(folder)["steps"]
    assert "setup" not in result_of(folder, "--no-cache")["steps"]
    assert "setup" in result_of(folder, "--clean")["steps"]


def test_an_edit_of_a_file_that_setup_patches_is_not_undone(folder):
    files = {"input": "", "patched": "good\n"}
    lay_out(folder, files, setup="echo >>patched", setup_inputs=["input"], test="grep good patched")
    result_of(folder)
    write_files(folder, {"patched": "bad\n"})
    assert result_of(folder, status=1)["step"] == "test"
