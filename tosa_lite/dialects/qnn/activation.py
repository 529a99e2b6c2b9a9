"""Activation functions."""

from __future__ import annotations

from tosa_lite.dialects.qnn.base import Choice, OnInput, Takes, check_axes
from tosa_lite.dialects.qnn.elementwise import Binary, Unary
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Float, Int
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import erf


def _hard_swish(x: Array) -> Array:
    return x * np.clip(x / 6 + 0.5, 0, 1)


class Relu(Unary):
    """max(x, 0)."""

    name = "qnn.Relu"

    def compute(self, *reals: Array) -> Array:
        return np.maximum(reals[0], 0)


class ReluMinMax(Unary):
    """x, limited to [min_value, max_value]."""

    name = "qnn.ReluMinMax"
    min_value = Float()
    max_value = Float()

    def shape(self, *operands: Tensor) -> Shape:
        if not self.min_value <= self.max_value:
            raise Invalid(f"has min_value {self.min_value} above max_value {self.max_value}")
        return operands[0].dims

    def compute(self, *reals: Array) -> Array:
        return np.clip(reals[0], self.min_value, self.max_value)


class Prelu(Binary):
    """x where it is not negative, else x * slope."""

    name = "qnn.Prelu"
    TAKES = Takes.REALS

    def shape(self, *operands: Tensor) -> Shape:
        x, slope = operands
        if super().shape(x, slope) != x.dims:
            raise Invalid(f"has a slope {slope} that does not broadcast to {x}")
        return x.dims

    def compute(self, *reals: Array) -> Array:
        x, slope = reals
        return np.where(x < 0, x * slope, x)


class Sigmoid(Unary):
    """1 / (1 + exp(-x))."""

    name = "qnn.Sigmoid"

    def compute(self, *reals: Array) -> Array:
        return 1 / (1 + np.exp(-reals[0]))


class Tanh(Unary):
    """The hyperbolic tangent of x."""

    name = "qnn.Tanh"
    UFUNC = "tanh"


class Gelu(Unary):
    """x * (1 + erf(x / sqrt(2))) / 2."""

    name = "qnn.Gelu"

    def compute(self, *reals: Array) -> Array:
        return reals[0] * (1 + erf(reals[0] * 0.5**0.5)) / 2


class HardSwish(Unary):
    """x * clip(x / 6 + 1 / 2, 0, 1)."""

    name = "qnn.HardSwish"

    def compute(self, *reals: Array) -> Array:
        return _hard_swish(reals[0])


class Neuron(Unary):
    """HARD_SIGMOID is clip(alpha * x + beta, 0, 1); SOFTPLUS is log(1 + exp(beta * x)) / beta."""

    name = "qnn.ElementWiseNeuron"
    operation = Choice({"HARD_SIGMOID": 2, "HARD_SWISH": 3, "SOFTPLUS": 7})
    alpha = Float(1.0)
    beta = Float(1.0)

    def shape(self, *operands: Tensor) -> Shape:
        if self.operation == "SOFTPLUS" and not self.beta > 0:
            raise Invalid(f"needs a positive beta for SOFTPLUS, not {self.beta}")
        return operands[0].dims

    def compute(self, *reals: Array) -> Array:
        (x,) = reals
        if self.operation == "HARD_SIGMOID":
            return np.clip(self.alpha * x + self.beta, 0, 1)
        if self.operation == "SOFTPLUS":
            return np.logaddexp(self.beta * x, 0) / self.beta
        return _hard_swish(x)


class Exponentials(OnInput):
    TAKES = Takes.REALS
    axis = Int()
    beta = Float(1.0)

    def shape(self, x: Tensor) -> Shape:
        check_axes((self.axis,), x)
        return x.dims

    def logarithms(self, x: Array) -> Array:
        x = self.beta * x
        x = x - x.max(self.axis, keepdims=True)
        return x - np.log(np.exp(x).sum(self.axis, keepdims=True))


class Softmax(Exponentials):
    """exp(beta * x), divided by its sum along `axis`."""

    name = "qnn.Softmax"

    def compute(self, x: Array) -> Array:
        return np.exp(self.logarithms(x))


class LogSoftmax(Exponentials):
    """The logarithm of `Softmax`."""

    name = "qnn.LogSoftmax"

    def compute(self, x: Array) -> Array:
        return self.logarithms(x)
