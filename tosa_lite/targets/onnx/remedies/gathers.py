"""Gathers and scatters."""

from __future__ import annotations

from tosa_lite.dialects import tosa
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.budget import check_addressable
from tosa_lite.lowering.operands import Value, dims, element, known, need
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I32, I64
from tosa_lite.operators.matmul import MatMul
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.constant_indices import joined_slices, runs_of, scatter_as_gather

_MAX_COMPARISONS = 1 << 18  # a larger ScatterElements has a lowering to gathers that sorts


@spelling
def batches_as_one(op: tosa.Gather, b: SpellingBuilder, x: Value, indices: Value) -> Rewrite:
    """gather(x, i) = one gather from all the batches' rows, with the indices moved"""
    batch, rows, channels = dims(x)
    if batch == 1:
        return None
    check_addressable(batch * rows)
    places = b.add(indices, b.tensor(np.arange(batch)[:, None] * rows, element(indices)))
    picked = b.gather(b.reshape(x, (1, batch * rows, channels)), b.reshape(places, (1, -1)))
    return b.reshape(picked, op.result_type.dims)


@spelling
def gather_by_gather_nd(op: tosa.Gather, b: SpellingBuilder, x: Value, indices: Value) -> Rewrite:
    """gather(x, i) = GatherND(x, i) within each batch"""
    b.need_opset(12)
    return b.node("GatherND", x, b.reshape(b.index(indices), (*dims(indices), 1)), batch_dims=1)


@spelling
def gather_by_elements(op: tosa.Gather, b: SpellingBuilder, x: Value, indices: Value) -> Rewrite:
    """gather(x, i) = GatherElements(x, i repeated for each channel)"""
    b.need_opset(11)
    places = b.expand(b.reshape(indices, (*dims(indices), 1)), op.result_type.dims)
    return b.node("GatherElements", x, places, axis=1)


@spelling
def gather_by_slices(op: tosa.Gather, b: SpellingBuilder, x: Value, indices: Value) -> Rewrite:
    """gather(x, constant) = a concat of a slice for each run of indices"""
    places = known(indices)
    if places is None or (places != places[0]).any():
        return None
    runs = runs_of(places[0])
    b.budget.steps("slices", len(runs))
    return joined_slices(b, x, 1, runs)


@spelling
def gather_by_product(op: tosa.Gather, b: SpellingBuilder, x: Value, indices: Value) -> Rewrite:
    """gather(table, i) = one_hot(i) @ table, for a constant table of finite floats"""
    table = known(x)
    if table is None or not element(x).is_float or not np.isfinite(table).all():
        return None
    b.budget.tensor("the one-hot rows", type_of(indices).size * dims(x)[1], element(x))
    rows = b.tensor(np.arange(dims(x)[1]), element(indices))
    one_hot = b.cast(b.equal(b.reshape(indices, (*dims(indices), 1)), rows), element(x))
    return b.op(MatMul, one_hot, x)


@spelling
def scatter_constant_by_gather(
    op: tosa.Scatter, b: SpellingBuilder, x: Value, indices: Value, rows: Value
) -> Rewrite:
    """scatter(x, constant, rows) = a gather from both"""
    places = known(indices)
    return None if places is None else scatter_as_gather(b, x, places, rows)


@spelling
def scatter_by_elements(
    op: tosa.Scatter, b: SpellingBuilder, x: Value, indices: Value, rows: Value
) -> Rewrite:
    """scatter(x, i, rows) = ScatterElements(x, i repeated for each channel, rows)"""
    b.need_opset(11)
    places = b.expand(b.reshape(indices, (*dims(indices), 1)), dims(rows))
    return b.node("ScatterElements", x, places, rows, axis=1)


@spelling
def scatter_by_scatter_nd(
    op: tosa.Scatter, b: SpellingBuilder, x: Value, indices: Value, rows: Value
) -> Rewrite:
    """scatter(x, i, rows) = ScatterND into all the batches' rows"""
    b.need_opset(11)
    batch, count, channels = dims(x)
    places = b.add(b.index(indices), b.tensor(np.arange(batch)[:, None] * count, I64))
    table, rows = (b.reshape(z, (-1, channels)) for z in (x, rows))
    written = b.node("ScatterND", table, b.reshape(places, (-1, 1)), rows, result=type_of(table))
    return b.reshape(written, dims(x))


@spelling
def scatter_by_search(
    op: tosa.Scatter, b: SpellingBuilder, x: Value, indices: Value, rows: Value
) -> Rewrite:
    """scatter(x, i, rows) = a gather from both, after each row of x has looked for itself in i"""
    (batch, count, _), written = dims(x), dims(indices)[1]
    need(batch * count * written <= _MAX_COMPARISONS, "it is too large to search for each row")
    own = b.tensor(np.arange(count)[:, None], I32)
    is_written = b.equal(b.reshape(b.cast(indices, I32), (batch, 1, written)), own)
    candidates = b.select(is_written, b.tensor(count + np.arange(written), I32), own)
    sources = b.reshape(b.reduce(tosa.ReduceMax, candidates, 2), (batch, count))
    return b.gather(b.concat([x, rows], 1), sources)
