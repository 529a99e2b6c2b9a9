"""LayerNormalization and RMSNormalization, over the last axes."""

from __future__ import annotations

from tosa_lite.ir.domains import Finite
from tosa_lite.ir.fields import Int
from tosa_lite.ir.operands import Operand, Operands
from tosa_lite.ir.shape_rules import check_axis
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, axis_in, dims, element, need, need_float, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import widened
from tosa_lite.operators.base import check_broadcasts_to, check_floats, check_optional
from tosa_lite.operators.norms.moments import DEFAULT_EPSILON, Norm, inverse_root, moments
from tosa_lite.rewriting import Rewrite


class OverLastAxes(Norm):
    DOMAINS = (Finite(),)
    axis = Int()

    @property
    def axes(self) -> tuple[int, ...]:
        return tuple(range(self.axis, type_of(self.input).rank))

    def infer(self, x: Tensor, *parameters: Tensor) -> Tensor:
        check_floats(x)
        check_axis(self.axis, x)
        for parameter in parameters:
            check_floats(parameter)
            check_broadcasts_to("scale or bias", parameter, x.dims)
        return x


class LayerNorm(OverLastAxes):
    """(x - mean) / sqrt(variance + epsilon) * scale + bias, over the axes from `axis` on."""

    name = "tosa_lite.layer_norm"
    bias = Operands(Operand())

    def infer(self, x: Tensor, *parameters: Tensor) -> Tensor:
        check_optional("bias", parameters[1:])
        return super().infer(x, *parameters)

    def evaluate(self, x: Array, scale: Array, *bias: Array) -> Array:
        return self.standardized(x, self.axes) * widened(scale) + sum(map(widened, bias))


class RmsNorm(OverLastAxes):
    """x / sqrt(mean(x * x) + epsilon) * scale, over the axes from `axis` on."""

    name = "tosa_lite.rms_norm"

    def evaluate(self, x: Array, scale: Array) -> Array:
        square = (widened(x) ** 2).mean(self.axes, keepdims=True)
        return widened(x) / np.sqrt(square + self.epsilon) * widened(scale)


@converts("LayerNormalization", opset=17)
def layer_normalization(
    b: NodeBuilder,
    x: Value,
    scale: Value,
    bias: Value | None = None,
    *,
    axis: int = -1,
    epsilon: float = DEFAULT_EPSILON,
    stash_type: int = 1,
) -> list[Value]:
    need_float(x)
    axis = axis_in(axis, rank(x))
    normal = b.op(LayerNorm, x, scale, *filter(None, [bias]), axis=axis, epsilon=epsilon)
    if not (b.is_used(1) or b.is_used(2)):
        return [normal]
    mean, _, inverse = moments(b, b.at_least_float32(x), range(axis, rank(x)), epsilon)
    return [normal, mean, inverse]


@converts("RMSNormalization", opset=23)
def rms_normalization(
    b: NodeBuilder,
    x: Value,
    scale: Value,
    *,
    axis: int = -1,
    epsilon: float = DEFAULT_EPSILON,
    stash_type: int = 1,
) -> Value:
    need_float(x)
    normal = b.op(RmsNorm, x, scale, axis=axis_in(axis, rank(x)), epsilon=epsilon)
    return b.cast(normal, element(scale))


@converts("SimplifiedLayerNormalization", opset=1)
def simplified_layer_normalization(
    b: NodeBuilder,
    x: Value,
    scale: Value,
    *,
    axis: int = -1,
    epsilon: float = DEFAULT_EPSILON,
    stash_type: int = 1,
) -> list[Value]:
    """ONNX Runtime's name for RMSNormalization, which it writes into ONNX's own domain."""
    normal = rms_normalization(b, x, scale, axis=axis, epsilon=epsilon)
    if not b.is_used(1):
        return [normal]
    x = b.at_least_float32(x)
    square = maths.mean(b, b.mul(x, x), range(axis_in(axis, rank(x)), rank(x)))
    return [normal, inverse_root(b, square, epsilon)]


@lowering(in_float32=True)
def lower_layer_norm(
    op: LayerNorm, b: TensorBuilder, x: Value, scale: Value, bias: Value | None = None
) -> Rewrite:
    """layer_norm(x) = (x - mean) * rsqrt(variance + epsilon) * scale + bias"""
    _, centred, inverse = moments(b, x, op.axes, op.epsilon)
    scaled = b.mul(b.mul(centred, inverse), scale)
    return scaled if bias is None else b.add(scaled, bias)


@lowering(in_float32=True)
def lower_rms_norm(op: RmsNorm, b: TensorBuilder, x: Value, scale: Value) -> Rewrite:
    """rms_norm(x) = x * rsqrt(mean(x * x) + epsilon) * scale"""
    square = maths.mean(b, b.mul(x, x), op.axes)
    return b.mul(b.mul(x, inverse_root(b, square, op.epsilon)), scale)


@spelling
def spell_layer_norm(
    op: LayerNorm | RmsNorm, b: SpellingBuilder, x: Value, *parameters: Value
) -> Rewrite:
    row = dims(x)[op.axis :]
    need(all(dims(each) == row for each in parameters), "its parameters must have a row's shape")
    is_centred = isinstance(op, LayerNorm)
    op_type, since = ("LayerNormalization", 17) if is_centred else ("RMSNormalization", 23)
    return b.float_node(op_type, x, *parameters, since=since, axis=op.axis, epsilon=op.epsilon)
