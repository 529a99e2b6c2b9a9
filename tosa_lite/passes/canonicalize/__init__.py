"""`--canonicalize`. Each module holds the rules of one theme, and no rule makes a program worse."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from tosa_lite.ir.xdsl_internals import walk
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
from tosa_lite.passes.canonicalize.transposes import cancel_transposes
from tosa_lite.rewriting import Rule, rules_in
from tosa_lite.rewriting.driver import Driver


def rules(**options: Any) -> list[Rule]:
    """The canonicalizer's rules for `tosa` and `tosa_lite` ops, each an xDSL `RewritePattern`."""
    themes = folding, elementwise, clamps, casts, layout, slices, reductions, windows
    return [*rules_in(*themes), *decompose.static_rules(**options)]


@dataclass(frozen=True)
class CanonicalizePass(decompose.LoweringOptions):
    """Simplifies and folds, and turns pools whose geometry is known into primitives."""

    name = "canonicalize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        all_rules = rules(**self.options())
        if any(kind.name.startswith("onnx.") for kind in set(map(type, walk(op)))):
            onnx_rules = import_module("tosa_lite.passes.onnx_decompose")
            all_rules += onnx_rules.static_rules(**self.options())
        driver = Driver(op, all_rules)
        driver.run()
        cancel_transposes(op, driver)
        driver.finish()
