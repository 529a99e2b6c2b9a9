"""Brings ops down to rank 4 by merging the axes that they treat alike."""

from __future__ import annotations

from functools import partial, reduce
from itertools import groupby
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn
from tosa_lite.dialects.qnn.base import rows_of
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.lowering.operands import dims, element, need
from tosa_lite.numerics.elements import I32
from tosa_lite.numerics.shapes import row_major_strides
from tosa_lite.rewriting import Decline, Rewrite
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule

SAFE_RANK = 4


def _around(shape: Shape, axis: int) -> Shape:
    return (prod(shape[:axis]), shape[axis], prod(shape[axis + 1 :]))


def _transposed(g: QnnBuilder, x: SSAValue, perm: Shape) -> SSAValue:
    """Moves one run of axes at a time to its place, which takes four axes at most."""
    sizes, wanted = dims(x), [axis for axis in perm if dims(x)[axis] > 1]
    order, placed = sorted(wanted), 0
    while placed < len(wanted):
        start = end = order.index(wanted[placed])
        while end < len(order) and order[end : end + 1] == wanted[placed + end - start :][:1]:
            end += 1
        runs = order[:placed], order[placed:start], order[start:end], order[end:]
        if start > placed:
            merged = [prod(sizes[axis] for axis in run) for run in runs]
            x = g.transpose(g.reshape(x, merged), (0, 2, 1, 3))
        order, placed = runs[0] + runs[2] + runs[1] + runs[3], placed + end - start
    return x


def _elementwise(op: qnn.Elementwise, g: QnnBuilder) -> list[SSAValue]:
    shape = op.result_type.dims
    shapes = [(1,) * (len(shape) - len(dims(v))) + dims(v) for v in op.operands]
    axes = [axis for axis, size in enumerate(shape) if size > 1]
    runs = [list(run) for _, run in groupby(axes, lambda axis: [s[axis] > 1 for s in shapes])]
    if len(runs) > SAFE_RANK:
        whole = [g.reshape(g.tile_to(value, shape), (-1,)) for value in op.operands]
        return g.clone(op, whole, Tensor((prod(shape),), op.result_type.element))
    *merged, result = (tuple(prod(s[a] for a in run) for run in runs) for s in (*shapes, shape))
    operands = list(map(g.reshape, op.operands, merged))
    if isinstance(op, qnn.Prelu):  # or the HTP would undo the reshape, and then fail
        operands[0] = g.copy(operands[0])
    return g.clone(op, operands, Tensor(result, op.result_type.element))


def _along_one_axis(op: qnn.QnnOp, g: QnnBuilder, axis: int) -> list[SSAValue]:
    operands = [g.reshape(value, _around(dims(value), axis)) for value in op.operands]
    fields = op.fields | {"axis": 1, "element": op.result_type.element}
    return g.build(type(op), *operands, results=len(op.results), **fields)


def _axis_by_axis(op: qnn.OnInput, g: QnnBuilder) -> SSAValue:
    x, shape = op.input, list(dims(op.input))
    for axis in range(len(shape)):
        x = g.reshape(x, _around(tuple(shape), axis))
        if isinstance(op, qnn.StridedSlice):
            x = g.slice_axis(x, 1, op.taken()[axis])
        elif isinstance(op, qnn.Tile):
            x = g.tile_to(x, (dims(x)[0], op.result_type.dims[axis], dims(x)[2]))
        elif isinstance(op, qnn.Pad) and any(pad := rows_of(op.pad_amount, 2)[axis]):
            x = g.op(qnn.Pad, x, **op.fields | {"pad_amount": (0, 0, *pad, 0, 0)})
        shape[axis] = dims(x)[1]
    return x


def _reduced_at_once(op: qnn.Reduce, g: QnnBuilder) -> SSAValue:
    """A partial result would have no scale, so the axes are brought together."""
    shape, first = dims(op.input), min(op.axes)
    behind = [axis for axis in range(first, len(shape)) if axis not in op.axes]
    x = _transposed(g, op.input, (*range(first), *op.axes, *behind))
    x = g.reshape(x, (prod(shape[:first]), prod(shape[axis] for axis in op.axes), -1))
    kind = element(x) if op.SELECTS else op.result_type.element
    return g.op(type(op), x, axes=(1,), keep_dims=True, element=kind)


def _by_coordinates(op: qnn.ByCoordinates, g: QnnBuilder) -> SSAValue:
    """The coordinates become the number of a row."""
    need(not op.batch, "it has a batch")
    sizes = op.limits(dims(op.input), dims(op.indices))
    coordinates = g.reshape(g.cast(op.indices, I32), (-1, len(sizes)))
    offsets = [
        g.op(qnn.Multiply, g.slice_axis(coordinates, 1, range(axis, axis + 1)), stride)
        for axis, stride in enumerate(row_major_strides(sizes))
    ]
    places = reduce(partial(g.op, qnn.Add), offsets)
    table = g.reshape(op.input, (prod(sizes), -1))
    if isinstance(op, qnn.ScatterNd):
        updates = g.reshape(op.updates, (dims(places)[0], -1))
        fields = {"reduction": op.reduction, "element": op.result_type.element}
        return g.op(qnn.ScatterNd, table, places, updates, **fields)
    return g.take(table, g.reshape(places, (-1,)))


def _in_one_batch(op: qnn.MatMul, g: QnnBuilder) -> SSAValue:
    batch = op.result_type.dims[:-2]
    operands = [
        g.reshape(
            x if prod(dims(x)[:-2]) == 1 else g.tile_to(x, batch + dims(x)[-2:]),
            (-1, *dims(x)[-2:]),
        )
        for x in op.operands
    ]
    return g.op(qnn.MatMul, *operands, **op.fields, element=op.result_type.element)


def _by_rows(
    op: qnn.FullyConnected | qnn.OfLastAxes | qnn.Batchnorm | qnn.TopK, g: QnnBuilder
) -> list[SSAValue]:
    """For an op along the last axis."""
    rows = g.reshape(op.input, (-1, dims(op.input)[-1]))
    fields = op.fields | ({"axes": (1,)} if isinstance(op, qnn.OfLastAxes) else {})
    return g.build(type(op), rows, *op.operands[1:], **fields, element=op.result_type.element)


@qnn_rule
def merge_axes(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    if isinstance(op, qnn.Transpose):
        values = [_transposed(g, op.input, op.perm)]
    elif isinstance(op, qnn.Elementwise):
        values = _elementwise(op, g)
    elif isinstance(op, qnn.Concat | qnn.Split | qnn.Exponentials | qnn.Search):
        values = _along_one_axis(op, g, op.axis)
    elif isinstance(op, qnn.StridedSlice | qnn.Tile | qnn.Pad):
        values = [_axis_by_axis(op, g)]
    elif isinstance(op, qnn.Reduce):
        values = [_reduced_at_once(op, g)]
    elif isinstance(op, qnn.ByCoordinates):
        values = [_by_coordinates(op, g)]
    elif isinstance(op, qnn.MatMul):
        values = [_in_one_batch(op, g)]
    elif isinstance(op, qnn.FullyConnected | qnn.OfLastAxes | qnn.Batchnorm | qnn.TopK):
        values = _by_rows(op, g)
    else:
        return Decline("its axes cannot be merged")
    tensors = map(type_of, op.results)
    return [g.convert(g.reshape(v, t.dims), t.element) for v, t in zip(values, tensors)]
