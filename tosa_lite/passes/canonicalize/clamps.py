"""Clamps, and the maxima and minima against a constant that amount to one."""

from __future__ import annotations

from math import isnan
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import defining_op, splat_of
from tosa_lite.passes.canonicalize.elementwise import unchanged
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule

_CLAMPED_INTEGER_BITS = (8, 16)  # TOSA has no clamp for other integers


class _Limits(NamedTuple):
    source: SSAValue
    low: float
    high: float
    nan_becomes: float | None  # None if NaN stays

    def of(self, value: float) -> float:
        return min(max(value, self.low), self.high)


def _limits(op: Operation | None) -> _Limits | None:
    if type(op) is tosa.Clamp:
        source, (low, high) = op.input, op.bounds
        bound = low
    elif type(op) is tosa.Maximum or type(op) is tosa.Minimum:
        source, bound, element = op.input1, splat_of(op.input2), op.result_type.element
        if bound is None or isnan(bound) or unchanged(op, source) is None:
            return None
        if type(op) is tosa.Maximum:
            low, high = bound, element.highest
        else:
            low, high = element.lowest, bound
    else:
        return None
    replaces_nan = op.nan_mode == "IGNORE" and op.result_type.element.is_float
    return _Limits(source, low, high, bound if replaces_nan else None)


@rule
def limits_that_never_bind(op: tosa.Clamp | tosa.Maximum | tosa.Minimum, b: Builder) -> Rewrite:
    """clamp(x, lowest, highest) = max(x, lowest) = min(x, highest) = x"""
    limits, element = _limits(op), op.result_type.element
    if limits is None or limits.low > element.lowest or limits.high < element.highest:
        return None
    if limits.nan_becomes is not None:
        return Decline("in IGNORE mode it still replaces NaN")
    return limits.source


@rule
def limits_of_limits(op: tosa.Clamp | tosa.Maximum | tosa.Minimum, b: Builder) -> Rewrite:
    """clamp(clamp(x, a, b), c, d) = min(max(x, a), d) = clamp(x, max(a, c), min(b, d))"""
    producer = defining_op(op.operands[0])
    inner = _limits(producer)
    if inner is None or (outer := _limits(op)) is None:
        return None
    element, both_clamps = op.result_type.element, type(op) is type(producer) is tosa.Clamp
    if not (both_clamps or element.is_float or element.bits in _CLAMPED_INTEGER_BITS):
        return None
    low, high = max(inner.low, outer.low), min(inner.high, outer.high)
    if low > high:
        return Decline("its range and that of its operand do not overlap")
    nan_becomes = outer.nan_becomes if inner.nan_becomes is None else outer.of(inner.nan_becomes)
    if nan_becomes not in (None, low):
        return Decline(f"a NaN becomes {nan_becomes}, but a clamp would make it {low}")
    return b.clamp(inner.source, low, high, "PROPAGATE" if nan_becomes is None else "IGNORE")
