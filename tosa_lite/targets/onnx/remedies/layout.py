"""Moves, by other moves."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import prod

from tosa_lite.dialects import tosa
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.lowering.operands import Value, array, dims, element, ints, rank
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I64
from tosa_lite.numerics.shapes import with_size
from tosa_lite.operators.indexed.gather import Gather
from tosa_lite.operators.split import Split
from tosa_lite.operators.strided_slice import StridedSlice
from tosa_lite.rewriting import Rewrite

_MAX_PARTS = 8


def picked(b: SpellingBuilder, x: Value, axis: int, positions: Sequence[int] | Array) -> Value:
    if np.array_equal(positions, np.arange(dims(x)[axis])):
        return x
    return b.op(Gather, x, b.tensor(np.asarray(positions), I64), axis=axis)


@spelling
def tile_by_expand(op: tosa.Tile, b: SpellingBuilder, x: Value, multiples: Value) -> Rewrite:
    """tile(x) = Expand(x), with a new axis before each one that is longer than 1 and repeats"""
    b.need_opset(8)
    narrow, wide = [], []
    for size, count in zip(dims(x), ints(multiples, "multiples")):
        narrow += [1, size] if size > 1 and count > 1 else [size]
        wide += [count, size] if size > 1 and count > 1 else [size * count]
    result = Tensor(tuple(wide), element(x))
    expanded = b.node("Expand", b.reshape(x, narrow), b.ints(wide), result=result)
    return b.reshape(expanded, op.result_type.dims)


@spelling
def tile_by_concat(op: tosa.Tile, b: SpellingBuilder, x: Value, multiples: Value) -> Rewrite:
    """tile(x) = concat(x, x, ...), doubling it while that is not too much"""
    for axis, count in enumerate(ints(multiples, "multiples")):
        parts = []
        while count > _MAX_PARTS:
            parts += [x] * (count % 2)
            x, count = b.concat([x, x], axis), count // 2
        x = b.concat([*parts, *[x] * count], axis)
    return x


@spelling
def tile_by_gather(op: tosa.Tile, b: SpellingBuilder, x: Value, _: Value) -> Rewrite:
    """tile(x) = a gather along each axis"""
    for axis, size in enumerate(op.result_type.dims):
        x = picked(b, x, axis, np.arange(size) % dims(x)[axis])
    return x


@spelling
def pad_by_concat(op: tosa.Pad, b: SpellingBuilder, x: Value, pads: Value, fill: Value) -> Rewrite:
    """pad(x) = concat(constant, x, constant) along each axis"""
    amounts, number = ints(pads, "padding"), array(fill, "pad_const").item()
    for axis, widths in enumerate(zip(amounts[::2], amounts[1::2])):
        before, after = (
            [b.splat(number, element(x), with_size(dims(x), axis, width))] if width else []
            for width in widths
        )
        x = b.concat([*before, x, *after], axis)
    return x


@spelling
def concat_by_pads(op: tosa.Concat, b: SpellingBuilder, *parts: Value) -> Rewrite:
    """concat(x, y) = pad(x) + pad(y). Adding -0 changes nothing"""
    total, start, padded = op.result_type.dims[op.axis], 0, []
    zero = -0.0 if element(parts[0]).is_float else 0
    for part in parts:
        size = dims(part)[op.axis]
        padded.append(b.pad_axis(part, op.axis, start, total - start - size, zero))
        start += size
    return reduce(b.add, padded)


@spelling
def slice_by_split(
    op: tosa.Slice, b: SpellingBuilder, x: Value, starts: Value, _: Value
) -> Rewrite:
    """slice(x) = the middle part of a split, along each axis"""
    for axis, (start, size) in enumerate(zip(ints(starts, "start"), op.result_type.dims)):
        sizes = tuple(filter(None, (start, size, dims(x)[axis] - start - size)))
        if len(sizes) > 1:
            parts = b.build(Split, x, results=len(sizes), axis=axis, sizes=sizes).results
            x = parts[1 if start else 0]
    return x


@spelling
def slice_by_gather(
    op: tosa.Slice, b: SpellingBuilder, x: Value, starts: Value, _: Value
) -> Rewrite:
    """slice(x) = a gather along each axis"""
    for axis, (start, size) in enumerate(zip(ints(starts, "start"), op.result_type.dims)):
        x = picked(b, x, axis, range(start, start + size))
    return x


@spelling
def steps_by_gather(op: StridedSlice, b: SpellingBuilder, x: Value) -> Rewrite:
    """strided_slice(x) = a gather along each axis"""
    for axis, span in enumerate(op.spans):
        x = picked(b, x, axis, span)
    return x


@spelling
def reverse_by_gather(op: tosa.Reverse, b: SpellingBuilder, x: Value) -> Rewrite:
    """reverse(x) = a gather"""
    return picked(b, x, op.axis, range(dims(x)[op.axis])[::-1])


@spelling
def reshape_to_a_matrix(op: tosa.Reshape, b: SpellingBuilder, x: Value, _: Value) -> Rewrite:
    """reshape(x) = Flatten(x), where that gives the shape"""
    flat = {(prod(dims(x)[:n]), prod(dims(x)[n:])): n for n in range(rank(x) + 1)}
    axis = next((n for shape, n in flat.items() if shape == op.result_type.dims), None)
    b.need_opset(1 if element(x).is_float else 9)
    return None if axis is None else b.node("Flatten", x, axis=axis)


@spelling
def reshape_by_unit_axes(op: tosa.Reshape, b: SpellingBuilder, x: Value, _: Value) -> Rewrite:
    """reshape(x) = Unsqueeze(x) or Squeeze(x), where the shapes differ only by axes of size 1"""
    shorter, longer = sorted((dims(x), op.result_type.dims), key=len)
    remaining, units = list(shorter), []
    for axis, size in enumerate(longer):
        if remaining[:1] == [size]:
            remaining.pop(0)
        else:
            units.append(axis)
    if remaining or not units:
        return None
    return b.over_axes("Squeeze" if rank(x) == len(longer) else "Unsqueeze", x, units)


@spelling
def transpose_by_gather(op: tosa.Transpose, b: SpellingBuilder, x: Value) -> Rewrite:
    """transpose(x) = a gather from the flat tensor, which is none if the order stays"""
    b.budget.constant("the places to transpose", type_of(x).size)
    places = np.arange(type_of(x).size).reshape(dims(x)).transpose(op.perms).ravel()
    return b.reshape(picked(b, b.reshape(x, (-1,)), 0, places), op.result_type.dims)
