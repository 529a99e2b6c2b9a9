"""Picks positions along one axis. Gather is the last resort: some NPUs lack it."""

from __future__ import annotations

from math import prod

from tosa_lite.lowering.operands import MAX_LISTED, Value, dims, element, known, need, rank
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import I32, I64
from tosa_lite.numerics.shapes import with_size

_MAX_RUNS = 4  # slices that are worth joining, in the place of one gather


def from_start(b: TensorBuilder, indices: Value, sizes: Array | int) -> Value:
    """Indices as i64, with those below 0 counted from the end."""
    indices = b.index(indices)
    values = known(indices)
    if values is None:
        return b.select(b.less(indices, 0), b.add(indices, b.tensor(sizes, I64)), indices)
    values = np.where(values < 0, values + sizes, values)
    need(((values >= 0) & (values < sizes)).all(), "a constant index is out of range")
    return b.tensor(values, I64)


def gather_along(b: TensorBuilder, x: Value, axis: int, indices: Value) -> Value:
    """NumPy's `take`, for indices that are in range."""
    shape = dims(x)
    values = b.reshape(x, (prod(shape[:axis]), shape[axis], prod(shape[axis + 1 :])))
    rows = b.tile(b.reshape(b.cast(indices, I32), (1, -1)), (dims(values)[0], 1))
    return b.reshape(b.gather(values, rows), with_size(shape, axis, *dims(indices)))


def take(b: TensorBuilder, x: Value, axis: int, positions: Array) -> Value:
    """The same, for a list of positions that is known now."""
    assert within(positions, 0, dims(x)[axis] - 1)
    if (values := known(x)) is not None:
        return b.tensor(np.take(values, positions, axis), element(x))
    if not len(positions):
        return b.splat(0, element(x), with_size(dims(x), axis, 0))
    runs = _runs(positions)
    if runs is None:
        return gather_along(b, x, axis, b.tensor(positions, I64))
    return b.concat([_strided(b, x, axis, *run) for run in runs], axis)


def _runs(positions: Array) -> list[tuple[int, int, int]] | None:
    """The positions as a few of (first, step, count). Only a lone run may skip elements."""
    runs: list[tuple[int, int, int]] = []
    steps, at = np.diff(positions), 0
    while at < len(positions):
        step = int(steps[at]) if at < len(steps) else 1
        changes = np.flatnonzero(steps[at:] != step)
        count = int(changes[0]) + 1 if len(changes) else len(positions) - at
        if abs(step) > 1 and count < len(positions):
            step, count = 1, 1
        runs.append((int(positions[at]), step, count))
        at += count
        if len(runs) > _MAX_RUNS:
            return None
    return runs


def _strided(b: TensorBuilder, x: Value, axis: int, first: int, step: int, count: int) -> Value:
    if step < 0:
        return b.reverse(_strided(b, x, axis, first + step * (count - 1), -step, count), axis)
    if step == 0:
        return b.tile(b.slice_axis(x, axis, first, 1), with_size((1,) * rank(x), axis, count))
    if step == 1:
        return b.slice_axis(x, axis, first, count)
    # Cut into rows of `step`, the wanted elements are one column.
    shape, length = dims(x), count * step
    start = max(min(first, shape[axis] - length), first - step + 1, 0)
    available = min(length, shape[axis] - start)
    x = b.pad_axis(b.slice_axis(x, axis, start, available), axis, 0, length - available)
    rows = b.reshape(x, (prod(shape[:axis]) * count, step, prod(shape[axis + 1 :])))
    return b.reshape(b.slice_axis(rows, 1, first - start, 1), with_size(shape, axis, count))


def take_range(b: TensorBuilder, x: Value, axis: int, span: range) -> Value:
    if len(span) == 1 or (span and span.step == 1):
        return b.slice_axis(x, axis, span.start, len(span))
    need(len(span) <= MAX_LISTED, f"it would need a table of {len(span)} positions")
    return take(b, x, axis, np.array(span, np.int64))
