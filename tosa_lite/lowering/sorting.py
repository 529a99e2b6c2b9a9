"""A bitonic sorting network, for TopK and for large scatters.

What is sorted is one or more tensors of [fields, length, lanes], which move together. Each lane is
sorted on its own, and the length is a power of two. Runs lie side by side as the columns of a
matrix, so nearly every op works on long contiguous rows. No op has a rank above 4.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from tosa_lite.dialects import tosa
from tosa_lite.lowering.operands import Value, dims
from tosa_lite.numerics.elements import I32
from tosa_lite.rewriting import Builder

# Puts the pairs in tensors of [fields, blocks, 2, rest] in order.
Exchange: TypeAlias = Callable[[Sequence[Value]], Sequence[Value]]

_PAIR_AXIS = 2


def power_of_two_from(count: int) -> int:
    return 1 << (count - 1).bit_length()


def stage_lengths(length: int, keep: int) -> list[int]:
    """For each exchange that `bitonic_sort` makes, how many entries of a lane it handles."""
    lengths, run = [], 1
    while run < length:
        later = run.bit_length() - 1
        lengths.append(length)
        if run < keep:
            run *= 2
        else:
            length //= 2
        lengths += [length] * later
    return lengths


def bitonic_sort(
    b: Builder, tensors: Sequence[Value], exchange: Exchange, keep: int, run: int = 1
) -> Sequence[Value]:
    """The first `keep` entries in order. That is a power of two too, and no run grows past it.

    With `run`, the length is a matrix of so many rows, whose columns are sorted already.
    """
    _, length, lanes = dims(tensors[0])

    def exchanged(tensors: Sequence[Value], blocks: int) -> Sequence[Value]:
        rest = length * lanes // (2 * blocks)
        return exchange([b.reshape(x, (dims(x)[0], blocks, 2, rest)) for x in tensors])

    while run < length:
        tensors = exchanged([_rising_then_falling(b, x, run, length * lanes) for x in tensors], 1)
        if run < keep:
            run *= 2
            blocks = 2
        else:  # the pairs' winners are the better half, which again rises and then falls
            tensors = [halves(b, x)[0] for x in tensors]
            length //= 2
            blocks = 1
        while blocks < run:
            tensors = exchanged(tensors, blocks)
            blocks *= 2
    return [b.reshape(x, (dims(x)[0], length, lanes)) for x in tensors]


def _rising_then_falling(b: Builder, x: Value, run: int, size: int) -> Value:
    """Joins the sorted runs in twos, the second one backwards."""
    if run == 1:
        return x
    first, second = halves(b, b.reshape(x, (dims(x)[0], run, 2, size // (2 * run))))
    return b.concat([first, b.op(tosa.Reverse, second, axis=1)], 1)


def halves(b: Builder, pairs: Value) -> tuple[Value, Value]:
    """The first and the second of each pair."""
    return b.slice_axis(pairs, _PAIR_AXIS, 0, 1), b.slice_axis(pairs, _PAIR_AXIS, 1, 1)


def swapped(b: Builder, pairs: Value) -> Value:
    return b.op(tosa.Reverse, pairs, axis=_PAIR_AXIS)


def by_value(b: Builder, pairs: Value) -> Value:
    """The smaller of each pair first."""
    ends = [b.op(cls, pairs, axis=_PAIR_AXIS) for cls in (tosa.ReduceMin, tosa.ReduceMax)]
    return b.concat(ends, _PAIR_AXIS)


def by_first_field(b: Builder, pairs: Value) -> Value:
    """For i32 that is not negative. On a CPU, this arithmetic is far faster than a select."""
    _, blocks, _, rest = dims(pairs)
    change = b.sub(swapped(b, pairs), pairs)
    is_reversed = b.greater(0, b.slice(change, (0, 0, 0, 0), (1, blocks, 1, rest)))
    return b.add(pairs, b.mul(change, b.cast(is_reversed, I32)))
