"""CUDA's libraries, which a matrix asks for by name beside the compiler."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from envgen.catalog.facts import Facts, fill
from envgen.catalog.keys import string, strings
from envgen.catalog.reader import read_data
from envgen.config.validators import MapOf, Record
from envgen.errors import InputError
from envgen.model import Packages
from envgen.util.patterns import matches
from envgen.util.text import suggestion


@cache
def _libraries() -> Mapping[str, Mapping[str, Any]]:
    """Read each library's check, and its packages by provider and by a pattern of CUDA versions."""
    packages = MapOf(string(), strings())
    keys = {"check": string(), "program": string(), "stub": string(), "with": strings()}
    keys |= {"conda": packages, "nvidia": packages}
    library = Record({key: (validator, "") for key, validator in keys.items()})
    return dict(read_data("cuda_libs.yaml", MapOf(string(), library)))


def known() -> tuple[str, ...]:
    return tuple(_libraries())


def normalize(text: str) -> str:
    name = text.strip().lower().removeprefix("lib").removesuffix("-dev")
    if name == "cudnn":
        raise InputError("cuDNN has versions of its own.", "Write `cudnn: any` under `matrix`.")
    name = {"nvtoolsext": "nvtx", "thrust": "cccl", "cub": "cccl"}.get(name, name)
    if name not in _libraries():
        raise InputError(f"cuda_libs has no library {text!r}.", suggestion(name, known()))
    return name


def additions(names: Iterable[str], facts: Facts) -> tuple[Packages, str]:
    """The packages that add these libraries to the chosen CUDA, and the lines that check them."""
    provider, version = facts["cuda.provider"], facts["cuda"]
    release = {"release": "-".join(version.split(".")[:2])}
    packages: list[str] = []
    check = ""
    for name in dict.fromkeys(_with_needs(names)):
        library = _libraries()[name]
        offers = library.get(provider, {})  # Debian's one package has them all.
        packages += next((p for versions, p in offers.items() if matches(versions, version)), ())
        if "program" in library:
            check += f"{library['program']} --version\n"
        else:
            check += f"check_library {library['check']}\n"
    filled = tuple(dict.fromkeys(fill(package, release) for package in packages))
    return Packages(conda=filled) if provider == "conda" else Packages(apt=filled), check


def stub_links(names: Iterable[str], facts: Facts) -> tuple[str, ...]:
    """Give the commands after which a program that links these libraries starts with no driver."""
    if facts["driver"] != "stub" or facts["cuda.provider"] == "apt":  # which has the real ones
        return ()
    stubs = filter(None, (_libraries()[name].get("stub") for name in names))
    return tuple(
        f"ln -s /usr/local/cuda/lib64/stubs/{stub} /usr/local/lib/cuda-stub/{stub}.1"
        for stub in stubs
    )


def _with_needs(names: Iterable[str]) -> Iterator[str]:
    for name in names:
        yield from _with_needs(_libraries()[name].get("with", ()))
        yield name
