"""What the ops that an input reaches ask of it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.checking.traits import ShapeOf, converts, uses_reached
from tosa_lite.ir.domains import Domain, Mask, NonZero, Positive, Range, Rois, Thresholds
from tosa_lite.ir.types import type_of
from tosa_lite.numerics.elements import Element


class Demands(NamedTuple):
    required: Range | Rois | None = None  # other values break the program
    is_mask: bool = False
    is_positive: bool = False
    is_divisor: bool = False
    thresholds: tuple[float, ...] = ()


def is_index_type(element: Element) -> bool:
    return element.is_integer and element.bits >= 32


def demands_on(argument: SSAValue, shape_of: ShapeOf) -> Demands:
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


def _domains_reached(argument: SSAValue, shape_of: ShapeOf) -> Iterator[Domain]:
    for op, index, domains in uses_reached(argument, shape_of):
        yield from domains
        if converts(op, index) and not type_of(op.results[0]).element.is_integer:
            yield Mask()  # wide integers that become truth values or factors
