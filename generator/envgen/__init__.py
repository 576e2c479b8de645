"""Build and test a project across a matrix of locked toolchains.

These names are the whole public interface. Every submodule is private.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from envgen.api import Matrix, load
    from envgen.errors import EnvgenError, InputError
    from envgen.model import Image, Result
    from envgen.testing import ToolchainContainer as ToolchainContainer  # needs the extra `pytest`

__all__ = ["EnvgenError", "Image", "InputError", "Matrix", "Result", "load"]

_MODULES = {
    **dict.fromkeys(("Matrix", "load"), "api"),
    **dict.fromkeys(("EnvgenError", "InputError"), "errors"),
    **dict.fromkeys(("Image", "Result"), "model"),
    "ToolchainContainer": "testing",
}

if not TYPE_CHECKING:  # or a misspelt name would pass a type checker

    def __getattr__(name: str) -> object:
        """Import late, since every command and every pytest run imports this module."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
