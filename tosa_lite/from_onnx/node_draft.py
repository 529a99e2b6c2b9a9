"""One node, understood and lowered beside the program, which changes only in `commit`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Self

from xdsl.ir import Operation
from xdsl.traits import IsTerminator

from tosa_lite.dialects import onnx, tosa
from tosa_lite.dialects.onnx.base import INPUT_NAMES, OUTPUT_NAMES
from tosa_lite.dialects.onnx.quantization import (
    DEQUANTIZE,
    QUANTIZE,
    as_linear,
    known_values,
    stored_element,
)
from tosa_lite.from_onnx.linear_nodes import LinearNodes
from tosa_lite.from_onnx.node import converted, understood
from tosa_lite.from_onnx.static_values import StaticValues
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.nesting import values_read_by
from tosa_lite.ir.op import constant_of, defining_op, is_pure
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import erase, insert, replace_uses, set_type, users_of, uses_of
from tosa_lite.lowering.converters import NodeBuilder, Scope
from tosa_lite.lowering.decisions import feeds_a_decision
from tosa_lite.lowering.operands import Value, element, need
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.numerics.quantization import is_lossless
from tosa_lite.operators.base import LiteOp
from tosa_lite.quantization.folding import FOLDING, UNFOLDING
from tosa_lite.rewriting import Builder
from tosa_lite.rewriting.draft import Draft, is_unused, without_unused


def reads_quantized(node: onnx.OnnxOp) -> bool:
    return bool(node.operands) and as_linear(defining_op(node.operands[0]), DEQUANTIZE) is not None


class NodeDraft:
    """Raises `Decline`. `on_stored_integers`, it takes the place of the Q and DQ nodes too."""

    def __init__(
        self,
        node: onnx.OnnxOp,
        static: StaticValues,
        options: LoweringOptions,
        *,
        on_stored_integers: bool,
    ) -> None:
        self._draft = Draft()
        self._node = self._last = node
        self._static, self._options = static, options
        self._on_stored_integers = on_stored_integers
        self._linear = LinearNodes()
        values = self._understand(node, [x and self._input(x) for x in node.inputs])
        replaced = list(node.results)
        self._quantizer = _only_quantizer(node) if replaced else None
        if on_stored_integers and self._quantizer is not None:
            self._last = self._quantizer
            (values[0],) = self._understand_linear(self._quantizer, values[0])
            replaced[0] = self._quantizer.results[0]
        self._replaced = [old for old, new in zip(replaced, values) if new is not None]
        self._draft.end_with([new for new in values if new is not None], self._is_decided)

    def _is_decided(self) -> bool:
        return any(feeds_a_decision(old, understood) for old in self._replaced)

    def _stand_in(self, value: Value) -> Value:
        return self._draft.stand_in(value, self._static.constant(value), self._static.type(value))

    def _understand(self, node: onnx.OnnxOp, inputs: Sequence[Value | None]) -> list[Value | None]:
        b = NodeBuilder(node, Scope(self._options, value_of=self._stand_in))
        values = converted(node, b, inputs)
        self._draft.append(b.ops)
        return values

    def _understand_linear(self, node: onnx.OnnxOp, x: Value | None) -> list[Value | None]:
        self._linear.note(node)
        return self._understand(node, [x, *(p and self._stand_in(p) for p in node.inputs[1:])])

    def _input(self, value: Value) -> Value | None:
        source = as_linear(defining_op(value), DEQUANTIZE)
        quantized = None if source is None else stored_element(source)
        if source is None or quantized is None:
            return self._stand_in(value)
        x = source.operands[0]
        if (stored := known_values(x)) is not None:
            weights = self._draft.stand_in(x, Constant.of_array(stored, element(x)))
            return self._understand_linear(source, weights)[0]
        if self._on_stored_integers and is_lossless(quantized):
            return self._understand_linear(source, self._stand_in(x))[0]
        self._linear.note_input(self._stand_in(value), source)
        return self._stand_in(value)

    def lowered(self, lower: Callable[[Draft], None]) -> Self:
        draft = self._draft
        if self._on_stored_integers:
            draft.apply(FOLDING)
            results = [op.result_type for op in draft.ops if isinstance(op, LiteOp)]
            is_folded = results and all(tensor.element.quantization for tensor in results)
            need(is_folded, "it does more than select")
        draft.apply([self._linear.of_activations, *UNFOLDING])
        lower(draft)
        draft.apply([self._linear.of_weights, *UNFOLDING])
        if not self._on_stored_integers:
            self._linear.quantize_moves(draft, self._quantizer)
        return self

    def commit(self) -> None:
        node, block = self._node, self._node.parent
        assert block is not None
        ops, values = self._draft.detach()
        b = Builder(node.location)
        values = [_in_place_of(old, new, b, ops) for old, new in zip(self._replaced, values)]
        for old, new in zip(self._replaced, values):
            self._static.hand_over(old, new)
            keep_name(old)
            replace_uses(old, new)
        for op in without_unused([*ops, *b.ops], values):
            insert(block, op, before=node)
        erase_with_sources(self._last)
        if node.parent is not None:
            erase_with_sources(node)


def _only_quantizer(node: onnx.OnnxOp) -> onnx.OnnxOp | None:
    quantize = as_linear(node.results[0].get_user_of_unique_use(), QUANTIZE)
    if quantize is None or quantize.operands[0] is not node.results[0] or is_unused(quantize):
        return None
    quantized = stored_element(quantize)
    return quantize if quantized is not None and is_lossless(quantized) else None


def _name_of(value: Value) -> str | None:
    node = defining_op(value)
    if not isinstance(node, onnx.OnnxOp):
        return None
    names: dict[Value, str] = dict(zip(node.results, node.note(OUTPUT_NAMES) or ()))
    return names.get(value)


def keep_name(value: Value) -> None:
    """Asks the nodes that read a tensor to name its replacement as they name it now."""
    name = _name_of(value)
    if not name:
        return
    for use in uses_of(value):
        user = use.operation
        if isinstance(user, onnx.OnnxOp) and user.note(OUTPUT_NAMES):
            names = list(user.note(INPUT_NAMES) or [""] * len(user.operands))
            names[use.index : use.index + 1] = [name]
            user.attributes[INPUT_NAMES] = onnx.to_attribute(names)


def _in_place_of(old: Value, new: Value, b: Builder, ops: Sequence[Operation]) -> Value:
    """No user sees a change of type, though the node's may have been less exact."""
    constant, name = constant_of(new), _name_of(old)
    is_output = any(user.has_trait(IsTerminator) for user in users_of(old))
    if constant is not None and name and not is_output:
        return b.adopt(onnx.constant_node(constant, name)).results[0]
    if type_of(new) == type_of(old) or not (type_of(old).is_tensor or is_output):
        return new
    if defining_op(new) not in ops or constant is not None or new.first_use is not None:
        new = b.op(tosa.Identity, new)
    set_type(new, old.type)
    return new


def erase_with_sources(op: Operation) -> None:
    """With what only it has read."""
    pending = [op]
    while pending:
        op = pending.pop()
        sources = dict.fromkeys(map(defining_op, values_read_by(op)))
        erase(op)
        pending += [
            source
            for source in sources
            if source is not None and source.parent is not None
            if is_unused(source) and is_pure(source)
        ]
