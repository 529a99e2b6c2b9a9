"""What the normalizations share, in their meanings and in their lowerings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Float
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.lowering import maths
from tosa_lite.lowering.operands import Value, dims
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import widened
from tosa_lite.numerics.shapes import with_size
from tosa_lite.operators.base import StaticOp

DEFAULT_EPSILON = 1e-5


class Norm(StaticOp):
    input = Operand()
    scale = Operand()
    epsilon = Float(DEFAULT_EPSILON)
    output = Result()

    def standardized(self, x: Array, axes: Sequence[int]) -> Array:
        centred = widened(x) - widened(x).mean(tuple(axes), keepdims=True)
        return centred / np.sqrt((centred**2).mean(tuple(axes), keepdims=True) + self.epsilon)


def channels_of(shape: Shape) -> int:
    return shape[1] if len(shape) > 1 else 1


def check_per_channel(vector: Tensor, x: Tensor) -> None:
    if vector.shape != (channels_of(x.dims),):
        raise Invalid(f"needs one value for each channel of {x}, not {vector}")


def channel_shape(shape: Shape) -> Shape:
    """That of a vector which broadcasts along the channels."""
    return with_size((1,) * len(shape), min(1, len(shape) - 1), channels_of(shape))


def per_channel(b: TensorBuilder, vector: Value, x: Value) -> Value:
    return b.reshape(vector, channel_shape(dims(x)))


class Moments(NamedTuple):
    mean: Value
    centred: Value
    inverse_deviation: Value


def moments(b: TensorBuilder, x: Value, axes: Sequence[int], epsilon: float) -> Moments:
    """The variance is taken of x less its mean, since E[x²] - E[x]² would cancel."""
    mean = maths.mean(b, x, axes)
    centred = b.sub(x, mean)
    variance = maths.mean(b, b.mul(centred, centred), axes)
    return Moments(mean, centred, inverse_root(b, variance, epsilon))


def inverse_root(b: TensorBuilder, variance: Value, epsilon: float) -> Value:
    return b.op(tosa.Rsqrt, b.add(variance, epsilon))
