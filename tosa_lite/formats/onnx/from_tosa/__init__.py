"""TOSA's ops, and `tosa_lite`'s, as ONNX nodes. A module holds the ops of one kind."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation

from tosa_lite.formats.onnx.from_tosa import control_flow, convolution, elementwise, layout, pooling  # noqa: F401  (they fill the table)
from tosa_lite.formats.onnx.from_tosa.kernels import Value
from tosa_lite.formats.onnx.from_tosa.lite_ops import write_operator
from tosa_lite.formats.onnx.from_tosa.writers import WRITERS, BlockWriter, Context
from tosa_lite.formats.onnx.graph import GraphWriter, is_cast_only, onnx_element
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.op import constant_held_by
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.numerics.elements import F32, Element
from tosa_lite.operators.base import LiteOp

_FLOAT_OPSETS = {16: 13, 8: 19}  # by their bits: the first opset with bf16, and with the fp8 types
_OPSET_OF_NARROWER_FLOATS = 23


def write(op: Operation, graph: GraphWriter, blocks: BlockWriter) -> Sequence[str]:
    """The names of the op's results. Raises `Invalid`."""
    k = Context(graph, blocks)
    declared = [type_of(result).element for result in op.results]
    if (constant := constant_held_by(op)) is not None:
        _require_opset_for(declared[0], graph)
        stored = Value(graph.const(constant), onnx_element(constant.type.element))
        return [k.cast(stored, declared[0]).name]
    writer = WRITERS.get(op.name, write_operator if isinstance(op, LiteOp) else None)
    if writer is None:
        raise Invalid("has no ONNX form")
    operands = [
        Value(graph.name(value), onnx_element(type_of(value).element)) for value in operands_of(op)
    ]
    for element in (*declared, *(value.element for value in operands)):
        if element.kind == "opaque":
            raise Invalid(f"works on {element}, which ONNX lacks")
        _require_opset_for(element, graph)
    if not op.regions and not isinstance(op, LiteOp):
        operands = [k.cast(x, F32) if is_cast_only(x.element) else x for x in operands]
    outcome = writer(op, k, *operands)
    values = [outcome] if isinstance(outcome, Value) else outcome
    return [k.cast(value, element).name for value, element in zip(values, declared, strict=True)]


def _require_opset_for(element: Element, graph: GraphWriter) -> None:
    if is_cast_only(element):
        graph.require_opset(_FLOAT_OPSETS.get(element.bits, _OPSET_OF_NARROWER_FLOATS))
