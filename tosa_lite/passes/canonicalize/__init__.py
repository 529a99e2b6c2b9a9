"""`--canonicalize`. Each module holds the rules of one theme, and no rule makes a program worse."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.lowering.options import LoweringPass
from tosa_lite.passes import decompose
from tosa_lite.passes.canonicalize import (
    casts,
    clamps,
    elementwise,
    folding,
    layout,
    reductions,
    slices,
    windows,
)
from tosa_lite.passes.canonicalize.selection import Selection
from tosa_lite.rewriting import Rule, rules_in

THEMES = folding, elementwise, clamps, casts, layout, slices, reductions, windows


def rules(**options: Any) -> list[Rule]:
    """The canonicalizer's rules for `tosa` and `tosa_lite` ops, each an xDSL `RewritePattern`."""
    return [*rules_in(*THEMES), *decompose.static_rules(**options)]


def _tensor_rules() -> list[Rule]:
    from tosa_lite.passes.canonicalize import tensor_casts

    return rules_in(tensor_casts)


@dataclass(frozen=True)
class CanonicalizePass(LoweringPass):
    """Simplifies and folds, and turns pools whose geometry is known into primitives."""

    name = "canonicalize"
    VERIFIES_ITS_CHANGES = True

    disable_patterns: tuple[str, ...] = ()
    enable_patterns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.enable_patterns or self.disable_patterns:
            selection = Selection(self.enable_patterns, self.disable_patterns)
            selection.check([*rules(), *_tensor_rules()])

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        # The lowerings are imported only for programs that need them, which spares start-up.
        dialects = {name.partition(".")[0] for name in {inner.name for inner in walk(op)}}
        chosen = rules(**self.options()) if "tosa_lite" in dialects else rules_in(*THEMES)
        selection = Selection(self.enable_patterns, self.disable_patterns)
        if "onnx" in dialects and selection.allows_all(decompose.static_rules()):
            decompose.lower_static_nodes(op, **self.options())
        if "tensor" in dialects:
            chosen += _tensor_rules()
        selection.run(op, chosen)
