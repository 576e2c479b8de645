import os

from support.projects import CMAKE, lay_out, snapshot
from support.terminals import USER, Terminal, run_as_user


def test_two_shells_build_one_checkout_and_each_finds_its_build_again(folder):
    os.chown(lay_out(folder, CMAKE, matrix={"compiler": ["gcc-12", "clang-14"]}), USER, -1)
    before = snapshot(folder)
    gcc = Terminal(folder, "app-gcc-12").prompt("app-gcc-12")
    clang = Terminal(folder)
    clang.child.expect(r"2  app-clang-14\s+Environment")
    clang.child.sendline("2")
    clang.prompt("app-clang-14")
    assert "Run 'step configure' first" in gcc.type("step build test")
    for terminal in (gcc, clang):
        terminal.child.sendline("step configure build test")
    assert "identification is GNU" in gcc.answer()
    assert "identification is Clang" in clang.answer()
    gcc.type(": only in gcc")
    gcc.leave()
    assert "100% tests passed" in clang.type("step test")
    clang.leave()
    assert snapshot(folder) == before

    for name, own in (("app-gcc-12", True), ("app-clang-14", False)):
        found = run_as_user(folder, name, "--", "bash", "-c", "step build; cat ~/.bash_history")
        assert "no work to do" in found
        assert (": only in gcc" in found) == own
