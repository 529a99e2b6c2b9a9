"""MatMulInteger and ConvInteger, also with zero points that TOSA's products cannot take.

Those take one constant for each operand. Any other zero point is taken out of the sum:
(x - a) * (y - b) = x * y - b * (x * 1) - a * (1 * y - b * (1 * 1)), where * is the whole product.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Unpack

from tosa_lite.dialects import tosa
from tosa_lite.dialects.onnx.windows import WindowAttributes
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, dims, element, need, rank
from tosa_lite.numerics.elements import I8, I32, U8
from tosa_lite.numerics.shapes import with_size
from tosa_lite.operators.convolution.conv import convolved
from tosa_lite.operators.matmul import matrix_product

_UNSIGNED_MIDDLE = 128


class Factor(NamedTuple):
    """i8 values, less a constant `offset` or less the i32 zero points `varying`."""

    values: Value
    offset: int = 0
    varying: Value | None = None


def _as_signed(b: NodeBuilder, x: Value, zero_point: Value | None) -> Factor:
    """The same real values as i8, which is what TOSA multiplies."""
    need(element(x) in (I8, U8), f"it needs 8-bit integers, not {element(x)}")
    middle = _UNSIGNED_MIDDLE if element(x) is U8 else 0
    values = b.binary(tosa.BitwiseXor, b.cast(x, I8), -middle) if middle else x
    if zero_point is None:
        return Factor(values, -middle)
    need(element(zero_point) == element(x), "a zero point must have its tensor's type")
    if (offset := splat_of(zero_point)) is not None:
        return Factor(values, offset - middle)
    varying = b.reshape(zero_point, ()) if type_of(zero_point).size == 1 else zero_point
    return Factor(values, varying=b.sub(b.cast(varying, I32), middle))


def _less_zero_points(
    b: NodeBuilder,
    product: Callable[[Value, Value, tuple[int, int]], Value],
    x: Factor,
    y: Factor,
    shapes_of_ones: tuple[Shape, Shape],
) -> Value:
    """Each operand's ones need only be so large that their product broadcasts."""
    x_ones, y_ones = (Factor(b.splat(1, I8, shape)) for shape in shapes_of_ones)

    def times_y(left: Factor) -> tuple[Value, Shape]:
        sums = product(left.values, y.values, (left.offset, y.offset))
        if y.varying is None:
            return sums, dims(sums)
        counts = product(left.values, y_ones.values, (left.offset, 0))
        return b.sub(sums, b.mul(y.varying, counts)), dims(sums)

    result, shape = times_y(x)
    if x.varying is not None:
        result = b.sub(result, b.mul(x.varying, times_y(x_ones)[0]))
    need(dims(result) == shape, "a zero point does not fit its tensor")
    return result


@converts("MatMulInteger", opset=10)
def matmul_integer(
    b: NodeBuilder,
    x: Value,
    y: Value,
    x_zero_point: Value | None = None,
    y_zero_point: Value | None = None,
) -> Value:
    """MatMul on i8, summed in i32. A zero point may be for each row of x, or column of y."""
    left, right = _as_signed(b, x, x_zero_point), _as_signed(b, y, y_zero_point)
    is_of_matrices = min(rank(x), rank(y)) > 1
    for varying in left.varying, right.varying:
        need(not (varying and rank(varying)) or is_of_matrices, "a vector has one zero point")
    if left.varying is not None and rank(left.varying) == 1:
        left = left._replace(varying=b.along(left.varying, 0, 2))
    inner = dims(x)[-1:]
    row = (1, *inner) if rank(x) > 1 else inner
    column = (*inner, 1) if rank(y) > 1 else inner

    def product(x: Value, y: Value, zero_points: tuple[int, int]) -> Value:
        return matrix_product(b, x, y, zero_points)

    return _less_zero_points(b, product, left, right, (row, column))


@converts("ConvInteger", opset=10)
def conv_integer(
    b: NodeBuilder,
    x: Value,
    weight: Value,
    x_zero_point: Value | None = None,
    weight_zero_point: Value | None = None,
    *,
    group: int = 1,
    **attributes: Unpack[WindowAttributes],
) -> Value:
    """Conv on i8, summed in i32. The weights may have a zero point for each output channel."""
    image, kernel = _as_signed(b, x, x_zero_point), _as_signed(b, weight, weight_zero_point)
    need(rank(x) == rank(weight) > 2, "the input and the weights must have one rank, of 3 or more")
    need(not (image.varying and rank(image.varying)), "the input must have one zero point")
    if kernel.varying is not None:
        kernel = kernel._replace(varying=b.along(kernel.varying, 1, rank(x)))
    one_filter = with_size(dims(weight), 0, 1)
    ones = with_size(dims(x), 0, 1), one_filter if group == 1 else dims(weight)

    def product(x: Value, weight: Value, zero_points: tuple[int, int]) -> Value:
        return convolved(b, x, weight, None, group, attributes, zero_points)

    return _less_zero_points(b, product, image, kernel, ones)
