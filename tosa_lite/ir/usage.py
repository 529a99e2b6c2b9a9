"""Checks on the arguments of the public API. Each raises `UsageError`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tosa_lite.ir.diagnostics import UsageError


def misuse(name: str, wanted: str, given: object) -> UsageError:
    found = f"the class {given.__name__}" if isinstance(given, type) else type(given).__name__
    return UsageError(f"{name} must be {wanted}, not {'None' if given is None else found}")


def expect(name: str, given: object, kind: Any, wanted: str) -> None:
    """`kind` is what `isinstance` takes, and `wanted` says it in words."""
    if not isinstance(given, kind):
        raise misuse(name, wanted, given)


def expect_list(name: str, given: Any, fits: Callable[[Any], bool], wanted: str) -> list[Any]:
    """The members of an iterable, each of which `fits`. `wanted` describes one of them."""
    if not isinstance(given, Iterable) or isinstance(given, str | bytes | Mapping):
        raise misuse(name, "a list", given)
    members = list(given)
    for member in members:
        if not fits(member):
            raise misuse(f"each of {name}", wanted, member)
    return members


def instance_of(kind: Any) -> Callable[[Any], bool]:
    return lambda given: isinstance(given, kind)


def subclass_of(kind: type) -> Callable[[Any], bool]:
    return lambda given: isinstance(given, type) and issubclass(given, kind)
