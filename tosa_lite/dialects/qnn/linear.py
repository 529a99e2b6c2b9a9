"""Convolutions and matrix products."""

from __future__ import annotations

from tosa_lite.dialects.qnn.base import (
    OnImage,
    OnInput,
    QnnOp,
    Rows,
    Takes,
    check_shape,
)
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Flag, Int, Ints
from tosa_lite.ir.operands import Operand, Operands, Result
from tosa_lite.ir.shape_rules import broadcast_shapes, check_at_least
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.numerics import Array, convolution, np
from tosa_lite.numerics.windows import Slide, slides


def _check_bias(bias: tuple[Tensor, ...], channels: int) -> None:
    if len(bias) > 1:
        raise Invalid(f"takes at most one bias, not {len(bias)}")
    for tensor in bias:
        check_shape("bias", tensor, (channels,))


class Windowed(OnImage):
    stride = Ints(2, (1, 1))
    pad_amount = Rows(2, 4, (0, 0, 0, 0))

    @property
    def window(self) -> list[Slide]:
        raise NotImplementedError

    def output_sizes(self, x: Tensor, ceil_mode: bool = False) -> Shape:
        window = self.window
        check_at_least("kernel, stride and dilation", [n for slide in window for n in slide[:3]], 1)
        check_at_least("pad_amount", self.pad_amount, 0)
        sizes = tuple(slide.outputs(size, ceil_mode) for slide, size in zip(window, x.dims[1:3]))
        if min(sizes) < 1:
            raise Invalid(f"has a window that does not fit into the padded {x}")
        return sizes


class Convolution(Windowed):
    TAKES = Takes.REALS
    weight = Operand(rank=4)
    bias = Operands(Operand(rank=1))

    @property
    def groups(self) -> int:
        raise NotImplementedError

    @property
    def window(self) -> list[Slide]:
        dilation = getattr(self, "dilation", None)
        return slides(type_of(self.weight).dims[:2], self.stride, self.pad_amount, dilation)

    def shape(self, x: Tensor, weight: Tensor, *bias: Tensor) -> Shape:
        (*_, each, channels), groups = weight.dims, self.groups
        if each * groups != x.dims[3] or channels % groups:
            raise Invalid(f"has weights {weight} that do not suit {groups} groups of {x}")
        _check_bias(bias, channels)
        return (x.dims[0], *self.output_sizes(x), channels)


class Conv2d(Convolution):
    """A convolution with weights [H, W, input channels of a group, output channels]."""

    name = "qnn.Conv2d"
    dilation = Ints(2, (1, 1))
    group = Int(1)

    @property
    def groups(self) -> int:
        return self.group

    def compute(self, x: Array, weight: Array, *bias: Array) -> Array:
        pairs = zip(np.split(x, self.group, 3), np.split(np.moveaxis(weight, 3, 0), self.group))
        return np.concatenate([convolution.dense(*p, self.window) for p in pairs], 3) + sum(bias)


class DepthWiseConv2d(Convolution):
    """A convolution of each channel by itself, with weights [H, W, 1, output channels]."""

    name = "qnn.DepthWiseConv2d"
    dilation = Ints(2, (1, 1))

    @property
    def groups(self) -> int:
        return type_of(self.input).dims[3]

    def compute(self, x: Array, weight: Array, *bias: Array) -> Array:
        by_channel = weight.reshape(*weight.shape[:2], self.groups, -1)
        return convolution.depthwise(x, by_channel, self.window) + sum(bias)


class TransposeConv2d(Convolution):
    """The gradient of `Conv2d`, with weights [H, W, input channels, output channels of a group]."""

    name = "qnn.TransposeConv2d"
    group = Int(1)
    output_padding = Ints(2, (0, 0))

    @property
    def groups(self) -> int:
        return self.group

    def _growth(self) -> list[Slide]:
        return [
            slide._replace(before=-slide.before, after=extra - slide.after)
            for slide, extra in zip(self.window, self.output_padding)
        ]

    def shape(self, x: Tensor, weight: Tensor, *bias: Tensor) -> Shape:
        check_at_least("stride and group", (*self.stride, self.group), 1)
        check_at_least("padding", self.pad_amount + self.output_padding, 0)
        if weight.dims[2] != x.dims[3] or x.dims[3] % self.group:
            raise Invalid(f"has weights {weight} that do not suit {self.group} groups of {x}")
        sizes = [
            (size - 1) * slide.stride + slide.kernel + slide.before + slide.after
            for size, slide in zip(x.dims[1:3], self._growth())
        ]
        if min(sizes) < 1:
            raise Invalid(f"has pad_amount {list(self.pad_amount)}, which leaves no output")
        _check_bias(bias, weight.dims[3] * self.group)
        return (x.dims[0], *sizes, weight.dims[3] * self.group)

    def compute(self, x: Array, weight: Array, *bias: Array) -> Array:
        pairs = zip(np.split(x, self.group, 3), np.split(np.moveaxis(weight, 3, 0), self.group, 3))
        sums = [convolution.transposed(*pair, self._growth()) for pair in pairs]
        return np.concatenate(sums, 3) + sum(bias)


class FullyConnected(OnInput):
    """x, as rows, times weights [outputs, inputs]. `keep_dims` keeps the leading axes of x."""

    name = "qnn.FullyConnected"
    TAKES = Takes.REALS
    weight = Operand(rank=2)
    bias = Operands(Operand(rank=1))
    keep_dims = Flag(False)

    def shape(self, x: Tensor, weight: Tensor, *bias: Tensor) -> Shape:
        outputs, inputs = weight.dims
        if x.size % inputs or (self.keep_dims and x.dims[-1:] != (inputs,)):
            raise Invalid(f"has weights {weight} that do not suit {x}")
        _check_bias(bias, outputs)
        return (*x.dims[:-1], outputs) if self.keep_dims else (x.size // inputs, outputs)

    def compute(self, x: Array, weight: Array, *bias: Array) -> Array:
        return x.reshape(-1, weight.shape[1]) @ weight.T + sum(bias)


class MatMul(QnnOp):
    """The product of the matrices in the last two axes. The other axes broadcast."""

    name = "qnn.MatMul"
    TAKES = Takes.REALS
    input0 = Operand()
    input1 = Operand()
    transpose_in0 = Flag(False)
    transpose_in1 = Flag(False)
    output = Result()

    def shape(self, a: Tensor, b: Tensor) -> Shape:
        if min(a.rank, b.rank) < 2:
            raise Invalid(f"multiplies matrices, not {a} and {b}")
        rows, left = a.dims[-2:][:: -1 if self.transpose_in0 else 1]
        right, columns = b.dims[-2:][:: -1 if self.transpose_in1 else 1]
        if left != right:
            raise Invalid(f"cannot multiply rows of {left} with columns of {right}")
        return (*broadcast_shapes(a.dims[:-2], b.dims[:-2]), rows, columns)

    def compute(self, a: Array, b: Array) -> Array:
        a = a.swapaxes(-1, -2) if self.transpose_in0 else a
        return a @ (b.swapaxes(-1, -2) if self.transpose_in1 else b)
