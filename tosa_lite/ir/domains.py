"""What an op asks of an operand's values, so that generated inputs do not break it."""

from __future__ import annotations

from typing import NamedTuple


class Range(NamedTuple):
    """Values in [low, high]. With `distinct`, none repeats along the last axis."""

    low: int
    high: int
    distinct: bool = False


class Rois(NamedTuple):
    """Rows [batch, x1, y1, x2, y2] on this many images, of this size in the ROIs' own units."""

    images: int
    height: float
    width: float


Domain = Range | Rois
