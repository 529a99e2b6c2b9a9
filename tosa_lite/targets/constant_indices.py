"""Gathers and scatters by constant indices, for the remedies of any target that lacks the op."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.lowering.operands import Value, dims, need
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import I32


def runs_of(positions: Array) -> list[Array]:
    """Cut wherever a position does not follow the one before it."""
    return np.split(positions, np.flatnonzero(np.diff(positions) != 1) + 1)


def joined_slices(b: TensorBuilder, x: Value, axis: int, runs: Sequence[Array]) -> Value:
    return b.concat([b.slice_axis(x, axis, int(run[0]), len(run)) for run in runs], axis)


def scatter_as_gather(b: TensorBuilder, x: Value, places: Array, updates: Value) -> Value:
    """TOSA's `scatter`, as a gather from the rows of `x` followed by those of `updates`."""
    batch, rows, _ = dims(x)
    need(within(places, 0, rows - 1), "a constant index is out of range")
    sources = np.tile(np.arange(rows), (batch, 1))
    np.put_along_axis(sources, places, rows + np.arange(places.shape[1]), axis=1)
    return b.gather(b.concat([x, updates], 1), b.tensor(sources, I32))
