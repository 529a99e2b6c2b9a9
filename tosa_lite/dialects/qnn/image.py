"""Pools and resizes."""

from __future__ import annotations

from tosa_lite.dialects.qnn.base import Choice, OnImage, Takes
from tosa_lite.dialects.qnn.linear import Windowed
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Flag, Ints
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.windows import Slide, outer_product, reduce_windows, slides


def reaching(slide: Slide, size: int, outputs: int) -> Slide:
    """The window with just the end padding that gives `outputs` windows when rounding down."""
    after = (outputs - 1) * slide.stride + slide.span - size - slide.before
    return slide._replace(after=max(after, 0))


class Pool(Windowed):
    """Rounding up adds no window that starts in the end padding."""

    filter_size = Ints(2)
    rounding_mode = Choice({"FLOOR": 0, "CEIL": 1}, "FLOOR")

    @property
    def window(self) -> list[Slide]:
        return slides(self.filter_size, self.stride, self.pad_amount)

    def shape(self, x: Tensor) -> Shape:
        sizes = self.output_sizes(x, self.rounding_mode == "CEIL")
        if any(max(slide.before, slide.after) >= slide.kernel for slide in self.window):
            raise Invalid(f"needs less padding than its filter, not {list(self.pad_amount)}")
        return (x.dims[0], *sizes, x.dims[3])

    def covering(self, shape: Shape) -> list[Slide]:
        return list(map(reaching, self.window, shape[1:3], self.result_type.dims[1:3]))


class PoolMax2d(Pool):
    """The largest value in each window; padding never wins."""

    name = "qnn.PoolMax2d"
    TAKES = Takes.NUMBERS
    SELECTS = True

    def compute(self, x: Array) -> Array:
        lowest = -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min
        return reduce_windows(x, self.covering(x.shape), np.maximum, lowest)


class PoolAvg2d(Pool):
    """The mean of each window. `count_pad_for_edges` counts the padding, but never an overhang."""

    name = "qnn.PoolAvg2d"
    TAKES = Takes.REALS
    count_pad_for_edges = Flag(False)

    def compute(self, x: Array) -> Array:
        axes = zip(self.window, x.shape[1:3], self.result_type.dims[1:3])
        counts = [slide.counts(size, n, self.count_pad_for_edges) for slide, size, n in axes]
        return reduce_windows(x, self.covering(x.shape), np.add, 0) / outer_product(counts)


class Resize(OnImage):
    """The result's type gives the new height and width."""

    align_corners = Flag(False)
    half_pixel_centers = Flag(False)

    def shape(self, x: Tensor) -> Shape:
        shape = self.declared_shape()
        if len(shape) != 4 or shape[::3] != x.dims[::3]:
            raise Invalid(f"changes only height and width, not {x} to {self.result_type}")
        if self.align_corners and self.half_pixel_centers:
            raise Invalid("cannot have both align_corners and half_pixel_centers")
        return shape

    @staticmethod
    def sources(size: int, count: int, align_corners: bool, half_pixel_centers: bool) -> Array:
        """Where in the input each of `count` outputs is read."""
        steps = np.arange(count)
        if align_corners:
            return steps * (size - 1) / max(count - 1, 1)
        centre = 0.5 * half_pixel_centers
        return np.clip((steps + centre) * size / count - centre, 0, size - 1)

    def sampled(self, x: Array, axis: int, sources: Array) -> Array:
        raise NotImplementedError

    def compute(self, x: Array) -> Array:
        for axis in (1, 2):
            sizes = x.shape[axis], self.result_type.dims[axis]
            x = self.sampled(
                x, axis, self.sources(*sizes, self.align_corners, self.half_pixel_centers)
            )
        return x


class ResizeNearestNeighbor(Resize):
    """Repeats or skips pixels. With either flag it rounds to the nearest, else down."""

    name = "qnn.ResizeNearestNeighbor"
    SELECTS = True

    @staticmethod
    def sources(size: int, count: int, align_corners: bool, half_pixel_centers: bool) -> Array:
        exact = Resize.sources(size, count, align_corners, half_pixel_centers)
        return np.floor(exact + 0.5 * (align_corners or half_pixel_centers)).astype(np.int64)

    def sampled(self, x: Array, axis: int, sources: Array) -> Array:
        return x.take(sources, axis)


class ResizeBilinear(Resize):
    """Interpolates between the four nearest pixels."""

    name = "qnn.ResizeBilinear"
    TAKES = Takes.REALS

    def sampled(self, x: Array, axis: int, sources: Array) -> Array:
        low, high = (x.take(f(sources).astype(np.int64), axis) for f in (np.floor, np.ceil))
        return low + (high - low) * (sources % 1).reshape(-1, *[1] * (3 - axis))
