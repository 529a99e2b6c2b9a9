"""Rewrites what a vocabulary does not allow, a node at a time, and explains what stays."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from tosa_lite.dialects import onnx, quant
from tosa_lite.dialects.onnx.base import FULL_CONSTANTS
from tosa_lite.from_onnx.single_nodes import ChosenNodes, inline_calls, is_call
from tosa_lite.ir.assembly import UNIT
from tosa_lite.ir.diagnostics import reporting_to
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.operators.dialect import LiteOp, lowerings
from tosa_lite.passes.canonicalize import layout
from tosa_lite.quantization import casts
from tosa_lite.quantization.folding import UNFOLDING
from tosa_lite.rewriting import Decline
from tosa_lite.rewriting.draft import Draft
from tosa_lite.targets.driver import Fitting
from tosa_lite.targets.onnx.judge import ListJudge, is_operator_node
from tosa_lite.targets.onnx.vocabulary import Vocabulary
from tosa_lite.targets.verdict import Support

# None of these makes an op of a kind that was not there.
_TIDYING = [
    layout.reshape_to_its_own_shape,
    layout.reshape_of_reshape,
    layout.transpose_of_transpose,
    layout.transpose_that_moves_no_axis,
    *UNFOLDING,
]


class ListFitting:
    def __init__(self, module: ModuleOp, vocabulary: Vocabulary, options: LoweringOptions) -> None:
        self._module, self._vocabulary = module, vocabulary
        self._opset = onnx.opsets_of(module).get("", onnx.DEFAULT_OPSET)
        # ONNX has the unsigned and 16-bit forms that TOSA lacks.
        self._options = replace(LoweringOptions(**options.options()), keep_types=True)
        self._lowerings = [*lowerings(self._options), *casts.lowerings(self._options)]
        self._judge = ListJudge(vocabulary, self._opset, self._options)
        if not vocabulary.allows("ConstantOfShape"):
            module.attributes[FULL_CONSTANTS] = UNIT

    def forbidden_nodes(self) -> list[onnx.OnnxOp]:
        """A list that names one of the model's own functions takes it with its body."""
        found, hidden = [], set[Operation]()
        for node in walk(self._module):
            if not isinstance(node, onnx.OnnxOp) or not is_operator_node(node) or node in hidden:
                continue
            if not self._vocabulary.allows(node.op_type, node.op_domain):
                found.append(node)
            elif is_call(node) and not self._vocabulary.is_exclusion:
                hidden.update(walk(node))
        return found

    def fit_nodes(self, nodes: Sequence[onnx.OnnxOp]) -> dict[onnx.OnnxOp, str]:
        """Returns those that stay, each with the reason."""
        # A subgraph is understood only without calls.
        inner = [op for node in nodes if not is_call(node) for op in walk(node)]
        inline_calls(self._module, filter(is_call, dict.fromkeys((*nodes, *inner))))
        wanted = set(self.forbidden_nodes())
        chosen = ChosenNodes(self._module, wanted.__contains__, self._options)
        left = chosen.lower(partial(self._fit_draft, self._judge))
        explained: dict[tuple[str, str], str] = {}
        for node, reason in left.items():
            if (node.op_type, reason) not in explained:
                lacking = self._lacking_operators(partial(self._try_node, chosen, node), node)
                explained[node.op_type, reason] = _needs(lacking) if lacking else reason
        return {node: explained[node.op_type, reason] for node, reason in left.items()}

    def fit_other_ops(self) -> dict[Operation, str]:
        """Of a program that came as TOSA, or that earlier passes have begun to lower."""
        return self._fit(self._judge, self._module)

    def _fit(self, judge: ListJudge, root: Operation) -> dict[Operation, str]:
        left = Fitting(judge, self._lowerings, has_cyclic_remedies=True).run(root, _TIDYING)
        if any(isinstance(op, quant.QuantCast) for op in walk(root)):
            fitting = Fitting(judge.with_weights, self._lowerings, has_cyclic_remedies=True)
            left = fitting.run(root, _TIDYING)
        refused = (op for op in left if judge.with_weights(op).support >= Support.REFUSED)
        return {op: left[op] for op in refused}

    def _fit_draft(self, judge: ListJudge, draft: Draft) -> None:
        draft.apply(_TIDYING)
        if reasons := dict.fromkeys(self._fit(judge, draft.root).values()):
            raise Decline("; ".join(reasons))
        for op in draft.ops:  # for which no rule could even be tried
            if isinstance(op, LiteOp | onnx.OnnxOp) and judge(op).support >= Support.REFUSED:
                raise Decline(judge(op).reason)

    # Explaining

    def _try_node(self, chosen: ChosenNodes, node: onnx.OnnxOp, judge: ListJudge) -> bool:
        try:
            with reporting_to(None):
                chosen.drafted(node, partial(self._fit_draft, judge))
        except Decline:
            return False
        return True

    def _lacking_operators(self, fits: Callable[[ListJudge], bool], node: onnx.OnnxOp) -> list[str]:
        """Further operators with which the node would fit, none of which can be spared."""

        def judge_with(further: Iterable[str]) -> ListJudge:
            return ListJudge(self._vocabulary.with_operators(further), self._opset, self._options)

        further: list[str] = []
        while not fits(judge := judge_with(further)):
            wishes = [name for name in judge.wished_for if name != node.op_type]
            if not wishes:
                return []
            further += wishes
        for name in further[::-1]:  # the first are those of the most direct form
            fewer = [other for other in further if other != name]
            further = fewer if fits(judge_with(fewer)) else further
        return further


def _needs(op_types: Sequence[str]) -> str:
    return f"its lowering also needs {', '.join(sorted(op_types))}"
