"""Gathers and scatters. Unlike ONNX's, their indices are never negative."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.dialects.qnn.base import (
    Choice,
    OnInput,
    check_axes,
    check_indices,
    check_shape,
)
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Range
from tosa_lite.ir.fields import Int
from tosa_lite.ir.operands import Operand
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.shapes import with_size


def _inside(indices: Array, size: int) -> Array:
    require(within(indices, 0, size - 1), f"has an index outside [0, {size - 1}]")
    return indices


def _scattered(data: Array, cells: Array, updates: Array, reduction: str) -> Array:
    """`cells` holds the row-major position in `data` of each update."""
    result, cells, updates = data.flatten(), cells.ravel(), updates.ravel()
    if reduction == "NONE":
        written, from_the_end = np.unique(cells[::-1], return_index=True)
        result[written] = updates[::-1][from_the_end]
    else:
        {"ADD": np.add, "MUL": np.multiply, "MAX": np.maximum}[reduction].at(result, cells, updates)
    return result


class Indexed(OnInput):
    INDEX_OPERAND = 1
    indices = Operand()

    def limits(self, data: Shape, indices: Shape) -> Shape:
        """The sizes of the axes that the indices run over."""
        raise NotImplementedError

    def domain(self, index: int, shapes: Sequence[Shape]) -> Range | None:
        return Range(0, min(self.limits(*shapes[:2])) - 1) if index == 1 else None


class AlongAxis(Indexed):
    axis = Int(0)

    def limits(self, data: Shape, indices: Shape) -> Shape:
        return (data[self.axis],)

    def check_corner(self, x: Tensor, indices: Tensor) -> None:
        check_indices(indices)
        check_axes((self.axis,), x)
        sizes = enumerate(zip(indices.dims, x.dims))
        if indices.rank != x.rank or any(n > most and a != self.axis for a, (n, most) in sizes):
            raise Invalid(f"has indices {indices}, which do not fit into {x}")

    def cells(self, x: Array, indices: Array) -> Array:
        places = list(np.indices(indices.shape, sparse=True))
        places[self.axis] = _inside(indices, x.shape[self.axis])
        return np.asarray(np.ravel_multi_index(tuple(places), x.shape))


class Gather(AlongAxis):
    """The slices of x along `axis` that the indices name."""

    name = "qnn.Gather"
    SELECTS = True

    def shape(self, x: Tensor, indices: Tensor) -> Shape:
        check_indices(indices)
        check_axes((self.axis,), x)
        return with_size(x.dims, self.axis, *indices.dims)

    def compute(self, x: Array, indices: Array) -> Array:
        return np.take(x, _inside(indices, x.shape[self.axis]), self.axis)


class GatherElements(AlongAxis):
    """Each index names an element of x: its own place, but for `axis`."""

    name = "qnn.GatherElements"
    SELECTS = True

    def shape(self, x: Tensor, indices: Tensor) -> Shape:
        self.check_corner(x, indices)
        return indices.dims

    def compute(self, x: Array, indices: Array) -> Array:
        return x.ravel()[self.cells(x, indices)]


class ScatterElements(AlongAxis):
    """Each update, in order, goes to its own place in x but for `axis`. QNN has no MIN."""

    name = "qnn.ScatterElements"
    updates = Operand()
    reduction = Choice({"NONE": 0, "ADD": 1, "MUL": 2, "MAX": 3}, "NONE")

    def shape(self, x: Tensor, indices: Tensor, updates: Tensor) -> Shape:
        self.check_corner(x, indices)
        check_shape("updates", updates, indices.dims)
        return x.dims

    def compute(self, x: Array, indices: Array, updates: Array) -> Array:
        return _scattered(x, self.cells(x, indices), updates, self.reduction)


class ByCoordinates(Indexed):
    """The last axis of the indices holds coordinates on the first axes of x, after any batch."""

    @property
    def batch(self) -> int:
        return 0

    def limits(self, data: Shape, indices: Shape) -> Shape:
        return data[self.batch : self.batch + indices[-1]]

    def named_shape(self, x: Tensor, indices: Tensor) -> Shape:
        check_indices(indices)
        batch = self.batch
        if not (
            0 <= batch < indices.rank
            and batch + indices.dims[-1] <= x.rank
            and x.dims[:batch] == indices.dims[:batch]
        ):
            raise Invalid(f"has indices {indices}, which name no slices of {x}")
        return indices.dims[:-1] + x.dims[batch + indices.dims[-1] :]

    def named(self, x: Array, indices: Array) -> Array:
        batches = np.indices(indices.shape[:-1], sparse=True)[: self.batch]
        coordinates = map(_inside, np.moveaxis(indices, -1, 0), x.shape[self.batch :])
        return np.asarray(x[*batches, *coordinates])


class GatherNd(ByCoordinates):
    """The slices of x at the given coordinates."""

    name = "qnn.GatherNd"
    SELECTS = True
    batch_dims = Int(0)

    @property
    def batch(self) -> int:
        return self.batch_dims

    def shape(self, x: Tensor, indices: Tensor) -> Shape:
        return self.named_shape(x, indices)

    def compute(self, x: Array, indices: Array) -> Array:
        return self.named(x, indices)


class ScatterNd(ByCoordinates):
    """Each slice of the updates, in order, goes to its coordinates in x."""

    name = "qnn.ScatterNd"
    updates = Operand()
    reduction = Choice({"NONE": 0, "ADD": 1, "MUL": 2}, "NONE")

    def shape(self, x: Tensor, indices: Tensor, updates: Tensor) -> Shape:
        check_shape("updates", updates, self.named_shape(x, indices))
        return x.dims

    def compute(self, x: Array, indices: Array, updates: Array) -> Array:
        cells = self.named(np.arange(x.size).reshape(x.shape), indices)
        return _scattered(x, cells, updates, self.reduction)
