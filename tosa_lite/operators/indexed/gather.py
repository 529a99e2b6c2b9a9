"""Gathers along one axis."""

from __future__ import annotations

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Int
from tosa_lite.ir.shape_rules import check_axis, check_integer
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.indexing import from_start, gather_along, take
from tosa_lite.lowering.operands import Value, axis_in, dims, element, known, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I32
from tosa_lite.numerics.shapes import row_major_strides, with_size
from tosa_lite.operators.indexed.base import Indexed, checked_indices
from tosa_lite.rewriting import Rewrite

_FIRST_OPSET_WITH_NEGATIVE_INDICES = 11  # and with GatherElements


class AlongAxis(Indexed):
    axis = Int(0)

    def bounds(self) -> Shape:
        return (type_of(self.input).dims[self.axis],)


class Gather(AlongAxis):
    """NumPy's `take`: a slice of the input for each index."""

    name = "tosa_lite.gather"

    def infer(self, x: Tensor, indices: Tensor) -> Tensor:
        check_axis(self.axis, x)
        check_integer("indices", indices)
        return Tensor(with_size(x.dims, self.axis, *indices.dims), x.element)

    def evaluate(self, x: Array, indices: Array) -> Array:
        self.require_in_range(indices)
        return np.take(x, indices, self.axis)


class GatherElements(AlongAxis):
    """One element for each index, which gives its place along `axis`."""

    name = "tosa_lite.gather_elements"

    def infer(self, x: Tensor, indices: Tensor) -> Tensor:
        check_axis(self.axis, x)
        check_integer("indices", indices)
        others = (axis for axis in range(x.rank) if axis != self.axis)
        if indices.rank != x.rank or any(indices.dims[axis] > x.dims[axis] for axis in others):
            raise Invalid(f"has indices {indices}, which do not fit {x}")
        return Tensor(indices.shape, x.element)

    def evaluate(self, x: Array, indices: Array) -> Array:
        self.require_in_range(indices)
        places = list(np.indices(indices.shape, sparse=True))
        places[self.axis] = indices
        return x[tuple(places)]


@converts("Gather", opset=13, takes_empty=True)
def gather(b: NodeBuilder, x: Value, indices: Value, *, axis: int = 0) -> Value:
    axis = axis_in(axis, rank(x))
    return b.op(Gather, x, checked_indices(b, indices, dims(x)[axis]), axis=axis)


@converts("GatherElements", opset=13)
def gather_elements(b: NodeBuilder, x: Value, indices: Value, *, axis: int = 0) -> Value:
    axis = axis_in(axis, rank(x))
    return b.op(GatherElements, x, checked_indices(b, indices, dims(x)[axis]), axis=axis)


@lowering()
def lower_gather(op: Gather, b: TensorBuilder, x: Value, indices: Value) -> Rewrite:
    """gather(x, i) = tosa.gather, or slices where constant indices come in a few runs"""
    indices = from_start(b, indices, dims(x)[op.axis])
    positions = known(indices)
    if positions is None:
        return gather_along(b, x, op.axis, indices)
    return b.reshape(take(b, x, op.axis, positions.ravel()), op.result_type.dims)


@lowering()
def lower_gather_elements(
    op: GatherElements, b: TensorBuilder, x: Value, indices: Value
) -> Rewrite:
    """gather_elements(x, i) = a gather from the flat tensor, at each element's position"""
    strides = row_major_strides(dims(x))
    flat = from_start(b, indices, dims(x)[op.axis])
    if strides[op.axis] > 1:
        flat = b.index_product(flat, b.like(strides[op.axis], flat))
    for axis, size in enumerate(dims(indices)):
        if axis != op.axis and size > 1:
            flat = b.add(flat, b.scaled(b.positions(indices, axis), strides[axis]))
    return gather_along(b, b.reshape(x, (-1,)), 0, flat)


@spelling
def spell_gather(
    op: Gather | GatherElements, b: SpellingBuilder, x: Value, indices: Value
) -> Rewrite:
    if isinstance(op, GatherElements) or known(indices) is None:
        b.need_opset(_FIRST_OPSET_WITH_NEGATIVE_INDICES)
    if b.opset < _FIRST_OPSET_WITH_NEGATIVE_INDICES:
        indices = from_start(b, indices, dims(x)[op.axis])
    op_type = "Gather" if isinstance(op, Gather) else "GatherElements"
    indices = indices if element(indices) is I32 else b.index(indices)
    return b.node(op_type, x, indices, axis=op.axis)
