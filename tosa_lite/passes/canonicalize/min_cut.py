"""A minimum cut of a hypergraph."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

_UNCUTTABLE = 1 << 60


class Net(NamedTuple):
    """Costs `weight` unless all its members end on one side. A pin is a member of that side."""

    members: Sequence[int]
    weight: int
    pinned_inside: bool
    pinned_outside: bool

    def is_cut(self, inside: set[int]) -> bool:
        has_one_inside = self.pinned_inside or not inside.isdisjoint(self.members)
        has_one_outside = self.pinned_outside or not inside.issuperset(self.members)
        return has_one_inside and has_one_outside


def cheapest_inside(count: int, nets: Sequence[Net]) -> set[int]:
    """The smallest set of the nodes 0 to count - 1 whose cut nets weigh least."""
    network = _Network(count)
    for net in nets:
        network.add(net)
    return {node for node in network.source_side() if node < count}


class _Network:
    """Flow goes from the nets that are pinned inside to those that are pinned outside."""

    def __init__(self, count: int) -> None:
        self._room: list[dict[int, int]] = [{} for _ in range(count)]  # by tail, then by head
        self._supply: dict[int, int] = {}
        self._demand: dict[int, int] = {}

    def add(self, net: Net) -> None:
        members, weight, pinned_inside, pinned_outside = net
        if pinned_inside and pinned_outside:
            return  # it is cut whatever happens
        if pinned_inside:
            entry = self._node_before(members)
            self._supply[entry] = self._supply.get(entry, 0) + weight
        elif pinned_outside:
            exit_ = self._node_after(members)
            self._demand[exit_] = self._demand.get(exit_, 0) + weight
        elif len(members) == 2:
            self._connect(members[0], members[1], weight)
            self._connect(members[1], members[0], weight)
        elif len(members) > 2:
            self._connect(self._node_after(members), self._node_before(members), weight)

    def _node_before(self, members: Sequence[int]) -> int:
        """A node that can be inside only if all members are."""
        if len(members) == 1:
            return members[0]
        node = self._new_node()
        for member in members:
            self._connect(node, member, _UNCUTTABLE)
        return node

    def _node_after(self, members: Sequence[int]) -> int:
        """A node that is inside if any member is."""
        if len(members) == 1:
            return members[0]
        node = self._new_node()
        for member in members:
            self._connect(member, node, _UNCUTTABLE)
        return node

    def _new_node(self) -> int:
        self._room.append({})
        return len(self._room) - 1

    def _connect(self, tail: int, head: int, capacity: int) -> None:
        self._room[tail][head] = self._room[tail].get(head, 0) + capacity
        self._room[head].setdefault(tail, 0)

    def source_side(self) -> set[int]:
        """Pushes all the flow that fits, and returns the nodes that more of it could reach.

        One supply is spent at a time, so searches stay local, and what a failed search has seen is
        never searched again.
        """
        reached: set[int] = set()
        for start in self._supply:
            while self._supply[start] and start not in reached:
                came_from, end = self._search(start, reached)
                if end is None:
                    reached.update(came_from)
                else:
                    self._push(start, end, came_from)
        return reached

    def _search(self, start: int, avoided: set[int]) -> tuple[dict[int, int], int | None]:
        """The ways from `start` to the nodes that it saw, and the nearest one with a demand."""
        came_from, queue = {start: start}, deque([start])
        while queue:
            node = queue.popleft()
            if self._demand.get(node):
                return came_from, node
            for head, capacity in self._room[node].items():
                if capacity and head not in came_from and head not in avoided:
                    came_from[head] = node
                    queue.append(head)
        return came_from, None

    def _push(self, start: int, end: int, came_from: dict[int, int]) -> None:
        path, node = [], end
        flow = min(self._supply[start], self._demand[end])
        while node != start:
            tail = came_from[node]
            path.append((tail, node))
            flow = min(flow, self._room[tail][node])
            node = tail
        for tail, head in path:
            self._room[tail][head] -= flow
            self._room[head][tail] += flow
        self._supply[start] -= flow
        self._demand[end] -= flow
