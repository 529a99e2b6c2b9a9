"""Reshapes, transposes, concats and the other ops that move elements."""

from __future__ import annotations

from itertools import accumulate, pairwise
from operator import mul

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.limits import LEVEL_8K
from tosa_lite.ir.op import constant_of, ints_of, producer, splat_of
from tosa_lite.ir.types import DYNAMIC, Shape, type_of
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule


@rule
def reshape_to_its_own_shape(op: tosa.Reshape, b: Builder) -> Rewrite:
    """reshape(x, shape of x) = x"""
    tensor = type_of(op.input1)
    if tensor != op.result_type or tensor.shape is None:
        return None
    return op.input1 if tensor.shape.count(DYNAMIC) <= 1 else None  # two could trade sizes


@rule
def reshape_of_reshape(op: tosa.Reshape, b: Builder) -> Rewrite:
    """reshape(reshape(x, s), t) = reshape(x, t)"""
    inner = producer(op.input1, tosa.Reshape)
    return b.clone(op, [inner.input1, op.shape]) if inner else None


@rule
def transpose_of_transpose(op: tosa.Transpose, b: Builder) -> Rewrite:
    """transpose(transpose(x, p), q) = transpose(x, p[q])"""
    inner = producer(op.input1, tosa.Transpose)
    if inner is None:
        return None
    inner_perms = inner.perms
    return b.clone(op, [inner.input1], perms=tuple(inner_perms[axis] for axis in op.perms))


@rule
def transpose_that_moves_no_axis(op: tosa.Transpose, b: Builder) -> Rewrite:
    """transpose(x, [0, 1, ...]) = x"""
    perms = op.perms
    return op.input1 if perms == tuple(range(len(perms))) else None


def common_factors(op: tosa.Reshape) -> dict[int, int] | None:
    """The sizes into which both of a reshape's shapes split, by the product of those before them.

    None if there are none, or if they would need a higher rank.
    """
    types = type_of(op.input1), op.result_type
    if not all(t.is_static and t.size and t.element.quantization is None for t in types):
        return None
    cuts = sorted({cut for t in types for cut in accumulate(t.dims, mul, initial=1)})
    factors = {start: stop // start for start, stop in pairwise(cuts) if stop % start == 0}
    all_cuts_divide = len(factors) == len(cuts) - 1
    return factors if all_cuts_divide and 0 < len(factors) <= max(t.rank for t in types) else None


@rule
def transposes_across_a_reshape(op: tosa.Transpose, b: Builder) -> Rewrite:
    """transpose(reshape(transpose(x))) = reshape(transpose(reshape(x))), if axes split evenly"""
    reshape = producer(op.input1, tosa.Reshape)
    first = None if reshape is None else producer(reshape.input1, tosa.Transpose)
    if reshape is None or first is None:
        return None
    if not (type_of(first.input1).is_static and op.result_type.is_static):
        return None
    if not (first.output.has_one_use() and reshape.output.has_one_use()):
        return None
    if (factors := common_factors(reshape)) is None:
        return None

    def factors_by_axis(shape: Shape) -> list[list[int]]:
        ends = pairwise(accumulate(shape, mul, initial=1))
        return [[n for n in factors if start <= n < stop] for start, stop in ends]

    old, new = factors_by_axis(first.result_type.dims), factors_by_axis(reshape.result_type.dims)
    source = [n for axis in range(len(old)) for n in old[first.perms.index(axis)]]
    perms = [source.index(n) for axis in op.perms for n in new[axis]]
    moved = b.transpose(b.reshape(first.input1, [factors[n] for n in source]), perms)
    return b.reshape(moved, op.result_type.dims)


def keeps_order(shape: Shape, perms: Shape) -> bool:
    """Whether a transpose moves only axes of size 1, so that a reshape can do its work."""
    others = [axis for axis in perms if shape[axis] != 1]
    inferable = 0 if 0 in shape else 1  # how many sizes a reshape can work out
    return others == sorted(others) and shape.count(DYNAMIC) <= inferable


@rule
def transpose_as_reshape(op: tosa.Transpose, b: Builder) -> Rewrite:
    """transpose(x) = reshape(x), if it moves only axes of size 1"""
    shape, perms = type_of(op.input1).shape, op.perms
    if shape is None or not keeps_order(shape, perms):
        return None
    if type(op.output.get_user_of_unique_use()) is tosa.Transpose:
        return None  # composing the two is better
    return b.op(tosa.Reshape, op.input1, b.shape([shape[axis] for axis in perms]))


@rule
def concat_of_one(op: tosa.Concat, b: Builder) -> Rewrite:
    """concat(x) = x"""
    parts = op.input1
    return parts[0] if len(parts) == 1 else None


@rule
def concat_of_concats(op: tosa.Concat, b: Builder) -> Rewrite:
    """concat(concat(x, y), z) = concat(x, y, z), up to the 64 operands of level 8K"""
    given, parts = op.input1, list[SSAValue]()
    room, too_many, merged = LEVEL_8K.list_size - len(given), False, False
    for part in given:
        inner = producer(part, tosa.Concat)
        if inner is not None and inner.axis == op.axis:
            added = len(inner.input1) - 1
            if added <= room:
                room, merged = room - added, True
                parts += inner.input1
                continue
            too_many = True
        parts.append(part)
    if merged:
        return b.clone(op, parts)
    return Decline(f"level 8K allows {LEVEL_8K.list_size} operands") if too_many else None


@rule
def pad_by_nothing(op: tosa.Pad, b: Builder) -> Rewrite:
    """pad(x, [0, 0, ...]) = x"""
    return op.input1 if splat_of(op.padding) == 0 else None


@rule
def pad_of_pad(op: tosa.Pad, b: Builder) -> Rewrite:
    """pad(pad(x, p, v), q, v) = pad(x, p + q, v)"""
    inner = producer(op.input1, tosa.Pad)
    if inner is None or not op.input1.has_one_use():
        return None
    first, second, value = ints_of(inner.padding), ints_of(op.padding), constant_of(op.pad_const)
    if not (first and second) or DYNAMIC in first + second:
        return None
    if value is None or value != constant_of(inner.pad_const):
        return None
    return b.clone(op, [inner.input1, b.shape(list(map(sum, zip(first, second)))), op.pad_const])


@rule
def tile_once(op: tosa.Tile, b: Builder) -> Rewrite:
    """tile(x, [1, 1, ...]) = x"""
    return op.input1 if splat_of(op.multiples) == 1 else None


@rule
def reverse_of_unit_axis(op: tosa.Reverse, b: Builder) -> Rewrite:
    """reverse(x, axis of size 1) = x"""
    shape = type_of(op.input1).shape
    return op.input1 if shape is not None and shape[op.axis] == 1 else None


@rule
def reverse_of_reverse(op: tosa.Reverse, b: Builder) -> Rewrite:
    """reverse(reverse(x, axis), axis) = x"""
    inner = producer(op.input1, tosa.Reverse)
    return inner.input1 if inner is not None and inner.axis == op.axis else None


@rule
def row_gather_of_single_rows(op: tosa.RowGather, b: Builder) -> Rewrite:
    """row_gather(x, i, 1) = gather(x, i)"""
    return b.gather(op.values, op.indices) if splat_of(op.row_count) == 1 else None
