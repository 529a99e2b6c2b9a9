"""Arithmetic that TOSA has no single op for. On constants NumPy does it, without the detours."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from math import inf, nan, prod

from tosa_lite.dialects import tosa
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.from_onnx.builder import NodeBuilder, is_worth_folding
from tosa_lite.from_onnx.operands import Value, broadcast, dims, element, known, need
from tosa_lite.ir.op import constant_of, splat_of
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F32

_FLOAT32_BITS = 24
_MAX_MULTIPLIED_POWER = 64
_ROUNDING = "Ceil", "Floor", "Round", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"
_CARRYING = "Add", "Sub", "Mul", "Div", "Neg", "Clip", "Max", "Min", "Reshape", "Identity", "Cast"
_LOOKAHEAD = 3  # nodes


def folded(b: NodeBuilder, function: Callable[..., Array], *operands: Value) -> Value | None:
    """`function` of the operands in the first one's type, if they are all constant."""
    constants = [constant for constant in map(constant_of, operands) if constant is not None]
    shape = reduce(broadcast, map(dims, operands))
    if len(constants) < len(operands) or not is_worth_folding(shape, constants):
        return None
    return b.tensor(function(*(constant.array() for constant in constants)), element(operands[0]))


def divide(b: NodeBuilder, x: Value, y: Value) -> Value:
    """x / y to within an ulp or two."""
    return folded(b, np.divide, x, y) or b.mul(x, b.op(tosa.Reciprocal, y))


def quotient(b: NodeBuilder, x: Value, y: Value) -> Value:
    """x / y, refined if it is about to be rounded or compared: 41 * (1 / 41) is below 1."""
    estimate = divide(b, x, y)
    if not _needs_refining(b, estimate) or is_power_of_two(y):
        return estimate
    return if_finite(b, refined_quotient(b, x, y, estimate), estimate)


def _needs_refining(b: NodeBuilder, estimate: Value) -> bool:
    return constant_of(estimate) is None and _is_rounded(b.node, _LOOKAHEAD)


def _is_rounded(node: OnnxOp, steps: int) -> bool:
    """Whether a node's result soon meets an op that turns an error of an ulp into a whole step."""
    for user in users_of(node.results[0]):
        if isinstance(user, OnnxOp) and user.results:
            is_cast = user.op_type in ("Cast", "CastLike")
            if user.op_type in _ROUNDING or (is_cast and not element(user.results[0]).is_float):
                return True
            if steps and user.op_type in _CARRYING and _is_rounded(user, steps - 1):
                return True
    return False


def if_finite(b: NodeBuilder, refined: Value, estimate: Value) -> Value:
    return b.select(b.less(b.abs(refined), inf), refined, estimate)


