"""What the ops that an input reaches ask of it."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.checking.reference import Stepper
from tosa_lite.checking.traits import ShapeOf, converts, holds_ops, uses_reached
from tosa_lite.ir.diagnostics import EvaluationError, MissingExtraError
from tosa_lite.ir.domains import Domain, Mask, NonZero, Positive, Range, Rois, Thresholds
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import SHAPE, Element

_MAX_COUNTED = 1 << 24  # f32 holds every position up to here
_MAX_MOVES = 16  # between an input and an operand that is a part of it


class Part(NamedTuple):
    """Some elements of an input, by their flat positions, such as one column of a table of ROIs."""

    positions: Array
    required: Range | Rois


class Demands(NamedTuple):
    required: Range | Rois | None = None  # other values break the program
    parts: tuple[Part, ...] = ()  # likewise
    is_mask: bool = False
    is_positive: bool = False
    is_divisor: bool = False
    thresholds: tuple[float, ...] = ()


def is_index_type(element: Element) -> bool:
    return element.is_integer and element.bits >= 32


def demands_on(argument: SSAValue, shape_of: ShapeOf) -> Demands:
    required: Range | Rois | None = None
    parts: list[Part] = []
    domains: list[Domain] = []
    for op, index, asked in uses_reached(argument, shape_of):
        domains += asked
        if converts(op, index) and not type_of(op.results[0]).element.is_integer:
            domains.append(Mask())  # wide integers that become truth values or factors
        for domain in asked:
            if isinstance(domain, Range | Rois):
                positions = _part_of(argument, op.operands[index], shape_of)
                if positions is None:
                    required = _both(required, domain)
                else:
                    parts.append(Part(positions, domain))
    thresholds = (value for d in domains if isinstance(d, Thresholds) for value in d.values)
    return Demands(
        required,
        tuple(parts),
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


def _part_of(argument: SSAValue, operand: SSAValue, shape_of: ShapeOf) -> Array | None:
    """Where an operand's elements stand in an input that is larger, if the moves between tell."""
    shape = shape_of(type_of(argument))
    if not prod(shape_of(type_of(operand))) < prod(shape) <= _MAX_COUNTED:
        return None
    path: list[tuple[Operation, SSAValue, SSAValue]] = []
    while operand is not argument:
        op = defining_op(operand)
        if op is None or holds_ops(op) or len(path) == _MAX_MOVES:
            return None
        varying = [x for x in operands_of(op) if constant_of(x) is None]
        if len(varying) != 1:
            return None
        path.append((op, varying[0], operand))
        operand = varying[0]
    positions = np.arange(prod(shape)).reshape(shape)
    for op, source, result in reversed(path):
        if converts(op, 0):
            continue
        if type_of(source).element.bits < 32:
            return None
        values = {x: _constant_value(x) for x in operands_of(op) if x is not source}
        values[source] = positions.astype(type_of(source).element.dtype)
        try:
            moved = dict(zip(op.results, Stepper(ModuleOp([])).results_of(op, values)))
        except (EvaluationError, MissingExtraError):
            return None
        positions = moved[result].astype(np.int64)  # type: ignore[index]
    return positions


def _constant_value(value: SSAValue) -> object:
    constant = constant_of(value)
    assert constant is not None
    return constant.values() if type_of(value).element is SHAPE else constant.array()
