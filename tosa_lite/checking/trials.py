"""Finds generated inputs that a program accepts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from time import process_time
from typing import Any, Generic, NamedTuple, TypeVar

from xdsl.dialects.func import FuncOp

from tosa_lite.checking.input_domains import is_index_type
from tosa_lite.checking.inputs import make_inputs
from tosa_lite.checking.sizes import SMALLEST, first_sizes, has_dynamic_inputs
from tosa_lite.checking.styles import GENTLE_STYLES, INDEX_STYLES, PLAIN, Style
from tosa_lite.evaluation.signature import input_types
from tosa_lite.ir.diagnostics import EvaluationError
from tosa_lite.ir.types import Shape
from tosa_lite.numerics import Array

SEARCH_SECONDS = 2.0  # of CPU time, for sizes

OutcomeT = TypeVar("OutcomeT")


class Trial(NamedTuple, Generic[OutcomeT]):
    style: Style
    size: Shape  # of dynamic dimensions
    inputs: Sequence[Array]
    outputs: OutcomeT


def first_trial(
    function: FuncOp, run: Callable[[Sequence[Array]], OutcomeT], seed: int, plain: Style = PLAIN
) -> Trial[OutcomeT]:
    """Tries gentler values and other sizes until the program runs; else raises its first error."""
    others = GENTLE_STYLES + (INDEX_STYLES if any(_may_be_indices(function)) else ())
    gentle = [style._replace(fits_fp16=plain.fits_fp16) for style in others if function.args]
    problems, deadline = [], None
    for size in first_sizes(function):
        if deadline is not None and process_time() > deadline and size != SMALLEST:
            continue
        for style in (plain, *gentle):
            try:
                inputs = make_inputs(function, style, seed, size)
                return Trial(style, size, inputs, run(inputs))
            except EvaluationError as error:
                problems.append(error.diagnostics)  # the error itself would keep every tensor alive
            deadline = deadline or process_time() + SEARCH_SECONDS
    first, *notes = problems[0]
    if has_dynamic_inputs(function):
        advice = "no size that was tried suits the dynamic inputs: give --input-shape, or --input"
        first = first._replace(message=f"{first.message}; {advice}")
    raise EvaluationError(first, *notes)


def trial_like(
    first: Trial[Any],
    function: FuncOp,
    run: Callable[[Sequence[Array]], OutcomeT],
    seed: int,
    style: Style,
    size: Shape,
) -> Trial[OutcomeT] | None:
    """None if the values break a precondition, since any result is right for them.

    Where indices may be the cause, the other inputs get a second try with those of `first`.
    """
    indices = _may_be_indices(function)
    attempts = [make_inputs(function, style, seed, size)]
    if size == first.size and any(indices) and not all(indices):
        choices = zip(indices, first.inputs, attempts[0])
        attempts.append([old if is_kept else new for is_kept, old, new in choices])
    for inputs in attempts:
        try:
            return Trial(style, size, inputs, run(inputs))
        except EvaluationError:
            continue
    return None


def _may_be_indices(function: FuncOp) -> list[bool]:
    return [is_index_type(tensor.element) for tensor in input_types(function)]
