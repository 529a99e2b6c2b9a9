"""Converts `onnx` nodes to TOSA. docs/onnx-to-tosa.md lists the operators and their limits."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tosa_lite.ir.diagnostics import Diagnostic, VerifyError, about, name_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.passes.decompose import LoweringOptions, all_rules
from tosa_lite.rewriting import apply_rules

if TYPE_CHECKING:
    from xdsl.context import Context
    from xdsl.dialects.builtin import ModuleOp

__all__ = ["OnnxToTosaPass", "convert_onnx", "lower_lite_ops"]


def _has_nodes(module: ModuleOp) -> bool:
    return any(name_of(op).startswith("onnx.") for op in walk(module))


def convert_onnx(module: ModuleOp) -> list[Diagnostic]:
    """Converts the nodes that it can, and returns an error for each of the others, which stay.

    Pools and scatters become `tosa_lite` ops, and values keep ONNX's types, such as i64 and ui8.
    """
    if not _has_nodes(module):
        return []
    from tosa_lite.from_onnx.driver import convert

    return convert(module)


def lower_lite_ops(module: ModuleOp, **options: Any) -> list[Diagnostic]:
    """Decomposes the pools and scatters, and returns an error for each that is left."""
    left = apply_rules(module, all_rules(**options))
    return [about(op, f"cannot be converted to TOSA: {reason}") for op, reason in left]


@dataclass(frozen=True)
class OnnxToTosaPass(LoweringOptions):
    """Turns every `onnx` node into TOSA 1.0, or lists all the nodes that it cannot convert."""

    name = "onnx-to-tosa"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if not _has_nodes(op):
            return
        from tosa_lite.passes.infer_shapes import InferShapesPass
        from tosa_lite.passes.legalize import LegalizePass

        problems = convert_onnx(op)
        problems += lower_lite_ops(op, **self.options())
        if problems:
            raise VerifyError(*problems)
        InferShapesPass().refine(op)  # callers learn of their callees' refined results
        LegalizePass().apply(ctx, op)
