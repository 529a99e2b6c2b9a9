"""LpPool."""

from __future__ import annotations

from math import prod
from typing import Unpack

from tosa_lite.dialects.onnx.windows import WindowAttributes, pads_to_same, per_axis, sliding_window
from tosa_lite.ir.fields import Int
from tosa_lite.ir.shape_rules import check_at_least
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, channels_first, channels_last, dims, need, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.windows import Slide, fields_of, reduce_windows
from tosa_lite.operators.base import StaticOp, check_floats
from tosa_lite.operators.pools.avg_pool import AvgPool
from tosa_lite.operators.pools.axes import trimmed
from tosa_lite.operators.pools.window_pool import WindowPool, pool_fields
from tosa_lite.operators.power import Power
from tosa_lite.operators.square_root import SquareRoot
from tosa_lite.rewriting import Rewrite


class LpPool(StaticOp, WindowPool):
    """sum(|x| ** p) ** (1 / p) over each window. Padding counts as 0."""

    name = "tosa_lite.lp_pool"
    p = Int(2)

    def infer(self, x: Tensor) -> Tensor:
        check_floats(x)
        check_at_least("p", [self.p], 1)
        return self.pooled_type(x)

    @property
    def whole_window(self) -> list[Slide]:
        """With the overhang of `ceil_mode` as padding."""
        shape = dims(self.input)
        fitted = map(trimmed, self.window, shape[1:-1], self.output_sizes(shape))
        return [slide._replace(after=max(slide.after, 0)) for slide in fitted]

    def evaluate(self, x: Array) -> Array:
        powers = np.abs(x.astype(np.float64)) ** self.p
        return reduce_windows(powers, self.whole_window, np.add, 0) ** (1 / self.p)


@converts("LpPool", opset=22)
def lp_pool(
    b: NodeBuilder,
    x: Value,
    *,
    p: int = 2,
    ceil_mode: int = 0,
    **attributes: Unpack[WindowAttributes],
) -> Value:
    stated = attributes.get("kernel_shape")
    need(stated and rank(x) > 2, "it needs a kernel_shape and spatial axes")
    kernel = per_axis("kernel_shape", stated, rank(x) - 2, 1)
    window, is_same = sliding_window(kernel, dims(x)[2:], attributes), pads_to_same(attributes)
    is_disputed = is_same and any(slide.span != slide.kernel for slide in window)
    need(not is_disputed, "ONNX and ONNX Runtime pad a dilated kernel differently under SAME")
    fields = pool_fields(window, ceil_mode, attributes)
    return channels_first(b, b.op(LpPool, channels_last(b, x), p=p, **fields))


@lowering(in_float32=True)
def lower_lp_pool(op: LpPool, b: TensorBuilder, x: Value) -> Rewrite:
    """lp_pool(x) = (taps * avg_pool(|x| ** p)) ** (1 / p)"""
    powers = x if op.p % 2 == 0 else b.abs(x)
    if op.p > 1:
        powers = b.op(Power, powers, b.like(op.p, x))
    fields = fields_of(op.whole_window) | {"kernel": op.kernel, "count_include_pad": True}
    sums = b.scaled(b.op(AvgPool, powers, **fields), prod(op.kernel))
    if op.p == 1:
        return sums
    return b.op(SquareRoot, sums) if op.p == 2 else b.op(Power, sums, b.like(1 / op.p, x))
