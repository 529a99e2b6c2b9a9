"""GELU, exact or by its usual approximation."""

from __future__ import annotations

from itertools import permutations
from math import pi, sqrt

from tosa_lite.dialects import tosa
from tosa_lite.dialects.onnx.operators import RUNTIME_DOMAIN
from tosa_lite.ir.fields import Flag
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, element, need_float, need_one_of
from tosa_lite.lowering.rules import lowering, recognizer
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import erf
from tosa_lite.operators.base import Pointwise
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.formulas import added_to, is_about, monomial, private_producer, product_of
from tosa_lite.rewriting import Builder, Rewrite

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
@converts("Gelu", opset=1, domain=RUNTIME_DOMAIN)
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


@recognizer
def recognize_gelu(op: tosa.Mul | Divide, b: Builder) -> Rewrite:
    """x * (1 + erf(x / sqrt(2))) / 2 = gelu(x), in any order, and likewise with tanh"""
    half, factors = product_of(op.output)
    if len(factors) != 2 or not element(op.output).is_float or not is_about(half, 0.5, op.output):
        return None
    for x, gate in permutations(factors):
        step, one = added_to(gate) or (gate, None)
        if one != 1 or type_of(x) != op.result_type or not type_of(x).is_static:
            continue
        if (exact := private_producer(step, tosa.Erf)) and _is_term(exact.input, x, sqrt(0.5), 1):
            return b.op(Gelu, x)
        if (tanh := private_producer(step, tosa.Tanh)) and _is_tanh_argument(tanh.input, x):
            return b.op(Gelu, x, by_tanh=True)
    return None


def _is_term(value: Value, x: Value, coefficient: float, degree: int) -> bool:
    found = monomial(value, x)
    return found is not None and found[1] == degree and is_about(found[0], coefficient, x)


def _is_tanh_argument(value: Value, x: Value) -> bool:
    """Whether it is sqrt(2 / pi) * (x + 0.044715 * x ** 3), or has an x taken out of the sum."""
    slope, factors = product_of(value)
    others = [factor for factor in factors if factor is not x]
    add = private_producer(others[0], tosa.Add) if len(others) == 1 else None
    if add is None or not is_about(slope, _TANH_SLOPE, x):
        return False
    taken_out = len(factors) - 1
    return any(
        _is_term(linear, x, 1, 1 - taken_out) and _is_term(cubic, x, _TANH_CUBIC, 3 - taken_out)
        for linear, cubic in permutations(add.operands)
    )


@spelling
def spell_gelu(op: Gelu, b: SpellingBuilder, x: Value) -> Rewrite:
    return b.float_node("Gelu", x, since=20, approximate="tanh" if op.by_tanh else None)
