"""Reads a Python package's pyproject.toml, setup.cfg and setup.py, as setuptools would. Runs none.

The same reader serves a checkout and an archive, since it asks a callback for each file's text.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from envgen import limits
from envgen.formats import MalformedFile, python_code, requirements
from envgen.formats.ini import parse_ini
from envgen.formats.python_code import COMPUTED, SetupCall

BUILD_FILES: tuple[str, ...] = ("pyproject.toml", "setup.py", "setup.cfg")

_SETUP_KEYWORDS = {
    "name": "name",
    "version": "version",
    "dependencies": "install_requires",
    "optional-dependencies": "extras_require",
    "requires-python": "python_requires",
}
_DEFAULTS: Mapping[str, object] = {
    "dependencies": (),
    "optional-dependencies": {},
    "requires-python": "",
}
# tomllib's time and memory grow with the square of a dotted key's parts.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]++|\\.)*"|'[^'\n]*+')"""
_DEEP_KEY = rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{limits.TOML_KEY_PARTS}}}"
_MOST_FILES = 100  # that one `file` directive names


class PythonPackage:
    """A package's build files. Raises MalformedFile for one that is malformed."""

    def __init__(
        self, read: Callable[[str], str], where: str = "", module_roots: Sequence[str] = ("src",)
    ) -> None:
        """`read` gives a file's text, or nothing. `where` goes before a file's name in messages."""
        self._read, self.where, self._module_roots = read, where, module_roots
        self._texts: dict[str, str] = {}

    @property
    def files(self) -> tuple[str, ...]:
        """The files that have been read or looked for so far."""
        return tuple(self._texts)

    def text(self, name: str) -> str:
        if name not in self._texts:
            self._texts[name] = self._read(name)
        return self._texts[name]

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        import tomllib

        text, path = self.text("pyproject.toml"), f"{self.where}pyproject.toml"
        if re.search(_DEEP_KEY, text):
            raise MalformedFile(
                f"{path} has a key past the limit of {limits.TOML_KEY_PARTS} parts."
            )
        try:
            return tomllib.loads(text)
        except RecursionError:
            raise MalformedFile(f"{path} is nested too deeply.") from None
        except ValueError as error:
            raise MalformedFile(f"{path} is not valid TOML: {error!s:.300}") from error

    def table(self, *keys: str) -> dict[str, Any]:
        """Give a table of pyproject.toml, or an empty one."""
        table: object = self.pyproject
        for key in keys:
            table = table.get(key) if isinstance(table, dict) else None
        return table if isinstance(table, dict) else {}

    def field(self, key: str) -> Any:
        """Give a field of `[project]`, from wherever it is set, or COMPUTED if code decides it."""
        keyword, default = _SETUP_KEYWORDS[key], _DEFAULTS.get(key, COMPUTED)
        if "project" not in self.pyproject:
            is_setuptools = self.backend.startswith("setuptools")
            return self.setup_option(keyword, default) if is_setuptools else COMPUTED
        project = self.table("project")
        if key not in strings(project.get("dynamic")):
            return project.get(key, default)
        directive = self.table("tool", "setuptools", "dynamic", key)
        if key == "optional-dependencies" and directive:
            return {extra: self._directive(each) for extra, each in directive.items()}
        return self._directive(directive) if directive else self.setup_option(keyword, COMPUTED)

    def mentions(self, key: str) -> list[Any]:
        """List all that the files say of a field, even where something may overrule it.

        This is for a caller to whom a requirement too many does less harm than one too few.
        """
        values = [self.field(key)] if "project" in self.pyproject else []
        values += self.option_by_file(_SETUP_KEYWORDS[key]).values()
        return [value for value in values if value is not COMPUTED]

    @property
    def backend(self) -> str:
        return str(self.table("build-system").get("build-backend", "setuptools"))

    def build_requirements(self, default: Sequence[str]) -> list[str]:
        """List what a build needs. `default` stands for a pyproject.toml that does not say."""
        declared = strings(self.table("build-system").get("requires", default))
        for value in self.option_by_file("setup_requires").values():
            declared += requirement_list(value)
        return declared

    def setup_option(self, keyword: str, default: object = None) -> Any:
        """Give an argument of setup(), or else the same option of setup.cfg."""
        if keyword in self._setup_call.arguments:
            return self._setup_call.arguments[keyword]
        in_cfg = self._cfg_option(keyword)
        if in_cfg is not None:
            return in_cfg
        return COMPUTED if self._setup_call.has_others else default

    def names_option(self, keyword: str) -> bool:
        """Tell whether setup.py or setup.cfg sets an option, to whatever value."""
        return keyword in self._setup_call.arguments or self._cfg_option(keyword) is not None

    def option_by_file(self, keyword: str) -> dict[str, Any]:
        """Give what setup.cfg says of an option, and what setup.py seems to. Either may be None."""
        call = self._setup_call
        in_script = call.arguments.get(keyword, COMPUTED)
        if in_script is COMPUTED:
            in_script = call.guesses.get(keyword)
        return {"setup.cfg": self._cfg_option(keyword), "setup.py": in_script}

    def _cfg_option(self, keyword: str) -> Any:
        config = self._setup_cfg
        if keyword == "extras_require" and "options.extras_require" in config:
            extras = config["options.extras_require"]
            return {extra: self._cfg_value(text) for extra, text in extras.items()}
        for section in ("options", "metadata"):
            if keyword in config.get(section, ()):
                return self._cfg_value(config[section][keyword])
        return None

    def attribute(self, dotted: str) -> object:
        """Give the value of `module.NAME`, if the module assigns it a literal."""
        module, _, name = dotted.strip().rpartition(".")
        path = module.replace(".", "/")
        for root in ("", *(f"{each}/" for each in self._module_roots)):
            if text := self.text(f"{root}{path}.py") or self.text(f"{root}{path}/__init__.py"):
                return python_code.constants(text).get(name, COMPUTED)
        return COMPUTED

    @cached_property
    def _setup_call(self) -> SetupCall:
        return python_code.setup_call(self.text("setup.py"))

    @cached_property
    def _setup_cfg(self) -> Mapping[str, Mapping[str, str]]:
        return parse_ini(self.text("setup.cfg"), f"{self.where}setup.cfg")

    def _cfg_value(self, text: str) -> object:
        if text.startswith("attr:"):
            return self.attribute(text.removeprefix("attr:"))
        if text.startswith("file:"):
            return self._joined(requirements.uncommented(text.removeprefix("file:")).split(","))
        return text

    def _directive(self, directive: object) -> object:
        """Follow an entry of `[tool.setuptools.dynamic]`."""
        if isinstance(directive, dict) and "file" in directive:
            names = directive["file"]
            return self._joined([names] if isinstance(names, str) else strings(names))
        if isinstance(directive, dict) and "attr" in directive:
            return self.attribute(str(directive["attr"]))
        return COMPUTED

    def _joined(self, names: Sequence[str]) -> str:
        distinct = list(dict.fromkeys(name.strip() for name in names))
        return "\n".join(map(self.text, distinct[:_MOST_FILES])).strip()


def strings(value: object) -> list[str]:
    """Give the strings of a list, and nothing for any other value."""
    items = value if isinstance(value, list | tuple) else ()
    return [item for item in items if isinstance(item, str)]


def requirement_list(value: object) -> list[str]:
    """Give the requirements of a field, which is a list or else a text with one on each line.

    pip's options are left out, since no build backend takes them.
    """
    if isinstance(value, str):
        lines = [line for _, line in requirements.logical_lines(value)]
    else:
        lines = [requirements.uncommented(each).strip() for each in strings(value)]
    return [line for line in lines if line and not line.startswith("-")]
