"""Passes by name. A pass's module is imported only when the pass is asked for."""

from __future__ import annotations

from importlib import import_module
from typing import NamedTuple

from xdsl.passes import ModulePass


class Entry(NamedTuple):
    place: str | type[ModulePass]  # "module:Class" below tosa_lite.passes, or the class
    summary: str

    def load(self) -> type[ModulePass]:
        if not isinstance(self.place, str):
            return self.place
        module, _, name = self.place.partition(":")
        return getattr(import_module(f"tosa_lite.passes.{module}"), name)


PASSES = {
    "canonicalize": Entry(
        "canonicalize:CanonicalizePass", "simplify and fold; lower pools of known geometry"
    ),
    "decompose": Entry("decompose:DecomposePass", "lower every operator that NPUs lack to TOSA"),
    "cse": Entry("cse:CsePass", "merge equal ops and erase unused ones"),
    "tosa-infer-shapes": Entry("infer_shapes:InferShapesPass", "work out dynamic sizes"),
    "tosa-legalize-types": Entry("legalize:LegalizePass", "narrow i64 and f64 to TOSA 1.0's types"),
    "tosa-validate": Entry("validation:ValidatePass", "list all that breaks the specification"),
    "onnx-to-tosa": Entry("from_onnx:OnnxToTosaPass", "convert ONNX nodes to TOSA"),
    "to-qnn": Entry("to_qnn:ToQnnPass", "translate ONNX and TOSA ops to QNN's"),
    "print-op-stats": Entry("op_stats:PrintOpStatsPass", "count the ops of each kind"),
}

TARGETS = {
    "tosa": Entry("target_tosa:TosaTarget", "valid TOSA 1.0 for Arm's tools"),
    "qnn-htp": Entry("to_qnn:QnnHtpTarget", "a model that Qualcomm's HTP takes whole"),
}
