"""The limits that TOSA sets. Lowerings keep within level 8K, and validation checks any level."""

from __future__ import annotations

from typing import NamedTuple

# Of `resize`, at every level.
MAX_RESIZE_EXTENT = 16383
MAX_RESIZE_NUMERATOR = 2048
RESIZE_SHRINK_LIMIT = 16  # in input pixels: it bounds the step, the offset and the border


class Level(NamedTuple):
    name: str
    rank: int
    kernel: int
    stride: int
    scale: int
    log2_size: int
    nesting: int
    list_size: int
    shape_length: int


LEVEL_8K = Level(
    "8K",
    rank=6,
    kernel=8192,
    stride=8192,
    scale=256,
    log2_size=31,
    nesting=6,
    list_size=64,
    shape_length=16,
)
LEVEL_NONE = Level(
    "none",
    rank=32,
    kernel=2**31 - 1,
    stride=2**31 - 1,
    scale=2048,
    log2_size=63,
    nesting=256,
    list_size=256,
    shape_length=64,
)
