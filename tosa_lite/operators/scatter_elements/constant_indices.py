"""A scatter whose indices are constant: duplicates are combined, and then written once."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.lowering.buckets import Bucket, buckets_for, reduce_buckets
from tosa_lite.lowering.budget import Budget
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I32
from tosa_lite.operators.scatter_elements.folds import Fold
from tosa_lite.rewriting import Builder


class Cells(NamedTuple):
    """The rows of the data that are written. Row `rows[n]` gets `counts[n]` updates."""

    rows: Array
    counts: Array
    starts: Array  # in `updates`
    updates: Array  # cell by cell, and in index order within each

    @staticmethod
    def of(targets: Array) -> Cells:
        order = np.argsort(targets, kind="stable")
        rows, starts, counts = np.unique(targets[order], return_index=True, return_counts=True)
        return Cells(rows, counts, starts, order)


def scatter_at_constants(
    b: Builder,
    data: SSAValue,
    indices: Array,
    updates: SSAValue,
    axis: int,
    fold: Fold | None,
    budget: Budget,
    *,
    may_scatter: bool,
) -> SSAValue:
    shape = type_of(data).dims
    targets, channels = _target_rows(indices, shape, axis)
    data = b.reshape(data, (1, prod(shape) // channels, channels))
    updates = b.reshape(updates, (1, len(targets), channels))
    cells = Cells.of(targets)
    if fold is not None and fold.depends_on_order:
        targets, updates = _in_rounds(b, data, cells, updates, fold, budget)
    elif fold is not None:
        targets, updates = _at_once(b, data, cells, updates, fold, budget)
    elif len(cells.rows) < len(targets):
        targets, updates = cells.rows, b.gather(updates, cells.updates[cells.counts.cumsum() - 1])
    if may_scatter:
        return b.reshape(b.op(tosa.Scatter, data, b.const(targets[None], I32), updates), shape)
    size = type_of(data).dims[1]
    budget.constant("its cells", size)
    sources = np.arange(size)
    sources[targets] = size + np.arange(len(targets))
    return b.reshape(b.gather(b.concat([data, updates], 1), sources), shape)


def _target_rows(indices: Array, shape: Shape, axis: int) -> tuple[Array, int]:
    """The flat row of each update, and a row's length: last axes that no index varies along."""
    indices, channels = indices.astype(np.int64) % shape[axis], 1
    while indices.ndim > axis + 1 and indices.shape[-1] == shape[-1]:
        if (indices != indices[..., :1]).any():
            break
        indices, shape, channels = indices[..., 0], shape[:-1], channels * shape[-1]
    places = list(np.indices(indices.shape, sparse=True))
    places[axis] = indices
    return np.ravel_multi_index(tuple(places), shape).reshape(-1), channels


def _in_rounds(
    b: Builder, data: SSAValue, cells: Cells, updates: SSAValue, fold: Fold, budget: Budget
) -> tuple[Array, SSAValue]:
    """Round r applies each cell's r-th update. With the busiest first, those left are a prefix."""
    order = np.argsort(-cells.counts, kind="stable")
    counts, starts = cells.counts[order], cells.starts[order]
    budget.steps("repeats of one index", int(counts[0]))
    combine = b.add if fold.reduction == "ADD" else b.mul
    values, finished = b.gather(data, cells.rows[order]), []
    for repeat, left in enumerate(np.searchsorted(-counts, -np.arange(counts[0])).tolist()):
        if done := type_of(values).dims[1] - left:
            finished.append(b.slice_axis(values, 1, left, done))
            values = b.slice_axis(values, 1, 0, left)
        values = combine(values, b.gather(updates, cells.updates[starts[:left] + repeat]))
    return cells.rows[order], b.concat([values, *reversed(finished)], 1)


def _at_once(
    b: Builder, data: SSAValue, cells: Cells, updates: SSAValue, fold: Fold, budget: Budget
) -> tuple[Array, SSAValue]:
    """Each cell's old value and updates are a group of rows, filled up so as to change nothing."""
    count, channels = type_of(updates).dims[1:]
    identity = [] if fold.selects else [b.splat(fold.identity, fold.element, (1, 1, channels))]
    table = b.concat([updates, b.gather(data, cells.rows), *identity], 1)

    def rows_of(bucket: Bucket) -> Array:
        repeat = np.arange(bucket.width - 1)[:, None]
        own = cells.updates[np.minimum(cells.starts[bucket.groups] + repeat, count - 1)]
        old = count + bucket.groups
        filling = old if fold.selects else count + len(cells.rows)
        return np.vstack([old, np.where(repeat < cells.counts[bucket.groups], own, filling)])

    buckets = buckets_for(cells.counts + 1)
    values = reduce_buckets(b, table, buckets, rows_of, lambda stack: fold(b, stack), budget)
    return np.concatenate([cells.rows[bucket.groups] for bucket in buckets]), b.concat(values, 1)
