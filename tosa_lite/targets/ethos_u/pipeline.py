"""The Ethos-U targets: `--target=tosa` without floats, and then the NPU's table."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from tosa_lite.ir.diagnostics import Diagnostic, Severity, UsageError, VerifyError, about, report
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.lowering.operands import element
from tosa_lite.lowering.options import LoweringOptions, LoweringPass, PoolType
from tosa_lite.passes.canonicalize.layout import reshape_of_reshape, reshape_to_its_own_shape
from tosa_lite.passes.legalize.leftovers import spell_out_sizes
from tosa_lite.passes.validation import ValidatePass
from tosa_lite.quantization.integer import signature
from tosa_lite.quantization.integer.tables import table_of_table
from tosa_lite.targets.driver import Fitting
from tosa_lite.targets.ethos_u.io_layout import put_channels_last
from tosa_lite.targets.ethos_u.remedies import concat_in_32_bits
from tosa_lite.targets.ethos_u.table import Npu, judge, row_for
from tosa_lite.targets.sources import Sources
from tosa_lite.targets.stepping import Step, SteppedPass
from tosa_lite.targets.tosa import steps as tosa_steps
from tosa_lite.targets.tosa.conversion import has_casts
from tosa_lite.targets.tosa.integers import entry_points
from tosa_lite.targets.tosa.pipeline import closing_steps, legalizing_steps
from tosa_lite.targets.verdict import Support

_TOSA: dict[str, Any] = {
    "specification_version": "1.0",
    "profiles": ("pro_int",),
    "extensions": ("int16", "int4", "doubleround"),
    "level": "8k",
}
_TIDYING = (
    table_of_table,
    spell_out_sizes,
    reshape_of_reshape,
    reshape_to_its_own_shape,
    concat_in_32_bits,
)
_REPORTS: dict[Support, tuple[Severity, str]] = {
    Support.COSTLY: ("remark", "is slow on"),
    Support.UNKNOWN: ("warning", "may not run right on"),
    Support.REFUSED: ("error", "cannot run on"),
}


@dataclass(frozen=True)
class EthosTarget(LoweringPass, SteppedPass):
    """Integer TOSA that Vela compiles for the NPU, or an error that lists the nodes in the way."""

    NPU: ClassVar[Npu]
    TITLE: ClassVar[str]

    io_layout: Literal["keep", "nhwc"] = "keep"
    roi_strategy: Literal["auto", "slice", "gather"] = "slice"
    keep_types: bool = True
    pool_i16: PoolType = "i16"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.io_layout not in ("keep", "nhwc"):
            raise UsageError(f"io-layout is keep or nhwc, not '{self.io_layout}'")

    def steps(self) -> list[ModulePass]:
        lowering, progress, sources = self.options(), tosa_steps.Progress(), Sources()
        obstacles: dict[Operation, str] = {}  # why an op has had no remedy
        canonicalize, cse, validate = closing_steps(lowering, _TOSA)
        rest = [
            *legalizing_steps(lowering, _TOSA),
            canonicalize,  # which would undo some remedies
            Step("fit-to-npu", lambda module: obstacles.update(self._fit(module))),
            cse,
            Step("report-on-npu", partial(self._report, sources, obstacles)),
            validate,
        ]
        return [
            Step("note-sources", lambda module: sources.record(walk(module))),
            tosa_steps.UnderstandNodes(progress, LoweringOptions(**lowering)),
            tosa_steps.RecognizeOperators(progress),
            Step("prepare-signature", self._prepare_signature),
            tosa_steps.FoldQuantization(progress),
            tosa_steps.CompleteScales(progress, ValidatePass(**_TOSA)),
            Step("sign-signature", self._sign_signature),
            tosa_steps.LowerToIntegers(progress, lambda op: row_for(self.NPU, op) is None),
            tosa_steps.LowerOperators(progress, LoweringOptions(**lowering), rest),
            *rest,
        ]

    def _prepare_signature(self, module: ModuleOp) -> None:
        for function in entry_points(module):
            if not has_casts(module) and any(element(x).is_float for x in function.args):
                message = (
                    f"computes in float, which the {self.TITLE} cannot: "
                    "quantize it, or give samples of its inputs with --calibrate"
                )
                raise VerifyError(about(function, message))
            if self.io_layout == "nhwc":
                put_channels_last(function)

    @staticmethod
    def _sign_signature(module: ModuleOp) -> None:
        for function in entry_points(module):
            signature.quantize_inputs(function, integers_too=True)
            signature.quantize_outputs(function, integers_too=True)

    def _fit(self, module: ModuleOp) -> dict[Operation, str]:
        return Fitting(partial(judge, self.NPU), []).run(module, _TIDYING)

    def _report(self, sources: Sources, obstacles: dict[Operation, str], module: ModuleOp) -> None:
        """Once for each of the user's nodes, with the worst that is to be said of it."""
        worst: dict[object, tuple[Support, Diagnostic]] = {}
        for op in walk(module):
            row, key = row_for(self.NPU, op), Sources.key(op)
            if row is not None and (key not in worst or row.support > worst[key][0]):
                severity, verb = _REPORTS[row.support]
                message = f"{verb} the {self.TITLE}: {row.reason}"
                if obstacles.get(op, row.reason) != row.reason:
                    message += f", and cannot be rewritten: {obstacles[op]}"
                worst[key] = row.support, sources.about(op, message, severity)
        if errors := [each for _, each in worst.values() if each.severity == "error"]:
            raise VerifyError(*errors)
        for _, each in worst.values():
            report(each)


@dataclass(frozen=True)
class EthosU55(EthosTarget):
    """Integer TOSA that Vela compiles for the Ethos-U55."""

    name = "target=ethos-u55"
    NPU, TITLE = Npu.U55, "Ethos-U55"


@dataclass(frozen=True)
class EthosU65(EthosTarget):
    """Integer TOSA that Vela compiles for the Ethos-U65, which takes the same ops as the U55."""

    name = "target=ethos-u65"
    NPU, TITLE = Npu.U55, "Ethos-U65"


@dataclass(frozen=True)
class EthosU85(EthosTarget):
    """Integer TOSA that Vela compiles for the Ethos-U85."""

    name = "target=ethos-u85"
    NPU, TITLE = Npu.U85, "Ethos-U85"
