"""Reductions, searches and normalizations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from tosa_lite.dialects.qnn.base import (
    Fields,
    OnInput,
    QnnOp,
    Takes,
    check_axes,
    check_shape,
)
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Flag, Float, Int, Ints
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I32, Element
from tosa_lite.numerics.shapes import with_size


class Reducing(OnInput):
    FUNCTION: ClassVar[str]  # NumPy's
    TAKES = Takes.NUMBERS
    keep_dims = Flag(False)

    def reduced_shape(self, x: Tensor, axes: Shape) -> Shape:
        check_axes(axes, x)
        kept = [axis for axis in range(x.rank) if self.keep_dims or axis not in axes]
        return tuple(1 if axis in axes else x.dims[axis] for axis in kept)


class Reduce(Reducing):
    axes = Ints()

    def shape(self, x: Tensor) -> Shape:
        return self.reduced_shape(x, self.axes)

    def compute(self, x: Array) -> Array:
        return getattr(np, self.FUNCTION)(x, self.axes)

    def fields_before(self, perm: Shape) -> Fields | None:
        return {"axes": tuple(sorted(perm[a] for a in self.axes))} if self.keep_dims else None


class ReduceSum(Reduce):
    """The sum over `axes`."""

    name = "qnn.ReduceSum"
    FUNCTION = "sum"


class ReduceMean(Reduce):
    """The mean over `axes`."""

    name = "qnn.ReduceMean"
    FUNCTION = "mean"
    TAKES = Takes.REALS


class ReduceMax(Reduce):
    """The maximum over `axes`."""

    name = "qnn.ReduceMax"
    FUNCTION = "max"
    SELECTS = True


class ReduceMin(Reduce):
    """The minimum over `axes`."""

    name = "qnn.ReduceMin"
    FUNCTION = "min"
    SELECTS = True


class Search(Reducing):
    SELECTS = True
    axis = Int()

    def shape(self, x: Tensor) -> Shape:
        return self.reduced_shape(x, (self.axis,))

    def element(self, *operands: Tensor) -> Element:
        super().element(*operands)
        return I32

    def compute(self, x: Array) -> Array:
        return getattr(np, self.FUNCTION)(x, self.axis)


class Argmax(Search):
    """Where along `axis` the first maximum is."""

    name = "qnn.Argmax"
    FUNCTION = "argmax"


class Argmin(Search):
    """Where along `axis` the first minimum is."""

    name = "qnn.Argmin"
    FUNCTION = "argmin"


class TopK(QnnOp):
    """The k largest or smallest along the last axis, in order, and where they are."""

    name = "qnn.TopK"
    TAKES = Takes.NUMBERS
    SELECTS = True
    input = Operand()
    k = Int()
    largest = Flag(True)
    values = Result()
    indices = Result()

    def infer(self, *operands: Tensor) -> Sequence[Tensor]:
        (x,) = operands
        if not x.rank or not 1 <= self.k <= x.dims[-1]:
            raise Invalid(f"cannot take {self.k} along the last axis of {x}")
        shape = with_size(x.dims, x.rank - 1, self.k)
        return [Tensor(shape, self.element(x)), Tensor(shape, I32)]

    def compute(self, x: Array) -> list[Array]:
        descending = -x if x.dtype.kind == "f" else ~x
        order = np.argsort(descending if self.largest else x, kind="stable")[..., : self.k]
        return [np.take_along_axis(x, order, -1), order]


class Normalization(OnInput):
    """x is normalized, multiplied by `weight`, and moved by `bias`."""

    TAKES = Takes.REALS
    weight = Operand()

    def weight_shape(self, x: Tensor) -> Shape:
        return x.dims[-1:]

    def normalized(self, x: Array) -> Array:
        return x

    def shape(self, x: Tensor, *parameters: Tensor) -> Shape:
        for name, parameter in zip(("weight", "bias"), parameters):
            check_shape(name, parameter, self.weight_shape(x))
        return x.dims

    def compute(self, x: Array, weight: Array, *bias: Array) -> Array:
        return self.normalized(x) * weight + sum(bias)


def _standardized(x: Array, axes: Shape, epsilon: float) -> Array:
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + epsilon)


class OfChannels(Normalization):
    bias = Operand()

    def weight_shape(self, x: Tensor) -> Shape:
        if x.rank < 2:
            raise Invalid(f"needs a batch and channels, not {x}")
        return x.dims[-1:]


class Batchnorm(OfChannels):
    """x * weight + bias, by channel. The mean and the variance are folded into those."""

    name = "qnn.Batchnorm"


class GroupNorm(OfChannels):
    """Each of `group` runs of channels, in each image, gets the mean 0 and the variance 1."""

    name = "qnn.GroupNorm"
    epsilon = Float()
    group = Int(1)

    def weight_shape(self, x: Tensor) -> Shape:
        (channels,) = super().weight_shape(x)
        if self.group < 1 or channels % self.group:
            raise Invalid(f"cannot cut {channels} channels into {self.group} groups")
        return (channels,)

    def normalized(self, x: Array) -> Array:
        groups = x.reshape(len(x), -1, self.group, x.shape[-1] // self.group)
        return _standardized(groups, (1, 3), self.epsilon).reshape(x.shape)


class OfLastAxes(Normalization):
    epsilon = Float()
    axes = Ints()

    def weight_shape(self, x: Tensor) -> Shape:
        check_axes(self.axes, x)
        if self.axes != tuple(range(self.axes[0], x.rank)):
            raise Invalid(f"normalizes the last axes of {x}, not {list(self.axes)}")
        return x.dims[self.axes[0] :]


class LayerNorm(OfLastAxes):
    """x gets the mean 0 and the variance 1 over `axes`, then its weight and bias."""

    name = "qnn.LayerNorm"
    bias = Operand()

    def normalized(self, x: Array) -> Array:
        return _standardized(x, self.axes, self.epsilon)


class RmsNorm(OfLastAxes):
    """x / sqrt(mean(x * x) + epsilon) * weight, with the mean over `axes`."""

    name = "qnn.RmsNorm"

    def normalized(self, x: Array) -> Array:
        return x / np.sqrt((x * x).mean(self.axes, keepdims=True) + self.epsilon)
