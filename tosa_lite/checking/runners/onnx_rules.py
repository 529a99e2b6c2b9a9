"""Where ONNX Runtime cannot be trusted with a node: it has other rules, or it would crash."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.operators import DIVIDING
from tosa_lite.dialects.onnx.windows import SAME_PADS
from tosa_lite.ir.types import DYNAMIC, Shape, type_of
from tosa_lite.numerics import require
from tosa_lite.numerics.elements import is_float_array


def is_foreign_to_runtime(op: Operation, sizes: Shape | None = None) -> bool:
    if isinstance(op, onnx.MaxRoiPool):
        return op.opset > op.LAST_OPSET_IN_RUNTIME
    if not isinstance(op, onnx.Pool):
        return False
    sizes = op.input_sizes if sizes is None else sizes
    for slide, size in zip(op.window(sizes), sizes):
        skips_end = size != DYNAMIC and slide.travel(size) % slide.stride
        if op.auto_pad in SAME_PADS and (slide.dilation > 1 or skips_end):
            return True
        if max(slide.before, slide.after) >= slide.kernel:
            return True
    return False


def has_same_rules(op: onnx.OnnxOp, arguments: Sequence[Any]) -> bool:
    """Whether the runtime gives a pool or a scatter the meaning that docs/semantics.md does."""
    floats = [x for x in arguments if is_float_array(x)]
    if not all(
        (np.abs(x) < np.finfo(np.float16 if x.itemsize <= 2 else np.float32).max).all()
        for x in floats
    ):
        return False  # its maxima start from the lowest finite value, and drop NaN
    return not is_foreign_to_runtime(op, arguments[0].shape[2:])


def may_trap(op: Operation) -> bool:
    """Whether a node divides integers, which the processor answers with a signal."""
    if not isinstance(op, onnx.OnnxOp) or op.op_type not in DIVIDING or len(op.operands) != 2:
        return False
    return not type_of(op.operands[1]).element.is_float


def refuse_traps(op: onnx.OnnxOp, arguments: Sequence[Any]) -> None:
    """Raises `Undefined`."""
    if may_trap(op) and all(isinstance(x, np.ndarray) and x.dtype.kind in "iu" for x in arguments):
        dividend, divisor = arguments
        require(divisor.all(), "divides by zero")
        overflows = (dividend == np.iinfo(dividend.dtype).min) & (divisor == -1)
        require(dividend.itemsize < 4 or not overflows.any(), f"overflows {dividend.dtype}")
