"""DeformConv: a convolution each of whose taps is moved by an offset."""

from __future__ import annotations

from math import prod
from typing import Unpack

from tosa_lite.dialects.onnx.windows import WindowAttributes, sliding_window
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Finite
from tosa_lite.ir.fields import Int
from tosa_lite.ir.operands import Operand, Operands
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import (
    Value,
    channels_first,
    channels_last,
    dims,
    element,
    need,
    rank,
)
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.elements import widened
from tosa_lite.numerics.windows import Slide, fields_of
from tosa_lite.operators.base import check_floats, check_optional, check_poolable
from tosa_lite.operators.convolution.base import Filtering, kernel_of
from tosa_lite.operators.convolution.conv import Conv
from tosa_lite.operators.matmul import MatMul
from tosa_lite.operators.samplers import sampler
from tosa_lite.operators.samplers.meanings import interpolated
from tosa_lite.rewriting import Rewrite


class DeformConv(Filtering):
    """A convolution of bilinear samples, which are 0 off the image, times an optional mask.

    For each output, `offsets` has the channels [offset groups, taps, axes], and `mask` the channels
    [offset groups, taps]. Weights are [OC, *kernel, IC / groups].
    """

    name = "tosa_lite.deform_conv"
    DOMAINS = (Finite(), None, None, Finite())
    bias = Operand(rank=1)
    offsets = Operand()
    mask = Operands(Operand())
    offset_groups = Int(1)

    def infer(
        self, x: Tensor, weight: Tensor, bias: Tensor, offsets: Tensor, *mask: Tensor
    ) -> Tensor:
        check_floats(x, weight, bias, offsets, *mask)
        check_optional("mask", mask)
        self.check_filter(x, weight)
        check_poolable(x)
        if self.offset_groups < 1 or x.dims[-1] % self.offset_groups:
            raise Invalid(f"cannot make {self.offset_groups} offset groups of the channels of {x}")
        pixels = (x.dims[0], *map(Slide.outputs, self.window, x.dims[1:-1]))
        taps = self.offset_groups * prod(weight.dims[1:-1])
        expected = weight.dims[:1], (*pixels, taps * (x.rank - 2)), (*pixels, taps)
        for name, operand, shape in zip(
            ("bias", "offsets", "mask"), (bias, offsets, *mask), expected
        ):
            if operand.shape != shape:
                raise Invalid(f"needs its {name} to have the shape {list(shape)}, not be {operand}")
        return Tensor((*pixels, weight.dims[0]), x.element)

    def unmoved_places(self) -> Array:
        """[axes, outputs, taps]: where each tap lies before its offset."""
        window, outputs = self.window, self.result_type.dims[1:-1]
        pixels = np.indices(outputs).reshape(len(window), -1, 1)
        taps = np.indices([slide.kernel for slide in window]).reshape(len(window), 1, -1)
        along = zip(window, pixels, taps)
        return np.stack([pixel * s.stride - s.before + tap * s.dilation for s, pixel, tap in along])

    def evaluate(self, x: Array, weight: Array, bias: Array, offsets: Array, *mask: Array) -> Array:
        require(np.isfinite(offsets).all(), "has offsets that are not finite")
        x, unmoved = widened(x), self.unmoved_places()
        axes, outputs, taps = unmoved.shape
        moves = widened(offsets).reshape(len(x), outputs, self.offset_groups, taps, axes)
        columns = np.empty((*moves.shape[:-1], x.shape[-1] // self.offset_groups), x.dtype)
        for n, image in enumerate(x):
            for group, channels in enumerate(np.split(image, self.offset_groups, -1)):
                places = unmoved.astype(x.dtype) + np.moveaxis(moves[n, :, group], -1, 0)
                columns[n, :, group] = interpolated(channels, list(places), "ZEROS")
        for factors in mask:
            columns *= factors.reshape(*moves.shape[:-1], 1)
        columns = columns.swapaxes(2, 3).reshape(len(x), outputs, taps, self.groups, -1)
        filters = widened(weight).reshape(self.groups, -1, taps, weight.shape[-1])
        sums = np.einsum("nptgc,gotc->npgo", columns, filters, optimize=True)
        return sums.reshape(self.result_type.dims) + widened(bias)


@converts("DeformConv", opset=22)
def deform_conv(
    b: NodeBuilder,
    x: Value,
    weight: Value,
    offset: Value,
    bias: Value | None = None,
    mask: Value | None = None,
    *,
    group: int = 1,
    offset_group: int = 1,
    **attributes: Unpack[WindowAttributes],
) -> Value:
    window = sliding_window(kernel_of(x, weight, attributes), dims(x)[2:], attributes)
    images = [offset] if mask is None else [offset, mask]
    need(all(rank(z) == rank(x) for z in images), "the offset and the mask need the input's rank")
    y = b.op(
        DeformConv,
        channels_last(b, x),
        channels_last(b, weight),
        bias or b.splat(0, element(x), dims(weight)[:1]),
        *(channels_last(b, z) for z in images),
        groups=group,
        offset_groups=offset_group,
        **fields_of(window),
    )
    return channels_first(b, y)


@lowering(in_float32=True)
def lower_deform_conv(
    op: DeformConv,
    b: TensorBuilder,
    x: Value,
    weight: Value,
    bias: Value,
    offsets: Value,
    mask: Value | None = None,
) -> Rewrite:
    """deform_conv(x) = the samples of each output's taps, in one row, times the weights"""
    batch, *sizes, channels = dims(x)
    outputs, taps, groups = prod(dims(offsets)[1:-1]), prod(dims(weight)[1:-1]), op.offset_groups
    b.budget.constant("its taps", len(sizes) * outputs * taps)

    def by_offset_group(z: Value, pixels: int, *shape: int) -> Value:
        """Each offset group becomes an image of its own."""
        apart = b.transpose(b.reshape(z, (batch, pixels, groups, -1)), (0, 2, 1, 3))
        return b.reshape(apart, (batch * groups, *shape))

    moves = by_offset_group(offsets, outputs, outputs * taps, len(sizes))
    along_axes = [
        b.reshape(b.slice_axis(moves, 2, axis, 1), (batch * groups, -1))
        for axis in range(len(sizes))
    ]
    origins = [b.tensor(unmoved.ravel(), element(x)) for unmoved in op.unmoved_places()]
    images = by_offset_group(x, prod(sizes), *sizes, channels // groups)
    factors = mask and by_offset_group(mask, outputs, outputs * taps)
    samples = sampler.linear(
        b, images, along_axes, zeros_outside=True, factors=factors, origins=origins
    )
    columns = b.transpose(b.reshape(samples, (batch, groups, outputs * taps, -1)), (0, 2, 1, 3))

    filters = dims(weight)[0]
    if op.groups == 1:
        rows, matrix = b.reshape(columns, (batch * outputs, -1)), b.reshape(weight, (filters, -1))
        y = b.op(MatMul, rows, matrix, bias, transpose_right=True)
    else:
        rows = b.reshape(columns, (batch, outputs, taps, channels))
        kernel = b.reshape(weight, (filters, 1, taps, -1))
        y = b.op(Conv, rows, kernel, bias, groups=op.groups, **fields_of([Slide(1), Slide(taps)]))
    return b.reshape(y, op.result_type.dims)
