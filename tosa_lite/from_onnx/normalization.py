"""Normalizations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from tosa_lite.dialects import tosa
from tosa_lite.from_onnx import maths
from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.operands import (
    Value,
    axes_in,
    axis_in,
    dims,
    need,
    need_float,
    rank,
)
from tosa_lite.from_onnx.reduction import l1_norm, l2_norm
from tosa_lite.from_onnx.table import converts


def _per_channel(b: NodeBuilder, vector: Value, x: Value) -> Value:
    channels = dims(x)[1] if rank(x) > 1 else 1
    need(dims(vector) == (channels,), f"{list(dims(vector))} is not one value for each channel")
    return b.along(vector, min(1, rank(x) - 1), rank(x))


def _moments(b: NodeBuilder, x: Value, axes: Sequence[int]) -> tuple[Value, Value, Value]:
    """The mean, x less the mean, and the variance. E[x²] - E[x]² would cancel."""
    need_float(x)
    mean = maths.mean(b, x, axes)
    centred = b.sub(x, mean)
    return mean, centred, maths.mean(b, b.mul(centred, centred), axes)


def _inverse_root(b: NodeBuilder, variance: Value, epsilon: float) -> Value:
    return b.op(tosa.Rsqrt, b.add(variance, epsilon))


def _scaled_like(b: NodeBuilder, x: Value, scale: Value, bias: Value | None = None) -> Value:
    result = b.mul(x, scale) if bias is None else b.add(b.mul(x, scale), bias)
    need(dims(result) == dims(x), "the scale and the bias must broadcast to the input")
    return result


@converts("BatchNormalization", in_float32=True)
def batch_normalization(
    b: NodeBuilder,
    x: Value,
    scale: Value,
    bias: Value,
    mean: Value,
    variance: Value,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    spatial: int = 1,
    training_mode: int = 0,
) -> Value:
    """x * s + (bias - mean * s), where s = scale / sqrt(variance + epsilon)."""
    need_float(x)
    need(not training_mode and not any(b.node.outputs[1:]), "training mode is not converted")
    if spatial:
        parts = scale, bias, mean, variance
        scale, bias, mean, variance = (_per_channel(b, part, x) for part in parts)
    factor = b.mul(scale, _inverse_root(b, variance, epsilon))
    return _scaled_like(b, x, factor, b.sub(bias, b.mul(mean, factor)))


@converts("InstanceNormalization", in_float32=True)
def instance_normalization(
    b: NodeBuilder, x: Value, scale: Value, bias: Value, *, epsilon: float = 1e-5
) -> Value:
    """(x - mean) / sqrt(variance + epsilon) * scale + bias, over the spatial axes."""
    _, centred, variance = _moments(b, x, range(2, rank(x)))
    factor = b.mul(_inverse_root(b, variance, epsilon), _per_channel(b, scale, x))
    return _scaled_like(b, centred, factor, _per_channel(b, bias, x))


@converts("GroupNormalization", in_float32=True)
def group_normalization(
    b: NodeBuilder,
    x: Value,
    scale: Value,
    bias: Value,
    *,
    num_groups: int,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> Value:
    """The same over groups of channels. Before opset 21, scale and bias go by group."""
    need(rank(x) > 1 and num_groups > 0, "it needs a channel axis and at least one group")
    need(dims(x)[1] % num_groups == 0, f"{dims(x)[1]} channels do not make {num_groups} groups")
    groups = b.reshape(x, (dims(x)[0], num_groups, -1))
    if b.node.opset < 21:
        return b.reshape(instance_normalization(b, groups, scale, bias, epsilon=epsilon), dims(x))
    _, centred, variance = _moments(b, groups, [2])
    normal = b.reshape(b.mul(centred, _inverse_root(b, variance, epsilon)), dims(x))
    return _scaled_like(b, normal, _per_channel(b, scale, x), _per_channel(b, bias, x))


@converts("LayerNormalization", in_float32=True)
def layer_normalization(
    b: NodeBuilder,
    x: Value,
    scale: Value,
    bias: Value | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> list[Value]:
    """(x - mean) / sqrt(variance + epsilon) * scale + bias, over the axes from `axis` on."""
    mean, centred, variance = _moments(b, x, range(axis_in(axis, rank(x)), rank(x)))
    inverse = _inverse_root(b, variance, epsilon)
    return [_scaled_like(b, b.mul(centred, inverse), scale, bias), mean, inverse]


@converts("RMSNormalization", in_float32=True)
def rms_normalization(
    b: NodeBuilder,
    x: Value,
    scale: Value,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> Value:
    """x / sqrt(mean(x * x) + epsilon) * scale, over the axes from `axis` on."""
    need_float(x)
    square = maths.mean(b, b.mul(x, x), range(axis_in(axis, rank(x)), rank(x)))
    return _scaled_like(b, b.mul(x, _inverse_root(b, square, epsilon)), scale)


@converts("MeanVarianceNormalization", in_float32=True)
def mean_variance_normalization(
    b: NodeBuilder, x: Value, *, axes: Sequence[int] = (0, 2, 3)
) -> Value:
    """(x - mean) / (sqrt(variance) + 1e-9)"""
    _, centred, variance = _moments(b, x, axes_in(axes, rank(x)))
    return maths.divide(b, centred, b.add(maths.sqrt(b, variance), 1e-9))


@converts("LpNormalization", in_float32=True)
def lp_normalization(b: NodeBuilder, x: Value, *, axis: int = -1, p: int = 2) -> Value:
    """x / norm(x), or 0 where the norm is 0."""
    need_float(x)
    need(p in (1, 2), f"p must be 1 or 2, not {p}")
    norm = (l1_norm if p == 1 else l2_norm)(b, x, [axis_in(axis, rank(x))])
    return b.mul(x, b.select(b.equal(norm, 0), 0, b.op(tosa.Reciprocal, norm)))


@converts("LRN", in_float32=True)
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
    return b.mul(x, maths.power(b, base, b.like(-beta, x)))
