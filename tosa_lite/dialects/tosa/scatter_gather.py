"""Operators that address rows by index."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue

from tosa_lite.dialects.tosa.base import TosaOp
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Range
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import ints_of
from tosa_lite.ir.operands import Operand, Result, ScalarOperand
from tosa_lite.ir.shape_rules import check_integer, common_element, common_size
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, type_of
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import within


def _rows(indices: Array, count: int) -> tuple[Array, Array]:
    require(within(indices, 0, count - 1), f"has an index outside [0, {count - 1}]")
    return np.arange(len(indices))[:, None], indices


def _batch(values: Tensor, indices: Tensor) -> int:
    check_integer("indices", indices)
    return common_size("batch size", values.dims[0], indices.dims[0])


def gathered_rows(values: Tensor, indices: Tensor, row_count: SSAValue) -> Tensor:
    check_integer("row_count", type_of(row_count))
    count, rows = ints_of(row_count), indices.dims[1]
    if count and count[0] < 1:
        raise Invalid(f"row_count must be at least 1, not {count[0]}")
    rows = rows * count[0] if count and rows != DYNAMIC else DYNAMIC
    return Tensor((_batch(values, indices), rows, values.dims[2]), values.element)


class Gather(TosaOp):
    """output[n, w] = values[n, indices[n, w]]. Indices must be in range."""

    name = "tosa.gather"
    EFFECT = Effect.MOVES
    values = Operand(rank=3)
    indices = Operand(rank=2)
    output = Result()

    def infer(self, values: Tensor, indices: Tensor) -> Tensor:
        return Tensor((_batch(values, indices), indices.dims[1], values.dims[2]), values.element)

    def domain(self, index: int, shapes: Sequence[Shape]) -> Range | None:
        return Range(0, shapes[0][1] - 1) if index == 1 else None

    def evaluate(self, values: Array, indices: Array) -> Array:
        return values[_rows(indices, values.shape[1])]


class RowGather(TosaOp):
    """`gather` of `row_count` neighbouring rows for each index."""

    name = "tosa.row_gather"
    EFFECT = Effect.MOVES
    values = Operand(rank=3)
    indices = Operand(rank=2)
    row_count = ScalarOperand()
    output = Result()

    def infer(self, values: Tensor, indices: Tensor, row_count: Tensor) -> Tensor:
        return gathered_rows(values, indices, self.row_count)

    def domain(self, index: int, shapes: Sequence[Shape]) -> Range | None:
        (count,) = ints_of(self.row_count) or (1,)
        return Range(0, shapes[0][1] - count) if index == 1 else None

    def evaluate(self, values: Array, indices: Array, row_count: Array) -> Array:
        require(1 <= row_count[0] <= values.shape[1], "has a row_count out of range")
        rows = indices[:, :, None].astype(np.int64) + np.arange(int(row_count[0]))
        rows = rows.reshape(len(rows), rows.shape[1] * rows.shape[2])
        return values[_rows(rows, values.shape[1])]


class Scatter(TosaOp):
    """values_in, with row [n, indices[n, w]] set to input[n, w]. No index may repeat."""

    name = "tosa.scatter"
    EFFECT = Effect.MOVES
    values_in = Operand(rank=3)
    indices = Operand(rank=2)
    input = Operand(rank=3)
    values_out = Result()

    def infer(self, values: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
        batch = common_size("batch size", _batch(values, indices), updates.dims[0])
        written = common_size("number of indices and rows", indices.dims[1], updates.dims[1])
        channels = common_size("number of channels", values.dims[2], updates.dims[2])
        rows = values.dims[1]
        if rows != DYNAMIC and written > rows:
            raise Invalid(f"cannot write {written} different rows of {rows}")
        return Tensor((batch, rows, channels), common_element(values, updates))

    def domain(self, index: int, shapes: Sequence[Shape]) -> Range | None:
        return Range(0, shapes[0][1] - 1, distinct=True) if index == 1 else None

    def evaluate(self, values: Array, indices: Array, updates: Array) -> Array:
        rows = _rows(indices, values.shape[1])
        require(np.diff(np.sort(indices)).all(), "has a duplicate index")
        result = values.copy()
        result[rows] = updates
        return result
