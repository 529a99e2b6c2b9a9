"""Finds PyTorch's uneven adaptive average pools.

It exports one as a GatherND of every bin's pixels, [N, C, rows, down, columns, across]. If all bins
are as large, their mean follows. If not, the spare pixels are masked, and the rest are added one
by one and divided.
"""

from __future__ import annotations

from itertools import product

from tosa_lite.dialects import quant, tosa
from tosa_lite.ir.op import constant_of, defining_op, producer, splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.operands import Value, array, channels_first, dims, element, known, rank
from tosa_lite.lowering.rules import recognizer
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.bins import adaptive_bins
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.formulas import private_producer
from tosa_lite.operators.indexed.coordinates import GatherNd
from tosa_lite.operators.indexed.gather import Gather
from tosa_lite.operators.pools.adaptive_pools import AdaptiveAvgPool2d
from tosa_lite.operators.reduce import Reduce
from tosa_lite.rewriting import Builder, Rewrite

_DOWN, _ACROSS = 3, 5  # the axes of a bin's pixels
_BATCH_FIRST = 4, 5, 0, 1, 2, 3


@recognizer
def recognize_mean_of_bins(op: Reduce, b: Builder) -> Rewrite:
    """mean(gather_nd(x, each bin's pixels)) = adaptive_avg_pool2d(x)"""
    if (op.reducer, op.axes, rank(op.input)) != ("MEAN", (_DOWN, _ACROSS), len(_BATCH_FIRST)):
        return None
    shape = dims(op.input)
    pooled = _pooled(b, op.input, np.array(False), np.array(shape[_DOWN] * shape[_ACROSS]))
    return pooled and b.reshape(pooled, op.result_type.dims)


@recognizer
def recognize_sum_of_bins(op: Divide, b: Builder) -> Rewrite:
    """sum(masked(gather_nd(x, each bin's pixels))) / counts = adaptive_avg_pool2d(x)"""
    if constant_of(op.input2) is None or type_of(op.input1) != op.result_type:
        return None
    bins = _summed_bins(op.input1) if rank(op.input1) == 4 else None
    if bins is None:
        return None
    is_masked = np.array(False)
    while (masking := producer(bins, tosa.Select)) and splat_of(masking.input2) == 0:
        if (mask := known(masking.input1)) is None or dims(masking.input3) != dims(bins):
            return None
        bins, is_masked = masking.input3, is_masked | mask
    return _pooled(b, bins, is_masked, array(op.input2, "counts"))


def _summed_bins(total: Value) -> Value | None:
    """The bins, if `total` adds each of their pixels once."""
    pending, taps, sources = [total], [], set()
    while pending:
        term = pending.pop()
        if (add := private_producer(term, tosa.Add)) is not None:
            pending += add.operands
            continue
        column = producer(term, Gather)
        row = None if column is None else producer(column.input, Gather)
        if column is None or row is None or (row.axis, column.axis) != (_DOWN, _ACROSS - 1):
            return None
        if dims(row.indices) or dims(column.indices):
            return None
        taps.append((splat_of(row.indices), splat_of(column.indices)))
        sources.add(row.input)
    bins = sources.pop()
    if sources or rank(bins) != len(_BATCH_FIRST):
        return None
    every_tap = set(product(range(dims(bins)[_DOWN]), range(dims(bins)[_ACROSS])))
    return bins if len(taps) == len(every_tap) and set(taps) == every_tap else None


def _pooled(b: Builder, bins: Value, is_masked: Array, counts: Array) -> Value | None:
    """The pool, channels first, if the pixels and the counts are those of adaptive bins."""
    bins, later_casts = _before_casts(bins)
    transpose = producer(bins, tosa.Transpose)
    if transpose is None or transpose.perms != _BATCH_FIRST:
        return None
    gathered, earlier_casts = _before_casts(transpose.input1)
    gather = producer(gathered, GatherNd)
    pixels = None if gather is None or gather.batch_dims else known(gather.indices)
    if (
        gather is None
        or pixels is None
        or (rank(gather.input), pixels.ndim, pixels.shape[-1]) != (4, 5, 2)
    ):
        return None

    (height, width, *_), (rows, down, columns, across, _) = dims(gather.input), pixels.shape
    vertical, horizontal = adaptive_bins(height, rows), adaptive_bins(width, columns)
    if (down, across) != (vertical.length.max(), horizontal.length.max()):
        return None
    is_member = vertical.is_member()[:, :, None, None] & horizontal.is_member()
    members = np.broadcast_arrays(vertical.members()[:, :, None, None], horizontal.members())
    reads_the_bins = (pixels == np.stack(members, -1))[is_member].all()
    has_their_sizes = (counts == np.outer(vertical.length, horizontal.length)).all()
    if not (reads_the_bins and has_their_sizes and (is_masked != is_member).all()):
        return None

    image = b.transpose(gather.input, (2, 0, 1, 3))
    for cast in (*earlier_casts, *later_casts):
        image = b.op(type(cast), image, element=cast.result_type.element)
    if not element(image).is_float:
        return None
    return channels_first(b, b.op(AdaptiveAvgPool2d, image, output_size=(rows, columns)))


def _before_casts(value: Value) -> tuple[Value, list[quant.QuantCast]]:
    """A quantizer puts casts between the moves. With one scale, they could as well come first."""
    casts: list[quant.QuantCast] = []
    while isinstance(cast := defining_op(value), quant.QuantCast):
        quantization = element(cast.input).quantization or element(value).quantization
        if quantization is None or quantization.axis is not None:
            break
        value, casts = cast.input, [cast, *casts]
    return value, casts
