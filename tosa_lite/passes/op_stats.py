"""Counts ops."""

from __future__ import annotations

import sys
from collections import Counter
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tosa_lite.ir.diagnostics import name_of
from tosa_lite.ir.strings import printable
from tosa_lite.ir.xdsl_internals import walk


@dataclass(frozen=True)
class PrintOpStatsPass(ModulePass):
    """Prints how many ops of each kind there are, on standard error, in `mlir-opt`'s layout."""

    name = "print-op-stats"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        counts = Counter(printable(name_of(inner)) for inner in (op, *walk(op)))
        rows = [(*name.partition("."), count) for name, count in sorted(counts.items())]
        left, right = max(len(row[0]) for row in rows), max(len(row[2]) for row in rows)
        lines = [f"  {dialect:>{left}}.{name:<{right}} , {n}" for dialect, _, name, n in rows]
        print("Operations encountered:", "-" * 23, *lines, sep="\n", file=sys.stderr)
