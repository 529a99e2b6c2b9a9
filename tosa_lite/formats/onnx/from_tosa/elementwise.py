"""Elementwise ops, casts and integer scaling."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from tosa_lite.dialects import tosa
from tosa_lite.formats.onnx.from_tosa.kernels import Kernels, Value
from tosa_lite.formats.onnx.from_tosa.writers import centred, writes
from tosa_lite.formats.onnx.graph import onnx_element
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import type_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import BOOL, BY_NAME, F32, F64, I32, I64, Element

_SAME = {
    tosa.Abs: "Abs",
    tosa.Add: "Add",
    tosa.Ceil: "Ceil",
    tosa.Cos: "Cos",
    tosa.Erf: "Erf",
    tosa.Exp: "Exp",
    tosa.Floor: "Floor",
    tosa.Greater: "Greater",
    tosa.IntDiv: "Div",
    tosa.Log: "Log",
    tosa.LogicalAnd: "And",
    tosa.LogicalNot: "Not",
    tosa.LogicalOr: "Or",
    tosa.LogicalXor: "Xor",
    tosa.Pow: "Pow",
    tosa.Reciprocal: "Reciprocal",
    tosa.Sigmoid: "Sigmoid",
    tosa.Sin: "Sin",
    tosa.Sub: "Sub",
    tosa.Tanh: "Tanh",
}
_BITWISE = {
    tosa.BitwiseAnd: "And",
    tosa.BitwiseNot: "Not",
    tosa.BitwiseOr: "Or",
    tosa.BitwiseXor: "Xor",
}

_FP8_LAST_FINITE = {"f8E4M3FN": 464.0, "f8E5M2": 61440 - 2**-8}  # the f32 that still rounds down
_SEGMENT = 128  # of the inputs between two entries of an i16 table
_FIRST_OPSET_WITH_BITWISE = 18


def in_any_layout(writer: Callable[..., Value]) -> Callable[..., Value]:
    """Works before the transpose that made the operands, so that it may cancel a later one."""

    @wraps(writer)
    def write(op: tosa.Elementwise, k: Kernels, *operands: Value) -> Value:
        graph, data = k.graph, operands[: op.ARITY]
        perms = {
            graph.shared.transposes.get(x.name, ("", ()))[1]
            for x in data
            if x.name not in graph.shared.constants
        }
        perm = perms.pop() if len(perms) == 1 else ()
        ranks = {len(type_of(value).shape or ()) for value in op.operands[: op.ARITY]}
        if not perm or ranks != {len(perm)}:
            return writer(op, k, *operands)
        before = [k.transpose(x, np.argsort(perm).tolist()) for x in data]
        result = writer(op, k, *before, *operands[op.ARITY :])
        return k.transpose(k.cast(result, op.result_type.element), perm)

    return write


def with_sign(k: Kernels, x: Value, *, unsigned: bool) -> Value:
    """The same bits."""
    return k.cast(x, BY_NAME[f"{'ui' if unsigned else 'i'}{x.element.bits}"])


@writes(*_SAME)
@in_any_layout
def same_operator(op: tosa.Elementwise, k: Kernels, *operands: Value) -> Value:
    return k.apply(_SAME[type(op)], *operands)


def is_low_bits(mask: Array) -> bool:
    return bool(((mask >= 0) & (mask < 1 << 30) & (mask & (mask + 1) == 0)).all())


@writes(*_BITWISE)
@in_any_layout
def bitwise(op: tosa.Elementwise, k: Kernels, *operands: Value) -> Value:
    x, mask = operands[0], k.graph.contents(operands[-1].name)
    is_early = k.graph.opset < _FIRST_OPSET_WITH_BITWISE and x.element in (I32, I64)
    if isinstance(op, tosa.BitwiseAnd) and is_early and mask is not None and is_low_bits(mask):
        return k.apply("Mod", x, k.const(mask + 1, x.element))  # spares the model a new opset
    logical = _BITWISE[type(op)]
    return k.apply(logical if x.element is BOOL else f"Bitwise{logical}", *operands)


@writes(tosa.Identity, "tensor.cast")
def identity(op: Any, k: Kernels, x: Value) -> Value:
    return x


@writes(tosa.Rsqrt)
@in_any_layout
def rsqrt(op: tosa.Rsqrt, k: Kernels, x: Value) -> Value:
    return k.apply("Reciprocal", k.apply("Sqrt", x))


@writes(tosa.Equal)
@in_any_layout
def equal(op: tosa.Equal, k: Kernels, a: Value, b: Value) -> Value:
    return k.equal(a, b)


@writes(tosa.GreaterEqual)
@in_any_layout
def greater_equal(op: tosa.GreaterEqual, k: Kernels, a: Value, b: Value) -> Value:
    return k.greater_equal(a, b)


@writes(tosa.Select)
@in_any_layout
def select(op: tosa.Select, k: Kernels, condition: Value, a: Value, b: Value) -> Value:
    return k.where(condition, a, b)


@writes(tosa.Maximum, tosa.Minimum)
@in_any_layout
def extreme(op: tosa.Maximum | tosa.Minimum, k: Kernels, a: Value, b: Value) -> Value:
    if op.nan_mode == "IGNORE" and a.element.is_float:
        a, b = k.where(k.apply("IsNaN", a), b, a), k.where(k.apply("IsNaN", b), a, b)
    operator = "Max" if isinstance(op, tosa.Maximum) else "Min"
    first, second = map(type_of, op.operands)
    if k.graph.opset == 7 and a.element is F32 and first.is_static and first == second:
        return Value(k.graph.node(operator, a.name, b.name), F32)  # it cannot broadcast yet
    return k.extreme(operator, a, b)


@writes(tosa.Clamp)
@in_any_layout
def clamp(op: tosa.Clamp, k: Kernels, x: Value) -> Value:
    low, high = op.bounds
    if op.nan_mode == "IGNORE" and x.element.is_float:
        x = k.where(k.apply("IsNaN", x), low, x)
    return k.apply("Relu", x) if (low, high) == (0, np.inf) else k.clip(x, low, high)


@writes(tosa.Negate)
@in_any_layout
def negate(op: tosa.Negate, k: Kernels, x: Value, input_zp: Value, output_zp: Value) -> Value:
    element = x.element
    if element.is_float or element.bits >= 32:
        return k.apply("Neg", x)
    offset = k.reshape(k.cast(k.cast(output_zp, element), I32), ())
    negated = k.apply("Sub", offset, centred(k, x, input_zp, I32))
    return k.clip(negated, element.lowest, element.highest)


@writes(tosa.Mul)
@in_any_layout
def mul(op: tosa.Mul, k: Kernels, a: Value, b: Value, shift: Value) -> Value:
    if a.element.is_float:
        return k.apply("Mul", a, b)
    known, b = k.graph.contents(shift.name), k.cast(b, a.element)
    if known is not None and not known.any():
        return k.apply("Mul", k.cast(a, op.result_type.element), k.cast(b, op.result_type.element))
    return scaled(k, k.cast(a, I64), k.cast(b, I64), k.reshape(shift, ()))


def scaled(
    k: Kernels, x: Value, multiplier: Value, shift: Value, *, double_round: bool = False
) -> Value:
    """x * multiplier / 2**shift in i64, with halves rounded up."""
    x, divisor = k.cast(x, I64), k.power_of_two(shift)
    known = k.graph.contents(divisor.name)
    half = k.apply("Div", divisor, 2) if known is None else k.const(known // 2, I64)
    total = k.apply("Add", k.apply("Mul", x, k.cast(multiplier, I64)), half)
    if double_round and (known is None or (known > 1 << 31).any()):
        nudge = k.where(k.apply("Greater", divisor, 1 << 31), k.const(1 << 30, I64), 0)
        is_negative = k.apply("Greater", 0, x)
        total = k.apply("Add", total, k.where(is_negative, k.apply("Neg", nudge), nudge))
    return k.floor_divide(total, divisor)


@writes(tosa.ApplyScale)
def apply_scale(op: tosa.ApplyScale, k: Kernels, x: Value, factor: Value, shift: Value) -> Value:
    return scaled(k, x, factor, shift, double_round=op.rounding_mode == "DOUBLE_ROUND")


@writes(tosa.Rescale)
def rescale(op: tosa.Rescale, k: Kernels, x: Value, *parameters: Value) -> Value:
    multiplier, shift, input_zp, output_zp = parameters
    element = op.result_type.element
    if not op.per_channel:
        multiplier, shift = k.reshape(multiplier, ()), k.reshape(shift, ())
    x = centred(k, with_sign(k, x, unsigned=True) if op.input_unsigned else x, input_zp, I64)
    x = scaled(k, x, multiplier, shift, double_round=op.rounding_mode == "DOUBLE_ROUND")
    if op.output_unsigned or element.kind == "uint":
        element, output_zp = BY_NAME[f"ui{element.bits}"], with_sign(k, output_zp, unsigned=True)
    x = k.apply("Add", x, k.reshape(k.cast(output_zp, I64), ()))
    # The specification has the sum fit i32.
    return x if element.bits >= 32 else k.clip(k.cast(x, I32), element.lowest, element.highest)


def _widened_bits(k: Kernels, x: Value, *, unsigned: bool) -> Value:
    if not 8 <= x.element.bits <= 32:
        raise Invalid(f"shifts or counts the bits of {x.element}, and 8 to 32 bits are supported")
    return k.cast(with_sign(k, x, unsigned=unsigned), I64)


@writes(tosa.LogicalLeftShift, tosa.LogicalRightShift)
@in_any_layout
def logical_shift(op: tosa.Shift, k: Kernels, a: Value, b: Value) -> Value:
    operator = "Mul" if isinstance(op, tosa.LogicalLeftShift) else "Div"
    return k.apply(operator, _widened_bits(k, a, unsigned=True), k.power_of_two(b))


@writes(tosa.ArithmeticRightShift)
@in_any_layout
def arithmetic_shift(op: tosa.ArithmeticRightShift, k: Kernels, a: Value, b: Value) -> Value:
    known = k.graph.contents(b.name)
    if a.element is I64 and not op.round and known is not None and (known < 63).all():
        return k.floor_divide(a, k.power_of_two(b))
    a = _widened_bits(k, a, unsigned=False)
    return scaled(k, a, k.const(1, I64), b) if op.round else k.floor_divide(a, k.power_of_two(b))


@writes(tosa.Clz)
@in_any_layout
def clz(op: tosa.Clz, k: Kernels, x: Value) -> Value:
    """A binary search for the highest bit that is set."""
    rest, zeros = _widened_bits(k, x, unsigned=True), k.const(x.element.bits, I64)
    for step in (16, 8, 4, 2, 1):
        is_above = k.apply("Greater", rest, (1 << step) - 1)
        zeros = k.where(is_above, k.apply("Sub", zeros, step), zeros)
        rest = k.where(is_above, k.apply("Div", rest, 1 << step), rest)
    return k.apply("Sub", zeros, rest)


@writes(tosa.Table)
@in_any_layout
def table(op: tosa.Table, k: Kernels, x: Value, entries: Value) -> Value:
    bits = x.element.bits
    if bits not in (8, 16):
        raise Invalid(f"has no meaning for {x.element}")
    x = k.apply("Add", k.cast(with_sign(k, x, unsigned=False), I32), 1 << (bits - 1))
    if bits == 8:
        return k.gather(entries, x, 0)
    entries, place = k.cast(entries, I32), k.apply("Div", x, _SEGMENT)
    base, following = k.gather(entries, place, 0), k.gather(entries, k.apply("Add", place, 1), 0)
    fraction = k.apply("Sub", x, k.apply("Mul", place, _SEGMENT))
    rise = k.apply("Mul", k.apply("Sub", following, base), fraction)
    return k.apply("Add", k.apply("Mul", base, _SEGMENT), rise)


@writes(tosa.Cast)
@in_any_layout
def cast(op: tosa.Cast, k: Kernels, x: Value) -> Value:
    element = op.result_type.element.storage
    x = with_sign(k, x, unsigned=True) if op.input_unsigned else x
    if element.is_integer and x.element.is_float:
        return _saturated(k, k.round_to_even(k.cast(x, F32) if x.element.bits < 32 else x), element)
    if element.is_integer and element.bits != onnx_element(element).bits and x.element is not BOOL:
        span = 1 << element.bits
        moved = k.apply("Mod", k.apply("Sub", k.cast(x, I64), element.lowest), span)
        return k.apply("Add", moved, element.lowest)
    if element.name in _FP8_LAST_FINITE and x.element.is_float and x.element.bits > 8:
        # ONNX Runtime turns some values past the type's range into NaN or its largest number.
        x = k.cast(x, F32) if x.element.bits < 32 else x
        overflows = k.apply("Greater", k.apply("Abs", x), _FP8_LAST_FINITE[element.name])
        return k.apply("Mul", x, k.where(overflows, k.const(np.inf, x.element), 1))
    return x


def _saturated(k: Kernels, whole: Value, element: Element) -> Value:
    """ONNX leaves the cast of a float that is out of range undefined."""
    if element.bits <= 16:
        return k.clip(whole, element.lowest, element.highest)
    dtype = whole.element.dtype.type
    largest = float(np.nextafter(dtype(element.highest + 1), dtype(0)))
    inside = k.cast(k.clip(whole, element.lowest, largest), element)
    if whole.element is F64 and element.bits < 53:
        return inside
    return k.where(k.apply("Greater", whole, largest), element.highest, inside)
