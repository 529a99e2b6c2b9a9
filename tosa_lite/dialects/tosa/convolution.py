"""Convolutions, channels last."""

from __future__ import annotations

from math import prod

from tosa_lite.dialects.tosa.base import TosaOp, centred, check_zero_point
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import ElementField, Flag, Ints
from tosa_lite.ir.operands import Operand, Result, ScalarOperand
from tosa_lite.ir.shape_rules import check_at_least, common_size, exact_outputs
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor
from tosa_lite.numerics import Array, convolution
from tosa_lite.numerics.arithmetic import fitting
from tosa_lite.numerics.elements import widened
from tosa_lite.numerics.windows import Slide, slides


class Convolution(TosaOp):
    input = Operand(rank=4)
    weight = Operand(rank=4)
    bias = Operand(rank=1)
    input_zp = ScalarOperand()
    weight_zp = ScalarOperand()
    acc_type: ElementField
    output = Result()

    def output_shape(self, x: Shape, weight: Shape) -> Shape:
        raise NotImplementedError

    def accumulate(self, x: Array, weight: Array) -> Array:
        raise NotImplementedError

    def infer(self, x: Tensor, weight: Tensor, bias: Tensor, x_zp: Tensor, w_zp: Tensor) -> Tensor:
        check_zero_point("input_zp", x_zp, x)
        check_zero_point("weight_zp", w_zp, weight)
        kinds = {t.element.is_float for t in (x, weight, bias) if t.element.kind != "opaque"}
        if len(kinds) > 1:
            raise Invalid("requires input, weight and bias to be all floats or all integers")
        element = self.result_element(bias.element)
        if element.is_float != bias.element.is_float:
            raise Invalid(f"cannot give {element} with a bias of {bias.element}")
        *outer, channels = self.output_shape(x.dims, weight.dims)
        if bias.dims[0] != 1:
            channels = common_size("number of output channels and biases", channels, bias.dims[0])
        return Tensor((*outer, channels), element)

    def evaluate(self, x: Array, weight: Array, bias: Array, x_zp: Array, w_zp: Array) -> Array:
        sums = self.accumulate(centred(x, x_zp), centred(weight, w_zp))
        return fitting(sums + widened(bias), self.result_type.element)


class SlidingConvolution(Convolution):
    pad = Ints(4)
    stride = Ints(2)
    dilation = Ints(2)
    acc_type = ElementField()
    local_bound = Flag(False, stated_by_flatbuffers=True)

    def window(self, weight: Shape) -> list[Slide]:
        return slides(weight[1:-1], self.stride, self.pad, self.dilation)

    def output_channels(self, channels: int, weight: Shape) -> int:
        common_size("number of input channels", channels, weight[-1])
        return weight[0]

    def output_shape(self, x: Shape, weight: Shape) -> Shape:
        check_at_least("pad", self.pad, 0)
        check_at_least("stride", self.stride, 1)
        check_at_least("dilation", self.dilation, 1)
        spatial = map(exact_outputs, x[1:-1], self.window(weight))
        return (x[0], *spatial, self.output_channels(x[-1], weight))

    def accumulate(self, x: Array, weight: Array) -> Array:
        return convolution.dense(x, weight, self.window(weight.shape))


class Conv2d(SlidingConvolution):
    """A convolution with weights [OC, KH, KW, IC]."""

    name = "tosa.conv2d"


class Conv3d(SlidingConvolution):
    """A convolution with weights [OC, KD, KH, KW, IC]."""

    name = "tosa.conv3d"
    input = Operand(rank=5)
    weight = Operand(rank=5)
    pad = Ints(6)
    stride = Ints(3)
    dilation = Ints(3)


class DepthwiseConv2d(SlidingConvolution):
    """M convolutions of each channel on its own, with weights [KH, KW, C, M]."""

    name = "tosa.depthwise_conv2d"

    def window(self, weight: Shape) -> list[Slide]:
        return slides(weight[:2], self.stride, self.pad, self.dilation)

    def output_channels(self, channels: int, weight: Shape) -> int:
        factors = common_size("number of input channels", channels, weight[2]), weight[3]
        return DYNAMIC if DYNAMIC in factors else prod(factors)

    def accumulate(self, x: Array, weight: Array) -> Array:
        return convolution.depthwise(x, weight, self.window(weight.shape))


class TransposeConv2d(Convolution):
    """Spreads each pixel over a window, with weights [OC, KH, KW, IC]. Negative pads crop."""

    name = "tosa.transpose_conv2d"
    out_pad = Ints(4)
    stride = Ints(2)
    acc_type = ElementField()
    local_bound = Flag(False, stated_by_flatbuffers=True)

    def output_shape(self, x: Shape, weight: Shape) -> Shape:
        check_at_least("stride", self.stride, 1)
        common_size("number of input channels", x[3], weight[3])
        spatial = []
        for size, slide in zip(x[1:3], slides(weight[1:3], self.stride, self.out_pad)):
            kernel, before, after = slide.kernel, slide.before, slide.after
            if kernel != DYNAMIC and min(before, after) <= -kernel:
                raise Invalid(f"requires out_pad > -kernel, but has {list(self.out_pad)}")
            extent = slide.reach(size) + before + after
            if extent < 1 and DYNAMIC not in (size, kernel):
                raise Invalid(f"has an out_pad of {list(self.out_pad)} that crops everything")
            spatial.append(DYNAMIC if DYNAMIC in (size, kernel) else extent)
        return (x[0], *spatial, weight[0])

    def accumulate(self, x: Array, weight: Array) -> Array:
        window = slides(weight.shape[1:3], self.stride, self.out_pad)
        return convolution.transposed(x, weight, window)
