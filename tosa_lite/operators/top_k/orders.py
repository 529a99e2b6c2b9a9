"""Three ways to find the first k entries, in an order that has no ties and no NaN."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.lowering import sorting
from tosa_lite.lowering.operands import Value, dims, element
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I32


class Entries(NamedTuple):
    """Tensors of [entries, lanes]. The better key comes first, and of equal keys the lower label.

    A label is the entry's position. A NaN has the key of infinity, and a label that is a whole
    axis away from its position, so that it counts as larger still.
    """

    keys: Value
    labels: Value


class Order(NamedTuple):
    """Each way gives the labels of the first `k` entries, as [k, lanes]."""

    b: TensorBuilder
    k: int
    largest: bool
    length: int  # of the axis, which every position is below

    def entries(self, values: Value, positions: Value) -> Entries:
        b = self.b
        if not element(values).is_float:
            return Entries(values, b.expand(positions, dims(values)))
        is_number = b.equal(values, values)
        moved = b.add(positions, -self.length if self.largest else self.length)
        return Entries(b.select(is_number, values, inf), b.select(is_number, positions, moved))

    def positions(self, labels: Value, *, of_floats: bool) -> Value:
        b = self.b
        if not of_floats:
            return labels
        if self.largest:
            return b.select(b.less(labels, 0), b.add(labels, self.length), labels)
        return b.select(b.less(labels, self.length), labels, b.sub(labels, self.length))

    def by_repeated_maxima(self, entries: Entries) -> Value:
        """An entry that has been picked becomes the filler, which follows even a real -inf."""
        b, (keys, labels), found = self.b, entries, list[Value]()
        b.budget.steps("repeated maxima", self.k)
        worst, last = self._filler(keys)
        for _ in range(self.k):
            if found:
                is_picked = b.equal(labels, found[-1])
                keys, labels = b.select(is_picked, worst, keys), b.select(is_picked, last, labels)
            best = b.reduce(tosa.ReduceMax if self.largest else tosa.ReduceMin, keys, 0)
            found.append(b.reduce(tosa.ReduceMin, b.select(b.equal(keys, best), labels, last), 0))
        return b.concat(found, 0)

    def by_ranks(self, entries: Entries) -> Value:
        """An entry's rank is the number of those that precede it."""
        b, (count, lanes) = self.b, dims(entries.keys)
        down = Entries(*(b.reshape(x, (count, 1, lanes)) for x in entries))
        across = Entries(*(b.reshape(x, (1, count, lanes)) for x in entries))
        ranks = b.reduce(tosa.ReduceSum, b.cast(self._precedes(down, across), I32), 0)
        wanted = b.tensor(np.arange(self.k).reshape(1, -1, 1), I32)
        has_rank = b.cast(b.equal(b.reshape(ranks, (count, 1, lanes)), wanted), I32)
        return b.reshape(b.reduce(tosa.ReduceSum, b.mul(has_rank, down.labels), 0), (self.k, lanes))

    def by_sorting(self, entries: Entries) -> Value:
        b, (count, lanes) = self.b, dims(entries.keys)
        length, keep = map(sorting.power_of_two_from, (count, self.k))
        if length > count:
            fillers = (b.expand(x, (length - count, lanes)) for x in self._filler(entries.keys))
            entries = Entries(*(b.concat(parts, 0) for parts in zip(entries, fillers)))

        def exchange(pairs: Sequence[Value]) -> Sequence[Value]:
            first, second = map(Entries._make, zip(*(sorting.halves(b, x) for x in pairs)))
            is_reversed = self._precedes(second, first)
            return [b.select(is_reversed, sorting.swapped(b, x), x) for x in pairs]

        tensors = [b.reshape(x, (1, length, lanes)) for x in entries]
        _, labels = sorting.bitonic_sort(b, tensors, exchange, keep)
        return b.reshape(b.slice_axis(labels, 1, 0, self.k), (self.k, lanes))

    def _filler(self, keys: Value) -> Entries:
        """It follows every entry. Its key is the worst one there, as i64's own may not be built."""
        worst = self.b.reduce(tosa.ReduceMin if self.largest else tosa.ReduceMax, keys, 0)
        return Entries(worst, self.b.splat(2 * self.length, I32, (1, 1)))

    def _precedes(self, one: Entries, other: Entries) -> Value:
        b = self.b
        is_better = (b.greater if self.largest else b.less)(one.keys, other.keys)
        wins_tie = b.logical_and(b.equal(one.keys, other.keys), b.less(one.labels, other.labels))
        return b.logical_or(is_better, wins_tie)
