"""Finds the options under which a Meson project would run more tests."""

import shlex
from collections.abc import Iterator

from envgen.buildsystems.meson.introspection import switches, test_commands
from envgen.buildsystems.names import builds_docs, is_unusual, offers_tests, switches_tests
from envgen.buildsystems.suggestions import BuiltTree, Suggestion, suggest_options
from envgen.layout import STATE

_MOST_TRIALS = 6


def ways_to_tests(tree: BuiltTree) -> Iterator[Suggestion]:
    plain, likely, others = [], [], []
    for switch in switches(tree):
        wanted = switches_tests(switch.name)
        if wanted is not None:
            plain += [switch.flipped()] if wanted != switch.is_on else []
        elif not switch.is_on and offers_tests(switch.name, switch.description):
            likely.append(switch.flipped())
        elif not (switch.is_on or is_unusual(switch.name) or builds_docs(switch.name)):
            others.append(switch.flipped())
    if plain:
        yield suggest_options(plain, is_test_switch=True)
    if tree.has_run_tests or test_commands(tree):  # then any option would seem to bring tests
        return
    for option in likely:
        yield suggest_options([option], is_test_switch=False)
    for option in [] if plain or likely else others[:_MOST_TRIALS]:
        if _declares_tests(tree, option):
            yield suggest_options([option], is_test_switch=False)


def _declares_tests(tree: BuiltTree, option: str) -> bool:
    """Set the project up aside with one more option, and ask for its tests."""
    aside, options = f"{STATE}/traced", shlex.join([*tree.project.options, option])
    setup = f"rm -rf {aside}; meson setup --wrap-mode=nodownload {aside} {options} &>/dev/null"
    return bool(tree.ask_json(f"{setup} && meson introspect --tests {aside}"))
