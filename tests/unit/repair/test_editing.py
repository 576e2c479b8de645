"""Editing YAML in the forms in which people write it."""

import pytest
import yaml

from envgen.config.editing import Uneditable, append, assign, remove, scalar

APT = ("packages", "apt")
FORMS = {
    "absent": "matrix: {}",
    "null": "packages:  # none yet\nmatrix: {}\n",
    "a null list": "packages:\n  apt: ~ # none yet\nmatrix: {}\n",
    "empty": "packages: {}\n",
    "a block": "packages:\n    apt:\n    - a  # why\n    # - b\n    pip: [c]\n",
    "brackets": "packages: {apt: [a]}  # why\n",
    "a comma at the end": "packages:\n  apt: [\n    a,  # why\n  ]\n",
    "one item alone": "packages:\n  apt: a  # why\n",
    "another key": "packages:\n  pip:\n    - b\n\n# The end\n",
    "after a block of text": "project:\n  test: |\n    make\n    # check\n\n",
    "JSON": '{"name": "é", "packages": {"pip": ["b"]}}',
    "a document's marks": "---\nmatrix: {}\n...\n",
    "an anchor that nothing uses": "packages: &all\n  apt: [a]\n",
}


def load(text):
    return yaml.load(text, Loader=yaml.BaseLoader)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize("form", FORMS)
def test_an_item_is_added_and_all_else_is_kept(form, saved):
    text = saved(FORMS[form])
    edited = append(text, APT, "new", "since\nit is missing")

    expected = load(text)
    packages = expected.get("packages") or {}
    old = packages.get("apt", [])
    old = [old] if isinstance(old, str) else old
    expected["packages"] = packages | {"apt": [each for each in old if each != "~"] + ["new"]}
    after = load(edited)
    if form == "after a block of text":
        assert after["project"]["test"].rstrip() == expected.pop("project")["test"].rstrip()
        del after["project"]
    assert after == expected
    (line,) = (each for each in edited.splitlines() if "new" in each)
    assert line.endswith("# since it is missing")
    for comment in (each.partition("#")[2] for each in text.splitlines()):
        assert comment in edited
    assert edited.startswith("\ufeff") == text.startswith("\ufeff")
    if "\r\n" in text:
        assert "\n" not in edited.replace("\r\n", "")


def test_a_block_keeps_the_files_indentation():
    text = "matrix:\n    cuda: 12.4\n"
    assert append(text, APT, "a") == text + "packages:\n    apt:\n        - a\n"
    assert assign(text, ("matrix", "base"), "debian:11") == text + "    base: debian:11\n"


def test_a_value_is_replaced():
    text = "project:\n  options:\n    - -DA=1  # why\n    - -DB=2\n  build_dir: out  # mine\n"
    assert load(assign(text, ("project", "options"), [])) == {
        "project": {"options": [], "build_dir": "out"}
    }
    assert assign(text, ("project", "build-dir"), "b") == text.replace("out", "b")


def test_keys_go_below_a_new_item():
    text = append("overrides:\n- when: {a: b}\n", ("overrides",), {"when": {"c": ["d", "e"]}})
    assert load(append(text, ("overrides", -1, *APT), "f"))["overrides"] == [
        {"when": {"a": "b"}},
        {"when": {"c": ["d", "e"]}, "packages": {"apt": ["f"]}},
    ]


@pytest.mark.parametrize(
    "text",
    [
        "x-all: &all [a]\npackages: {apt: *all}",
        "packages: &all {apt: [a]}\ninclude: [{packages: *all}]",
        "x-all: &all {apt: [a]}\npackages: {<<: *all}",
    ],
)
def test_what_is_shared_is_not_edited(text):
    with pytest.raises(Uneditable):
        append(text, APT, "b")


@pytest.mark.parametrize(
    "text", ["-DA=a, b", "a: b", "#", "no", "*x", "é\n", "3.10", "numpy<2", ""]
)
def test_text_stays_text(text):
    assert load(f"a: [{scalar(text)}]\nb: {scalar(text)}") == {"a": [text], "b": text}


@pytest.mark.parametrize(
    ("keys", "item", "left", "comment"),
    [
        (APT, "a", "packages:\n  apt:\n    - b\n  pip:\n    - c # last\nenv:\n  A: 1\n", "why"),
        (APT, None, "packages:\n  pip:\n    - c # last\nenv:\n  A: 1\n", "why"),
        (
            ("packages", "pip"),
            "c",
            "packages:\n  apt:\n    - a  # why\n    - b\nenv:\n  A: 1\n",
            "last",
        ),
        (
            ("env", "A"),
            None,
            "packages:\n  apt:\n    - a  # why\n    - b\n  pip:\n    - c # last\n",
            "",
        ),
    ],
)
def test_a_removal_takes_the_keys_that_it_empties(keys, item, left, comment):
    text = "packages:\n  apt:\n    - a  # why\n    - b\n  pip:\n    - c # last\nenv:\n  A: 1\n"
    assert remove(text, keys, item) == (left, comment)


def test_nothing_is_removed_from_between_brackets():
    with pytest.raises(Uneditable):
        remove("matrix: {}\npackages: {apt: [a, b]}\n", APT, "a")
