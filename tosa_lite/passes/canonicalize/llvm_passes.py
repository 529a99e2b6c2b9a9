"""LLVM's passes that do a part of the canonicalizer's work, under their own names."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tosa_lite.dialects import tosa
from tosa_lite.evaluation.evaluator import apply, as_declared
from tosa_lite.ir.op import constant_of
from tosa_lite.passes.canonicalize import THEMES, folding, layout
from tosa_lite.passes.canonicalize.selection import Selection
from tosa_lite.passes.canonicalize.transposes import CANCEL_TRANSPOSES
from tosa_lite.rewriting import Builder, Rewrite, rule, rules_in


@dataclass(frozen=True)
class LayerwiseConstantFoldPass(ModulePass):
    """Folds constants and simplifies TOSA ops, but lowers nothing and moves no transposes."""

    name = "tosa-layerwise-constant-fold"
    VERIFIES_ITS_CHANGES = True

    aggressive_reduce_constant: bool = False

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        extra = [reduction_of_a_shared_constant] if self.aggressive_reduce_constant else []
        Selection(disabled=[CANCEL_TRANSPOSES]).run(op, [*rules_in(*THEMES), *extra])


@rule
def reduction_of_a_shared_constant(op: tosa.Reduce, b: Builder) -> Rewrite:
    """reduce(constant) = constant, even if the file grows; only with aggressive-reduce-constant"""
    constant, result = constant_of(op.operands[0]), op.result_type
    if constant is None or constant.is_splat or not result.is_static:
        return None
    (reduced,) = apply(op, [constant.array()])
    return b.const(as_declared(reduced, result), result.element)


@dataclass(frozen=True)
class ReduceTransposesPass(ModulePass):
    """Moves transposes until they cancel or fold into constants, and simplifies nothing else."""

    name = "tosa-reduce-transposes"
    VERIFIES_ITS_CHANGES = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        rules = [
            fold_moved_constant,
            layout.transpose_of_transpose,
            layout.transpose_that_moves_no_axis,
            layout.transposes_across_a_reshape,
            layout.transpose_as_reshape,
            layout.reshape_of_reshape,
            layout.reshape_to_its_own_shape,
        ]
        Selection().run(op, rules)


@rule
def fold_moved_constant(op: tosa.Transpose | tosa.Reshape, b: Builder) -> Rewrite:
    """transpose(constant) = constant, and so for reshape; only in --tosa-reduce-transposes"""
    return folding.fold_constants.run(op, b)
