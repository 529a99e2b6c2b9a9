"""Meanings that stand outside an op's class: ours for `arith` and `tensor`, and a caller's own."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

from xdsl.ir import Operation

from tosa_lite.ir.diagnostics import UsageError, name_of
from tosa_lite.ir.usage import expect, misuse, subclass_of
from tosa_lite.numerics import Undefined, np

# `meaning(op, *arrays)` gives an array, or a list with one for each result. It raises `Undefined`.
Meaning = Callable[..., Any]
Meanings = Mapping[Any, Meaning]  # by an op's class or name

# Imported on first use: most programs have neither dialect, and both slow start-up.
_MODULES = {"arith": "tosa_lite.evaluation.arith", "tensor": "tosa_lite.evaluation.tensor"}
_NOT_NUMBERS = "OSU"  # NumPy's kinds for objects and strings

_given: ContextVar[Meanings | None] = ContextVar("tosa_lite_meanings", default=None)


@contextmanager
def using_meanings(meanings: Meanings | None) -> Iterator[None]:
    """Every evaluator that is made inside runs these ops by these meanings."""
    expect("meanings", meanings, Mapping | None, "a dict")
    for key, meaning in (meanings or {}).items():
        if not (isinstance(key, str) or subclass_of(Operation)(key)):
            raise misuse("each key of meanings", "an op's class or name", key)
        expect("each of meanings", meaning, Callable, "a function")
    token = _given.set(meanings)
    try:
        yield
    finally:
        _given.reset(token)


def given_meanings() -> Meanings:
    return _given.get() or {}


def meaning_among(meanings: Meanings, op: Operation) -> Meaning | None:
    return meanings.get(type(op)) or meanings.get(name_of(op))


def run_given(meaning: Meaning, op: Operation, arguments: Sequence[Any]) -> list[Any]:
    """Runs a caller's meaning, which cannot change its operands and must give all the results."""
    with np.errstate(all="ignore"):
        outcome = meaning(op, *map(_read_only, arguments))
    return _checked(op, outcome)


def _read_only(argument: Any) -> Any:
    if not isinstance(argument, np.ndarray):
        return argument
    view = argument.view()
    view.flags.writeable = False
    return view


def _checked(op: Operation, outcome: Any) -> list[Any]:
    if isinstance(outcome, list | tuple):
        outcomes = list(outcome)
    else:
        outcomes = [] if outcome is None else [outcome]
    whose = f"the meaning of '{name_of(op)}'"
    if len(outcomes) != len(op.results):
        raise UsageError(f"{whose} gave {len(outcomes)} results, but the op has {len(op.results)}")
    for each in outcomes:
        if np.asarray(each).dtype.kind in _NOT_NUMBERS:
            raise misuse(f"each result of {whose}", "an array of numbers", each)
    return outcomes


def run_foreign(op: Operation, arguments: Sequence[Any]) -> list[Any]:
    """Runs an op of one of xDSL's dialects."""
    module = _MODULES.get(op.name.partition(".")[0])
    meaning = import_module(module).MEANINGS.get(type(op)) if module else None
    if meaning is None:
        raise Undefined("has no NumPy meaning")
    with np.errstate(all="ignore"):
        outcome = meaning(op, *arguments)
    return outcome if type(outcome) is list else [outcome]
