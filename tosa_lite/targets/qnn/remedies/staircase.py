"""Exact functions of 16-bit values, from comparisons and look-ups alone.

The HTP computes in fp16, and casts neither u16 nor i8 to i32, but it compares every type exactly.
"""

from __future__ import annotations

from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn
from tosa_lite.lowering.operands import dims, element
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I32, Element
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder

_RADIX = 16
_FP16_INFINITY = 0x7C00  # its bits: all below it are finite


def all_values(element: Element) -> Array:
    """Every stored value that the HTP can hold in this type, in ascending order."""
    if not element.is_float:
        return np.arange(int(element.lowest), int(element.highest) + 1).astype(element.dtype)
    positive = np.arange(1, _FP16_INFINITY, dtype=np.uint16).view(np.float16).astype(element.dtype)
    return np.concatenate([-positive[::-1], np.zeros(1, element.dtype), positive])


def steps_reached(g: QnnBuilder, x: SSAValue, thresholds: Array) -> SSAValue:
    """How many of the ascending thresholds each element reaches: a search, 16 ways at a time."""
    column, count = g.reshape(x, (-1, 1)), len(thresholds)
    width = _RADIX
    while width <= count:
        width *= _RADIX
    steps = np.pad(thresholds, (1, width - count - 1), "edge")
    found: SSAValue | None = None
    while (width := width // _RADIX) >= 1:
        rows = g.const(steps[::width].reshape(-1, _RADIX)[:, 1:], element(x))
        is_reached = g.op(qnn.GreaterEqual, column, rows if found is None else g.take(rows, found))
        digit = g.op(qnn.ReduceSum, g.cast(is_reached, I32), axes=(1,))
        found = digit if found is None else g.op(qnn.Add, g.op(qnn.Multiply, found, _RADIX), digit)
    assert found is not None
    return g.reshape(g.op(qnn.Minimum, found, count), dims(x))


def ordinals(g: QnnBuilder, x: SSAValue) -> SSAValue:
    """Where in `all_values` each element is."""
    return steps_reached(g, x, all_values(element(x))[1:])


def looked_up(g: QnnBuilder, table: Array, element: Element, places: SSAValue) -> SSAValue:
    return g.take(g.const(table, element), places)


def applied(g: QnnBuilder, x: SSAValue, results: Array, kind: Element) -> SSAValue:
    """f(x), where `results` holds f of `all_values`."""
    changes = np.flatnonzero(results[1:] != results[:-1]) + 1
    places = steps_reached(g, x, all_values(element(x))[changes if len(changes) else [0]])
    return looked_up(g, results[np.r_[0, changes, -1]], kind, places)
