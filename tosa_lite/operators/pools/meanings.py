"""The maxima and averages of ranges of pixels, in NumPy."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from tosa_lite.ir.limits import MAX_ARRAY_BYTES
from tosa_lite.ir.quantized import stored_zero
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import ordered
from tosa_lite.numerics.elements import Element, widened
from tosa_lite.numerics.windows import Ranges, divisors_of


def _members(x: Array, axis: int, ranges: Ranges) -> Array:
    """`x`, with [outputs, members] in the place of `axis`."""
    size = x.nbytes // x.shape[axis] * len(ranges.start) * int(ranges.length.max())
    require(size <= MAX_ARRAY_BYTES, f"needs {size:,} bytes for its windows, too many to run")
    return np.take(x, ranges.members(), axis)


def range_maxima(x: Array, ranges: Sequence[Ranges]) -> Array:
    x = ordered(x)
    for axis, along in enumerate(ranges, start=1):
        x = _members(x, axis, along).max(axis + 1)
    return x


def range_first_maxima(x: Array, ranges: Sequence[Ranges]) -> Array:
    """Taking the last axis first keeps the order of a row-major scan."""
    x = ordered(x)
    pixels = np.arange(prod(x.shape[1:-1]), dtype=np.int32).reshape(1, *x.shape[1:-1], 1)
    places = np.broadcast_to(pixels, x.shape)
    for axis in range(len(ranges), 0, -1):
        x, places = (_members(part, axis, ranges[axis - 1]) for part in (x, places))
        first = x.argmax(axis + 1, keepdims=True)  # a NaN, if there is one
        x, places = (np.take_along_axis(p, first, axis + 1).squeeze(axis + 1) for p in (x, places))
    return places


def range_averages(
    x: Array, ranges: Sequence[Ranges], counts: list[Array], element: Element
) -> Array:
    zero = stored_zero(element)
    sums = widened(x) - zero
    for axis, along in enumerate(ranges, start=1):
        is_member = along.is_member()[:, :, *[None] * (x.ndim - axis - 1)]
        sums = np.where(is_member, _members(sums, axis, along), 0).sum(axis + 1)
    divisors = divisors_of(counts)
    if element.is_float:
        return sums / divisors
    divisors = np.minimum(divisors, 2.0**62).astype(np.int64)
    return np.sign(sums) * ((np.abs(sums) + divisors // 2) // divisors) + zero
