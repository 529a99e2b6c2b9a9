"""Sizes to try for dynamic dimensions: strides and reshapes accept only some."""

from __future__ import annotations

from math import prod

from xdsl.dialects.func import FuncOp

from tosa_lite.checking.inputs import DEFAULT_SIZE, sized
from tosa_lite.evaluation.signature import input_types
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.ir.xdsl_internals import walk

SMALLEST = (1,)
_ALIKE = (5, 6, 3, 2, 1, 7, 8, 9, 12, 16, 32, 33, 64)
_UNEQUAL = ((3, 5, 7), (2, 6, 8), (5, 4), (4, 5), (2, 5, 4), (2, 4, 5))
_STATIC_SIZES_TRIED = 8
_MAX_INPUT_ELEMENTS = 1 << 20


def has_dynamic_inputs(function: FuncOp) -> bool:
    return not all(tensor.is_static for tensor in input_types(function))


def first_sizes(function: FuncOp) -> list[Shape]:
    """A dynamic dimension may have to equal a static one, as in a matmul."""
    if not has_dynamic_inputs(function):
        return [DEFAULT_SIZE]
    values = (value for op in walk(function) for value in op.operands)
    static = sorted({n for value in values for n in type_of(value).shape or () if n > 0})
    alike = [(n,) for n in _ALIKE]
    sizes = [DEFAULT_SIZE, *alike, *_UNEQUAL, *((n,) for n in static[:_STATIC_SIZES_TRIED])]
    return [size for size in dict.fromkeys(sizes) if size == SMALLEST or _is_modest(function, size)]


def other_sizes(function: FuncOp, first: Shape) -> list[Shape]:
    """A rewrite must hold for other sizes than the first that ran."""
    sizes = [*_UNEQUAL, *((n,) for n in _ALIKE[:2])] if has_dynamic_inputs(function) else []
    return [size for size in sizes if size[0] != first[0] and _is_modest(function, size)]


def _is_modest(function: FuncOp, size: Shape) -> bool:
    dynamic = [tensor for tensor in input_types(function) if not tensor.is_static]
    return sum(prod(sized(tensor, size)) for tensor in dynamic) <= _MAX_INPUT_ELEMENTS
