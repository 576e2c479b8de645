"""The pytest plugin. Every pytest run loads it, so it imports nothing until a test needs it."""

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from envgen.api import Matrix
    from envgen.testing import ToolchainContainer

_MATRICES = pytest.StashKey[dict[tuple[str, ...], "Matrix"]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("envgen")
    many = {"action": "append", "default": []}
    group.addoption("--envgen", metavar="NAME", help="An environment, glob or matrix.", **many)
    group.addoption("--envgen-where", metavar="AXIS=VALUE", help="Keep what matches.", **many)
    group.addoption("--envgen-file", metavar="FILE", help="The matrix file, in place of rootdir's.")
    group.addoption("--envgen-locked", action="store_true", help="Refuse a missing or stale lock.")
    group.addoption("--envgen-offline", action="store_true", help="Touch no network.")
    parser.addini("envgen_file", "The matrix file, from rootdir.", default="")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "envgen(*conditions): run only in environments that match, such as 'cuda=any'"
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    # A project's own fixture named `toolchain` does not ask for this one, and is left alone.
    if _envgen_environment.__name__ not in metafunc.fixturenames:
        return
    from envgen.errors import EnvgenError

    try:
        names = list(_matrix(metafunc.config).environments)
        for mark in metafunc.definition.iter_markers("envgen"):
            matching = _matching(metafunc.config, mark.args)
            names = [name for name in names if name in matching]
    except EnvgenError as error:
        raise pytest.Collector.CollectError(f"envgen: {error}") from None
    metafunc.parametrize("_envgen_environment", names, indirect=True, scope="session")


@pytest.fixture(scope="session")
def _envgen_environment(request: pytest.FixtureRequest) -> str:
    if not hasattr(request, "param"):
        pytest.fail("Name `toolchain` as an argument, so that it runs for each environment.", False)
    return str(request.param)


@pytest.fixture(scope="session")
def toolchain(
    _envgen_environment: str, pytestconfig: pytest.Config
) -> Iterator["ToolchainContainer"]:
    """Give a started container of each environment in turn, with a copy of the source."""
    from contextlib import ExitStack
    from importlib.util import find_spec

    from envgen.errors import EnvgenError

    if not find_spec("testcontainers"):
        pytest.fail("`toolchain` needs testcontainers. Install envgen's extra `pytest`.", False)
    from envgen.testing import started

    with ExitStack() as stack:
        try:
            job, engine = _matrix(pytestconfig)._prepare(_envgen_environment)
            container = stack.enter_context(started(job, engine))
        except EnvgenError as error:
            raise pytest.fail.Exception(f"envgen: {error}", pytrace=False) from None
        yield container


def _matrix(config: pytest.Config, where: Sequence[str] = ()) -> "Matrix":
    """Load the selected environments, or those of them all that match `where`."""
    from contextlib import chdir

    from envgen.api import load

    loaded, option = config.stash.setdefault(_MATRICES, {}), config.option
    if (key := tuple(where or option.envgen_where)) not in loaded:
        given = option.envgen_file and config.invocation_params.dir / option.envgen_file
        with chdir(config.rootpath):
            loaded[key] = load(
                given or config.getini("envgen_file") or None,
                names=option.envgen,
                where=key,
                locked=option.envgen_locked,
                offline=option.envgen_offline,
            )
    return loaded[key]


def _matching(config: pytest.Config, where: Sequence[str]) -> Collection[str]:
    from envgen.errors import NothingSelected

    try:
        return _matrix(config, where).environments
    except NothingSelected:
        return ()
