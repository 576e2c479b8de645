"""The arguments that commands share."""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import click

from envgen.errors import InputError
from envgen.model import Use

F = TypeVar("F", bound=Callable[..., object])

file_option = click.option(
    "-f",
    "--file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The matrix file.  [default: ./envgen.yaml]",
)
where_option = click.option(
    "--where", multiple=True, metavar="AXIS=VALUE", help="Keep only the environments that match."
)
source_option = click.option(
    "--source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The project's directory, instead of project.source.",
)
system_option = click.option(
    "--system", metavar="NAME", help="The build system, instead of project.system."
)
build_target_option = click.option(
    "--build-target",
    "build_targets",
    multiple=True,
    metavar="TARGET",
    help="Build only this, instead of project.build_targets. May be repeated.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
locked_option = click.option("--locked", is_flag=True, help="Refuse a missing or stale lock.")
offline_option = click.option("--offline", is_flag=True, help="Touch no network.")


def _split_packages(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    if not given:
        return []
    from envgen.matrix.values import apt_package

    return [apt_package(name.strip()) for each in given for name in each.split(",")]


with_option = click.option(
    "--with",
    "packages",
    multiple=True,
    metavar="PACKAGE,...",
    callback=_split_packages,
    help="Add apt packages in a layer on top, which tests do not get.",
)


class Advising(click.Command):
    """Follows an unknown option or an extra argument with its epilog: the right form."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except (click.BadParameter, click.BadOptionUsage):
            raise
        except click.UsageError as error:
            raise click.UsageError(f"{error.format_message()}\n{self.epilog}", ctx) from None


class WithTrailing(Advising):
    """Gives what follows `--` to the parameter `trailing`, and not to the names."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:split])
        ctx.params["trailing"] = tuple(args[split + 1 :])
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- ARGUMENT...]"]


def complete_name(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    from envgen.matrix import names

    return [name for name in names(context.params.get("file")) if name.startswith(start)]


def query_options(
    use: Use, *, several: bool = True, source: bool = True, steps: bool = False
) -> Callable[[F], F]:
    """Add the NAME argument, -f, --where and --source. The command gets them as one `query`.

    `use` says what it needs consent for. With `steps` it also takes --system and --build-target.
    """

    def decorate(command: F) -> F:
        @functools.wraps(command)
        def with_query(file: Path | None, where: tuple[str, ...], **others: Any) -> object:
            from envgen.workflow import Query

            names = others.pop("names", None) or [*filter(None, [others.pop("name", None)])]
            query = Query(
                names=names,
                file=file,
                where=where,
                use=use,
                source=others.pop("source", None),
                system=others.pop("system", None),
                build_targets=[_build_target(each) for each in others.pop("build_targets", ())],
            )
            return command(query=query, **others)

        name = click.argument("name", required=False, shell_complete=complete_name)
        if several:
            name = click.argument(
                "names", nargs=-1, metavar="[NAME]...", shell_complete=complete_name
            )
        decorated = system_option(build_target_option(with_query)) if steps else with_query
        decorated = source_option(decorated) if source else decorated
        return cast(F, name(file_option(where_option(decorated))))

    return decorate


def _build_target(text: str) -> str:
    from envgen.matrix.values import build_target

    return build_target(text)


def duration(text: str) -> float:
    """Parse a duration such as 90s or 30m."""
    from envgen.matrix import values

    try:
        return values.duration(text)
    except InputError as error:
        raise ValueError(error) from None


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))
