"""Chooses the options and the variables of a build that mean the same in an entry."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from envgen.layout import PREFIX
from envgen.scaffold.ci import carrying, settings
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import Build, Job, is_known
from envgen.scaffold.ci.settings import name_and_value

_MOST_SETTINGS = 100  # options, or variables, of one build
_LISTS = ("ARGS", "FLAGS", "OPTIONS", "OPTS")  # the ends of the names of such variables
_FLAGS_OF_AXES = {"-stdlib=libc++": ("stdlib", "libc++"), "-m32": ("target", "i686")}
_SEARCHED = (PREFIX, f"{PREFIX}/bin", f"{PREFIX}/lib", f"{PREFIX}/lib64", f"{PREFIX}/lib/pkgconfig")


@dataclass(kw_only=True)
class Kept:
    """`moved` has a step's path for each directory of the job's dependencies."""

    job: Job
    build: Build
    moved: Mapping[str, str]
    files: Files
    options: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    axes: dict[str, str] = field(default_factory=dict)  # that stand for some flags
    left_out: list[str] = field(default_factory=list)  # by name
    unkept: list[str] = field(default_factory=list)  # the texts of those

    def add_options(self, options: Sequence[str]) -> None:
        for written in options[:_MOST_SETTINGS]:
            option = carrying.moved_option(written, self.build.command, self.moved)
            name, value = name_and_value(option)
            if carrying.is_envgens_own(option, self.moved) or ("=" in option and not value):
                continue
            if name.endswith(_LISTS) and value:
                option = option.removesuffix(value) + self._words(name, value)
            if kept := self._portable(name, option):
                self.options.append(kept)
            elif name.startswith("--with-") and is_known(name) and "/" in value:
                self.options.append(name)  # the library may be found in its usual place

    def add_variables(self) -> None:
        variables = settings.variables_that_count(self.build, self.files)
        for name, value in self.build.command.env.items():
            if carrying.relocated(value, self.moved) == value or not name.isidentifier():
                continue
            if name.endswith("PATH") and ":" in value:
                self._add_search_path(name, value)
            elif name not in ("CC", "CXX", "PATH"):
                variables[name] = value
        for name, written in variables.items():
            value = carrying.relocated(written, self.moved)
            if name.endswith(_LISTS):
                value = self._words(name, value)
            if re.search(r"\$(\(|(?!ORIGIN)[A-Z]{2})", value):  # which the job passes to a shell
                self.left_out.append(name)
            elif len(self.env) < _MOST_SETTINGS and (kept := self._portable(name, value)):
                self.env[name] = kept

    def _add_search_path(self, name: str, value: str) -> None:
        """Keep the dependencies' directories, but for those that steps search anyway."""
        directories = []
        for directory in carrying.relocated(value, self.moved).split(":"):
            is_new = directory not in _SEARCHED and directory not in directories
            if directory.startswith(PREFIX) and is_new and carrying.is_plain(directory):
                directories.append(directory)
        if directories:
            self.env[name] = ":".join([*directories, f"${name}"])

    def _words(self, name: str, value: str) -> str:
        """Keep what can be kept of some flags or arguments."""
        kept = []
        for word in re.findall(r"""(?:[^\s"']|"[^"]*+"|'[^']*+')++""", value[:5000]):
            if carrying.is_envgens_own(word, self.moved):
                continue
            is_definition = word.startswith("-D") and "=" in word
            label = name_and_value(word)[0] if is_definition else f"a part of {name}"
            if portable := self._portable(label, word):
                kept.append(portable)
            elif kept and kept[-1] in ("-I", "-L", "-isystem", "-include", "-ccbin", "-D"):
                kept.pop()
        return " ".join(kept)

    def _portable(self, name: str, text: str) -> str | None:
        """Give an option or a value without the flags that an axis sets, if it can be kept."""
        for flag, (axis, value) in _FLAGS_OF_AXES.items():
            if flag in re.split(r"\s|(?<=FLAGS)=", text):
                self.axes[axis] = value
                text = text.replace(flag, "")
        text = re.sub(r"(^|(?<==))s?ccache ", "", text.strip())
        kept = carrying.portable(name, text, self.job, self.files)
        if kept is None:
            self.left_out.append(name if is_known(name) else "options that it computes")
            self.unkept.append(text[:500])
            return None
        return None if kept.endswith("=") else kept
