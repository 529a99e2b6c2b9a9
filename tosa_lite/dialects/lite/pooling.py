"""Pools over one to three spatial axes, and pools that are given their output size."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects.lite.base import LiteOp, check_poolable, stored_zero
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Flag, Ints
from tosa_lite.ir.limits import MAX_ARRAY_BYTES
from tosa_lite.ir.operands import Operand, Result, Results
from tosa_lite.ir.shape_rules import check_at_least
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, type_of
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.bins import adaptive_bins
from tosa_lite.numerics.elements import I32, Element, is_float_array, widened
from tosa_lite.numerics.windows import Ranges, Slide, outer_product, slides

NO_INDEX = "has a window of only padding, which has no index"
_MAX_VERIFIED_OUTPUTS = 1 << 20  # on one axis; past it, running or lowering the op finds the fault


class WindowPool(LiteOp):
    """Tap j of output o lies at `o * stride - pad + j * dilation` on each spatial axis."""

    input = Operand()
    kernel = Ints()
    stride = Ints(default=())
    dilation = Ints(default=())
    pad = Ints(default=())
    ceil_mode = Flag(False)
    output = Result()

    @property
    def window(self) -> list[Slide]:
        ones = (1,) * len(self.kernel)
        pad = self.pad or (0, 0) * len(ones)
        return slides(self.kernel, self.stride or ones, pad, self.dilation or ones)

    def output_sizes(self, shape: Shape) -> Shape:
        """The result's spatial axes, for an input of this shape."""
        return tuple(map(self._outputs, self.window, shape[1:-1]))

    def _outputs(self, slide: Slide, size: int) -> int:
        if size == DYNAMIC:
            return DYNAMIC
        outputs = slide.outputs(size, self.ceil_mode)
        if outputs < 1:
            padded = size + slide.before + slide.after
            raise Invalid(f"has a window of {slide.span} on a padded input of {padded}")
        return outputs

    def ranges(self, shape: Shape) -> list[Ranges]:
        return list(map(Slide.inside, self.window, shape[1:-1], self.output_sizes(shape)))

    def pooled_type(self, x: Tensor) -> Tensor:
        axes = len(self.kernel)
        if not 1 <= axes <= 3:
            raise Invalid(f"pools one to three axes, but its kernel has {axes} values")
        for name, length, least in (
            ("kernel", axes, 1),
            ("stride", axes, 1),
            ("dilation", axes, 1),
            ("pad", 2 * axes, 0),
        ):
            values = getattr(self, name)
            if name in self.properties and len(values) != length:
                raise Invalid(f"needs {length} {name} values for its kernel, not {len(values)}")
            check_at_least(name, values, least)
            if max(values, default=0) > I32.highest:
                raise Invalid(f"{name} values must fit i32, but are {list(values)}")
        shape = (DYNAMIC,) * (axes + 2) if x.shape is None else x.shape
        if len(shape) != axes + 2:
            raise Invalid(f"needs an input of rank {axes + 2} for its kernel, not {x}")
        check_poolable(x)
        return Tensor((shape[0], *self.output_sizes(shape), shape[-1]), x.element)


class MaxPool(WindowPool):
    """The largest value in each window and, as a second result, where in its image the first is."""

    name = "tosa_lite.max_pool"
    indices = Results()

    @property
    def used_indices(self) -> SSAValue | None:
        return next((value for value in self.indices if value.first_use is not None), None)

    def infer(self, x: Tensor) -> Sequence[Tensor]:
        pooled = self.pooled_type(x)
        if not self.indices:
            return [pooled]
        if x.shape is not None and prod(x.shape[1:-1]) > I32.highest + 1:
            raise Invalid(f"cannot number the pixels of {x} in i32")
        return [pooled, Tensor(pooled.shape, I32)]

    def check(self) -> None:
        super().check()
        if self.used_indices is not None and self.has_empty_window():
            raise Invalid(NO_INDEX)

    def has_empty_window(self) -> bool:
        """Whether one is known to hold only padding."""
        shape = type_of(self.input).shape
        return shape is not None and any(
            (slide.before or slide.after)
            and 0 < outputs <= _MAX_VERIFIED_OUTPUTS
            and not slide.inside(size, outputs).length.all()
            for slide, size, outputs in zip(self.window, shape[1:-1], self.output_sizes(shape))
        )

    def evaluate(self, x: Array) -> Array | list[Array]:
        ranges, element = self.ranges(x.shape), self.result_type.element
        is_real = outer_product([axis.length > 0 for axis in ranges])
        require(self.used_indices is None or is_real.all(), NO_INDEX)
        lowest = -element.largest_finite if element.is_float else element.lowest
        maxima = _maxima(x, ranges)
        maxima = np.where(is_real, maxima, maxima.dtype.type(lowest))
        return [maxima, _first_maxima(x, ranges)] if self.indices else maxima


