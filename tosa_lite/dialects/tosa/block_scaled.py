"""The 1.1 draft's operators on block-scaled data. They are verified, but not run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

from tosa_lite.dialects.tosa.base import BlockSize, TosaOp
from tosa_lite.dialects.tosa.data_layout import reshaped
from tosa_lite.dialects.tosa.scatter_gather import gathered_rows
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Enum
from tosa_lite.ir.operands import (
    Operand,
    Operands,
    Result,
    Results,
    ScalarOperand,
    ShapeOperand,
    Sizes,
)
from tosa_lite.ir.shape_rules import check_at_least, common_size, exact_outputs
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, shapes_agree
from tosa_lite.numerics.elements import BY_NAME, F32
from tosa_lite.numerics.windows import slides

_BLOCK = 32
_SCALE = BY_NAME["f8E8M0FNU"]


def holds_whole_blocks(size: int) -> bool:
    return size == DYNAMIC or size % _BLOCK == 0


class BlockScaled(TosaOp):
    block_size = Enum(BlockSize)

    def scale_type(self, data: Tensor) -> Tensor:
        """One scale for each block of the last axis."""
        if self.block_size == "BLOCK_SIZE_1":
            raise Invalid("cannot have scales with BLOCK_SIZE_1")
        if data.shape is None:
            return Tensor(None, _SCALE)
        if not data.shape or not holds_whole_blocks(data.shape[-1]):
            raise Invalid(f"needs whole blocks of {_BLOCK} in the last axis of {data}")
        return Tensor((*data.shape[:-1], data.shape[-1] // _BLOCK), _SCALE)  # -1 stays -1

    def check_scale(self, data: Tensor, scale: Tensor) -> None:
        expected = self.scale_type(data)
        if scale.element is not _SCALE or not shapes_agree(scale.shape, expected.shape):
            raise Invalid(f"needs scales of {expected} for {data}, not {scale}")

    def like(self, inputs: Sequence[Tensor], data: Tensor) -> list[Tensor]:
        """`data`, and scales for it if the inputs are values with their scales."""
        if len(inputs) == 2:
            self.check_scale(*inputs)
            return [data, self.scale_type(data)]
        if self.block_size != "BLOCK_SIZE_1":
            raise Invalid(f"needs scales for {self.block_size}")
        return [data]


def _values_in(inputs: Sequence[Tensor]) -> Tensor:
    if len(inputs) not in (1, 2):
        raise Invalid(f"takes values and perhaps their scales, not {len(inputs)} tensors")
    return inputs[0]


class CastFromBlockScaled(BlockScaled):
    """Multiplies each block of values by its scale."""

    name = "tosa.cast_from_block_scaled"
    input_data = Operand()
    input_scale = Operand()
    output_data = Result()

    def infer(self, data: Tensor, scale: Tensor) -> Tensor:
        self.check_scale(data, scale)
        return Tensor(data.shape, self.result_element(F32))


class CastToBlockScaled(BlockScaled):
    """Splits each block into narrow values and one scale."""

    name = "tosa.cast_to_block_scaled"
    input_data = Operand()
    output_data = Result()
    output_scale = Result()

    def infer(self, x: Tensor) -> list[Tensor]:
        return [Tensor(x.shape, self.result_element()), self.scale_type(x)]


class Conv2dBlockScaled(BlockScaled):
    """`conv2d` on block-scaled inputs and weights."""

    name = "tosa.conv2d_block_scaled"
    input_data = Operand(rank=4)
    input_scale = Operand(rank=4)
    weight_data = Operand(rank=4)
    weight_scale = Operand(rank=4)
    bias = Operand(rank=1)
    pad = ShapeOperand(4)
    stride = ShapeOperand(2)
    dilation = ShapeOperand(2)
    output = Result()

    def infer(
        self, x: Tensor, x_scale: Tensor, w: Tensor, w_scale: Tensor, bias: Tensor, *window: Sizes
    ) -> Tensor:
        self.check_scale(x, x_scale)
        self.check_scale(w, w_scale)
        common_size("number of input channels", x.dims[3], w.dims[3])
        pad, stride, dilation = cast("tuple[Shape, ...]", window)
        check_at_least("pad", pad, 0)
        check_at_least("stride and dilation", stride + dilation, 1)
        spatial = [DYNAMIC, DYNAMIC]
        if not any(None in sizes for sizes in window):
            axes = slides(w.dims[1:3], stride, pad, dilation)
            spatial = list(map(exact_outputs, x.dims[1:3], axes))
        channels = w.dims[0]
        if bias.dims[0] != 1:
            channels = common_size("number of output channels and biases", channels, bias.dims[0])
        return Tensor((x.dims[0], *spatial, channels), bias.element)


class MatMulTBlockScaled(BlockScaled):
    """`matmul_t` on block-scaled matrices."""

    name = "tosa.matmul_t_block_scaled"
    a_data = Operand(rank=3)
    a_scale = Operand(rank=3)
    b_data = Operand(rank=3)
    b_scale = Operand(rank=3)
    output_data = Result()

    def infer(self, a: Tensor, a_scale: Tensor, b: Tensor, b_scale: Tensor) -> Tensor:
        self.check_scale(a, a_scale)
        self.check_scale(b, b_scale)
        common_size("inner size", a.dims[2], b.dims[2])
        batch = a.dims[0] if b.dims[0] == 1 else common_size("batch size", a.dims[0], b.dims[0])
        return Tensor((batch, a.dims[1], b.dims[1]), F32)


class ReshapeBlockScaled(BlockScaled):
    """`reshape` of values together with their scales."""

    name = "tosa.reshape_block_scaled"
    input = Operands(Operand())
    new_value_shape = ShapeOperand()
    output = Results()

    def infer(self, *operands: Any) -> list[Tensor]:
        *inputs, sizes = operands
        return self.like(inputs, reshaped(_values_in(inputs), sizes))


class RowGatherBlockScaled(BlockScaled):
    """`row_gather` of values together with their scales."""

    name = "tosa.row_gather_block_scaled"
    values = Operands(Operand(rank=3))
    indices = Operand(rank=2)
    row_count = ScalarOperand()
    output = Results()

    def infer(self, *operands: Tensor) -> list[Tensor]:
        *inputs, indices, _ = operands
        return self.like(inputs, gathered_rows(_values_in(inputs), indices, self.row_count))
