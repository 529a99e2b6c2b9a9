"""Arithmetic that TOSA has no single op for. On constants NumPy does it, without the detours."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from math import inf, prod

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import constant_of, splat_of
from tosa_lite.ir.shape_rules import broadcast_shapes
from tosa_lite.lowering import exact
from tosa_lite.lowering.decisions import feeds_a_decision
from tosa_lite.lowering.operands import Value, dims, element, known
from tosa_lite.lowering.tensor_builder import TensorBuilder, is_worth_folding
from tosa_lite.numerics import Array, np


def folded(b: TensorBuilder, function: Callable[..., Array], *operands: Value) -> Value | None:
    """`function` of the operands in the first one's type, if they are all constant."""
    constants = [constant for constant in map(constant_of, operands) if constant is not None]
    shape = reduce(broadcast_shapes, map(dims, operands))
    if len(constants) < len(operands) or not is_worth_folding(shape, constants):
        return None
    with np.errstate(all="ignore"):  # constants overflow and divide by 0 as tensors do
        values = function(*(constant.array() for constant in constants))
        return b.tensor(values, element(operands[0]))


def divide(b: TensorBuilder, x: Value, y: Value) -> Value:
    """x / y to within an ulp or two."""
    if splat_of(x) == 1 and constant_of(y) is None:
        return b.expand(b.op(tosa.Reciprocal, y), broadcast_shapes(dims(x), dims(y)))
    return folded(b, np.divide, x, y) or b.mul(x, b.op(tosa.Reciprocal, y))


def quotient(b: TensorBuilder, x: Value, y: Value) -> Value:
    """x / y in f32, exact if it is about to be rounded or compared: 41 * (1 / 41) is below 1."""
    estimate = divide(b, x, y)
    if constant_of(estimate) is not None or is_power_of_two(y) or not must_be_exact(b):
        return estimate
    return exact.quotient(b, x, y, estimate)


def must_be_exact(b: TensorBuilder) -> bool:
    """Of the result of the op that is being lowered."""
    return feeds_a_decision(b.source.results[0])


def is_finite(b: TensorBuilder, x: Value) -> Value:
    return b.less(b.abs(x), inf)


def if_finite(b: TensorBuilder, refined: Value, estimate: Value) -> Value:
    return b.select(is_finite(b, refined), refined, estimate)


def refined_quotient(
    b: TensorBuilder, x: Value, y: Value, estimate: Value, bits: int = 12
) -> Value:
    """x / y in f32, rounded as a division would round it if it is close to a number of `bits` bits.

    That is enough for quantizing, at a third of the cost of an exact one. The estimate is cut to
    `bits` bits and y into pieces so short that their products, and the remainder, are exact.
    """
    short, remainder, rest = exact.leading_bits(b, estimate, bits), x, y
    piece_bits = exact.FLOAT32_BITS - bits
    for _ in range((exact.FLOAT32_BITS - 1) // piece_bits):
        piece = exact.leading_bits(b, rest, piece_bits)
        remainder, rest = b.sub(remainder, b.mul(short, piece)), b.sub(rest, piece)
    remainder = b.sub(remainder, b.mul(short, rest))
    return b.add(short, divide(b, remainder, y))


def is_power_of_two(x: Value) -> bool:
    """Whether `x` is constant, and multiplying by its reciprocal is the same as dividing."""
    values = known(x)
    return values is not None and bool((np.abs(np.frexp(values)[0]) == 0.5).all())


def estimated_root(b: TensorBuilder, x: Value) -> Value:
    """1 / rsqrt(x), as x * rsqrt(x) is NaN at 0 and at infinity."""
    return b.op(tosa.Reciprocal, b.op(tosa.Rsqrt, x))


def sqrt(b: TensorBuilder, x: Value) -> Value:
    """sqrt(x) in f32, exact where `quotient` is."""
    root = folded(b, np.sqrt, x) or estimated_root(b, x)
    return exact.square_root(b, x, root) if constant_of(root) is None and must_be_exact(b) else root


def with_sign_of(b: TensorBuilder, model: Value, size: Value) -> Value:
    return b.select(b.less(model, 0), b.negate(size), size)


def elu(b: TensorBuilder, x: Value, alpha: float) -> Value:
    return b.select(b.less(x, 0), b.scaled(b.sub(b.op(tosa.Exp, x), 1), alpha), x)


def rounded(b: TensorBuilder, x: Value) -> Value:
    """A nearest whole number, where it does not matter which way a tie goes."""
    return b.op(tosa.Floor, b.add(x, 0.5))


def truncate(b: TensorBuilder, x: Value) -> Value:
    return b.select(b.less(x, 0), b.op(tosa.Ceil, x), b.op(tosa.Floor, x))


def log1p(b: TensorBuilder, x: Value) -> Value:
    """log(1 + x) for x in [0, 1], with what the sum lost of a small x added back."""
    total = b.add(x, 1)
    return b.add(b.op(tosa.Log, total), b.sub(x, b.sub(total, 1)))


def mean(b: TensorBuilder, x: Value, axes: Sequence[int]) -> Value:
    count = prod(dims(x)[axis] for axis in axes)
    if count == 1:
        return x
    total = b.reduce(tosa.ReduceSum, b.widened(x), *axes)
    if element(x).is_float:
        return quotient(b, total, b.like(count, total))
    return b.cast(b.intdiv(total, count), element(x))
