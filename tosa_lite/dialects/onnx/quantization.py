"""What QuantizeLinear and DequantizeLinear nodes with constant parameters say."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects.onnx.base import OnnxOp
from tosa_lite.dialects.onnx.operators import RUNTIME_DOMAIN
from tosa_lite.dialects.onnx.types import ELEMENTS
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.quantized import quantized_element
from tosa_lite.ir.types import type_of
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import U8, Element, Quantization
from tosa_lite.numerics.quantization import dequantize, quantize

QUANTIZE, DEQUANTIZE = "QuantizeLinear", "DequantizeLinear"
_STORAGE_BITS = 4, 8, 16, 32


def as_linear(op: Operation | None, kind: str) -> OnnxOp | None:
    """`op`, if it is a node of that kind. ONNX Runtime's own domain has the two as well."""
    if isinstance(op, OnnxOp) and op.op_type == kind and op.op_domain in ("", RUNTIME_DOMAIN):
        return op if op.input(0) and op.input(1) and len(op.results) == 1 else None
    return None


def stored_element(node: OnnxOp) -> Element | None:
    """The `!quant.uniform` type of a node's integers, if it has one."""
    return quantized_type_for(node, node.inputs)


def quantized_type_for(node: OnnxOp, inputs: Sequence[SSAValue | None]) -> Element | None:
    """The same, were these its inputs. There is none for run-time or blockwise parameters."""
    x, given_scale, given_zero = (*inputs, None, None)[:3]
    scale = None if given_scale is None else constant_of(given_scale)
    zero = None if given_zero is None else constant_of(given_zero)
    attrs = node.attrs
    if x is None or scale is None or (given_zero and zero is None) or attrs.get("block_size"):
        return None
    stated = ELEMENTS.get(attrs.get("output_dtype", 0))
    if node.op_type == QUANTIZE:
        storage, real = (stated or U8) if zero is None else zero.type.element, type_of(x).element
    else:
        storage, real = type_of(x).element, stated or scale.type.element
    if not (storage.is_integer and storage.bits in _STORAGE_BITS and real.is_float):
        return None
    if real != scale.type.element or storage.quantization or not scale.type.size:
        return None

    axis, shape = None, type_of(x).shape
    if scale.type.size > 1:
        axis = attrs.get("axis", 1)
        if shape is None or axis not in range(-len(shape), len(shape)):
            return None
        if scale.type.shape != (shape[axis],):
            return None
        axis %= len(shape)
    if zero is not None and (zero.type.size, zero.type.element) != (scale.type.size, storage):
        return None
    return _quantized_type(storage, real, scale, zero, axis)


@lru_cache(maxsize=256)  # a QuantizeLinear and its DequantizeLinear ask for the same
def _quantized_type(
    storage: Element, real: Element, scale: Constant, zero: Constant | None, axis: int | None
) -> Element | None:
    scales = scale.array().astype(np.float32).ravel()
    if not ((scales > 0) & np.isfinite(scales)).all():
        return None
    zero_points = [0] * len(scales) if zero is None else zero.array().ravel().tolist()
    quantization = Quantization(storage, real, tuple(scales.tolist()), tuple(zero_points), axis)
    return quantized_element(quantization)


def known_values(value: SSAValue) -> Array | None:
    """A constant's values, also behind DequantizeLinear, or QuantizeLinear and that."""
    if (constant := constant_of(value)) is not None:
        return constant.array()
    producer = defining_op(value)
    node = as_linear(producer, DEQUANTIZE) or as_linear(producer, QUANTIZE)
    if node is None:
        return None
    source = node.operands[0]
    follows_quantize = node.op_type == DEQUANTIZE and as_linear(defining_op(source), QUANTIZE)
    values = known_values(source) if follows_quantize or constant_of(source) else None
    element = None if values is None else stored_element(node)
    if values is None or element is None or element.quantization is None:
        return None
    if node.op_type == QUANTIZE:
        return quantize(values, element)
    return dequantize(values, element).astype(element.quantization.expressed.dtype)
