"""The limits that a level sets on ranks, sizes, windows, lists and nesting."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from xdsl.ir import Operation

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.limits import Level
from tosa_lite.ir.nesting import enclosing
from tosa_lite.ir.op import ints_of
from tosa_lite.ir.types import Tensor, type_of

Measure = tuple[str, Sequence[int] | None, int]  # what it is, its values, and their limit


def tensor_beyond(tensor: Tensor, level: Level) -> str | None:
    """For a ranked type. Continues "... is tensor<...>, "."""
    if tensor.rank > level.rank:
        return f"whose rank is above level {level.name}'s {level.rank}"
    size = tensor.byte_size if tensor.is_static else max(tensor.dims)
    if size >= 1 << level.log2_size:
        return f"whose size is not below level {level.name}'s 2^{level.log2_size} bytes"
    return None


def exceeded_limits(op: tosa.TosaOp, level: Level) -> Iterator[str]:
    for what, values, limit in _measures(op, level):
        if values and max(values) > limit:
            yield f"has {what} of {max(values)}, above level {level.name}'s {limit}"


def _measures(op: tosa.TosaOp, level: Level) -> Iterator[Measure]:
    if isinstance(op, tosa.MaxPool2d | tosa.AvgPool2d):
        yield from _window(op.kernel, op.stride, op.pad, level)
    elif isinstance(op, tosa.MaxPool2dAdaptive | tosa.AvgPool2dAdaptive):
        yield from _window(ints_of(op.kernel), ints_of(op.stride), ints_of(op.pad), level)
    elif isinstance(op, tosa.SlidingConvolution):
        window = op.window(type_of(op.weight).shape or ())
        yield from _window([s.kernel * s.dilation for s in window], op.stride, op.pad, level)
    elif isinstance(op, tosa.TransposeConv2d):
        yield from _window((type_of(op.weight).shape or ())[1:3], op.stride, op.out_pad, level)
    elif isinstance(op, tosa.Fft2d | tosa.Rfft2d):
        yield "a height or width", (type_of(op.input_real).shape or ())[1:], level.kernel
    elif isinstance(op, tosa.Resize):
        scale = ints_of(op.scale) or ()
        yield "a scale", [n // d for n, d in zip(scale[::2], scale[1::2])], level.scale
    elif isinstance(op, tosa.Concat | tosa.ConcatShape | tosa.Custom | tosa.ControlFlow):
        inputs = op.input_list if isinstance(op, tosa.ControlFlow) else op.operands
        yield "a list", [len(inputs), len(op.results)], level.list_size
    if isinstance(op, tosa.ControlFlow):
        yield "a nesting depth", [_depth(op)], level.nesting
    elif isinstance(
        op, tosa.ShapeArithmetic | tosa.ConcatShape | tosa.SliceShape | tosa.AssertEqualShape
    ):
        types = map(type_of, (*op.operands, *op.results))
        yield "a shape length", [t.dims[0] for t in types if not t.is_tensor], level.shape_length


def _window(
    kernel: Sequence[int] | None,
    stride: Sequence[int] | None,
    pad: Sequence[int] | None,
    level: Level,
) -> Iterator[Measure]:
    yield "a kernel extent", kernel, level.kernel
    yield "a stride", stride, level.stride
    yield "a pad", pad, level.kernel


def _depth(op: Operation | None) -> int:
    depth = 0
    while op is not None:
        depth, op = depth + 1, enclosing(op, tosa.ControlFlow)
    return depth
