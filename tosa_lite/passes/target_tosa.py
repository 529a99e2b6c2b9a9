"""`--target=tosa`."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tosa_lite.passes.canonicalize import CanonicalizePass
from tosa_lite.passes.cse import CsePass
from tosa_lite.passes.decompose import DecomposePass, LoweringOptions
from tosa_lite.passes.infer_shapes import InferShapesPass
from tosa_lite.passes.legalize import LegalizePass
from tosa_lite.passes.validation import ValidatePass


@dataclass(frozen=True)
class TosaTarget(LoweringOptions):
    """The whole pipeline to valid TOSA 1.0, or an error that lists every op in the way."""

    name = "target=tosa"

    def steps(self) -> list[ModulePass]:
        options = self.options()
        return [
            InferShapesPass(),
            CanonicalizePass(**options),
            DecomposePass(**options),
            LegalizePass(),
            CanonicalizePass(**options),
            CsePass(),
            ValidatePass(),
        ]

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for step in self.steps():
            step.apply(ctx, op)
