"""Plants a fault as a buggy conversion would make it."""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

import tosa_lite
from tosa_lite.formats.onnx import from_model

PIPELINES = ["", "target=tosa", "target=qnn-htp"]


def module_of(program):
    return tosa_lite.parse(program) if isinstance(program, str) else from_model(program)


@dataclass(frozen=True)
class Become(ModulePass):
    """Replaces the module's body with another program's, and runs a pipeline on that."""

    name = "become"
    other: ModuleOp
    pipeline: str = ""

    def apply(self, ctx, op):
        op.detach_region(op.body)
        other = self.other.clone()
        op.add_region(other.detach_region(other.body))
        if self.pipeline:
            tosa_lite.optimize(op, self.pipeline)


def check_as(right, other, pipeline="", check=True, **options):
    """Checks `other`, after the pipeline, as if passes had made it of `right`."""
    passes = [Become(module_of(other), pipeline)]
    return tosa_lite.optimize(module_of(right), passes, check=check, **options)


def warnings_in(diagnostics):
    return [each.message for each in diagnostics if each.severity == "warning"]
