"""ConvTranspose, over one to three spatial axes and in any groups."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Unpack

from tosa_lite.dialects.onnx.windows import (
    WindowAttributes,
    pads_to_same,
    per_axis,
    stated_window,
    with_padding,
)
from tosa_lite.ir.domains import Finite
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import (
    Value,
    channels_first,
    channels_last,
    dims,
    need,
    need_float,
    rank,
)
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling, window_attributes
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, convolution
from tosa_lite.numerics.windows import Slide, fields_of
from tosa_lite.operators.base import check_floats
from tosa_lite.operators.convolution.base import Convolution, kernel_of
from tosa_lite.operators.convolution.layers import spread_and_convolve, transpose_conv2d
from tosa_lite.rewriting import Rewrite


class ConvTranspose(Convolution):
    """Each input adds its weighted window to the output. `pad` grows the output, or crops it."""

    name = "tosa_lite.conv_transpose"
    DOMAINS = (Finite(), Finite())

    def infer(self, x: Tensor, weight: Tensor, *bias: Tensor) -> Tensor:
        check_floats(x)
        return super().infer(x, weight, *bias)

    def output_size(self, slide: Slide, size: int) -> int:
        return slide.reach(size) + slide.before + slide.after

    def sums(self, x: Array, weight: Array) -> Array:
        return convolution.transposed(x, weight, self.window)


@converts("ConvTranspose", opset=22)
def conv_transpose(
    b: NodeBuilder,
    x: Value,
    weight: Value,
    bias: Value | None = None,
    *,
    group: int = 1,
    output_padding: Sequence[int] = (),
    output_shape: Sequence[int] = (),
    **attributes: Unpack[WindowAttributes],
) -> Value:
    need_float(x)
    kernel, sizes = kernel_of(x, weight, attributes), dims(x)[2:]
    inputs, outputs = dims(weight)[:2]
    fits = group > 0 and inputs == dims(x)[1] and inputs % group == 0
    need(fits, f"weights {list(dims(weight))} do not fit {dims(x)[1]} channels in {group} groups")
    extras = per_axis("output_padding", output_padding, len(kernel), 0)
    stated = per_axis("output_shape", output_shape[-len(kernel) :], len(kernel), 1)

    window = []
    for slide, size, extra, wanted in zip(stated_window(kernel, attributes), sizes, extras, stated):
        reach = slide.reach(size)
        if output_shape:
            slide = with_padding(slide, reach + extra - wanted, attributes)
        else:
            if pads_to_same(attributes):
                slide = with_padding(slide, reach + extra - size * slide.stride, attributes)
            wanted = reach + extra - slide.before - slide.after
        need(wanted > 0, "the pads leave no output")
        window.append(slide._replace(before=-slide.before, after=wanted + slide.before - reach))

    if group == 1:
        weight = b.transpose(weight, (1, *range(2, rank(weight)), 0))
    else:
        weight = b.reshape(weight, (group, inputs // group, outputs, prod(kernel)))
        weight = b.transpose(weight, (0, 2, 3, 1))
        weight = b.reshape(weight, (group * outputs, *kernel, inputs // group))
    operands = channels_last(b, x), weight, *filter(None, [bias])
    return channels_first(b, b.op(ConvTranspose, *operands, groups=group, **fields_of(window)))


@lowering()
def lower_conv_transpose(op: ConvTranspose, b: TensorBuilder, x: Value, *_: Value) -> Rewrite:
    """conv_transpose(x) = transpose_conv2d, or a convolution of x spread out with zeros"""
    window, is_depthwise = op.window, 1 < op.groups == dims(x)[-1]
    fits_tosa = all(s.dilation == 1 and min(s.before, s.after) > -s.kernel for s in window)
    if fits_tosa and len(window) <= 2 and not is_depthwise:
        return transpose_conv2d(b, x, op.filter(b), window)
    return spread_and_convolve(b, x, op.filter(b), window)


@spelling
def spell_conv_transpose(
    op: ConvTranspose, b: SpellingBuilder, x: Value, weight: Value, *bias: Value
) -> Rewrite:
    b.need_usual_float("ConvTranspose", x)
    need(max(op.pad) <= 0 and op.groups == 1, "ConvTranspose is written for one cropped group only")
    crops = [slide._replace(before=-slide.before, after=-slide.after) for slide in op.window]
    weight = b.transpose(weight, (rank(x) - 1, *range(rank(x) - 1)))
    return b.on_channels_first("ConvTranspose", x, weight, *bias, **window_attributes(crops))
