"""Arithmetic on shapes and on orders of axes."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from tosa_lite.numerics import np


def with_size(shape: Sequence[int], axis: int, *sizes: int) -> tuple[int, ...]:
    """`shape`, with any number of sizes in the place of one axis."""
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


def row_major_strides(shape: Sequence[int]) -> list[int]:
    return [prod(shape[axis + 1 :]) for axis in range(len(shape))]


def axis_after_reshape(shape: Sequence[int], axis: int, new_shape: Sequence[int]) -> int | None:
    """Where an axis is in the new shape, or None if it has been split or merged."""
    places = [(prod(new_shape[:n]), size) for n, size in enumerate(new_shape)]
    place = prod(shape[:axis]), shape[axis]
    return places.index(place) if place in places else None


def scaled_size(size: int, scale: float) -> int:
    """After a resize, as runtimes work it out."""
    return int(np.float32(scale) * np.float32(size))
