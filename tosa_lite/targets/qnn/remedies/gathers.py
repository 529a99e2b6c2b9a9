"""Remedies for gathers."""

from __future__ import annotations

from math import prod

from tosa_lite.dialects import qnn
from tosa_lite.ir.assembly import UNIT
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.operands import dims, element
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I32
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule
from tosa_lite.targets.qnn.remedies import scatter

MAX_GATHERED_ROWS = 100_000
SPARE_ROW = "tosa_lite.spare_row"  # marks a Gather that never reads the last row of its table


@qnn_rule
def flatten(op: qnn.ScatterElements | qnn.GatherElements, g: QnnBuilder) -> Rewrite:
    if isinstance(op, qnn.ScatterElements):
        flat = scatter.flattened(g, scatter.Scatter.of_op(op)).native(g)
    else:
        cells = scatter.cells(g, op.indices, op.axis, dims(op.input))
        flat = g.take(g.reshape(op.input, (-1,)), cells)
    return g.as_result(op, flat)


@qnn_rule
def name_the_batch(op: qnn.GatherNd, g: QnnBuilder) -> Rewrite:
    batches = np.moveaxis(np.indices(dims(op.indices)[:-1])[: op.batch_dims], 0, -1)
    indices = g.concat([g.indices(batches), g.cast(op.indices, I32)], batches.ndim - 1)
    return g.clone(op, [op.input, indices], batch_dims=0)


@qnn_rule
def gather_rows(op: qnn.Gather, g: QnnBuilder) -> Rewrite:
    """The axis goes to the front. Constant indices at even steps are a slice."""
    shape, axis, constant = dims(op.input), op.axis, constant_of(op.indices)
    if constant is not None:
        places = constant.array().ravel().tolist()
        step = (places[1] - places[0] if len(places) > 1 else 0) or 1
        taken = range(places[0], places[-1] + step, step)
        if places == list(taken) and (step == 1 or element(op.input) != I32):
            return g.as_result(op, g.slice_axis(op.input, axis, taken))
    outer, count = prod(shape[:axis]), type_of(op.indices).size
    table = g.reshape(
        g.move_axis(g.reshape(op.input, (outer, shape[axis], -1)), 1, 0), (shape[axis], -1)
    )
    rows = g.take(table, g.reshape(op.indices, (count,)))
    return g.as_result(op, g.move_axis(g.reshape(rows, (count, outer, -1)), 0, 1))


@qnn_rule
def spare_row(op: qnn.Gather, g: QnnBuilder) -> Rewrite:
    margins = [(0, 1), (0, 0)][: len(dims(op.input))]
    (rows,) = g.clone(op, [g.bordered(op.input, margins, 0), op.indices])
    gather = defining_op(rows)
    assert gather is not None
    gather.attributes[SPARE_ROW] = UNIT
    return rows


@qnn_rule
def gather_in_parts(op: qnn.Gather, g: QnnBuilder) -> Rewrite:
    places = range(type_of(op.indices).size)
    parts = [places[start : start + MAX_GATHERED_ROWS] for start in places[::MAX_GATHERED_ROWS]]
    flat = g.reshape(op.indices, (-1,))
    rows = [g.take(op.input, g.slice_axis(flat, 0, part)) for part in parts]
    return g.as_result(op, g.concat(rows, 0))
