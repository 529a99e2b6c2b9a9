"""What an op asks of an operand, so that generated inputs are valid for it and exercise it."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf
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


@dataclass(frozen=True)
class Positive:
    """The operand of a root or a logarithm, or the base of a power."""


@dataclass(frozen=True)
class NonZero:
    """A divisor."""


@dataclass(frozen=True)
class Mask:
    """Zeros and ones."""


class Finite(NamedTuple):
    """The result is open for NaN, and for values that are not strictly between the two."""

    low: float = -inf
    high: float = inf
    saturates: bool = False  # then it is open for NaN alone


class Thresholds(NamedTuple):
    """Any value will do, but the op acts otherwise on the two sides of each of these."""

    values: tuple[float, ...]


Domain = Range | Rois | Positive | NonZero | Mask | Finite | Thresholds


def base_domain(exponent: float | None) -> Domain | None:
    """Of a power, whose exponent may be a known number."""
    if exponent is None or not float(exponent).is_integer():
        return Positive()
    return NonZero() if exponent < 0 else None
