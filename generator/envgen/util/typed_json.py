"""Dataclasses as JSON. The reader's annotations say what is made, and the data never does."""

import dataclasses
import functools
import json
import types
import typing
from collections.abc import Callable, Collection, Mapping
from pathlib import PurePath
from typing import Any, Literal, TypeVar

T = TypeVar("T")
_Loader = Callable[[Any], Any]


def dumps(value: object) -> bytes:
    return json.dumps(value, default=_plain, separators=(",", ":")).encode()


def load(kind: type[T], data: object) -> T:
    """Make a value from what `json.loads` gave. Raises ValueError if that has another shape."""
    try:
        value: T = _loader(kind)(data)
    except (TypeError, KeyError) as error:  # a field is missing or unknown
        raise ValueError(repr(error)) from None
    return value


def load_fields(kind: type, data: object) -> dict[str, Any]:
    """Make some of a dataclass's fields, for a caller that has the others."""
    loaders = _field_loaders(kind)
    return {name: loaders[name](value) for name, value in _checked(dict, data).items()}


def _plain(value: Any) -> object:
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, set | frozenset):
        return list(value)
    return {name: getattr(value, name) for name in _field_names(value.__class__)}


@functools.cache
def _field_names(kind: type) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


@functools.cache
def _field_loaders(kind: type) -> dict[str, _Loader]:
    hints = typing.get_type_hints(kind)
    return {name: _loader(hints[name]) for name in _field_names(kind)}


def _loader(kind: Any) -> _Loader:
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return lambda data: data
    if origin is Literal:
        return functools.partial(_one_of, inner)
    if origin in (types.UnionType, typing.Union):
        (present,) = (_loader(each) for each in inner if each is not types.NoneType)
        return lambda data: None if data is None else present(data)
    if origin:
        return _collection_loader(origin, inner)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return lambda data: kind(**load_fields(kind, data))
    if issubclass(kind, PurePath):
        return lambda data: kind(_checked(str, data))
    return functools.partial(_checked, (int, float) if kind is float else kind)


def _collection_loader(origin: Any, inner: tuple[Any, ...]) -> _Loader:
    loaders = [_loader(each) for each in inner if each is not ...]
    if issubclass(origin, Mapping):
        key, value = loaders
        return lambda data: {key(k): value(v) for k, v in _checked(dict, data).items()}
    if origin is tuple and ... not in inner:
        return lambda data: tuple(
            load(each) for load, each in zip(loaders, _checked((list, tuple), data), strict=True)
        )
    assert issubclass(origin, Collection)
    make = origin if origin in (list, set, frozenset) else tuple
    return lambda data: make(map(loaders[0], _checked((list, tuple), data)))


def _checked(kind: type | tuple[type, ...], data: object) -> Any:
    if not isinstance(data, kind):
        raise ValueError(f"a value of type {type(data).__name__} is out of place")
    return data


def _one_of(choices: tuple[object, ...], data: object) -> object:
    if data not in choices:
        raise ValueError(f"expected one of {choices}")
    return data
