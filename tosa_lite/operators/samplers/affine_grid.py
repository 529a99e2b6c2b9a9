"""AffineGrid, which makes GridSample's grid of a matrix."""

from __future__ import annotations

from math import prod

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Flag, Ints
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import check_at_least
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, dims, element, ints, need
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import widened
from tosa_lite.operators.base import StaticOp, check_floats
from tosa_lite.operators.matmul import MatMul
from tosa_lite.rewriting import Rewrite


class AffineGrid(StaticOp):
    """theta @ (x, y, ..., 1) for each pixel of an image of these `sizes`, which spans [-1, 1]."""

    name = "tosa_lite.affine_grid"
    theta = Operand(rank=3)
    sizes = Ints()
    align_corners = Flag(False)
    output = Result()

    def infer(self, theta: Tensor) -> Tensor:
        check_floats(theta)
        check_at_least("sizes", self.sizes, 1)
        axes = len(self.sizes)
        if not axes or theta.dims[1:] != (axes, axes + 1):
            raise Invalid(f"needs a matrix of {axes} by {axes + 1} for each image, not {theta}")
        return Tensor((theta.dims[0], *self.sizes, axes), theta.element)

    def centres(self, size: int) -> Array:
        """Of the pixels along one axis."""
        ends = np.linspace(-1, 1, size)
        return ends if self.align_corners else ends * (size - 1) / size

    def points(self) -> Array:
        """[*sizes, axes + 1]: each pixel as (x, y, ..., 1)."""
        coordinates = np.meshgrid(*map(self.centres, self.sizes), indexing="ij")
        return np.stack([*coordinates[::-1], np.ones(self.sizes)], -1)

    def evaluate(self, theta: Array) -> Array:
        return np.einsum("nij,...j->n...i", widened(theta), self.points())


@converts("AffineGrid", opset=20)
def affine_grid(b: NodeBuilder, theta: Value, size: Value, *, align_corners: int = 0) -> Value:
    shape = ints(size, "size")
    need(len(shape) > 2 and shape[:1] == [*dims(theta)[:1]], f"'size' {shape} does not fit 'theta'")
    need(not align_corners or 1 not in shape[2:], "runtimes differ on the corners of one pixel")
    return b.op(AffineGrid, theta, sizes=tuple(shape[2:]), align_corners=bool(align_corners))


@lowering(in_float32=True)
def lower_affine_grid(op: AffineGrid, b: TensorBuilder, theta: Value) -> Rewrite:
    """affine_grid(theta) = the constant points @ transpose(theta)"""
    width = len(op.sizes) + 1
    b.budget.constant("its points", prod(op.sizes) * width)
    points = b.tensor(op.points().reshape(1, -1, width), element(theta))
    return b.reshape(b.op(MatMul, points, theta, transpose_right=True), op.result_type.dims)
