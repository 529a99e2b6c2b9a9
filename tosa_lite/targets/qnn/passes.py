"""`--to-qnn` and `--target=qnn-htp`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from xdsl.context import Context
from xdsl.dialects.builtin import FunctionType, ModuleOp
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from tosa_lite.dialects import onnx
from tosa_lite.dialects.qnn.chips import DEFAULT_SOC
from tosa_lite.from_onnx import has_nodes
from tosa_lite.ir import onnx_form
from tosa_lite.ir.diagnostics import UsageError, about, report, reporting_to
from tosa_lite.ir.op import constant_of, is_pure
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.lowering.options import LoweringPass
from tosa_lite.passes.infer_shapes import InferShapesPass
from tosa_lite.rewriting.driver import apply_rules
from tosa_lite.targets.qnn import simplify
from tosa_lite.targets.qnn.fitting import HtpFitting
from tosa_lite.targets.qnn.nodes import fit_nodes, translate_nodes
from tosa_lite.targets.qnn.outputs import COPIED_OUTPUT, copy_outputs
from tosa_lite.targets.qnn.remedies import retyping
from tosa_lite.targets.qnn.report import Report
from tosa_lite.targets.qnn.table.chips import remark_on_chip, row_on_chip
from tosa_lite.targets.qnn.table.ops import row_for
from tosa_lite.targets.qnn.translation import recognize, translate
from tosa_lite.targets.stepping import SteppedPass


def _prepare(module: ModuleOp) -> None:
    onnx.to_plain_functions(module)
    InferShapesPass().refine(module)  # a `qnn` op cannot have a dynamic result


def _tidy(module: ModuleOp) -> None:
    with reporting_to(None):
        apply_rules(module, simplify.TIDYING)
    _declare_results(module)


def _declare_results(module: ModuleOp) -> None:
    """Sizes that were dynamic may be known by now."""
    for function in walk(module):
        if isinstance(function, FuncOp) and len(function.body.blocks) == 1:
            returned, inputs = function.get_return_op(), list(function.function_type.inputs)
            if returned is not None:
                function.function_type = FunctionType.from_lists(inputs, returned.operand_types)


def _at_run_time(module: ModuleOp) -> list[Operation]:
    """The ops that compute. What depends on constants alone is folded when the model is loaded."""
    constants: set[SSAValue] = set()
    found = []
    for op in walk(module):
        is_known = all(value in constants or constant_of(value) for value in op.operands)
        if is_known and is_pure(op) and not op.regions:
            constants.update(op.results)
        elif op.results and not isinstance(op, CallOp | onnx.OnnxOp):
            found.append(op)
    return found


def _mend(module: ModuleOp, fitting: HtpFitting) -> list[Operation]:
    """Returns the ops whose results had to be copied to be outputs."""
    _tidy(module)
    fitting.mend(module)
    copied = [each for op in walk(module) if isinstance(op, ReturnOp) for each in copy_outputs(op)]
    fitting.mend(module)  # once more, since some rows look at an op's users
    with reporting_to(None):
        apply_rules(module, [*simplify.MERGING, retyping.cast_on_the_cpu])
    _tidy(module)
    return copied


@dataclass(frozen=True)
class ToQnnPass(ModulePass):
    """Translates each `onnx`, `tosa` and `tosa_lite` op for which QNN has one. Others stay."""

    name = "to-qnn"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        _prepare(op)
        recognize(op)
        translate_nodes(op)
        for left, reason in translate(op).items():
            if left.parent is not None:
                report(about(left, f"was left: {reason}", "remark", on_request=True))
        _tidy(op)


@dataclass(frozen=True)
class _Step(ModulePass):
    target: QnnHtpTarget
    findings: Report = field(repr=False)


class _FitNodes(_Step):
    """Rewrites the ONNX nodes that the provider refuses or miscomputes."""

    name = "qnn-fit-nodes"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.findings.start(op)
        _prepare(op)
        fit_nodes(op, self.target, self.target.soc, self.findings)
        _declare_results(op)


class _FitOps(_Step):
    """Translates all other ops, mends them, and reports."""

    name = "qnn-fit-ops"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        fitting, findings = HtpFitting(self.target), self.findings
        recognize(op)
        fitting.translate(op)
        copied = _mend(op, fitting)
        for each, verdict in fitting.rewritten:
            findings.note_rewritten(each, verdict.reason)
        for each in copied:
            findings.note_rewritten(each, COPIED_OUTPUT)
        for each in _at_run_time(op):
            row = row_on_chip(each, self.target.soc) or row_for(each)
            findings.note_left(each, row, fitting.obstacles.get(each))
        if (remark := remark_on_chip(self.target.soc)) is not None:
            report(remark)
        findings.conclude(allows_fallback=self.target.fallback == "warn")


class _TranslateTakenNodes(_Step):
    """Shows the nodes that stayed as `qnn` ops. In an ONNX file they are written as they came."""

    name = "qnn-translate-taken-nodes"
    LEAVES_THE_ONNX_FORM: ClassVar[bool] = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if not has_nodes(op):
            return
        with onnx_form.kept(op), reporting_to(None):
            translate_nodes(op)
            _mend(op, HtpFitting(self.target))


@dataclass(frozen=True)
class QnnHtpTarget(LoweringPass, SteppedPass):
    """Rewrites what the HTP refuses or miscomputes, reports on both, and translates to `qnn`.

    With `fallback=error`, any op that would run on the CPU is an error. `soc` is the chip, by
    QNN's `soc_model`.
    """

    name = "target-qnn-htp"

    fallback: Literal["warn", "error"] = "warn"
    soc: int = DEFAULT_SOC

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.fallback not in ("warn", "error"):
            raise UsageError(f"fallback is warn or error, not '{self.fallback}'")
        if self.soc < 1:
            raise UsageError(f"soc is a chip's number, such as {DEFAULT_SOC}, not {self.soc}")

    def steps(self) -> list[ModulePass]:
        findings = Report()
        return [step(self, findings) for step in (_FitNodes, _FitOps, _TranslateTakenNodes)]
