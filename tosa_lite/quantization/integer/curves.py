"""Finds the values that are a function of one tensor of narrow integers, element by element."""

from __future__ import annotations

from typing import Any, NamedTuple

from xdsl.ir import Operation

from tosa_lite.dialects import quant, tosa
from tosa_lite.evaluation.evaluator import as_declared
from tosa_lite.ir.op import Op, constant_of, defining_op, producer
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.lowering.operands import Value, array, constant_behind, element, stored_behind
from tosa_lite.numerics import Array, np
from tosa_lite.quantization.integer.signs import before_flip

_MAX_STEPS = 64
_MAX_EARLIER_SOURCES = 4


class Curve(NamedTuple):
    """`steps` compute `value` from `source` and from constants of one number each."""

    value: Value
    source: Value
    steps: list[Op]

    @property
    def bits(self) -> int:
        return element(self.source).bits

    def sampled(self) -> Array:
        """For each integer that the source can hold, from the lowest up."""
        stored = element(self.source)
        arrays = {self.source: np.arange(stored.lowest, stored.highest + 1).astype(stored.dtype)}
        with np.errstate(all="ignore"):
            for op in self.steps:
                operands = [arrays[x] if x in arrays else _numbers(op, x) for x in operands_of(op)]
                tensor = Tensor(None, op.result_type.element)
                arrays[op.results[0]] = as_declared(op.evaluate(*operands), tensor)
        return arrays[self.value]


def curve_of(value: Value) -> Curve | None:
    """From the nearest tensor of integers that decides it."""
    if not (nearest := _integers_behind(value)):
        return None
    first, *others = nearest
    sources = _lineage(first) if others else [first]
    for other in others:
        shared = _lineage(other)
        sources = [each for each in sources if each in shared]
    if not sources or element(sources[0]).bits not in (8, 16):
        return None
    if type_of(sources[0]).shape != type_of(value).shape:
        return None
    return Curve(value, sources[0], _steps(value, sources[0]))


def _is_one_number(x: Value) -> bool:
    constant, quantization = constant_behind(x), element(stored_behind(x) or x).quantization
    has_one_scale = quantization is None or quantization.axis is None
    return constant is not None and constant.is_splat and has_one_scale


def _numbers(op: Operation, x: Value) -> Any:
    values = array(x, "operand")
    return values if isinstance(op, tosa.Table) else values.flat[:1]


def _variables(op: Op) -> list[Value]:
    operands = operands_of(op)
    return [operands[0]] if type(op) is tosa.Table else [*filter(_varies, operands)]


def _varies(x: Value) -> bool:
    return not _is_one_number(x)


def _is_step(op: Operation | None) -> bool:
    if isinstance(op, quant.QuantCast):
        kinds = element(op.input).quantization, op.result_type.element.quantization
        return all(each is None or each.axis is None for each in kinds)
    if type(op) is tosa.Table:
        return constant_of(op.table) is not None
    return getattr(op, "IS_ELEMENTWISE", False)


def _bare(stored: Value) -> Value:
    """The same integers, before any change of their type."""
    while True:
        cast = producer(stored, quant.StorageCast)
        earlier = before_flip(stored) if cast is None else cast.input
        if earlier is None:
            return stored
        stored = earlier


def _integers_behind(value: Value) -> list[Value]:
    """The nearest tensors of integers, if nothing but elementwise steps leads on from them."""
    found: dict[Value, None] = {}
    seen, pending = {value}, [value]
    while pending:
        op = defining_op(pending.pop())
        if not (isinstance(op, Op) and _is_step(op)) or len(seen) > _MAX_STEPS:
            return []
        if isinstance(op, quant.DequantizeCast | tosa.Table):
            found[_bare(operands_of(op)[0])] = None
            continue
        pending += (fresh := [x for x in _variables(op) if x not in seen])
        seen.update(fresh)
    return list(found)


def _lineage(stored: Value) -> list[Value]:
    """A tensor of integers, then the one that it is a curve of, and so on."""
    lineage = [stored]
    while len(lineage) <= _MAX_EARLIER_SOURCES:
        behind = _integers_behind(lineage[-1])
        if len(behind) != 1:
            break
        lineage += behind
    return lineage


def _steps(value: Value, source: Value) -> list[Op]:
    steps: dict[Op, None] = {}

    def visit(x: Value) -> None:
        op = defining_op(x)
        if x is not source and isinstance(op, Op) and op not in steps:
            for operand in _variables(op):
                visit(operand)
            steps[op] = None

    visit(value)
    return list(steps)
