"""MaxPool's Indices, which ONNX counts through the whole input."""

from __future__ import annotations

from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, type_of
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I32, I64
from tosa_lite.rewriting import Builder

FIRST_OPSET_WITH_RANGE = 11


def numbered(b: Builder, places: SSAValue, shape: Shape, column_major: bool) -> SSAValue:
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
