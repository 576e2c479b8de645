"""The schema, and every matrix that the repository holds or shows."""

import re
import textwrap

import jsonschema
import pytest
import yaml

from envgen import catalog, matrix
from envgen.matrix.keys import file_validator
from envgen.matrix.schema import json_schema
from support import ROOT

SCHEMA = json_schema(catalog.load())
FILES = sorted([*ROOT.glob("matrices/*.yaml"), *ROOT.glob("examples/**/envgen.yaml")])


def blocks(page):
    found = re.findall(r"^ *```ya?ml\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S)
    return [textwrap.dedent(block) for block in found]


SHOWN = [
    pytest.param(page, block, id=f"{page.name}-{number}")
    for page in sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
    for number, block in enumerate(blocks(page), 1)
    if re.search(r"^(matrix|extends):", block, re.M)
]


def test_the_schema_is_one():
    jsonschema.Draft7Validator.check_schema(SCHEMA)


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(ROOT)))
def test_shipped_matrices_and_examples_load_and_fit_the_schema(path):
    assert matrix.load(path, platform="linux/amd64").environments
    jsonschema.validate(yaml.safe_load(path.read_bytes()), SCHEMA)


@pytest.mark.parametrize(("page", "block"), SHOWN)
def test_matrices_in_the_docs_load_and_fit_the_schema(load, write, page, block):
    """A block that starts with a comment naming a file stands for that file on its page."""
    folder = write(block).parent
    for other in blocks(page):
        if named := re.match(r"# *([\w/-]+\.ya?ml)\b", other):
            (folder / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / named[1]).write_text(other, "utf-8")
    assert load(block).environments
    jsonschema.validate(yaml.safe_load(block), SCHEMA)


@pytest.mark.parametrize(
    "text",
    [
        "name: x",
        "matrix: {complier: gcc-12}",
        "{matrix: {}, projcet: {}}",
        "{matrix: {}, project: {options: {a: b}}}",
        "{matrix: {}, variants: {mode: {asan: {packages: {npm: []}}}}}",
        "{matrix: {}, overrides: [{env: {A: 1}}]}",
        "{matrix: {}, include: [{name: a b}]}",
    ],
)
def test_the_schema_and_the_reader_refuse_the_same_mistakes(errors, text):
    assert errors(text)
    assert not jsonschema.Draft7Validator(SCHEMA).is_valid(yaml.safe_load(text))


def test_the_schema_and_the_reader_accept_a_file_with_only_include(load):
    text = "include: [{name: one, compiler: gcc-12}]"
    assert load(text).environments
    jsonschema.validate(yaml.safe_load(text), SCHEMA)


def test_the_reference_names_every_key():
    page = (ROOT / "docs/matrix.md").read_text("utf-8")
    keys = file_validator(catalog.load(), {}).keys
    every = [*keys, *keys["project"][0].keys, *keys["repositories"][0].item.keys]
    assert [key for key in every if f"`{key}`" not in page] == []
