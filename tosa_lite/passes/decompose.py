"""`--decompose`. docs/lowerings.md explains the lowerings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from tosa_lite.from_onnx import has_nodes
from tosa_lite.lowering.options import LoweringOptions, LoweringPass
from tosa_lite.rewriting import Rule
from tosa_lite.rewriting.driver import apply_rules

# ONNX has the unsigned and 16-bit forms that TOSA lacks.
_AMONG_NODES = {"keep_types": True}


def all_rules(**options: Any) -> list[Rule]:
    """The lowerings of every `tosa_lite` op. The options are the fields of `LoweringOptions`."""
    from tosa_lite.operators.dialect import lowerings  # spares start-up

    return [*lowerings(LoweringOptions.named(options))]


def static_rules(**options: Any) -> list[Rule]:
    """Those for pools whose bins are known at compile time, which `--canonicalize` takes."""
    return [each for each in all_rules(**options) if getattr(each, "is_canonical", False)]


def lower_static_nodes(module: ModuleOp, **options: Any) -> None:
    """Lowers the nodes that `static_rules` are for."""
    from tosa_lite.from_onnx.single_nodes import is_lowered_by, lower_nodes, npus_lack

    rules = static_rules(**options | _AMONG_NODES)
    lower_nodes(module, lambda node: npus_lack(node) and is_lowered_by(rules, node), rules)


@dataclass(frozen=True)
class DecomposePass(LoweringPass):
    """Turns every `tosa_lite` op into TOSA ops, and so the ONNX nodes that NPUs lack."""

    name = "decompose"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if has_nodes(op):
            from tosa_lite.from_onnx.single_nodes import lower_nodes, npus_lack

            among_nodes = all_rules(**self.options() | _AMONG_NODES)
            lower_nodes(op, npus_lack, among_nodes)
        apply_rules(op, all_rules(**self.options()))
