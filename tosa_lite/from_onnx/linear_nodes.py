"""Keeps what replaces a quantized node in the form that it had: Q and DQ nodes around each op."""

from __future__ import annotations

from xdsl.ir import Operation

from tosa_lite.dialects import onnx, quant
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE, stored_element
from tosa_lite.from_onnx.node import understood
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import Op, constant_of, defining_op, splat_of
from tosa_lite.ir.xdsl_internals import insert, operands_of, uses_of
from tosa_lite.lowering.operands import Value, element, known
from tosa_lite.numerics.elements import Element
from tosa_lite.numerics.quantization import is_lossless
from tosa_lite.quantization.casts import cast_as_node, linear_node, quantized_side
from tosa_lite.rewriting import Builder, Decline, Rewrite, Rule
from tosa_lite.rewriting.draft import Draft


class LinearNodes:
    """The Q and DQ nodes beside one node. New ones are of the same domains."""

    def __init__(self) -> None:
        self._domains: dict[Element, str] = {}
        self._inputs: dict[Value, Element] = {}  # a draft's floats that a DQ node gives
        self.of_activations = Rule(self._cast_as_node)
        self.of_weights = Rule(self._fold_weights)

    def note(self, node: onnx.OnnxOp) -> Element:
        quantized = stored_element(node)
        assert quantized is not None
        self._domains[quantized] = node.op_domain
        return quantized

    def note_input(self, value: Value, dequantizer: onnx.OnnxOp) -> None:
        if is_lossless(quantized := self.note(dequantizer)):
            self._inputs[value] = quantized

    def _cast_as_node(self, op: quant.QuantizeCast | quant.DequantizeCast, b: Builder) -> Rewrite:
        domain = self._domains.get(quantized_side(op))
        return None if domain is None or constant_of(op.input) else cast_as_node(op, b, domain)

    def _fold_weights(self, op: quant.DequantizeCast, b: Builder) -> Rewrite:
        values = known(op.result)
        return None if values is None else b.const(values, op.result_type.element)

    def quantize_moves(self, draft: Draft, quantizer: onnx.OnnxOp | None) -> None:
        """Puts Q and DQ between the moves that follow a DQ node or lead to a Q node.

        Quantizing commutes with a move, and doing it twice changes nothing.
        """
        types = dict(self._inputs)
        if not types and quantizer is None:
            return
        moves = {op: data for op in draft.ops if (data := _moved_floats(op))}
        for op, data in moves.items():
            kinds = {types.get(x) for x in data}
            if len(kinds) == 1 and (kind := kinds.pop()) is not None:
                types.update(dict.fromkeys(op.results, kind))
        pending = [] if quantizer is None else draft.results[:1]
        while pending and quantizer is not None:
            value = pending.pop()
            if value not in types and value.has_one_use() and defining_op(value) is not None:
                types[value] = self.note(quantizer)
                pending += moves.get(defining_op(value), ())  # type: ignore[arg-type]
        for value, quantized in types.items():
            if value not in self._inputs and value not in draft.results and not constant_of(value):
                self._requantize(value, quantized)

    def _requantize(self, value: Value, quantized: Element) -> None:
        source, uses = defining_op(value), list(uses_of(value))
        assert source is not None and source.parent is not None
        b, domain = Builder(source.location), self._domains[quantized]
        stored = linear_node(b, QUANTIZE, value, quantized, domain)
        real = linear_node(b, DEQUANTIZE, stored, quantized, domain)
        following = source.next_op
        for op in b.ops:
            insert(source.parent, op, before=following)
        for use in uses:
            use.operation.operands[use.index] = real


def _moved_floats(op: Operation) -> list[Value]:
    """The operands whose elements an op moves, if that is all it does. Zero has every scale."""
    if isinstance(op, onnx.OnnxOp):
        try:
            with understood(op) as (ops, _):
                is_move = all(isinstance(each, Op) and each.effect is Effect.MOVES for each in ops)
        except Decline:
            return []
    else:
        is_move = isinstance(op, Op) and op.effect is Effect.MOVES
    floats = [x for x in operands_of(op) if element(x).is_float and splat_of(x) != 0]
    return floats if is_move and all(element(x).is_float for x in op.results) else []
