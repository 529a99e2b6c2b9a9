"""GridSample, in two or three dimensions."""

from __future__ import annotations

from tosa_lite.dialects import tosa
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Finite
from tosa_lite.ir.fields import Enum, EnumAttr, Flag
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import (
    Value,
    channels_first,
    channels_last,
    dims,
    element,
    need,
    need_float,
    need_one_of,
    rank,
)
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.elements import widened
from tosa_lite.operators.base import StaticOp, check_floats, check_poolable
from tosa_lite.operators.round import Round
from tosa_lite.operators.samplers import sampler
from tosa_lite.operators.samplers.meanings import interpolated, pixels_at
from tosa_lite.rewriting import Rewrite


class GridPadding(EnumAttr):
    name = "tosa_lite.grid_padding"
    CASES = ("ZEROS", "BORDER", "REFLECTION")


class GridSample(StaticOp):
    """Reads the input at each point (x, y, ...) of the grid, in which it spans [-1, 1].

    Those are its first and last pixels' centres with `align_corners`, and else their outer edges.
    """

    name = "tosa_lite.grid_sample"
    DOMAINS = (Finite(), Finite())
    input = Operand()
    grid = Operand()
    nearest = Flag(False)
    padding = Enum(GridPadding, "ZEROS")
    align_corners = Flag(False)
    output = Result()

    def infer(self, x: Tensor, grid: Tensor) -> Tensor:
        check_floats(x)
        check_floats(grid)
        axes = x.rank - 2
        if axes < 1 or grid.rank != x.rank or (grid.dims[0], grid.dims[-1]) != (x.dims[0], axes):
            raise Invalid(f"has a grid {grid}, which does not fit {x}")
        check_poolable(x)
        return Tensor((*grid.dims[:-1], x.dims[-1]), x.element)

    def evaluate(self, x: Array, grid: Array) -> Array:
        require(np.isfinite(grid).all(), "has a grid that is not finite")
        result = np.empty(self.result_type.dims, widened(x).dtype)
        for sampled, image, points in zip(result, widened(x), widened(grid)):
            places = [
                (along + 1) / 2 * (size - 1) if self.align_corners else ((along + 1) * size - 1) / 2
                for along, size in zip(np.moveaxis(points, -1, 0)[::-1], image.shape)
            ]
            if self.nearest:
                places = [np.rint(along) for along in places]
            read = pixels_at if self.nearest else interpolated
            sampled[...] = read(image, places, self.padding, corners=self.align_corners)
        return result


@converts("GridSample", opset=22)
def grid_sample(
    b: NodeBuilder,
    x: Value,
    grid: Value,
    *,
    align_corners: int = 0,
    mode: str = "linear",
    padding_mode: str = "zeros",
) -> Value:
    need_float(x)
    need_one_of("mode", mode, "linear", "bilinear", "nearest")
    need_one_of("padding_mode", padding_mode, *map(str.lower, GridPadding.CASES))
    need(rank(x) > 2, "its input must have a spatial axis")
    sampled = b.op(
        GridSample,
        channels_last(b, x),
        grid,
        nearest=mode == "nearest",
        padding=padding_mode.upper(),
        align_corners=bool(align_corners),
    )
    return channels_first(b, sampled)


@lowering(in_float32=True)
def lower_grid_sample(op: GridSample, b: TensorBuilder, x: Value, grid: Value) -> Rewrite:
    """grid_sample(x, grid) = the pixels around each point, gathered and weighted"""
    batch, *sizes, _ = dims(x)
    points = b.reshape(b.cast(grid, element(x)), (batch, -1, len(sizes)))
    places = []
    for axis, size in enumerate(sizes):
        along = b.reshape(b.slice_axis(points, 2, len(sizes) - 1 - axis, 1), (batch, -1))
        if op.align_corners:
            along = b.mul(b.add(along, 1), (size - 1) / 2)
        else:
            along = b.sub(b.mul(b.add(along, 1), size / 2), 0.5)
        along = b.op(Round, along) if op.nearest else along
        places.append(_reflected(op, b, along, size) if op.padding == "REFLECTION" else along)
    read = sampler.nearest if op.nearest else sampler.linear
    return b.reshape(read(b, x, places, zeros_outside=op.padding == "ZEROS"), op.result_type.dims)


def _reflected(op: GridSample, b: TensorBuilder, places: Value, size: int) -> Value:
    """Folded back and forth between the mirrors at the image's two ends."""
    start, length = (0.0, size - 1) if op.align_corners else (-0.5, size)
    if not length:
        return places  # one pixel, to which every place is clamped
    distance = b.sub(places, start)
    periods = b.op(tosa.Floor, b.mul(distance, 1 / (2 * length)))
    from_the_end = b.sub(b.sub(distance, b.mul(periods, 2 * length)), length)
    return b.sub(start + length, b.abs(from_the_end))
