"""Folds a constant scale or shift for each channel, such as a BatchNormalization, into a Conv."""

from __future__ import annotations

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import defining_op, producer
from tosa_lite.lowering.operands import dims, element, known
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F32
from tosa_lite.rewriting import Builder, Rewrite, rule


@rule
def fold_into_convolution(op: tosa.Add | tosa.Mul, b: Builder) -> Rewrite:
    """conv(x, w, b) * c = conv(x, w * c, b * c), and conv(x, w, b) + c = conv(x, w, b + c)"""
    x, constant = (op.input1, op.input2) if known(op.input1) is None else (op.input2, op.input1)
    back = producer(x, tosa.Transpose)
    conv = None if back is None else defining_op(back.input1)
    if back is None or not isinstance(conv, tosa.Convolution) or element(x) is not F32:
        return None
    if not (x.has_one_use() and conv.output.has_one_use()) or dims(op.output) != dims(x):
        return None
    values = _per_channel(constant, back.perms.index(len(back.perms) - 1), dims(conv.output)[-1])
    weight, bias = known(conv.weight), known(conv.bias)
    if values is None or weight is None or bias is None:
        return None
    operands = list(conv.operands)
    if isinstance(op, tosa.Mul):
        is_depthwise = isinstance(conv, tosa.DepthwiseConv2d)
        shape = weight.shape[2:] if is_depthwise else (-1, *[1] * (weight.ndim - 1))
        scaled = weight * values.reshape(shape)
        if not np.isfinite(scaled).all():
            return None
        operands[1:3] = b.const(scaled), b.const(bias * values)
    else:
        operands[2] = b.const(bias + values)
    return b.transpose(b.clone(conv, operands), back.perms)


def _per_channel(constant: SSAValue, axis: int, channels: int) -> Array | None:
    values = known(constant)
    if values is None or values.size != values.shape[axis] or not np.isfinite(values).all():
        return None
    return np.broadcast_to(values.ravel(), (channels,))
