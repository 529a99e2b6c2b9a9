"""Lowers the `tosa_lite` ops to TOSA primitives. docs/lowerings.md explains each lowering."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tosa_lite.ir.diagnostics import name_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.passes.decompose.options import LoweringOptions
from tosa_lite.rewriting import Rule, apply_rules, rules_in

if TYPE_CHECKING:
    from xdsl.context import Context
    from xdsl.dialects.builtin import ModuleOp

__all__ = ["DecomposePass", "LoweringOptions", "all_rules", "static_rules"]


def static_rules(**options: Any) -> list[Rule]:
    """The rules for pools whose bins are known at compile time, which `--canonicalize` takes."""
    from tosa_lite.passes.decompose import adaptive_pools, constant_rois  # spares start-up

    return [rule.with_options(**options) for rule in rules_in(adaptive_pools, constant_rois)]


def all_rules(**options: Any) -> list[Rule]:
    """Rules for every `tosa_lite` op. The options are the fields of `LoweringOptions`."""
    from tosa_lite.passes.decompose import avg_pool, max_pool, runtime_rois, scatter_elements

    others = rules_in(runtime_rois, max_pool, avg_pool, scatter_elements)
    return static_rules(**options) + [rule.with_options(**options) for rule in others]


@dataclass(frozen=True)
class DecomposePass(LoweringOptions):
    """Turns every `tosa_lite` op, and every `onnx` node that stands for one, into TOSA ops."""

    name = "decompose"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        rules = all_rules(**self.options())
        if any(name_of(inner).startswith("onnx.") for inner in walk(op)):
            from tosa_lite.passes import onnx_decompose

            rules += onnx_decompose.all_rules(**self.options())
        apply_rules(op, rules)
