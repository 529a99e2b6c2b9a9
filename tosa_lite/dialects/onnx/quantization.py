"""What QuantizeLinear and DequantizeLinear nodes with constant parameters say."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects.onnx.base import OnnxOp
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import Element

QUANTIZE, DEQUANTIZE = "QuantizeLinear", "DequantizeLinear"


class Scale(NamedTuple):
    """real = scale * (stored - zero_point), for a whole tensor."""

    scale: float
    zero_point: int
    stored: Element
    real: Element


def as_linear(op: Operation | None, kind: str) -> OnnxOp | None:
    """`op`, if it is a node of that kind. ONNX Runtime's own domain has the two as well."""
    if isinstance(op, OnnxOp) and op.op_type == kind and op.op_domain in ("", "com.microsoft"):
        return op if op.input(0) and op.input(1) and len(op.results) == 1 else None
    return None


def _parameters(node: OnnxOp) -> tuple[Array, Array] | None:
    scale, given = constant_of(node.operands[1]), node.input(2)
    zero = None if given is None else constant_of(given)
    if scale is None or (given and zero is None) or node.attrs.get("block_size"):
        return None
    if zero is not None and zero.type.size != scale.type.size:
        return None
    return scale.array(), np.zeros(scale.type.dims, int) if zero is None else zero.array()


def scale_of(node: OnnxOp) -> Scale | None:
    """For one positive scale, under which 8- or 16-bit integers have distinct real values."""
    parameters = _parameters(node)
    if parameters is None or parameters[0].size != 1:
        return None
    stored, real = type_of(node.operands[0]).element, node.result_type.element
    if node.op_type == QUANTIZE:
        stored, real = real, stored
    if not (stored.is_integer and stored.bits in (8, 16) and real.is_float):
        return None
    scale = float(parameters[0].reshape(()))
    if not (real.bits >= 32 or (real.name == "f16" and stored.bits == 8)):
        return None
    limits = np.finfo(real.dtype)
    if not float(limits.tiny) <= scale <= float(limits.max) / (1 << stored.bits):
        return None
    return Scale(scale, int(parameters[1].reshape(())), stored, real)


def known_values(value: SSAValue) -> Array | None:
    """A constant's values, also behind DequantizeLinear, or QuantizeLinear and that."""
    if (constant := constant_of(value)) is not None:
        return constant.array()
    node = as_linear(defining_op(value), DEQUANTIZE)
    if node is None or not node.result_type.element.is_float:
        return None
    constant = constant_of(node.operands[0])
    stored = _quantized_constant(node.operands[0]) if constant is None else constant.array()
    parameters = None if stored is None else _broadcast_parameters(node, stored.shape)
    if stored is None or parameters is None:
        return None
    scale, zero = parameters
    with np.errstate(all="ignore"):
        return ((stored.astype(np.float32) - zero) * scale).astype(node.result_type.element.dtype)


def _quantized_constant(value: SSAValue) -> Array | None:
    node, element = as_linear(defining_op(value), QUANTIZE), type_of(value).element
    real = None if node is None else constant_of(node.operands[0])
    if node is None or real is None or not element.is_integer:
        return None
    if (parameters := _broadcast_parameters(node, real.type.dims)) is None:
        return None
    scale, zero = parameters
    with np.errstate(all="ignore"):
        steps = np.rint(real.array().astype(np.float32) / scale)
    return np.clip(steps + zero, element.lowest, element.highest)


def _broadcast_parameters(node: OnnxOp, shape: tuple[int, ...]) -> list[Array] | None:
    parameters, axis = _parameters(node), node.attrs.get("axis", 1)
    if parameters is None:
        return None
    sizes = [1] * len(shape)
    if parameters[0].size != 1:
        if axis not in range(-len(shape), len(shape)) or parameters[0].size != shape[axis]:
            return None
        sizes[axis] = shape[axis]
    return [part.astype(np.float32).reshape(sizes) for part in parameters]
