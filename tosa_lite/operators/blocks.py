"""DepthToSpace and SpaceToDepth, channels last."""

from __future__ import annotations

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Flag, Int
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import (
    Value,
    channels_first,
    channels_last,
    dims,
    need,
    need_one_of,
    rank,
)
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.base import StaticOp
from tosa_lite.rewriting import Rewrite


class BlockMove(StaticOp):
    """A block is ordered [row, column, channel], or with `channel_major` channel first."""

    EFFECT = Effect.MOVES
    input = Operand(rank=4)
    block_size = Int()
    channel_major = Flag(False)
    output = Result()

    def result_shape(self, x: Array) -> tuple[int, ...]:
        """The declared one may be dynamic."""
        result = self.infer(Tensor(x.shape, self.result_type.element))
        assert isinstance(result, Tensor)
        return result.dims


class DepthToSpace(BlockMove):
    """Spreads each pixel's channels over a square block of pixels."""

    name = "tosa_lite.depth_to_space"

    def infer(self, x: Tensor) -> Tensor:
        (batch, height, width, depth), size = x.dims, self.block_size
        if size < 1 or depth % size**2:
            raise Invalid(f"cannot make blocks of {size} of {depth} channels")
        return Tensor((batch, height * size, width * size, depth // size**2), x.element)

    def evaluate(self, x: Array) -> Array:
        size, shape = self.block_size, self.result_shape(x)
        if self.channel_major:
            blocks = np.moveaxis(x.reshape(*x.shape[:3], shape[3], size, size), 3, 5)
        else:
            blocks = x.reshape(*x.shape[:3], size, size, shape[3])
        return blocks.swapaxes(2, 3).reshape(shape)


class SpaceToDepth(BlockMove):
    """Packs each square block of pixels into the channels of one."""

    name = "tosa_lite.space_to_depth"

    def infer(self, x: Tensor) -> Tensor:
        (batch, height, width, channels), size = x.dims, self.block_size
        if size < 1 or height % size or width % size:
            raise Invalid(f"cannot cut {x} into blocks of {size}")
        return Tensor((batch, height // size, width // size, channels * size**2), x.element)

    def evaluate(self, x: Array) -> Array:
        size, shape = self.block_size, self.result_shape(x)
        batch, rows, columns, _ = shape
        blocks = x.reshape(batch, rows, size, columns, size, x.shape[3]).swapaxes(2, 3)
        blocks = np.moveaxis(blocks, 5, 3) if self.channel_major else blocks
        return blocks.reshape(shape)


@converts("DepthToSpace", opset=28)
def depth_to_space(b: NodeBuilder, x: Value, *, blocksize: int, mode: str = "DCR") -> Value:
    return _moved(DepthToSpace, b, x, blocksize, mode)


@converts("SpaceToDepth", opset=28)
def space_to_depth(b: NodeBuilder, x: Value, *, blocksize: int, mode: str = "DCR") -> Value:
    return _moved(SpaceToDepth, b, x, blocksize, mode)


def _moved(cls: type[BlockMove], b: NodeBuilder, x: Value, size: int, mode: str) -> Value:
    need_one_of("mode", mode, "DCR", "CRD")
    need(rank(x) == 4, "it needs rank 4")
    moved = b.op(cls, channels_last(b, x), block_size=size, channel_major=mode == "CRD")
    return channels_first(b, moved)


@lowering()
def lower_depth_to_space(op: DepthToSpace, b: TensorBuilder, x: Value) -> Rewrite:
    """depth_to_space(x) = reshape(transpose(reshape(x)))"""
    (batch, height, width, _), size, shape = dims(x), op.block_size, op.result_type.dims
    if op.channel_major:
        blocks = b.reshape(x, (batch * height, width, shape[3], size, size))
        return b.reshape(b.transpose(blocks, (0, 3, 1, 4, 2)), shape)
    blocks = b.reshape(x, (batch * height, width, size, size * shape[3]))
    return b.reshape(b.transpose(blocks, (0, 2, 1, 3)), shape)


@lowering()
def lower_space_to_depth(op: SpaceToDepth, b: TensorBuilder, x: Value) -> Rewrite:
    """space_to_depth(x) = reshape(transpose(reshape(x)))"""
    channels, size, shape = dims(x)[3], op.block_size, op.result_type.dims
    batch, rows, columns, _ = shape
    if op.channel_major:
        blocks = b.reshape(x, (batch * rows, size, columns, size, channels))
        return b.reshape(b.transpose(blocks, (0, 2, 4, 1, 3)), shape)
    blocks = b.reshape(x, (batch * rows, size, columns, size * channels))
    return b.reshape(b.transpose(blocks, (0, 2, 1, 3)), shape)


@spelling
def spell_depth_to_space(op: DepthToSpace, b: SpellingBuilder, x: Value) -> Rewrite:
    b.need_usual_float("DepthToSpace", x)
    b.need_opset(11 if op.channel_major else 1)
    mode = "CRD" if op.channel_major else None
    return b.on_channels_first("DepthToSpace", x, blocksize=op.block_size, mode=mode)


@spelling
def spell_space_to_depth(op: SpaceToDepth, b: SpellingBuilder, x: Value) -> Rewrite:
    b.need_usual_float("SpaceToDepth", x)
    need(not op.channel_major, "SpaceToDepth is written with its channels last in a block only")
    return b.on_channels_first("SpaceToDepth", x, blocksize=op.block_size)
