"""i64 and index become i32, and f64 becomes f32.

Values that arrive at run time are taken to fit. A constant must fit, unless it is only a bound or
the other side of a comparison: converters use a type's extremes there to mean "no limit".
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.diagnostics import VerifyError, about, report
from tosa_lite.ir.op import Op, constant_of, producer
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import BOOL, BY_NAME, F32, F64, I32, I64, INDEX, U32, U64, Element
from tosa_lite.operators.base import LiteOp
from tosa_lite.passes.legalize.retyping import elements_of, retype
from tosa_lite.rewriting import Rewrite, apply_rules, rule

Narrower = dict[Element, Element]
_NARROWER = {I64: I32, BY_NAME["si64"]: I32, U64: U32, INDEX: I32, F64: F32}


def narrow(module: ModuleOp, *, keep_i64: bool) -> None:
    """Raises `VerifyError` for the constants and ops that would change their meaning."""
    narrower = {F64: F32, INDEX: I32} if keep_i64 else _NARROWER
    if not any(element in narrower for op in walk(module) for element in elements_of(op)):
        return
    rules = bound_clamp, bound_extremum, bound_comparison
    apply_rules(module, [each.with_options(narrower=narrower) for each in rules])
    ops = walk(module)
    if problems := [about(op, why) for op in ops for why in _obstacles(op, narrower)]:
        raise VerifyError(*problems)
    for op in ops:
        if _wraps(op) and (element := elements_of(op)[0]) in narrower and element.is_integer:
            message = f"is narrowed from {element}, and now wraps at 32 bits"
            report(about(op, message, "remark"))
    retype(module, lambda element: narrower.get(element, element))


def _wraps(op: Operation) -> bool:
    """Whether an integer result that is too large loses its high bits, and is not an error."""
    if isinstance(op, LiteOp):
        return op.wraps_integers
    return isinstance(op, tosa.Mul | tosa.LogicalLeftShift)


def _stored(constant: Constant) -> Array:
    """The elements, or for a splat one of them at the same rank."""
    values = constant.array()
    return np.asarray(values[(slice(1),) * values.ndim] if constant.is_splat else values)


def _nearest(values: Array, element: Element) -> Array:
    """The nearest values of a narrower type, held in the wide one."""
    if element.is_integer:
        return np.asarray(np.clip(values, element.lowest, element.highest))
    with np.errstate(over="ignore", invalid="ignore"):
        return values.astype(element.dtype).astype(values.dtype)


def _misfits(values: Array, element: Element) -> Array:
    """Where values are beyond a narrower type's range."""
    nearest = _nearest(values, element)
    return np.isinf(nearest) & np.isfinite(values) if element.is_float else nearest != values


def _vanishes(values: Array, element: Element) -> bool:
    """Whether a single number, such as an epsilon, would become 0. Among weights some may."""
    return values.size == 1 and bool(values.any()) and not _nearest(values, element).any()


def _obstacles(op: Operation, narrower: Narrower) -> Iterator[str]:
    if op.name.startswith("arith.") and op.operands:  # what is left of these minds the width
        taken = type_of(op.operands[0]).element
        if taken in narrower:
            yield f"takes {taken}, and only the ops of TOSA can be narrowed to {narrower[taken]}"
            return
    element = next(iter(elements_of(op)), None)
    if element is None or (to := narrower.get(element)) is None or op.regions:
        return
    if not isinstance(op, Op):
        if not op.name.startswith("func."):
            yield f"gives {element}, and only the ops of TOSA can be narrowed to {to}"
        return
    constant = op.initial_value if isinstance(op, tosa.Variable) else op.constant
    numbers = [np.array(bound) for bound in op.bounds] if isinstance(op, tosa.Clamp) else []
    if constant is not None and constant.is_elided:
        yield f"has weights that were left out of the file, so they cannot become {to}"
    elif constant is not None:
        numbers = [_stored(constant)]
    for values in numbers:
        misfits = _misfits(values, to) | _vanishes(values, to)
        if misfits.any():
            yield f"holds {values[misfits][0]}, which does not fit {to}; TOSA has no {element}"
    if isinstance(op, LiteOp) and op.may_give_the_lowest_float:
        yield f"gives the lowest {element} for a window of only padding, which does not fit {to}"
    if isinstance(op, tosa.Cast) and op.input_unsigned and to.is_integer:
        source = type_of(op.input).element
        if source.bits == to.bits:
            yield f"reads {source} as unsigned, which does not fit {to}; TOSA has no {element}"
    if isinstance(op, tosa.Clz):
        yield f"counts the bits of {element}, so it cannot be narrowed to {to}"
    distance = constant_of(op.input2) if isinstance(op, tosa.Shift) else None
    if distance is not None and not within(_stored(distance), 0, to.bits - 1):
        yield f"shifts by more than {to.bits - 1}, so it cannot be narrowed to {to}"


