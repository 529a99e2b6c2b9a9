"""The meanings of `arith`'s elementwise ops, on tensors and on scalars.

Integers are signless: each op says how it reads them, and results wrap. Where MLIR gives poison
for the operands, such as a division by zero, the op is `Undefined`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects.arith import (
    has_overflow_flag,
    predicate_of,
    rounds_to_nearest_even,
    takes_no_negatives,
)
from tosa_lite.evaluation.meanings import Meaning
from tosa_lite.ir.arith_rules import IndexCastUIOp, RemfOp
from tosa_lite.ir.op import constant_held_by
from tosa_lite.ir.types import scalar_element, type_of
from tosa_lite.numerics import Array, Undefined, require
from tosa_lite.numerics.arithmetic import convert, divide_towards_zero, within, wrapped
from tosa_lite.numerics.elements import BOOL, Element, widened

# Reads an operand of some element type into the NumPy type that an op computes in.
Reading = Callable[[Array, Element], Array]

_WIDEST = 64


def _element(value: SSAValue) -> Element:
    """Of a tensor, or of a scalar."""
    tensor = type_of(value)
    return scalar_element(tensor) or tensor.element


def _signed(x: Array, element: Element) -> Array:
    spare = _WIDEST - element.bits
    return (x.astype(np.int64) << spare) >> spare


def _unsigned(x: Array, element: Element) -> Array:
    return _signed(x, element).astype(np.uint64) & np.uint64((1 << element.bits) - 1)


def _float(x: Array, element: Element) -> Array:
    return widened(x)


def _as_is(x: Array, element: Element) -> Array:
    return x


_READING_BY_FLAG = {
    arith.IntegerOverflowFlag.NSW: _signed,
    arith.IntegerOverflowFlag.NUW: _unsigned,
}


def _stored(values: Any, element: Element) -> Array:
    """Floats are rounded, and integers keep their low bits."""
    values = np.asarray(values)
    if element is BOOL:
        return (values.astype(np.int64) & 1) != 0
    if element.is_integer:
        return wrapped(values, element)
    # NumPy's own types take a 64-bit integer with a single rounding.
    return values.astype(element.dtype) if element.bits >= 32 else convert(values, element)


def _operands(op: Operation, arguments: tuple[Any, ...], read: Reading) -> list[Array]:
    elements = map(_element, op.operands)
    arrays = [read(np.asarray(x, e.dtype), e) for x, e in zip(arguments, elements)]
    shapes = {x.shape for x, value in zip(arrays, op.operands) if type_of(value).is_tensor}
    require(len(shapes) <= 1, f"has operands of different shapes: {sorted(map(list, shapes))}")
    return arrays


def _with_op(read: Reading, function: Callable[..., Any]) -> Meaning:
    """The meaning `function(op, *operands)`, for an op whose types or fields matter."""

    def meaning(op: Operation, *arguments: Any) -> Array:
        require(rounds_to_nearest_even(op), "has no NumPy meaning for its rounding mode")
        return _stored(function(op, *_operands(op, arguments, read)), _element(op.results[0]))

    return meaning


def _plain(read: Reading, function: Callable[..., Any]) -> Meaning:
    return _with_op(read, lambda op, *operands: function(*operands))


def _constant(op: arith.ConstantOp) -> Array:
    if (constant := constant_held_by(op)) is not None:
        return constant.array()
    element = _element(op.result)
    if type_of(op.result).is_tensor or element.kind == "opaque":
        raise Undefined(f"has no NumPy meaning for {type_of(op.result)}")
    return _stored(op.value.value.data, element)  # type: ignore[union-attr]


# Casts


def _unsigned_cast(op: Operation, x: Array) -> Array:
    if takes_no_negatives(op):
        require((_signed(x, _element(op.operands[0])) >= 0).all(), "is nneg, but has a negative")
    return x


def _float_to_integer(op: Operation, x: Array, *, signed: bool) -> Array:
    """Rounds towards zero."""
    element = _element(op.results[0])
    span = 2.0**element.bits
    low, high = (-span / 2, span / 2) if signed else (0.0, span)
    whole = np.trunc(x.astype(np.float64))
    require(((low <= whole) & (whole < high)).all(), f"casts a value that {element} cannot hold")
    return whole.astype(np.int64 if signed else np.uint64)


def _bitcast(op: Operation, x: Array) -> Array:
    source, to = _element(op.operands[0]), _element(op.results[0])
    bits = x.view(f"u{x.itemsize}") if source.is_float else _unsigned(x, source)
    return bits.astype(f"u{to.dtype.itemsize}").view(to.dtype) if to.is_float else bits


# Integers


def _wrapping(op: Operation, a: Array, b: Array, *, by: np.ufunc) -> Array:
    element = _element(op.results[0])
    result = np.asarray(by(a, b))
    for flag, read in _READING_BY_FLAG.items():
        if has_overflow_flag(op, flag):
            exact = by(read(a, element).astype(object), read(b, element).astype(object))
            require(np.all(exact == read(result, element).astype(object)), f"overflows {element}")
    return result


def _divide(op: Operation, a: Array, b: Array, *, by: Callable[[Array, Array], Array]) -> Array:
    require(b.all(), "divides by zero")
    element = _element(op.results[0])
    if a.dtype.kind == "i" and by is not np.fmod:
        lowest = -(1 << (element.bits - 1))
        require(not ((a == lowest) & (b == -1)).any(), f"overflows {element}")
    return by(a, b)


def _upwards(a: Array, b: Array) -> Array:
    return a // b + (a % b != 0)


def _shift(op: Operation, a: Array, b: Array, *, by: np.ufunc) -> Array:
    last = _element(op.results[0]).bits - 1
    require(within(b, 0, last), f"has a shift outside [0, {last}]")
    return by(a, b)


def _add_with_carry(op: Operation, *arguments: Any) -> list[Array]:
    a, b = _operands(op, arguments, _unsigned)
    element = _element(op.results[0])
    total = _stored(a + b, element)
    return [total, _unsigned(total, element) < a]


def _whole_product(op: Operation, *arguments: Any, read: Reading) -> list[Array]:
    """Its low and its high half. Python's integers hold all 128 bits."""
    a, b = _operands(op, arguments, read)
    element = _element(op.results[0])
    product, mask = a.astype(object) * b.astype(object), (1 << element.bits) - 1
    halves = product & mask, (product >> element.bits) & mask
    return [_stored(np.array(half, np.uint64), element) for half in halves]


