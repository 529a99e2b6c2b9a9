"""The normalizations that no target takes whole."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import inf

from tosa_lite.dialects import tosa
from tosa_lite.from_onnx.reduction import l1_norm, l2_norm
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import (
    Value,
    axes_in,
    axis_in,
    dims,
    need,
    need_float,
    rank,
)
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.power import Power
from tosa_lite.operators.reduce import mean
from tosa_lite.operators.square_root import SquareRoot


@converts("MeanVarianceNormalization", opset=29, in_float32=True)
def mean_variance_normalization(
    b: NodeBuilder, x: Value, *, axes: Sequence[int] = (0, 2, 3), epsilon: float = 1e-9
) -> Value:
    """(x - mean) / (sqrt(variance) + epsilon). No axes stand for all."""
    need_float(x)
    chosen = axes_in(axes or range(rank(x)), rank(x))
    centred = b.sub(x, mean(b, x, chosen))
    deviation = b.op(SquareRoot, mean(b, b.mul(centred, centred), chosen))
    return b.op(Divide, centred, b.add(deviation, epsilon))


@converts("LpNormalization", opset=22, in_float32=True)
def lp_normalization(b: NodeBuilder, x: Value, *, axis: int = -1, p: int = 2) -> Value:
    """x / norm(x), or 0 where the norm is 0."""
    need_float(x)
    need(p in (1, 2), f"p must be 1 or 2, not {p}")
    norm = (l1_norm if p == 1 else l2_norm)(b, x, [axis_in(axis, rank(x))])
    return b.op(Divide, x, b.select(b.equal(norm, 0), inf, norm))


@converts("LRN", opset=13, in_float32=True)
def local_response_normalization(
    b: NodeBuilder,
    x: Value,
    *,
    size: int,
    alpha: float = 1e-4,
    beta: float = 0.75,
    bias: float = 1.0,
) -> Value:
    """x * (bias + alpha / size * sum of the neighbouring channels' squares) ** -beta"""
    need_float(x)
    need(rank(x) > 1 and size > 0, "it needs a channel axis and a positive size")
    channels = dims(x)[1]
    before, after = min((size - 1) // 2, channels - 1), min(size // 2, channels - 1)
    squares = b.pad_axis(b.mul(x, x), 1, before, after)
    taps = [b.slice_axis(squares, 1, tap, channels) for tap in range(before + after + 1)]
    base = b.add(b.mul(reduce(b.add, taps), alpha / size), bias)
    if bias > 0 and alpha >= 0 and beta:  # the base is positive, so it has a logarithm
        return b.mul(x, b.op(tosa.Exp, b.mul(b.op(tosa.Log, base), -beta)))
    return b.mul(x, b.op(Power, base, b.like(-beta, x)))
