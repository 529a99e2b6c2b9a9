"""Reads an image at places that arrive at run time: clamp, gather and weigh.

No place, not even NaN, can make a gather go out of range.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from math import prod
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.lowering.budget import check_addressable
from tosa_lite.lowering.operands import Value, dims, element
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics.elements import I32

# Zeros around an image, so that both pixels beside a place that is off it are zeros.
# A weight of 0 would not do, since it turns an infinite pixel into NaN.
_ZEROS_BEFORE, _ZEROS_AFTER = 2, 1


class Taps(NamedTuple):
    """The i32 pixels that are read along one axis, and their weights."""

    pixels: Value
    weights: Value


def linear_taps(b: TensorBuilder, places: Value, pixels: range, axis: int) -> Taps:
    """The two pixels beside each place, joined along `axis`, and counted from `pixels[0]`.

    A place beyond them gets the nearest.
    """
    places = b.clamp(places, pixels[0], pixels[-1], "IGNORE")
    below = b.op(tosa.Floor, places)
    return _taps(b, below, b.sub(places, below), pixels, axis)


def _moved_taps(b: TensorBuilder, origins: Value, moves: Value, pixels: range, axis: int) -> Taps:
    """The same for `origins + moves`, if the pixels end in zeros. The origins are whole.

    That sum is never made, since fp16 would round away most of its fraction.
    """
    steps = b.op(tosa.Floor, moves)
    below = b.clamp(b.add(steps, origins), pixels[0], pixels[-1], "IGNORE")
    return _taps(b, below, b.sub(moves, steps), pixels, axis)


def _taps(b: TensorBuilder, below: Value, fraction: Value, pixels: range, axis: int) -> Taps:
    first = _counted_from(b, below, pixels[0])
    second = b.minimum(b.add(first, 1), len(pixels) - 1)
    return Taps(b.concat([first, second], axis), b.concat([b.sub(1, fraction), fraction], axis))


def _counted_from(b: TensorBuilder, whole: Value, first: int) -> Value:
    return b.sub(b.cast(whole, I32), first) if first else b.cast(whole, I32)


def _as_table(b: TensorBuilder, x: Value, *, zeros_outside: bool) -> tuple[Value, list[range]]:
    """[N, pixels, C], and the pixels that it holds along each axis of the image."""
    batch, *sizes, channels = dims(x)
    before, after = (_ZEROS_BEFORE, _ZEROS_AFTER) if zeros_outside else (0, 0)
    x = b.pad(x, [0, 0, *[before, after] * len(sizes), 0, 0], 0)
    check_addressable(prod(dims(x)[:-1]))
    return b.reshape(x, (batch, -1, channels)), [range(-before, size + after) for size in sizes]


def nearest(b: TensorBuilder, x: Value, places: Sequence[Value], *, zeros_outside: bool) -> Value:
    """[N, P, C], from whole places [N, P] along each spatial axis of `x`."""
    table, spans = _as_table(b, x, zeros_outside=zeros_outside)
    rows = None
    for along, span in zip(places, spans):
        pixels = _counted_from(b, b.clamp(along, span[0], span[-1], "IGNORE"), span[0])
        rows = pixels if rows is None else b.add(b.mul(rows, len(span)), pixels)
    assert rows is not None
    return b.gather(table, rows)


def linear(
    b: TensorBuilder,
    x: Value,
    places: Sequence[Value],
    *,
    zeros_outside: bool,
    factors: Value | None = None,
    origins: Sequence[Value] = (),
) -> Value:
    """The same for any places, from the pixels around each. `factors` [N, P] scale the samples.

    With zeros outside, the places may be finite moves from whole `origins` [P].
    """
    (batch, count), channels, corners = dims(places[0]), dims(x)[-1], 2 ** len(places)
    b.budget.tensor("its samples", batch * corners * count * channels, element(x))
    table, spans = _as_table(b, x, zeros_outside=zeros_outside)

    # Each axis doubles the corners: [N, corners so far, 1, P] meets [N, 1, 2, P].
    rows, weights = None, factors
    for along, span, origin in zip_longest(places, spans, origins):
        along = b.reshape(along, (batch, 1, 1, count))
        if origin is None:
            taps = linear_taps(b, along, span, axis=2)
        else:
            taps = _moved_taps(b, origin, along, span, axis=2)
        if rows is None:
            rows = taps.pixels
        else:
            rows = b.add(b.mul(b.reshape(rows, (batch, -1, 1, count)), len(span)), taps.pixels)
        if weights is None:
            weights = taps.weights
        else:
            weights = b.mul(b.reshape(weights, (batch, -1, 1, count)), taps.weights)
    assert rows is not None and weights is not None
    gathered = b.gather(table, b.reshape(rows, (batch, -1)))
    terms = b.mul(
        b.reshape(gathered, (batch, corners, count, channels)),
        b.reshape(weights, (batch, corners, count, 1)),
    )
    return b.reshape(b.reduce(tosa.ReduceSum, terms, 1), (batch, count, channels))
