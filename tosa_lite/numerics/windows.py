"""The geometry of windows that slide over the spatial axes of a channels-last tensor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

from tosa_lite.numerics import Array, np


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

    def travel(self, size: int) -> int:
        """How far the window can move over the padded axis; negative if it does not fit."""
        return size + self.before + self.after - self.span

    def positions(self, size: int, outputs: int) -> Array:
        """[outputs, kernel]: where each tap lies. Those in the padding are outside [0, size)."""
        starts = np.arange(outputs)[:, None] * self.stride - self.before
        return starts + np.arange(self.kernel) * self.dilation

    def real_taps(self, size: int) -> Array:
        """For each output, how many of its taps are not padding."""
        positions = self.positions(size, self.travel(size) // self.stride + 1)
        return ((positions >= 0) & (positions < size)).sum(axis=1)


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
