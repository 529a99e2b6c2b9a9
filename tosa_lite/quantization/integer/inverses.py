"""1 / x and 1 / sqrt(x) of positive i32: by a division, or a table's guess and Newton's steps."""

from __future__ import annotations

from tosa_lite.dialects import tosa
from tosa_lite.lowering.operands import Value
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I8, I32
from tosa_lite.quantization.integer.fixed_point import rescaled, shifted_product
from tosa_lite.quantization.integer.forms import FormBuilder
from tosa_lite.quantization.integer.tables import BYTES

POINT = 30  # a mantissa m stands for m / 2**POINT, and is below 1
INVERSE_POINT = 29  # its inverse is at most 2
_GUESS_POINT = 7
_HALF = POINT // 2


def shifted_left(b: FormBuilder, x: Value, count: Value | int) -> Value:
    return b.binary(tosa.LogicalLeftShift, x, count)


def shifted_right(b: FormBuilder, x: Value, count: Value | int) -> Value:
    """It rounds, as the Ethos-U55 has no other."""
    return b.binary(tosa.ArithmeticRightShift, x, count, round=True)


def spare_bits(b: FormBuilder, x: Value) -> Value:
    """The left shift that makes x a mantissa of at least 1/2."""
    return b.sub(b.op(tosa.Clz, x), I32.bits - POINT)


def spare_bit_pairs(b: FormBuilder, x: Value) -> Value:
    """Half the even left shift that makes x a mantissa of at least 1/4."""
    return shifted_right(b, b.sub(b.op(tosa.Clz, x), I32.bits - POINT + 1), 1)


def top_byte(b: FormBuilder, mantissa: Value) -> tuple[Value, Array]:
    """An index for a table, and the mantissa that each of its values stands for."""
    index = rescaled(b, mantissa, 2.0 ** (I8.bits - POINT), I8, (0, int(I8.lowest)))
    return index, np.maximum(BYTES - BYTES[0], 1) / len(BYTES)


def inverse(b: FormBuilder, mantissa: Value, root: int) -> tuple[Value, float]:
    """m ** (-1 / root) for a root of 1 or 2, between 1 and 2. Returns its relative error too."""
    gives_bytes = b.grid.storage is I8
    if root == 1 and gives_bytes:
        divisor = shifted_right(b, mantissa, _HALF)
        quotient = b.build(tosa.IntDiv, b.like(1 << POINT, divisor), divisor)
        if b.settings.takes(quotient):
            return shifted_left(b, quotient.output, INVERSE_POINT - _HALF), 2.0 ** (2 - _HALF)
    return _by_newton(b, mantissa, root, steps=1 if gives_bytes else 2)


def _by_newton(b: FormBuilder, mantissa: Value, root: int, steps: int) -> tuple[Value, float]:
    """r = r * (root + 1 - m * r**root) / root, from a table's guess at r."""
    index, points = top_byte(b, mantissa)
    guesses = np.clip(np.rint(points ** (-1 / root) * 2**_GUESS_POINT) + BYTES[0], None, I8.highest)
    guess = b.op(tosa.Table, index, b.tensor(guesses, I8))
    point = INVERSE_POINT - 1  # until the last step, so that the square of 2 fits
    result = rescaled(b, guess, 2 ** (point - _GUESS_POINT), I32, (int(I8.lowest), 0))
    error = 2.0**-_GUESS_POINT
    for next_point in (*[point] * (steps - 1), INVERSE_POINT):
        power = result if root == 1 else shifted_product(b, result, result, point)
        correction = b.sub((root + 1) << point, shifted_product(b, mantissa, power, POINT))
        halvings = root - 1  # to divide by the root
        result = shifted_product(b, result, correction, 2 * point - next_point + halvings)
        error = (root + 1) / 2 * error**2 + 2.0 ** (2 - point)
    return result, error
