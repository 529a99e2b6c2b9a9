"""Convolutions, matrix products and Fourier transforms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tosa_lite.dialects import tosa
from tosa_lite.formats.onnx.from_tosa.kernels import Kernels, Value
from tosa_lite.formats.onnx.from_tosa.writers import (
    centred,
    channels_first,
    channels_last,
    rank_of,
    sizes_of,
    writes,
)
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.spelling import window_attributes
from tosa_lite.numerics.elements import BOOL, F32, F64, I8, I32, I64, U8, Element
from tosa_lite.numerics.windows import Slide, slides

_BYTE, _HALF_A_BYTE = 256, 128


def _accumulator(op: Any, x: Value) -> Element:
    result = op.result_type.element
    if result.is_float:
        return result if result == x.element or result is F64 else F32
    return I32 if result.bits <= 32 else I64


@writes(tosa.Conv2d, tosa.Conv3d, tosa.DepthwiseConv2d)
def convolution(op: tosa.Conv2d, k: Kernels, x: Value, weight: Value, *rest: Value) -> Value:
    rank = len(op.stride) + 2
    shape, groups = sizes_of(op.weight, *range(rank)), 1
    if isinstance(op, tosa.DepthwiseConv2d):
        groups = shape[2]
        weight = k.transpose(k.reshape(weight, (*shape[:2], 1, -1)), (3, 2, 0, 1))
    else:
        weight = channels_first(k, weight, rank)
    attrs = window_attributes(op.window(shape)) | {"group": groups if groups > 1 else None}
    return _convolved(op, k, "Conv", channels_first(k, x, rank), weight, rest, attrs)


@writes(tosa.TransposeConv2d)
def transposed(
    op: tosa.TransposeConv2d, k: Kernels, x: Value, weight: Value, *rest: Value
) -> Value:
    window = slides(sizes_of(op.weight, 1, 2), op.stride, op.out_pad)
    if x.element.is_float and max(op.out_pad) <= 0:
        crops = [slide._replace(before=-slide.before, after=-slide.after) for slide in window]
        weight = k.transpose(weight, (3, 0, 1, 2))
        x = channels_first(k, x)
        return _convolved(op, k, "ConvTranspose", x, weight, rest, window_attributes(crops))
    # A plain convolution by the mirrored weights, of the input with zeros between its pixels.
    x = k.pad(x, (0, 0, 0, 1, 0, 1, 0, 0), rest[1])
    for axis, (slide, size) in enumerate(zip(window, sizes_of(op.input, 1, 2)), start=1):
        reach = slide.kernel - 1
        places = np.arange(
            -slide.before - reach, (size - 1) * slide.stride + slide.after + reach + 1
        )
        pixel, past = np.divmod(places, slide.stride)
        x = k.gather(x, np.where((past == 0) & (pixel >= 0) & (pixel < size), pixel, size), axis)
        weight = k.gather(weight, np.arange(slide.kernel)[::-1], axis)
    attrs = window_attributes([Slide(slide.kernel) for slide in window])
    return _convolved(op, k, "Conv", channels_first(k, x), channels_first(k, weight), rest, attrs)


def _convolved(
    op: Any,
    k: Kernels,
    operator: str,
    x: Value,
    weight: Value,
    rest: Sequence[Value],
    attrs: dict[str, Any],
) -> Value:
    """From channels first, to channels last."""
    bias, x_zp, weight_zp = rest
    element, rank = _accumulator(op, x), len(attrs["strides"]) + 2
    bias = k.cast(bias, element)
    if not element.is_float:
        sums = _integer_sums(k, x, x_zp, weight, weight_zp, attrs)
    else:
        x, weight = k.cast(x, element), k.cast(weight, element)
        channels = (op.result_type.shape or (0,))[-1]
        if channels > 0 and type_of(op.bias).shape == (channels,):
            return channels_last(k, k.apply(operator, x, weight, bias, **attrs), rank)
        sums = k.apply(operator, x, weight, **attrs)
    biased = k.apply("Add", k.cast(sums, element), k.reshape(bias, (-1, *[1] * (rank - 2))))
    return channels_last(k, biased, rank)


def _unsigned(k: Kernels, x: Value) -> Value:
    """Bytes moved up by 128. On some processors, only products of unsigned bytes are exact."""
    if x.element is U8:
        return x
    known = k.graph.contents(x.name)
    if known is not None:
        return k.const(known.astype(np.int32) + _HALF_A_BYTE, U8)
    return k.cast(k.apply("Add", k.cast(x, I32), _HALF_A_BYTE), U8)


def _integer_sums(
    k: Kernels, x: Value, x_zp: Value, weight: Value, weight_zp: Value, attrs: dict[str, Any]
) -> Value:
    if weight.element.bits > 8 or x.element.bits > 16:
        raise Invalid(f"convolves {x.element} with {weight.element}, which ONNX cannot")
    k.graph.require_opset(10)
    filters = _unsigned(k, weight)
    filter_zero = k.reshape(_unsigned(k, k.cast(weight_zp, weight.element)), ())

    def sums(bytes_: Value, zero: Value) -> Value:
        names = [bytes_.name, filters.name, k.reshape(zero, ()).name, filter_zero.name]
        return Value(k.graph.node("ConvInteger", *names, **attrs), I32)

    if x.element.bits == 8:
        return sums(_unsigned(k, x), _unsigned(k, k.cast(x_zp, x.element)))
    words = centred(k, x, x_zp, I32)  # ConvInteger takes bytes, so each of the two has its own
    high = _unsigned(k, k.cast(k.floor_divide(words, _BYTE), I8))
    upper = k.apply("Mul", k.cast(sums(high, k.const(_HALF_A_BYTE, U8)), I64), _BYTE)
    return k.apply("Add", upper, sums(k.cast(words, U8), k.const(0, U8)))


@writes(tosa.MatMul, tosa.MatMulT)
def matmul(op: tosa.MatMul, k: Kernels, a: Value, b: Value, a_zp: Value, b_zp: Value) -> Value:
    element = _accumulator(op, a)
    if isinstance(op, tosa.MatMulT):
        *batch, rows, columns = range(rank_of(op.b))
        b = k.transpose(b, (*batch, columns, rows))
    return k.apply("MatMul", centred(k, a, a_zp, element), centred(k, b, b_zp, element))


@writes(tosa.Fft2d, tosa.Rfft2d)
def fourier(op: Any, k: Kernels, real: Value, imaginary: Value | None = None) -> list[Value]:
    """As products with the transform's matrices, from the left and from the right."""
    height, width = sizes_of(op.input_real, 1, 2)
    turn = 2j * np.pi * (1 if getattr(op, "inverse", False) else -1)
    columns = width if imaginary else width // 2 + 1
    left = np.exp(turn * np.outer(np.arange(height), np.arange(height)) / height)
    right = np.exp(turn * np.outer(np.arange(width), np.arange(columns)) / width)

    def product(a: Sequence[Value | None], b: Sequence[Value | None]) -> list[Value]:
        def times(i: int, j: int) -> Value | float:
            first, second = a[i], b[j]
            return k.apply("MatMul", first, second) if first and second else 0.0

        return [k.apply("Sub", times(0, 0), times(1, 1)), k.apply("Add", times(0, 1), times(1, 0))]

    rows, across = (
        [k.const(part, real.element) for part in (m.real, m.imag)] for m in (left, right)
    )
    spectrum = product(rows, product((real, imaginary), across))
    if imaginary is None:  # these terms of a real signal are real, even if it holds an infinity
        is_real = np.outer(2 * np.arange(height) % height == 0, 2 * np.arange(columns) % width == 0)
        spectrum[1] = k.where(k.const(is_real, BOOL), 0, spectrum[1])
    return spectrum
