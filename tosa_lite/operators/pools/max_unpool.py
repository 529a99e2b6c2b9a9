"""MaxUnpool, which is a flat scatter into zeros. `unpooling` spares most of those the scatter."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from tosa_lite.dialects import onnx, tosa
from tosa_lite.dialects.onnx.windows import per_axis, stated_window
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import (
    Value,
    channels_first,
    channels_last,
    dims,
    element,
    ints,
    need,
    rank,
)
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I32
from tosa_lite.numerics.windows import Slide
from tosa_lite.operators.indexed.coordinates import ScatterNd
from tosa_lite.operators.pools.max_pool import MaxPool
from tosa_lite.operators.pools.unpooling import has_own_blocks, spread

_NUMBERING = tosa.Add, tosa.Cast, tosa.Reshape, tosa.Transpose  # what makes a pool's indices ONNX's


@converts("MaxUnpool", opset=22)
def max_unpool(
    b: NodeBuilder,
    x: Value,
    indices: Value,
    output_shape: Value | None = None,
    *,
    kernel_shape: Sequence[int],
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> Value:
    """An index counts through the whole result. Of two that are equal, the last wins."""
    need(rank(x) > 2, "its input needs a batch, channels and spatial axes")
    need(dims(indices) == dims(x), f"its indices {type_of(indices)} do not fit {type_of(x)}")
    kernel = per_axis("kernel_shape", kernel_shape, rank(x) - 2, 1)
    window = stated_window(kernel, {"pads": pads, "strides": strides})
    sizes = [
        (count - 1) * slide.stride + slide.kernel - slide.before - slide.after
        for count, slide in zip(dims(x)[2:], window)
    ]
    shape = implied = (*dims(x)[:2], *sizes)
    if output_shape is not None:
        shape = tuple(ints(output_shape, "output_shape"))
        need(
            shape in (implied, _pooled_shape(b.node.operands[1])),
            f"its output_shape {list(shape)} is neither {list(implied)} nor that of a MaxPool "
            "which gave the indices, and ONNX's tests and ONNX Runtime read such indices "
            "differently",
        )
    need(min(shape) > 0, f"its pads leave the shape {list(shape)}")
    pool = defining_op(b.node.operands[1])
    if isinstance(pool, onnx.MaxPool) and type_of(pool.operands[0]).shape == shape:
        pool_window = pool.window(shape[2:])  # it stays a node, which no recognizer looks into
        if has_own_blocks(pool_window) and not pool.column_major:
            return _within_blocks(b, x, indices, pool_window, shape)
    zeros = b.splat(0, element(x), (prod(shape),))
    operands = zeros, b.reshape(indices, (-1, 1)), b.reshape(x, (-1,))
    return b.reshape(b.op(ScatterNd, *operands, non_negative=True), shape)


def _within_blocks(
    b: NodeBuilder, x: Value, indices: Value, window: Sequence[Slide], shape: Shape
) -> Value:
    sizes = shape[2:]
    planes = np.arange(prod(shape[:2])).reshape(*shape[:2], *[1] * len(sizes))
    in_plane = b.sub(b.cast(indices, I32), b.tensor(planes * prod(sizes), I32))
    image = spread(b, channels_last(b, x), channels_last(b, in_plane), window, sizes, 0)
    return channels_first(b, image)


def _pooled_shape(indices: Value) -> Shape | None:
    """That of the input of the max pool whose indices these are, understood already or not."""
    source = defining_op(indices)
    while isinstance(source, _NUMBERING):
        source = defining_op(source.operands[0])
    if isinstance(source, MaxPool):
        images, *sizes, channels = dims(source.input)
        return (images, channels, *sizes)
    return type_of(source.operands[0]).shape if isinstance(source, onnx.MaxPool) else None
