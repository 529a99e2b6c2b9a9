"""Nodes with the Q and DQ nodes around them, understood beside the program.

The provider takes or refuses such a unit as a whole, so it is also what we judge and rewrite.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from xdsl.ir import Block, Operation, OpResult, SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.base import INPUT_NAMES, OUTPUT_NAMES
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE, as_linear, stored_element
from tosa_lite.from_onnx.node import converted
from tosa_lite.ir.diagnostics import Diagnostic, report, reporting_to
from tosa_lite.ir.op import constant_of, defining_op, is_pure
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import (
    erase,
    insert,
    ops_of,
    replace_uses,
    set_type,
    users_of,
    walk,
)
from tosa_lite.lowering.converters import NodeBuilder, Scope
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.rewriting.draft import Draft, is_unused
from tosa_lite.targets.qnn.load_time import LoadTime
from tosa_lite.targets.qnn.translation import recognize

OpT = TypeVar("OpT", bound=Operation)

_CLAMPS = "Relu", "Clip"


def dequantizer_of(value: SSAValue) -> onnx.OnnxOp | None:
    """The DequantizeLinear with constant parameters that makes a value."""
    node = as_linear(defining_op(value), DEQUANTIZE)
    return node if node is not None and stored_element(node) is not None else None


def _only_reader(value: SSAValue) -> onnx.OnnxOp | None:
    user = value.get_user_of_unique_use()
    return user if isinstance(user, onnx.OnnxOp) and user.operands[0] is value else None


def quantizers_of(value: SSAValue) -> list[onnx.OnnxOp]:
    """The QuantizeLinear that alone reads a value, after the Relu or Clip in between, if any."""
    reader = _only_reader(value)
    if reader is None or reader.parent is not value.owner.parent or is_unused(reader):
        return []
    if as_linear(reader, QUANTIZE):
        return [reader] if stored_element(reader) is not None else []
    is_clamp = reader.op_type in _CLAMPS and all(map(constant_of, filter(None, reader.inputs[1:])))
    rest = quantizers_of(reader.results[0]) if is_clamp else []
    return [reader, *rest] if len(rest) == 1 else []


class Unit:
    """The program changes only in `commit`. The constructor raises `Decline`."""

    def __init__(
        self,
        nodes: Sequence[onnx.OnnxOp],
        load_time: LoadTime,
        options: LoweringOptions | None = None,
    ) -> None:
        """`nodes` are in program order."""
        self.draft = Draft()
        self.warnings: list[Diagnostic] = []
        self._load_time = load_time
        self._options = options or LoweringOptions()
        self._last = nodes[-1]
        self._is_scattered = len(nodes) > 1
        self._values: dict[SSAValue, SSAValue] = {}  # the program's, and the draft's for each
        self._members: dict[onnx.OnnxOp, None] = {}
        with reporting_to(self.warnings.append):
            for node in nodes:
                self._add(node)
                for result in node.results:
                    for follower in quantizers_of(result):
                        self._add(follower)
        made = [value for node in self._members for value in node.results]
        self._exits = [x for x in made if any(user not in self._members for user in users_of(x))]
        # Quotients and roots are QNN's own ops, so nothing needs refining for what follows.
        self.draft.end_with([self._values[value] for value in self._exits], lambda: False)
        if self._is_scattered:
            recognize(self.draft.root)

    def find(self, cls: type[OpT]) -> OpT | None:
        return next((op for op in self.draft.ops if isinstance(op, cls)), None)

    def declare_types(self) -> None:
        """Gives the nodes' results the types that were worked out for them."""
        for node in self._members:
            for result in node.results:
                if result in self._values and not type_of(result).is_static:
                    set_type(result, self._values[result].type)

    def _add(self, node: onnx.OnnxOp) -> None:
        if node not in self._members:
            self._members[node] = None
            self._understand(node)

    def _understand(self, node: onnx.OnnxOp) -> None:
        inputs = [
            x and self._input(x, is_run_time=self._has_only_weights(node)) for x in node.inputs
        ]
        self._convert(node, inputs)

    def _convert(self, node: onnx.OnnxOp, inputs: Sequence[SSAValue | None]) -> None:
        b = NodeBuilder(node, Scope(self._options, value_of=self._input))
        values = converted(node, b, inputs)
        self.draft.append(b.ops)
        self._values.update((old, new) for old, new in zip(node.results, values) if new is not None)

    def _has_only_weights(self, node: onnx.OnnxOp) -> bool:
        """Such a node still runs on the HTP, so it must not fold away here."""
        inputs = [x for x in node.inputs if x is not None]
        stored = [x if (dq := dequantizer_of(x)) is None else dq.operands[0] for x in inputs]
        return all(x in self._load_time for x in stored)

    def _input(self, value: SSAValue, *, is_run_time: bool = False) -> SSAValue:
        if value not in self._values:
            if (source := dequantizer_of(value)) is None:
                return self.draft.stand_in(value, self._load_time.contents(value))
            stored, *parameters = source.inputs
            assert stored is not None
            x = self.draft.argument_for(stored) if is_run_time else self._input(stored)
            self._convert(source, [x, *(p and self._input(p) for p in parameters)])
        return self._values[value]

    def commit(self) -> None:
        """Puts the draft's ops in the place of the nodes."""
        block = self._last.parent
        assert block is not None
        ops, values = self.draft.detach()
        for op in ops:
            insert(block, op, before=self._last)
        for old, new in zip(self._exits, values):
            _keep_name(old)
            replace_uses(old, new)
        for node in reversed(self._members):
            if node.parent is not None:
                _erase_with_sources(node)
        if self._is_scattered:
            _restore_order(block)
        for warning in self.warnings:
            report(warning)


def _keep_name(value: SSAValue) -> None:
    """Has the nodes that read a value ask for its name, once another op makes it."""
    for user in users_of(value):
        if isinstance(user, onnx.OnnxOp):
            names = user.note(INPUT_NAMES) or ("",) * len(user.operands)
            own = [_name_of(x) if x is value else name for x, name in zip(user.operands, names)]
            user.attributes[INPUT_NAMES] = onnx.to_attribute(own)


def _name_of(value: SSAValue) -> str:
    node = defining_op(value)
    assert isinstance(node, onnx.OnnxOp) and isinstance(value, OpResult)
    names = node.note(OUTPUT_NAMES) or ()
    return names[value.index] if value.index < len(names) else ""


def _erase_with_sources(node: Operation) -> None:
    pending = [node]
    while pending:
        op = pending.pop()
        if op.parent is not None and is_unused(op) and (op is node or is_pure(op) or is_linear(op)):
            read = (x for inner in (op, *walk(op)) for x in inner.operands)
            pending += filter(None, map(defining_op, read))
            erase(op)


def is_linear(op: Operation) -> bool:
    return bool(as_linear(op, QUANTIZE) or as_linear(op, DEQUANTIZE))


def _restore_order(block: Block) -> None:
    """Moves each op that now precedes one of its operands to just after that."""
    ops, waiting = ops_of(block), dict[Operation, list[Operation]]()
    unplaced = set(ops)
    for op in ops:
        block.detach_op(op)
    for first in ops:
        ready = [first]
        while ready:
            op = ready.pop()
            needed = (defining_op(x) for inner in (op, *walk(op)) for x in inner.operands)
            missing = next((source for source in needed if source in unplaced), None)
            if missing is not None:
                waiting.setdefault(missing, []).append(op)
                continue
            insert(block, op)
            unplaced.remove(op)
            ready += reversed(waiting.pop(op, []))
