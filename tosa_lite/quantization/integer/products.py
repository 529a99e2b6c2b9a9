"""Matrix products. One with a constant is a 1x1 convolution, which NPUs run far faster."""

from __future__ import annotations

from math import isqrt, prod

from tosa_lite.dialects import tosa
from tosa_lite.lowering.operands import Value, constant_behind, dims
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I16
from tosa_lite.numerics.windows import Slide
from tosa_lite.operators.matmul import MatMul, in_one_batch, transposed_matrices
from tosa_lite.quantization.integer.convolutions import convolved
from tosa_lite.quantization.integer.fixed_point import centred, rescaled, rounded
from tosa_lite.quantization.integer.forms import Fixed, FormBuilder, Grid, form, real_values
from tosa_lite.quantization.integer.weights import Weights, weights_of


def as_rectangle(count: int) -> tuple[int, int]:
    """Rows and columns that hold just so many pixels, as near to a square as can be."""
    rows = next(n for n in range(isqrt(count), 0, -1) if count % n == 0)
    return rows, count // rows


def dense(
    b: FormBuilder, x: Fixed, weights: Weights, bias: Array | float = 0, grid: Grid | None = None
) -> Value:
    """Along the last axis of x. The weights are [outputs, inputs]."""
    *outer, inputs = dims(x.value)
    is_image = len(outer) == 3 and outer[0] == 1
    image = x.value if is_image else b.reshape(x.value, (1, *as_rectangle(prod(outer)), inputs))
    kernel = weights._replace(integers=weights.integers[:, None, None, :])
    biases = np.broadcast_to(bias, len(weights.scales))
    result = convolved(b, x.on(image), kernel, biases, [Slide(1), Slide(1)], grid=grid)
    return b.reshape(result, (*outer, len(biases)))


def _is_one_constant_matrix(x: Value) -> bool:
    return constant_behind(x) is not None and prod(dims(x)[:-2]) == 1


@form
def matmul(op: MatMul, b: FormBuilder) -> Value:
    """qcast(x @ y) = rescale(conv2d(x, y)) if either is constant, else rescale(matmul(x, y))"""
    shape = op.result_type.dims
    bias = real_values(op.bias[0], "bias") if op.bias else np.zeros(1)
    is_per_column = bias.size == prod(bias.shape[-1:])
    if _is_one_constant_matrix(op.right) and is_per_column:
        matrix = b.reshape(op.right, dims(op.right)[-2:])
        weights = weights_of(b, matrix if op.transpose_right else transposed_matrices(b, matrix))
        return b.reshape(dense(b, b.fixed(op.left), weights, bias.ravel()), shape)
    y = b.fixed(op.right)
    if _is_one_constant_matrix(op.left) and bias.size == 1:
        weights = weights_of(b, b.reshape(op.left, dims(op.left)[-2:]))
        columns = y if op.transpose_right else y.on(transposed_matrices(b, y.value))
        return b.reshape(transposed_matrices(b, dense(b, columns, weights, bias.item())), shape)
    x = b.fixed(op.left)
    if op.transpose_right:
        y = y.on(transposed_matrices(b, y.value))
    x, y = (each.on(in_one_batch(b, each.value, shape[:-2])) for each in (x, y))
    if bias.size > 1:
        bias = np.broadcast_to(bias, shape).reshape(-1, *shape[-2:])
    return b.reshape(_of_two_variables(b, x, y, bias), shape)


def _of_two_variables(b: FormBuilder, x: Fixed, y: Fixed, bias: Array) -> Value:
    inner = dims(x.value)[-1]
    if x.bits == y.bits == 8:
        zeros = b.zero_point(x.value, x.zero), b.zero_point(y.value, y.zero)
        sums = b.op(tosa.MatMul, x.value, y.value, *zeros)
        return rounded(b, [Fixed(sums, x.scale * y.scale, 0, inner * x.reach * y.reach)], bias)
    # (x - u)(y - v) = xy - v * sum(x - u) - u * sum(y - v) - inner * uv, as i16 has no zero point.
    b.need_int16()
    x, y = _in_16_bits(b, x), _in_16_bits(b, y)
    unit, zero = x.scale * y.scale, b.splat(0, I16)
    sums = b.op(tosa.MatMul, x.value, y.value, zero, zero)
    terms = [Fixed(sums, unit, 0, inner * (x.reach + abs(x.zero)) * (y.reach + abs(y.zero)))]
    for own, other, axis in ((x, y, 2), (y, x, 1)):
        if other.zero:
            total = b.reduce(tosa.ReduceSum, centred(b, own).value, axis)
            terms.append(Fixed(total, -unit * other.zero, 0, inner * own.reach))
    return rounded(b, terms, bias - unit * inner * x.zero * y.zero)


def _in_16_bits(b: FormBuilder, x: Fixed) -> Fixed:
    if x.bits == 16:
        return x
    return x._replace(value=rescaled(b, x.value, 1, I16, (x.zero, 0)), zero=0)
