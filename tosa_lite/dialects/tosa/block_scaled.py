"""The 1.1 draft's operators on block-scaled data. They are read and printed, but not run."""

from __future__ import annotations

from tosa_lite.dialects.tosa.base import BlockSize, TosaOp
from tosa_lite.ir.fields import Enum
from tosa_lite.ir.operands import Operand, Operands, Result, Results, ScalarOperand, ShapeOperand


class BlockScaled(TosaOp):
    block_size = Enum(BlockSize)


class CastFromBlockScaled(BlockScaled):
    """Multiplies each block of values by its scale."""

    name = "tosa.cast_from_block_scaled"
    input_data = Operand()
    input_scale = Operand()
    output_data = Result()


class CastToBlockScaled(BlockScaled):
    """Splits each block into narrow values and one scale."""

    name = "tosa.cast_to_block_scaled"
    input_data = Operand()
    output_data = Result()
    output_scale = Result()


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


class MatMulTBlockScaled(BlockScaled):
    """`matmul_t` on block-scaled matrices."""

    name = "tosa.matmul_t_block_scaled"
    a_data = Operand(rank=3)
    a_scale = Operand(rank=3)
    b_data = Operand(rank=3)
    b_scale = Operand(rank=3)
    output_data = Result()


class ReshapeBlockScaled(BlockScaled):
    """`reshape` of values together with their scales."""

    name = "tosa.reshape_block_scaled"
    input = Operands(Operand())
    new_value_shape = ShapeOperand()
    output = Results()


class RowGatherBlockScaled(BlockScaled):
    """`row_gather` of values together with their scales."""

    name = "tosa.row_gather_block_scaled"
    values = Operands(Operand())
    indices = Operand(rank=2)
    row_count = ScalarOperand()
    output = Results()
