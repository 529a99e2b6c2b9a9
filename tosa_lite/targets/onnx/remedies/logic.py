"""Comparisons, booleans and selection."""

from __future__ import annotations

from math import inf

from tosa_lite.dialects import tosa
from tosa_lite.formats.onnx.from_tosa.elementwise import is_low_bits
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.operands import Value, dims, element, known, need_float
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import BOOL, F16, F32, I32, I64
from tosa_lite.operators.indexed.gather import Gather
from tosa_lite.operators.remainder import Remainder
from tosa_lite.rewriting import Rewrite

_COMPARABLE = F16, F32, I32, I64


@spelling
def compare_the_other_way(
    op: tosa.Greater | tosa.GreaterEqual, b: SpellingBuilder, x: Value, y: Value
) -> Rewrite:
    """x > y = Less(y, x), and x >= y = LessOrEqual(y, x)"""
    is_strict = isinstance(op, tosa.Greater)
    b.need_opset(9 if is_strict else 12)
    return (
        b.node("Less" if is_strict else "LessOrEqual", y, x) if element(x) in _COMPARABLE else None
    )


@spelling
def at_least_by_greater(op: tosa.GreaterEqual, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    """x >= y = not y > x for integers, and else x > y or x == y"""
    if not element(x).is_float:
        return b.logical_not(b.greater(y, x))
    return b.logical_or(b.greater(x, y), b.equal(x, y))


@spelling
def at_least_without_equal(
    op: tosa.GreaterEqual, b: SpellingBuilder, x: Value, y: Value
) -> Rewrite:
    """x >= y = not y > x, if neither is NaN"""
    need_float(x)
    result = b.logical_not(b.greater(y, x))
    for each in dict.fromkeys((x, y)):
        result = b.logical_and(result, b.logical_or(b.greater(each, -inf), b.less(each, inf)))
    return result


@spelling
def greater_by_at_least(op: tosa.Greater, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    """x > y = x >= y and not y >= x"""
    return b.logical_and(b.greater_equal(x, y), b.logical_not(b.greater_equal(y, x)))


@spelling
def equal_by_at_least(op: tosa.Equal, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    """x == y = x >= y and y >= x"""
    if x is y:
        return b.greater_equal(x, x)
    return b.logical_and(b.greater_equal(x, y), b.greater_equal(y, x))


Connective = tosa.LogicalAnd | tosa.LogicalOr | tosa.LogicalXor


@spelling
def connective_by_others(op: Connective, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    """x and y = not (not x or not y), and so on"""
    if isinstance(op, tosa.LogicalXor):
        return b.logical_and(b.logical_or(x, y), b.logical_not(b.logical_and(x, y)))
    twin = b.logical_or if isinstance(op, tosa.LogicalAnd) else b.logical_and
    return b.logical_not(twin(b.logical_not(x), b.logical_not(y)))


@spelling
def connective_by_numbers(op: Connective, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    """x and y = x * y != 0, and likewise a sum for or, and a difference for xor"""
    combine = {tosa.LogicalAnd: b.mul, tosa.LogicalOr: b.add, tosa.LogicalXor: b.sub}[type(op)]
    return b.cast(combine(b.cast(x, I32), b.cast(y, I32)), BOOL)


@spelling
def not_by_numbers(op: tosa.LogicalNot, b: SpellingBuilder, x: Value) -> Rewrite:
    """not x = x - 1 != 0"""
    return b.cast(b.add(b.cast(x, I32), -1), BOOL)


@spelling
def not_by_xor(op: tosa.LogicalNot, b: SpellingBuilder, x: Value) -> Rewrite:
    """not x = x xor true"""
    return b.binary(tosa.LogicalXor, x, True)


@spelling
def low_bits_by_remainder(op: tosa.BitwiseAnd, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    """x & (2 ** n - 1) = x mod 2 ** n"""
    masks = known(y)
    if masks is None or element(x) not in (I32, I64) or not is_low_bits(masks):
        return None
    return b.op(Remainder, x, b.tensor(masks + 1, element(x)), floored=True)


@spelling
def flip_sign_bit_by_add(op: tosa.BitwiseXor, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    """x ^ 0x80 = x + 0x80 with the carry dropped, which is how uint8 becomes int8"""
    kind, sign_bit = element(x), 1 << (element(x).bits - 1)
    if kind.bits >= I32.bits or splat_of(y) not in (sign_bit, -sign_bit):
        return None
    return b.cast(b.add(b.cast(x, I32), b.splat(sign_bit, I32, dims(y))), kind)


@spelling
def number_of_truth_by_select(op: tosa.Cast, b: SpellingBuilder, x: Value) -> Rewrite:
    """cast(x) = x ? 1 : 0, for a boolean"""
    return b.select(x, b.splat(1, op.result_type.element), 0) if element(x) is BOOL else None


@spelling
def select_booleans(op: tosa.Select, b: SpellingBuilder, c: Value, x: Value, y: Value) -> Rewrite:
    """c ? x : y = (c and x) or (not c and y)"""
    if element(x) is not BOOL:
        return None
    return b.logical_or(b.logical_and(c, x), b.logical_and(b.logical_not(c), y))


@spelling
def select_by_products(
    op: tosa.Select, b: SpellingBuilder, c: Value, x: Value, y: Value
) -> Rewrite:
    """c ? x : y = c * x + (1 - c) * y, where neither can be infinite or NaN"""
    is_finite = all((values := known(z)) is not None and np.isfinite(values).all() for z in (x, y))
    if not (element(x) in (I32, I64) or (element(x).is_float and is_finite)):
        return None
    weight = b.cast(c, element(x))
    return b.add(b.mul(weight, x), b.mul(b.sub(1, weight), y))


@spelling
def select_by_gather(op: tosa.Select, b: SpellingBuilder, c: Value, x: Value, y: Value) -> Rewrite:
    """c ? x : y = a gather from both, which keeps infinities and NaN apart"""
    sizes = type_of(x).size, type_of(y).size
    b.budget.constant("the places to select from", sum(sizes))
    in_x = b.tensor(np.arange(sizes[0]).reshape(dims(x)), I32)
    in_y = b.tensor(np.arange(sizes[1]).reshape(dims(y)) + sizes[0], I32)
    both = b.concat([b.reshape(x, (-1,)), b.reshape(y, (-1,))], 0)
    return b.op(Gather, both, b.add(in_y, b.mul(b.cast(c, I32), b.sub(in_x, in_y))), axis=0)
