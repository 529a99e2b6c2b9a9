"""The reduction `mean` of ScatterElements and ScatterND, as scatters that add."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from tosa_lite.dialects import tosa
from tosa_lite.dialects.onnx.verified_nodes import FIRST_OPSET_WITH_MEAN
from tosa_lite.ir.types import type_of
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import NodeBuilder
from tosa_lite.lowering.operands import Value, dims, element, need, need_static
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import I32, is_float_array
from tosa_lite.operators.divide import Divide

_SUM_BITS = 30  # of a digit's sum, which leaves i32 room for the remainder that is carried into it

# Of data and updates: the node's scatter, with the reduction `add`.
Summed: TypeAlias = Callable[[Value, Value], Value]


def mean_along(data: Array, indices: Array, updates: Array, axis: int) -> Array:
    """The meaning of ScatterElements with `mean`, for `--check`: ONNX Runtime has none."""
    size, is_float = data.shape[axis], is_float_array(data)
    require(within(indices, -size, size - 1), f"has an index outside [{-size}, {size - 1}]")
    places = list(np.indices(indices.shape, sparse=True))
    places[axis] = indices
    wide = float if is_float else object  # Python's integers do not overflow
    sums, counts = data.astype(wide), np.ones(data.shape, wide)
    with np.errstate(all="ignore"):
        np.add.at(sums, tuple(places), updates.astype(wide))
    np.add.at(counts, tuple(places), 1)
    return (sums / counts if is_float else sums // counts).astype(data.dtype)


def scatter_mean(b: NodeBuilder, data: Value, updates: Value, summed: Summed) -> Value:
    """Each cell's own value and its updates, over their count. Integers round down."""
    is_new_enough = b.node.opset >= FIRST_OPSET_WITH_MEAN
    need(is_new_enough, f"it has reduction 'mean', which needs opset {FIRST_OPSET_WITH_MEAN}")
    need_static(data)
    need_static(updates)
    kind = element(data)
    need(kind.is_float or kind.is_integer, f"{kind} has no mean")
    count_bits = (type_of(updates).size + 1).bit_length()
    widened = b.at_least_float32 if kind.is_float else b.widened
    data, updates = widened(data), widened(updates)
    counts = summed(*(b.splat(1, element(x), dims(x)) for x in (data, updates)))
    if kind.is_float:
        mean = _float_mean(b, data, updates, summed, counts, 2.0**count_bits)
        return b.cast(b.select(b.equal(counts, 1), data, mean), kind)
    width = _SUM_BITS - count_bits
    need(width > 0, f"a sum of {type_of(updates).size:,} integers could overflow {I32}")
    return b.cast(_integer_mean(b, [data, updates], summed, counts, kind.bits, width), kind)


def _float_mean(
    b: NodeBuilder, data: Value, updates: Value, summed: Summed, counts: Value, headroom: float
) -> Value:
    """Where a sum overflows, that of the values over `headroom` stands in for it."""
    sums = summed(data, updates)
    if element(b.node.operands[0]).bits < element(data).bits:
        return b.op(Divide, sums, counts)
    smaller_sums = summed(b.mul(data, 1 / headroom), b.mul(updates, 1 / headroom))
    fits = maths.is_finite(b, sums)
    smaller_counts = b.mul(counts, 1 / headroom)
    return b.op(Divide, b.select(fits, sums, smaller_sums), b.select(fits, counts, smaller_counts))


def _integer_mean(
    b: NodeBuilder, operands: list[Value], summed: Summed, counts: Value, bits: int, width: int
) -> Value:
    """Long division in digits of `width` bits, so that no sum overflows. The first has the sign."""
    low_digit_sums = []
    for _ in range(width, bits, width):
        digits = [b.binary(tosa.BitwiseAnd, x, (1 << width) - 1) for x in operands]
        low_digit_sums.append(summed(*digits))
        operands = [b.binary(tosa.ArithmeticRightShift, x, width, round=False) for x in operands]
    total = summed(*operands)
    rounded_down = b.select(b.less(total, 0), b.sub(total, b.sub(counts, 1)), total)
    mean = digit = b.intdiv(rounded_down, counts)
    for sums in reversed(low_digit_sums):
        remainder = b.sub(total, b.mul(digit, counts))
        total = b.add(b.mul(remainder, 1 << width), sums)
        digit = b.intdiv(total, counts)
        mean = b.add(b.mul(mean, 1 << width), digit)
    return mean
