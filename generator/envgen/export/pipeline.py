"""What the CI exports share: the commands of a sharded run, and their templates."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import yaml

from envgen.consent import Consent, Grant, as_variable
from envgen.errors import InputError
from envgen.lockfile.request import LockRequest
from envgen.matrix.asks import asked_by
from envgen.model import Selection, Use
from envgen.util.files import digest

_MAX_SHARDS = 4
_UNSET = "Set the CI variable ENVGEN_INSTALL to the path or git URL that pip installs envgen from"


@dataclass(frozen=True, kw_only=True)
class Pipeline:
    directory: Path  # where the commands run, from the repository's root
    matrix: Path  # from `directory`
    arguments: tuple[str, ...]  # those that select the environments
    shards: int
    durations: Path | None
    install: str | None
    checkout: Path
    grants: frozenset[Grant]

    @property
    def allowed(self) -> str:
        """The value of ENVGEN_ALLOW."""
        return as_variable(self.grants, self.checkout)

    @property
    def lock(self) -> str:
        return os.path.normpath(self.directory / self.matrix.with_suffix(".lock"))

    @property
    def results(self) -> str:
        return os.path.normpath(self.directory / self.matrix.with_name(".envgen"))

    @property
    def selection_id(self) -> str:
        """Tells the caches of one repository's pipelines apart."""
        return digest(str(self.directory), self.arguments)[:8]

    def render(self, template: str, escape: Callable[[str], str] = str, **values: object) -> str:
        """Render a pipeline's template.

        The template's filter `text` quotes for YAML what `escape` has made plain text.
        """
        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
            undefined=jinja2.StrictUndefined,
            variable_start_string="<<",
            variable_end_string=">>",
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        templates.filters |= {"word": lambda value: shlex.quote(str(value)), "scalar": _scalar}
        templates.filters["text"] = lambda value: _scalar(escape(str(value)))
        source = shlex.quote(self.install) if self.install else f'"${{ENVGEN_INSTALL:?{_UNSET}}}"'
        test = ["envgen", "test", *self.arguments, "--locked", "--strict"]
        if self.durations:
            test += ["--durations", str(self.durations)]
        return templates.get_template(template).render(
            pipeline=self, install=f"pip install {source}", test=shlex.join(test), **values
        )


def plan(
    selections: Sequence[Selection],
    arguments: Sequence[str],
    *,
    shards: int | None,
    durations: Path | None,
    install: str | None,
) -> Pipeline:
    """By default there is a shard for each image, up to a few."""
    for matrix in (selection.matrix for selection in selections if selection.matrix.builtin):
        raise InputError(
            f"CI needs a committed lock, and the shipped matrix {matrix.name} has none.",
            f"Write `extends: {matrix.name}` in envgen.yaml, and run `envgen lock`.",
        )
    (selection,) = selections
    images = {LockRequest.of(environment.recipe).key for environment in selection.environments}
    return Pipeline(
        directory=Path.cwd().relative_to(repository_root()),
        matrix=committed(selection.matrix.path),
        arguments=tuple(arguments),
        shards=shards or min(len(images), _MAX_SHARDS),
        durations=durations and committed(durations),
        install=install and _requirement(install),
        checkout=selection.matrix.checkout,
        grants=_grants(selection),
    )


def _grants(selection: Selection) -> frozenset[Grant]:
    """Give what the matrix asks for, and what the user has allowed that no matrix file shows."""
    kept = Consent(selection.matrix.checkout).kept()
    unlisted = {grant for grant in kept if grant.kind in ("login", "address", "public")}
    return frozenset(asked_by(selection, Use.TESTS) | unlisted)


def repository_root() -> Path:
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if (each / ".git").exists()), here)


def committed(path: Path) -> Path:
    """Give a path from the current directory, which holds in any clone of the repository."""
    real = path.parent.resolve() / path.name
    if not real.is_relative_to(repository_root()):
        raise InputError(f"{path} is outside {repository_root()}, so CI would not have it.")
    return Path(os.path.relpath(real))


def _requirement(text: str) -> str:
    """Give envgen's pip requirement. A bare name would be sought on PyPI, where envgen is not."""
    text = re.sub(r"^(git@[\w.-]+):", r"ssh://\1/", text.strip())
    if re.search(r"https?://[^/]*@|://[^/]*:[^/]*@", text):
        raise InputError(
            "--install holds a credential, which would be committed.",
            "Leave the option out, and put the address in a secret of the CI that is named "
            "ENVGEN_INSTALL.",
        )
    if "://" in text:
        is_archive = re.search(r"\.(whl|tar\.gz|zip)(#.*)?$", text)
        return text if is_archive or "git+" in text else f"git+{text}"
    if not Path(text).exists():
        raise InputError(f"--install {text}: there is no such path.", "Give a path or a git URL.")
    path = committed(Path(text).resolve())
    return str(path) if path.parts[:1] in ((), ("..",)) else f"./{path}"


def _scalar(text: str) -> str:
    """Quote a value as one line of YAML."""
    style = None if text.isprintable() else '"'
    return yaml.safe_dump(text, default_style=style, width=2**30).partition("\n")[0]
