"""`tosa_lite` ops: by their spellings where ONNX has an operator for them, and else lowered."""

from __future__ import annotations

from tosa_lite.formats.onnx.from_tosa.kernels import Value
from tosa_lite.formats.onnx.from_tosa.writers import Context
from tosa_lite.formats.onnx.graph import onnx_element
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import type_of
from tosa_lite.operators.dialect import LiteOp, spellings
from tosa_lite.passes import decompose
from tosa_lite.rewriting import Builder, Decline
from tosa_lite.rewriting.rule import first_that_applies


def write_operator(op: LiteOp, k: Context, *_: Value) -> list[Value]:
    """The op stays as it is: its replacement is written, and then given up."""
    builder = Builder(op.location)
    try:
        try:
            values = first_that_applies(op, builder, spellings(k.graph.opset))
        except Decline:
            values = first_that_applies(op, builder, decompose.all_rules(keep_types=True))
        k.blocks.ops(k.graph, builder.ops)
        names = ["" if value is None else k.graph.name(value) for value in values]
        return [Value(name, onnx_element(type_of(r).element)) for name, r in zip(names, op.results)]
    except Decline as decline:
        raise Invalid(f"has no operator of its own there, and was not lowered: {decline}") from None
    finally:
        builder.discard()
