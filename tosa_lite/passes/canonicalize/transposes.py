"""Moves transposes through the ops that do not care for layout, so that they cancel.

Pushing one transpose at a time goes wrong at forks: past a residual connection it doubles before
it can vanish. So connected ops are taken together. Each either keeps its layout or is flipped to
the other, a value that is wanted in both costs a transpose, and the best choice is a minimum cut.
It is made only if it leaves fewer transposes, which also move no more elements, or else fewer of
the reshapes that stand for a transpose of unit axes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import prod

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import Op, constant_of, defining_op, ints_of, producer
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.ir.xdsl_internals import operands_of, users_of, walk
from tosa_lite.passes.canonicalize.folding import FREE_BYTES
from tosa_lite.passes.canonicalize.layout import common_factors, keeps_order
from tosa_lite.passes.canonicalize.min_cut import Net, cheapest_inside
from tosa_lite.rewriting import Builder, statistics
from tosa_lite.rewriting.driver import Driver

CANCEL_TRANSPOSES = "cancel_transposes"  # no rule, but it is chosen and counted by name as they are

_TRANSPOSE_COST, _RESHAPE_COST = 4, 1
_MAX_ROUNDS = 16  # each one removes transposes, and two are nearly always enough
_LAYOUTS_TRIED = 3  # for each group of ops: those of its most common transposes

_PER_AXIS_OPERANDS = (tosa.Slice, tosa.Pad, tosa.Tile)
_MOVE_AXES = (tosa.Transpose, tosa.Reshape)
_ONE_AXIS = (tosa.Reduce, tosa.Reverse, tosa.Concat)


def cancel_transposes(module: ModuleOp, driver: Driver) -> None:
    """`driver` merges the transposes that come to meet, which may free others to move."""
    seeds = [op for each in walk(module) if type(each) in _MOVE_AXES for op in _neighbours(each)]
    for _ in range(_MAX_ROUNDS):
        order: dict[Operation, int] = {}
        grouped: set[int] = set()
        changed: list[Operation] = []
        for seed in seeds:
            if seed.parent is None or id(seed) in grouped or not _laid_out(seed):
                continue
            group = _Group(seed, grouped)
            for perms in group.common_permutations():
                if flipped := group.best_to_flip(perms):
                    order = order or {op: index for index, op in enumerate(walk(module))}
                    statistics.count(CANCEL_TRANSPOSES)
                    _flip(sorted(flipped, key=order.__getitem__), perms, driver)
                    visited = driver.drain()  # now, or the next group would count stale transposes
                    grouped.update(id(op) for op in visited if op not in order)  # new ops wait
                    changed += visited
                    break
        changed = [op for op in changed if op.parent is not None]
        seeds = [op for each in changed for op in (each, *_neighbours(each))]


def _permutation(op: Operation | None) -> Shape | None:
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


def _neighbours(op: Operation) -> list[Operation]:
    if _permutation(op) is None:
        return []
    return [*filter(None, [defining_op(op.operands[0])]), *users_of(op.results[0])]


@cache
def _is_movable(kind: type[Operation]) -> bool:
    return issubclass(kind, (tosa.Elementwise, tosa.Rescale, *_PER_AXIS_OPERANDS, *_ONE_AXIS))


def _laid_out(op: Operation) -> Sequence[SSAValue]:
    """The operands that share the result's layout, or none if the op cannot change its layout."""
    if not _is_movable(type(op)):
        return ()
    operands = tuple(operands_of(op))
    tensors = operands if type(op) is tosa.Concat else operands[: getattr(op, "ARITY", 1)]
    for value in (*tensors, *op.results):
        shape, element, encoding = type_of(value)
        quantization = element.quantization
        if not shape or encoding or (quantization and quantization.axis is not None):
            return ()
        if element.kind == "opaque":
            return ()
    if type(op) in _PER_AXIS_OPERANDS:
        if any(constant_of(v) is None for v in operands if not type_of(v).is_tensor):
            return ()
    elif type(op) is tosa.Rescale and op.per_channel:
        return ()
    return tensors


def _inverse(perms: Shape) -> Shape:
    return tuple(sorted(range(len(perms)), key=perms.__getitem__))


def _folds_away(value: SSAValue) -> bool:
    constant = constant_of(value)
    return constant is not None and (constant.stored_bytes <= FREE_BYTES or value.has_one_use())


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


