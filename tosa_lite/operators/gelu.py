"""GELU, exact or by its usual approximation."""

from __future__ import annotations

from math import pi, sqrt

from tosa_lite.dialects import tosa
from tosa_lite.ir.fields import Flag
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, need_float, need_one_of
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import erf
from tosa_lite.operators.base import Pointwise
from tosa_lite.rewriting import Rewrite

_TANH_SLOPE = sqrt(2 / pi)
_TANH_CUBIC = 0.044715


class Gelu(Pointwise):
    """x / 2 * (1 + erf(x / sqrt(2))), or with tanh(sqrt(2 / pi) * (x + 0.044715 * x ** 3))."""

    name = "tosa_lite.gelu"
    by_tanh = Flag(False)

    def function(self, x: Array) -> Array:
        if self.by_tanh:
            return x / 2 * (1 + np.tanh(_TANH_SLOPE * (x + _TANH_CUBIC * x**3)))
        return x / 2 * (1 + erf(x * sqrt(0.5)))


@converts("Gelu", opset=20)
def gelu(b: NodeBuilder, x: Value, *, approximate: str = "none") -> Value:
    need_float(x)
    need_one_of("approximate", approximate, "none", "tanh")
    return b.op(Gelu, x, by_tanh=approximate == "tanh")


@lowering(in_float32=True)
def lower_gelu(op: Gelu, b: TensorBuilder, x: Value) -> Rewrite:
    """gelu(x) = x / 2 * (1 + erf(x / sqrt(2))), or likewise with tanh"""
    if op.by_tanh:
        slope = b.add(b.mul(b.mul(x, x), _TANH_CUBIC * _TANH_SLOPE), _TANH_SLOPE)
        step = b.op(tosa.Tanh, b.mul(x, slope))
    else:
        step = b.op(tosa.Erf, b.mul(x, sqrt(0.5)))
    return b.mul(b.mul(x, 0.5), b.add(step, 1))
