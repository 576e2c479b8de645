"""The manual's links lead somewhere, and the code that CONTRIBUTING.md names exists."""

import ast
import re

import pytest

from support import ROOT

PACKAGE = ROOT / "generator/envgen"
CONTRIBUTING = ROOT / "CONTRIBUTING.md"
PAGES = sorted([ROOT / "README.md", CONTRIBUTING, *ROOT.glob("docs/**/*.md")])


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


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


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {path for path, _ in links(index)}
    assert [page for page in ROOT.glob("docs/**/*.md") if page not in {index, *listed}] == []


def test_contributing_names_only_files_and_functions_that_exist():
    spans = re.findall(r"`([^`]+)`", prose(CONTRIBUTING))
    path = r"(\w[\w.-]*/[\w./-]*|\w+\.(py|txt))(:[\w.]+)?"
    placeholder = r"\b(NAME|N)\b"
    named = [s for s in spans if re.fullmatch(path, s) and not re.search(placeholder, s)]
    assert "runner/verdict.py:decide" in named
    assert [reference for reference in named if not exists(reference)] == []


def test_contributing_names_only_make_targets_that_exist():
    targets = re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text())
    assert set(re.findall(r"`make ([\w-]+)`", prose(CONTRIBUTING))) <= set(targets)
