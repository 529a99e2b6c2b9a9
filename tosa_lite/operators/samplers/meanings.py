"""An image's values at and between its pixels, in NumPy."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from tosa_lite.numerics import Array, np

_FAR_OFF = 2.0**40  # pixels: a place beyond this is as good as any other that is


def pixels_at(
    image: Array, places: Sequence[Array], padding: str, *, corners: bool = False
) -> Array:
    """At whole places along each axis. With `corners`, a mirror stands on the last pixel."""
    indices, is_inside = [], np.array(True)
    for along, size in zip(places, image.shape):
        index = np.clip(along, -_FAR_OFF, _FAR_OFF).astype(np.int64)
        if padding == "REFLECTION":
            period = max(2 * (size - 1), 1) if corners else 2 * size
            index = np.minimum(index % period, (period if corners else period - 1) - index % period)
        elif padding == "ZEROS":
            is_inside = is_inside & (index >= 0) & (index < size)
        indices.append(np.clip(index, 0, size - 1))
    return np.where(is_inside[..., None], image[tuple(indices)], 0)


def interpolated(
    image: Array, places: Sequence[Array], padding: str, *, corners: bool = False
) -> Array:
    """At any places: the sum of the pixels around each, weighted by how near they are."""
    total = np.zeros((*places[0].shape, image.shape[-1]), image.dtype)
    for corner in product((0, 1), repeat=len(places)):
        pixels = [np.floor(along) + step for along, step in zip(places, corner)]
        nearness = [along % 1 if step else 1 - along % 1 for along, step in zip(places, corner)]
        weights = np.prod(nearness, axis=0)[..., None]
        total += weights * pixels_at(image, pixels, padding, corners=corners)
    return total
