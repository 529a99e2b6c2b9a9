"""What the check knows of an op: what its class states, or for a node, the ops that it means."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from xdsl.dialects.func import CallOp
from xdsl.ir import Operation, SSAValue
from xdsl.traits import SymbolTable

from tosa_lite.checking.stand_ins import Examples, understood_on
from tosa_lite.dialects import tosa
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.ir.domains import Domain, Finite, Range, Thresholds
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import Op, is_constant, splat_of
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, shapes_agree, type_of
from tosa_lite.ir.xdsl_internals import operands_of, uses_of, walk
from tosa_lite.rewriting import Decline

ShapeOf = Callable[[Tensor], Shape]  # gives a type's dynamic sizes values


class _NodeTraits(NamedTuple):
    effect: Effect = Effect.SUMS
    is_stepwise: bool = False
    domains: Mapping[int, Sequence[Domain]] = {}  # by the operand's index


_ANY_SIZE = 8  # not 1, over which a sum is a move
_NOT_UNDERSTOOD = _NodeTraits()
_known: WeakKeyDictionary[OnnxOp, dict[tuple[Shape, ...], _NodeTraits]] = WeakKeyDictionary()


def _any_shape(tensor: Tensor) -> Shape:
    return tuple(_ANY_SIZE if size == DYNAMIC else size for size in tensor.shape or ())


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
    """An op that states none, or a node that is not understood, may do anything."""
    if is_constant(op):
        return Effect.MOVES
    if holds_ops(op):
        return max(map(effect_of, ops_run_by(op)), default=Effect.MOVES)
    if isinstance(op, OnnxOp):
        return _traits_of(op).effect if op.operands else Effect.MOVES
    return op.effect if isinstance(op, Op) else Effect.SUMS


def is_stepwise(op: Operation) -> bool:
    if isinstance(op, OnnxOp):
        return _traits_of(op).is_stepwise
    return isinstance(op, Op) and op.is_stepwise


def domains_of(op: Operation, index: int, shape_of: ShapeOf = _any_shape) -> list[Domain]:
    """All that an op asks of one operand."""
    if not isinstance(op, Op):
        return []
    own = op.domain(index, [shape_of(type_of(value)) for value in operands_of(op)])
    if isinstance(op, OnnxOp):
        return [own] if own is not None else [*_traits_of(op, shape_of).domains.get(index, ())]
    return [domain for domain in (own, _compared_constant(op, index)) if domain is not None]


def _compared_constant(op: Op, index: int) -> Thresholds | None:
    """For a maximum or a comparison of an operand with one number."""
    operands = operands_of(op)
    if len(operands) != 2 or type_of(operands[0]).element != type_of(operands[1]).element:
        return None
    if not (op.IS_ELEMENTWISE and (op.effect is Effect.SELECTS or op.is_stepwise)):
        return None
    constant = splat_of(operands[1 - index])
    return None if constant is None else Thresholds((constant,))


def uses_reached(
    value: SSAValue, shape_of: ShapeOf
) -> Iterator[tuple[Operation, int, list[Domain]]]:
    """The operands at which a value's elements arrive as they are, if moved or in another type."""
    pending, seen = [value], {value}
    while pending:
        for use in uses_of(pending.pop()):
            domains = domains_of(use.operation, use.index, shape_of)
            yield use.operation, use.index, domains
            if not any(isinstance(domain, Range) for domain in domains):
                onward = [x for x in _carried_to(use.operation, use.index) if x not in seen]
                pending += onward
                seen.update(onward)


def _carried_to(op: Operation, index: int) -> list[SSAValue]:
    if isinstance(op, CallOp):
        callee = SymbolTable.lookup_symbol(op, op.callee)
        blocks = [] if callee is None else list(callee.regions[0].blocks)
        return [block.args[index] for block in blocks[:1]]
    if isinstance(op, tosa.ControlFlow):
        index -= 1 if isinstance(op, tosa.CondIf) else 0  # its regions do not get the condition
        blocks = [region.block for region in op.regions]
        return [block.args[index] for block in blocks if 0 <= index < len(block.args)]
    if converts(op, index):
        return [op.results[0]]
    if op.regions or not op.results:
        return []
    # Of an op that says nothing of itself, one with a single operand is taken for a move.
    is_foreign_move = not isinstance(op, Op) and len(op.operands) == 1
    if not is_foreign_move and effect_of(op) is not Effect.MOVES:
        return []
    element = type_of(op.operands[index]).element.storage
    return [result for result in op.results if type_of(result).element.storage == element]


def converts(op: Operation, index: int) -> bool:
    """Whether an op casts this operand, or quantizes or dequantizes it."""
    if index or len(op.results) != 1 or effect_of(op) not in (Effect.EXACT, Effect.ROUNDS):
        return False
    source, result = type_of(op.operands[0]), type_of(op.results[0])
    is_comparison = result.element.kind == "bool" and len(op.operands) > 1
    keeps_shape = shapes_agree(source.shape, result.shape)
    return keeps_shape and source.element != result.element and not is_comparison


def learn_from(node: OnnxOp, examples: Examples) -> None:
    """A node whose sizes are computed is understood only once its operands have been seen."""
    if _traits_of(node) is _NOT_UNDERSTOOD:
        shapes = tuple(_any_shape(type_of(value)) for value in operands_of(node))
        learnt = _understand(node, [getattr(x, "shape", ()) for x in examples], examples)
        lasting = {
            index: [domain for domain in domains if not isinstance(domain, Range | Thresholds)]
            for index, domains in learnt.domains.items()
        }
        _known[node][shapes] = learnt._replace(domains=lasting)


def _traits_of(node: OnnxOp, shape_of: ShapeOf = _any_shape) -> _NodeTraits:
    shapes = tuple(shape_of(type_of(value)) for value in operands_of(node))
    by_shapes = _known.setdefault(node, {})
    if shapes not in by_shapes:
        by_shapes[shapes] = _understand(node, shapes, None)
    return by_shapes[shapes]


def _understand(node: OnnxOp, shapes: Sequence[Shape], examples: Examples | None) -> _NodeTraits:
    try:
        with understood_on(node, shapes, examples) as (ops, stand_ins):
            domains = {
                index: [each for *_, found in uses_reached(value, _any_shape) for each in found]
                for index, value in stand_ins.items()
            }
            computing = [op for op in ops if effect_of(op) is not Effect.MOVES]
            computing = [*filter(_handles_reals, computing)] or computing  # and not just indices
            effect = max(map(effect_of, computing), default=Effect.MOVES)
            is_elementwise = all(getattr(op, "IS_ELEMENTWISE", False) for op in computing)
            if len(computing) > 1 and (not is_elementwise or any(map(_drops_elements, ops))):
                # ONNX gives a formula, and does not say in which order NaN meets its steps.
                domains.setdefault(0, []).append(Finite())
            steps = effect is Effect.EXACT and any(map(is_stepwise, computing))
            return _NodeTraits(effect, steps, domains)
    except Decline:
        return _NOT_UNDERSTOOD


def _drops_elements(op: Operation) -> bool:
    """Whether an op takes a part of its operand, as the taps of a window do."""
    tensors = [type_of(value) for value in (*op.operands[:1], *op.results[:1])]
    sizes = [tensor.size for tensor in tensors if tensor.is_static]
    return len(sizes) == 2 and sizes[1] < sizes[0]


def _handles_reals(op: Operation) -> bool:
    elements = (type_of(value).element for value in (*operands_of(op), *op.results))
    return any(element.is_float or element.quantization for element in elements)
