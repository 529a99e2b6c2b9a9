"""The table of converters. A converter is a function of a builder, inputs and attributes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from inspect import Signature, signature
from typing import NamedTuple, TypeAlias, TypeVar

from tosa_lite.from_onnx.operands import Value

Outputs: TypeAlias = Value | Sequence[Value | None]
FunctionT = TypeVar("FunctionT", bound=Callable[..., Outputs])


class Converter(NamedTuple):
    function: Callable[..., Outputs]
    signature: Signature
    in_float32: bool
    takes_empty: bool


CONVERTERS: dict[str, Converter] = {}


def converts(
    *op_types: str, in_float32: bool = False, takes_empty: bool = False
) -> Callable[[FunctionT], FunctionT]:
    """Registers `function(builder, *inputs, **attributes)`. An input left out is None.

    With `in_float32`, f16 inputs are widened and the results rounded once, so that the steps in
    between neither overflow nor add up their rounding errors. Only with `takes_empty` may an
    input have no elements, as constants in shape arithmetic often do.
    """

    def register(function: FunctionT) -> FunctionT:
        for op_type in op_types:
            CONVERTERS[op_type] = Converter(function, signature(function), in_float32, takes_empty)
        return function

    return register
