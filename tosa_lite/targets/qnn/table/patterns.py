"""Runs of nodes that ONNX Runtime or the provider treats as one."""

from __future__ import annotations

from contextlib import suppress
from itertools import permutations
from math import sqrt

from xdsl.dialects.func import ReturnOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.quantization import (
    DEQUANTIZE,
    QUANTIZE,
    as_linear,
    known_values,
    stored_element,
)
from tosa_lite.from_onnx.node import understood
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import ops_of, users_of
from tosa_lite.numerics.elements import F64
from tosa_lite.operators.hard_sigmoid import HardSigmoid
from tosa_lite.rewriting import Decline
from tosa_lite.targets.qnn.load_time import LoadTime
from tosa_lite.targets.qnn.simplify import is_swish_gate

_SAFE_RANK_OF_A_RESHAPE = 5
_SAME_CONSTANT = 1e-4

# ONNX Runtime makes these channels last, and then pushes the Transposes down the graph.
ON_IMAGES = {
    "AveragePool",
    "BatchNormalization",
    "Conv",
    "ConvTranspose",
    "DepthToSpace",
    "GlobalAveragePool",
    "GlobalMaxPool",
    "GridSample",
    "GroupNormalization",
    "InstanceNormalization",
    "LRN",
    "LpPool",
    "MaxPool",
    "Resize",
    "RoiAlign",
    "SpaceToDepth",
}
_STOPPING_TRANSPOSES = {
    "Einsum",
    "Expand",
    "Flatten",
    "GatherElements",
    "GatherND",
    "Gemm",
    "LayerNormalization",
    "MatMul",
    "Reshape",
    "ScatterElements",
    "ScatterND",
    "TopK",
}


def made_by(value: SSAValue, *op_types: str) -> onnx.OnnxOp | None:
    node = defining_op(value)
    return node if isinstance(node, onnx.OnnxOp) and node.op_type in op_types else None


def read_by(node: onnx.OnnxOp | None, *op_types: str) -> onnx.OnnxOp | None:
    """The node of such a type that alone reads the first result of this one."""
    user = None if node is None else node.results[0].get_user_of_unique_use()
    return user if isinstance(user, onnx.OnnxOp) and user.op_type in op_types else None


def is_an_output(value: SSAValue) -> bool:
    return any(isinstance(user, ReturnOp) for user in users_of(value))


def _beside(node: onnx.OnnxOp | None, number: float) -> SSAValue | None:
    """The other input of a node that has this number for one of its two."""
    for x, other in permutations(node.operands) if node and len(node.operands) == 2 else ():
        values = known_values(other)
        if values is not None and values.size == 1 and abs(values.item() - number) < _SAME_CONSTANT:
            return x
    return None


def gelu_around(erf: onnx.OnnxOp) -> list[onnx.OnnxOp]:
    """The nodes of x * (1 + erf(x / sqrt(2))) * 0.5, with the products in any order, or none."""
    scaling = made_by(erf.operands[0], "Div", "Mul") if erf.op_type == "Erf" else None
    gate = read_by(erf, "Add")
    first = read_by(gate, "Mul")
    if scaling is None or gate is None or first is None or read_by(scaling, "Erf") is None:
        return []
    x = _beside(scaling, sqrt(2) if scaling.op_type == "Div" else sqrt(0.5))
    if x is None or _beside(gate, 1) is None:
        return []
    for other in (read_by(first, "Mul"), *(made_by(value, "Mul") for value in first.operands)):
        factors = [] if other is None else [*first.operands, *other.operands]
        is_halved = _beside(first, 0.5) is not None or _beside(other, 0.5) is not None
        if other is not None and is_halved and x in factors:
            return [scaling, erf, gate, first, other]
    return []


def is_in_a_layer_norm(power: onnx.OnnxOp) -> bool:
    """(x - mean) / sqrt(mean((x - mean) ** 2) + epsilon) * scale + bias"""
    centred, node = made_by(power.operands[0], "Sub"), power
    if centred is None or made_by(centred.operands[1], "ReduceMean") is None:
        return False
    for op_type in ("ReduceMean", "Add", "Sqrt", "Div", "Mul", "Add"):
        if (following := read_by(node, op_type)) is None:
            return False
        node = following
    return True


