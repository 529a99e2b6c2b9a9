"""The conversion from ONNX as passes, each of which `--check` and the IR dumps can see."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from tosa_lite.from_onnx import has_nodes
from tosa_lite.ir.diagnostics import Kind, VerifyError, name_of, reporting_to
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.lowering.options import LoweringOptions, LoweringPass
from tosa_lite.passes.infer_shapes import InferShapesPass
from tosa_lite.passes.legalize import LegalizePass
from tosa_lite.passes.validation.target import TargetedPass

if TYPE_CHECKING:
    from tosa_lite.targets.tosa.conversion import Conversion
    from tosa_lite.targets.tosa.integers import IntegerConversion

_CONVERTED_DIALECTS = {"onnx", "quant", "tosa_lite"}


@dataclass
class Progress:
    """What the steps share. A program of nothing but TOSA needs no conversion."""

    conversion: Conversion | None = None
    integers: IntegerConversion | None = None  # only for a quantized program


def _integer_conversion(
    module: ModuleOp, conversion: Conversion, features: Collection[str]
) -> IntegerConversion | None:
    from tosa_lite.targets.tosa.conversion import has_casts

    if "pro_int" not in features or not has_casts(module):
        return None
    from tosa_lite.targets.tosa.integers import IntegerConversion  # spares a float model's start-up

    return IntegerConversion(module, conversion, features)


@dataclass(frozen=True)
class UnderstandNodes(ModulePass):
    name = "understand-onnx"
    progress: Progress
    options: LoweringOptions = field(default_factory=LoweringOptions)
    target: TargetedPass | None = None  # without one, there is no control flow

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.progress.conversion = None
        if any(name_of(inner).partition(".")[0] in _CONVERTED_DIALECTS for inner in walk(op)):
            from tosa_lite.targets.tosa.conversion import Conversion  # spares start-up

            self.progress.conversion = Conversion(op)
            features = () if self.target is None else self.target.target(op).features
            has_control_flow = "controlflow" in features
            self.progress.conversion.understand(self.options, has_control_flow=has_control_flow)


@dataclass(frozen=True)
class RecognizeOperators(ModulePass):
    name = "recognize-operators"
    progress: Progress

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if self.progress.conversion is not None:
            self.progress.conversion.recognize()


@dataclass(frozen=True)
class FoldQuantization(ModulePass):
    name = "fold-quantization"
    progress: Progress

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if self.progress.conversion is not None:
            self.progress.conversion.fold_quantization()


@dataclass(frozen=True)
class CompleteScales(ModulePass):
    """For a target without floats: every value gets a scale, the inputs and outputs too."""

    name = "complete-scales"
    progress: Progress
    target: TargetedPass

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.progress.integers = None
        if self.progress.conversion is not None:
            features = self.target.target(op).features
            self.progress.integers = _integer_conversion(op, self.progress.conversion, features)
        if self.progress.integers is not None:
            self.progress.integers.complete_scales()


@dataclass(frozen=True)
class LowerToIntegers(ModulePass):
    """`takes` says whether the target takes an op, where a form has a choice."""

    name = "lower-to-integers"
    progress: Progress
    takes: Callable[[Operation], bool] = lambda op: True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if self.progress.integers is not None:
            self.progress.integers.lower(self.takes)


@dataclass(frozen=True)
class LowerOperators(ModulePass):
    """If anything is in the way, it runs the `later` steps itself, to list all of it at once."""

    name = "lower-operators"
    progress: Progress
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


def conversion_steps(
    options: LoweringOptions, target: TargetedPass, later: Sequence[ModulePass]
) -> list[ModulePass]:
    progress = Progress()
    return [
        UnderstandNodes(progress, options, target),
        RecognizeOperators(progress),
        FoldQuantization(progress),
        CompleteScales(progress, target),
        LowerToIntegers(progress),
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
        conversion.understand(self)
        conversion.recognize()
        conversion.fold_quantization()
        if integers := _integer_conversion(op, conversion, LegalizePass().target().features):
            integers.lower()
        conversion.lower(self)
        conversion.lower_the_rest(self)
        if conversion.problems:
            raise VerifyError(*conversion.problems)
        InferShapesPass().refine(op)  # callers learn of their callees' refined results
        LegalizePass().apply(ctx, op)
