"""The geometry of windows that slide over the spatial axes of a channels-last tensor."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product
from math import prod
from typing import Any, NamedTuple

from tosa_lite.numerics import Array, np, require


class Ranges(NamedTuple):
    """Output o of an axis reads `length[o]` positions, `step` apart, from `start[o]`."""

    start: Array
    length: Array
    step: int = 1

    def members(self) -> Array:
        """[outputs, longest]: a short range repeats its last position, and an empty one has 0."""
        last = self.length[:, None] - 1
        taps = np.minimum(np.arange(max(int(self.length.max()), 1)), last)
        return np.where(last < 0, 0, self.start[:, None] + taps * self.step)

    def is_member(self) -> Array:
        """Which entries of `members` are no filling."""
        return np.arange(max(int(self.length.max()), 1)) < self.length[:, None]


class Slide(NamedTuple):
    """A window along one axis: output o reads `o * stride - before + tap * dilation`."""

    kernel: int
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0

    @property
    def span(self) -> int:
        return (self.kernel - 1) * self.dilation + 1

    @property
    def is_plain(self) -> bool:
        """Whether it is what most NPUs' pools take: no dilation, and no window of only padding."""
        return self.span == self.kernel and max(self.before, self.after) < self.kernel

    @property
    def kept(self) -> slice:
        """The part of an axis that negative padding leaves."""
        return slice(max(-self.before, 0), min(self.after, 0) or None)

    def without_cropping(self) -> Slide:
        """With 0 in the place of negative padding."""
        return self._replace(before=max(self.before, 0), after=max(self.after, 0))

    def reach(self, count: int) -> int:
        """How many positions so many windows cover, from the first tap to the last."""
        return (count - 1) * self.stride + self.span

    def travel(self, size: int) -> int:
        """How far the window can move over the padded axis; negative if it does not fit."""
        return size + self.before + self.after - self.span

    def outputs(self, size: int, ceil_mode: bool = False) -> int:
        """How many windows there are. Rounding up adds none that starts in the end padding."""
        if not ceil_mode:
            return self.travel(size) // self.stride + 1
        count = -(-self.travel(size) // self.stride) + 1
        return count - ((count - 1) * self.stride >= size + self.before)

    def giving(self, outputs: int, size: int) -> Slide:
        """With the padding at the end, perhaps negative, that leaves just so many windows."""
        return self._replace(after=self.reach(outputs) - self.before - size)

    def starts(self, outputs: int) -> Array:
        """Where each window's first tap lies; negative in the padding."""
        return np.arange(outputs) * self.stride - self.before

    def inside(self, size: int, outputs: int) -> Ranges:
        """The taps of each window that are not padding."""
        starts = self.starts(outputs)
        first = np.maximum(-(starts // self.dilation), 0)
        end = np.minimum((size - 1 - starts) // self.dilation + 1, self.kernel)
        return Ranges(starts + first * self.dilation, np.maximum(end - first, 0), self.dilation)

    def counts(self, size: int, outputs: int, include_pad: bool) -> Array:
        """What an average divides by. The overhang past the declared padding never counts."""
        if include_pad:
            return self._replace(before=0).inside(size + self.before + self.after, outputs).length
        return self.inside(size, outputs).length

    def real_taps(self, size: int) -> Array:
        """For each output, how many of its taps are not padding."""
        return self.inside(size, self.outputs(size)).length


def slides(
    kernel: Sequence[int],
    stride: Sequence[int],
    pad: Sequence[int],
    dilation: Sequence[int] | None = None,
) -> list[Slide]:
    """A window's axes from TOSA's lists, in which `pad` is (begin, end) for each axis in turn."""
    return list(map(Slide, kernel, stride, dilation or [1] * len(kernel), pad[::2], pad[1::2]))


def padded(x: Array, window: Sequence[Slide], fill: float) -> Array:
    widths = [(0, 0), *((slide.before, slide.after) for slide in window), (0, 0)]
    size = prod(n + before + after or 1 for n, (before, after) in zip(x.shape, widths))
    require(size * x.itemsize <= sys.maxsize, "has more padding than any memory holds")
    return np.pad(x, widths, constant_values=fill) if any(map(any, widths)) else x


def patches(x: Array, window: Sequence[Slide], fill: float) -> Array:
    """[N, *outputs, *kernel, C]: what each window sees, as a view of the padded tensor."""
    axes = tuple(range(1, len(window) + 1))
    view = np.lib.stride_tricks.sliding_window_view(  # type: ignore[call-overload,unused-ignore]
        padded(x, window, fill), [slide.span for slide in window], axis=axes
    )
    strides = [slice(None, None, slide.stride) for slide in window]
    dilations = [slice(None, None, slide.dilation) for slide in window]
    return np.moveaxis(view[:, *strides, :, *dilations], len(window) + 1, -1)


def taps(window: Sequence[Slide]) -> product[tuple[int, ...]]:
    """Every position in the kernel, in row-major order."""
    return product(*(range(slide.kernel) for slide in window))


def reduce_windows(
    x: Array, window: Sequence[Slide], combine: Callable[[Array, Array], Array], fill: float
) -> Array:
    """Combines each window's taps, one axis at a time; `fill` is the identity of `combine`."""
    x = padded(x, window, fill)
    for axis, slide in enumerate(window, start=1):
        last_start = x.shape[axis] - slide.span
        total = None
        for first in range(0, slide.span, slide.dilation):
            tap = x[(slice(None),) * axis + (slice(first, first + last_start + 1, slide.stride),)]
            total = tap if total is None else combine(total, tap)
        assert total is not None
        x = total
    return x


def outer_product(factors: Sequence[Array]) -> Array:
    """[1, *lengths, 1]: the product of one factor for each spatial axis."""
    return reduce(np.multiply.outer, factors)[None, ..., None]


def divisors_of(counts: Sequence[Array]) -> Array:
    """What each average divides by, in f64, from each axis's counts. An empty window has 1."""
    return np.maximum(outer_product([count.astype(np.float64) for count in counts]), 1)


def fields_of(window: Sequence[Slide]) -> dict[str, Any]:
    """The reverse of `slides`, but for the kernel."""
    return {
        "stride": tuple(slide.stride for slide in window),
        "dilation": tuple(slide.dilation for slide in window),
        "pad": tuple(pad for slide in window for pad in (slide.before, slide.after)),
    }
