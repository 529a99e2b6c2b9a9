"""Identities of the elementwise ops."""

from __future__ import annotations

from collections.abc import Iterator
from math import copysign

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.nesting import values_defined_by
from tosa_lite.ir.op import constant_of, ints_of, producer, splat_of
from tosa_lite.ir.shape_rules import broadcast
from tosa_lite.ir.types import DYNAMIC, Shape, type_of
from tosa_lite.ir.xdsl_internals import operands_of, uses_of
from tosa_lite.numerics.elements import I32
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule

Commutative = (
    tosa.Add
    | tosa.Maximum
    | tosa.Minimum
    | tosa.Equal
    | tosa.BitwiseAnd
    | tosa.BitwiseOr
    | tosa.BitwiseXor
    | tosa.LogicalAnd
    | tosa.LogicalOr
    | tosa.LogicalXor
)

_SHOW_A_ZEROS_SIGN = (tosa.Reciprocal, tosa.Rsqrt, tosa.Pow)
_HIDE_A_ZEROS_SIGN = (
    *(tosa.Abs, tosa.Cos, tosa.Exp, tosa.Log, tosa.Sigmoid, tosa.Comparison, tosa.ArgExtreme),
    *(tosa.Convolution, tosa.MatrixProduct),
)
_MAX_USES_FOLLOWED = 256
_MAX_SHIFT = 62  # at which 1 << shift still fits i64


def either_order(op: tosa.Broadcasting) -> Iterator[tuple[SSAValue, SSAValue]]:
    yield op.input1, op.input2
    yield op.input2, op.input1


def unchanged(op: tosa.TosaOp, x: SSAValue) -> SSAValue | None:
    """`x`, unless the op broadcasts or converts it."""
    tensor = type_of(x)
    if tensor != op.result_type:
        return None
    if tensor.is_static:
        return x
    broadcast_operands = tuple(operands_of(op))[: getattr(op, "ARITY", 1)]
    others = [type_of(value).shape for value in broadcast_operands if value is not x]
    return None if any(_may_spread(tensor.shape, other) for other in others) else x


def _may_spread(shape: Shape | None, other: Shape | None) -> bool:
    """A dynamic size may be 1 at run time, and is then broadcast to the other operand's."""
    if other is None:
        return True
    return any(n != 1 for axis, n in enumerate(other) if shape is None or shape[axis] == DYNAMIC)


def filled(op: tosa.TosaOp, value: float, b: Builder) -> SSAValue | None:
    result = op.result_type
    return b.splat(value, result.element, result.dims) if result.is_static else None


@rule
def constant_to_the_right(op: Commutative, b: Builder) -> Rewrite:
    """constant + x = x + constant, so that other rules need one form"""
    if constant_of(op.input1) is None or constant_of(op.input2) is not None:
        return None
    return b.clone(op, [op.input2, op.input1])


def _zero_sign_may_show(value: SSAValue) -> bool:
    """TOSA lets a sum of zeros have either sign, but 1/x would turn that into an infinity's."""
    pending, seen, budget = [value], {value}, _MAX_USES_FOLLOWED
    while pending:
        for use in uses_of(pending.pop()):
            user, budget = use.operation, budget - 1
            if budget < 0 or isinstance(user, _SHOW_A_ZEROS_SIGN):
                return True
            if not isinstance(user, _HIDE_A_ZEROS_SIGN):
                onward = [each for each in _fed_by(user) if each not in seen]
                seen.update(onward)
                pending += onward
    return False


def _fed_by(op: Operation) -> list[SSAValue]:
    """The values that an op's operands flow into, across the borders of regions too."""
    owner = (op.parent_op() or op) if type(op) is tosa.Yield else op
    return values_defined_by(owner) if owner.regions else list(owner.results)


@rule
def add_zero(op: tosa.Add | tosa.Sub, b: Builder) -> Rewrite:
    """x + 0 = x - 0 = x"""
    zero = splat_of(op.input2)
    if zero != 0 or (x := unchanged(op, op.input1)) is None:
        return None
    added = zero if isinstance(op, tosa.Add) else -zero
    adds_positive_zero = isinstance(zero, float) and copysign(1, added) > 0
    if adds_positive_zero and _zero_sign_may_show(op.output):
        return Decline("it turns -0.0 into 0.0, which a later division may show")
    return x


