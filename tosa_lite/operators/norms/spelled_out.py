"""Finds the normalizations that older opsets, and many models, spell out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import constant_of, defining_op, producer, splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.operands import Value, dims, element, rank
from tosa_lite.lowering.rules import recognizer
from tosa_lite.numerics.elements import F64
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.formulas import added_to, monomial, private_producer
from tosa_lite.operators.norms.group_norm import GroupNorm
from tosa_lite.operators.norms.layer_norm import LayerNorm, RmsNorm
from tosa_lite.operators.norms.moments import channel_shape
from tosa_lite.operators.power import Power
from tosa_lite.operators.reduce import Reduce
from tosa_lite.operators.square_root import SquareRoot
from tosa_lite.rewriting import Builder, Rewrite


@recognizer
def recognize_layer_norm(op: Divide | tosa.Mul, b: Builder) -> Rewrite:
    """x / sqrt(mean(x * x) + epsilon) = rms_norm(x); of x - mean(x), it is layer_norm(x)"""
    for x, radicand in _over_a_root(op):
        square_mean, epsilon = added_to(radicand) or (radicand, None)
        mean = _mean_of_last_axes(square_mean)
        if mean is None or epsilon is None or monomial(mean.input, x) != (1, 2):
            continue
        if type_of(x) != op.result_type or element(x) is F64:  # `epsilon` is an f32
            continue
        axis = mean.axes[0]
        ones = b.splat(1, element(x), dims(x)[axis:])
        centring = producer(x, tosa.Sub)
        centre = None if centring is None else _mean_of_last_axes(centring.input2)
        if centring and centre and (centre.input, centre.axes) == (centring.input1, mean.axes):
            return b.op(LayerNorm, centre.input, ones, axis=axis, epsilon=epsilon)
        return b.op(RmsNorm, x, ones, axis=axis, epsilon=epsilon)
    return None


def _over_a_root(op: Divide | tosa.Mul) -> Iterator[tuple[Value, Value]]:
    """Each x and y for which the op is x / sqrt(y)."""
    if isinstance(op, Divide):
        if root := private_producer(op.input2, SquareRoot):
            yield op.input1, root.input
        return
    for x, factor in permutations((op.input1, op.input2)):
        inverse, power = private_producer(factor, Divide), private_producer(factor, Power)
        if inverse is not None and splat_of(inverse.input1) == 1:
            yield from ((x, radicand) for _, radicand in _over_a_root(inverse))
        elif power is not None and splat_of(power.input2) == -0.5:
            yield x, power.input1


def _mean_of_last_axes(value: Value) -> Reduce | None:
    mean = producer(value, Reduce)
    if mean is None or mean.reducer != "MEAN" or not mean.axes or not element(value).is_float:
        return None
    return mean if mean.axes == tuple(range(mean.axes[0], rank(value))) else None


@recognizer
def recognize_group_norm(op: tosa.Reshape, b: Builder) -> Rewrite:
    """reshape(instance_norm(reshape(x, [N, groups, -1]))) = group_norm(x)"""
    norm = private_producer(op.input1, GroupNorm)
    grouping = None if norm is None else producer(norm.input, tosa.Reshape)
    if norm is None or grouping is None or (splat_of(norm.scale), splat_of(norm.bias)) != (1, 0):
        return None
    x = grouping.input1
    if type_of(x) != op.result_type or rank(x) < 2 or dims(x)[0] != dims(norm.input)[0]:
        return None
    if dims(x)[1] % norm.groups:
        return None
    ones, zeros = (b.splat(number, element(x), dims(x)[1:2]) for number in (1, 0))
    return b.clone(norm, [x, ones, zeros])


@recognizer
def scale_into_norm(op: tosa.Mul | tosa.Add, b: Builder) -> Rewrite:
    """norm(x) * scale + bias = norm(x, scale, bias), for a norm that has neither yet"""
    for normal, parameter in permutations((op.input1, op.input2)):
        norm, values = defining_op(normal), constant_of(parameter)
        if not isinstance(norm, LayerNorm | RmsNorm | GroupNorm) or values is None:
            continue
        x, scale, *bias = norm.operands
        if isinstance(norm, GroupNorm):
            shape = channel_shape(dims(x))
        else:
            shape = (1,) * norm.axis + dims(x)[norm.axis :]
        has_bias = any(splat_of(each) != 0 for each in bias)
        if values.type.shape != shape or has_bias or not normal.has_one_use():
            continue
        own_shape = dims(x)[1:2] if isinstance(norm, GroupNorm) else dims(x)[norm.axis :]
        fitted = b.const(values.with_type(values.type._replace(shape=own_shape)))
        if isinstance(op, tosa.Mul) and splat_of(scale) == 1:
            return b.clone(norm, [x, fitted, *bias])
        if isinstance(op, tosa.Add) and not isinstance(norm, RmsNorm):
            return b.clone(norm, [x, scale, fitted])
    return None
