"""Lowers chosen nodes, and leaves every other node as it was."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.base import INLINE
from tosa_lite.dialects.onnx.structure import inline
from tosa_lite.from_onnx.driver import taken_branch
from tosa_lite.from_onnx.node import understood
from tosa_lite.from_onnx.node_draft import NodeDraft, erase_with_sources, keep_name, reads_quantized
from tosa_lite.from_onnx.static_values import StaticValues, may_know_more
from tosa_lite.ir.assembly import UNIT
from tosa_lite.ir.diagnostics import Diagnostic, about, report, reporting_to
from tosa_lite.ir.nesting import enclosing, values_read_by
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import erase, walk
from tosa_lite.lowering.converters import CONVERTERS
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.operators.base import LiteOp
from tosa_lite.rewriting import Decline, Rule
from tosa_lite.rewriting.draft import Draft, is_unused

# Takes the ops that a node means to those that are wanted, or raises `Decline`.
Lower = Callable[[Draft], None]


def lower_nodes(
    module: ModuleOp, is_chosen: Callable[[onnx.OnnxOp], bool], lowerings: Sequence[Rule]
) -> None:
    """All the way to primitives. A node that cannot be lowered stays, with a remark."""
    for node, reason in ChosenNodes(module, is_chosen).lower(partial(_apply, lowerings)).items():
        report(about(node, f"was left: {reason}", "remark", on_request=True))


def _apply(lowerings: Sequence[Rule], draft: Draft) -> None:
    left = draft.apply(lowerings)
    if any(isinstance(op, LiteOp) for op in draft.ops):
        raise Decline("; ".join(dict.fromkeys(why for _, why in left)) or "no lowering takes it")


def npus_lack(node: onnx.OnnxOp) -> bool:
    """Whether `--decompose` takes a node without being asked to."""
    converter = None if isinstance(node, onnx.Custom) else CONVERTERS.get(node.op_type)
    return converter is not None and converter.npus_lack is not None and converter.npus_lack(node)


def is_lowered_by(lowerings: Sequence[Rule], node: onnx.OnnxOp) -> bool:
    """Whether a node means an operator that one of these is for."""
    try:
        with understood(node) as (ops, _):
            return any(isinstance(op, each.roots) for op in ops for each in lowerings)
    except Decline:
        return False


def is_call(op: Operation) -> bool:
    """Of one of the model's own functions."""
    return isinstance(op, onnx.Custom) and op.expansion is not None


def _mark_for_inlining(op: Operation | None) -> None:
    """Has each call around a rewritten node written as its body."""
    while op is not None:
        if is_call(op):
            op.attributes[INLINE] = UNIT
            for result in op.results:
                keep_name(result)
        op = op.parent_op()


def inline_calls(module: ModuleOp, calls: Iterable[Operation]) -> None:
    for call in calls:
        _mark_for_inlining(call)
        inline(call, call.regions[0].block)
        erase(call)
        module.attributes[INLINE] = UNIT  # so that functions which nothing calls are not written


class ChosenNodes:
    """Those of a module, in subgraphs and in the model's own functions too."""

    def __init__(
        self,
        module: ModuleOp,
        is_chosen: Callable[[onnx.OnnxOp], bool],
        options: LoweringOptions | None = None,
    ) -> None:
        ops = walk(module)
        self._nodes = [op for op in ops if isinstance(op, onnx.OnnxOp) and is_chosen(op)]
        # A MaxUnpool goes first, while it can still see the pool that gave its indices.
        self._nodes.sort(key=lambda node: node.op_type != "MaxUnpool")
        self._options = options or LoweringOptions()
        read = [value for node in self._nodes for value in values_read_by(node)]
        self._static = StaticValues(module if may_know_more(ops, read) else None)

    def lower(self, lower: Lower) -> dict[onnx.OnnxOp, str]:
        """Returns those that stay, each with the reason."""
        left = {}
        for node in self._nodes:
            if node.parent is None:
                continue
            try:
                self._replace(node, lower)
            except Decline as reason:
                left[node] = str(reason) + self._advice(node)
        return {node: reason for node, reason in left.items() if node.parent is not None}

    def _replace(self, node: onnx.OnnxOp, lower: Lower) -> None:
        holder = node.parent_op()
        if is_unused(node):
            erase_with_sources(node)
        elif (branch := taken_branch(node, self._static.constant)) is not None:
            inline(node, branch)
            erase_with_sources(node)
        else:
            warnings: list[Diagnostic] = []
            with reporting_to(warnings.append):
                draft = self.drafted(node, lower)
            draft.commit()
            for warning in dict.fromkeys(warnings):
                report(warning)
        _mark_for_inlining(holder)

    def drafted(self, node: onnx.OnnxOp, lower: Lower) -> NodeDraft:
        """Raises `Decline`. Nothing has changed yet."""
        drafted = partial(NodeDraft, node, self._static, self._options)
        if npus_lack(node) and reads_quantized(node):
            with suppress(Decline):
                return drafted(on_stored_integers=True).lowered(lower)
        return drafted(on_stored_integers=False).lowered(lower)

    def _advice(self, node: onnx.OnnxOp) -> str:
        if all(self._static.type(x).is_static for x in node.inputs if x is not None):
            return ""
        function = enclosing(node, FuncOp)
        if function is None or all(type_of(x).is_static for x in function.args):
            return ""
        return "; --input-shape fixes a model's symbolic sizes"
