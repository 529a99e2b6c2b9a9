"""Any convolution from TOSA's: one axis as a row, groups one by one, and windows that fit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.lowering.operands import Value, dims, element, rank
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics.elements import F32, I32
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Slide, fields_of


class Filter(NamedTuple):
    """Weights [OC, *kernel, IC / groups], and a bias [OC] in the result's type."""

    weight: Value
    bias: Value
    groups: int
    zero_points: tuple[int, ...] = (0, 0)


Layer = Callable[[TensorBuilder, Value, Filter, Sequence[Slide]], Value]


def _as_one_row(
    layer: Layer, b: TensorBuilder, x: Value, kernel: Filter, window: Sequence[Slide]
) -> Value:
    x, weight = b.unsqueeze(x, 1), b.unsqueeze(kernel.weight, 1)
    result = layer(b, x, kernel._replace(weight=weight), [Slide(1), *window])
    return b.reshape(result, with_size(dims(result), 1))


def _by_group(
    layer: Layer, b: TensorBuilder, x: Value, kernel: Filter, window: Sequence[Slide]
) -> Value:
    """Block-diagonal weights would carry a NaN or an infinity into the other groups."""
    last = rank(x) - 1
    inputs, outputs = dims(kernel.weight)[-1], dims(kernel.weight)[0] // kernel.groups
    parts = []
    for group in range(kernel.groups):
        weight, bias = (
            b.slice_axis(z, 0, group * outputs, outputs) for z in (kernel.weight, kernel.bias)
        )
        channels = b.slice_axis(x, last, group * inputs, inputs)
        parts.append(layer(b, channels, Filter(weight, bias, 1, kernel.zero_points), window))
    return b.concat(parts, last)


def convolve(b: TensorBuilder, x: Value, kernel: Filter, window: Sequence[Slide]) -> Value:
    if len(window) == 1:
        return _as_one_row(convolve, b, x, kernel, window)
    x, window = fitted_to_windows(b, x, window, kernel.zero_points[0])
    weight, bias, groups, zero_points = kernel
    cls: type[tosa.Convolution] = tosa.Conv2d if len(window) == 2 else tosa.Conv3d
    if groups > 1:
        if cls is tosa.Conv3d or dims(weight)[-1] > 1:
            return _by_group(convolve, b, x, kernel, window)
        weight = b.transpose(b.reshape(weight, (groups, -1, *dims(weight)[1:3])), (2, 3, 0, 1))
        cls = tosa.DepthwiseConv2d
    return b.op(
        cls,
        x,
        weight,
        bias,
        *map(b.zero_point, (x, weight), zero_points),
        **fields_of(window),
        acc_type=F32 if element(x).is_float else I32,
    )


def fitted_to_windows(
    b: TensorBuilder, x: Value, window: Sequence[Slide], fill: int
) -> tuple[Value, list[Slide]]:
    """TOSA's last window ends where the padded input does, and no pad is below 0."""
    fitted = []
    for axis, slide in enumerate(window, start=1):
        size = dims(x)[axis]
        before, after = slide.before, slide.after - slide.travel(size) % slide.stride
        start, stop = max(-before, 0), size + min(after, 0)
        if start >= stop:  # the windows see only padding
            x = b.pad_axis(x, axis, max(before, 0), max(after, 0), fill)
            stop, before, after = start + size + before + after, 0, 0
        x = b.slice_axis(x, axis, start, stop - start)
        fitted.append(slide._replace(before=max(before, 0), after=max(after, 0)))
    return x, fitted


def transpose_conv2d(b: TensorBuilder, x: Value, kernel: Filter, window: Sequence[Slide]) -> Value:
    if len(window) == 1:
        return _as_one_row(transpose_conv2d, b, x, kernel, window)
    if kernel.groups > 1:
        return _by_group(transpose_conv2d, b, x, kernel, window)
    fields = fields_of(window)
    return b.op(
        tosa.TransposeConv2d,
        x,
        kernel.weight,
        kernel.bias,
        b.zero_point(x),
        b.zero_point(kernel.weight),
        out_pad=fields["pad"],
        stride=fields["stride"],
        acc_type=F32,
    )


def spread_and_convolve(
    b: TensorBuilder, x: Value, kernel: Filter, window: Sequence[Slide]
) -> Value:
    """The zeros go into the input. In the weights, they would turn an infinite input into NaN."""
    weight = kernel.weight
    for axis in range(1, len(window) + 1):
        weight = b.reverse(weight, axis)
    x, sliding = spread_out(b, x, window)
    return convolve(b, x, kernel._replace(weight=weight), sliding)


def spread_out(
    b: TensorBuilder, x: Value, window: Sequence[Slide], fill: int = 0
) -> tuple[Value, list[Slide]]:
    """The input and the window of a convolution that does the work of a transposed one."""
    sliding = []
    for axis, slide in enumerate(window, start=1):
        shape, gap = dims(x), slide.stride - 1
        if gap:
            rows = b.reshape(x, (prod(shape[: axis + 1]), 1, prod(shape[axis + 1 :])))
            spread = b.pad_axis(rows, 1, 0, gap, fill)
            x = b.reshape(spread, with_size(shape, axis, shape[axis] * slide.stride))
        before, after = slide.span - 1 + slide.before, slide.span - 1 + slide.after - gap
        sliding.append(Slide(slide.kernel, 1, slide.dilation, before, after))
    return x, sliding
