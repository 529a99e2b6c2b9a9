"""Finds generated inputs that a program accepts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xdsl.dialects.func import FuncOp

from tosa_lite.evaluation.inputs import (
    DYNAMIC_SIZES,
    GENTLE_STYLES,
    PLAIN,
    Style,
    has_dynamic_inputs,
    make_inputs,
)
from tosa_lite.ir.diagnostics import EvaluationError
from tosa_lite.numerics import Array


class Trial(NamedTuple):
    style: Style
    size: int  # of dynamic dimensions
    inputs: Sequence[Array]
    outputs: Sequence[Array]


Runner = Callable[[Sequence[Array]], list[Array]]


def first_trial(function: FuncOp, run: Runner, seed: int, *, fits_fp16: bool = False) -> Trial:
    """Tries gentler values and other sizes until the program runs; else raises its first error."""
    errors = []
    for size in DYNAMIC_SIZES if has_dynamic_inputs(function) else DYNAMIC_SIZES[:1]:
        for style in (PLAIN, *GENTLE_STYLES) if function.args else (PLAIN,):
            style = style._replace(fits_fp16=fits_fp16)
            try:
                inputs = make_inputs(function, style, seed, size)
                return Trial(style, size, inputs, run(inputs))
            except EvaluationError as error:
                errors.append(error)
    raise errors[0]
