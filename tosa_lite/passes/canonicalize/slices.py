"""Slices take from where the elements first are."""

from __future__ import annotations

from operator import add
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import ints_of, producer, splat_of
from tosa_lite.ir.types import DYNAMIC, Shape, type_of
from tosa_lite.passes.canonicalize.elementwise import filled
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule

_MAX_PARTS_SEARCHED = 256  # or taking a wide concat apart again would take quadratic time


class _Box(NamedTuple):
    start: Shape
    size: Shape  # -1 only on a dynamic axis


def _box(op: tosa.Slice) -> _Box | None:
    """None unless it is constant."""
    start, size, shape = ints_of(op.start), ints_of(op.size), type_of(op.input1).shape
    if start is None or size is None or shape is None or DYNAMIC in start:
        return None
    if DYNAMIC in size:
        size = tuple(
            extent - at if count == DYNAMIC and extent != DYNAMIC else count
            for at, count, extent in zip(start, size, shape)
        )
    return _Box(start, size)


@rule
def slice_of_everything(op: tosa.Slice, b: Builder) -> Rewrite:
    """slice(x, 0, shape of x) = x"""
    tensor = type_of(op.input1)
    if tensor != op.result_type:
        return None
    if tensor.is_static:
        return op.input1
    box = _box(op)
    takes_all = box is not None and not any(box.start) and box.size == tensor.shape
    return op.input1 if takes_all else None


@rule
def slice_of_known_size(op: tosa.Slice, b: Builder) -> Rewrite:
    """slice(x, start, -1) = slice(x, start, size), where the result's type gives the size"""
    size, known = ints_of(op.size), op.result_type.shape
    if size is None or known is None or DYNAMIC not in size:
        return None
    exact = tuple(map(max, size, known))
    return None if exact == size else b.clone(op, [op.input1, op.start, b.shape(exact)])


@rule
def slice_of_slice(op: tosa.Slice, b: Builder) -> Rewrite:
    """slice(slice(x, s, n), t, m) = slice(x, s + t, m)"""
    inner = producer(op.input1, tosa.Slice)
    if inner is None or (outer_box := _box(op)) is None or (inner_box := _box(inner)) is None:
        return None
    for outer_count, inner_count in zip(outer_box.size, inner_box.size):
        if outer_count == DYNAMIC and inner_count != DYNAMIC:  # "to the end" would mean another end
            return None
    start = list(map(add, inner_box.start, outer_box.start))
    return b.clone(op, [inner.input1, b.shape(start), b.shape(outer_box.size)])


@rule
def slice_of_concat(op: tosa.Slice, b: Builder) -> Rewrite:
    """slice(concat(x, y, z)) = slice(y), or slice(concat(y, z)): only the parts that it reads"""
    concat = producer(op.input1, tosa.Concat)
    if concat is None or (box := _box(op)) is None or box.size[concat.axis] == DYNAMIC:
        return None
    if len(concat.input1) > _MAX_PARTS_SEARCHED:
        return Decline(f"its operand joins more than {_MAX_PARTS_SEARCHED} tensors")
    axis, start, size = concat.axis, list(box.start), box.size
    first, end, offset, read = start[axis], start[axis] + size[axis], 0, []
    for part in concat.input1:
        shape = type_of(part).shape
        if offset >= end:
            break
        if shape is None or shape[axis] == DYNAMIC:
            return None
        if offset + shape[axis] > first:
            read.append(part)
        else:
            start[axis] -= shape[axis]
        offset += shape[axis]
    leaves_a_smaller_concat = 1 < len(read) < len(concat.input1) and op.input1.has_one_use()
    if len(read) == 1 or leaves_a_smaller_concat:
        return b.slice(b.concat(read, axis), start, size)
    return None


@rule
def slice_of_pad(op: tosa.Slice, b: Builder) -> Rewrite:
    """slice(pad(x)) = pad(slice(x)), with only the padding that the slice keeps"""
    pad = producer(op.input1, tosa.Pad)
    if pad is None or (box := _box(op)) is None:
        return None
    padding, shape = ints_of(pad.padding), type_of(pad.input1).shape
    if padding is None or shape is None or DYNAMIC in padding:
        return None
    start, size, kept = [], [], list[int]()
    for at, count, extent, before, after in zip(*box, shape, padding[::2], padding[1::2]):
        if extent == DYNAMIC:
            if (at, count) != (0, DYNAMIC):
                return None
        else:
            after = max(at + count - before - extent, 0)  # the padding that the slice keeps
            before, at = max(before - at, 0), max(at - before, 0)
            count -= before + after
            if count <= 0:  # it reads nothing but padding
                value = splat_of(pad.pad_const)
                return None if value is None else filled(op, value, b)
        start.append(at)
        size.append(count)
        kept.extend((before, after))
    if not any(kept):
        return b.slice(pad.input1, start, size)
    if not op.input1.has_one_use():
        return None
    return b.clone(pad, [b.slice(pad.input1, start, size), b.shape(kept), pad.pad_const])
