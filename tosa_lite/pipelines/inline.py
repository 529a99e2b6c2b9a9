"""`--inline`, which runs a pipeline of its own."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tosa_lite.passes.inlining import erase_uncalled_functions, inline_calls
from tosa_lite.pipelines.parsing import parse_pipeline


@dataclass(frozen=True)
class InlinePass(ModulePass):
    """Inlines calls, runs a pipeline on the result, and erases private functions left uncalled."""

    name = "inline"

    default_pipeline: str = "canonicalize"

    def __post_init__(self) -> None:
        parse_pipeline(self.default_pipeline)

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        inline_calls(op)
        for step in parse_pipeline(self.default_pipeline):
            step.apply(ctx, op)
        erase_uncalled_functions(op)
