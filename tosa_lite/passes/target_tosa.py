"""`--target=tosa`."""

from __future__ import annotations

from dataclasses import dataclass, field, fields

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from tosa_lite.ir.diagnostics import Diagnostic, VerifyError, about, reporting_to
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.passes import decompose
from tosa_lite.passes.canonicalize import CanonicalizePass
from tosa_lite.passes.cse import CsePass
from tosa_lite.passes.from_onnx import convert_onnx
from tosa_lite.passes.infer_shapes import InferShapesPass
from tosa_lite.passes.legalize import LegalizePass
from tosa_lite.passes.validation import ValidatePass
from tosa_lite.passes.validation.target import TargetedPass
from tosa_lite.rewriting import apply_rules


@dataclass(frozen=True)
class TosaTarget(decompose.LoweringOptions, TargetedPass):
    """The whole pipeline to valid TOSA 1.0, or an error that lists every op in the way."""

    name = "target=tosa"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.target()

    def steps(self) -> list[ModulePass]:
        lowering = self.options()
        target = {option.name: getattr(self, option.name) for option in fields(TargetedPass)}
        conversion = _Convert()
        return [
            conversion,
            InferShapesPass(),
            CanonicalizePass(**lowering),
            InferShapesPass(),  # folding may have made more shape operands constant
            decompose.DecomposePass(**lowering),
            LegalizePass(**target),
            CanonicalizePass(**lowering),
            CsePass(),
            _Validate(**target, whole=self, unconverted=conversion.problems),
        ]

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for step in self.steps():
            step.apply(ctx, op)


@dataclass(frozen=True)
class _Convert(ModulePass):
    """Keeps its errors for the end, so that everything in the way is listed together."""

    name = "onnx-to-tosa"

    problems: list[Diagnostic] = field(default_factory=list)

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.problems[:] = convert_onnx(op)


@dataclass(frozen=True)
class _Validate(ValidatePass):
    """Of an op that should have been lowered, it says why it was not."""

    whole: TosaTarget = field(kw_only=True)
    unconverted: list[Diagnostic] = field(kw_only=True)

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        violations = self.violations(op)
        if not violations and not self.unconverted:
            return
        left = _unlowered(op, self.whole)
        reasons = {about(each, "is not a TOSA operator"): why for each, why in left}
        problems = []
        for problem in violations:
            if problem in reasons:
                problem = problem._replace(
                    message=f"{problem.message}, and was left: {reasons[problem]}"
                )
            problems.append(problem)
        if self.unconverted:  # they and their constants have been spoken for
            problems = [p for p in problems if not p.message.startswith("'onnx.")]
        raise VerifyError(*self.unconverted, *dict.fromkeys(problems))


def _unlowered(module: ModuleOp, target: TosaTarget) -> list[tuple[Operation, str]]:
    if not any(op.name.startswith("tosa_lite.") for op in walk(module)):
        return []
    with reporting_to(None):
        return apply_rules(module.clone(), decompose.all_rules(**target.options()))
