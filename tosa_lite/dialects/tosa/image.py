"""Image operators."""

from __future__ import annotations

from tosa_lite.dialects.tosa.base import ResizeMode, TosaOp
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Enum
from tosa_lite.ir.operands import Operand, Result, ShapeOperand, Sizes
from tosa_lite.ir.shape_rules import check_at_least
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.elements import I32, I48, widened


def _resized(size: int, declared: int, *terms: int | None) -> int:
    numerator, denominator, offset, border = terms
    if size < 0 or numerator is None or denominator is None or offset is None or border is None:
        return DYNAMIC
    steps, remainder = divmod((size - 1) * numerator - offset + border, denominator)
    if size == 1 and (steps < 0 or remainder or declared not in (DYNAMIC, steps + 1)):
        return DYNAMIC  # LLVM lets a single row or column broadcast to any size
    if steps < 0 or remainder:
        raise Invalid(
            f"requires (({size} - 1) * {numerator} - {offset} + {border}) / {denominator} "
            "to be a whole number of steps"
        )
    return steps + 1


def _samples(size: int, numerator: int, denominator: int, offset: int, border: int) -> list[Array]:
    """For each output: the inputs on either side, and how many numerators it is past the first."""
    count = ((size - 1) * numerator - offset + border) // denominator + 1
    lower, past = np.divmod(np.arange(count) * denominator + offset, numerator)
    return [np.clip(lower, 0, size - 1), np.clip(lower + 1, 0, size - 1), past]


class Resize(TosaOp):
    """Output o samples the input at (o * scale_d + offset) / scale_n, on rows and on columns."""

    name = "tosa.resize"
    input = Operand(rank=4)
    scale = ShapeOperand(4)
    offset = ShapeOperand(2)
    border = ShapeOperand(2)
    mode = Enum(ResizeMode)
    output = Result()

    def infer(self, x: Tensor, scale: Sizes, offset: Sizes, border: Sizes) -> Tensor:
        check_at_least("scale", scale, 1)
        batch, height, width, channels = x.dims
        declared = self.result_type.shape or ()
        declared = declared if len(declared) == 4 else (DYNAMIC,) * 4
        height = _resized(height, declared[1], *scale[:2], offset[0], border[0])
        width = _resized(width, declared[2], *scale[2:], offset[1], border[1])
        element = x.element
        if element.is_integer and self.mode == "BILINEAR":
            element = I32 if element.bits <= 8 else I48
        return Tensor((batch, height, width, channels), self.result_element(element))

    def evaluate(self, x: Array, scale: Shape, offset: Shape, border: Shape) -> Array:
        require(x.shape[1] and x.shape[2], "has no pixels to sample")
        is_small = max(map(abs, (*scale, *offset, *border))) <= I32.highest
        require(is_small, "has a scale, offset or border beyond i32")
        top, bottom, down = _samples(x.shape[1], scale[0], scale[1], offset[0], border[0])
        left, right, across = _samples(x.shape[2], scale[2], scale[3], offset[1], border[1])
        if self.mode == "NEAREST_NEIGHBOR":
            rows = np.where(2 * down >= scale[0], bottom, top)
            return x[:, rows[:, None], np.where(2 * across >= scale[2], right, left)]
        x, up, back = widened(x), scale[0] - down, scale[2] - across
        unit = scale[0] * scale[2] if x.dtype.kind == "f" else None  # integers stay scaled up
        total = np.zeros((), x.dtype)
        for rows, row_weights in ((top, up), (bottom, down)):
            for columns, column_weights in ((left, back), (right, across)):
                weights = np.outer(row_weights, column_weights)[:, :, None]
                weights = weights if unit is None else (weights / unit).astype(x.dtype)
                total = total + x[:, rows[:, None], columns] * weights
        return total
