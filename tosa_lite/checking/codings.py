"""How a tensor of the result may hold one of the original: in another layout, and another type."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, permutations
from operator import mul
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from tosa_lite.evaluation.ports import Port
from tosa_lite.ir.types import Shape
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import I16, Element, is_float_array, widened
from tosa_lite.numerics.shapes import row_major_strides

_SAMPLES = 96
_FRACTIONS = np.random.default_rng(0).random(_SAMPLES)
_MOSTLY = 0.75
_MAX_PERMUTED_RANK = 6


class Numbers(NamedTuple):
    """stored = original / scale + offset. `same_bits` changes the signedness alone."""

    scale: float | None = None
    offset: int = 0
    same_bits: bool = False

    def decode(self, stored: Array, like: Array) -> Array:
        if self.same_bits:
            return stored.view(like.dtype)
        if self.scale is not None:
            return (stored.astype(np.float32) - self.offset) * np.float32(self.scale)
        return stored.astype(np.int64) - self.offset if self.offset else stored

    def encode(self, original: Array, element: Element) -> Array:
        if self.scale is not None:
            with np.errstate(over="ignore"):
                steps = np.nan_to_num(np.rint(widened(original) / np.float32(self.scale)))
            original = np.clip(steps.astype(float) + self.offset, element.lowest, element.highest)
        elif self.offset:
            original = original.astype(np.int64) + self.offset
        with np.errstate(all="ignore"):
            return np.asarray(original).astype(element.dtype, copy=False)


class Layout(NamedTuple):
    """stored = original.reshape(split).transpose(perm), reshaped in any way."""

    split: Shape
    perm: Shape

    @property
    def permuted(self) -> Shape:
        return tuple(self.split[axis] for axis in self.perm)


class Coding(NamedTuple):
    numbers: Numbers = Numbers()
    layout: Layout | None = None  # None keeps the elements' order

    def decode(self, stored: Array, like: Array) -> Array:
        if (layout := self.layout) is not None:
            stored = stored.reshape(layout.permuted).transpose(np.argsort(layout.perm))
        return np.asarray(self.numbers.decode(stored.reshape(like.shape), like))

    def encode(self, original: Array, shape: Shape, element: Element) -> Array:
        if (layout := self.layout) is not None:
            original = original.reshape(layout.split).transpose(layout.perm)
        return np.asarray(self.numbers.encode(original, element).reshape(shape), order="C")


class Match(NamedTuple):
    value: SSAValue  # of the original
    coding: Coding


def numbers_at(port: Port, original: Array, element: Element) -> Numbers:
    """For an input or an output, whose encoding the function declares."""
    if port.scale is not None and is_float_array(original) and element.is_integer:
        return Numbers(port.scale, port.zero_point)
    if port.offset:
        return Numbers(offset=port.offset)
    return Numbers(same_bits=_differ_in_sign(original, element))


def _differ_in_sign(original: Array, element: Element) -> bool:
    """TOSA has no unsigned types."""
    kinds = {original.dtype.kind, element.dtype.kind}
    return kinds == {"i", "u"} and original.itemsize == element.dtype.itemsize


def _possible_numbers(original: Array, element: Element) -> list[Numbers]:
    if not is_float_array(original):
        if not _differ_in_sign(original, element):
            return [Numbers()]
        if element.bits > I16.bits:
            return [Numbers(same_bits=True)]
        half = 1 << (8 * original.itemsize - 1)
        shifted = Numbers(offset=-half if original.dtype.kind == "u" else half)
        return [Numbers(same_bits=True), shifted]
    if element.is_float:
        keeps_precision = element.dtype == original.dtype or element.bits >= 32
        return [Numbers()] if keeps_precision else []
    quantization = element.quantization
    if quantization is None or quantization.axis is not None:
        return []
    return [Numbers(quantization.scales[0], quantization.zero_points[0])]


class Sample:
    """Some elements of a stored tensor, by which to find how it holds one of the original."""

    def __init__(self, stored: Array, element: Element) -> None:
        self._shape, self._element = stored.shape, element
        self._places = _telling_places(stored)
        self._values = stored.flat[self._places]
        self._in_original: dict[Shape, Array] = {}

    def likely_codings(self, original: Array) -> Iterator[tuple[float, Coding]]:
        """For each way to read the numbers, the layout that fits best.

        It comes with a distance, from 0 for equal values to 1 for unrelated ones.
        """
        layouts = _possible_layouts(original.shape, self._shape)
        for numbers in _possible_numbers(original, self._element):
            if original.shape not in self._in_original:
                rows = [_places_before(layout, self._places) for layout in layouts]
                self._in_original[original.shape] = np.stack(rows)
            ours = numbers.decode(self._values, original).astype(np.float64)
            theirs = original.flat[self._in_original[original.shape]].astype(np.float64)
            with np.errstate(all="ignore"):
                gaps = np.abs(ours - theirs) / (np.abs(ours) + np.abs(theirs))
            is_same = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
            distances = np.where(is_same, 0, np.fmin(gaps, 1)).mean(axis=1)
            best = int(distances.argmin())
            yield float(distances[best]), Coding(numbers, layouts[best])


def _telling_places(stored: Array) -> Array:
    """Flat places. Of a tensor that is mostly one value, such as 0, some that hold another."""
    if stored.size <= _SAMPLES:
        return np.arange(stored.size)
    places = (_FRACTIONS * stored.size).astype(np.int64)
    values, counts = np.unique(stored.flat[places].astype(np.float64), return_counts=True)
    if counts.max() < _MOSTLY * _SAMPLES:
        return places
    common = values[counts.argmax()]
    others = np.flatnonzero(stored == stored if np.isnan(common) else stored != common)
    return np.concatenate([places, others[:: len(others) // _SAMPLES + 1]])


def _places_before(layout: Layout | None, places: Array) -> Array:
    """Where the elements at a stored tensor's flat places stand in the original."""
    if layout is None:
        return places
    strides = row_major_strides(layout.split)
    coordinates = np.unravel_index(places, layout.permuted)
    return np.dot([strides[axis] for axis in layout.perm], coordinates)


@lru_cache(maxsize=256)
def _possible_layouts(original: Shape, stored: Shape) -> list[Layout | None]:
    return [None, *dict.fromkeys(_layouts(original, stored))]


def _layouts(original: Shape, stored: Shape) -> Iterator[Layout]:
    """A transposition of either tensor's axes, with axes merged or split to give the other's."""
    first, second = (tuple(n for n in shape if n != 1) for shape in (original, stored))
    for perm in _reorderings(first, second):
        yield Layout(first, perm)
    for perm in _reorderings(second, first):
        yield Layout(tuple(second[axis] for axis in perm), tuple(map(int, np.argsort(perm))))


def _reorderings(shape: Shape, other: Shape) -> Iterator[Shape]:
    if len(shape) > _MAX_PERMUTED_RANK:
        return
    cuts = set(accumulate(other, mul))
    _, *perms = permutations(range(len(shape)))  # the first changes nothing
    for perm in perms:
        own_cuts = set(accumulate((shape[axis] for axis in perm), mul))
        if cuts <= own_cuts or own_cuts <= cuts:
            yield perm