# Comparisons and extrema


def _compare(op: arith.CmpiOp | arith.CmpfOp, *arguments: Any) -> Array:
    predicate = predicate_of(op)
    of_integers = _unsigned if predicate.is_unsigned else _signed
    a, b = _operands(op, arguments, _float if isinstance(op, arith.CmpfOp) else of_integers)
    outcomes = [predicate.less, predicate.equal, predicate.greater]
    return np.select([a < b, a == b, a > b], outcomes, predicate.unordered)


def _extremum(a: Array, b: Array, *, by: np.ufunc, tie: np.ufunc) -> Array:
    """-0 counts as less than +0: `tie` says from the signs of equal operands which one to keep."""
    return np.where(a == b, np.where(tie(np.signbit(a), np.signbit(b)), a, b), by(a, b))


MEANINGS: dict[type[Operation], Meaning] = {
    arith.ConstantOp: _constant,
    arith.ExtSIOp: _plain(_signed, np.asarray),
    arith.ExtUIOp: _with_op(_unsigned, _unsigned_cast),
    arith.TruncIOp: _plain(_signed, np.asarray),
    arith.IndexCastOp: _plain(_signed, np.asarray),
    IndexCastUIOp: _with_op(_unsigned, _unsigned_cast),
    arith.SIToFPOp: _plain(_signed, np.asarray),
    arith.UIToFPOp: _with_op(_unsigned, _unsigned_cast),
    arith.ExtFOp: _plain(_float, np.asarray),
    arith.TruncFOp: _plain(_float, np.asarray),
    arith.FPToSIOp: _with_op(_float, partial(_float_to_integer, signed=True)),
    arith.FPToUIOp: _with_op(_float, partial(_float_to_integer, signed=False)),
    arith.BitcastOp: _with_op(_as_is, _bitcast),
    arith.AddiOp: _with_op(_signed, partial(_wrapping, by=np.add)),
    arith.SubiOp: _with_op(_signed, partial(_wrapping, by=np.subtract)),
    arith.MuliOp: _with_op(_signed, partial(_wrapping, by=np.multiply)),
    arith.AddUIExtendedOp: _add_with_carry,
    arith.MulSIExtendedOp: partial(_whole_product, read=_signed),
    arith.MulUIExtendedOp: partial(_whole_product, read=_unsigned),
    arith.DivSIOp: _with_op(_signed, partial(_divide, by=divide_towards_zero)),
    arith.DivUIOp: _with_op(_unsigned, partial(_divide, by=np.floor_divide)),
    arith.FloorDivSIOp: _with_op(_signed, partial(_divide, by=np.floor_divide)),
    arith.CeilDivSIOp: _with_op(_signed, partial(_divide, by=_upwards)),
    arith.CeilDivUIOp: _with_op(_unsigned, partial(_divide, by=_upwards)),
    arith.RemSIOp: _with_op(_signed, partial(_divide, by=np.fmod)),
    arith.RemUIOp: _with_op(_unsigned, partial(_divide, by=np.fmod)),
    arith.MaxSIOp: _plain(_signed, np.maximum),
    arith.MaxUIOp: _plain(_unsigned, np.maximum),
    arith.MinSIOp: _plain(_signed, np.minimum),
    arith.MinUIOp: _plain(_unsigned, np.minimum),
    arith.AndIOp: _plain(_signed, np.bitwise_and),
    arith.OrIOp: _plain(_signed, np.bitwise_or),
    arith.XOrIOp: _plain(_signed, np.bitwise_xor),
    arith.ShLIOp: _with_op(_unsigned, partial(_shift, by=np.left_shift)),
    arith.ShRSIOp: _with_op(_signed, partial(_shift, by=np.right_shift)),
    arith.ShRUIOp: _with_op(_unsigned, partial(_shift, by=np.right_shift)),
    arith.AddfOp: _plain(_float, np.add),
    arith.SubfOp: _plain(_float, np.subtract),
    arith.MulfOp: _plain(_float, np.multiply),
    arith.DivfOp: _plain(_float, np.divide),
    RemfOp: _plain(_float, np.fmod),
    arith.NegfOp: _plain(_float, np.negative),
    arith.MaximumfOp: _plain(_float, partial(_extremum, by=np.maximum, tie=np.less)),
    arith.MinimumfOp: _plain(_float, partial(_extremum, by=np.minimum, tie=np.greater)),
    arith.MaxnumfOp: _plain(_float, partial(_extremum, by=np.fmax, tie=np.less)),
    arith.MinnumfOp: _plain(_float, partial(_extremum, by=np.fmin, tie=np.greater)),
    arith.CmpiOp: _compare,
    arith.CmpfOp: _compare,
    arith.SelectOp: _plain(_as_is, np.where),
}
