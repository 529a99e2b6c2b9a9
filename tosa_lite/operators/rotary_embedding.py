"""RotaryEmbedding, which turns pairs of features by an angle that depends on their position."""

from __future__ import annotations

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Flag
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, dims, need, need_float, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import widened
from tosa_lite.numerics.shapes import with_size
from tosa_lite.operators.base import StaticOp, check_broadcasts_to, check_floats
from tosa_lite.operators.indexed.gather import gather
from tosa_lite.rewriting import Rewrite


class RotaryEmbedding(StaticOp):
    """Each pair (u, v) of the last axis becomes (u * cos - v * sin, u * sin + v * cos).

    There are as many pairs as `cosines` has columns, and later features stay as they are. The u
    come before all the v, or with `interleaved` each stands before its own.
    """

    name = "tosa_lite.rotary_embedding"
    input = Operand(rank=4)
    cosines = Operand(rank=4)
    sines = Operand(rank=4)
    interleaved = Flag(False)
    output = Result()

    def infer(self, x: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
        check_floats(x, cosines, sines)
        pairs = cosines.dims[3]
        if sines.shape != cosines.shape or not 0 < 2 * pairs <= x.dims[3]:
            raise Invalid(f"cannot turn {x} by the cosines {cosines} and the sines {sines}")
        check_broadcasts_to("cosines", cosines, with_size(x.dims, 3, pairs))
        return x

    def evaluate(self, x: Array, cosines: Array, sines: Array) -> Array:
        turned, pair = widened(x).copy(), np.arange(cosines.shape[3])
        first, second = (2 * pair, 2 * pair + 1) if self.interleaved else (pair, pair + len(pair))
        u, v = turned[..., first], turned[..., second]
        turned[..., first], turned[..., second] = u * cosines - v * sines, u * sines + v * cosines
        return turned


@converts("RotaryEmbedding", opset=23)
def rotary_embedding(
    b: NodeBuilder,
    x: Value,
    cosines: Value,
    sines: Value,
    positions: Value | None = None,
    *,
    interleaved: int = 0,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
) -> Value:
    need_float(x)
    if rank(x) == 4:
        by_head, head_axis = x, 1
    else:
        fits = rank(x) == 3 and num_heads > 0 and dims(x)[2] % num_heads == 0
        need(fits, "the input must have rank 4, or rank 3 and a number of heads that divides it")
        by_head, head_axis = b.reshape(x, (*dims(x)[:2], num_heads, -1)), 2
    width = rotary_embedding_dim or dims(by_head)[3]

    def for_every_head(table: Value) -> Value:
        table = table if positions is None else gather(b, table, positions)
        fits = rank(table) == 3 and 2 * dims(table)[2] == width
        need(fits, f"it needs a cosine and a sine for each pair of {width} features of a token")
        return b.unsqueeze(table, head_axis)

    tables = map(for_every_head, (cosines, sines))
    turned = b.op(RotaryEmbedding, by_head, *tables, interleaved=bool(interleaved))
    return b.reshape(turned, dims(x))


@lowering(in_float32=True)
def lower_rotary_embedding(
    op: RotaryEmbedding, b: TensorBuilder, x: Value, cosines: Value, sines: Value
) -> Rewrite:
    """rotary_embedding(x) = concat(u * cos - v * sin, u * sin + v * cos), of two slices of x"""
    pairs, rest = dims(cosines)[3], dims(x)[3] - 2 * dims(cosines)[3]
    turning = paired = b.slice_axis(x, 3, 0, 2 * pairs)
    if op.interleaved:
        paired = b.reshape(turning, (*dims(x)[:3], pairs, 2))
        cosines, sines = b.unsqueeze(cosines, 4), b.unsqueeze(sines, 4)
    last, half = rank(paired) - 1, dims(paired)[-1] // 2
    u, v = (b.slice_axis(paired, last, start, half) for start in (0, half))
    parts = b.sub(b.mul(u, cosines), b.mul(v, sines)), b.add(b.mul(u, sines), b.mul(v, cosines))
    turned = b.reshape(b.concat(parts, last), dims(turning))
    return b.concat([turned, b.slice_axis(x, 3, 2 * pairs, rest)], 3) if rest else turned
