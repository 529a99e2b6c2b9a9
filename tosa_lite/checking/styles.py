"""The kinds of values that trials are made of."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple


class Ordinary(Enum):
    SPREAD = auto()
    TIES = auto()
    SMALL = auto()
    TINY = auto()
    LARGE = auto()
    POSITIVE = auto()
    NEGATIVE = auto()
    COUNTING = auto()


class Special(Enum):
    NAN = auto()
    ZEROS = auto()
    INFINITIES = auto()
    LOWEST = auto()
    EXTREMES = auto()


class Style(NamedTuple):
    """Ordinary values, of which a `share` is replaced by special ones."""

    name: str
    ordinary: Ordinary = Ordinary.SPREAD
    specials: tuple[Special, ...] = ()
    share: float = 0.0
    fits_fp16: bool = False
    is_for_networks: bool = False  # the others leave a network dead, or show nothing new in it
    axis: int | None = None  # along which integers count; without such an axis they are all 0

    @property
    def is_tame(self) -> bool:
        return not self.specials

    @property
    def has_extremes(self) -> bool:
        return Special.EXTREMES in self.specials


PLAIN = Style("ordinary values")
STYLES = (
    PLAIN,
    Style("ties and signed zeros", Ordinary.TIES),
    Style("NaN", Ordinary.SMALL, (Special.NAN, Special.ZEROS), 0.15),
    Style(
        "NaN and infinities", Ordinary.SMALL, (Special.NAN, Special.INFINITIES, Special.ZEROS), 0.4
    ),
    Style("infinities", Ordinary.SMALL, (Special.INFINITIES,), 0.15, is_for_networks=True),
    Style("mostly the lowest value", Ordinary.TIES, (Special.LOWEST,), 0.85),
    Style("extremes", Ordinary.SPREAD, (Special.EXTREMES, Special.INFINITIES, Special.ZEROS), 0.5),
    Style("values in the hundreds", Ordinary.LARGE, is_for_networks=True),
    Style("tiny values", Ordinary.TINY, is_for_networks=True),
    Style("negative values", Ordinary.NEGATIVE),
)
# For programs that the others break or leave dead, by overflow or a negative root.
GENTLE_STYLES = (
    Style("small values", Ordinary.SMALL),
    Style("small positive values", Ordinary.POSITIVE),
)
# For indices that reach their op through arithmetic, which hides their range.
INDEX_STYLES = (
    *(Style("indices in order", Ordinary.COUNTING, axis=axis) for axis in (-1, 0, 1, 2)),
    Style("indices of 0", Ordinary.COUNTING),
)
