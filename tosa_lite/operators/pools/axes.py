"""Maxima and sums over windows, one axis at a time. The batch may be dynamic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from math import prod
from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.limits import LEVEL_8K
from tosa_lite.ir.types import DYNAMIC, Shape, type_of
from tosa_lite.lowering.budget import Budget
from tosa_lite.lowering.carrier import is_narrow
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import Element
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Slide
from tosa_lite.rewriting import Builder

STILL = Slide(1)

FEW_TAPS = 4  # which cost an NPU less than a reduction across an inner axis does
_MANY_TAPS = 16  # past these, doubling takes far fewer ops


def merged(dims: Sequence[int]) -> int:
    return DYNAMIC if DYNAMIC in dims else prod(dims)


def as_lines(b: Builder, x: SSAValue, axis: int) -> SSAValue:
    """[all axes before it, the axis, all axes after it]"""
    dims = type_of(x).dims
    return b.reshape(x, (merged(dims[:axis]), dims[axis], prod(dims[axis + 1 :])))


def largest(b: Builder, parts: Sequence[SSAValue]) -> SSAValue:
    """The elementwise maximum."""
    tensor = type_of(parts[0])
    if len(parts) == 1 or not is_narrow(tensor.element):
        return reduce(b.maximum, parts)
    stack = b.reshape(
        b.concat(parts, 0), (1, len(parts), merged(tensor.dims[:-1]), tensor.dims[-1])
    )
    return b.reshape(b.reduce(tosa.ReduceMax, stack, 1), tensor.dims)


class Combination(NamedTuple):
    along_axis: type[tosa.Reduce]
    elementwise: Callable[[Builder, Sequence[SSAValue]], SSAValue]
    identity: Callable[[Element], float]


MAX = Combination(tosa.ReduceMax, largest, lambda element: element.lowest)
SUM = Combination(tosa.ReduceSum, lambda b, parts: reduce(b.add, parts), lambda element: 0)


def trimmed(slide: Slide, size: int, outputs: int) -> Slide:
    """The same windows, the last of which ends just where `after` does. That may be negative."""
    return slide.giving(outputs, size)._replace(
        dilation=slide.dilation if slide.kernel > 1 else 1,
        stride=slide.stride if outputs > 1 or slide.stride <= LEVEL_8K.stride else 1,
    )


def fits_tosa_pool(slide: Slide) -> bool:
    """Whether a TOSA pool has such a window, apart from its padding."""
    return (
        slide.dilation == 1 and slide.kernel <= LEVEL_8K.kernel and slide.stride <= LEVEL_8K.stride
    )


def is_tiling(slide: Slide, outputs: int) -> bool:
    """Whether the windows lie end to end, so that a reshape gives them an axis."""
    return slide.dilation == 1 and (outputs == 1 or slide.stride == slide.kernel)


def extend(
    b: Builder, x: SSAValue, margins: Sequence[tuple[int, int]], fill: float, budget: Budget
) -> SSAValue:
    """Pads the axes from the second on by (before, after). A negative `after` crops."""
    dims, element = type_of(x).dims, type_of(x).element
    margins = [(0, 0), *margins, *[(0, 0)] * (len(dims) - 1 - len(margins))]
    sizes = [size + before + after for size, (before, after) in zip(dims, margins)]
    padding = [max(width, 0) for margin in margins for width in margin]
    if any(padding):
        padded = map(sum, zip(dims, padding[::2], padding[1::2]))
        budget.tensor("its padded input", prod(padded), element)
    return b.slice(b.pad(x, padding, fill), (0,) * len(dims), sizes)


def taps(
    b: Builder, x: SSAValue, axis: int, slide: Slide, fill: float, budget: Budget
) -> list[SSAValue]:
    """What each tap of a trimmed slide sees, in any shape that keeps the order of the elements.

    TOSA has no strided slice, so the axis is folded into rows as long as the stride.
    """
    budget.steps("taps", slide.kernel)
    dims = type_of(x).dims
    outputs = slide.outputs(dims[axis])
    stride = slide.stride if outputs > 1 else 1
    offsets = range(0, slide.span, slide.dilation)
    if stride == 1 and len(dims) <= 4:
        x = extend(b, x, [*[(0, 0)] * (axis - 1), (slide.before, slide.after)], fill, budget)
        return [b.slice_axis(x, axis, offset, outputs) for offset in offsets]
    rows = outputs + (slide.span - 1) // stride
    is_padded = slide.before > 0 or slide.after > 0
    fill = fill if is_padded else 0  # then no tap reads it, and i64's lowest cannot be narrowed
    margin = slide.before, rows * stride - slide.before - dims[axis]
    x = extend(b, as_lines(b, x, axis), [margin], fill, budget)
    outer, _, inner = type_of(x).dims
    x = b.reshape(x, (outer, rows, stride, inner))
    return [b.slice(x, (0, *divmod(at, stride), 0), (outer, outputs, 1, inner)) for at in offsets]


def combine_windows(
    b: Builder, x: SSAValue, axis: int, slide: Slide, how: Combination, budget: Budget
) -> SSAValue:
    """Along one axis, for a trimmed slide, and without a pool."""
    dims, element = type_of(x).dims, type_of(x).element
    outputs, fill = slide.outputs(dims[axis]), how.identity(element)
    shape = with_size(dims, axis, outputs)
    if slide == STILL:
        return x
    if is_tiling(slide, outputs) and slide.kernel > FEW_TAPS:
        x = extend(b, as_lines(b, x, axis), [(slide.before, slide.after)], fill, budget)
        outer, _, inner = type_of(x).dims
        x = b.reshape(x, (merged((outer, outputs)), slide.kernel, inner))
        return b.reshape(b.reduce(how.along_axis, x, 1), shape)
    if slide.kernel > _MANY_TAPS:
        return b.reshape(_by_doubling(b, x, axis, slide, how, budget), shape)
    budget.tensor("its taps", prod(shape) * (slide.kernel if is_narrow(element) else 1), element)
    return b.reshape(how.elementwise(b, taps(b, x, axis, slide, fill, budget)), shape)


def _by_doubling(
    b: Builder, x: SSAValue, axis: int, slide: Slide, how: Combination, budget: Budget
) -> SSAValue:
    """A window of 2k taps is two of k, and one of 2k + 1 is those and a tap. The stride is last."""
    fill = how.identity(type_of(x).element)
    x = extend(b, as_lines(b, x, axis), [(slide.before, slide.after)], fill, budget)
    tensor = type_of(x)
    budget.tensor("its taps", tensor.size * (3 if is_narrow(tensor.element) else 1), tensor.element)
    windows, count = x, 1
    for bit in f"{slide.kernel:b}"[1:]:
        parts = [(windows, 0), (windows, count)]  # each with the tap that it starts at
        if bit == "1":
            parts.append((x, 2 * count))
        count = 2 * count + int(bit)
        places = tensor.dims[1] - (count - 1) * slide.dilation
        shifted = [b.slice_axis(part, 1, tap * slide.dilation, places) for part, tap in parts]
        windows = how.elementwise(b, shifted)
    (strided,) = taps(b, windows, 1, Slide(1, slide.stride), fill, budget)
    return strided


def as_image(b: Builder, x: SSAValue, window: Sequence[Slide]) -> tuple[SSAValue, list[Slide]]:
    """One or two spatial axes as the two that TOSA's pools take."""
    if len(window) == 2:
        return x, list(window)
    images, length, channels = type_of(x).dims
    return b.reshape(x, (images, 1, length, channels)), [STILL, *window]


def pooled_shape(x: SSAValue, window: Sequence[Slide]) -> Shape:
    images, *sizes, channels = type_of(x).dims
    return (images, *map(Slide.outputs, window, sizes), channels)


def by_output(b: Builder, values: Array, element: Element) -> SSAValue:
    """A constant with a value for each output pixel, to broadcast against [N, pixels, C]."""
    flat = values.reshape(1, -1, 1)
    return b.const(flat[:, :1] if (flat == flat[0, 0]).all() else flat, element)


def flat_pixels(b: Builder, x: SSAValue) -> SSAValue:
    images, *sizes, channels = type_of(x).dims
    return b.reshape(x, (images, prod(sizes), channels))