class AvgPool(WindowPool):
    """The average of each window. Integers round to nearest, with halves away from zero."""

    name = "tosa_lite.avg_pool"
    count_include_pad = Flag(False)

    def infer(self, x: Tensor) -> Tensor:
        stored_zero(x.element)
        return self.pooled_type(x)

    def evaluate(self, x: Array) -> Array:
        axes = zip(self.window, x.shape[1:-1], self.output_sizes(x.shape))
        counts = [slide.counts(size, n, self.count_include_pad) for slide, size, n in axes]
        return _averages(x, self.ranges(x.shape), counts, self.result_type.element)


class AdaptivePool(LiteOp):
    """Bin i of m, on an axis of n, is [floor(i * n / m), ceil((i + 1) * n / m))."""

    input = Operand(rank=4)
    output_size = Ints(2)
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        check_at_least("output_size", self.output_size, 1)
        check_poolable(x)
        return Tensor((x.dims[0], *self.output_size, x.dims[3]), x.element)

    def ranges(self, shape: Shape) -> list[Ranges]:
        return list(map(adaptive_bins, shape[1:3], self.output_size))


class AdaptiveMaxPool2d(AdaptivePool):
    """Cuts the image into `output_size` bins, and takes the maximum of each."""

    name = "tosa_lite.adaptive_max_pool2d"

    def evaluate(self, x: Array) -> Array:
        return _maxima(x, self.ranges(x.shape))


class AdaptiveAvgPool2d(AdaptivePool):
    """Cuts the image into `output_size` bins, and takes the average of each."""

    name = "tosa_lite.adaptive_avg_pool2d"

    def infer(self, x: Tensor) -> Tensor:
        stored_zero(x.element)
        return super().infer(x)

    def evaluate(self, x: Array) -> Array:
        ranges = self.ranges(x.shape)
        return _averages(x, ranges, [axis.length for axis in ranges], self.result_type.element)


def _members(x: Array, axis: int, ranges: Ranges) -> Array:
    """`x`, with [outputs, members] in the place of `axis`."""
    size = x.nbytes // x.shape[axis] * len(ranges.start) * int(ranges.length.max())
    require(size <= MAX_ARRAY_BYTES, f"needs {size:,} bytes for its windows, too many to run")
    return np.take(x, ranges.members(), axis)


def _maxima(x: Array, ranges: Sequence[Ranges]) -> Array:
    x = widened(x) if is_float_array(x) else x
    for axis, along in enumerate(ranges, start=1):
        x = _members(x, axis, along).max(axis + 1)
    return x


def _first_maxima(x: Array, ranges: Sequence[Ranges]) -> Array:
    """Taking the last axis first keeps the order of a row-major scan."""
    x = widened(x) if is_float_array(x) else x
    pixels = np.arange(prod(x.shape[1:-1]), dtype=np.int32).reshape(1, *x.shape[1:-1], 1)
    places = np.broadcast_to(pixels, x.shape)
    for axis in range(len(ranges), 0, -1):
        x, places = (_members(part, axis, ranges[axis - 1]) for part in (x, places))
        first = x.argmax(axis + 1, keepdims=True)  # a NaN, if there is one
        x, places = (np.take_along_axis(p, first, axis + 1).squeeze(axis + 1) for p in (x, places))
    return places


def _averages(x: Array, ranges: Sequence[Ranges], counts: list[Array], element: Element) -> Array:
    zero = stored_zero(element)
    sums = widened(x) - zero
    for axis, along in enumerate(ranges, start=1):
        is_member = along.is_member()[:, :, *[None] * (x.ndim - axis - 1)]
        sums = np.where(is_member, _members(sums, axis, along), 0).sum(axis + 1)
    divisors = np.maximum(outer_product([count.astype(np.float64) for count in counts]), 1)
    if element.is_float:
        return sums / divisors
    divisors = np.minimum(divisors, 2.0**62).astype(np.int64)
    return np.sign(sums) * ((np.abs(sums) + divisors // 2) // divisors) + zero
