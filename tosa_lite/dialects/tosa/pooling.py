"""Pools. In the "adaptive" ones, kernel, stride and pad are operands instead of attributes."""

from __future__ import annotations

from typing import cast

from tosa_lite.dialects.tosa.base import (
    TosaOp,
    centred,
    check_zero_point,
    maximum_for,
    nan_mode_field,
)
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import ElementField, Ints
from tosa_lite.ir.operands import Operand, Result, ScalarOperand, ShapeOperand, Sizes
from tosa_lite.ir.shape_rules import check_at_least, exact_outputs
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import divide_by_count, fitting
from tosa_lite.numerics.elements import I32, Element, widened
from tosa_lite.numerics.windows import Slide, reduce_windows, slides


def _pooled_type(x: Tensor, kernel: Sizes, stride: Sizes, pad: Sizes) -> Tensor:
    check_at_least("kernel", kernel, 1)
    check_at_least("stride", stride, 1)
    check_at_least("pad", pad, 0)
    images, height, width, channels = x.dims
    if None in kernel or None in stride or None in pad:
        return Tensor((images, DYNAMIC, DYNAMIC, channels), x.element)
    rows, columns = slides(cast(Shape, kernel), cast(Shape, stride), cast(Shape, pad))
    if any(max(slide.before, slide.after) >= slide.kernel for slide in (rows, columns)):
        raise Invalid(f"requires pad < kernel, but has pad {list(pad)} and kernel {list(kernel)}")
    shape = (images, exact_outputs(height, rows), exact_outputs(width, columns), channels)
    return Tensor(shape, x.element)


def _max_pool(x: Array, window: list[Slide], nan_mode: str, element: Element) -> Array:
    if not element.is_float:
        return reduce_windows(x, window, np.maximum, element.lowest)
    identity = np.nan if nan_mode == "IGNORE" else -np.inf
    return reduce_windows(widened(x), window, maximum_for(nan_mode), identity)


class MaxPool2d(TosaOp):
    """The largest value in each window; padding never wins."""

    name = "tosa.max_pool2d"
    EFFECT = Effect.SELECTS
    input = Operand(rank=4)
    kernel = Ints(2)
    stride = Ints(2)
    pad = Ints(4)
    nan_mode = nan_mode_field()
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        return _pooled_type(x, self.kernel, self.stride, self.pad)

    def evaluate(self, x: Array) -> Array:
        window = slides(self.kernel, self.stride, self.pad)
        return _max_pool(x, window, self.nan_mode, self.result_type.element)


class MaxPool2dAdaptive(TosaOp):
    """`max_pool2d` with its window given by operands."""

    name = "tosa.max_pool2d_adaptive"
    EFFECT = Effect.SELECTS
    input = Operand(rank=4)
    kernel = ShapeOperand(2)
    stride = ShapeOperand(2)
    pad = ShapeOperand(4)
    nan_mode = nan_mode_field()
    output = Result()

    def infer(self, x: Tensor, kernel: Sizes, stride: Sizes, pad: Sizes) -> Tensor:
        return _pooled_type(x, kernel, stride, pad)

    def evaluate(self, x: Array, kernel: Shape, stride: Shape, pad: Shape) -> Array:
        return _max_pool(x, slides(kernel, stride, pad), self.nan_mode, self.result_type.element)


def _check_average(x: Tensor, input_zp: Tensor, output_zp: Tensor, accumulator: Element) -> None:
    check_zero_point("input_zp", input_zp, x)
    check_zero_point("output_zp", output_zp, x)
    if accumulator.is_float != x.element.is_float or accumulator.bits < min(x.element.bits, 32):
        raise Invalid(f"cannot accumulate {x.element} in {accumulator}")


def _average(
    x: Array, input_zp: Array, output_zp: Array, window: list[Slide], element: Element
) -> Array:
    sums = reduce_windows(centred(x, input_zp), window, np.add, 0)
    counts = np.outer(*map(Slide.real_taps, window, x.shape[1:3]))[:, :, None]
    if element.is_float:
        return sums / counts.astype(sums.dtype)
    average = divide_by_count(fitting(sums, I32), counts) + int(output_zp.astype(x.dtype)[0])
    return np.clip(average, element.lowest, element.highest)


class AvgPool2d(TosaOp):
    """The average of each window; padding does not count."""

    name = "tosa.avg_pool2d"
    input = Operand(rank=4)
    input_zp = ScalarOperand()
    output_zp = ScalarOperand()
    kernel = Ints(2)
    stride = Ints(2)
    pad = Ints(4)
    acc_type = ElementField()
    output = Result()

    def infer(self, x: Tensor, input_zp: Tensor, output_zp: Tensor) -> Tensor:
        _check_average(x, input_zp, output_zp, self.acc_type)
        return _pooled_type(x, self.kernel, self.stride, self.pad)

    def evaluate(self, x: Array, input_zp: Array, output_zp: Array) -> Array:
        window = slides(self.kernel, self.stride, self.pad)
        return _average(x, input_zp, output_zp, window, self.result_type.element)


class AvgPool2dAdaptive(TosaOp):
    """`avg_pool2d` with its window given by operands."""

    name = "tosa.avg_pool2d_adaptive"
    input = Operand(rank=4)
    input_zp = ScalarOperand()
    output_zp = ScalarOperand()
    kernel = ShapeOperand(2)
    stride = ShapeOperand(2)
    pad = ShapeOperand(4)
    acc_type = ElementField()
    output = Result()

    def infer(self, x: Tensor, input_zp: Tensor, output_zp: Tensor, *window: Sizes) -> Tensor:
        _check_average(x, input_zp, output_zp, self.acc_type)
        return _pooled_type(x, *window)

    def evaluate(self, x: Array, input_zp: Array, output_zp: Array, *window: Shape) -> Array:
        return _average(x, input_zp, output_zp, slides(*window), self.result_type.element)
