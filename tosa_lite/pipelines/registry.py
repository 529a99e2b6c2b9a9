"""Passes by name. A pass's module is imported only when the pass is asked for."""

from __future__ import annotations

from importlib import import_module
from typing import NamedTuple

from xdsl.passes import ModulePass


class Entry(NamedTuple):
    place: str | type[ModulePass]  # "module:Class" below tosa_lite, or the class
    summary: str
    is_rare: bool = False  # listed only by --help-hidden

    def load(self) -> type[ModulePass]:
        if not isinstance(self.place, str):
            return self.place
        module, _, name = self.place.partition(":")
        return getattr(import_module(f"tosa_lite.{module}"), name)


PASSES = {
    "canonicalize": Entry(
        "passes.canonicalize:CanonicalizePass", "simplify and fold; lower pools of known geometry"
    ),
    "decompose": Entry(
        "pipelines.decompose:DecomposePass", "lower every operator that NPUs lack to TOSA"
    ),
    "cse": Entry("passes.cse:CsePass", "merge equal ops and erase unused ones"),
    "tosa-infer-shapes": Entry("passes.infer_shapes:InferShapesPass", "work out dynamic sizes"),
    "tosa-legalize-types": Entry(
        "passes.legalize:LegalizePass", "narrow i64 and f64 to TOSA 1.0's types"
    ),
    "tosa-validate": Entry(
        "passes.validation:ValidatePass", "list all that breaks the specification"
    ),
    "onnx-to-tosa": Entry("targets.tosa.steps:OnnxToTosaPass", "convert ONNX nodes to TOSA"),
    "to-qnn": Entry("targets.qnn:ToQnnPass", "translate ONNX and TOSA ops to QNN's"),
    "print-op-stats": Entry("passes.op_stats:PrintOpStatsPass", "count the ops of each kind"),
    "inline": Entry("pipelines.inline:InlinePass", "inline calls, and canonicalize", is_rare=True),
    "symbol-dce": Entry(
        "passes.symbol_dce:SymbolDcePass", "erase unused private functions", is_rare=True
    ),
    "strip-debuginfo": Entry(
        "passes.strip_debuginfo:StripDebugInfoPass", "make every location unknown", is_rare=True
    ),
    "tosa-attach-target": Entry(
        "passes.validation.target:AttachTargetPass",
        "write the module's tosa.target_env",
        is_rare=True,
    ),
    "tosa-layerwise-constant-fold": Entry(
        "passes.canonicalize.llvm_passes:LayerwiseConstantFoldPass",
        "fold constants and simplify, but lower nothing",
        is_rare=True,
    ),
    "tosa-reduce-transposes": Entry(
        "passes.canonicalize.llvm_passes:ReduceTransposesPass",
        "cancel transposes, and do nothing else",
        is_rare=True,
    ),
}

TARGETS = {
    "tosa": Entry("targets.tosa.pipeline:TosaTarget", "valid TOSA 1.0 for Arm's tools"),
    "qnn-htp": Entry("targets.qnn:QnnHtpTarget", "a model that Qualcomm's HTP takes whole"),
    "ethos-u55": Entry("targets.ethos_u.pipeline:EthosU55", "integer TOSA for the Ethos-U55"),
    "ethos-u65": Entry("targets.ethos_u.pipeline:EthosU65", "integer TOSA for the Ethos-U65"),
    "ethos-u85": Entry("targets.ethos_u.pipeline:EthosU85", "integer TOSA for the Ethos-U85"),
    "onnx": Entry("targets.onnx.pipeline:OnnxTarget", "the ONNX operators that a file lists"),
}
