"""TOSA's ops, and `tosa_lite`'s, as ONNX nodes. A module holds the ops of one kind."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation

from tosa_lite.formats.onnx.from_tosa import (  # noqa: F401  (they fill the table)
    control_flow,
    convolution,
    elementwise,
    layout,
    pooling,
)
from tosa_lite.formats.onnx.from_tosa.kernels import Value
from tosa_lite.formats.onnx.from_tosa.lite_ops import write_operator
from tosa_lite.formats.onnx.from_tosa.writers import WRITERS, BlockWriter, Context
from tosa_lite.formats.onnx.graph import GraphWriter, held
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.op import constant_held_by
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.numerics.elements import F32, Element
from tosa_lite.operators.base import LiteOp

_NARROW_FLOAT_OPSETS = {16: 13, 8: 19}


def write(op: Operation, graph: GraphWriter, blocks: BlockWriter) -> Sequence[str]:
    """The names of the op's results. Raises `Invalid`."""
    k = Context(graph, blocks)
    declared = [type_of(result).element for result in op.results]
    if (constant := constant_held_by(op)) is not None:
        if _is_narrow(declared[0]):
            graph.require_opset(_NARROW_FLOAT_OPSETS.get(declared[0].bits, 23))
        stored = Value(graph.const(constant), held(constant.type.element))
        return [k.cast(stored, declared[0]).name]
    writer = WRITERS.get(op.name, write_operator if isinstance(op, LiteOp) else None)
    if writer is None:
        raise Invalid("has no ONNX form")
    operands = [Value(graph.name(value), held(type_of(value).element)) for value in operands_of(op)]
    for element in (*declared, *(value.element for value in operands)):
        if element.kind == "opaque":
            raise Invalid(f"works on {element}, which ONNX lacks")
        if _is_narrow(element):
            graph.require_opset(_NARROW_FLOAT_OPSETS.get(element.bits, 23))
    if not op.regions and not op.name.startswith("tosa_lite."):
        operands = [k.cast(x, F32) if _is_narrow(x.element) else x for x in operands]
    outcome = writer(op, k, *operands)
    values = [outcome] if isinstance(outcome, Value) else outcome
    return [k.cast(value, element).name for value, element in zip(values, declared, strict=True)]


def _is_narrow(element: Element) -> bool:
    """A float that ONNX Runtime only converts: ops on it run in f32."""
    return element.is_float and element.name not in ("f16", "f32", "f64")
