"""`--tosa-legalize-types`: mends what converters leave in a program that is otherwise TOSA."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp

from tosa_lite.ir.diagnostics import about, report
from tosa_lite.ir.types import view_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.passes.legalize import leftovers, narrowing, portable, unsigned
from tosa_lite.passes.validation.target import Target, TargetedPass
from tosa_lite.rewriting import apply_rules, rules_in
from tosa_lite.rewriting.rule import with_options

__all__ = ["LegalizePass", "NarrowPass"]


@dataclass(frozen=True)
class LegalizePass(TargetedPass):
    """Rewrites types and ops that the target lacks into ones that it has.

    Ops of `arith` and `tensor` become TOSA's; i64 and f64 become i32 and f32; unsigned integers
    become signless ones with the same bits; an op that has an exact form on other types gets that
    form. A function whose signature changes gets a remark.
    """

    name = "tosa-legalize-types"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        signatures = {f: f.function_type for f in walk(op) if type(f) is func.FuncOp}
        self._mend(op, self.target(op))
        for function, old in signatures.items():
            new = function.function_type
            changes = [
                f"{role} #{index} from {view_of(a).element} to {view_of(b).element}"
                for role, before, after in (
                    ("argument", old.inputs, new.inputs),
                    ("result", old.outputs, new.outputs),
                )
                for index, (a, b) in enumerate(zip(before, after))
                if view_of(a) != view_of(b)
            ]
            if changes:
                message = f"@{function.sym_name.data} has its signature narrowed for TOSA: "
                report(about(function, message + ", ".join(changes), "remark"))

    def _mend(self, module: ModuleOp, target: Target) -> None:
        _narrow(module, target)
        unsigned.make_signless(module)
        apply_rules(module, with_options(rules_in(portable), target=target))


@dataclass(frozen=True)
class NarrowPass(LegalizePass):
    """Only the first steps, so that a lowering after it pads and sums in a type that stays."""

    def _mend(self, module: ModuleOp, target: Target) -> None:
        _narrow(module, target)


def _narrow(module: ModuleOp, target: Target) -> None:
    rules = rules_in(leftovers)
    if any(op.name.startswith("arith.") for op in walk(module)):  # `arith` is slow to import
        from tosa_lite.passes.legalize import arith_casts, arith_elementwise

        rules += rules_in(arith_casts, arith_elementwise)
    apply_rules(module, rules)
    narrowing.narrow(module, keep_i64="int64" in target.features)
