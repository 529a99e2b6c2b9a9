"""A Q/DQ group becomes one `qnn` op on quantized types, and the other casts become QNN's."""

from __future__ import annotations

from tosa_lite.dialects import qnn, quant
from tosa_lite.ir.quantized import quantized_element
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.operands import element, known, need
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I32, Element
from tosa_lite.quantization.casts import storage_bounds
from tosa_lite.quantization.groups import Group, group_of
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.qnn.elements import channel_axis
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule

_WITH_WEIGHTS = qnn.Convolution | qnn.FullyConnected | qnn.MatMul
_BIAS = 2  # its place among the operands


@qnn_rule
def join_group(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    """qcast(op(dcast(x))) = op(x), and op(dcast(x)) = dcast(op(x)) for an op that selects"""
    group = None if isinstance(op, qnn.Cast | qnn.Requantizing | qnn.GroupNorm) else group_of(op)
    if group is None:
        return None
    group = _with_quantized_bias(group, g)
    may_vary = group.data.keys() - {0} if isinstance(op, _WITH_WEIGHTS) else ()
    others = [value for place, value in group.data.items() if place not in may_vary]
    if not group.is_dequantized or any(channel_axis(element(x)) is not None for x in others):
        return None
    operands, working = group.operands(), _result_element(group)
    if working is None:
        return None
    if isinstance(op, qnn.Pad):  # its constant may lie outside the input's range
        operands = [g.convert(operands[0], working)]
    declared = [type_of(result) for result in op.results]
    stored = [t._replace(element=working) if t.element.is_float else t for t in declared]
    return [
        g.base.op(quant.DequantizeCast, value, element=tensor.element)
        if tensor.element.is_float
        else value
        for value, tensor in zip(g.clone(op, operands, *stored), declared)
    ]


def _result_element(group: Group) -> Element | None:
    op = group.op
    assert isinstance(op, qnn.QnnOp)
    if not op.result_type.element.is_float:  # a comparison or a search
        return group.shared_element
    if len(op.results) > 1 or (isinstance(op, qnn.Reduce) and op.SELECTS):
        return group.shared_element
    picks = op.SELECTS or (isinstance(op, qnn.Pad) and not op.pad_constant_value)
    return group.result_element(through_clamps=True) or (group.shared_element if picks else None)


def _with_quantized_bias(group: Group, g: QnnBuilder) -> Group:
    """A float bias of a quantized layer becomes i32, at the scale of the products."""
    if not isinstance(group.op, _WITH_WEIGHTS) or _BIAS not in group.data:
        return group
    x, weight, bias = (element(value).quantization for value in group.data.values())
    values = known(group.data[_BIAS])
    if x is None or weight is None or bias is not None or values is None:
        return group
    scales = np.float32(x.scales[0]) * np.array(weight.scales, np.float32)
    if values.size != len(scales):
        scales = scales.min(keepdims=True)
    parameters = x._replace(
        storage=I32,
        scales=tuple(scales.tolist()),
        zero_points=(0,) * len(scales),
        axis=0 if len(scales) > 1 else None,
    )
    return Group(group.op, group.data | {_BIAS: g.real(values, quantized_element(parameters))})


@qnn_rule
def cast_to_qnn(op: quant.QuantCast, g: QnnBuilder) -> Rewrite:
    """qcast = Quantize, dcast = Dequantize, and scast = Cast"""
    if isinstance(op, quant.StorageCast):
        return g.cast(op.input, op.result_type.element)
    need(not storage_bounds(op.result_type.element), "QNN's types have no narrowed bounds")
    return g.convert(op.input, op.result_type.element)
