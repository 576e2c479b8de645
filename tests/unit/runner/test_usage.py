"""What the build record says of the tests' use of the build."""

from types import SimpleNamespace

from envgen.record import writing
from envgen.record.model import BuildRecord, Command, Load, Output, Start
from envgen.record.reach import reach_of
from envgen.record.usage import not_compiled, usage_of
from envgen.runner.test_programs import linked_tests

X86, ARM, CUDA = 62, 183, 190
SHELL = Start("/usr/bin/bash", "/bin/./bash")
MAKE = Start("/usr/bin/make", "/usr/bin/make")


def link(name, step="build", machine=X86, kind="program", **fields):
    output = Output(path=f"/s/{name}", kind=kind, machine=machine, fingerprint=name)
    fields = {"program": "cc", "name": "cc", "directory": "/s", "arguments": ()} | fields
    return Command(step=step, outputs=[output], **fields)


def usage(*commands, cross="", started=(), **loaded):
    loads = {step: [Load(f"/copy/{each}", each) for each in v] for step, v in loaded.items()}
    record = BuildRecord(root="/s", commands=commands, loaded=loads, started={"test": started})
    return usage_of(record, ["make"], cross)


def test_a_copy_of_any_link_counts():
    assert usage(link("a"), link("b"), test=["b"]).exercised
    assert usage(link("a"), link("unit", "test"), test=["unit"]).exercised
    assert usage(link("a"), link("b"), test=["ls"]).unused == ("/s/a", "/s/b")


def test_probes_tools_and_device_code_need_no_test():
    commands = [
        link("probe", probe=True),
        link("configured", "configure"),
        link("piped", sources=["-"]),
        link("broken", failed=True),
        link("cubin", machine=CUDA),
        link("generator"),
    ]
    assert usage(*commands, build=["generator"]).unused == ()
    assert usage(*commands, link("a"), test=["probe"]).unused == ("/s/generator", "/s/a")


def test_a_host_program_is_no_test_of_a_target():
    host, cross = link("host"), "linux/amd64"
    assert usage(host, link("a", machine=ARM), cross=cross, test=["host"]).unused == ("/s/a",)
    assert usage(host, link("a.o", machine=ARM, kind="object"), cross=cross, test=["host"]).unused
    assert usage(host, link("a", machine=ARM), cross=cross, test=["a"]).exercised
    assert usage(host, link("firmware", machine=ARM), test=["host"]).exercised


def test_a_runner_is_idle_only_if_nothing_else_started():
    assert usage(started=[SHELL, MAKE]).idle_runner == "make"
    assert not usage(started=[SHELL]).idle_runner
    assert not usage(started=[SHELL, MAKE, Start("/usr/bin/bash", "/bin/bash")]).idle_runner
    assert not usage(started=[SHELL, MAKE], test=["static-program"]).idle_runner


def test_a_file_is_compiled_as_a_source_an_include_or_a_copy():
    command = link("a", sources=["/s/a.c", "/tmp/x/c.c"], inputs=["/s/b.c"])
    files = {"a.c", "b.c", "c.c", "d.c", "old/a.c"}
    record = BuildRecord(root="/s", commands=[command])
    assert not_compiled(record, files, files) == {"d.c", "old/a.c"}


def test_reach_follows_a_started_program_back_to_its_sources_in_a_stored_record():
    commands = [
        link("a.o", kind="object", sources=["/s/a.c"]),
        link("a", inputs=["/s/a.o"]),
        link("b", sources=["/s/b.c", "/s/vendor/c.c"]),
        link("d", sources=["/s/d.c"], failed=True),
    ]
    record = BuildRecord(root="/s", commands=commands, loaded={"test": [Load("/copy", "a")]})
    reach = reach_of(writing.from_json(writing.to_json(record)), {"a.c", "b.c", "d.c"})
    assert (reach.compiled, reach.broken, reach.started) == (
        ("a.c", "b.c", "d.c"),
        ("d.c",),
        ("a.c",),
    )


def test_a_program_is_a_test_by_its_sources_whatever_its_name():
    sources = {
        "out/.libs/network": ["tests/network.c"],
        "odd": ["test_odd.c"],
        "test_stress": ["stress.c"],
        "app": ["main.c", "self_test.c"],
        "tool": ["tool.c"],
        "solver": ["solver.c", "self_test.c"],
        "generator": ["tests/generator.c"],
    }
    commands = [link(n, sources=[f"/s/{each}" for each in files]) for n, files in sources.items()]
    commands.append(link("fuzz", sources=["/s/test_odd.c"], arguments=["-fsanitize=fuzzer"]))
    record = BuildRecord(root="/s", commands=commands, loaded={"build": [Load("/g", "generator")]})
    own = [name for files in sources.values() for name in files]
    source = SimpleNamespace(own_code=own, test_files=["test_odd.c", "self_test.c"])
    assert linked_tests(record, source) == ["odd", "out/network", "test_stress"]
