"""A node as the `tosa_lite` op that it stands for, between transposes."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

from xdsl.ir import SSAValue

from tosa_lite.dialects import lite, onnx
from tosa_lite.dialects.onnx.quantization import known_values
from tosa_lite.dialects.onnx.types import UnknownType
from tosa_lite.ir.diagnostics import about, report
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import F32, I32, I64
from tosa_lite.rewriting import Builder, Decline

_FIRST_OPSET_WITH_RANGE = 11


def to_lite(
    op: onnx.Selection, b: Builder, operands: Sequence[SSAValue] | None = None, zero_point: int = 0
) -> list[SSAValue | None]:
    """A value for each result. Indices are in ONNX's numbering, and None if unused.

    They are i32, or i64 for a dynamic batch, whose numbering takes `onnx` nodes.
    `operands` stand in for the node's own, and `zero_point` is what an empty bin gives.
    Raises `Decline` or `Invalid`.
    """
    operands = operands_of(op) if operands is None else operands
    for value in operands:
        if isinstance(value.type, UnknownType):
            raise Decline("an operand's type is unknown: state it in the model's value_info")
        if type_of(value).shape is None or type_of(value).element.kind == "opaque":
            raise Decline(f"its operands must be numbers of known rank, not {type_of(value)}")
    if isinstance(op, onnx.Pool):
        return _pool(op, b, operands[0])
    if isinstance(op, onnx.MaxRoiPool):
        return [_max_roi_pool(op, b, operands[0], operands[1], zero_point)]
    assert isinstance(op, onnx.ScatterElements)
    axis = op.axis(type_of(operands[0]).rank)
    return [b.op(lite.ScatterElements, *operands, axis=axis, reduction=op.reduction.upper())]


def is_plain(op: onnx.Pool) -> bool:
    """Whether a pool is one that NPUs have."""
    if op.axes > 2 or any(op.outputs[1:]):
        return False
    for slide, size in zip(op.window(op.input_sizes), op.input_sizes):
        if slide.dilation != 1 or max(slide.before, slide.after) >= slide.kernel:
            return False
        may_overhang = op.ceil_mode and slide.stride > 1 and not op.auto_pad.startswith("SAME")
        if may_overhang and (size == DYNAMIC or slide.travel(size) % slide.stride):
            return False
    return True


def channels_last(b: Builder, x: SSAValue) -> SSAValue:
    return b.transpose(x, (0, *range(2, type_of(x).rank), 1))


def channels_first(b: Builder, x: SSAValue) -> SSAValue:
    last = type_of(x).rank - 1
    return b.transpose(x, (0, last, *range(1, last)))


def _max_roi_pool(
    op: onnx.MaxRoiPool, b: Builder, x: SSAValue, rois: SSAValue, zero_point: int
) -> SSAValue:
    known, shape = known_values(rois), type_of(x).dims
    if known is not None and known.size and shape[0] == DYNAMIC:  # it has at least these images
        x = b.slice_axis(x, 0, 0, int(known[:, 0].max()) + 1)
    pooled = b.op(
        lite.MaxRoiPool,
        channels_last(b, x),
        b.cast(rois, F32) if known is None else b.const(known, F32),
        pooled_shape=op.pooled_shape,
        spatial_scale=op.spatial_scale,
        bin_edges="FLOAT32",
        zero_point=zero_point,
    )
    return channels_first(b, pooled)


def _pool(op: onnx.Pool, b: Builder, x: SSAValue) -> list[SSAValue | None]:
    shape = type_of(x).dims
    window, is_same = op.window(shape[2:]), op.auto_pad.startswith("SAME")
    if is_same and DYNAMIC in shape[2:]:
        raise Decline(f"auto_pad {op.auto_pad} needs static sizes: see --input-shape")
    fields: dict[str, Any] = {
        "kernel": tuple(slide.kernel for slide in window),
        "stride": tuple(slide.stride for slide in window),
        "dilation": tuple(slide.dilation for slide in window),
        "pad": tuple(pad for slide in window for pad in (slide.before, slide.after)),
        "ceil_mode": op.ceil_mode and not is_same,
    }
    results: list[SSAValue | None] = [None] * len(op.results)
    x = channels_last(b, x)
    if isinstance(op, onnx.AveragePool):
        pooled = b.op(lite.AvgPool, x, count_include_pad=op.count_include_pad, **fields)
    elif len(results) == 1 or op.results[1].first_use is None:
        pooled = b.op(lite.MaxPool, x, **fields)
    else:
        assert isinstance(op, onnx.MaxPool)
        if DYNAMIC in shape[1:] or (shape[0] == DYNAMIC and op.opset < _FIRST_OPSET_WITH_RANGE):
            raise Decline("Indices need static sizes: see --input-shape")
        if abs(prod(shape)) > I32.highest + 1:
            raise Decline("Indices need an input of at most 2^31 elements")
        pooled, places = b.build(lite.MaxPool, x, results=2, **fields).results
        results[1] = _numbered(b, channels_first(b, places), shape, op.column_major)
    results[0] = channels_first(b, pooled)
    if is_same and any(slide.span != slide.kernel for slide in window):
        message = "pads for its dilated kernel, as ONNX specifies; ONNX Runtime pads less"
        report(about(op, message, "warning"))
    return results


def _numbered(b: Builder, places: SSAValue, shape: Shape, column_major: bool) -> SSAValue:
    """Row-major places within a plane, as positions in the whole input."""
    sizes = shape[2:]
    if column_major and len(sizes) > 1:
        rest, total = places, None
        for size in reversed(sizes[1:]):
            ahead = b.intdiv(rest, size)
            coordinate = b.sub(rest, b.mul(ahead, size))
            total = coordinate if total is None else b.add(b.mul(total, size), coordinate)
            rest = ahead
        assert total is not None
        places = b.add(b.mul(total, sizes[0]), rest)
    images, channels = max(shape[0], 1), shape[1]
    if images * channels > 1:
        planes = np.arange(images * channels).reshape(images, channels, *[1] * len(sizes))
        places = b.add(places, b.const(planes * prod(sizes), I32))
    if shape[0] != DYNAMIC:
        return places
    return b.add(b.cast(places, I64), b.mul(_image_numbers(b, places), prod(shape[1:])))


def _image_numbers(b: Builder, x: SSAValue) -> SSAValue:
    """0, 1, 2... along the first axis of `x`, as i64. TOSA cannot count to a dynamic size."""

    def node(op_type: str, shape: Shape, *inputs: SSAValue) -> SSAValue:
        return onnx.build_node(b, op_type, inputs, [Tensor(shape, I64)]).results[0]

    rank, zero, one = type_of(x).rank, b.splat(0, I64, ()), b.splat(1, I64, ())
    count = node("Gather", (), node("Shape", (rank,), x), zero)
    return b.reshape(node("Range", (DYNAMIC,), zero, count, one), (DYNAMIC, *[1] * (rank - 1)))