def is_in_a_dynamic_layer(node: onnx.OnnxOp) -> bool:
    """DynamicQuantizeLinear, an integer product with weights, and the way back to floats."""
    if node.op_type == "DynamicQuantizeLinear":
        readers = users_of(node.results[0])
        return bool(readers) and all(map(_is_a_dynamic_product, readers))
    return _is_a_dynamic_product(node)


def _is_a_dynamic_product(op: Operation) -> bool:
    if not isinstance(op, onnx.OnnxOp) or op.op_type not in ("MatMulInteger", "ConvInteger"):
        return False
    is_dynamic = made_by(op.operands[0], "DynamicQuantizeLinear") is not None
    is_rescaled = read_by(read_by(op, "Cast"), "Mul") is not None
    return is_dynamic and is_rescaled and constant_of(op.operands[1]) is not None


def swish_gate_of(product: onnx.OnnxOp) -> onnx.OnnxOp | None:
    """The HardSigmoid in Mul(x, HardSigmoid(x)), if the two are a HardSwish."""
    gate = made_by(product.operands[-1], "HardSigmoid") if product.op_type == "Mul" else None
    if gate is None or gate.operands[0] is not product.operands[0]:
        return None
    with suppress(Decline), understood(gate) as (ops, _):
        if any(isinstance(op, HardSigmoid) and is_swish_gate(op) for op in ops):
            return gate
    return None


def _only_moves_unit_axes(node: onnx.OnnxOp) -> bool:
    """ONNX Runtime takes such a Reshape for a Transpose."""
    if node.op_type != "Reshape":
        return False
    before, after = (type_of(x).shape or () for x in (node.operands[0], node.results[0]))
    return [n for n in before if n != 1] == [n for n in after if n != 1]


def transposer_above(node: onnx.OnnxOp) -> onnx.OnnxOp | None:
    """A node from which ONNX Runtime may push a Transpose past this one."""
    pending, seen = [node], {node}
    while pending:
        current = pending.pop()
        if current.op_type == "Transpose" or current.op_type in ON_IMAGES:
            return current
        if current.op_type not in _STOPPING_TRANSPOSES or _only_moves_unit_axes(current):
            sources = {defining_op(x) for x in current.operands} - seen
            nodes = [source for source in sources if isinstance(source, onnx.OnnxOp)]
            seen.update(nodes)
            pending += nodes
    return None


def quantizer_before(node: onnx.OnnxOp) -> onnx.OnnxOp | None:
    """The QuantizeLinear whose integers a node reads otherwise than at their scale."""
    source = as_linear(defining_op(node.operands[0]), QUANTIZE) if node.operands else None
    if source is None or stored_element(source) is None:
        return None
    if as_linear(node, DEQUANTIZE):
        return source if stored_element(node) != stored_element(source) else None
    return source if node.op_type == "Cast" else None


def _cannot_cross(value: SSAValue) -> bool:
    """Whether the HTP could not even reshape or cast such a tensor."""
    tensor = type_of(value)
    return tensor.is_static and (tensor.rank > _SAFE_RANK_OF_A_RESHAPE or tensor.element is F64)


def companions(node: onnx.OnnxOp, load_time: LoadTime) -> list[onnx.OnnxOp]:
    """The nodes that can only be rewritten together with this one, and itself, in order."""
    found = {node, *filter(None, [swish_gate_of(node), quantizer_before(node)]), *gelu_around(node)}
    pending = [node]
    while pending:
        current = pending.pop()
        for value in filter(_cannot_cross, (*current.operands, *current.results)):
            for op in () if value in load_time else (defining_op(value), *users_of(value)):
                is_new = op not in found and op is not None and op.parent is node.parent
                if (
                    is_new
                    and isinstance(op, onnx.OnnxOp)
                    and op.results
                    and op.results[0] not in load_time
                ):
                    found.add(op)
                    pending.append(op)
    if len(found) == 1:
        return [node]
    assert node.parent is not None
    return [op for op in ops_of(node.parent) if isinstance(op, onnx.OnnxOp) and op in found]
