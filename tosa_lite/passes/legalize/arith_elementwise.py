"""The arithmetic and comparisons of `arith` on tensors that TOSA can compute exactly."""

from __future__ import annotations

from functools import reduce
from typing import Any

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.dialects.arith import Predicate, has_overflow_flag, predicate_of
from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.ir.types import type_of
from tosa_lite.numerics.elements import BOOL, I32
from tosa_lite.passes.legalize.arith_casts import tensor_element
from tosa_lite.rewriting import Decline, Rewrite, rule

_BITWISE: dict[type[Operation], type[tosa.TosaOp]] = {
    arith.AndIOp: tosa.BitwiseAnd,
    arith.OrIOp: tosa.BitwiseOr,
    arith.XOrIOp: tosa.BitwiseXor,
}
_COUNTERPARTS: dict[type[Operation], tuple[type[tosa.TosaOp], dict[str, Any]]] = {
    arith.AddfOp: (tosa.Add, {}),
    arith.SubfOp: (tosa.Sub, {}),
    arith.MulfOp: (tosa.Mul, {}),
    arith.MaximumfOp: (tosa.Maximum, {}),
    arith.MinimumfOp: (tosa.Minimum, {}),
    arith.MaxnumfOp: (tosa.Maximum, {"nan_mode": "IGNORE"}),
    arith.MinnumfOp: (tosa.Minimum, {"nan_mode": "IGNORE"}),
    arith.MuliOp: (tosa.Mul, {}),
    arith.DivSIOp: (tosa.IntDiv, {}),
    arith.MaxSIOp: (tosa.Maximum, {}),
    arith.MinSIOp: (tosa.Minimum, {}),
    arith.ShLIOp: (tosa.LogicalLeftShift, {}),
    arith.ShRSIOp: (tosa.ArithmeticRightShift, {"round": False}),
}


def _numbers(op: Operation) -> tuple[SSAValue, SSAValue]:
    """The two operands of an op that would read `true` as -1 or wrap it, which TOSA does not."""
    tensor_element(op)
    x, y = op.operands
    if type_of(x).element is BOOL:
        raise Decline("TOSA has no arithmetic on i1")
    return x, y


def _unsigned_numbers(op: Operation) -> tuple[SSAValue, SSAValue]:
    x, y = _numbers(op)
    if type_of(x).element.bits > I32.bits:
        raise Decline(f"an unsigned {type_of(x).element} cannot be narrowed to TOSA's types")
    return x, y


def _sign_flipped(b: Builder, x: SSAValue) -> SSAValue:
    """Turns the unsigned order into the signed one, and back."""
    return b.binary(tosa.BitwiseXor, x, type_of(x).element.lowest)


@rule
def binary_counterpart(
    op: arith.FloatingPointLikeBinaryOperation | arith.SignlessIntegerBinaryOperation, b: Builder
) -> Rewrite:
    """addf(x, y) = add(x, y), and so on"""
    if type(op) in _BITWISE:
        tensor_element(op)
        return b.binary(_BITWISE[type(op)], op.lhs, op.rhs)
    if type(op) not in _COUNTERPARTS:
        return None
    cls, fields = _COUNTERPARTS[type(op)]
    return b.cast(b.binary(cls, *_numbers(op), **fields), tensor_element(op))


@rule
def negf_to_negate(op: arith.NegfOp, b: Builder) -> Rewrite:
    """negf(x) = negate(x)"""
    tensor_element(op)
    return b.negate(op.operand)


@rule
def arith_select(op: arith.SelectOp, b: Builder) -> Rewrite:
    """arith.select(p, x, y) = select(p, x, y)"""
    tensor_element(op)
    return b.select(op.cond, op.lhs, op.rhs)


@rule
def wrapping_sum(op: arith.AddiOp | arith.SubiOp, b: Builder) -> Rewrite:
    """addi(x, y) = add(x ^ s, y) ^ s, where the sign bit s keeps TOSA's add from overflowing"""
    (x, y), element = _numbers(op), tensor_element(op)
    is_sum = isinstance(op, arith.AddiOp)
    combine = b.add if is_sum else b.sub
    if element.bits < I32.bits:
        return b.cast(combine(b.cast(x, I32), b.cast(y, I32)), element)
    never_wraps = has_overflow_flag(op, arith.IntegerOverflowFlag.NSW)
    if never_wraps or element.bits > I32.bits:  # as everywhere, 64-bit values are taken to fit
        return combine(x, y)
    # Terms of opposite signs cannot overflow a sum, nor terms of one sign a difference.
    differing = b.binary(tosa.BitwiseXor, x, y)
    risky = b.op(tosa.BitwiseNot, differing) if is_sum else differing
    sign = b.binary(tosa.BitwiseAnd, risky, element.lowest)
    return b.binary(tosa.BitwiseXor, combine(b.binary(tosa.BitwiseXor, x, sign), y), sign)


@rule
def remainder_by_division(op: arith.RemSIOp, b: Builder) -> Rewrite:
    """remsi(x, y) = x - intdiv(x, y) * y, with 1 for a y of -1, whose quotient may overflow"""
    element = tensor_element(op)
    x, y = (b.cast(each, I32) if element.bits < I32.bits else each for each in _numbers(op))
    y = b.select(b.equal(y, -1), 1, y)
    return b.cast(b.sub(x, b.mul(b.intdiv(x, y), y)), element)


@rule
def unsigned_shift(op: arith.ShRUIOp, b: Builder) -> Rewrite:
    """shrui(x, n) = logical_right_shift(x, n)"""
    return b.binary(tosa.LogicalRightShift, *_unsigned_numbers(op))


@rule
def unsigned_extremum(op: arith.MaxUIOp | arith.MinUIOp, b: Builder) -> Rewrite:
    """maxui(x, y) = maximum(x ^ sign, y ^ sign) ^ sign; likewise minui"""
    x, y = (_sign_flipped(b, each) for each in _unsigned_numbers(op))
    return _sign_flipped(b, b.maximum(x, y) if isinstance(op, arith.MaxUIOp) else b.minimum(x, y))


@rule
def arith_comparison(op: arith.CmpiOp | arith.CmpfOp, b: Builder) -> Rewrite:
    """cmpf olt(x, y) = greater(y, x); cmpf uge(x, y) = not(greater(y, x)); and so on"""
    tensor_element(op)
    predicate, x, y = predicate_of(op), op.lhs, op.rhs
    if predicate.is_unsigned:
        x, y = (_sign_flipped(b, each) for each in _unsigned_numbers(op))
    elif predicate.less != predicate.greater:
        x, y = _numbers(op)
    # TOSA's comparisons are false for NaN, so the others are negations. So is the shortest `ne`.
    less, equal, greater, unordered, _ = predicate
    if unordered or (less and greater and isinstance(op, arith.CmpiOp)):
        opposite = Predicate(not less, not equal, not greater)
        return b.op(tosa.LogicalNot, _ordered_comparison(b, opposite, x, y))
    return _ordered_comparison(b, predicate, x, y)


def _ordered_comparison(b: Builder, predicate: Predicate, x: SSAValue, y: SSAValue) -> SSAValue:
    compare = b.greater_equal if predicate.equal else b.greater
    ways = [(x, y)] if predicate.greater else []
    ways += [(y, x)] if predicate.less else []
    if not ways:
        return b.equal(x, y) if predicate.equal else b.greater(x, x)
    holds = [compare(*way) for way in ways]
    return reduce(lambda p, q: b.op(tosa.LogicalOr, p, q), holds)
