"""The target as data: an op is taken if each node that the exporter writes for it is allowed."""

from __future__ import annotations

from xdsl.ir import Operation

from tosa_lite.dialects import onnx, quant, tosa
from tosa_lite.dialects.onnx.base import OPSETS
from tosa_lite.formats.onnx.from_tosa.preview import preview
from tosa_lite.from_onnx.driver import is_node
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.op import Op, constant_of, is_constant
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.numerics import Undefined
from tosa_lite.operators.dialect import LiteOp, spellings
from tosa_lite.rewriting import Rule
from tosa_lite.targets.onnx.remedies import REMEDIES
from tosa_lite.targets.onnx.vocabulary import Vocabulary
from tosa_lite.targets.verdict import TAKEN, Support, Verdict

_WRITTEN_AS_NO_NODE = onnx.Initializer, onnx.Unused, onnx.EntryPoint, onnx.Return


def is_operator_node(op: Operation) -> bool:
    """Constants are always allowed."""
    if not is_node(op) or isinstance(op, _WRITTEN_AS_NO_NODE):
        return False
    assert isinstance(op, onnx.OnnxOp)
    return (op.op_domain, op.op_type) != ("", "Constant")


class ListJudge:
    """A later opset is costly: the model's other nodes would have to follow."""

    def __init__(self, vocabulary: Vocabulary, opset: int, options: LoweringOptions) -> None:
        self._vocabulary, self._opset = vocabulary, opset
        self._rules = [*spellings(opset), *(each.at(opset, options) for each in REMEDIES)]
        self._rules_by_class: dict[type[Operation], list[Rule]] = {}
        self.wished_for: dict[str, None] = {}  # the operators for which it has refused an op

    def __call__(self, op: Operation) -> Verdict:
        """Weights stay quantized for now, so that their users' lowerings still see the values."""
        is_weight = isinstance(op, quant.DequantizeCast) and constant_of(op.input) is not None
        return TAKEN if is_weight else self.with_weights(op)

    def with_weights(self, op: Operation) -> Verdict:
        if isinstance(op, onnx.OnnxOp):
            return self._of_node(op)
        if (
            not isinstance(op, Op)
            or is_constant(op)
            or isinstance(op, quant.StorageCast | tosa.Yield)
        ):
            return TAKEN
        if isinstance(op, LiteOp | quant.QuantCast):
            return self._verdict(op, Support.REFUSED, "no lowering takes it")
        try:
            written = preview(op, self._opset)
        except (Invalid, Undefined) as error:
            return self._verdict(op, Support.REFUSED, f"'{op.name}' {error}")
        if lacking := [n.op_type for n in written.nodes if not self._vocabulary.allows(n.op_type)]:
            return self._verdict(op, Support.REFUSED, self._wish_for(lacking))
        return self._verdict(op, Support.COSTLY) if written.opset > self._opset else TAKEN

    def _of_node(self, node: onnx.OnnxOp) -> Verdict:
        if not is_operator_node(node):
            return TAKEN
        if not self._vocabulary.allows(node.op_type, node.op_domain):
            return Verdict(Support.REFUSED, self._wish_for([node.op_type]))
        is_later = OPSETS in node.attributes and node.opset > self._opset
        return Verdict(Support.COSTLY) if is_later else TAKEN

    def _wish_for(self, op_types: list[str]) -> str:
        self.wished_for.update(dict.fromkeys(op_types))
        return f"one form needs {' and '.join(dict.fromkeys(op_types))}"

    def _verdict(self, op: Op, support: Support, reason: str = "") -> Verdict:
        if type(op) not in self._rules_by_class:
            own: list[Rule] = [each for each in self._rules if isinstance(op, each.roots)]
            self._rules_by_class[type(op)] = own
        is_static = all(type_of(x).is_static for x in (*op.operands, *op.results))
        if not op.results or not (is_static or isinstance(op, LiteOp)):
            return Verdict(support, reason)
        return Verdict(support, reason, self._rules_by_class[type(op)])
