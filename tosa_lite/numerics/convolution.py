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
    reach = [(size - 1) * slide.stride + 1 for size, slide in zip(sizes, window)]
    full = [extent + slide.span - 1 for extent, slide in zip(reach, window)]
    sums = np.zeros((len(x), *full, len(weight)), x.dtype)
    for tap in taps(window):
        starts = [offset * slide.dilation for offset, slide in zip(tap, window)]
        cells = [slice(a, a + n, slide.stride) for a, n, slide in zip(starts, reach, window)]
        sums[:, *cells] += exact_matmul(x, weight[:, *tap].T)
    grown = np.pad(sums, [(0, 0), *((max(s.before, 0), max(s.after, 0)) for s in window), (0, 0)])
    return grown[:, *(slice(max(-s.before, 0), min(s.after, 0) or None) for s in window)]
