"""The remainder of a division."""

from __future__ import annotations

from tosa_lite.ir.domains import NonZero
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Flag
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, element, known, need
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.elements import I32, I64, is_float_array
from tosa_lite.operators.base import Pairwise
from tosa_lite.rewriting import Rewrite


class Remainder(Pairwise):
    """x - x / y * y. It has the sign of x, or with `floored` that of y."""

    name = "tosa_lite.remainder"
    DOMAINS = (None, NonZero())
    EFFECT = Effect.EXACT
    IS_STEPWISE = True
    floored = Flag(False)

    def evaluate(self, x: Array, y: Array) -> Array:
        require(is_float_array(y) or y.all(), "divides by zero")
        return np.mod(x, y) if self.floored else np.fmod(x, y)


@converts("Mod", opset=28)
def modulo(b: NodeBuilder, x: Value, y: Value, *, fmod: int = 0) -> Value:
    return b.op(Remainder, x, y, floored=not fmod)


@lowering()
def lower_remainder(op: Remainder, b: TensorBuilder, x: Value, y: Value) -> Rewrite:
    """remainder(x, y) = x - x / y * y; if floored, y is added to one of the other sign"""
    need(element(x).is_integer, "TOSA cannot give the exact remainder of floats")
    kind, x, y = element(x), b.index(x), b.index(y)
    divisor = b.select(b.equal(y, -1), 1, y)  # the lowest value over -1 would overflow
    rest = b.sub(x, b.index_product(b.intdiv(x, divisor), divisor))
    if op.floored and kind.kind == "int":
        differs = b.select(b.less(y, 0), b.greater(rest, 0), b.less(rest, 0))
        rest = b.add(rest, b.select(differs, y, 0))
    return b.cast(rest, kind)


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
