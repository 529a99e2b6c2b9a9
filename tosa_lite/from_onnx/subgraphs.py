"""Understands a node's subgraph on given values, and leaves the subgraph itself as it is."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Block

from tosa_lite.dialects import onnx, tosa
from tosa_lite.ir.diagnostics import name_of
from tosa_lite.ir.domains import Domain, NonZero, Range, Rois
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import Op, constant_of
from tosa_lite.ir.xdsl_internals import operands_of, ops_of
from tosa_lite.lowering.converters import NodeBuilder
from tosa_lite.lowering.operands import Value, dims, element, need
from tosa_lite.numerics.elements import I32
from tosa_lite.rewriting import Decline
from tosa_lite.rewriting.draft import is_unused


class Subgraph:
    """One region of the builder's node. A node is converted once for the same inputs."""

    def __init__(self, b: NodeBuilder, index: int, name: str, *, repeats: int = 1) -> None:
        self._b = b
        self._name = name
        self._repeats = repeats
        self._converted: dict[tuple[object, ...], list[Value | None]] = {}
        need(index < len(b.node.regions), f"it has no {name}")
        self.block: Block = b.node.regions[index].block
        self._ops, ending = ops_of(self.block)[:-1], self.block.last_op
        if not isinstance(ending, onnx.Yield):
            raise Decline(f"its {name} must end with onnx.Yield")
        self.outputs = operands_of(ending)

    @property
    def size(self) -> int:
        return len(self._ops)

    def on(self, arguments: Sequence[Value], *, only_if: Value | None = None) -> list[Value]:
        """Its outputs. They are not wanted unless `only_if` holds, but are computed in any case."""
        b, count = self._b, len(self.block.args)
        need(len(arguments) == count, f"its {self._name} has {count} inputs, not {len(arguments)}")
        values: dict[Value, Value | None] = dict(zip(self.block.args, arguments))

        def value_of(inner: Value) -> Value:
            return values.get(inner) or b.scope.value_of(inner)

        scope = b.scope._replace(value_of=value_of, repeats=b.scope.repeats * self._repeats)
        for op in self._ops:
            if isinstance(op, onnx.NoValue) or is_unused(op):
                continue
            if not isinstance(op, onnx.OnnxOp):
                raise Decline(f"its {self._name} holds '{name_of(op)}', which is no node")
            inputs = [x and value_of(x) for x in op.inputs]
            key = (op, *inputs)
            if op.regions or key not in self._converted:
                self._converted[key] = self._convert(NodeBuilder(op, scope), inputs, only_if)
            values.update(zip(op.results, self._converted[key]))
        return [value_of(output) for output in self.outputs]

    def _convert(
        self, inner: NodeBuilder, inputs: Sequence[Value | None], only_if: Value | None
    ) -> list[Value | None]:
        from tosa_lite.from_onnx.node import converted  # which imports this module's users

        try:
            values = converted(inner.node, inner, inputs)
        except Decline as reason:
            inner.discard()
            name = f" '{inner.node.node_name}'" if inner.node.node_name else ""
            raise Decline(f"in its {self._name}, {inner.node.op_type}{name}: {reason}") from None
        for op in inner.ops:
            if only_if is not None and isinstance(op, Op):
                _make_safe(self._b, op, only_if)
            self._b.ops.append(op)
        return values


def _make_safe(b: NodeBuilder, op: Op, is_wanted: Value) -> None:
    """Where its result is not wanted, an op gets harmless indices, divisors and summands."""
    shapes = [dims(x) for x in operands_of(op)]
    for index, operand in enumerate(operands_of(op)):
        if constant_of(operand) is None:
            harmless = _harmless(op, operand, op.domain(index, shapes))
            if harmless is not None:
                op.operands[index] = b.select(is_wanted, operand, harmless)


def _harmless(op: Op, operand: Value, domain: Domain | None) -> int | None:
    if isinstance(domain, Range):
        return min(max(0, domain.low), domain.high)
    if isinstance(domain, Rois):
        return 0
    if not element(operand).is_integer or element(operand).quantization:
        return None
    if isinstance(domain, NonZero):
        return 1
    may_overflow = op.effect is Effect.SUMS or isinstance(op, tosa.Add | tosa.Sub)
    return 0 if may_overflow and element(operand).bits >= I32.bits else None
