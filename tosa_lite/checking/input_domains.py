"""What the ops that an input reaches ask of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from xdsl.dialects.func import CallOp
from xdsl.ir import Operation, SSAValue
from xdsl.traits import SymbolTable

from tosa_lite.checking.traits import domains_of, effect_of
from tosa_lite.dialects import tosa
from tosa_lite.ir.domains import Domain, Mask, NonZero, Positive, Range, Rois, Thresholds
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.types import Shape, Tensor, shapes_agree, type_of
from tosa_lite.ir.xdsl_internals import operands_of, uses_of
from tosa_lite.numerics.elements import Element


class Demands(NamedTuple):
    required: Range | Rois | None = None  # other values break the program
    is_mask: bool = False
    is_positive: bool = False
    is_divisor: bool = False
    thresholds: tuple[float, ...] = ()


def is_index_type(element: Element) -> bool:
    return element.is_integer and element.bits >= 32


def demands_on(argument: SSAValue, shape_of: Callable[[Tensor], Shape]) -> Demands:
    """`shape_of` gives a type's dynamic sizes the values that the inputs will have."""
    domains = list(_domains_reached(argument, shape_of))
    required: Range | Rois | None = None
    for domain in domains:
        if isinstance(domain, Range | Rois):
            required = _both(required, domain)
    thresholds = (value for d in domains if isinstance(d, Thresholds) for value in d.values)
    return Demands(
        required,
        is_mask=Mask() in domains and is_index_type(type_of(argument).element),
        is_positive=Positive() in domains,
        is_divisor=NonZero() in domains,
        thresholds=tuple(dict.fromkeys(thresholds)),
    )


def _both(first: Range | Rois | None, second: Range | Rois) -> Range | Rois:
    if isinstance(first, Range) and isinstance(second, Range):
        low, high = max(first.low, second.low), min(first.high, second.high)
        return Range(low, high, first.distinct or second.distinct)
    return first or second


def _domains_reached(argument: SSAValue, shape_of: Callable[[Tensor], Shape]) -> Iterator[Domain]:
    pending, seen = [argument], {argument}
    while pending:
        for use in uses_of(pending.pop()):
            op = use.operation
            shapes = [shape_of(type_of(value)) for value in operands_of(op)]
            domains = domains_of(op, use.index, shapes)
            yield from domains
            if _converts(op, use.index) and not type_of(op.results[0]).element.is_integer:
                yield Mask()  # wide integers that become truth values or factors
            if not any(isinstance(domain, Range) for domain in domains):
                onward = [value for value in _carried_to(op, use.index) if value not in seen]
                pending += onward
                seen.update(onward)


def _carried_to(op: Operation, index: int) -> list[SSAValue]:
    """Where an operand's values arrive as they are, if in another type."""
    if isinstance(op, CallOp):
        callee = SymbolTable.lookup_symbol(op, op.callee)
        blocks = [] if callee is None else list(callee.regions[0].blocks)
        return [block.args[index] for block in blocks[:1]]
    if isinstance(op, tosa.ControlFlow):
        index -= isinstance(op, tosa.CondIf)
        blocks = [region.block for region in op.regions]
        return [block.args[index] for block in blocks if 0 <= index < len(block.args)]
    if _converts(op, index):
        return [op.results[0]]
    element = type_of(op.operands[index]).element
    if op.regions or effect_of(op) is not Effect.MOVES:
        return []
    return [result for result in op.results if type_of(result).element == element]


def _converts(op: Operation, index: int) -> bool:
    """Whether an op is a cast, or quantizes or dequantizes."""
    if index or len(op.results) != 1 or effect_of(op) not in (Effect.EXACT, Effect.ROUNDS):
        return False
    source, result = type_of(op.operands[0]), type_of(op.results[0])
    is_comparison = result.element.kind == "bool" and len(op.operands) > 1
    keeps_shape = shapes_agree(source.shape, result.shape)
    return keeps_shape and source.element != result.element and not is_comparison
