"""Keeps `packages.conda` from adding a second copy of a component, which one of them would hide."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from envgen.catalog.definitions import Component
from envgen.model import Packages, Part, Toolchain


def with_one_copy(
    parts: Sequence[Part], components: Mapping[str, Component], toolchain: Toolchain
) -> tuple[tuple[Part, ...], list[str]]:
    """Give each such spec to its component's prefix, or drop it if the axis has decided.

    Also give a warning for each that was dropped.
    """
    by_name = {part.name: part for part in parts}
    warnings = []
    if toolchain.get("cmake", "none") not in ("none", "any"):  # pip's would do for `any`
        by_name["cmake"] = replace(by_name["cmake"], named=True)
    for name, part in list(by_name.items()):
        listed = by_name.get("packages")
        specs = components[name].among(listed.packages) if listed and name in components else ()
        if not listed or not specs or (part.provider, part.prefix) == ("conda", listed.prefix):
            continue  # one solver sees both
        others = tuple(spec for spec in listed.packages.conda if spec not in specs)
        by_name["packages"] = replace(listed, packages=replace(listed.packages, conda=others))
        if part.provider == "conda" and not part.version:
            packages = part.packages + Packages(conda=specs)
            by_name[name] = replace(part, packages=packages, named=name == "cmake")
        else:
            warnings.append(
                f"the matrix's {name} {part.version} takes the place of conda's {', '.join(specs)}"
            )
    return tuple(by_name.values()), warnings
