"""What the gathers and ScatterND share."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.ir.domains import Domain, Range
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.types import Shape
from tosa_lite.lowering.indexing import from_start
from tosa_lite.lowering.operands import Value, known
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np, require
from tosa_lite.operators.base import StaticOp


class Indexed(StaticOp):
    EFFECT = Effect.MOVES
    input = Operand()
    indices = Operand()
    output = Result()

    def bounds(self) -> Shape:
        """The size of each axis that the indices address."""
        raise NotImplementedError

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        size = min(self.bounds())
        return Range(-size, size - 1) if index == 1 else None

    def require_in_range(self, indices: Array) -> None:
        sizes = np.array(self.bounds()).squeeze()
        require(((indices >= -sizes) & (indices < sizes)).all(), "has an index out of range")


def checked_indices(b: TensorBuilder, indices: Value, sizes: Array | int) -> Value:
    """For a converter: constant indices in range and from the start, and others as they are."""
    return indices if known(indices) is None else from_start(b, indices, sizes)
