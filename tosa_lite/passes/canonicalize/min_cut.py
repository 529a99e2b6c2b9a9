"""A minimum cut of a hypergraph."""

from __future__ import annotations

from collections import defaultdict, deque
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
        sides = {member in inside for member in self.members}
        return (self.pinned_inside or True in sides) and (self.pinned_outside or False in sides)


def cheapest_inside(count: int, nets: Sequence[Net]) -> set[int]:
    """The smallest set of the nodes 0 to count - 1 whose cut nets weigh least.

    A net is two nodes with an edge of its weight between them. Flow is pushed from one pinned net
    at a time, so searches stay local, and what a failed search has seen is never searched again.
    """
    room: defaultdict[int, dict[int, int]] = defaultdict(dict)
    starts, sinks = [], set()

    def connect(tail: int, head: int, capacity: int) -> None:
        room[tail][head], room[head][tail] = capacity, 0

    for index, net in enumerate(nets):
        entry, exit_ = count + 2 * index, count + 2 * index + 1
        connect(entry, exit_, net.weight)
        for member in net.members:
            connect(member, entry, _UNCUTTABLE)
            connect(exit_, member, _UNCUTTABLE)
        if net.pinned_inside:
            starts.append(entry)
        if net.pinned_outside:
            sinks.add(exit_)

    inside: set[int] = set()
    for start in starts:
        while start not in inside:
            came_from, queue = {start: start}, deque([start])
            while queue and queue[0] not in sinks:
                node = queue.popleft()
                for head, capacity in room[node].items():
                    if capacity and head not in came_from and head not in inside:
                        came_from[head] = node
                        queue.append(head)
            if not queue:
                inside.update(came_from)
                break
            path, node = [], queue[0]
            while node != start:
                path.append((came_from[node], node))
                node = came_from[node]
            flow = min(room[tail][head] for tail, head in path)
            for tail, head in path:
                room[tail][head] -= flow
                room[head][tail] += flow
    return {node for node in inside if node < count}
