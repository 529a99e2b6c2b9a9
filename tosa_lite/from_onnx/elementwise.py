"""Arithmetic, comparisons and logic."""

from __future__ import annotations

from functools import partial, reduce
from math import inf

from tosa_lite.dialects import tosa
from tosa_lite.from_onnx import maths
from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.operands import Value, dims, element, need, need_float, need_one_of
from tosa_lite.from_onnx.table import converts
from tosa_lite.ir.op import Op
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import BOOL, F32, I32

_UNARY = {
    "BitwiseNot": tosa.BitwiseNot,
    "Not": tosa.LogicalNot,
}
_FLOAT_UNARY = {
    "Ceil": tosa.Ceil,
    "Cos": tosa.Cos,
    "Erf": tosa.Erf,
    "Exp": tosa.Exp,
    "Floor": tosa.Floor,
    "Log": tosa.Log,
    "Reciprocal": tosa.Reciprocal,
    "Sigmoid": tosa.Sigmoid,
    "Sin": tosa.Sin,
    "Tanh": tosa.Tanh,
}
_BINARY = {
    "Add": tosa.Add,
    "And": tosa.LogicalAnd,
    "BitwiseAnd": tosa.BitwiseAnd,
    "BitwiseOr": tosa.BitwiseOr,
    "BitwiseXor": tosa.BitwiseXor,
    "Equal": tosa.Equal,
    "Greater": tosa.Greater,
    "GreaterOrEqual": tosa.GreaterEqual,
    "Mul": tosa.Mul,
    "Or": tosa.LogicalOr,
    "Sub": tosa.Sub,
    "Xor": tosa.LogicalXor,
}
_SWAPPED = {"Less": tosa.Greater, "LessOrEqual": tosa.GreaterEqual}
_VARIADIC = {"Max": tosa.Maximum, "Min": tosa.Minimum, "Sum": tosa.Add}

_ALL_WHOLE_FROM = 2.0**23


def unary(cls: type[Op], b: NodeBuilder, x: Value) -> Value:
    """The TOSA op of the same meaning."""
    return b.op(cls, x)


def float_unary(cls: type[Op], b: NodeBuilder, x: Value) -> Value:
    """The TOSA op of the same meaning."""
    need_float(x)
    return b.op(cls, x)


def binary(cls: type[Op], b: NodeBuilder, x: Value, y: Value) -> Value:
    """The TOSA op of the same meaning."""
    return b.binary(cls, x, y)


def swapped(cls: type[Op], b: NodeBuilder, x: Value, y: Value) -> Value:
    """x < y is y > x."""
    return b.binary(cls, y, x)


def variadic(cls: type[Op], b: NodeBuilder, first: Value, *rest: Value) -> Value:
    """The TOSA op, from left to right."""
    return reduce(partial(b.binary, cls), rest, first)


for _function, _classes in (
    (unary, _UNARY),
    (float_unary, _FLOAT_UNARY),
    (binary, _BINARY),
    (swapped, _SWAPPED),
    (variadic, _VARIADIC),
):
    for _op_type, _cls in _classes.items():
        converts(_op_type, takes_empty=True)(partial(_function, _cls))


@converts("Abs")
def absolute(b: NodeBuilder, x: Value) -> Value:
    """|x|"""
    return b.abs(x)


@converts("Neg")
def negate(b: NodeBuilder, x: Value) -> Value:
    """-x"""
    return b.negate(x)


@converts("Sign")
def sign(b: NodeBuilder, x: Value) -> Value:
    """1, -1, or x itself where it is zero or NaN."""
    return b.select(b.greater(x, 0), 1, b.select(b.less(x, 0), -1, x))


@converts("Mean", in_float32=True)
def mean(b: NodeBuilder, first: Value, *rest: Value) -> Value:
    """The sum over the count."""
    need_float(first)
    return maths.quotient(b, reduce(b.add, rest, first), b.like(len(rest) + 1, first))


@converts("Div", in_float32=True)
def divide(b: NodeBuilder, x: Value, y: Value) -> Value:
    """x * (1 / y), refined if it is about to be rounded or compared."""
    return maths.quotient(b, x, y) if element(x).is_float else b.intdiv(x, y)


@converts("Mod")
def modulo(b: NodeBuilder, x: Value, y: Value, *, fmod: int = 0) -> Value:
    """x - x / y * y; without `fmod`, y is added to a remainder of the other sign."""
    if result := maths.folded(b, np.fmod if fmod else np.mod, x, y):
        return result
    need(element(x).is_integer, "TOSA cannot give the exact remainder of floats")
    kind, x, y = element(x), b.index(x), b.index(y)
    divisor = b.select(b.equal(y, -1), 1, y)  # the lowest value over -1 would overflow
    rest = b.sub(x, b.index_product(b.intdiv(x, divisor), divisor))
    if not fmod and kind.kind == "int":
        differs = b.select(b.less(y, 0), b.greater(rest, 0), b.less(rest, 0))
        rest = b.add(rest, b.select(differs, y, 0))
    return b.cast(rest, kind)


@converts("Pow", in_float32=True)
def power(b: NodeBuilder, x: Value, y: Value) -> Value:
    """Products for a small whole exponent; else `pow` of |x|, with C's signs and limits."""
    return maths.power(b, x, y)


@converts("Sqrt", in_float32=True)
def square_root(b: NodeBuilder, x: Value) -> Value:
    """1 / rsqrt(x)"""
    need_float(x)
    return maths.sqrt(b, x)


@converts("Tan", in_float32=True)
def tangent(b: NodeBuilder, x: Value) -> Value:
    """sin(x) / cos(x)"""
    need_float(x)
    return maths.divide(b, b.op(tosa.Sin, x), b.op(tosa.Cos, x))


@converts("Round", in_float32=True)
def round_to_even(b: NodeBuilder, x: Value) -> Value:
    """ceil(x) where a cast to i32 rounds up, else floor(x)."""
    need_float(x)
    if result := maths.folded(b, np.rint, x):
        return result
    nearest = b.cast(b.cast(b.clamp(x, -_ALL_WHOLE_FROM, _ALL_WHOLE_FROM, "IGNORE"), I32), F32)
    return b.select(b.greater(nearest, x), b.op(tosa.Ceil, x), b.op(tosa.Floor, x))


@converts("BitShift")
def bit_shift(b: NodeBuilder, x: Value, y: Value, *, direction: str) -> Value:
    """A logical shift in i32, where a distance past the type's width leaves nothing."""
    need_one_of("direction", direction, "LEFT", "RIGHT")
    if result := maths.folded(b, np.left_shift if direction == "LEFT" else np.right_shift, x, y):
        return result
    cls = tosa.LogicalLeftShift if direction == "LEFT" else tosa.LogicalRightShift
    return b.cast(b.binary(cls, b.widened(x), b.minimum(b.widened(y), 31)), element(x))


@converts("Where")
def where(b: NodeBuilder, condition: Value, x: Value, y: Value) -> Value:
    """select"""
    return b.select(condition, x, y)


@converts("IsNaN")
def is_nan(b: NodeBuilder, x: Value) -> Value:
    """not x == x"""
    return b.logical_not(b.equal(x, x))


@converts("IsInf")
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
