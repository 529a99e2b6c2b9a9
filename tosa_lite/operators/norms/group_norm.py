"""GroupNormalization, and InstanceNormalization, in which each channel is a group."""

from __future__ import annotations

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Finite
from tosa_lite.ir.fields import Int
from tosa_lite.ir.operands import Operand
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, dims, element, need, need_float, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import widened
from tosa_lite.operators.base import check_floats
from tosa_lite.operators.norms.moments import (
    DEFAULT_EPSILON,
    Norm,
    channel_shape,
    channels_of,
    check_per_channel,
    moments,
    per_channel,
)
from tosa_lite.rewriting import Rewrite

_FIRST_OPSET_SCALED_BY_CHANNEL = 21


class GroupNorm(Norm):
    """Standardizes each group of an image's channels, then scales and shifts each channel."""

    name = "tosa_lite.group_norm"
    DOMAINS = (Finite(),)
    TAKES_EMPTY = True
    bias = Operand()
    groups = Int()

    def infer(self, x: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
        check_floats(x, scale, bias)
        if x.rank < 2 or self.groups < 1 or x.dims[1] % self.groups:
            raise Invalid(f"cannot make {self.groups} groups of the channels of {x}")
        check_per_channel(scale, x)
        check_per_channel(bias, x)
        return x

    def evaluate(self, x: Array, scale: Array, bias: Array) -> Array:
        if not x.size:
            return x
        normal = self.standardized(x.reshape(len(x), self.groups, -1), [2]).reshape(x.shape)
        shape = channel_shape(x.shape)
        return normal * widened(scale).reshape(shape) + widened(bias).reshape(shape)


@converts("InstanceNormalization", opset=22)
def instance_normalization(
    b: NodeBuilder, x: Value, scale: Value, bias: Value, *, epsilon: float = DEFAULT_EPSILON
) -> Value:
    need_float(x)
    return b.op(GroupNorm, x, scale, bias, groups=channels_of(dims(x)), epsilon=epsilon)


@converts("GroupNormalization", opset=21)
def group_normalization(
    b: NodeBuilder,
    x: Value,
    scale: Value,
    bias: Value,
    *,
    num_groups: int,
    epsilon: float = DEFAULT_EPSILON,
    stash_type: int = 1,
) -> Value:
    need(rank(x) > 1 and num_groups > 0, "it needs a channel axis and at least one group")
    need(dims(x)[1] % num_groups == 0, f"{dims(x)[1]} channels do not make {num_groups} groups")
    if b.node.opset >= _FIRST_OPSET_SCALED_BY_CHANNEL:
        return b.op(GroupNorm, x, scale, bias, groups=num_groups, epsilon=epsilon)
    groups = b.reshape(x, (dims(x)[0], num_groups, -1))
    return b.reshape(instance_normalization(b, groups, scale, bias, epsilon=epsilon), dims(x))


@lowering(in_float32=True)
def lower_group_norm(
    op: GroupNorm, b: TensorBuilder, x: Value, scale: Value, bias: Value
) -> Rewrite:
    """group_norm(x) = (x - mean) * rsqrt(variance + epsilon) * scale + bias"""
    scale, bias = per_channel(b, scale, x), per_channel(b, bias, x)
    if op.groups == dims(x)[1]:  # the two factors can be multiplied first
        _, centred, inverse = moments(b, x, range(2, rank(x)), op.epsilon)
        return b.add(b.mul(centred, b.mul(inverse, scale)), bias)
    _, centred, inverse = moments(b, b.reshape(x, (dims(x)[0], op.groups, -1)), [2], op.epsilon)
    return b.add(b.mul(b.reshape(b.mul(centred, inverse), dims(x)), scale), bias)


@spelling
def spell_group_norm(
    op: GroupNorm, b: SpellingBuilder, x: Value, scale: Value, bias: Value
) -> Rewrite:
    """As InstanceNormalization, which far more runtimes have, with each group as a channel."""
    if op.groups == dims(x)[1] and rank(x) > 2:
        flat = (b.reshape(each, (-1,)) for each in (scale, bias))
        return b.float_node("InstanceNormalization", x, *flat, epsilon=op.epsilon)
    groups = b.reshape(x, (dims(x)[0], op.groups, -1))
    neutral = (b.splat(number, element(x), (op.groups,)) for number in (1, 0))
    normal = b.float_node(
        "InstanceNormalization", groups, *neutral, result=type_of(groups), epsilon=op.epsilon
    )
    scaled = b.mul(b.reshape(normal, dims(x)), per_channel(b, scale, x))
    return b.add(scaled, per_channel(b, bias, x))
