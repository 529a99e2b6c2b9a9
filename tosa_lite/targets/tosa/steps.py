"""The conversion from ONNX as passes, each of which `--check` and the IR dumps can see."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tosa_lite.from_onnx import has_nodes
from tosa_lite.ir.diagnostics import Kind, VerifyError, name_of, reporting_to
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.lowering.options import LoweringOptions, LoweringPass
from tosa_lite.passes.infer_shapes import InferShapesPass
from tosa_lite.passes.legalize import LegalizePass

if TYPE_CHECKING:
    from tosa_lite.targets.tosa.conversion import Conversion

_CONVERTED_DIALECTS = {"onnx", "quant", "tosa_lite"}


@dataclass
class _Progress:
    """What the steps share. A program of nothing but TOSA needs no conversion."""

    conversion: Conversion | None = None


@dataclass(frozen=True)
class UnderstandNodes(ModulePass):
    name = "understand-onnx"
    progress: _Progress

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.progress.conversion = None
        if any(name_of(inner).partition(".")[0] in _CONVERTED_DIALECTS for inner in walk(op)):
            from tosa_lite.targets.tosa.conversion import Conversion  # spares start-up

            self.progress.conversion = Conversion(op)
            self.progress.conversion.understand()


@dataclass(frozen=True)
class RecognizeOperators(ModulePass):
    name = "recognize-operators"
    progress: _Progress

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if self.progress.conversion is not None:
            self.progress.conversion.recognize()


@dataclass(frozen=True)
class FoldQuantization(ModulePass):
    name = "fold-quantization"
    progress: _Progress

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if self.progress.conversion is not None:
            self.progress.conversion.fold_quantization()


@dataclass(frozen=True)
class LowerOperators(ModulePass):
    """If anything is in the way, it runs the `later` steps itself, to list all of it at once."""

    name = "lower-operators"
    progress: _Progress
    options: LoweringOptions
    later: Sequence[ModulePass] = field(repr=False)

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        conversion = self.progress.conversion
        if conversion is None:
            return
        conversion.lower(self.options)
        if problems := conversion.problems:
            explained = conversion.explained_places()
            try:
                with reporting_to(None):
                    for step in self.later:
                        step.apply(ctx, op)
            except VerifyError as error:  # the signature follows from the nodes that stay
                news = (each for each in error.diagnostics if each.origin not in explained)
                problems += [each for each in news if each.kind is not Kind.SIGNATURE]
            raise VerifyError(*problems)


def conversion_steps(options: LoweringOptions, later: Sequence[ModulePass]) -> list[ModulePass]:
    progress = _Progress()
    return [
        UnderstandNodes(progress),
        RecognizeOperators(progress),
        FoldQuantization(progress),
        LowerOperators(progress, options, later),
    ]


@dataclass(frozen=True)
class OnnxToTosaPass(LoweringPass):
    """Turns every `onnx` node into TOSA 1.0, or lists all the nodes that it cannot convert."""

    name = "onnx-to-tosa"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if not has_nodes(op):
            return
        from tosa_lite.targets.tosa.conversion import Conversion

        conversion = Conversion(op)
        conversion.understand()
        conversion.recognize()
        conversion.fold_quantization()
        conversion.lower(self)
        conversion.lower_the_rest(self)
        if conversion.problems:
            raise VerifyError(*conversion.problems)
        InferShapesPass().refine(op)  # callers learn of their callees' refined results
        LegalizePass().apply(ctx, op)