def _wide_constant(value: SSAValue, narrower: Narrower) -> tuple[Array, Array, Element] | None:
    """Its values, the nearest narrow ones, and their type."""
    constant, to = constant_of(value), narrower.get(type_of(value).element)
    if constant is None or to is None:
        return None
    return _stored(constant), _nearest(_stored(constant), to), to


def _like(b: Builder, model: SSAValue, values: Array, element: Element | None = None) -> SSAValue:
    tensor = type_of(model)
    return b.const(np.broadcast_to(values, tensor.dims), element or tensor.element)


@rule
def bound_clamp(op: tosa.Clamp, b: Builder, *, narrower: Narrower = _NARROWER) -> Rewrite:
    """clamp(x, -huge, huge) = clamp(x, lowest, highest) of the narrow type, for x that fits it"""
    to = narrower.get(op.result_type.element)
    if to is None:
        return None
    low, high = op.bounds
    if to.is_float:
        low = -math.inf if low < -to.largest_finite else low
        high = math.inf if high > to.largest_finite else high
    else:
        low, high = max(low, to.lowest), min(high, to.highest)
    if (low, high) == op.bounds or low > high:
        return None
    return b.clamp(op.input, low, high, op.nan_mode)


@rule
def bound_extremum(
    op: tosa.Maximum | tosa.Minimum, b: Builder, *, narrower: Narrower = _NARROWER
) -> Rewrite:
    """minimum(x, huge) = minimum(x, highest of the narrow type); likewise maximum(x, -huge)"""
    for index, value in enumerate(op.operands):
        if wide := _wide_constant(value, narrower):
            values, nearest, to = wide
            never_wins = values > 0 if isinstance(op, tosa.Minimum) else values < 0
            idle = _misfits(values, to) & never_wins
            if idle.any():
                operands = list(op.operands)
                operands[index] = _like(b, value, np.where(idle, nearest, values))
                return b.clone(op, operands)
    return None


@rule
def bound_comparison(op: tosa.Comparison, b: Builder, *, narrower: Narrower = _NARROWER) -> Rewrite:
    """x > c = x > r if the nearest narrow value r is below c, else x >= r; and x == c is false"""
    for index, value in enumerate(op.operands):
        wide = _wide_constant(value, narrower)
        if wide is None:
            continue
        values, nearest, to = wide
        # An operand that was really wide is rounded too, so it should meet the rounded constant.
        widening = producer(op.operands[1 - index], tosa.Cast)
        source = None if widening is None else type_of(widening.input).element
        is_narrow = source is not None and source.is_float and source.bits <= to.bits
        moved = (nearest < values) | (nearest > values) if is_narrow else _misfits(values, to)
        moved = moved | _vanishes(values, to)
        if not moved.any():
            continue
        operands = list(op.operands)
        operands[index] = _like(b, value, np.where(moved, nearest, values))
        if isinstance(op, tosa.Equal):
            return b.op(tosa.LogicalAnd, b.equal(*operands), _like(b, value, ~moved, BOOL))
        is_on_the_right = index == 1
        becomes_strict = nearest < values if is_on_the_right else nearest > values
        is_strict = np.where(moved, becomes_strict, isinstance(op, tosa.Greater))
        if is_strict.all() or not is_strict.any():
            return b.op(tosa.Greater if is_strict.all() else tosa.GreaterEqual, *operands)
        strict, lax = b.greater(*operands), b.greater_equal(*operands)
        return b.select(_like(b, value, is_strict, BOOL), strict, lax)
    return None
