"""A plain Dockerfile explains its parts, and those comments have no other effect."""

import json

import pytest

from envgen.errors import InputError
from envgen.image.dockerfile import unlocked
from support import ROOT, envgen, write_files
from support.locks import run_lock, use_lock

MATRIX = "components: [sdk.yaml]\nmatrix: {compiler: gcc-12, sdk: any}\n"


def component(text):
    case = {"when": {"base": "debian"}, "comment": text, "env": {"comment": "kept"}}
    apt = {"packages": ["hello"], "comment": text, "setup": "true", "cases": [case]}
    return json.dumps({"summary": text, "comment": text, "providers": {"apt": apt}})


def rendered(folder, text):
    write_files(folder, {"envgen.yaml": MATRIX, "sdk.yaml": component(text)})
    return envgen("render", cwd=folder).stdout


def instructions(dockerfile):
    return [line for line in dockerfile.split("\n") if not line.startswith("#")]


def comment_above(dockerfile, text):
    """Give the comment of the paragraph that holds a text, as one line."""
    (paragraph,) = (each for each in dockerfile.split("\n\n") if text in each)
    return " ".join(line[2:] for line in paragraph.splitlines() if line.startswith("# "))


def test_every_paragraph_of_the_shipped_dockerfiles_starts_with_a_comment():
    paths = list(ROOT.glob("images/*/*.Dockerfile"))
    paragraphs = [each for path in paths for each in path.read_text().split("\n\n")]
    assert paths and [each for each in paragraphs if not each.startswith("# ")] == []


def test_the_cuda_repository_and_both_driver_modes_are_explained():
    stub, nostub = (envgen("render", name).stdout for name in ("cuda10-stub", "cuda10-nostub"))
    assert "3bf863cc replaced 7fa2af80" in comment_above(stub, "ARG MIRROR_NVIDIA")
    assert "not through LD_LIBRARY_PATH" in comment_above(stub, "ln -sfn cuda-10.0")
    assert "has no driver" in comment_above(nostub, "ln -sfn cuda-10.0")
    assert "LD_LIBRARY_PATH" not in nostub


def test_a_replaced_repository_loses_the_comment_on_its_key(tmp_path):
    ours = f"{{name: nvidia, url: 'https://apt.example', key: k, fingerprint: {'A' * 40}}}"
    matrix = f"matrix: {{cuda: 12.4@nvidia}}\nrepositories: [{ours}]"
    text = envgen("render", cwd=write_files(tmp_path, {"envgen.yaml": matrix})).stdout
    assert "https://apt.example" in text and "3bf863cc" not in text


@pytest.mark.parametrize(
    "text", ["a\nRUN evil", "a\rRUN evil", "a \\\nRUN evil \\", "a\x1b[2J evil", "evil " * 90]
)
def test_a_users_text_stays_a_comment(tmp_path, text):
    dockerfile = rendered(tmp_path, text)
    assert "evil" in dockerfile and not {"\r", "\x1b"} & set(dockerfile)
    assert instructions(dockerfile) == instructions(rendered(tmp_path, "Harmless"))


def test_a_password_in_a_comment_is_masked(tmp_path):
    assert "s3cret" not in rendered(tmp_path, "See https://ci:s3cret@docs.example/sdk")


def test_a_lock_keeps_the_comments_and_an_edit_to_them_leaves_it_current(tmp_path):
    folder = write_files(tmp_path / "app", {"envgen.yaml": MATRIX, "sdk.yaml": component("Old")})
    run_lock(folder)
    before = (folder / "envgen.lock").read_text()
    write_files(folder, {"sdk.yaml": component("New")})
    for locked in (True, False):
        selection, _ = use_lock(folder, locked=locked)
        assert "# sdk: Old" in unlocked(selection.environments[0])
    assert (folder / "envgen.lock").read_text() == before

    write_files(folder, {"sdk.yaml": component("New").replace("kept", "a variable's value")})
    with pytest.raises(InputError, match="the recipe has changed in sdk"):
        use_lock(folder)


def test_a_lock_with_other_comments_is_current_when_a_recipe_is_resolved_again(tmp_path):
    folder = write_files(tmp_path / "app", {"envgen.yaml": "matrix: {compiler: gcc-12}"})
    run_lock(folder)
    lock = folder / "envgen.lock"
    assert "The GNU C and" in lock.read_text()
    lock.write_text(lock.read_text().replace("The GNU C and", "An earlier release's"))
    write_files(folder, {"envgen.yaml": "matrix: {compiler: gcc-12, std: 17}"})
    selection, _ = use_lock(folder)
    assert "The GNU C and" in unlocked(selection.environments[0])
