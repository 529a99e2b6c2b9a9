"""A scatter whose indices arrive at run time. A small one compares every update with every cell.

Indices and updates are seen as [outer, updates, 1, inner], and cells as [outer, 1, cells, inner].
Updates are selected, never multiplied by a mask, so an infinity or NaN stays in its own cell.
"""

from __future__ import annotations

from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import producer
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.budget import Budget
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I32, I64
from tosa_lite.numerics.shapes import with_size
from tosa_lite.operators.scatter_elements.folds import Fold
from tosa_lite.operators.scatter_elements.sorted_indices import Layout, scatter_by_sorting
from tosa_lite.rewriting import Builder

_FEW_COMPARISONS = 1 << 22  # are not worth the ops, and the `scatter`, that would save some
_COMPARISONS_AN_ELEMENT = 16  # of the data and the updates; with more, they are sorted instead


def scatter_at_run_time(
    b: Builder,
    data: SSAValue,
    indices: SSAValue,
    updates: SSAValue,
    axis: int,
    fold: Fold | None,
    budget: Budget,
    *,
    may_scatter: bool,
) -> SSAValue:
    size, written = type_of(data).dims[axis], type_of(indices).dims
    outer, count, inner = prod(written[:axis]), written[axis], prod(written[axis + 1 :])
    corner, per_cell = with_size(written, axis, size), outer * (count + 1) * inner
    is_sparse = size > 2 * count and per_cell * size > min(_FEW_COMPARISONS, budget.max_bytes // 8)
    is_sparse &= may_scatter
    widest = max(I32, type_of(data).element, key=lambda element: element.bits)
    comparisons = per_cell * (count if is_sparse else size)
    few = max(_FEW_COMPARISONS, _COMPARISONS_AN_ELEMENT * (prod(corner) + prod(written)))
    distinct = _without_repeats(indices, axis)
    layout = Layout.of(written, type_of(distinct).dims, axis, size)
    if comparisons > max(min(few, budget.max_bytes // widest.byte_width), layout.largest_tensor):
        layout.check(budget, widest)
        if not may_scatter:
            budget.constant("its cells", layout.lanes * size)
        old = b.slice(data, (0,) * len(corner), corner)
        distinct = _in_range(b, b.cast(distinct, I32), size)
        new = scatter_by_sorting(b, layout, old, distinct, updates, fold, may_scatter=may_scatter)
        return _with_corner(b, data, new)
    budget.tensor("its comparisons", comparisons, widest)
    budget.constant("its positions", prod(written) if is_sparse or fold is None else count)

    indices = b.reshape(b.cast(indices, I32), (outer, count, 1, inner))
    updates = b.reshape(updates, (outer, count, 1, inner))
    if is_sparse:
        return _at_named_cells(b, data, _in_range(b, indices, size), updates, corner, axis, fold)
    indices = b.select(b.greater_equal(indices, 0), indices, b.add(indices, size))
    budget.constant("its cells", size)
    hits = b.equal(indices, b.const(np.arange(size).reshape(1, 1, size, 1), I32))
    old = b.reshape(b.slice(data, (0,) * len(corner), corner), (outer, 1, size, inner))
    new = _last(b, hits, old, updates) if fold is None else _folded(b, hits, old, updates, fold)
    return _with_corner(b, data, b.reshape(new, corner))


def _without_repeats(indices: SSAValue, axis: int) -> SSAValue:
    """What the indices are a broadcast of, if that keeps their length along the axis."""
    shape, source = type_of(indices).dims, indices
    while (op := producer(source, tosa.Cast) or producer(source, tosa.Tile)) is not None:
        source = op.operands[0]
        tensor = type_of(source)
        if tensor.element not in (I32, I64) or not tensor.is_static:
            break
        if tensor.dims[axis] < shape[axis] or any(1 < n < m for n, m in zip(tensor.dims, shape)):
            break
        if tensor.dims != type_of(indices).dims:
            indices = source
    return indices


def _in_range(b: Builder, indices: SSAValue, size: int) -> SSAValue:
    """From the start. One that is out of range is the caller's error, and takes the nearest end."""
    indices = b.minimum(b.maximum(indices, -size), size - 1)
    return b.select(b.greater_equal(indices, 0), indices, b.add(indices, size))


def _positions(b: Builder, updates: SSAValue) -> SSAValue:
    tensor = type_of(updates)
    return b.const(np.arange(tensor.size).reshape(tensor.dims), I32)


def _last_hit(b: Builder, hits: SSAValue, updates: SSAValue) -> SSAValue:
    """For each cell, the flat position of the last update that names it, or -1."""
    return b.reduce(tosa.ReduceMax, b.select(hits, _positions(b, updates), -1), 1)


def _column(b: Builder, x: SSAValue) -> SSAValue:
    return b.reshape(x, (1, type_of(x).size, 1))


def _take(b: Builder, x: SSAValue, positions: SSAValue) -> SSAValue:
    found = b.gather(_column(b, x), b.reshape(positions, (1, type_of(positions).size)))
    return b.reshape(found, type_of(positions).dims)


def _last(b: Builder, hits: SSAValue, old: SSAValue, updates: SSAValue) -> SSAValue:
    last = _last_hit(b, hits, updates)
    return b.select(b.greater_equal(last, 0), _take(b, updates, b.maximum(last, 0)), old)


def _folded(b: Builder, hits: SSAValue, old: SSAValue, updates: SSAValue, fold: Fold) -> SSAValue:
    """The old value comes first, so a runtime that reduces in order keeps the op's own order."""
    # The extremes of i64 could not be narrowed for TOSA later, and the old value does as well.
    missed = old if fold.selects and fold.element is I64 else fold.identity
    new = fold(b, b.concat([old, b.select(hits, updates, missed)], 1))
    if fold.reduction == "ADD" and fold.element.is_float:
        return b.select(b.equal(new, old), old, new)  # a -0 that nothing was added to stays -0
    return new


def _with_corner(b: Builder, data: SSAValue, corner: SSAValue) -> SSAValue:
    """`data` with its leading corner replaced, grown back one axis at a time."""
    for axis, size in enumerate(type_of(data).dims):
        shape = type_of(corner).dims
        if shape[axis] < size:
            start = with_size((0,) * len(shape), axis, shape[axis])
            rest = b.slice(data, start, with_size(shape, axis, size - shape[axis]))
            corner = b.concat([corner, rest], axis)
    return corner


def _at_named_cells(
    b: Builder,
    data: SSAValue,
    indices: SSAValue,
    updates: SSAValue,
    corner: tuple[int, ...],
    axis: int,
    fold: Fold | None,
) -> SSAValue:
    """For an axis much longer than the updates: only cells that an index names are candidates.

    The last update of each cell writes the result, and the others write to spare cells.
    """
    shape, size = type_of(data).dims, type_of(data).size
    outer, count, _, inner = type_of(indices).dims
    origins = np.ravel_multi_index(np.indices(with_size(corner, axis, 1), sparse=True), shape)
    named = b.reshape(indices, (outer, 1, count, inner))
    hits = b.equal(indices, named)
    cells = b.mul(named, prod(shape[axis + 1 :]))
    cells = b.add(cells, b.const(origins.reshape(outer, 1, 1, inner), I32))
    new = updates if fold is None else _folded(b, hits, _take(b, data, cells), updates, fold)
    own = b.reshape(_positions(b, updates), type_of(named).dims)
    cells = b.select(b.equal(_last_hit(b, hits, updates), own), cells, b.add(own, size))
    spare = type_of(updates).size
    roomy = b.pad(_column(b, data), (0, 0, 0, spare, 0, 0), 0)
    roomy = b.op(tosa.Scatter, roomy, b.reshape(cells, (1, spare)), _column(b, new))
    return b.reshape(b.slice_axis(roomy, 1, 0, size), shape)
