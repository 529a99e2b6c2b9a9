"""Works out the cheapest way to TopK's positions that fits the budget, and then builds it.

A long axis is first cut into groups. The best k values lie in the k groups with the best extremes,
so two short searches take the place of a long one.
"""

from __future__ import annotations

from collections.abc import Callable
from math import isqrt
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.lowering import sorting
from tosa_lite.lowering.operands import Value, dims, element
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I32
from tosa_lite.operators.top_k.orders import Entries, Order

_OP_COST = 4000  # starting an op costs about as much as handling this many elements
_OPS_FOR_A_MAXIMUM = 7
_OPS_FOR_RANKS = 11
_OPS_FOR_AN_EXCHANGE = 15
_OPS_FOR_ENTRIES = 8
_OPS_FOR_GROUPS = 20


class Plan(NamedTuple):
    cost: int
    largest_tensor: int  # in elements
    way: Callable[[Order, Entries], Value]
    group: int = 1  # elements in a group; `way` is then for those of the best groups


class Search(NamedTuple):
    """For the first `k` in each row of a tensor of [lanes, length]."""

    b: TensorBuilder
    k: int
    lanes: int
    largest: bool

    def positions(self, rows: Value) -> Value:
        """As [lanes, k]."""
        b, length = self.b, dims(rows)[1]
        widest = max(I32, element(rows), key=lambda kind: kind.bits)
        plan = self._plan(length, b.options.max_bytes // widest.byte_width)
        b.budget.tensor("its comparisons", plan.largest_tensor, widest)
        if plan.group > 1:
            rows, positions = self._in_best_groups(rows, plan.group)
        else:
            b.budget.constant("its positions", length)
            positions = b.tensor(np.arange(length)[None], I32)
        order = Order(b, self.k, self.largest, length)
        entries = order.entries(b.transpose(rows, (1, 0)), b.transpose(positions, (1, 0)))
        found = order.positions(plan.way(order, entries), of_floats=element(rows).is_float)
        return b.transpose(found, (1, 0))

    def _plan(self, length: int, room: int) -> Plan:
        """`room` is the number of elements that a tensor may have."""
        plans = self._plans_without_groups(length)
        for group in self._group_sizes(length):
            groups, left_over = divmod(length, group)
            first = self._plan(groups, room)
            cost = first.cost + _OPS_FOR_GROUPS * _OP_COST + length * self.lanes
            for second in self._plans_without_groups(self.k * group + left_over):
                largest_tensor = max(first.largest_tensor, second.largest_tensor)
                plans.append(Plan(cost + second.cost, largest_tensor, second.way, group))
        return min(plans, key=lambda plan: (max(plan.largest_tensor, room), plan.cost))

    def _group_sizes(self, length: int) -> list[int]:
        """Those that make the two searches about as long, and spare a sort its padding."""
        even = isqrt(length // self.k)
        padded = sorting.power_of_two_from(self.k * max(even, 1))
        sizes = {even, padded // self.k, -(-length // padded)}
        return sorted(size for size in sizes if 1 < size < length // self.k)

    def _plans_without_groups(self, count: int) -> list[Plan]:
        def cost(ops: int, entries: int) -> int:
            return ops * (_OP_COST + entries * self.lanes)

        length, keep = map(sorting.power_of_two_from, (count, self.k))
        exchanges = sorting.stage_lengths(length, keep)
        start = cost(_OPS_FOR_ENTRIES, count)
        for_maxima = start + self.k * cost(_OPS_FOR_A_MAXIMUM, count)
        pairs = count * (2 * count + self.k) // 3  # a third of the ops see only k of each row
        for_ranks = start + cost(_OPS_FOR_RANKS, pairs // 2)  # and most see only booleans
        for_sort = start + sum(cost(_OPS_FOR_AN_EXCHANGE, entries) for entries in exchanges)
        return [
            Plan(for_maxima, count * self.lanes, Order.by_repeated_maxima),
            Plan(for_ranks, count * count * self.lanes, Order.by_ranks),
            Plan(for_sort, length * self.lanes, Order.by_sorting),
        ]

    def _in_best_groups(self, rows: Value, size: int) -> tuple[Value, Value]:
        """The values in the k best groups and those past the last group, with their positions."""
        b, length = self.b, dims(rows)[1]
        count, left_over = divmod(length, size)
        groups = b.reshape(b.slice_axis(rows, 1, 0, count * size), (self.lanes, count, size))
        if self.largest:
            extremes = b.op(tosa.ReduceMax, groups, axis=2)
        else:
            nan_mode = "IGNORE" if element(rows).is_float else "PROPAGATE"
            extremes = b.op(tosa.ReduceMin, groups, axis=2, nan_mode=nan_mode)
        best = self.positions(b.reshape(extremes, (self.lanes, count)))
        starts = b.mul(b.reshape(best, (self.lanes, self.k, 1)), size)
        positions = [b.reshape(b.add(starts, b.tensor(np.arange(size), I32)), (self.lanes, -1))]
        values = [b.reshape(at_positions(b, groups, best), (self.lanes, -1))]
        if left_over:
            last = b.tensor(np.arange(count * size, length), I32)
            positions.append(b.expand(last, (self.lanes, left_over)))
            values.append(b.slice_axis(rows, 1, count * size, left_over))
        return b.concat(values, 1), b.concat(positions, 1)


def at_positions(b: TensorBuilder, x: Value, positions: Value) -> Value:
    """x[lane, positions[lane]], as a gather from one batch, which ONNX's plain Gather can do."""
    lanes, length, *rest = dims(x)
    if lanes > 1:
        positions = b.add(positions, b.tensor(np.arange(lanes)[:, None] * length, I32))
    found = b.gather(b.reshape(x, (1, lanes * length, -1)), b.reshape(positions, (1, -1)))
    return b.reshape(found, (*dims(positions), *rest))
