"""Arithmetic, comparisons and logic."""

from __future__ import annotations

from functools import partial, reduce
from math import inf

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import Op
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, dims, element, need, need_float, need_one_of
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import BOOL, I32, I64
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.integer_binary import wrapping


def unary(cls: type[Op], b: NodeBuilder, x: Value) -> Value:
    """The TOSA op of the same meaning."""
    return b.op(cls, x)


def float_unary(cls: type[Op], b: NodeBuilder, x: Value) -> Value:
    """The TOSA op of the same meaning."""
    need_float(x)
    return b.op(cls, x)


def binary(cls: type[Op], b: NodeBuilder, x: Value, y: Value) -> Value:
    """The TOSA op of the same meaning."""
    return wrapping(b, cls, x, y)


def swapped(cls: type[Op], b: NodeBuilder, x: Value, y: Value) -> Value:
    """x < y is y > x."""
    return wrapping(b, cls, y, x)


def variadic(cls: type[Op], b: NodeBuilder, first: Value, *rest: Value) -> Value:
    """The TOSA op, from left to right."""
    return reduce(partial(wrapping, b, cls), rest, first)


for _op_type, _opset, _function, _cls in (
    ("BitwiseNot", 18, unary, tosa.BitwiseNot),
    ("Not", 1, unary, tosa.LogicalNot),
    ("Ceil", 13, float_unary, tosa.Ceil),
    ("Cos", 22, float_unary, tosa.Cos),
    ("Erf", 13, float_unary, tosa.Erf),
    ("Exp", 13, float_unary, tosa.Exp),
    ("Floor", 13, float_unary, tosa.Floor),
    ("Log", 13, float_unary, tosa.Log),
    ("Sigmoid", 13, float_unary, tosa.Sigmoid),
    ("Sin", 22, float_unary, tosa.Sin),
    ("Tanh", 13, float_unary, tosa.Tanh),
    ("Add", 14, binary, tosa.Add),
    ("And", 7, binary, tosa.LogicalAnd),
    ("BitwiseAnd", 18, binary, tosa.BitwiseAnd),
    ("BitwiseOr", 18, binary, tosa.BitwiseOr),
    ("BitwiseXor", 18, binary, tosa.BitwiseXor),
    ("Equal", 19, binary, tosa.Equal),
    ("Greater", 13, binary, tosa.Greater),
    ("GreaterOrEqual", 16, binary, tosa.GreaterEqual),
    ("Mul", 14, binary, tosa.Mul),
    ("Or", 7, binary, tosa.LogicalOr),
    ("Sub", 14, binary, tosa.Sub),
    ("Xor", 7, binary, tosa.LogicalXor),
    ("Less", 13, swapped, tosa.Greater),
    ("LessOrEqual", 16, swapped, tosa.GreaterEqual),
    ("Max", 13, variadic, tosa.Maximum),
    ("Min", 13, variadic, tosa.Minimum),
    ("Sum", 13, variadic, tosa.Add),
):
    converts(_op_type, opset=_opset, takes_empty=True)(partial(_function, _cls))


@converts("Abs", opset=13)
def absolute(b: NodeBuilder, x: Value) -> Value:
    """|x|"""
    return b.abs(x)


@converts("Neg", opset=13)
def negate(b: NodeBuilder, x: Value) -> Value:
    """-x"""
    return b.negate(x)


@converts("Sign", opset=13)
def sign(b: NodeBuilder, x: Value) -> Value:
    """1, -1, or x itself where it is zero or NaN."""
    return b.select(b.greater(x, 0), 1, b.select(b.less(x, 0), -1, x))


@converts("Mean", opset=13, in_float32=True)
def mean(b: NodeBuilder, first: Value, *rest: Value) -> Value:
    """The sum over the count."""
    need_float(first)
    return b.op(Divide, reduce(b.add, rest, first), b.like(len(rest) + 1, first))


@converts("Tan", opset=22, in_float32=True)
def tangent(b: NodeBuilder, x: Value) -> Value:
    """sin(x) / cos(x)"""
    need_float(x)
    return b.op(Divide, b.op(tosa.Sin, x), b.op(tosa.Cos, x))


@converts("BitShift", opset=28)
def bit_shift(b: NodeBuilder, x: Value, y: Value, *, direction: str) -> Value:
    """A right shift keeps the sign. A distance that is negative or too long leaves only that."""
    need_one_of("direction", direction, "LEFT", "RIGHT")
    kind, is_left = element(x), direction == "LEFT"
    need(kind.is_integer and kind == element(y), "it needs integers of one type")
    if result := maths.folded(b, np.left_shift if is_left else np.right_shift, x, y):
        return result
    x, y = b.widened(x), b.widened(y)
    bits = element(x).bits
    if kind is I64:  # it may be narrowed to i32, so it is shifted in three steps that i32 allows
        most = I32.bits - 1
        distances = [
            b.clamp(y, 0, most),
            b.clamp(b.sub(b.clamp(y, 0, 2 * most), most), 0, most),
            b.sub(b.clamp(y, 2 * most, bits - 1), 2 * most),
        ]
    else:
        distances = [b.minimum(b.maximum(y, 0), bits - 1)]
    shifted = x
    for distance in distances:
        if is_left:
            shifted = b.binary(tosa.LogicalLeftShift, shifted, distance)
        elif kind.kind == "uint":
            shifted = b.binary(tosa.LogicalRightShift, shifted, distance)
        else:
            shifted = b.binary(tosa.ArithmeticRightShift, shifted, distance, round=False)
    if kind.kind == "uint" and kind.bits < bits:  # the longest distance leaves nothing of it
        return b.cast(shifted, kind)
    is_within = b.logical_and(b.greater_equal(y, 0), b.less(y, bits))
    fill = 0 if is_left or kind.kind == "uint" else b.select(b.less(x, 0), b.like(-1, x), 0)
    return b.cast(b.select(is_within, shifted, fill), kind)


@converts("Where", opset=16)
def where(b: NodeBuilder, condition: Value, x: Value, y: Value) -> Value:
    """select"""
    return b.select(condition, x, y)


@converts("IsNaN", opset=20)
def is_nan(b: NodeBuilder, x: Value) -> Value:
    """not x == x"""
    return b.logical_not(b.equal(x, x))


@converts("IsInf", opset=20)
def is_infinite(
    b: NodeBuilder, x: Value, *, detect_negative: int = 1, detect_positive: int = 1
) -> Value:
    """|x| == inf, or x equal to the one infinity that is asked for."""
    need_float(x)
    if detect_negative and detect_positive:
        return b.equal(b.abs(x), inf)
    if detect_negative or detect_positive:
        return b.equal(x, inf if detect_positive else -inf)
    return b.splat(False, BOOL, dims(x))
