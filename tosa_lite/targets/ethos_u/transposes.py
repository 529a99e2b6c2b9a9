"""Remedies for transposes, which are slow where the runs that they keep together are short."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import Op, constant_of, defining_op, producer
from tosa_lite.ir.types import Shape
from tosa_lite.lowering.operands import Value, dims, element
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I8, I16, I32, I48
from tosa_lite.numerics.windows import Slide, fields_of
from tosa_lite.quantization.integer.fixed_point import rescaled
from tosa_lite.quantization.integer.products import as_rectangle
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.ethos_u.layers import Layer

_MAX_CHANNELS = 512  # of a convolution that only reorders them
_MIN_PIXELS = 16
_IMAGE_AXES = 3
_FEW_PARTS, _SHORT_RUN = 4, 16


class Movement(NamedTuple):
    """A transpose without axes of size 1, and with the axes that stay neighbours joined."""

    shape: Shape
    perms: Shape

    @staticmethod
    def of(shape: Shape, perms: Shape) -> Movement:
        kept = [axis for axis in range(len(shape)) if shape[axis] > 1]
        runs: list[list[int]] = []
        for place in (kept.index(axis) for axis in perms if axis in kept):
            if runs and runs[-1][-1] == place - 1:
                runs[-1].append(place)
            else:
                runs.append([place])
        sources = sorted(runs)
        sizes = tuple(prod(shape[kept[place]] for place in run) for run in sources)
        return Movement(sizes, tuple(map(sources.index, runs)))

    def channel_axes(self) -> int:
        """How many of the last axes it reorders among themselves, as if they split channels."""
        for count in range(len(self.shape) - 1, 1, -1):
            inner = [axis for axis in self.perms if axis >= len(self.shape) - count]
            fits = prod(self.shape[-count:]) <= _MAX_CHANNELS and inner != sorted(inner)
            if fits and prod(self.shape[:-count]) >= _MIN_PIXELS and self.perms[-1] in inner:
                return count
        return 0

    @property
    def interleaves_short_runs(self) -> bool:
        if self.perms != (0, 2, 1, 3):
            return False
        return self.shape[2] <= _FEW_PARTS < self.shape[1] and self.shape[3] < _SHORT_RUN


def movement_of(op: tosa.Transpose) -> Movement:
    return Movement.of(dims(op.input1), op.perms)


def reorders_channels(op: tosa.Transpose) -> bool:
    return element(op.input1) in (I8, I16) and movement_of(op).channel_axes() > 0


def layer_behind(op: tosa.Transpose) -> tuple[Layer, list[Op]] | None:
    """The dense convolution whose channels the op reorders, and the activations in between."""
    x, movement = op.input1, movement_of(op)
    steps: list[Op] = []
    while isinstance(step := defining_op(x), tosa.Reshape | tosa.Table | tosa.Clamp):
        if not x.has_one_use():
            return None
        steps += [] if isinstance(step, tosa.Reshape) else [step]
        x = step.operands[0]
    rescale = producer(x, tosa.Rescale)
    conv = None if rescale is None else producer(rescale.input, tosa.Conv2d)
    if conv is None or not (x.has_one_use() and conv.output.has_one_use()):
        return None
    is_whole = dims(x)[-1] == prod(movement.shape[-movement.channel_axes() :])
    is_constant = constant_of(conv.weight) and constant_of(conv.bias)
    return (Layer(conv, rescale), steps[::-1]) if is_whole and is_constant else None


@lowering()
def reorder_channels_by_weights(op: tosa.Transpose, b: TensorBuilder, x: Value) -> Rewrite:
    """transpose(x) = transpose(conv2d(x)), where the weights reorder the channels"""
    (shape, perms), count = movement_of(op), movement_of(op).channel_axes()
    outer = len(shape) - count
    inner = [axis for axis in perms if axis >= outer]
    order = np.arange(prod(shape[outer:])).reshape(shape[outer:])
    order = order.transpose([axis - outer for axis in inner]).ravel()
    if (found := layer_behind(op)) is None:
        x = _reordered(b, x, order)
    else:
        layer, steps = found
        x = layer.rebuilt(b, layer.conv.input, layer.weights[order], layer.window, order)
        for step in steps:
            x = b.clone(step, [x, *step.operands[1:]])
    axes = [*range(outer), *inner]
    rest = Movement.of(tuple(shape[axis] for axis in axes), tuple(map(axes.index, perms)))
    return b.reshape(b.transpose(b.reshape(x, rest.shape), rest.perms), op.result_type.dims)


def _reordered(b: TensorBuilder, x: Value, order: Array) -> Value:
    channels, wide = len(order), I32 if element(x) is I8 else I48
    image = b.reshape(x, (1, *as_rectangle(prod(dims(x)) // channels), channels))
    weights = b.tensor(np.eye(channels)[order, None, None, :], I8)
    operands = image, weights, b.splat(0, wide), b.zero_point(x), b.zero_point(weights)
    sums = b.op(tosa.Conv2d, *operands, acc_type=wide, **fields_of([Slide(1), Slide(1)]))
    return rescaled(b, sums, 1, element(x))


@lowering()
def interleave_by_slices(op: tosa.Transpose, b: TensorBuilder, x: Value) -> Rewrite:
    """transpose(x: [H, W, n, C], [0, 2, 1, 3]) = concat(each of the n parts of the channels)"""
    rows, columns, count, run = movement_of(op).shape
    image = b.reshape(x, (1, rows, columns, count * run))
    parts = [b.slice_axis(image, 3, part * run, run) for part in range(count)]
    return b.reshape(b.concat(parts, 2), op.result_type.dims)


@lowering()
def transpose_halves(op: tosa.Transpose, b: TensorBuilder, x: Value) -> Rewrite:
    """transpose(x) = concat(transpose(each half of x))"""
    size, axis = max((size, axis) for axis, size in enumerate(dims(x)))
    halves = b.slice_axis(x, axis, 0, size // 2), b.slice_axis(x, axis, size // 2, size - size // 2)
    return b.concat([b.transpose(half, op.perms) for half in halves], op.perms.index(axis))


def has_many_axes(op: tosa.Transpose) -> bool:
    """The NPU reorders the three axes of one image. Vela takes all else apart, and wastefully."""
    shape, outer = dims(op.input1), len(op.perms) - _IMAGE_AXES
    return outer > 1 or (outer == 1 and (shape[0] > 1 or op.perms[0] != 0))


@lowering()
def transpose_in_steps(op: tosa.Transpose, b: TensorBuilder, x: Value) -> Rewrite:
    """transpose(x) = a few transposes of three axes, each of which swaps two groups of axes"""
    shape, perms = movement_of(op)
    order = list(range(len(shape)))
    if len(shape) <= _IMAGE_AXES:
        return b.reshape(b.transpose(b.reshape(x, shape), perms), op.result_type.dims)
    # From the back, each step puts axes in their last place, and keeps those behind them whole.
    for end in range(len(order), 0, -1):
        if (cut := order.index(perms[end - 1]) + 1) != end:
            groups = order[:cut], order[cut:end], order[end:]
            blocks = b.reshape(x, [prod(shape[axis] for axis in group) for group in groups])
            x, order = b.transpose(blocks, (1, 0, 2)), [*groups[1], *groups[0], *groups[2]]
    return b.reshape(x, op.result_type.dims)
