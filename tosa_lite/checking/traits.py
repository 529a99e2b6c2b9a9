"""What the check knows of an op. All of it comes from what the op's class states."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from xdsl.dialects.func import CallOp
from xdsl.ir import Operation
from xdsl.traits import IsTerminator, SymbolTable

from tosa_lite.checking.node_traits import node_traits
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.ir.domains import Domain, Thresholds
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import Op, is_constant, splat_of
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.ir.xdsl_internals import operands_of, walk


def holds_ops(op: Operation) -> bool:
    return bool(op.regions) or isinstance(op, CallOp)


def ops_run_by(op: Operation) -> Iterator[Operation]:
    """The op itself, or else the ops in its regions and in the functions that it calls."""
    pending, entered = [op], set[Operation]()
    while pending:
        each = pending.pop()
        if isinstance(each, CallOp):
            callee = SymbolTable.lookup_symbol(each, each.callee)
            if callee is not None and callee not in entered:
                entered.add(callee)
                pending.append(callee)
        elif each.regions:
            pending += [inner for inner in walk(each) if not inner.regions]
        elif each.results:
            yield each


def effect_of(op: Operation) -> Effect:
    if holds_ops(op):
        return max(map(effect_of, ops_run_by(op)), default=Effect.MOVES)
    if is_constant(op) or op.has_trait(IsTerminator):
        return Effect.MOVES
    if isinstance(op, OnnxOp):
        return node_traits(op).effect
    if isinstance(op, Op):
        return op.effect
    keeps_element = {type_of(value).element for value in (*op.operands, *op.results)}
    return Effect.MOVES if op.name == "tensor.cast" and len(keeps_element) == 1 else Effect.ROUNDS


def is_stepwise(op: Operation) -> bool:
    if isinstance(op, OnnxOp):
        return node_traits(op).is_stepwise
    return isinstance(op, Op) and op.is_stepwise


def domains_of(op: Operation, index: int, shapes: Sequence[Shape] | None = None) -> list[Domain]:
    """All that an op asks of one operand. Without `shapes`, an unknown size counts as 1."""
    if not isinstance(op, Op):
        return []
    if shapes is None:
        shapes = [tuple(max(n, 1) for n in type_of(x).shape or ()) for x in operands_of(op)]
    stated = [op.domain(index, shapes), _compared_constant(op, index)]
    found = [domain for domain in stated if domain is not None]
    return [*found, *node_traits(op).domains.get(index, ())] if isinstance(op, OnnxOp) else found


def _compared_constant(op: Op, index: int) -> Thresholds | None:
    """For a maximum or a comparison of an operand with one number."""
    operands = operands_of(op)
    if len(operands) != 2 or type_of(operands[0]).element != type_of(operands[1]).element:
        return None
    constant = splat_of(operands[1 - index])
    if constant is None or not (effect_of(op) is Effect.SELECTS or is_stepwise(op)):
        return None
    return Thresholds((constant,))
