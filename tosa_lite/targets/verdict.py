"""What a target says of an op."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

from xdsl.ir import Operation

from tosa_lite.rewriting import Rule


class Support(IntEnum):
    """From best to worst."""

    TAKEN = 0
    COSTLY = 1  # it runs, but slowly
    UNKNOWN = 2  # no probe covers it
    REFUSED = 3
    MISCOMPUTED = 4


class Verdict(NamedTuple):
    """`remedies` are the target's own rules for the op. They come before the common lowerings."""

    support: Support
    reason: str = ""
    remedies: Sequence[Rule] = ()


TAKEN = Verdict(Support.TAKEN)

Judge = Callable[[Operation], Verdict]
