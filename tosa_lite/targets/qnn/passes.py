"""`--to-qnn` and `--target=qnn-htp`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from xdsl.dialects.builtin import FunctionType, ModuleOp
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from tosa_lite.dialects import onnx
from tosa_lite.ir.diagnostics import Diagnostic, UsageError, VerifyError, report, reporting_to
from tosa_lite.ir.op import Op, constant_of, is_pure
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.lowering.options import LoweringPass
from tosa_lite.operators import dialect as lite
from tosa_lite.passes.infer_shapes import InferShapesPass
from tosa_lite.rewriting import Builder, Decline, Rewrite, Rule, apply_rules, rule, rules_in
from tosa_lite.rewriting.rule import with_options
from tosa_lite.targets.qnn import (
    from_tosa,
    node,
    onnx_layout,  # noqa: F401  (it registers its translators)
    quantization,
    remedies,
    selections,
    simplify,
)
from tosa_lite.targets.qnn.htp_table import UNKNOWN, verdict
from tosa_lite.targets.qnn.outputs import copy_outputs
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder
from tosa_lite.targets.qnn.report import Report, why

if TYPE_CHECKING:
    from xdsl.context import Context

_TIDYING = rules_in(simplify)
_MERGING = [each for each in _TIDYING if each is not simplify.sink_transposes]
_TRANSLATING = [*rules_in(quantization, node, selections, from_tosa), *_MERGING]


def _prepare(module: ModuleOp) -> None:
    """Groups are easier to see once every scale is in a type."""
    onnx.to_plain_functions(module)
    InferShapesPass().refine(module)  # a `qnn` op cannot have a dynamic result
    with reporting_to(None):
        apply_rules(module, [*rules_in(quantization), *_MERGING])


def _finish(module: ModuleOp) -> None:
    with reporting_to(None):
        apply_rules(module, with_options(_TIDYING, groups_are_made=True))
    for function in walk(module):
        if isinstance(function, FuncOp) and len(function.body.blocks) == 1:
            returned = function.get_return_op()
            inputs = list(function.function_type.inputs)
            if returned is not None:  # sizes that were dynamic may be known by now
                function.function_type = FunctionType.from_lists(inputs, returned.operand_types)


@dataclass(frozen=True)
class ToQnnPass(ModulePass):
    """Translates each `onnx`, `tosa` and `tosa_lite` op for which QNN has one. Others stay."""

    name = "to-qnn"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        _prepare(op)
        apply_rules(op, _TRANSLATING)
        _finish(op)


def _at_run_time(module: ModuleOp) -> list[Operation]:
    """The ops that compute. What depends on constants alone is folded when the model is loaded."""
    known: set[SSAValue] = set()
    found = []
    for op in walk(module):
        is_known = all(value in known or constant_of(value) for value in op.operands)
        if is_known and is_pure(op) and not op.regions:
            known.update(op.results)
        elif op.results and not isinstance(op, CallOp | onnx.Initializer):
            found.append(op)
    return found


@dataclass(frozen=True)
class QnnHtpTarget(LoweringPass):
    """Translates to `qnn`, rewrites what the HTP refuses or miscomputes, and reports on both.

    With `fallback=error`, any op that would run on the CPU is an error.
    """

    name = "target-qnn-htp"

    fallback: Literal["warn", "error"] = "warn"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.fallback not in ("warn", "error"):
            raise UsageError(f"fallback is warn or error, not '{self.fallback}'")

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        findings = Report(walk(op))
        _prepare(op)
        avoided = [(each, row) for each in walk(op) if (row := verdict(each)).remedy == "translate"]
        with reporting_to(None):
            apply_rules(op, _TRANSLATING)
            for each, row in avoided:
                if each.parent is None:
                    findings.add(each, "was rewritten", why(row))
            apply_rules(op, _TIDYING)
            mend = self._mending(findings, set(walk(op)))
            apply_rules(op, [*_TRANSLATING, mend])
            for ending in walk(op):
                if isinstance(ending, ReturnOp):
                    copy_outputs(ending)
            # Once more, since some rows look at an op's users, and a cast may yet cancel.
            obstacles = dict(apply_rules(op, [*_TRANSLATING, mend.with_options(is_last=True)]))
        _finish(op)
        for each in _at_run_time(op):
            if (row := verdict(each)).state == "refused":
                findings.add(each, "falls to the CPU", why(row, obstacles.get(each)))
            elif row.state == "miscomputed":
                findings.add(each, "would be wrong", why(row, obstacles.get(each)))
        self._conclude(findings)

    def _mending(self, findings: Report, translated: set[Operation]) -> Rule:
        def mend(op: Op, b: Builder, *, is_last: bool = False) -> Rewrite:
            """op = the remedy that its row of the table names"""
            row, g = verdict(op), QnnBuilder(b)
            remedy = "decompose" if row is UNKNOWN and isinstance(op, lite.LiteOp) else row.remedy
            if remedy in (None, "translate") or (remedy == "cast_on_the_cpu" and not is_last):
                return None
            if remedy == "decompose":
                outcome = selections.decompose(op, g, self)
            else:
                outcome = getattr(remedies, str(remedy))(op, g)
            # What a remedy's own ops need is not worth a line.
            if not isinstance(outcome, Decline | None) and (
                op in translated or remedy == "decompose"
            ):
                findings.add(op, "was rewritten", why(row))
            return outcome

        return rule(mend)

    def _conclude(self, findings: Report) -> None:
        errors = findings.lines("would be wrong", "error")
        if self.fallback == "error":
            errors += findings.lines("falls to the CPU", "error")
        if errors:
            raise VerifyError(*errors)
        rewritten, left = findings.count("was rewritten"), findings.count("falls to the CPU")
        total = f"qnn-htp: {rewritten} rewritten, {left} left on the CPU"
        for line in (
            *findings.lines("was rewritten", "remark"),
            *findings.lines("falls to the CPU", "warning"),
            Diagnostic("remark", total),
        ):
            report(line)
