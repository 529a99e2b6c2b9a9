"""Understands nodes in program order, so that each sees its inputs' final shapes and constants."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.structure import inline
from tosa_lite.dialects.onnx.versions import NEWEST_OPSET
from tosa_lite.from_onnx.node import converted, converter_of
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import constant_of, defining_op, is_pure
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import erase, insert, operands_of, ops_of, replace_uses, walk
from tosa_lite.lowering.converters import TOP_LEVEL, NodeBuilder, Scope
from tosa_lite.rewriting import Decline
from tosa_lite.rewriting.draft import is_unused

SIZE_READERS = "Shape", "Size"
_NOT_NODES = onnx.NoValue, onnx.Unused, onnx.Yield

# The nodes that stay, each with the reason. It is None for one that only lacks sizes, because an
# input of the model is symbolic or because another node has stayed.
Left = dict[onnx.OnnxOp, str | None]
Watcher = Callable[[onnx.OnnxOp], None]


def understand(
    module: ModuleOp, watcher: Watcher | None = None, *, scope: Scope = TOP_LEVEL
) -> Left:
    """Turns every node that it can into TOSA's primitives, operators and `quant` casts.

    Values keep ONNX's types, such as i64 and ui8, and each new op has the place of its node.
    A `watcher` sees each node once its inputs are final, also those in subgraphs.
    """
    onnx.to_plain_functions(module)
    erase_unused(walk(module))
    understanding = _Understanding(watcher, scope)
    for function in walk(module):
        if isinstance(function, func.FuncOp) and any(map(is_node, walk(function))):
            understanding.function(function)
    erase_unused(walk(module))
    return understanding.left


def is_node(op: Operation) -> bool:
    return isinstance(op, onnx.OnnxOp) and not isinstance(op, _NOT_NODES)


def erase_unused(ops: Sequence[Operation]) -> None:
    """A node acts only through its outputs, so one that nothing reads need not be understood."""
    for op in reversed(ops):
        if is_unused(op) and (isinstance(op, onnx.OnnxOp) or is_pure(op)):
            erase(op)


class _Understanding:
    def __init__(self, watcher: Watcher | None, scope: Scope) -> None:
        self._scope = scope
        self._watcher = watcher
        self.left: Left = {}
        self._explained: set[SSAValue] = set()  # values whose unknown shape has a known cause
        self._sizes: set[SSAValue] = set()  # those that would be constant if such shapes were known

    def function(self, function: func.FuncOp) -> None:
        self._explained.update(function.args)
        self._nodes_in(function)
        ending = function.body.blocks[0].last_op
        if len(function.body.blocks) == 1 and isinstance(ending, func.ReturnOp):
            inputs, outputs = function.function_type.inputs.data, ending.operand_types
            function.function_type = FunctionType.from_lists(inputs, outputs)

    def _nodes_in(self, holder: Operation) -> None:
        for region in holder.regions:
            for block in region.blocks:
                pending = ops_of(block)[::-1]
                while pending:
                    op = pending.pop()
                    if op.parent is None:
                        continue
                    if not isinstance(op, onnx.OnnxOp):
                        self._nodes_in(op)
                    elif is_node(op):
                        pending += reversed(self._node(op))

    def _node(self, op: onnx.OnnxOp) -> list[Operation]:
        """Returns the nodes that took its place, if it held any."""
        if is_unused(op):
            erase(op)
            return []
        if self._watcher is not None:
            self._watcher(op)
        if (body := taken_branch(op, constant_of)) is not None:
            inner = inline(op, body)
            erase(op)
            return inner
        b = NodeBuilder(op, self._scope)
        try:
            converter_of(op)
            if not self._waits_for_shapes(op):
                values = converted(op, b)
                self._watch_subgraphs(op)
                _replace(op, b, values)
                return []
            self.left[op] = None
        except Decline as reason:
            b.discard()
            self.left[op] = str(reason)
        self._explained.update(op.results)
        self._watch_subgraphs(op)
        return []

    def _watch_subgraphs(self, op: onnx.OnnxOp) -> None:
        if self._watcher is not None:
            self._nodes_in(op)

    def _waits_for_shapes(self, op: onnx.OnnxOp) -> bool:
        """Whether the node could only repeat what is known about an unknown shape."""
        inputs = [x for x in op.inputs if x is not None and constant_of(x) is None]
        if not any(
            x in self._sizes or (x in self._explained and not type_of(x).is_static) for x in inputs
        ):
            return False
        if op.op_type in SIZE_READERS or self._sizes.issuperset(inputs):
            self._sizes.update(op.results)
        return True


def _replace(op: onnx.OnnxOp, b: NodeBuilder, values: Sequence[SSAValue | None]) -> None:
    assert op.parent is not None
    for new in b.ops:
        insert(op.parent, new, before=op)
    for result, value in zip(op.results, values):
        if value is not None:
            replace_uses(result, value)
    constants = {defining_op(value) for value in operands_of(op) if constant_of(value)}
    erase(op)
    erase_unused(list(filter(None, constants)))  # lets go of weights that were folded into others


def taken_branch(op: onnx.OnnxOp, known: Callable[[SSAValue], Constant | None]) -> Block | None:
    """Of an If whose condition is constant."""
    condition = op.input(0) if op.name == "onnx.If" and len(op.regions) == 2 else None
    constant = None if condition is None else known(condition)
    choice = constant.splat_value() if constant is not None and constant.is_splat else None
    if choice is None or op.opset > NEWEST_OPSET:
        return None
    body = op.regions[0 if choice else 1].block
    ending = body.last_op
    fits = isinstance(ending, onnx.Yield) and len(ending.operands) == len(op.results)
    return body if fits and not body.args else None