def refined_quotient(b: NodeBuilder, x: Value, y: Value, estimate: Value, bits: int = 12) -> Value:
    """x / y in f32, rounded as a division would round it if it is close to a number of `bits` bits.

    That is what decides which way a later `floor` or `cast` goes. The estimate is cut to `bits`
    bits and y into pieces so short that their products, and so the remainder, are exact.
    """
    short, remainder, rest = _leading_bits(b, estimate, bits), x, y
    piece_bits = _FLOAT32_BITS - bits
    for _ in range((_FLOAT32_BITS - 1) // piece_bits):
        piece = _leading_bits(b, rest, piece_bits)
        remainder, rest = b.sub(remainder, b.mul(short, piece)), b.sub(rest, piece)
    remainder = b.sub(remainder, b.mul(short, rest))
    return b.add(short, divide(b, remainder, y))


def _leading_bits(b: NodeBuilder, x: Value, bits: int) -> Value:
    """Veltkamp's splitting."""
    spread = b.mul(x, 2.0 ** (_FLOAT32_BITS - bits) + 1)
    return b.sub(spread, b.sub(spread, x))


def is_power_of_two(x: Value) -> bool:
    """Whether `x` is constant, and multiplying by its reciprocal is the same as dividing."""
    values = known(x)
    return values is not None and bool((np.abs(np.frexp(values)[0]) == 0.5).all())


def sqrt(b: NodeBuilder, x: Value) -> Value:
    """1 / rsqrt(x), as x * rsqrt(x) is NaN at 0 and at infinity; refined as `quotient` is."""
    root = folded(b, np.sqrt, x) or b.op(tosa.Reciprocal, b.op(tosa.Rsqrt, x))
    if not _needs_refining(b, root):
        return root
    other = refined_quotient(b, x, root, root)
    return if_finite(b, b.mul(b.add(root, other), 0.5), root)


def truncate(b: NodeBuilder, x: Value) -> Value:
    return b.select(b.less(x, 0), b.op(tosa.Ceil, x), b.op(tosa.Floor, x))


def log1p(b: NodeBuilder, x: Value) -> Value:
    """log(1 + x) for x in [0, 1], with what the sum lost of a small x added back."""
    total = b.add(x, 1)
    return b.add(b.op(tosa.Log, total), b.sub(x, b.sub(total, 1)))


def mean(b: NodeBuilder, x: Value, axes: Sequence[int]) -> Value:
    count = prod(dims(x)[axis] for axis in axes)
    if count == 1:
        return x
    total = b.reduce(tosa.ReduceSum, b.widened(x), *axes)
    if element(x).is_float:
        return quotient(b, total, b.like(count, total))
    return b.cast(b.intdiv(total, count), element(x))


def power(b: NodeBuilder, x: Value, y: Value) -> Value:
    """x ** y in x's type, as C's `pow` has it."""
    if result := folded(b, _constant_power, x, y):
        return result
    exponent, shape = splat_of(y), broadcast(dims(x), dims(y))
    is_whole = exponent is not None and abs(exponent) <= _MAX_MULTIPLIED_POWER and exponent % 1 == 0
    if not element(x).is_float:
        need(is_whole and exponent >= 0, "an integer's exponent must be constant, from 0 to 64")
    if is_whole:
        base = x if exponent >= 0 else b.op(tosa.Reciprocal, x)
        return b.expand(_whole_power(b, base, abs(int(exponent))), shape)
    if exponent in (0.5, -0.5):  # pow, unlike sqrt, takes -inf as +inf
        base = b.select(b.equal(x, -inf), inf, x)
        return b.expand(sqrt(b, base) if exponent > 0 else b.op(tosa.Rsqrt, base), shape)
    return _any_power(b, x, b.cast(y, F32))


def _constant_power(x: Array, y: Array) -> Array:
    exact = x.dtype.kind in "iu" and y.dtype.kind in "iu" and (y >= 0).all()
    return x ** y.astype(x.dtype) if exact else x.astype(float) ** y.astype(float)


def _whole_power(b: NodeBuilder, x: Value, exponent: int) -> Value:
    if exponent <= 1:
        return x if exponent else b.like(1, x)
    root = _whole_power(b, x, exponent // 2)
    square = b.mul(root, root)
    return b.mul(square, x) if exponent % 2 else square


def _any_power(b: NodeBuilder, x: Value, y: Value) -> Value:
    """TOSA's `pow` takes only finite operands and a positive base; exp and log take the rest."""
    size = b.abs(x)
    has_finite_x, has_finite_y = b.less(size, inf), b.less(b.abs(y), inf)
    has_usual_x = b.logical_and(has_finite_x, b.greater(size, 0))
    usual = b.binary(tosa.Pow, b.select(has_usual_x, size, 1), b.select(has_finite_y, y, 1))
    limit = b.op(tosa.Exp, b.mul(y, b.op(tosa.Log, size)))
    result = b.select(has_usual_x, b.select(has_finite_y, usual, limit), limit)

    half, is_whole = b.mul(y, 0.5), b.equal(b.op(tosa.Floor, y), y)
    is_odd = b.logical_and(is_whole, b.less(b.op(tosa.Floor, half), half))
    is_negative = b.less(b.add(x, b.op(tosa.Reciprocal, x)), 0)  # -0 too
    result = b.select(is_odd, b.select(is_negative, b.negate(result), result), result)
    has_no_root = b.logical_and(b.less(x, 0), has_finite_x)
    result = b.select(is_whole, result, b.select(has_no_root, nan, result))

    is_one = b.select(is_whole, b.equal(size, 1), b.equal(x, 1))
    result = b.select(has_finite_y, result, b.select(is_one, 1, result))
    return b.select(b.equal(y, 0), 1, result)
