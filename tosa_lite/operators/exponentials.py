"""Expm1 and Log1p, which keep their precision near 0."""

from __future__ import annotations

from functools import partial

from tosa_lite.dialects import tosa
from tosa_lite.lowering.converters import converts
from tosa_lite.lowering.operands import Value
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.series import Series
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.base import Pointwise, pointwise
from tosa_lite.rewriting import Rewrite

_EXPM1 = Series(np.expm1, reach=0.5, terms=6, is_odd=False)
_LOG1P = Series(np.log1p, reach=0.25, terms=8, is_odd=False)


class Expm1(Pointwise):
    """exp(x) - 1"""

    name = "tosa_lite.expm1"

    def function(self, x: Array) -> Array:
        return np.expm1(x)


class Log1p(Pointwise):
    """log(1 + x)"""

    name = "tosa_lite.log1p"

    def function(self, x: Array) -> Array:
        return np.log1p(x)


converts("Expm1", opset=29)(partial(pointwise, Expm1))
converts("Log1p", opset=29)(partial(pointwise, Log1p))


@lowering(in_float32=True)
def lower_expm1(op: Expm1, b: TensorBuilder, x: Value) -> Rewrite:
    """expm1(x) = a polynomial up to 1 / 2, and exp(x) - 1 beyond"""
    return _EXPM1.or_else(b, x, b.sub(b.op(tosa.Exp, x), 1))


@lowering(in_float32=True)
def lower_log1p(op: Log1p, b: TensorBuilder, x: Value) -> Rewrite:
    """log1p(x) = a polynomial up to 1 / 4, and log(1 + x) beyond"""
    return _LOG1P.or_else(b, x, b.op(tosa.Log, b.add(x, 1)))
