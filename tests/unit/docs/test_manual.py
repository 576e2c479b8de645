"""The manual stays short, its links lead somewhere, and what it names exists."""

import ast
import re
import tomllib

import click
import pytest

from envgen import cli, limits
from support import ROOT
from support.manual import FENCE, PAGES, shows

PACKAGE = ROOT / "generator/envgen"
CONTRIBUTING = ROOT / "CONTRIBUTING.md"
MAX_WORDS = 30_000


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    """List a page's headings as GitHub spells them in a link."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    """List the file and the anchor of each relative link."""
    found = []
    for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            found.append(((page.parent / path).resolve() if path else page, anchor))
    return found


def defines(body, dotted):
    name, _, member = dotted.partition(".")
    for node in body:
        assigned = [getattr(target, "id", None) for target in getattr(node, "targets", ())]
        if name == getattr(node, "name", None) or name in assigned:
            return not member or defines(node.body, member)
    return False


def exists(reference):
    """Find `PATH` or `PATH:NAME`, from the repository's root or from the package."""
    path, _, name = reference.partition(":")
    for file in (ROOT / path, PACKAGE / path):
        if file.exists():
            return not name or defines(ast.parse(file.read_bytes()).body, name)
    return False


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_anchor_resolves(page):
    assert [path for path, _ in links(page) if not path.exists()] == []
    assert [(path, to) for path, to in links(page) if to and to not in anchors(path)] == []


def test_the_readme_lists_every_page():
    index = ROOT / "README.md"
    listed = {path for path, _ in links(index)}
    assert [page for page in PAGES if page not in {index, *listed}] == []


def test_the_manual_stays_under_its_ceiling():
    """Words are counted as `wc -w` counts them, with code and tables."""
    assert sum(len(page.read_text("utf-8").split()) for page in PAGES) < MAX_WORDS


def test_every_example_is_in_the_index():
    listed = {path for path, _ in links(ROOT / "docs/concepts.md")}
    examples = [path.parent for path in ROOT.glob("examples/*/envgen.yaml")]
    assert examples and [each for each in examples if each not in listed] == []


def test_the_changelog_starts_with_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert re.findall(r"(?m)^## (.*)", prose(ROOT / "CHANGELOG.md"))[0] == version


def options_by_command(command=cli.envgen, name="envgen"):
    """Give the options of each command, by its words, as in `envgen export conda`."""
    context = click.Context(command)
    found = {name: {flag for each in command.get_params(context) for flag in each.opts}}
    if isinstance(command, click.Group):
        for word in command.list_commands(context):
            found |= options_by_command(command.get_command(context, word), f"{name} {word}")
    return found


def test_the_manual_names_every_command_and_option():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    words = set(re.findall(r"[\w-]+", manual))
    for name, options in options_by_command().items():
        assert name.split()[-1] in words
        assert {flag for flag in options if flag.startswith("--")} - words == set(), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_command_line_names_a_real_command_and_its_options(page):
    commands = options_by_command()
    lines = re.findall(r"`(envgen [a-z][^`]*)`", prose(page))
    for language, body in FENCE.findall(page.read_text("utf-8")):
        if language in ("sh", "console"):
            lines += re.findall(r"(?m)^(?:\$ )?(envgen [a-z].*)", body)
    for line in lines:
        words = re.split(r" (?:--|#|&&|\|) ", line)[0].split()
        name = " ".join(words[:3])
        name = name if name in commands else " ".join(words[:2])
        assert name in commands, line
        assert {word for word in words if word.startswith("-") and word != "-"} <= commands[name], (
            line
        )


def test_the_security_page_gives_every_limit():
    table = prose(ROOT / "docs/security.md").partition("## Limits")[2]
    figures = set(re.findall(r"\d[\d,]*\d(?: [MG]iB)?|\d [MG]iB", table))
    for name, value in vars(limits).items():
        if name.isupper() and name not in ("MIB", "GIB"):
            sizes = (f"{value / limits.MIB:g} MiB", f"{value / limits.GIB:g} GiB")
            assert figures & {f"{value:,}", *sizes}, name


def test_shown_output_may_differ_only_in_gaps_spacing_and_durations():
    shown = ["...", "app  passed  3.5s", "", "1 passed"]
    assert shows(shown, "app: build\napp passed 12.0s\n1 passed\n")
    assert not shows(shown, "app failed 3.5s\n1 passed\n")
    assert not shows(shown, "app passed 3.5s\n1 passed, 1 failed\n")
    assert not shows([], "warning\n")


def test_the_pages_for_contributors_name_only_files_and_functions_that_exist():
    spans = re.findall(r"`([^`]+)`", prose(CONTRIBUTING) + prose(ROOT / "docs/architecture.md"))
    path = r"(\w[\w.-]*/[\w./-]*|\w+\.(py|txt))(:[\w.]+)?"
    placeholder = r"\b(NAME|N)\b"
    named = [s for s in spans if re.fullmatch(path, s) and not re.search(placeholder, s)]
    assert "runner/verdict.py:decide" in named
    assert [reference for reference in named if not exists(reference)] == []


def test_contributing_names_only_make_targets_that_exist():
    targets = re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text())
    assert set(re.findall(r"`make ([a-z-]+)`", prose(CONTRIBUTING))) <= set(targets)


def test_the_clients_that_the_manual_lists_are_those_that_are_compared():
    text = " ".join(prose(ROOT / "docs/downloads.md").split())
    sentence = re.search(r"These clients are tested [^:]*: (.*?)\. ", text)[1]
    files = ("tests/integration/test_clients.py", "tests/heavy/downloads/test_more_clients.py")
    marks = re.findall(r"@client\((.*)\)", "".join((ROOT / each).read_text() for each in files))
    tested = {name for mark in marks for name in ast.literal_eval(f"[{mark}]")}
    assert set(re.split(r", | and ", sentence.replace("`", ""))) == tested