class _Group:
    """The ops of one block that are connected through values, and could change their layout."""

    def __init__(self, seed: Operation, grouped: set[int]) -> None:
        self.ops: list[Operation] = []
        self._block: Block | None = seed.parent
        self._index: dict[int, int] = {}
        self._operands: list[Sequence[SSAValue]] = []
        # For each value: the group's ops that touch it, and the other ops that use it.
        self._values: dict[int, tuple[SSAValue, set[int], list[Operation]]] = {}
        self._grouped = grouped
        self._add(seed)
        for op, operands in zip(self.ops, self._operands):  # both grow as neighbours are found
            for value in (*operands, *op.results):
                if id(value) not in self._values and not _folds_away(value):
                    self._explore(value)

    def _add(self, op: Operation | None) -> int | None:
        if op is None or op.parent is not self._block:
            return None
        if id(op) not in self._grouped and (operands := _laid_out(op)):
            self._grouped.add(id(op))
            self._index[id(op)] = len(self.ops)
            self.ops.append(op)
            self._operands.append(operands)
        return self._index.get(id(op))

    def _explore(self, value: SSAValue) -> None:
        members, others = {self._add(defining_op(value))}, []
        for user in users_of(value):
            index = self._add(user)
            if index is not None and any(value is operand for operand in self._operands[index]):
                members.add(index)
            else:
                others.append(user)
        self._values[id(value)] = value, {m for m in members if m is not None}, others

    def common_permutations(self) -> list[Shape]:
        """Each is the transpose from the flipped layout to the present one."""
        counts: Counter[Shape] = Counter()
        for value, _, others in self._values.values():
            found = [_permutation(defining_op(value))]
            found += [perms and _inverse(perms) for perms in map(_permutation, others)]
            counts.update(filter(None, found))
        return [perms for perms, _ in counts.most_common(_LAYOUTS_TRIED)]

    def _net(self, value: SSAValue, perms: Shape, inverse: Shape) -> Net:
        """The layouts that the ops around a value want. One that absorbs a move wants neither."""
        _, members, others = self._values[id(value)]
        source, shape = defining_op(value), type_of(value).dims
        flipped_shape = tuple(shape[axis] for axis in inverse)
        is_reshape = keeps_order(shape, inverse)
        # A move merges with its own kind, and either kind can stand for a reshape.
        kinds: tuple[type, ...] = _MOVE_AXES if is_reshape else (tosa.Transpose,)
        kinds = (type(source),) if type(source) in kinds else kinds

        def cancels(op: Operation | None, by: Shape, far_side: Sequence[SSAValue]) -> bool:
            if type(op) not in kinds:
                return False
            if type(op) is tosa.Transpose:
                return op.perms == by
            return type_of(far_side[0]).shape == flipped_shape

        wanted_flipped = any(cancels(user, inverse, user.results) for user in others) or (
            source is not None and cancels(source, perms, operands_of(source))
        )
        if id(source) in self._index and value.has_one_use():
            wanted_as_is = any(
                type(op) not in kinds and not _leads_to_transpose(op) for op in others
            )
        elif id(source) in self._index or type(source) in kinds:
            wanted_as_is = any(type(op) not in kinds for op in others)
        else:
            wanted_as_is = bool(others) or not _follows_transpose(source)
        cost = _RESHAPE_COST if is_reshape else _TRANSPOSE_COST
        return Net(list(members), cost, wanted_flipped, wanted_as_is)

    def best_to_flip(self, perms: Shape) -> list[Operation]:
        values, inverse = [value for value, _, _ in self._values.values()], _inverse(perms)
        nets = [self._net(value, perms, inverse) for value in values]
        pinned_inside = sum(net.pinned_inside for net in nets)
        one_cost = len({net.weight for net in nets}) == 1
        if pinned_inside == 1 and one_cost and any(net.pinned_outside for net in nets):
            return []  # wherever the one move goes, it stays what it is

        def moves(flipped: set[int]) -> tuple[int, int, int]:
            """How many transposes, how many reshapes, and the elements in those transposes."""
            cut = [(net.weight, value) for net, value in zip(nets, values) if net.is_cut(flipped)]
            sizes = [abs(prod(type_of(v).dims)) for weight, v in cut if weight == _TRANSPOSE_COST]
            return len(sizes), len(cut) - len(sizes), sum(sizes)

        inside = cheapest_inside(len(self.ops), nets)
        before, after = moves(set()), moves(inside)
        is_better = after[:2] < before[:2] and after[2] <= before[2]
        return [self.ops[index] for index in inside] if is_better else []


def _flip(ops: Sequence[Operation], perms: Shape, driver: Driver) -> None:
    """f(x) = transpose(f(transpose(x, inverse)), perms), for each op in program order."""
    inverse = _inverse(perms)
    flipped: dict[SSAValue, SSAValue] = {}

    def permuted(sizes: Sequence[int]) -> list[int]:
        step = len(sizes) // len(perms)
        return [size for axis in inverse for size in sizes[axis * step : (axis + 1) * step]]

    for op in ops:
        assert isinstance(op, Op)
        b, count = Builder(op.location), len(_laid_out(op))
        operands = list(operands_of(op))
        for index, value in enumerate(operands):
            if index < count:
                if value not in flipped:
                    flipped[value] = b.transpose(value, inverse)
                operands[index] = flipped[value]
            elif not type_of(value).is_tensor:
                operands[index] = b.shape(permuted(ints_of(value) or ()))
        axis = {"axis": perms[op.axis]} if isinstance(op, _ONE_AXIS) else {}
        result = b.clone(op, operands, **axis)
        b.retype(result, Tensor(tuple(permuted(op.result_type.dims)), op.result_type.element))
        restored = b.transpose(result, perms)
        flipped[restored] = result
        driver.replace(op, b.ops, [restored])
