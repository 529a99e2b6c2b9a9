"""Finds the indices of a TopK that a backend may give in another order."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from xdsl.ir import Operation

from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import Element, is_float_array
from tosa_lite.rewriting import Decline


def top_k_axis(op: Operation) -> int | None:
    """None for any other op."""
    from tosa_lite.from_onnx.node import understood
    from tosa_lite.operators.top_k import TopK

    if isinstance(op, OnnxOp) and op.op_type == "TopK":
        with suppress(Decline), understood(op) as (ops, _):
            return next((each.axis for each in ops if isinstance(each, TopK)), None)
    return op.axis if isinstance(op, TopK) else None


def are_tied(found: Array, among: Array, axis: int, precision: Element) -> Array:
    """Which of the `found` values occur more than once along the axis, in this precision."""
    if is_float_array(among):
        found, among = found.astype(precision.dtype), among.astype(precision.dtype)
    rows, wanted = (np.moveaxis(x, axis, -1) for x in (np.sort(among, axis), found))
    tied = np.empty(wanted.shape, bool)
    for row in np.ndindex(wanted.shape[:-1]):
        first, end = (np.searchsorted(rows[row], wanted[row], side) for side in ("left", "right"))
        tied[row] = end - first > 1
    return np.moveaxis(tied, -1, axis)
