"""Results to report on, with no engine."""

import itertools

from envgen.model import Case, Finding, ImageLayer, Result, Run

HOSTILE = (
    b"<script>alert(1)</script><img src=x onerror=alert(2)>"
    b" ]]> &amp; \x1b[31mred\x1b[0m \xff\xfe\x00\x08 end"
)
FINDING = Finding(cause="A header is missing.", evidence="error: no zlib.h", fix="Add `zlib`.")


def result(status="passed", **toolchain):
    failed = status in ("failed", "timeout")
    name = "-".join(("demo", *toolchain.values()))
    compiler = toolchain.get("compiler", "gcc")
    return Result(
        name=name,
        toolchain=toolchain,
        status=status,
        step="build" if failed else "image" if status == "error" else None,
        cases=(Case(name="adds", status="passed", seconds=0.5),) if status == "passed" else (),
        started=1000.0,
        seconds=4.0,
        steps={"configure": 1.0, "build": 3.0},
        findings=(FINDING,) if failed else (),
        layers=(ImageLayer("base", 80, "debian:12"), ImageLayer(compiler, 20, compiler)),
        reproduce=f"envgen shell {name} --failed" if failed else "",
    )


def run_of(*results, rejected=()):
    expected = {each.name: each.toolchain for each in results}
    return Run(expected=expected, results=results, rejected=rejected)


def product(fails, **axes):
    """A run of every combination, in which those that `fails` picks have failed."""
    toolchains = [dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values())]
    return run_of(*(result("failed" if fails(each) else "passed", **each) for each in toolchains))
