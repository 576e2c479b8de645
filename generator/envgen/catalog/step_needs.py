"""Gathers what the chosen components declare under `steps`, and the variables that follow."""

from collections.abc import Iterator, Sequence

from envgen.catalog import flags
from envgen.catalog.definitions import StepKeys
from envgen.catalog.facts import Facts, evaluate, fill
from envgen.catalog.parts import with_local_facts
from envgen.catalog.providers import Choice
from envgen.project import StepNeeds

FLAG_FACTS = {"envgen.cflags": "CFLAGS", "envgen.cxxflags": "CXXFLAGS", "envgen.ldflags": "LDFLAGS"}
"""Under `steps`, these facts give the flags of all the axes together."""


def gather(choices: Sequence[Choice], facts: Facts) -> tuple[StepNeeds, dict[str, str]]:
    """Give what the steps need, and their environment variables."""
    declared = [fill(keys.flags, own) for keys, own in _holding(choices, facts, {}) if keys.flags]
    all_flags = " ".join(declared)
    env = flags.variables(facts, all_flags)
    flag_facts = {fact: env.get(variable, "") for fact, variable in FLAG_FACTS.items()}
    holding = list(_holding(choices, facts, flag_facts))
    options, wheel_tag = [], ""
    for keys, own in holding:
        env |= {name: fill(value, own) for name, value in keys.env.items()}
        for name, items in keys.colon_lists.items():
            env[name] = ":".join(fill(" ".join(items), own).split())
        for system, listed in keys.options.items():
            options += [(system, fill(option.strip(), own)) for option in listed]
        wheel_tag = fill(keys.wheel_tag, own) or wheel_tag
    needs = StepNeeds(
        flags=all_flags,
        options=tuple(options),
        fixed_addresses=any(keys.fixed_addresses for keys, _ in holding),
        sanitizer=any(keys.sanitizer for keys, _ in holding),
        wheel_tag=wheel_tag,
    )
    return needs, env


def _holding(
    choices: Sequence[Choice], facts: Facts, flag_facts: Facts
) -> Iterator[tuple[StepKeys, Facts]]:
    """Give each `steps` whose condition holds, with the facts for its placeholders."""
    for choice in choices:
        if not choice.component.step_keys:
            continue
        own = with_local_facts(choice, facts)
        for_conditions = own | {
            fact: "any" if text else "none" for fact, text in flag_facts.items()
        }
        for fragment in choice.provider.fragments + choice.component.fragments:
            if fragment.steps and evaluate(fragment.when, for_conditions):
                yield fragment.steps, {**own, **flag_facts}