@rule
def multiply_by_one_or_zero(op: tosa.Mul, b: Builder) -> Rewrite:
    """x * 1 = x, and for integers x * 0 = 0"""
    for x, factor in either_order(op):
        value = splat_of(factor)
        if value is None:
            continue
        shift = 0 if op.result_type.element.is_float else splat_of(op.shift)
        is_one = shift is not None and 0 <= shift <= _MAX_SHIFT and value == 1 << shift
        if is_one and unchanged(op, x):
            return x
        if value == 0:
            if op.result_type.element.is_float:
                return Decline("x * 0 is not 0 for NaN and infinities")
            return filled(op, 0, b)
    return None


@rule
def divide_by_one_or_zero_by_any(op: tosa.IntDiv, b: Builder) -> Rewrite:
    """x / 1 = x, and 0 / x = 0"""
    if splat_of(op.input2) == 1:
        return unchanged(op, op.input1)
    return filled(op, 0, b) if splat_of(op.input1) == 0 and splat_of(op.input2) != 0 else None


@rule
def neutral_operand(
    op: tosa.BitwiseOr
    | tosa.BitwiseXor
    | tosa.LogicalOr
    | tosa.LogicalXor
    | tosa.Shift
    | tosa.LogicalAnd,
    b: Builder,
) -> Rewrite:
    """x | 0 = x ^ 0 = x << 0 = x >> 0 = x, and x and true = x"""
    neutral = int(isinstance(op, tosa.LogicalAnd))
    return unchanged(op, op.input1) if splat_of(op.input2) == neutral else None


@rule
def same_operand_twice(
    op: tosa.Maximum
    | tosa.Minimum
    | tosa.BitwiseAnd
    | tosa.BitwiseOr
    | tosa.LogicalAnd
    | tosa.LogicalOr,
    b: Builder,
) -> Rewrite:
    """max(x, x) = min(x, x) = x & x = x | x = x"""
    return unchanged(op, op.input1) if op.input1 is op.input2 else None


@rule
def compare_with_itself(op: tosa.Comparison, b: Builder) -> Rewrite:
    """x == x, x >= x and not x > x, for integers"""
    if op.input1 is not op.input2 or type_of(op.input1).element.kind not in ("int", "uint", "bool"):
        return None
    return filled(op, not isinstance(op, tosa.Greater), b)


@rule
def applied_twice(op: tosa.Abs | tosa.Ceil | tosa.Floor, b: Builder) -> Rewrite:
    """abs(abs(x)) = abs(x), and likewise for ceil and floor"""
    return op.input1 if producer(op.input1, type(op)) else None


@rule
def not_of_not(op: tosa.LogicalNot | tosa.BitwiseNot, b: Builder) -> Rewrite:
    """not(not(x)) = x"""
    inner = producer(op.input1, type(op))
    return inner.input1 if inner else None


@rule
def negate_of_negate(op: tosa.Negate, b: Builder) -> Rewrite:
    """-(-x) = x, where the inner one cannot saturate"""
    inner = producer(op.input1, tosa.Negate)
    if inner is None:
        return None
    if any(splat_of(zp) != 0 for each in (op, inner) for zp in (each.input1_zp, each.output_zp)):
        return Decline("its zero points are not all 0")
    element = op.result_type.element
    if not element.is_float and element.bits < I32.bits:
        return Decline(f"negating {element.lowest} saturates")
    return inner.input1


@rule
def select_of_negation(op: tosa.Select, b: Builder) -> Rewrite:
    """select(not(c), x, y) = select(c, y, x)"""
    negation = producer(op.input1, tosa.LogicalNot)
    return b.clone(op, [negation.input1, op.input3, op.input2]) if negation else None


@rule
def select_without_a_choice(op: tosa.Select, b: Builder) -> Rewrite:
    """select(true, x, y) = select(false, y, x) = select(c, x, x) = x"""
    condition = splat_of(op.input1)
    if condition is None and op.input2 is not op.input3:
        return None
    return unchanged(op, op.input2 if condition else op.input3)


@rule
def broadcast_instead_of_tile(op: tosa.Broadcasting | tosa.Select, b: Builder) -> Rewrite:
    """f(tile(x), y) = f(x, y), where y broadcasts x just as far"""
    operands = list(operands_of(op))
    for index in range(op.ARITY):
        tile = producer(operands[index], tosa.Tile)
        if tile is None or not op.result_type.is_static or not type_of(tile.input1).is_static:
            continue
        multiples, source = ints_of(tile.multiples), type_of(tile.input1)
        if multiples is None or source.element != tile.result_type.element:
            continue
        changed = [*operands[:index], tile.input1, *operands[index + 1 :]]
        only_spreads = all(1 in pair for pair in zip(multiples, source.dims))
        if only_spreads and broadcast(*map(type_of, changed[: op.ARITY])) == op.result_type.shape:
            return b.clone(op, changed)
    return None
