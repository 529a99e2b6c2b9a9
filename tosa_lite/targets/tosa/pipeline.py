"""`--target=tosa`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tosa_lite.ir.diagnostics import Diagnostic, Kind, VerifyError, reporting_to
from tosa_lite.ir.locations import origin_of
from tosa_lite.lowering.options import LoweringOptions, LoweringPass, PoolType
from tosa_lite.passes import decompose
from tosa_lite.passes.canonicalize import CanonicalizePass
from tosa_lite.passes.cse import CsePass
from tosa_lite.passes.infer_shapes import InferShapesPass
from tosa_lite.passes.legalize import LegalizePass, NarrowPass
from tosa_lite.passes.validation import ValidatePass
from tosa_lite.passes.validation.target import TargetedPass
from tosa_lite.passes.validation.target_env import stated_env
from tosa_lite.rewriting import apply_rules
from tosa_lite.targets.stepping import LateStep, SteppedPass
from tosa_lite.targets.tosa.steps import conversion_steps


@dataclass(frozen=True)
class TosaTarget(LoweringPass, TargetedPass, SteppedPass):
    """The whole pipeline to valid TOSA 1.0, or an error that lists every op in the way."""

    name = "target=tosa"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_target_options()

    def steps(self) -> list[ModulePass]:
        plan = cache(self._plan)  # the steps of one plan share their progress

        def plan_for(module: ModuleOp) -> list[ModulePass]:
            return plan(self._pool_type(module))

        usual = enumerate(plan(self.pool_i16))
        return [LateStep(step, index, plan_for) for index, step in usual]

    def _pool_type(self, module: ModuleOp) -> PoolType:
        features = self.target(module).features
        if self.pool_i16 != "f32":
            return self.pool_i16
        if "int16" in features:
            return "i16"
        return "f32" if "pro_fp" in features else "i32"

    def _plan(self, pool_i16: PoolType) -> list[ModulePass]:
        lowering, target = self.options(), self.target_options()
        lowering["pool_i16"] = pool_i16
        rest = *legalizing_steps(lowering, target), *closing_steps(lowering, target)
        return [*conversion_steps(LoweringOptions(**lowering), self, rest), *rest]


def legalizing_steps(lowering: dict[str, Any], target: dict[str, Any]) -> list[ModulePass]:
    """They leave only the ops and types that the TOSA target has."""
    return [
        InferShapesPass(),
        _QuietCanonicalize(**lowering),
        InferShapesPass(),  # folding may have made more shape operands constant
        NarrowPass(**target),
        decompose.DecomposePass(**lowering),
        LegalizePass(**target),
    ]


def closing_steps(lowering: dict[str, Any], target: dict[str, Any]) -> list[ModulePass]:
    validate = _Validate(**target, lowering=decompose.DecomposePass(**lowering))
    return [CanonicalizePass(**lowering), CsePass(), validate]


@dataclass(frozen=True)
class _QuietCanonicalize(CanonicalizePass):
    """Later steps take much of what it leaves, and the next run remarks on the rest."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        with reporting_to(None):
            super().apply(ctx, op)


@dataclass(frozen=True)
class _Validate(ValidatePass):
    """Of an op that should have been lowered, it says why it was not."""

    lowering: LoweringOptions = field(kw_only=True)

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        violations = self.violations(op)
        if not violations:
            if stated_env(op) not in (None, self.target_env(op)):
                self.target_env(op).attach_to(op)  # options have overridden it
            return
        with reporting_to(None):
            left = apply_rules(op.clone(), decompose.all_rules(**self.lowering.options()))
        reasons = {origin_of(each.location): why for each, why in left}
        distinct = dict.fromkeys(
            each._replace(message=f"{each.message}, and was left: {reasons[each.origin]}")
            if each.kind is Kind.FOREIGN_OP and each.origin in reasons
            else each
            for each in violations
        )
        raise VerifyError(*_once_for_a_dynamic_size(distinct))


def _once_for_a_dynamic_size(violations: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """All the pieces of a lowered op have its position, and share its dynamic size."""
    dynamic = set()
    for each in violations:
        if each.origin is None or each.origin not in dynamic:
            yield each
        if each.kind is Kind.DYNAMIC_SHAPE:
            dynamic.add(each.origin)
