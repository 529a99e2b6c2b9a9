"""The remainder of a division."""

from __future__ import annotations

from collections.abc import Sequence
from math import nan

from tosa_lite.dialects import tosa
from tosa_lite.ir.domains import Domain, Finite, NonZero
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Flag
from tosa_lite.ir.types import Shape
from tosa_lite.lowering import exact, maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, element, known, need
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import ordered
from tosa_lite.numerics.elements import F32, I32, I64, is_float_array
from tosa_lite.operators.base import Pairwise
from tosa_lite.rewriting import Rewrite

_ROUNDS = 4  # each takes 12 bits off the quotient, less a little
_CHECKED_SIZE = 2.0**24  # of a float, which keeps usual quotients within what the rounds take


class Remainder(Pairwise):
    """x - x / y * y. It has the sign of x, or with `floored` that of y."""

    name = "tosa_lite.remainder"
    EFFECT = Effect.EXACT
    IS_STEPWISE = True
    floored = Flag(False)

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        if index == 1:
            return NonZero()
        return Finite(-_CHECKED_SIZE, _CHECKED_SIZE) if element(self.input1).is_float else None

    def evaluate(self, x: Array, y: Array) -> Array:
        require(is_float_array(y) or y.all(), "divides by zero")
        x, y = ordered(x), ordered(y)
        return np.mod(x, y) if self.floored else np.fmod(x, y)


@converts("Mod", opset=28)
def modulo(b: NodeBuilder, x: Value, y: Value, *, fmod: int = 0) -> Value:
    return b.op(Remainder, x, y, floored=not fmod)


@lowering()
def lower_remainder(op: Remainder, b: TensorBuilder, x: Value, y: Value) -> Rewrite:
    """remainder(x, y) = x - x / y * y; if floored, y is added to one of the other sign"""
    if element(x).is_float:
        return None
    kind, x, y = element(x), b.index(x), b.index(y)
    divisor = b.select(b.equal(y, -1), 1, y)  # the lowest value over -1 would overflow
    rest = b.sub(x, b.index_product(b.intdiv(x, divisor), divisor))
    if op.floored and kind.kind == "int":
        differs = _has_the_other_sign(b, rest, y)
        rest = b.add(rest, b.select(differs, y, 0))
    return b.cast(rest, kind)


@lowering(in_float32=True)
def lower_float_remainder(op: Remainder, b: TensorBuilder, x: Value, y: Value) -> Rewrite:
    """remainder(x, y) = x less exact multiples of y, in 4 rounds; NaN may stand past 2 ** 47 * y"""
    if not element(x).is_float:
        return None
    need(element(x) is F32, f"it is lowered for f32 and f16, not {element(x)}")
    size, divisor = b.abs(x), b.abs(y)
    rest = (_by_a_power_of_two if maths.is_power_of_two(y) else _in_rounds)(b, size, divisor)
    rest = b.select(b.less(size, divisor), x, maths.with_sign_of(b, x, rest))
    if not op.floored:
        return rest
    differs = _has_the_other_sign(b, rest, y)
    zero = maths.with_sign_of(b, y, b.like(0, y))
    return b.select(differs, b.add(rest, y), b.select(b.equal(rest, 0), zero, rest))


def _has_the_other_sign(b: TensorBuilder, x: Value, y: Value) -> Value:
    return b.select(b.less(y, 0), b.greater(x, 0), b.less(x, 0))


def _by_a_power_of_two(b: TensorBuilder, x: Value, y: Value) -> Value:
    rest = b.sub(x, b.mul(b.op(tosa.Floor, maths.divide(b, x, y)), y))
    return b.select(b.less(rest, 0), nan, rest)  # where the quotient overflowed


def _in_rounds(b: TensorBuilder, x: Value, y: Value) -> Value:
    """For x >= y > 0. A multiple has so few bits that its products with y's halves are exact."""
    factor = exact.moderating_factor(b, y)
    rest, y = b.mul(x, factor), b.mul(y, factor)
    inverse, parts = b.op(tosa.Reciprocal, y), exact.halves(b, y)
    for _ in range(_ROUNDS):
        multiple = exact.leading_bits(b, maths.rounded(b, b.mul(rest, inverse)), exact.HALF_BITS)
        for part in parts:
            rest = b.sub(rest, b.mul(multiple, part))
    is_done = b.less(b.abs(rest), y)
    rest = b.select(is_done, b.select(b.less(rest, 0), b.add(rest, y), rest), nan)
    inverse_factor = exact.leading_bits(b, b.op(tosa.Reciprocal, factor), exact.HALF_BITS)
    return b.mul(rest, inverse_factor)


@spelling
def spell_remainder(op: Remainder, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    """ONNX Runtime takes `fmod` of integers in floats, and overflows on a divisor of -1."""
    if not op.floored:
        return b.float_node("Mod", x, y, since=10, fmod=1)
    b.need_opset(10)
    divisors = known(y)
    is_safe = element(x) in (I32, I64) and divisors is not None and (divisors > 0).all()
    need(is_safe, "Mod is written for constant, positive divisors only")
    return b.node("Mod", x, y)
