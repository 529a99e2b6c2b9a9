"""`arith`'s casts on tensors as TOSA with the same values.

`tosa.cast` reads integers as signed, `true` as 1, and rounds floats to the nearest integer. `arith`
reads integers as each op says, a signed `true` as -1, and rounds floats towards zero.
"""

from __future__ import annotations

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.dialects.arith import rounds_to_nearest_even, takes_no_negatives
from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.ir.arith_rules import IndexCastUIOp
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.numerics.elements import BF16, BOOL, F32, I32, Element
from tosa_lite.passes.legalize.unsigned import MAX_WIDENED_BITS, zero_extended
from tosa_lite.rewriting import Decline, Rewrite, rule

_HALF_BITS = 16  # of an i32; f32 holds either half exactly


def tensor_element(op: Operation) -> Element:
    """The element type of the op's result. Raises `Decline` unless TOSA has its kind of values."""
    if any(type_of(value).shape is None for value in (*op.operands, *op.results)):
        raise Decline("TOSA has only ranked tensors")
    if not rounds_to_nearest_even(op):
        raise Decline("TOSA rounds only to the nearest even")
    return type_of(op.results[0]).element


@rule
def signed_cast(op: arith.ExtSIOp | arith.SIToFPOp | arith.IndexCastOp, b: Builder) -> Rewrite:
    """extsi(x) = sitofp(x) = index_cast(x) = cast(x); of i1, select(x, -1, 0)"""
    x, to = op.input, tensor_element(op)
    if type_of(x).element is BOOL:
        return b.select(x, b.splat(-1, to, (1,) * type_of(x).rank), 0)
    return _low_bits(b, x, to)


@rule
def truncating_cast(op: arith.TruncIOp, b: Builder) -> Rewrite:
    """trunci(x) = cast(x); to i1, cast(x & 1)"""
    return _low_bits(b, op.input, tensor_element(op))


def _low_bits(b: Builder, x: SSAValue, to: Element) -> SSAValue:
    return b.cast(b.binary(tosa.BitwiseAnd, x, 1) if to is BOOL else x, to)


@rule
def float_cast(op: arith.ExtFOp | arith.TruncFOp, b: Builder) -> Rewrite:
    """extf(x) = truncf(x) = cast(x)"""
    return b.cast(op.input, tensor_element(op))


@rule
def unsigned_cast(op: arith.ExtUIOp | arith.UIToFPOp | IndexCastUIOp, b: Builder) -> Rewrite:
    """extui(x: i8) = uitofp(x) = cast(i32(x) & 255); an i32 becomes a float half by half"""
    x, to = op.input, tensor_element(op)
    source = type_of(x).element
    is_index = isinstance(defining_op(x), tosa.ArgExtreme)
    is_never_negative = source is BOOL or is_index or takes_no_negatives(op)
    if is_never_negative or (not to.is_float and to.bits <= source.bits):
        return _low_bits(b, x, to)
    if source.bits <= MAX_WIDENED_BITS:
        return b.cast(zero_extended(b, x), to)
    if not to.is_float:
        return b.op(tosa.Cast, x, element=to, input_unsigned=True)
    # The sum is rounded once. f16 overflows before f32 starts to round, but bf16 does not.
    if source is not I32 or to is BF16:
        return Decline(f"TOSA has no cast from an unsigned {source} to {to}")
    wide = to if to.bits >= F32.bits else F32
    high = b.cast(b.binary(tosa.LogicalRightShift, x, _HALF_BITS), wide)
    low = b.cast(b.binary(tosa.BitwiseAnd, x, (1 << _HALF_BITS) - 1), wide)
    return b.cast(b.add(b.mul(high, 1 << _HALF_BITS), low), to)


@rule
def float_to_signed(op: arith.FPToSIOp, b: Builder) -> Rewrite:
    """fptosi(x) = cast(select(x >= 0, floor(x), ceil(x)))"""
    x, to = op.input, tensor_element(op)
    whole = b.select(b.greater_equal(x, 0), b.op(tosa.Floor, x), b.op(tosa.Ceil, x))
    return b.cast(whole, to)


@rule
def float_to_unsigned(op: arith.FPToUIOp, b: Builder) -> Rewrite:
    """fptoui(x) = cast(floor(|x|)), less 2**bits where that is beyond the signed range"""
    x, to = op.input, tensor_element(op)
    whole = b.op(tosa.Floor, b.op(tosa.Abs, x))  # only what rounds to 0 may be negative
    if to.bits < I32.bits:
        return b.cast(b.cast(whole, I32), to)
    whole = whole if type_of(x).element.bits >= F32.bits else b.cast(whole, F32)
    span = 2.0**to.bits
    return b.cast(b.select(b.greater_equal(whole, span / 2), b.sub(whole, span), whole), to)
