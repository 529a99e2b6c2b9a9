"""Lowers chosen nodes all the way to primitives, and leaves every other node as it was."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType

from xdsl.dialects.builtin import UNKNOWN_LOC, ModuleOp
from xdsl.ir import Operation

from tosa_lite.dialects import onnx, quant, tosa
from tosa_lite.dialects.onnx.quantization import (
    DEQUANTIZE,
    QUANTIZE,
    as_linear,
    known_values,
    stored_element,
)
from tosa_lite.from_onnx.node import converted, understood
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.diagnostics import Diagnostic, about, report, reporting_to
from tosa_lite.ir.op import constant_of, defining_op, is_pure
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import erase, insert, operands_of, replace_uses, set_type, walk
from tosa_lite.lowering.converters import CONVERTERS, NodeBuilder, Scope
from tosa_lite.lowering.decisions import feeds_a_decision
from tosa_lite.lowering.operands import Value, element, known
from tosa_lite.numerics.elements import Element
from tosa_lite.numerics.quantization import is_lossless
from tosa_lite.operators.base import LiteOp
from tosa_lite.quantization.casts import linear_node, with_type
from tosa_lite.quantization.folding import FOLDING, UNFOLDING
from tosa_lite.rewriting import Builder, Decline, Rewrite, Rule, rule
from tosa_lite.rewriting.draft import Draft, is_unused


def lower_nodes(
    module: ModuleOp, is_chosen: Callable[[onnx.OnnxOp], bool], lowerings: Sequence[Rule]
) -> None:
    """A node that cannot be lowered stays, with a remark."""
    # A MaxUnpool goes first, while it can still see the pool that gave its indices.
    unpool = onnx.op_class("onnx.MaxUnpool")
    for node in sorted(walk(module), key=lambda op: not isinstance(op, unpool)):
        if isinstance(node, onnx.OnnxOp) and node.parent is not None and is_chosen(node):
            try:
                lower_node(node, lowerings)
            except Decline as reason:
                report(about(node, f"was left: {reason}", "remark", on_request=True))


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


def lower_node(node: onnx.OnnxOp, lowerings: Sequence[Rule]) -> None:
    """Raises `Decline`, and then nothing has changed."""
    if is_unused(node):
        return
    warnings: list[Diagnostic] = []
    with reporting_to(warnings.append):
        attempt = _on_stored_integers(node)
        if attempt is None:
            warnings.clear()
            attempt = _Attempt(node, with_neighbours=False)
    attempt.lower(lowerings)
    attempt.commit()
    for warning in warnings:
        report(warning)


def _on_stored_integers(node: onnx.OnnxOp) -> _Attempt | None:
    """The node with the Q and DQ nodes around it, if it can run on their integers."""
    if not node.operands or not as_linear(defining_op(node.operands[0]), DEQUANTIZE):
        return None
    attempt = _Attempt(node, with_neighbours=True)
    attempt.draft.apply(FOLDING)
    operators = [op for op in attempt.draft.ops if isinstance(op, LiteOp)]
    if operators and all(op.result_type.element.quantization for op in operators):
        return attempt
    return None


class _Attempt:
    """A node, understood in a draft. The program changes only in `commit`."""

    def __init__(self, node: onnx.OnnxOp, *, with_neighbours: bool) -> None:
        self.draft = Draft()
        self._node = self._last = node
        self._with_neighbours = with_neighbours
        self._linear_nodes: dict[Element, onnx.OnnxOp] = {}  # by the type that each one states
        values = self._understand(node, [x and self._input(x) for x in node.inputs])
        replaced = list(node.results)
        if with_neighbours and (quantize := _only_quantizer(node)) is not None:
            self._last = quantize
            (values[0],) = self._understand_linear(quantize, values[0])
            replaced[0] = quantize.results[0]
        self._replaced = [old for old, new in zip(replaced, values) if new is not None]
        self.draft.end_with([new for new in values if new is not None], self._is_decided)

    def _is_decided(self) -> bool:
        return any(feeds_a_decision(old, understood) for old in self._replaced)

    def _understand(self, node: onnx.OnnxOp, inputs: Sequence[Value | None]) -> list[Value | None]:
        b = NodeBuilder(node, Scope(value_of=self.draft.stand_in))
        values = converted(node, b, inputs)
        self.draft.append(b.ops)
        return values

    def _understand_linear(self, node: onnx.OnnxOp, x: Value | None) -> list[Value | None]:
        quantized = stored_element(node)
        assert quantized is not None
        self._linear_nodes[quantized] = node
        return self._understand(node, [x, *(p and self.draft.stand_in(p) for p in node.inputs[1:])])

    def _input(self, value: Value) -> Value | None:
        source = as_linear(defining_op(value), DEQUANTIZE)
        quantized = None if source is None else stored_element(source)
        if source is None or quantized is None:
            return self.draft.stand_in(value)
        stored = known_values(source.operands[0])
        if stored is None and not (self._with_neighbours and is_lossless(quantized)):
            return self.draft.stand_in(value)
        x = source.operands[0]
        constant = None if stored is None else Constant.of_array(stored, element(x))
        return self._understand_linear(source, self.draft.stand_in(x, constant))[0]

    def lower(self, lowerings: Sequence[Rule]) -> None:
        self.draft.apply([_as_node.with_options(models=self._linear_nodes), *UNFOLDING])
        left = self.draft.apply(lowerings)
        if any(isinstance(op, LiteOp) for op in self.draft.ops):
            reasons = [reason for _, reason in left] or ["no lowering takes it"]
            if not all(type_of(x).is_static for x in self._node.inputs if x is not None):
                reasons.append("--input-shape fixes a model's symbolic sizes")
            raise Decline("; ".join(dict.fromkeys(reasons)))

    def commit(self) -> None:
        node, block = self._node, self._node.parent
        assert block is not None
        ops, values = self.draft.detach()
        for old, new in zip(self._replaced, values):
            if type_of(old).is_tensor and type_of(new) != type_of(old):
                new = _declared_as(new, old, ops)
            replace_uses(old, new)
        for op in ops:
            insert(block, op, before=node)
        _erase_with_sources(self._last)
        if node.parent is not None:
            _erase_with_sources(node)


def _only_quantizer(node: onnx.OnnxOp) -> onnx.OnnxOp | None:
    quantize = as_linear(node.results[0].get_user_of_unique_use(), QUANTIZE)
    if quantize is None or quantize.operands[0] is not node.results[0] or is_unused(quantize):
        return None
    quantized = stored_element(quantize)
    return quantize if quantized is not None and is_lossless(quantized) else None


def _declared_as(new: Value, old: Value, ops: list[Operation]) -> Value:
    """No user sees a change of type, though the node's may have been less exact."""
    if defining_op(new) not in ops or constant_of(new) is not None:
        b = Builder(getattr(defining_op(old), "location", UNKNOWN_LOC))
        new = b.op(tosa.Identity, new)
        ops += b.ops
    set_type(new, old.type)
    return new


def _erase_with_sources(op: Operation) -> None:
    sources = dict.fromkeys(map(defining_op, operands_of(op)))
    erase(op)
    for source in sources:
        is_ours = isinstance(source, onnx.OnnxOp) and source.parent is not None
        if source is not None and is_ours and is_unused(source) and is_pure(source):
            _erase_with_sources(source)


@rule
def _as_node(
    op: quant.QuantizeCast | quant.DequantizeCast,
    b: Builder,
    *,
    models: Mapping[Element, onnx.OnnxOp] = MappingProxyType({}),
) -> Rewrite:
    """qcast(x) = scast(QuantizeLinear(x)), and dcast(x) = DequantizeLinear(scast(x))"""
    if isinstance(op, quant.QuantizeCast):
        quantized = op.result_type.element
        stored = linear_node(b, QUANTIZE, op.input, quantized, models[quantized].op_domain)
        return with_type(b, stored, quantized)
    quantized = element(op.input)
    if (values := known(op.result)) is not None:
        return b.const(values, op.result_type.element)
    stored = with_type(b, op.input, quantized.storage)
    return linear_node(b, DEQUANTIZE, stored, quantized, models[quantized].op_domain)
