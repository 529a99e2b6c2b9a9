"""The ops that can change their layout, in connected groups, and which of them should.

Each op either keeps its layout or is flipped to another. A value that is wanted in both costs a
move, so the best choice is a minimum cut. A move is a transpose, or a reshape that stands for one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from math import prod
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import constant_of, defining_op, producer
from tosa_lite.ir.types import Shape, type_of, types_of
from tosa_lite.ir.xdsl_internals import operands_of, users_of, value_at
from tosa_lite.passes.canonicalize.folding import FREE_BYTES
from tosa_lite.passes.canonicalize.layout import common_factors, keeps_order
from tosa_lite.passes.canonicalize.min_cut import Net, cheapest_inside

MOVES = (tosa.Transpose, tosa.Reshape)
ON_ONE_AXIS = (tosa.Reduce, tosa.Reverse, tosa.Concat)
_WITH_SHAPE_OPERANDS = (tosa.Slice, tosa.Pad, tosa.Tile)

_TRANSPOSE_COST, _RESHAPE_COST = 4, 1
_LAYOUTS_TRIED = 3  # for each group: those of its most common moves


def permutation_of(op: Operation | None) -> Shape | None:
    """Of a transpose, or of a reshape that only moves axes of size 1."""
    if type(op) is tosa.Transpose:
        return op.perms
    if type(op) is not tosa.Reshape:
        return None
    old, new = type_of(op.input1).shape, op.result_type.shape
    if not (old and new and 1 in old and len(old) == len(new)):
        return None
    if [size for size in old if size != 1] != [size for size in new if size != 1]:
        return None
    units = (axis for axis, size in enumerate(old) if size == 1)
    others = (axis for axis, size in enumerate(old) if size != 1)
    perms = tuple(next(units if size == 1 else others) for size in new)
    return perms if keeps_order(old, perms) else None


@cache
def inverse_of(perms: Shape) -> Shape:
    return tuple(sorted(range(len(perms)), key=perms.__getitem__))


@cache
def is_movable(kind: type[Operation]) -> bool:
    return issubclass(kind, (tosa.Elementwise, tosa.Rescale, *_WITH_SHAPE_OPERANDS, *ON_ONE_AXIS))


def laid_out_operands(op: Operation) -> Sequence[SSAValue]:
    """The operands that share the result's layout, or none if the op cannot change its layout."""
    kind = type(op)
    if not is_movable(kind):
        return ()
    operands = tuple(operands_of(op))
    tensors = operands if kind is tosa.Concat else operands[: getattr(op, "ARITY", 1)]
    for shape, element, encoding in types_of((*tensors, *op.results)):
        quantization = element.quantization
        is_per_axis = quantization is not None and quantization.axis is not None
        if not shape or encoding or is_per_axis or element.kind == "opaque":
            return ()
    if kind in _WITH_SHAPE_OPERANDS:
        for value in operands[1:]:
            if not type_of(value).is_tensor and constant_of(value) is None:
                return ()
    elif type(op) is tosa.Rescale and op.per_channel:
        return ()
    return tensors


def _folds_away(value: SSAValue) -> bool:
    constant = constant_of(value)
    return constant is not None and (value.has_one_use() or constant.stored_bytes <= FREE_BYTES)


def _follows_transpose(op: Operation | None) -> bool:
    """Whether `op` is a reshape across which a later transpose merges with an earlier one."""
    if type(op) is not tosa.Reshape or producer(op.input1, tosa.Transpose) is None:
        return False
    return op.input1.has_one_use() and common_factors(op) is not None


def _leads_to_transpose(op: Operation) -> bool:
    """Whether `op` is a reshape across which an earlier transpose merges with a later one."""
    if type(op) is not tosa.Reshape:
        return False
    user = op.output.get_user_of_unique_use()
    return type(user) is tosa.Transpose and common_factors(op) is not None


def _cancels(move: Operation, perms: Shape, far_side: SSAValue, flipped_shape: Shape) -> bool:
    """Whether a move has the flipped layout on its far side, and so vanishes in a flip."""
    if type(move) is tosa.Transpose:
        return move.perms == perms
    return type_of(far_side).shape == flipped_shape


class _Link(NamedTuple):
    """A value that some ops of a group touch."""

    value: SSAValue
    source: Operation | None
    members: list[int]  # the group's ops that make or use it
    others: list[Operation]  # its other users


class _Moves(NamedTuple):
    transposes: int
    reshapes: int
    transposed_elements: int

    def is_better_than(self, other: _Moves) -> bool:
        are_fewer = (self.transposes, self.reshapes) < (other.transposes, other.reshapes)
        return are_fewer and self.transposed_elements <= other.transposed_elements


class _Shortcut(NamedTuple):
    """A move between two values of one group, as in x + transpose(x). They go by their `id`."""

    source: int
    result: int
    perms: Shape


