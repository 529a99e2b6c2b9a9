"""Pools and ScatterElements: transposes around a `tosa_lite` op, as `--decompose` has them."""

from __future__ import annotations

from tosa_lite.dialects import onnx
from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.operands import Value
from tosa_lite.from_onnx.table import converts
from tosa_lite.numerics.elements import I64
from tosa_lite.passes.onnx_decompose.nodes import to_lite
from tosa_lite.rewriting import Builder, Decline


@converts("AveragePool", "MaxPool", "MaxRoiPool", "Scatter", "ScatterElements")
def selection(b: NodeBuilder, *inputs: Value) -> list[Value | None]:
    """The `tosa_lite` op of the same meaning."""
    if not isinstance(b.node, onnx.Selection):
        raise Decline(f"it must be written as onnx.{b.node.op_type}")
    b.node.computed_types()  # its inputs' shapes and constants may be new
    plain = Builder(b.location)  # index arithmetic need not wrap
    plain.ops = b.ops
    values, *indices = to_lite(b.node, plain)
    return [values, *(index and b.cast(index, I64) for index in indices)]
