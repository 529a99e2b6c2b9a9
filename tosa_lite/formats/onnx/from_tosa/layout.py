"""Ops that move elements, and arithmetic on shapes."""

from __future__ import annotations

from typing import Any

import numpy as np

from tosa_lite.dialects import tosa
from tosa_lite.formats.onnx.from_tosa.kernels import END, Kernels, Value
from tosa_lite.formats.onnx.from_tosa.writers import constant_ints, sizes_of, writes
from tosa_lite.ir.op import ints_of
from tosa_lite.ir.types import DYNAMIC, type_of
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.numerics import require
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import I32, I64


@writes(tosa.Transpose)
def transpose(op: tosa.Transpose, k: Kernels, x: Value) -> Value:
    return k.transpose(x, op.perms)


@writes(tosa.Reshape)
def reshape(op: tosa.Reshape, k: Kernels, x: Value, shape: Value) -> Value:
    sizes = ints_of(op.shape)
    return k.apply("Reshape", x, extra=[shape.name]) if sizes is None else k.reshape(x, sizes)


@writes(tosa.Concat, "tosa.concat_shape")
def concat(op: Any, k: Kernels, *parts: Value) -> Value:
    return k.apply("Concat", *parts, axis=getattr(op, "axis", 0))


@writes(tosa.Tile)
def tile(op: tosa.Tile, k: Kernels, x: Value, multiples: Value) -> Value:
    require(DYNAMIC not in (ints_of(op.multiples) or ()), "has a multiple that is not known")
    return k.apply("Tile", x, extra=[multiples.name])


@writes(tosa.Reverse)
def reverse(op: tosa.Reverse, k: Kernels, x: Value) -> Value:
    return k.slice(x, {op.axis: (-1, -END)}, step=-1)


@writes(tosa.Slice)
def slice_(op: tosa.Slice, k: Kernels, x: Value, start: Value, size: Value) -> Value:
    starts, sizes = ints_of(op.start), ints_of(op.size)
    if starts is None or sizes is None:
        k.graph.require_opset(10)
        ends = k.where(k.apply("Equal", size, -1), END, k.apply("Add", start, size))
        return k.apply("Slice", x, extra=[start.name, ends.name])
    require(DYNAMIC not in starts, "has a start that is not known")
    shape = type_of(op.input1).shape or (DYNAMIC,) * len(starts)
    cuts = {
        axis: (first, END if count == DYNAMIC else first + count)
        for axis, (first, count) in enumerate(zip(starts, sizes))
        if first or count not in (DYNAMIC, shape[axis])
    }
    if x.name in k.graph.shared.transposes and all(
        isinstance(user, tosa.Convolution) for user in users_of(op.output)
    ):  # trimming for a stride should not cost two changes of layout
        source, perm = k.graph.shared.transposes[x.name]
        moved = {perm[axis]: cut for axis, cut in cuts.items()}
        return k.transpose(k.slice(Value(source, x.element), moved), perm)
    return k.slice(x, cuts)


@writes(tosa.Pad)
def pad(op: tosa.Pad, k: Kernels, x: Value, padding: Value, fill: Value) -> Value:
    pads = ints_of(op.padding)
    if pads is not None:
        require(DYNAMIC not in pads, "has a padding that is not known")
        return k.pad(x, pads, fill)
    pads_by_end = k.reshape(k.transpose(k.reshape(padding, (-1, 2)), (1, 0)), (-1,))
    return k.pad_by(x, pads_by_end.name, k.cast(fill, x.element))


def _has_one_batch(op: Any) -> bool:
    return any((type_of(value).shape or (DYNAMIC,))[0] == 1 for value in op.operands[:2])


def _rows(op: Any, k: Kernels, values: Value, indices: Value) -> Value:
    if _has_one_batch(op):
        return k.gather(values, k.reshape(indices, (-1,)), 1)
    k.graph.require_opset(12)
    places = k.along("Unsqueeze", k.cast(indices, I64), [2])
    return k.apply("GatherND", values, extra=[places.name], batch_dims=1)


@writes(tosa.Gather)
def gather(op: tosa.Gather, k: Kernels, values: Value, indices: Value) -> Value:
    return _rows(op, k, values, indices)


@writes(tosa.RowGather)
def row_gather(op: tosa.RowGather, k: Kernels, values: Value, indices: Value, _: Value) -> Value:
    (count,) = constant_ints(op.row_count, "row_count")
    firsts = k.along("Unsqueeze", k.cast(indices, I32), [2])
    rows = k.apply("Add", firsts, k.const(np.arange(count), I32))
    return _rows(op, k, values, k.apply("Reshape", rows, extra=[k.graph.ints([0, -1])]))


