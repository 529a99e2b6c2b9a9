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
    b: Builder, tensors: Sequence[Value], exchange: Exchange, keep: int
) -> Sequence[Value]:
    """The first `keep` entries in order. That is a power of two too, and no run grows past it."""
    _, length, lanes = dims(tensors[0])
    run = 1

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


def paired(b: Builder, first: Value, second: Value) -> Value:
    return b.concat([first, second], _PAIR_AXIS)


def swapped_where(b: Builder, condition: Value, pairs: Value) -> Value:
    return b.select(condition, b.op(tosa.Reverse, pairs, axis=_PAIR_AXIS), pairs)
