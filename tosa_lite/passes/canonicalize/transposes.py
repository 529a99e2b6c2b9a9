"""Moves transposes through the ops that do not care for layout, so that they cancel.

Pushing one transpose at a time goes wrong at forks: past a residual connection it doubles before
it can vanish. So connected ops are taken together. Each either keeps its layout or is flipped to
the other, a value that is wanted in both costs a transpose, and the best choice is a minimum cut.
It is made only if it leaves fewer transposes, which also move no more elements.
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
from tosa_lite.passes.canonicalize.layout import keeps_order
from tosa_lite.passes.canonicalize.min_cut import Net, cheapest_inside
from tosa_lite.rewriting import Builder
from tosa_lite.rewriting.driver import Driver

_TRANSPOSE_COST, _RESHAPE_COST = 4, 1
_MAX_ROUNDS = 16  # each one removes transposes, and two are nearly always enough
_LAYOUTS_TRIED = 3  # for each group of ops: those of its most common transposes

_PER_AXIS_OPERANDS = (tosa.Slice, tosa.Pad, tosa.Tile)
_ONE_AXIS = (tosa.Reduce, tosa.Reverse, tosa.Concat)


def cancel_transposes(module: ModuleOp, driver: Driver) -> None:
    """`driver` merges the transposes that come to meet, which may free others to move."""
    transposes = [op for op in walk(module) if type(op) is tosa.Transpose]
    seeds = [op for each in transposes for op in _neighbours(each)]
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
                    _flip(sorted(flipped, key=order.__getitem__), perms, driver)
                    visited = driver.drain()  # now, or the next group would count stale transposes
                    grouped.update(id(op) for op in visited if op not in order)  # new ops wait
                    changed += visited
                    break
        changed = [op for op in changed if op.parent is not None]
        seeds = [op for each in changed for op in (each, *_neighbours(each))]


def _neighbours(op: Operation) -> list[Operation]:
    if type(op) is not tosa.Transpose:
        return []
    return [*filter(None, [defining_op(op.input1)]), *users_of(op.output)]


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
            if (source := producer(value, tosa.Transpose)) is not None:
                counts[source.perms] += 1
            counts.update(_inverse(user.perms) for user in others if type(user) is tosa.Transpose)
        return [perms for perms, _ in counts.most_common(_LAYOUTS_TRIED)]

    def best_to_flip(self, perms: Shape) -> list[Operation]:
        inverse, nets, sizes = _inverse(perms), [], []
        for value, members, others in self._values.values():
            source, shape = producer(value, tosa.Transpose), type_of(value).dims
            transposes = [user.perms for user in others if type(user) is tosa.Transpose]
            # Any other transpose absorbs a new one for free, so it pins nothing.
            wanted_flipped = inverse in transposes or (source is not None and source.perms == perms)
            made_outside = source is None and id(defining_op(value)) not in self._index
            wanted_as_is = made_outside or len(transposes) < len(others)
            cost = _RESHAPE_COST if keeps_order(shape, inverse) else _TRANSPOSE_COST
            nets.append(Net(list(members), cost, wanted_flipped, wanted_as_is))
            sizes.append(abs(prod(shape)) if cost == _TRANSPOSE_COST else None)
        pinned_inside = sum(net.pinned_inside for net in nets)
        if pinned_inside == 1 and None not in sizes and any(net.pinned_outside for net in nets):
            return []  # wherever the one transpose goes, it stays a transpose
        inside = cheapest_inside(len(self.ops), nets)
        before, after = (
            [size for net, size in zip(nets, sizes) if size is not None and net.is_cut(flipped)]
            for flipped in (set(), inside)
        )
        is_better = len(after) < len(before) and sum(after) <= sum(before)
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
