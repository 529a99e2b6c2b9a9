"""BatchNormalization, for inference."""

from __future__ import annotations

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Finite, Positive
from tosa_lite.ir.operands import Operand
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, dims, need, need_float, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import widened
from tosa_lite.operators.base import check_floats
from tosa_lite.operators.norms.moments import (
    DEFAULT_EPSILON,
    Norm,
    channel_shape,
    check_per_channel,
    inverse_root,
    per_channel,
)
from tosa_lite.rewriting import Rewrite


class BatchNorm(Norm):
    """(x - mean) / sqrt(variance + epsilon) * scale + bias, with a value of each for a channel."""

    name = "tosa_lite.batch_norm"
    DOMAINS = (None, Finite(), Finite(), Finite(), Positive())
    bias = Operand()
    mean = Operand()
    variance = Operand()

    def infer(self, x: Tensor, *parameters: Tensor) -> Tensor:
        check_floats(x)
        if not x.rank:
            raise Invalid("cannot normalize a scalar")
        for parameter in parameters:
            check_floats(parameter)
            check_per_channel(parameter, x)
        return x

    def evaluate(self, x: Array, *parameters: Array) -> Array:
        shape = channel_shape(x.shape)
        scale, bias, mean, variance = (widened(each).reshape(shape) for each in parameters)
        return (widened(x) - mean) / np.sqrt(variance + self.epsilon) * scale + bias


@converts("BatchNormalization", opset=15)
def batch_normalization(
    b: NodeBuilder,
    x: Value,
    scale: Value,
    bias: Value,
    mean: Value,
    variance: Value,
    *,
    epsilon: float = DEFAULT_EPSILON,
    momentum: float = 0.9,
    spatial: int = 1,
    training_mode: int = 0,
) -> Value:
    need_float(x)
    need(not training_mode and not any(b.node.outputs[1:]), "training mode is not converted")
    need(rank(x), "its input must not be a scalar")
    parameters = scale, bias, mean, variance
    if spatial:
        return b.op(BatchNorm, x, *parameters, epsilon=epsilon)
    # Each element of an image is a channel of its own.
    rows, flat = b.reshape(x, (dims(x)[0], -1)), (b.reshape(each, (-1,)) for each in parameters)
    return b.reshape(b.op(BatchNorm, rows, *flat, epsilon=epsilon), dims(x))


@lowering(in_float32=True)
def lower_batch_norm(op: BatchNorm, b: TensorBuilder, x: Value, *parameters: Value) -> Rewrite:
    """batch_norm(x) = x * s + (bias - mean * s), where s = scale * rsqrt(variance + epsilon)"""
    scale, bias, mean, variance = (per_channel(b, each, x) for each in parameters)
    factor = b.mul(scale, inverse_root(b, variance, op.epsilon))
    shift = b.sub(bias, b.mul(mean, factor))
    return b.add(b.mul(x, factor), shift)


@spelling
def spell_batch_norm(op: BatchNorm, b: SpellingBuilder, x: Value, *parameters: Value) -> Rewrite:
    need(rank(x) > 1, "BatchNormalization needs a channel axis")
    flat = (b.reshape(each, (-1,)) for each in parameters)
    return b.float_node("BatchNormalization", x, *flat, epsilon=op.epsilon)
