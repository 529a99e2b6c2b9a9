"""Converts nodes in program order, so that each sees its inputs' final shapes and constants."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.base import VALUE_NAME
from tosa_lite.dialects.onnx.structure import inline
from tosa_lite.from_onnx import fusion, quantized_groups
from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.limits import check_fits_tosa, check_value
from tosa_lite.from_onnx.node import converted, converter_of
from tosa_lite.from_onnx.operands import need
from tosa_lite.ir.diagnostics import Diagnostic, Invalid, about
from tosa_lite.ir.op import constant_of, defining_op, is_pure, splat_of
from tosa_lite.ir.types import shapes_agree, type_of
from tosa_lite.ir.xdsl_internals import (
    erase,
    insert,
    operands_of,
    ops_of,
    replace_uses,
    users_of,
    walk,
)
from tosa_lite.numerics import Undefined, np
from tosa_lite.rewriting import Decline, apply_rules, rules_in

_NOT_NODES = onnx.NoValue, onnx.Yield


def convert(module: ModuleOp) -> list[Diagnostic]:
    onnx.to_plain_functions(module)
    _erase_unused(walk(module))
    apply_rules(module, rules_in(quantized_groups))
    conversion = _Conversion()
    with np.errstate(all="ignore"):  # constants overflow and divide by 0 as tensors do
        for function in walk(module):
            if isinstance(function, func.FuncOp) and any(map(_is_node, walk(function))):
                conversion.function(function)
        _erase_unused(walk(module))
        apply_rules(module, rules_in(fusion))
    return conversion.problems


def _is_node(op: Operation) -> bool:
    return isinstance(op, onnx.OnnxOp) and not isinstance(op, _NOT_NODES)


def _is_unused(op: Operation) -> bool:
    return bool(op.results) and all(result.first_use is None for result in op.results)


def _erase_unused(ops: Sequence[Operation]) -> None:
    """A node acts only through its outputs, so one that nothing reads need not be convertible."""
    for op in reversed(ops):
        if _is_unused(op) and (isinstance(op, onnx.OnnxOp) or is_pure(op)):
            erase(op)


class _Conversion:
    def __init__(self) -> None:
        self.problems: list[Diagnostic] = []
        self._reported: set[SSAValue] = set()  # values whose unknown shape has been explained
        self._sizes: set[SSAValue] = set()  # those that would be constant if such shapes were known

    def function(self, function: func.FuncOp) -> None:
        for index, argument in enumerate(function.args):
            if not type_of(argument).is_static:
                self._reported.add(argument)
                self.problems.append(about(function, _unfixed_input(function, index)))
        self._nodes_in(function)
        ending = function.body.blocks[0].last_op
        if len(function.body.blocks) == 1 and isinstance(ending, func.ReturnOp):
            self._check_outputs(function, ending)
            inputs, outputs = function.function_type.inputs.data, ending.operand_types
            function.function_type = FunctionType.from_lists(inputs, outputs)

    def _check_outputs(self, function: func.FuncOp, ending: func.ReturnOp) -> None:
        for index, value in enumerate(operands_of(ending)):
            try:
                if value not in self._reported:
                    check_value(value)
            except Decline as reason:
                self.problems.append(about(function, f"cannot give output {index}: {reason}"))

    def _nodes_in(self, holder: Operation) -> None:
        for region in holder.regions:
            for block in region.blocks:
                pending = ops_of(block)[::-1]
                while pending:
                    op = pending.pop()
                    if op.parent is None:
                        continue
                    if isinstance(op, onnx.OnnxOp):
                        pending += self._node(op)[::-1] if _is_node(op) else ()
                    elif op.regions:
                        self._nodes_in(op)

    def _node(self, op: onnx.OnnxOp) -> list[Operation]:
        """Returns the nodes that took its place, if it held any."""
        if _is_unused(op):
            erase(op)
            return []
        if (body := _taken_branch(op)) is not None:
            inner = inline(op, body)
            erase(op)
            return inner
        b = NodeBuilder(op)
        try:
            converter_of(op)
            if not self._waits_for_shapes(op):
                _replace(op, b, converted(op, b))
                return []
        except (Decline, Invalid, Undefined) as error:
            b.discard()
            reason = error if isinstance(error, Decline) else f"it {error}"
            self.problems.append(about(op, f"cannot be converted to TOSA: {reason}"))
        self._reported.update(op.results)
        return []

    def _waits_for_shapes(self, op: onnx.OnnxOp) -> bool:
        """Whether the node could only repeat an error about an unknown shape."""
        inputs = [x for x in op.inputs if x is not None and constant_of(x) is None]
        if not any(
            x in self._sizes or (x in self._reported and not type_of(x).is_static) for x in inputs
        ):
            return False
        if op.op_type in ("Shape", "Size") or self._sizes.issuperset(inputs):
            self._sizes.update(op.results)
        return True


def _unfixed_input(function: func.FuncOp, index: int) -> str:
    notes = function.arg_attrs.data[index].data if function.arg_attrs else {}
    name = getattr(notes.get(VALUE_NAME), "data", None)
    tensor = type_of(function.args[index])
    problem = f"has input {index if name is None else repr(name)} of type {tensor}"
    if not tensor.is_tensor:
        return f"{problem}, but TOSA has only tensors"
    return f"{problem}, but TOSA needs static shapes: fix it with --input-shape"


def _replace(op: onnx.OnnxOp, b: NodeBuilder, values: Sequence[SSAValue | None]) -> None:
    """Puts the builder's ops in the node's place. If it declines, nothing has changed."""
    pairs = []
    for index, result in enumerate(op.results):
        value = values[index] if index < len(values) else None
        if result.first_use is None or onnx.is_absent(result):
            continue
        if value is None:
            raise Decline(f"its output {index} is not converted")
        declared, made = type_of(result), type_of(value)
        agrees = declared.element == made.element and shapes_agree(declared.shape, made.shape)
        need(agrees or not declared.is_tensor, f"it declares {declared}, but gives {made}")
        pairs.append((result, value))
    kept = {value for _, value in pairs}
    live = []
    for new in reversed(b.ops):
        if _is_unused(new) and kept.isdisjoint(new.results):
            erase(new)
        else:
            live.append(new)
    b.ops = live[::-1]
    for_nodes = {value for result, value in pairs if all(map(_is_node, users_of(result)))}
    for new in b.ops:
        check_fits_tosa(new, for_nodes)
    assert op.parent is not None
    for new in b.ops:
        insert(op.parent, new, before=op)
    for result, value in pairs:
        replace_uses(result, value)
    constants = {defining_op(value) for value in operands_of(op) if constant_of(value)}
    erase(op)
    _erase_unused(list(filter(None, constants)))  # lets go of weights that were folded into others


def _taken_branch(op: onnx.OnnxOp) -> Block | None:
    """Of an If whose condition is constant."""
    condition = op.input(0) if op.name == "onnx.If" and len(op.regions) == 2 else None
    choice = None if condition is None else splat_of(condition)
    if choice is None:
        return None
    body = op.regions[0 if choice else 1].block
    ending = body.last_op
    fits = isinstance(ending, onnx.Yield) and len(ending.operands) == len(op.results)
    return body if fits and not body.args else None
