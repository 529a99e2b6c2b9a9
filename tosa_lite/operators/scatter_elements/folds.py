"""Scatter's reductions along axis 1 of a tensor of rank 4. Integer sums and products wrap."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.carrier import is_narrow
from tosa_lite.numerics.elements import F16, F32, I32, Element
from tosa_lite.operators.integer_binary import IntegerBinary
from tosa_lite.rewriting import Builder, Decline


class Fold(NamedTuple):
    reduction: str
    element: Element
    bits: int  # at which integers wrap; they are summed and multiplied in at least 32

    @property
    def selects(self) -> bool:
        """Whether a value may be repeated without changing the result."""
        return self.reduction in ("MAX", "MIN")

    @property
    def identity(self) -> float:
        lowest, highest = self.element.lowest, self.element.highest
        return {"ADD": 0, "MUL": 1, "MAX": lowest, "MIN": highest}[self.reduction]

    @property
    def depends_on_order(self) -> bool:
        return self.element.is_float and self.reduction in ("ADD", "MUL")

    def widened(self, b: Builder, x: SSAValue) -> SSAValue:
        """In the type that `combined` takes."""
        if self.element is F16 and not self.selects:
            return b.cast(x, F32)
        return b.cast(x, I32) if is_narrow(self.element) else x

    def combined(self, b: Builder, x: SSAValue, y: SSAValue, terms: int) -> SSAValue:
        """Two partial results, which stand for at most `terms` values together."""
        if self.reduction == "ADD" and self.element is I32 and terms << self.bits > I32.highest:
            return b.op(IntegerBinary, x, y, function="ADD")
        ops = {"ADD": tosa.Add, "MUL": tosa.Mul, "MAX": tosa.Maximum, "MIN": tosa.Minimum}
        return b.binary(ops[self.reduction], x, y)

    def __call__(self, b: Builder, stack: SSAValue) -> SSAValue:
        if self.selects:
            return b.reduce(tosa.ReduceMax if self.reduction == "MAX" else tosa.ReduceMin, stack, 1)
        if self.element.is_float:
            return b.reduce(
                tosa.ReduceSum if self.reduction == "ADD" else tosa.ReduceProduct, stack, 1
            )
        if self.reduction == "ADD":
            return _wrapping_sum(b, stack, self.bits)
        return _wrapping_product(b, stack)


def _wrapping_sum(b: Builder, stack: SSAValue, bits: int) -> SSAValue:
    """A sum may not overflow, so a long or wide one is done digit by digit, with a carry.

    No constant or shift is wider than a digit, so that i64 can still be narrowed to i32.
    """
    count = type_of(stack).dims[1]
    if count << bits < 1 << 31:
        return b.reduce(tosa.ReduceSum, stack, 1)
    width = 16 if count < 1 << 15 else 8
    if count << width >= 1 << 31:
        raise Decline(f"a sum of {count:,} integers could overflow i32")

    def high_digits(x: SSAValue) -> SSAValue:
        return b.binary(tosa.ArithmeticRightShift, x, width, round=False)

    def low_digit(x: SSAValue) -> SSAValue:
        return b.binary(tosa.BitwiseAnd, x, (1 << width) - 1)

    total = b.reduce(tosa.ReduceSum, low_digit(stack), 1)
    digits = [low_digit(total)]
    for _ in range(width, bits, width):
        stack = high_digits(stack)
        total = b.add(b.reduce(tosa.ReduceSum, low_digit(stack), 1), high_digits(total))
        digits.append(low_digit(total))
    return reduce(lambda high, low: b.add(b.mul(high, 1 << width), low), reversed(digits))


def _wrapping_product(b: Builder, stack: SSAValue) -> SSAValue:
    """TOSA has no product of integers along an axis, so its halves are multiplied in turn."""
    while (count := type_of(stack).dims[1]) > 1:
        half = (count + 1) // 2
        stack = b.pad(stack, (0, 0, 0, count % 2, 0, 0, 0, 0), 1)
        stack = b.mul(b.slice_axis(stack, 1, 0, half), b.slice_axis(stack, 1, half, half))
    return stack
