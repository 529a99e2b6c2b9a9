"""`--decompose` with `ops`, which needs a target's help to keep those out of the written model."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from tosa_lite.formats.onnx import require_onnx
from tosa_lite.ir.diagnostics import UsageError, about, report
from tosa_lite.ir.usage import expect_list, instance_of
from tosa_lite.passes import decompose


@dataclass(frozen=True)
class DecomposePass(decompose.DecomposePass):
    """Turns every `tosa_lite` op into TOSA ops, and so the ONNX nodes that NPUs lack.

    `ops` names further ONNX operators to lower, and no lowering then uses them.
    """

    ops: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if expect_list("ops", self.ops, instance_of(str), "an ONNX operator's name"):
            from tosa_lite.targets.onnx.vocabulary import hint_for, understood_operators

            known = understood_operators() - {"Constant"}
            for op_type in self.ops:
                if op_type not in known:
                    hint = hint_for(op_type, known)
                    raise UsageError(f"'{op_type}' is no ONNX operator that can be lowered{hint}")

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if not self.ops:
            super().apply(ctx, op)
            return
        require_onnx("the option 'ops'")
        from tosa_lite.lowering.converters import CONVERTERS, always
        from tosa_lite.targets.onnx.fitting import ListFitting
        from tosa_lite.targets.onnx.vocabulary import Vocabulary
        from tosa_lite.targets.onnx.written import copy_outputs

        named = Vocabulary(frozenset(self.ops), is_exclusion=True)
        lacked = {name for name, each in CONVERTERS.items() if each.npus_lack is always}
        vocabulary = named._replace(names=named.names | lacked)
        fitting = ListFitting(op, vocabulary, self)
        left = fitting.fit_nodes(fitting.forbidden_nodes())
        left = {
            node: why
            for node, why in left.items()
            if not named.allows(node.op_type, node.op_domain)
        }
        super().apply(ctx, op)
        for each, reason in (*left.items(), *fitting.fit_other_ops().items()):
            report(about(each, f"was left: {reason}", "warning"))
        copy_outputs(op, vocabulary)
