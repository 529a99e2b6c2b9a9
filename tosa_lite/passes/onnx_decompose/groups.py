"""Selections behind DequantizeLinear, which run on the stored integers.

Dequantizing keeps order, so `select(DQ(x)) = DQ(select(x))`. A QuantizeLinear that follows then
cancels against that DQ if it has the same scale, and else the pair is what requantizes.
"""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.base import INPUT_NAMES, NODE_NAME, OUTPUT_NAMES, PROTO
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE, Scale, as_linear, scale_of
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.types import DYNAMIC, Tensor, type_from, type_of
from tosa_lite.ir.xdsl_internals import new_op, operands_of, users_of
from tosa_lite.passes.onnx_decompose.nodes import to_lite
from tosa_lite.rewriting import Builder


class Linear(NamedTuple):
    """A QuantizeLinear or DequantizeLinear node with one constant scale."""

    node: onnx.OnnxOp
    scale: Scale

    def apply(self, b: Builder, kind: str, x: SSAValue) -> SSAValue:
        """A new node of either kind, with this one's parameters."""
        node, scale = self
        constants = [c for value in node.inputs[1:] if value and (c := constant_of(value))]
        if len(constants) == 1:  # the zero point tells QuantizeLinear its type
            constants.append(Constant.of_values([0], scale.stored, constants[0].type.dims))
        parameters = [
            onnx.build_node(b, "Constant", (), [c.type], value=c).results[0] for c in constants
        ]
        result = Tensor(type_of(x).shape, scale.stored if kind == QUANTIZE else scale.real)
        attributes = node.attributes | node.properties
        for name in (NODE_NAME, INPUT_NAMES, OUTPUT_NAMES, PROTO):
            attributes.pop(name, None)
        if kind != node.op_type:
            attributes = {n: a for n, a in attributes.items() if node.is_reserved(n)}
        if isinstance(node, onnx.Custom):
            attributes["function_name"] = onnx.to_attribute(kind)
        cls = onnx.Custom if isinstance(node, onnx.Custom) else onnx.op_class(f"onnx.{kind}")
        copy = new_op(cls, [x, *parameters], [type_from(result)], {}, attributes, b.location)
        return b.adopt(copy).results[0]


def linear(op: object, kind: str) -> Linear | None:
    node = as_linear(op, kind) if isinstance(op, onnx.OnnxOp) else None
    scale = None if node is None else scale_of(node)
    return None if node is None or scale is None else Linear(node, scale)


class Group(NamedTuple):
    """A selection, the scale of the integers that it can run on, and its only user if that is Q."""

    op: onnx.Selection
    working: Linear
    quantize: Linear | None


def group_of(op: onnx.Selection) -> Group | None:
    source = linear(defining_op(op.operands[0]), DEQUANTIZE)
    if source is None or isinstance(op, onnx.AveragePool):
        return None
    users = users_of(op.results[0])
    quantize = linear(users[0], QUANTIZE) if len(users) == 1 else None
    if isinstance(op, onnx.ScatterElements):
        updates = linear(defining_op(op.operands[2]), DEQUANTIZE)
        if op.reduction in ("add", "mul") or (updates is None and op.reduction != "none"):
            return None
        if updates is not None and updates.scale == source.scale:
            return Group(op, source, quantize)
        # Quantizing keeps order too, so both operands may move to the result's scale first.
        return None if quantize is None else Group(op, quantize, quantize)
    if isinstance(op, onnx.MaxPool) and _may_see_only_padding(op):
        # Such a window gives the lowest float, which no stored integer stands for.
        return None if quantize is None or any(op.outputs[1:]) else Group(op, quantize, quantize)
    return Group(op, source, quantize)


def _may_see_only_padding(op: onnx.MaxPool) -> bool:
    sizes = op.input_sizes
    if DYNAMIC in sizes:
        return True
    axes = zip(op.window(sizes), sizes, op.computed_types()[0].dims[2:])
    return not all(slide.inside(size, count).length.all() for slide, size, count in axes)


def stored_results(group: Group, b: Builder) -> list[SSAValue | None]:
    """As `to_lite`, but the first value is integers of the group's working scale."""
    op, working, _ = group
    operands = list(operands_of(op))
    for index in (0, 2) if isinstance(op, onnx.ScatterElements) else (0,):
        source = linear(defining_op(operands[index]), DEQUANTIZE)
        if source is not None and source.scale == working.scale:
            operands[index] = source.node.operands[0]
        else:
            operands[index] = working.apply(b, QUANTIZE, operands[index])
    return to_lite(op, b, operands, working.scale.zero_point)


def quantized_group(quantize: onnx.OnnxOp) -> Group | None:
    """The group that a QuantizeLinear ends, if that is the only user of all that it gives."""
    op = defining_op(quantize.operands[0]) if as_linear(quantize, QUANTIZE) else None
    if not isinstance(op, onnx.Selection) or any(r.first_use for r in tuple(op.results)[1:]):
        return None
    group = group_of(op)
    return group if group is not None and group.quantize is not None else None


def group_to_lite(group: Group, b: Builder) -> SSAValue:
    """The result of a `quantized_group`'s QuantizeLinear. Differing scales add Q and DQ nodes."""
    stored, (_, working, quantize) = stored_results(group, b)[0], group
    assert stored is not None and quantize is not None
    if working.scale == quantize.scale:
        return stored
    return quantize.apply(b, QUANTIZE, working.apply(b, DEQUANTIZE, stored))