@writes(tosa.Scatter)
def scatter(op: tosa.Scatter, k: Kernels, values: Value, indices: Value, rows: Value) -> Value:
    """With constant indices it is a Gather, which every runtime has."""
    known, shape = k.graph.contents(indices.name), type_of(op.values_in).shape
    if _has_one_batch(op) and known is not None and shape is not None and shape[1] != DYNAMIC:
        require(within(known, 0, shape[1] - 1), f"has an index outside [0, {shape[1] - 1}]")
        sources = np.arange(shape[1])
        sources[known.ravel()] = shape[1] + np.arange(known.size)
        return k.gather(k.apply("Concat", values, rows, axis=1), sources, 1)
    k.graph.require_opset(11)
    rows = k.cast(rows, values.element)
    if _has_one_batch(op):
        places = k.reshape(k.cast(indices, I64), (-1, 1))
        table, rows = k.along("Squeeze", values, [0]), k.along("Squeeze", rows, [0])
        return k.along(
            "Unsqueeze", k.apply("ScatterND", table, extra=[places.name, rows.name]), [0]
        )
    places = k.along("Unsqueeze", k.cast(indices, I64), [2])
    places = k.apply("Expand", places, extra=[k.graph.node("Shape", rows.name)])
    return k.apply("ScatterElements", values, extra=[places.name, rows.name], axis=1)


@writes(tosa.Resize)
def resize(op: tosa.Resize, k: Kernels, x: Value, *_: Value) -> Value:
    """By Gather, an axis at a time: ONNX's Resize cannot place its samples exactly as TOSA does."""
    scale, offset = constant_ints(op.scale, "scale"), constant_ints(op.offset, "offset")
    border = constant_ints(op.border, "border")
    if op.mode == "BILINEAR" and not x.element.is_float:
        x = k.cast(x, op.result_type.element)
    for n, size in enumerate(sizes_of(op.input, 1, 2)):
        numerator, denominator = scale[2 * n : 2 * n + 2]
        count = ((size - 1) * numerator - offset[n] + border[n]) // denominator + 1
        lower, past = np.divmod(np.arange(count) * denominator + offset[n], numerator)
        near, far = np.clip(lower, 0, size - 1), np.clip(lower + 1, 0, size - 1)
        if op.mode == "NEAREST_NEIGHBOR":
            x = k.gather(x, np.where(2 * past >= numerator, far, near), n + 1)
            continue
        weights = np.stack([numerator - past, past]).reshape(2, -1, *[1] * (2 - n))
        weights = weights / numerator if x.element.is_float else weights
        terms = [
            k.apply("Mul", k.gather(x, places, n + 1), k.const(weight, x.element))
            for places, weight in zip((near, far), weights)
        ]
        x = k.apply("Add", *terms)
    return x


@writes(tosa.Dim)
def dim(op: tosa.Dim, k: Kernels, x: Value) -> Value:
    return k.slice(Value(k.graph.node("Shape", x.name), I64), {0: (op.axis, op.axis + 1)})


@writes("tosa.slice_shape")
def slice_shape(op: Any, k: Kernels, x: Value, *_: Value) -> Value:
    (start,), (size,) = (constant_ints(value, "start and size") for value in op.operands[1:])
    return k.slice(x, {0: (start, start + size)})


_SHAPE_OPERATORS = {"add": "Add", "sub": "Sub", "mul": "Mul", "div_floor": "Div", "mod": "Mod"}


@writes(*(f"tosa.{name}_shape" for name in (*_SHAPE_OPERATORS, "div_ceil", "max", "min")))
def shape_arithmetic(op: Any, k: Kernels, a: Value, b: Value) -> Value:
    name = op.name.removeprefix("tosa.").removesuffix("_shape")
    if name == "div_ceil":
        return k.apply("Div", k.apply("Add", a, k.apply("Sub", b, 1)), b)
    if name in ("max", "min"):
        return k.extreme(name.title(), a, b)
    return k.apply(_SHAPE_OPERATORS[name], a, b)


@writes("tosa.exp2_shape")
def exp2_shape(op: Any, k: Kernels, x: Value) -> Value:
    return k.power_of_two(x)


@writes("tosa.log2_ceil_shape", "tosa.log2_floor_shape")
def log2_shape(op: Any, k: Kernels, x: Value) -> Value:
    """Counts the powers of two that lie below."""
    steps = np.arange(62)
    bounds = np.int64(1) << steps if "ceil" in op.name else (np.int64(2) << steps) - 1
    is_above = k.apply("Greater", k.reshape(x, (-1, 1)), k.const(bounds, I64))
    return k.along("ReduceSum", k.cast(is_above, I64), [1], keepdims=0)


@writes("tosa.assert_equal_shape")
def assert_equal_shape(op: Any, k: Kernels, *_: Value) -> list[Value]:
    """A program that breaks it has no meaning, so there is nothing to keep."""
    return []
