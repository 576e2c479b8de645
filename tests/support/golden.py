"""Environments as the golden files describe them: by packages and settings, never by image tags."""

import dataclasses

from envgen.lockfile.recipes import public
from envgen.util.files import digest


def filled(value):
    """Give plain data with no empty field, so that a field that comes later changes nothing."""
    if dataclasses.is_dataclass(value):
        return {name: filled(each) for name, each in vars(value).items() if each}
    if isinstance(value, dict):
        return {name: filled(each) for name, each in value.items()}
    return [filled(each) for each in value] if isinstance(value, tuple) else value


def as_released(needs):
    """Give what the steps need in the fields that the release had for it."""
    output = {
        "triple": "".join(needs.options_for("autotools")).removeprefix("--host="),
        "emulated": bool(needs.options_for("cmake")),
        "sanitizer_flags": needs.sanitizer_flags,
        "manylinux": needs.wheel_tag,
    }
    return {name: value for name, value in output.items() if value}


def hash_of(toolchain, recipe, env, step_needs):
    fields = public(filled(recipe))
    fields["lock_rules"] = [rule.versions for rule in recipe.lock_rules if not rule.warns]
    for part in fields["parts"]:
        del part["comments"]  # no release had them, and they change no image
        if "source" in part:
            part["source"]["url"] = part["source"]["url"].rpartition("/")[2]
    return digest(dict(toolchain), fields, dict(env), as_released(step_needs))[:12]


def hash_of_environment(each):
    return hash_of(each.toolchain, each.recipe, each.env, each.project.step_needs)


def hash_of_matrix(loaded):
    environments = [(each.name, hash_of_environment(each)) for each in loaded.environments]
    return digest(environments, [each.name for each in loaded.rejected])[:12]


def described(selection, locked):
    found = {each.name: "rejected" for each in selection.rejected}
    for each in selection.environments:
        entry = locked.solved(each)
        found[each.name] = {
            "recipe": hash_of_environment(each),
            "files": locked.lock.id_of(entry),
            "env": dict(each.env),
            "packages": " ".join(sorted({file.name for file in entry.files()})),
        }
    return found
