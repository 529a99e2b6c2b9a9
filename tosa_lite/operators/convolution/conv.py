"""Conv, over one to three spatial axes and in any groups."""

from __future__ import annotations

from typing import Unpack

from tosa_lite.dialects.onnx.windows import WindowAttributes, skipped_by_convolution, sliding_window
from tosa_lite.ir.diagnostics import about, report
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, channels_first, channels_last, dims, need
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling, window_attributes
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, convolution
from tosa_lite.numerics.windows import Slide, fields_of, padded
from tosa_lite.operators.convolution.base import Convolution, kernel_of
from tosa_lite.operators.convolution.layers import convolve
from tosa_lite.rewriting import Rewrite


class Conv(Convolution):
    """Each output sums a window of its group's channels, times the weights. Negative pads crop.

    Products of i8 are taken less the `zero_points`, and summed in i32.
    """

    name = "tosa_lite.conv"

    def output_size(self, slide: Slide, size: int) -> int:
        return slide.outputs(size)

    def sums(self, x: Array, weight: Array) -> Array:
        window = self.window
        framed = padded(x, [slide.without_cropping() for slide in window], 0)
        kept = [slide.kept for slide in window]
        unpadded = [slide._replace(before=0, after=0) for slide in window]
        return convolution.dense(framed[:, *kept], weight, unpadded)


@converts("Conv", opset=22)
def conv(
    b: NodeBuilder,
    x: Value,
    weight: Value,
    bias: Value | None = None,
    *,
    group: int = 1,
    **attributes: Unpack[WindowAttributes],
) -> Value:
    return convolved(b, x, weight, bias, group, attributes)


def convolved(
    b: NodeBuilder,
    x: Value,
    weight: Value,
    bias: Value | None,
    groups: int,
    attributes: WindowAttributes,
    zero_points: tuple[int, int] = (0, 0),
) -> Value:
    """Channels first, as a node has it. Neighbours' transposes cancel later."""
    sizes = dims(x)[2:]
    window = sliding_window(kernel_of(x, weight, attributes), sizes, attributes)
    outputs, inputs = dims(weight)[:2]
    fits = groups > 0 and inputs * groups == dims(x)[1] and outputs % groups == 0
    need(fits, f"weights {list(dims(weight))} do not fit {dims(x)[1]} channels in {groups} groups")
    need(min(map(Slide.travel, window, sizes)) >= 0, "the kernel is larger than the padded input")
    skipped = [skipped_by_convolution(s, size, attributes) for s, size in zip(window, sizes)]
    if any(skipped):
        message = (
            "has a stride at which runtimes differ on where SAME starts; ONNX Runtime's is used"
        )
        report(about(b.node, message, "warning"))
        window = [s._replace(before=s.before - count) for s, count in zip(window, skipped)]
    operands = channels_last(b, x), channels_last(b, weight), *filter(None, [bias])
    y = b.op(Conv, *operands, groups=groups, zero_points=zero_points, **fields_of(window))
    return channels_first(b, y)


@lowering()
def lower_conv(op: Conv, b: TensorBuilder, x: Value, *_: Value) -> Rewrite:
    """conv(x) = conv2d, conv3d or depthwise_conv2d; one for each group if there are other groups"""
    return convolve(b, x, op.filter(b), op.window)


@spelling
def spell_conv(op: Conv, b: SpellingBuilder, x: Value, weight: Value, *bias: Value) -> Rewrite:
    """ONNX has no negative pads, so a slice crops first."""
    b.need_usual_float("Conv", x)
    x, window = b.channels_first(x), op.window
    starts = [max(-slide.before, 0) for slide in window]
    sizes = [n + min(s.before, 0) + min(s.after, 0) for n, s in zip(dims(x)[2:], window)]
    need(min(sizes) > 0, "its windows see only padding")
    x = channels_last(b, b.slice(x, (0, 0, *starts), (*dims(x)[:2], *sizes)))
    window = [slide.without_cropping() for slide in window]
    attributes = window_attributes(window) | {"group": op.groups if op.groups > 1 else None}
    return b.on_channels_first("Conv", x, b.channels_first(weight), *bias, **attributes)
