"""Moves transposes through the ops that do not care for layout, so that they cancel.

Pushing one transpose at a time goes wrong at forks: past a residual connection it doubles before
it can vanish. So connected ops are decided together, in `layout_groups`. Some are flipped to the
other layout only if that leaves fewer transposes, which also move no more elements, or else fewer
of the reshapes that stand for a transpose of unit axes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import Op, defining_op, ints_of
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.ir.xdsl_internals import detach, insert, operands_of, ops_of, users_of, value_at
from tosa_lite.passes.canonicalize.layout_groups import (
    MOVES,
    ON_ONE_AXIS,
    Group,
    inverse_of,
    is_movable,
    laid_out_operands,
    permutation_of,
)
from tosa_lite.rewriting import Builder, statistics
from tosa_lite.rewriting.driver import Driver

CANCEL_TRANSPOSES = "cancel_transposes"  # no rule, but it is chosen and counted by name as they are

_MAX_ROUNDS = 16  # each one removes transposes, and two are nearly always enough
# In a huge group each round costs as much as the first. So once the rounds have looked at this many
# ops more than the program has, they go on only while each removes a good share of the transposes.
_SPARE_VISITS = 1024
_GOOD_SHARE = 1 / 5


def cancel_transposes(ops: Sequence[Operation], driver: Driver) -> None:
    """`ops` are those that `driver` has just looked at.

    It merges the transposes that come to meet, which may free others to move.
    """
    seeds, visits_left = list(_beside_moves(ops)), len(ops) + _SPARE_VISITS
    transposes = [op for op in ops if type(op) is tosa.Transpose] if seeds else []
    for _ in range(_MAX_ROUNDS):
        grouped: set[int] = set()
        before = _count_attached(transposes)
        changed = _flip_groups(seeds, grouped, driver)
        if not changed:
            break
        seeds = [*changed, *_beside_moves(changed)]
        transposes += [op for op in changed if type(op) is tosa.Transpose]
        visits_left -= len(grouped)
        if visits_left <= 0 and before - _count_attached(transposes) < _GOOD_SHARE * before:
            break


def _count_attached(ops: Iterable[Operation]) -> int:
    return len({id(op) for op in ops if op.parent is not None})


def _beside_moves(ops: Iterable[Operation]) -> Iterator[Operation]:
    for op in ops:
        if type(op) in MOVES and op.parent is not None and permutation_of(op) is not None:
            if (source := defining_op(value_at(operands_of(op), 0))) is not None:
                yield source
            yield from users_of(value_at(op.results, 0))


def _flip_groups(seeds: Sequence[Operation], grouped: set[int], driver: Driver) -> list[Operation]:
    """One round, in which each op is in one group at most. Returns the ops around its changes."""
    places: dict[int, int] = {}  # of ops in their blocks by `id`, as each block is first changed
    changed: list[Operation] = []
    for seed in seeds:
        if id(seed) in grouped or seed.parent is None or not is_movable(type(seed)):
            continue
        if (best := Group(seed, grouped).best_flip()) is None:
            continue
        ops, perms = best
        if id(seed) not in places:
            places.update(zip(map(id, ops_of(seed.parent)), count()))
        statistics.count(CANCEL_TRANSPOSES)
        first_change = len(driver.changed)
        _flip(sorted(ops, key=lambda op: places[id(op)]), perms, driver)
        changed += _tidy(driver)  # now, or the next group would count stale transposes
        new_ops = [op for op in driver.changed[first_change:] if id(op) not in places]
        grouped.update(map(id, new_ops))  # they have no place, and wait a round
    return [op for op in changed if op.parent is not None]


def _tidy(driver: Driver) -> list[Operation]:
    """Returns the ops that the driver looked at."""
    visited = driver.drain()
    for op in visited:
        if type(op) is tosa.Transpose and op.parent is not None:
            _merge_twins(op, driver)
    return visited + driver.drain()


def _merge_twins(op: tosa.Transpose, driver: Driver) -> None:
    """A flip counts on one move for a value, but may have made one that was there already."""
    block, source = op.parent, defining_op(op.input1)
    for twin in users_of(op.input1):
        if type(twin) is not tosa.Transpose or twin is op or block is None:
            continue
        is_same = twin.perms == op.perms and twin.result_type == op.result_type
        if is_same and twin.parent is block and twin.attributes == op.attributes:
            detach(op)  # to where it comes before the twin's users too
            if source is not None and source.parent is block:
                insert(block, op, before=source.next_op)
            else:
                insert(block, op, before=block.first_op)
            driver.replace(twin, [], [op.output])


def _flip(ops: Sequence[Operation], perms: Shape, driver: Driver) -> None:
    """f(x) = transpose(f(transpose(x, inverse)), perms), for each op in program order."""
    inverse = inverse_of(perms)
    flipped: dict[SSAValue, SSAValue] = {}

    def permuted(sizes: Sequence[int]) -> list[int]:
        step = len(sizes) // len(perms)  # a padding has two sizes for each axis
        return [size for axis in inverse for size in sizes[axis * step : (axis + 1) * step]]

    for op in ops:
        assert isinstance(op, Op)
        b, laid_out = Builder(op.location), len(laid_out_operands(op))
        operands = list(operands_of(op))
        for index, value in enumerate(operands):
            if index < laid_out:
                if value not in flipped:
                    flipped[value] = b.transpose(value, inverse)
                operands[index] = flipped[value]
            elif not type_of(value).is_tensor:
                operands[index] = b.shape(permuted(ints_of(value) or ()))
        axis = {"axis": perms[op.axis]} if isinstance(op, ON_ONE_AXIS) else {}
        result = b.clone(op, operands, **axis)
        b.retype(result, Tensor(tuple(permuted(op.result_type.dims)), op.result_type.element))
        restored = b.transpose(result, perms)
        flipped[restored] = result
        driver.replace(op, b.ops, [restored])
