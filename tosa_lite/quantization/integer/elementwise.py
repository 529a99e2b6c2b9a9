"""Arithmetic on two tensors, of which one may be constant."""

from __future__ import annotations

from tosa_lite.dialects import quant, tosa
from tosa_lite.lowering.operands import Value, constant_behind, dims, element, need, stored_behind
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I32
from tosa_lite.numerics.quantization import is_lossless
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.leaky_relu import LeakyRelu, Prelu
from tosa_lite.operators.norms.batch_norm import BatchNorm
from tosa_lite.operators.norms.moments import channel_shape
from tosa_lite.operators.scatter_elements import ScatterElements
from tosa_lite.quantization.integer.fixed_point import (
    SAFE_BITS,
    centred,
    product,
    rescaled,
    rounded,
    scaled_by,
)
from tosa_lite.quantization.integer.forms import Fixed, FormBuilder, form, real_values
from tosa_lite.quantization.integer.tables import BYTES, wide_look_up
from tosa_lite.rewriting.draft import rebuilt

_RECIPROCAL_BITS = 24


def _is_fixed(x: Value) -> bool:
    """A constant with one scale counts too: an NPU then takes both operands as they are."""
    stored = stored_behind(x)
    return constant_behind(x) is None or (stored is not None and is_lossless(element(stored)))


def affine(b: FormBuilder, x: Fixed, gains: Array, offsets: Array | float, shape: Value) -> Value:
    """x * gains + offsets, broadcast to the shape of a value."""
    return b.expand(rounded(b, [scaled_by(b, x, gains)], offsets), dims(shape))


@form
def requantize(op: quant.DequantizeCast, b: FormBuilder) -> Value | None:
    """qcast(dcast(x)) = rescale(x)"""
    if constant_behind(op.result) is not None:
        return b.quantized(op.result)
    x = b.fixed(op.result)
    stays_exact = x.bits == 8 and b.settings.has_floats  # by tables, as it would be in float
    return None if stays_exact else rounded(b, [x])


@form
def add(op: tosa.Add | tosa.Sub, b: FormBuilder) -> Value:
    """qcast(x + y) = rescale(rescale(x) + rescale(y)), with the sum in i32"""
    signed = list(zip((op.input1, op.input2), (1, 1 if isinstance(op, tosa.Add) else -1)))
    terms = [b.fixed(x).times(sign) for x, sign in signed if _is_fixed(x)]
    constant = sum(real_values(x, "operand") * sign for x, sign in signed if not _is_fixed(x))
    need(terms, "its operands are constant")
    return rounded(b, terms, constant)


@form
def negate(op: tosa.Negate, b: FormBuilder) -> Value:
    """qcast(-x) = rescale(0 - rescale(x))"""
    return rounded(b, [b.fixed(op.operands[0]).times(-1)])


@form
def multiply(op: tosa.Mul, b: FormBuilder) -> Value:
    """qcast(x * y) = rescale(x * y), with the product in i32"""
    x, y = sorted((op.input1, op.input2), key=_is_fixed, reverse=True)
    if _is_fixed(y):
        return rounded(b, [product(b, b.fixed(x), b.fixed(y))])
    return affine(b, b.fixed(x), real_values(y, "operand"), 0, op.output)


@form
def divide(op: Divide, b: FormBuilder) -> Value:
    """qcast(x / y) = qcast(x * r), where r = 1 / y is a constant or is looked up"""
    x, y = op.input1, op.input2
    if constant_behind(y) is not None:
        with np.errstate(divide="ignore"):
            return affine(b, b.fixed(x), 1 / real_values(y, "divisor"), 0, op.output)
    divisor = b.fixed(y)
    need(divisor.bits == 8, "a divisor must be constant or have 8 bits")
    need(not b.settings.has_floats, "a division by 0 would not saturate")
    counts = BYTES - divisor.zero
    inverses = 1 / (np.where(counts == 0, 0.5, counts) * divisor.scale)
    inverse, error = wide_look_up(b, divisor.value, inverses, _RECIPROCAL_BITS)
    if not _is_fixed(x):
        b.error += error * float(np.abs(real_values(x, "operand")).max())
        return affine(b, inverse, real_values(x, "operand"), 0, op.output)
    b.error += error * b.fixed(x).largest
    return rounded(b, [product(b, b.fixed(x), inverse)])


@form
def leaky(op: LeakyRelu | Prelu, b: FormBuilder) -> Value:
    """qcast(x < 0 ? slope * x : x) = qcast(max(x, 0) + slope * min(x, 0))"""
    slopes = np.array(op.alpha) if isinstance(op, LeakyRelu) else real_values(op.input2, "slope")
    x = centred(b, b.fixed(op.operands[0]))
    above, below = x.on(b.maximum(x.value, 0)), x.on(b.minimum(x.value, 0))
    return rounded(b, [above, scaled_by(b, below, slopes)])


def batch_norm_line(op: BatchNorm) -> tuple[Array, Array]:
    """The gain and the offset of each channel, shaped to broadcast."""
    scale, bias, mean, variance = (
        real_values(x, "parameters").reshape(channel_shape(dims(op.input)))
        for x in (op.scale, op.bias, op.mean, op.variance)
    )
    with np.errstate(all="ignore"):
        gains = scale / np.sqrt(variance + op.epsilon)
        return gains, bias - mean * gains


@form
def batch_norm(op: BatchNorm, b: FormBuilder) -> Value:
    """qcast(batch_norm(x)) = qcast(x * gain + offset)"""
    return affine(b, b.fixed(op.input), *batch_norm_line(op), op.output)


@form
def scatter_sum(op: ScatterElements, b: FormBuilder) -> Value | None:
    """qcast(scatter_add(x, i, y)) = rescale(scatter_add(rescale(x), i, rescale(y))), in i32"""
    if op.reduction != "ADD":
        return None
    data, indices, updates = op.operands
    count = dims(updates)[op.axis]

    def largest(x: Value) -> float:
        return b.fixed(x).largest if _is_fixed(x) else float(np.abs(real_values(x, "data")).max())

    unit = (largest(data) + count * largest(updates)) / 2**SAFE_BITS
    need(0 < unit < np.inf, "a constant is not finite")
    b.error += unit / 2 * (count + 1)

    def in_units(x: Value) -> Value:
        if not _is_fixed(x):
            return b.tensor(np.rint(real_values(x, "data") / unit), I32)
        return rescaled(b, centred(b, b.fixed(x)).value, b.fixed(x).scale / unit, I32)

    operands = in_units(data), indices, in_units(updates)
    (sums,) = rebuilt(b, op, operands, [op.result_type._replace(element=I32)])
    return rounded(b, [Fixed(sums, unit, 0, 2**SAFE_BITS + count)])