class Group:
    """The ops of one block that are connected through values, and could change their layout."""

    def __init__(self, seed: Operation, grouped: set[int]) -> None:
        """`grouped` has the `id` of each op that no new group may take, and gains this one's."""
        self.ops: list[Operation] = []
        self._block = seed.parent
        self._grouped = grouped
        self._places: dict[int, int] = {}  # in `ops`, by `id`
        self._operands: list[Sequence[SSAValue]] = []
        self._links: dict[int, _Link] = {}  # by the value's `id`
        self._shortcuts: dict[int, _Shortcut] = {}  # by the move's `id`
        self._layouts: dict[Shape, int] = {}  # how many moves speak for each
        self._add(seed)
        for op, operands in zip(self.ops, self._operands):  # both grow as neighbours are found
            for value in (*operands, *op.results):
                if id(value) not in self._links and not _folds_away(value):
                    self._explore(value)
        for link in self._links.values():
            self._note_moves(link)

    def _add(self, op: Operation) -> int | None:
        """The op's place in the group, which takes it if it can."""
        if id(op) in self._grouped:
            return self._places.get(id(op))
        if op.parent is not self._block or not (operands := laid_out_operands(op)):
            return None
        self._grouped.add(id(op))
        place = self._places[id(op)] = len(self.ops)
        self.ops.append(op)
        self._operands.append(operands)
        return place

    def _explore(self, value: SSAValue) -> None:
        source, members, others = defining_op(value), set(), []
        if source is not None and (place := self._add(source)) is not None:
            members.add(place)
        for user in users_of(value):
            place = self._add(user)
            if place is not None and (type(user) is tosa.Concat or value in self._operands[place]):
                members.add(place)
            else:
                others.append(user)
        self._links[id(value)] = _Link(value, source, list(members), others)

    def _note_moves(self, link: _Link) -> None:
        layouts = self._layouts
        if perms := permutation_of(link.source):
            layouts[perms] = layouts.get(perms, 0) + 1
        for user in link.others:
            if perms := permutation_of(user):
                layouts[inverse_of(perms)] = layouts.get(inverse_of(perms), 0) + 1
                if (result := id(value_at(user.results, 0))) in self._links:
                    self._shortcuts[id(user)] = _Shortcut(id(link.value), result, perms)

    def best_flip(self) -> tuple[list[Operation], Shape] | None:
        """The ops to flip, and the transpose from their new layout to the present one."""
        layouts = sorted(self._layouts, key=self._layouts.__getitem__, reverse=True)
        for perms in layouts[:_LAYOUTS_TRIED]:
            if self._is_hopeless(perms):
                continue
            for nets in self._problems(perms):
                inside = cheapest_inside(len(self.ops), nets)
                if inside and self._moves(nets, inside).is_better_than(self._moves(nets, set())):
                    return [self.ops[place] for place in inside], perms
        return None

    def _is_hopeless(self, perms: Shape) -> bool:
        """The usual case: one transpose, which stays a transpose wherever it goes."""
        if len(self._layouts) > 1 or self._layouts[perms] > 1:
            return False
        inverse, links = inverse_of(perms), self._links.values()
        if any(keeps_order(type_of(link.value).dims, inverse) for link in links):
            return False
        return any(self._is_wanted_as_is(link, (tosa.Transpose,)) for link in links)

    def _problems(self, perms: Shape) -> Iterator[list[Net]]:
        """Nets, one for each link, whose cut is never less than the moves that would be left.

        A shortcut vanishes if one end is flipped and the other is not, which no net can say. So
        we try the shortcuts with their results flipped, then their sources, then as they are.
        """
        nets = {key: self._net(link, perms) for key, link in self._links.items()}
        shortcuts, inverse = self._shortcuts.values(), inverse_of(perms)
        for ends in (
            [(each.result, each.source) for each in shortcuts if each.perms == perms],
            [(each.source, each.result) for each in shortcuts if each.perms == inverse],
        ):
            if ends:
                yield _pinned(nets, ends)
        if any(net.pinned_inside for net in nets.values()):
            yield list(nets.values())

    def _net(self, link: _Link, perms: Shape) -> Net:
        """The layouts that the ops around a value want. One that absorbs a move wants neither."""
        value, source, members, others = link
        shape, inverse = type_of(value).dims, inverse_of(perms)
        is_reshape = keeps_order(shape, inverse)
        # A move merges with its own kind, and either kind can stand for a reshape.
        absorbing: tuple[type, ...] = MOVES if is_reshape else (tosa.Transpose,)
        wanted_flipped, flipped_shape = False, tuple([shape[axis] for axis in inverse])
        if source is not None and type(source) in absorbing:
            absorbing = (type(source),)
            if id(source) not in self._shortcuts:
                far_side = value_at(operands_of(source), 0)
                wanted_flipped = _cancels(source, perms, far_side, flipped_shape)
        for user in others:
            if type(user) in absorbing and id(user) not in self._shortcuts:
                far_side = value_at(user.results, 0)
                wanted_flipped |= _cancels(user, inverse, far_side, flipped_shape)
        cost = _RESHAPE_COST if is_reshape else _TRANSPOSE_COST
        return Net(members, cost, wanted_flipped, self._is_wanted_as_is(link, absorbing))

    def _is_wanted_as_is(self, link: _Link, absorbing: tuple[type, ...]) -> bool:
        value, source, _, others = link
        is_made_here = id(source) in self._places
        if not is_made_here and type(source) not in absorbing:
            return bool(others) or not _follows_transpose(source)
        for user in others:
            if type(user) not in absorbing:
                return not (is_made_here and value.has_one_use() and _leads_to_transpose(user))
        return False

    def _moves(self, nets: Sequence[Net], flipped: set[int]) -> _Moves:
        transposes = reshapes = elements = 0
        for net, link in zip(nets, self._links.values()):
            if not net.is_cut(flipped):
                continue
            if net.weight == _TRANSPOSE_COST:
                transposes += 1
                elements += abs(prod(type_of(link.value).dims))
            else:
                reshapes += 1
        return _Moves(transposes, reshapes, elements)


def _pinned(nets: dict[int, Net], ends: Sequence[tuple[int, int]]) -> list[Net]:
    """The nets, with the first of each pair of values wanted flipped and the second as it is."""
    flipped, kept = map(set, zip(*ends))
    return [
        Net(members, weight, inside or key in flipped, outside or key in kept)
        for key, (members, weight, inside, outside) in nets.items()
    ]
