"""Puts QuantizeLinear and DequantizeLinear nodes into a model."""

from __future__ import annotations

from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from tosa_lite.calibration.placement import BIAS, WEIGHT, Weight
from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.base import OPSETS, OUTPUT_NAMES
from tosa_lite.dialects.onnx.operators import RUNTIME_DOMAIN
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.locations import location_at, origin_of
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.xdsl_internals import erase, operands_of, users_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import F32, Element
from tosa_lite.numerics.quantization import quantize
from tosa_lite.quantization.casts import OPSET_WITH_AXIS, linear_node
from tosa_lite.rewriting import Builder
from tosa_lite.rewriting.draft import is_unused
from tosa_lite.rewriting.edits import insert_before, replace_operand


class LinearNodes:
    def __init__(self, module: ModuleOp) -> None:
        opsets, self._domain = onnx.opsets_of(module), ""
        if opsets.get("", onnx.DEFAULT_OPSET) < OPSET_WITH_AXIS:
            self._domain = RUNTIME_DOMAIN  # it has the two nodes, with an axis, beside any opset
            module.attributes[OPSETS] = onnx.to_attribute({RUNTIME_DOMAIN: 1} | opsets)

    def quantize(self, value: SSAValue, quantized: Element) -> None:
        """From now on, all its users see it rounded."""
        source, users = defining_op(value), dict.fromkeys(users_of(value))
        block = value.owner if isinstance(value.owner, Block) else value.owner.parent
        assert block is not None
        if source is None:
            served, role = next(iter(users)), f"input{list[SSAValue](block.args).index(value)}"
        else:
            served, role = source, f"output{list[SSAValue](source.results).index(value)}"
        b = Builder(_beside(served, f"quantize_{role}"))
        stored = linear_node(b, QUANTIZE, value, quantized, self._domain)
        b.location = _beside(served, f"dequantize_{role}")
        rounded = linear_node(b, DEQUANTIZE, stored, quantized, self._domain)
        _pass_name_on(value, rounded)
        insert_before(block.first_op if source is None else source.next_op, b.ops)
        replace_operand(users, value, rounded)

    def quantize_weight(self, weight: Weight, quantized: Element) -> None:
        b = Builder(_beside(weight.node, "weight"))
        stored = _constant(
            b, Constant.of_array(quantize(weight.values, quantized), quantized.storage)
        )
        real = linear_node(b, DEQUANTIZE, stored, quantized, self._domain)
        _set_input(weight.node, WEIGHT, real, b)


def set_bias(node: onnx.OnnxOp, bias: Array) -> None:
    b = Builder(_beside(node, "bias"))
    _set_input(node, BIAS, _constant(b, Constant.of_array(bias, F32)), b)


def _beside(node: Operation, role: str) -> Any:
    """A location of its own for a new node, which tells the user which of theirs it serves."""
    origin = origin_of(node.location)
    if origin is None:
        return node.location
    return location_at(origin._replace(node=f"{origin.node or ''}/{role}"))


def _constant(b: Builder, value: Constant) -> SSAValue:
    return onnx.build_node(b, "Constant", (), [value.type], value=value).results[0]


def _set_input(node: onnx.OnnxOp, index: int, value: SSAValue, b: Builder) -> None:
    """`b` has the ops that make the value. `index` may be that of an input to be added."""
    insert_before(node, b.ops)
    operands = list(operands_of(node))
    old = defining_op(operands[index]) if index < len(operands) else None
    node.operands = [*operands[:index], value, *operands[index + 1 :]]
    if old is not None and is_unused(old):
        erase(old)


def _pass_name_on(value: SSAValue, rounded: SSAValue) -> None:
    """A tensor's name stays with what its readers get, as the model's outputs must keep theirs."""
    source, dequantize = defining_op(value), defining_op(rounded)
    if not isinstance(source, onnx.OnnxOp) or dequantize is None:
        return
    names = list(source.note(OUTPUT_NAMES) or ())
    index = list[SSAValue](source.results).index(value)
    if index < len(names):
        dequantize.attributes[OUTPUT_NAMES] = onnx.to_attribute([names[index]])
        names[index] += "/unrounded"
        source.attributes[OUTPUT_NAMES] = onnx.to_attribute(names)
