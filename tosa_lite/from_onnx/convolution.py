"""Convolutions. Each moves its channels last and back; neighbours' transposes cancel later."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.operands import (
    Value,
    dims,
    element,
    need,
    need_float,
    need_one_of,
    rank,
    replaced,
)
from tosa_lite.from_onnx.table import converts
from tosa_lite.numerics.elements import F32, I32
from tosa_lite.numerics.windows import Slide
from tosa_lite.passes.onnx_decompose.nodes import channels_first, channels_last

Sizes = Sequence[int] | None


class Filter(NamedTuple):
    """Weights [OC, *kernel, IC / groups], and a bias [OC] in the result's type."""

    weight: Value
    bias: Value
    groups: int
    zero_points: tuple[int, int] = (0, 0)


@converts("Conv")
def conv(
    b: NodeBuilder,
    x: Value,
    weight: Value,
    bias: Value | None = None,
    *,
    zero_points: tuple[int, int] = (0, 0),
    auto_pad: str = "NOTSET",
    dilations: Sizes = None,
    group: int = 1,
    kernel_shape: Sizes = None,
    pads: Sizes = None,
    strides: Sizes = None,
) -> Value:
    """conv2d, conv3d or depthwise_conv2d; one for each group if there are other groups."""
    window = _window(x, weight, auto_pad, dilations, kernel_shape, pads, strides)
    outputs, inputs = dims(weight)[:2]
    fits = group > 0 and inputs * group == dims(x)[1] and outputs % group == 0
    need(fits, f"weights {list(dims(weight))} do not fit {dims(x)[1]} channels in {group} groups")
    if auto_pad.startswith("SAME"):
        totals = [
            (-(-size // slide.stride) - 1) * slide.stride + slide.span - size
            for slide, size in zip(window, dims(x)[2:])
        ]
        need(min(totals) >= -2, "runtimes differ on where SAME starts at this stride: use 'pads'")
        window = _shared_out(window, totals, auto_pad)
    kernel = Filter(channels_last(b, weight), _bias(b, x, bias, outputs), group, zero_points)
    return channels_first(b, _convolve(b, channels_last(b, x), kernel, window))


@converts("ConvTranspose")
def conv_transpose(
    b: NodeBuilder,
    x: Value,
    weight: Value,
    bias: Value | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Sizes = None,
    group: int = 1,
    kernel_shape: Sizes = None,
    output_padding: Sizes = None,
    output_shape: Sizes = None,
    pads: Sizes = None,
    strides: Sizes = None,
) -> Value:
    """transpose_conv2d; else a convolution of the input spread out with zeros."""
    need_float(x)
    window = _window(x, weight, auto_pad, dilations, kernel_shape, pads, strides)
    (inputs, outputs, *taps), sizes = dims(weight), dims(x)[2:]
    fits = group > 0 and inputs == dims(x)[1] and inputs % group == 0
    need(fits, f"weights {list(dims(weight))} do not fit {dims(x)[1]} channels in {group} groups")
    extra = _per_axis("output_padding", output_padding, len(window), 0)
    full = [(n - 1) * slide.stride + slide.span + e for n, slide, e in zip(sizes, window, extra)]
    if output_shape:
        wanted = _per_axis("output_shape", output_shape[-len(window) :], len(window), 1)
        window = _shared_out(window, [n - size for n, size in zip(full, wanted)], auto_pad)
    else:
        if auto_pad.startswith("SAME"):
            totals = [n - size * slide.stride for n, size, slide in zip(full, sizes, window)]
            window = _shared_out(window, totals, auto_pad)
        wanted = [n - slide.before - slide.after for n, slide in zip(full, window)]
    need(min(wanted) > 0, "the pads leave no output")
    # From here on, `before` and `after` are what is added to the output; below 0 they crop it.
    window = [
        slide._replace(before=-slide.before, after=size + slide.before - n + e)
        for slide, size, n, e in zip(window, wanted, full, extra)
    ]
    weight = b.reshape(weight, (group, inputs // group, outputs, prod(taps)))
    weight = b.reshape(b.transpose(weight, (0, 2, 3, 1)), (group * outputs, *taps, inputs // group))
    kernel = Filter(weight, _bias(b, x, bias, group * outputs), group)
    is_plain = all(s.dilation == 1 and min(s.before, s.after) > -s.kernel for s in window)
    direct = is_plain and len(window) <= 2 and not 1 < group == inputs
    spread = _transpose_conv2d if direct else _spread_and_convolve
    return channels_first(b, spread(b, channels_last(b, x), kernel, window))


def _per_axis(name: str, values: Sizes, count: int, least: int) -> Sequence[int]:
    values = values or [least] * count
    need(len(values) == count, f"'{name}' must have {count} values, not {len(values)}")
    need(min(values) >= least, f"'{name}' must be at least {least}")
    return values


def _window(
    x: Value,
    weight: Value,
    auto_pad: str,
    dilations: Sizes,
    kernel_shape: Sizes,
    pads: Sizes,
    strides: Sizes,
) -> list[Slide]:
    count, kernel = rank(x) - 2, dims(weight)[2:]
    need(1 <= count <= 3, f"it needs 1 to 3 spatial axes, but the input has rank {rank(x)}")
    need(rank(weight) == rank(x), "the weights must have the input's rank")
    need(tuple(kernel_shape or kernel) == kernel, "'kernel_shape' is not that of the weights")
    auto_pad = auto_pad or "NOTSET"
    need_one_of("auto_pad", auto_pad, "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
    pads = _per_axis("pads", pads, 2 * count, 0)
    need(auto_pad == "NOTSET" or not any(pads), "'pads' cannot go with 'auto_pad'")
    strides = _per_axis("strides", strides, count, 1)
    dilations = _per_axis("dilations", dilations, count, 1)
    return list(map(Slide, kernel, strides, dilations, pads[:count], pads[count:]))


def _shared_out(window: Sequence[Slide], totals: Sequence[int], auto_pad: str) -> list[Slide]:
    """Each total split between the two ends. Only SAME_UPPER puts the odd one at the end."""
    shared = []
    for slide, total in zip(window, totals):
        total = max(total, 0)
        before = total // 2 if auto_pad == "SAME_UPPER" else total - total // 2
        shared.append(slide._replace(before=before, after=total - before))
    return shared


def _bias(b: NodeBuilder, x: Value, bias: Value | None, outputs: int) -> Value:
    if bias is None:
        return b.splat(0, element(x) if element(x).is_float else I32, (outputs,))
    need(dims(bias) == (outputs,), f"the bias must have {outputs} values")
    return bias


Layer = Callable[[NodeBuilder, Value, Filter, Sequence[Slide]], Value]


def _as_one_row(
    layer: Layer, b: NodeBuilder, x: Value, kernel: Filter, window: Sequence[Slide]
) -> Value:
    x, weight = (b.reshape(z, (dims(z)[0], 1, *dims(z)[1:])) for z in (x, kernel.weight))
    result = layer(b, x, kernel._replace(weight=weight), [Slide(1), *window])
    return b.reshape(result, replaced(dims(result), 1))


def _by_group(
    layer: Layer, b: NodeBuilder, x: Value, kernel: Filter, window: Sequence[Slide]
) -> Value:
    """Block-diagonal weights would carry a NaN or an infinity into the other groups."""
    last = rank(x) - 1
    inputs, outputs = dims(kernel.weight)[-1], dims(kernel.weight)[0] // kernel.groups
    parts = []
    for group in range(kernel.groups):
        weight, bias = (b.slice_axis(z, 0, group * outputs, outputs) for z in kernel[:2])
        channels = b.slice_axis(x, last, group * inputs, inputs)
        parts.append(layer(b, channels, Filter(weight, bias, 1, kernel.zero_points), window))
    return b.concat(parts, last)


def _convolve(b: NodeBuilder, x: Value, kernel: Filter, window: Sequence[Slide]) -> Value:
    if len(window) == 1:
        return _as_one_row(_convolve, b, x, kernel, window)
    x, window = _fitted(b, x, window, kernel.zero_points[0])
    weight, bias, groups, zero_points = kernel
    cls: type[tosa.Convolution] = tosa.Conv2d if len(window) == 2 else tosa.Conv3d
    if groups > 1:
        if cls is tosa.Conv3d or dims(weight)[-1] > 1:
            return _by_group(_convolve, b, x, kernel, window)
        weight = b.transpose(b.reshape(weight, (groups, -1, *dims(weight)[1:3])), (2, 3, 0, 1))
        cls = tosa.DepthwiseConv2d
    return b.op(
        cls,
        x,
        weight,
        bias,
        *map(b.zero_point, (x, weight), zero_points),
        pad=tuple(pad for slide in window for pad in (slide.before, slide.after)),
        stride=tuple(slide.stride for slide in window),
        dilation=tuple(slide.dilation for slide in window),
        acc_type=F32 if element(x).is_float else I32,
    )


def _fitted(
    b: NodeBuilder, x: Value, window: Sequence[Slide], fill: int
) -> tuple[Value, list[Slide]]:
    """TOSA's last window ends where the padded input does, and no pad is below 0."""
    fitted = []
    for axis, slide in enumerate(window, start=1):
        size = dims(x)[axis]
        need(slide.travel(size) >= 0, "the kernel is larger than the padded input")
        before, after = slide.before, slide.after - slide.travel(size) % slide.stride
        start, stop = max(-before, 0), size + min(after, 0)
        if start >= stop:  # the windows see only padding
            x = b.pad_axis(x, axis, max(before, 0), max(after, 0), fill)
            stop, before, after = start + size + before + after, 0, 0
        x = b.slice_axis(x, axis, start, stop - start)
        fitted.append(slide._replace(before=max(before, 0), after=max(after, 0)))
    return x, fitted


def _transpose_conv2d(b: NodeBuilder, x: Value, kernel: Filter, window: Sequence[Slide]) -> Value:
    if len(window) == 1:
        return _as_one_row(_transpose_conv2d, b, x, kernel, window)
    if kernel.groups > 1:
        return _by_group(_transpose_conv2d, b, x, kernel, window)
    return b.op(
        tosa.TransposeConv2d,
        x,
        kernel.weight,
        kernel.bias,
        b.zero_point(x),
        b.zero_point(kernel.weight),
        out_pad=tuple(pad for slide in window for pad in (slide.before, slide.after)),
        stride=tuple(slide.stride for slide in window),
        acc_type=F32,
    )


def _spread_and_convolve(
    b: NodeBuilder, x: Value, kernel: Filter, window: Sequence[Slide]
) -> Value:
    """The zeros go into the input. In the weights, they would turn an infinite input into NaN."""
    weight, sliding = kernel.weight, []
    for axis, slide in enumerate(window, start=1):
        shape, gap = dims(x), slide.stride - 1
        if gap:
            rows = b.reshape(x, (prod(shape[: axis + 1]), 1, prod(shape[axis + 1 :])))
            spread = b.pad_axis(rows, 1, 0, gap)
            x = b.reshape(spread, replaced(shape, axis, shape[axis] * slide.stride))
        weight = b.reverse(weight, axis)
        before, after = slide.span - 1 + slide.before, slide.span - 1 + slide.after - gap
        sliding.append(Slide(slide.kernel, 1, slide.dilation, before, after))
    return _convolve(b, x, kernel._replace(weight=weight), sliding)
