"""GatherND and ScatterND, whose indices end in an axis of coordinates."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from tosa_lite.dialects import tosa
from tosa_lite.dialects.onnx.verified_nodes import SCATTER_REDUCTIONS
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Domain, Finite, Range
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Enum, Flag, Int
from tosa_lite.ir.operands import Operand
from tosa_lite.ir.shape_rules import check_integer
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.indexing import from_start
from tosa_lite.lowering.operands import Value, dims, is_empty, known, need_one_of
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I32, I64
from tosa_lite.numerics.shapes import row_major_strides
from tosa_lite.operators.base import same_element
from tosa_lite.operators.indexed.base import Indexed
from tosa_lite.operators.scatter_elements import Reduction, ScatterElements, effect_of, scattered
from tosa_lite.operators.scatter_mean import scatter_mean
from tosa_lite.rewriting import Rewrite


class ByCoordinates(Indexed):
    @property
    def first_axis(self) -> int:
        """Those before it are a batch, which the indices share."""
        return 0

    def bounds(self) -> Shape:
        count = type_of(self.indices).dims[-1]
        return type_of(self.input).dims[self.first_axis : self.first_axis + count]

    def addressed_shape(self, x: Tensor, indices: Tensor) -> Shape:
        """That of all the slices together."""
        check_integer("indices", indices)
        first = self.first_axis
        fits = 0 <= first < indices.rank and 0 < indices.dims[-1] <= x.rank - first
        if not fits or indices.dims[:first] != x.dims[:first]:
            raise Invalid(f"has indices {indices}, which do not fit {x}")
        return indices.dims[:-1] + x.dims[first + indices.dims[-1] :]

    def places(self, indices: Array) -> tuple[Array, ...]:
        """As NumPy's index."""
        self.require_in_range(indices)
        batch = np.indices(indices.shape[:-1], sparse=True)[: self.first_axis]
        return (*batch, *np.moveaxis(indices, -1, 0))

    def as_rows(self, b: TensorBuilder, *, clamps: bool = False) -> tuple[Value, Value]:
        """The input as [batch, rows, rest], and the row that each list of coordinates names."""
        sizes, batch = self.bounds(), prod(dims(self.input)[: self.first_axis])
        listed = b.reshape(self.indices, (batch, -1, len(sizes)))
        if clamps and known(listed) is None:
            ends = np.array(sizes)
            listed = b.maximum(b.index(listed), b.tensor(-ends, I64))
            listed = b.minimum(listed, b.tensor(ends - 1, I64))
        strides = b.tensor(row_major_strides(sizes), I64)
        offsets = b.index_product(from_start(b, listed, np.array(sizes)), strides)
        rows = b.reduce(tosa.ReduceSum, offsets, 2)
        return b.reshape(self.input, (batch, prod(sizes), -1)), b.cast(rows, I32)


class GatherNd(ByCoordinates):
    """A slice of the input for each list of coordinates."""

    name = "tosa_lite.gather_nd"
    batch_dims = Int(0)

    @property
    def first_axis(self) -> int:
        return self.batch_dims

    def infer(self, x: Tensor, indices: Tensor) -> Tensor:
        return Tensor(self.addressed_shape(x, indices), x.element)

    def evaluate(self, x: Array, indices: Array) -> Array:
        return x[self.places(indices)]


class ScatterNd(ByCoordinates):
    """The input, with the slice at each list of coordinates combined with its update, in order."""

    name = "tosa_lite.scatter_nd"
    DATA = (0, 2)
    updates = Operand()
    reduction = Enum(Reduction, "NONE")
    non_negative = Flag(False)  # a promise that no index counts from the end

    @property
    def effect(self) -> Effect:
        return effect_of(self.reduction)

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        if index == 1 and self.non_negative:
            return Range(0, min(self.bounds()) - 1)
        is_compared = index in self.DATA and self.reduction in ("MAX", "MIN")
        return Finite() if is_compared else super().domain(index, shapes)

    def infer(self, x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
        if updates.shape != (shape := self.addressed_shape(x, indices)):
            raise Invalid(f"needs updates of the shape {list(shape)}, not {updates}")
        return Tensor(x.shape, same_element(x, updates))

    def evaluate(self, x: Array, indices: Array, updates: Array) -> Array:
        return scattered(x, self.places(indices), updates, self.reduction)


@converts("GatherND", opset=29)
def gather_nd(b: NodeBuilder, x: Value, indices: Value, *, batch_dims: int = 0) -> Value:
    return b.op(GatherNd, x, indices, batch_dims=batch_dims)


@converts("ScatterND", opset=29, takes_empty=True)
def scatter_nd(
    b: NodeBuilder, x: Value, indices: Value, updates: Value, *, reduction: str = "none"
) -> Value:
    need_one_of("reduction", reduction, *SCATTER_REDUCTIONS)
    if is_empty(updates):
        return x
    if dims(indices)[-1:] == (0,):  # each update is for the whole tensor
        rows = b.splat(0, I64, (*dims(indices)[:-1], 1))
        result = scatter_nd(b, b.reshape(x, (1, *dims(x))), rows, updates, reduction=reduction)
        return b.reshape(result, dims(x))
    if reduction == "mean":
        return scatter_mean(
            b,
            x,
            updates,
            lambda data, terms: b.op(ScatterNd, data, indices, terms, reduction="ADD"),
        )
    return b.op(ScatterNd, x, indices, updates, reduction=reduction.upper())


@lowering()
def lower_gather_nd(op: GatherNd, b: TensorBuilder, *_: Value) -> Rewrite:
    """gather_nd(x, i) = a gather at the coordinates' row-major position"""
    values, rows = op.as_rows(b)
    return b.reshape(b.gather(values, b.reshape(rows, dims(rows)[:2])), op.result_type.dims)


@lowering()
def lower_scatter_nd(op: ScatterNd, b: TensorBuilder, *_: Value) -> Rewrite:
    """scatter_nd(x, i, updates) = scatter_elements at the coordinates' row-major position"""
    if is_empty(op.updates):
        return op.input
    values, rows = op.as_rows(b, clamps=True)
    updates = b.reshape(op.updates, (1, -1, dims(values)[2]))
    if (positions := known(rows)) is not None:  # kept constant at any size: it lowers far better
        rows = b.tensor(np.broadcast_to(positions, dims(updates)), I32)
    operands = values, b.expand(rows, dims(updates)), updates
    result = b.op(ScatterElements, *operands, axis=1, reduction=op.reduction)
    return b.reshape(result, op.result_type.dims)


@spelling
def spell_gather_nd(op: GatherNd, b: SpellingBuilder, x: Value, indices: Value) -> Rewrite:
    b.need_opset(12 if op.batch_dims else 11)
    return b.node("GatherND", x, b.index(indices), batch_dims=op.batch_dims or None)
