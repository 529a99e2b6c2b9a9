"""The sums of convolutions on `widened`, channels-last arrays. Padding counts as zero."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import exact_matmul
from tosa_lite.numerics.windows import Slide, patches, taps

_MAX_UNROLLED_ELEMENTS = 1 << 25


def _require_weights(weight: Array) -> None:
    require(weight.size, "has no weights")


def dense(x: Array, weight: Array, window: Sequence[Slide]) -> Array:
    """Weights are [OC, *kernel, IC]. Patches become a matrix, a band of rows at a time."""
    _require_weights(weight)
    seen = patches(x, window, 0)
    filters = weight.reshape(len(weight), -1).T
    sums = np.empty((*seen.shape[: len(window) + 1], len(weight)), np.result_type(x, weight))
    rows = max(1, _MAX_UNROLLED_ELEMENTS * seen.shape[1] // max(seen.size, 1))
    for row in range(0, seen.shape[1], rows):
        band = sums[:, row : row + rows]
        unrolled = seen[:, row : row + rows].reshape(-1, len(filters))
        band[...] = exact_matmul(unrolled, filters).reshape(band.shape)
    return sums


def depthwise(x: Array, weight: Array, window: Sequence[Slide]) -> Array:
    """Weights are [*kernel, C, M]."""
    _require_weights(weight)
    seen = patches(x, window, 0)
    sums = np.zeros((*seen.shape[: len(window) + 1], *weight.shape[-2:]), x.dtype)
    for tap in taps(window):
        sums += seen[..., *tap, :, None] * weight[tap]
    return sums.reshape(*sums.shape[:-2], prod(weight.shape[-2:]))


def transposed(x: Array, weight: Array, window: Sequence[Slide]) -> Array:
    """Weights are [OC, *kernel, IC]. The window's padding adds to the output, or crops it."""
    _require_weights(weight)
    sizes = x.shape[1:-1]
    sums = np.zeros((len(x), *map(Slide.reach, window, sizes), len(weight)), x.dtype)
    for tap in taps(window):
        cells = []
        for offset, slide, size in zip(tap, window, sizes):
            first = offset * slide.dilation
            cells.append(slice(first, first + size * slide.stride, slide.stride))
        sums[:, *cells] += exact_matmul(x, weight[:, *tap].T)
    margins = [(slide.before, slide.after) for slide in map(Slide.without_cropping, window)]
    return np.pad(sums, [(0, 0), *margins, (0, 0)])[:, *(slide.kept for slide in window)]
