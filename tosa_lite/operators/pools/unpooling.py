"""Finds a max-unpool: a flat scatter into a constant, at the indices that a max pool gave.

If the pool's windows do not overlap, each index lies in a block of its own: no scatter is needed.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import Op, defining_op, ints_of
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.operands import Value, channels_first, channels_last, dims, known, rank
from tosa_lite.lowering.rules import recognizer
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I32, I64
from tosa_lite.numerics.windows import Slide
from tosa_lite.operators.indexed.coordinates import ScatterNd
from tosa_lite.operators.pools.max_pool import MaxPool
from tosa_lite.rewriting import Builder, Decline, Rewrite

_MOST_STEPS = 16  # of arithmetic and moves between the pool and the scatter


class _Indices(NamedTuple):
    """A tensor that is `offsets`, plus the `elements` of a pool's indices if there is a `pool`."""

    offsets: Array
    pool: MaxPool | None = None
    elements: Array | None = None  # their row-major positions in that result


@recognizer
def recognize_max_unpool(op: ScatterNd, b: Builder) -> Rewrite:
    """scatter_nd(fill, a max pool's indices, x) = select(upsampled index == place, x, fill)"""
    fill = known(op.input) if op.reduction == "NONE" and rank(op.input) == 1 else None
    if fill is None or not fill.size or (fill != fill[0]).any():
        return None
    traced = _traced(op.indices, _MOST_STEPS)
    if traced is None or traced.pool is None or traced.elements is None:
        return None
    pool, offsets, elements = traced.pool, traced.offsets.ravel(), traced.elements.ravel()
    (batch, *sizes, channels), pooled = dims(pool.input), pool.result_type.dims
    planes = np.arange(batch * channels).repeat(prod(pooled[1:-1]))
    in_onnx_order = np.moveaxis(np.arange(prod(pooled)).reshape(pooled), -1, 1).ravel()
    if fill.size != prod(dims(pool.input)) or not np.array_equal(elements, in_onnx_order):
        return None
    if not np.array_equal(offsets, planes * prod(sizes)):
        return None
    if not has_own_blocks(pool.window):
        return Decline("it unpools windows that overlap, or of three axes, so it stays a scatter")
    tensors = TensorBuilder(b, op)
    updates = channels_last(tensors, tensors.reshape(op.updates, (batch, channels, *pooled[1:-1])))
    image = spread(tensors, updates, pool.indices[0], pool.window, sizes, fill[0].item())
    return tensors.reshape(channels_first(tensors, image), (-1,))


def has_own_blocks(window: Sequence[Slide]) -> bool:
    """Whether `spread` takes such a pool."""
    return len(window) <= 2 and all(slide.span <= slide.stride for slide in window)


def spread(
    b: TensorBuilder,
    updates: Value,
    indices: Value,
    window: Sequence[Slide],
    sizes: Sequence[int],
    fill: float,
) -> Value:
    """Each update, at its index within the block of pixels that starts where its window does."""
    batch, *_, channels = dims(updates)
    height, width = [1, *sizes][-2:]  # a single axis is one row
    down, across = [Slide(1), *window][-2:]
    rows, columns = [1, *dims(updates)[1:-1]][-2:]

    def widened_rows(x: Value) -> Value:
        repeated = b.tile(
            b.reshape(x, (batch * rows, columns, 1, channels)), (1, 1, across.stride, 1)
        )
        return b.reshape(repeated, (batch * rows, 1, -1, channels))

    y = np.arange(rows * down.stride)[:, None] - down.before
    x = np.arange(columns * across.stride) - across.before
    places = np.tile(y * width + x, (batch, 1)).reshape(batch * rows, down.stride, -1, 1)
    is_chosen = b.equal(widened_rows(indices), b.tensor(places, I32))
    blocks = b.select(is_chosen, widened_rows(updates), fill)
    blocks = b.reshape(blocks, (batch, len(y), len(x), channels))

    below, beside = max(height + down.before - len(y), 0), max(width + across.before - len(x), 0)
    covered = b.pad(blocks, (0, 0, 0, below, 0, beside, 0, 0), fill)
    image = b.slice(covered, (0, down.before, across.before, 0), (batch, height, width, channels))
    return b.reshape(image, (batch, *sizes, channels))


def _traced(value: Value, steps: int) -> _Indices | None:
    """Follows indices back through the moves and the constant offsets that exporters add."""
    op, tensor = defining_op(value), type_of(value)
    if not (steps and isinstance(op, Op) and tensor.is_static and tensor.element in (I32, I64)):
        return None
    if (values := known(value)) is not None:
        return _Indices(values.astype(np.int64))
    if isinstance(op, MaxPool):
        return _indices_of(op) if value in op.indices else None
    first = _traced(op.operands[0], steps - 1) if op.operands else None
    if first is None or isinstance(op, tosa.Cast):
        return first
    if isinstance(op, tosa.Reshape | tosa.Slice | tosa.Transpose):
        shapes = [ints_of(operand) for operand in op.operands[1:]]
        if None in shapes:
            return None
        offsets, elements = (
            None if each is None else op.evaluate(each, *shapes)  # type: ignore[arg-type]
            for each in (first.offsets, first.elements)
        )
        return _Indices(np.asarray(offsets), first.pool, elements)
    second = _traced(op.input2, steps - 1) if isinstance(op, tosa.Add | tosa.Sub) else None
    if second is None or second.pool is not None:
        return None
    offsets = first.offsets + (second.offsets if isinstance(op, tosa.Add) else -second.offsets)
    return first._replace(offsets=offsets) if offsets.shape == first.offsets.shape else None


def _indices_of(pool: MaxPool) -> _Indices:
    """PyTorch learns where each plane starts from a pool of single pixels, which is constant."""
    shape = pool.result_type.dims
    if all(slide == Slide(1) for slide in pool.window):
        pixels = np.arange(prod(shape[1:-1])).reshape(1, *shape[1:-1], 1)
        return _Indices(np.broadcast_to(pixels, shape))
    return _Indices(np.zeros(shape, np.int64), pool, np.arange(prod(shape)).reshape(shape))
