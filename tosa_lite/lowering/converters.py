"""The converters, each of which understands one kind of ONNX node.

A converter is a function of a builder, the node's inputs and its attributes. Its parameters name
what the node may have, with ONNX's defaults.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from inspect import Parameter, Signature, signature
from types import UnionType
from typing import (
    Any,
    NamedTuple,
    TypeAlias,
    TypeVar,
    Union,
    Unpack,
    get_args,
    get_origin,
    get_type_hints,
)

from tosa_lite.dialects.onnx import OnnxOp, VerifiedNode
from tosa_lite.dialects.onnx.base import is_list_of
from tosa_lite.lowering.operands import Value, need
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.rewriting import Builder, Decline

Outputs: TypeAlias = Value | Sequence[Value | None]
NodeT = TypeVar("NodeT", bound=VerifiedNode)
FunctionT = TypeVar("FunctionT", bound=Callable[..., Outputs])


class Scope(NamedTuple):
    """What a node with subgraphs needs to know of its surroundings."""

    options: LoweringOptions = LoweringOptions()
    has_control_flow: bool = False  # whether the target has `cond_if`
    value_of: Callable[[Value], Value] = lambda value: value  # for one that a subgraph captures
    repeats: int = 1  # how often the loops around it are unrolled


TOP_LEVEL = Scope()


class NodeBuilder(TensorBuilder):
    """For one node, which a converter may ask for its opset and its outputs."""

    def __init__(self, node: OnnxOp, scope: Scope = TOP_LEVEL) -> None:
        super().__init__(Builder(node.location), node, scope.options)
        self.node = node
        self.scope = scope

    def verified(self, cls: type[NodeT]) -> NodeT:
        """The node, verified again: its inputs' shapes and constants may be new."""
        if not isinstance(self.node, cls):
            raise Decline(f"it must be written as onnx.{self.node.op_type}")
        for name in self.node.attrs:
            need(name in cls.ATTRIBUTES, f"its attribute '{name}' is not known")
        self.node.computed_types()
        return self.node

    def is_used(self, output: int) -> bool:
        results = self.node.results
        return output < len(results) and results[output].first_use is not None


@dataclass(frozen=True)
class Converter:
    """`converts` explains the fields."""

    function: Callable[..., Outputs]
    opset: int
    in_float32: bool
    takes_empty: bool
    takes_dynamic: bool
    npus_lack: Callable[[Any], bool] | None

    @cached_property
    def _signature(self) -> Signature:
        return signature(self.function)

    @cached_property
    def attribute_types(self) -> dict[str, Any]:
        """By name. An input counts too, as many were attributes in older opsets."""
        function = self.function.func if isinstance(self.function, partial) else self.function
        hints = get_type_hints(function)
        types: dict[str, Any] = {}
        for name in list(self._signature.parameters)[1:]:
            if get_origin(hints[name]) is Unpack:
                types |= get_type_hints(get_args(hints[name])[0])
            else:
                types[name] = hints[name]
        return types

    def check_call(self, inputs: Sequence[Value | None], attributes: Mapping[str, Any]) -> None:
        """Text can hold any node, and an attribute that we do not know may change its meaning."""
        for name, value in attributes.items():
            need(name in self.attribute_types, f"its attribute '{name}' is not known")
            fits = _is_of_type(value, self.attribute_types[name])
            need(fits, f"its attribute '{name}' has the wrong type")
        _, *parameters = self._signature.parameters.values()
        places = [p for p in parameters if p.kind is Parameter.POSITIONAL_OR_KEYWORD]
        places += [p for p in parameters if p.kind is Parameter.VAR_POSITIONAL] * len(inputs)
        need(len(inputs) <= len(places), f"it takes at most {len(places)} inputs")
        for place, x in zip(places, inputs):
            is_optional = _is_of_type(None, self.attribute_types[place.name])
            need(x is not None or is_optional, f"its input '{place.name}' is left out")
        try:
            self._signature.bind(None, *inputs, **attributes)
        except TypeError as error:
            raise Decline(f"it is not valid: {error}") from None


def _is_of_type(value: Any, hint: Any) -> bool:
    origin = get_origin(hint)
    if origin in (Union, UnionType):
        return any(_is_of_type(value, member) for member in get_args(hint))
    if origin is Sequence:
        return is_list_of(value, get_args(hint)[0])
    return isinstance(value, int | float if hint is float else origin or hint)


CONVERTERS: dict[str, Converter] = {}  # by `operator_name`


def operator_name(domain: str, op_type: str) -> str:
    """Such as "Gelu" for ONNX's own, and "com.microsoft.Gelu"."""
    return f"{domain}.{op_type}" if domain else op_type


def converts(
    *op_types: str,
    opset: int,
    domain: str = "",
    in_float32: bool = False,
    takes_empty: bool = False,
    takes_dynamic: bool = False,
    npus_lack: Callable[[Any], bool] | None = None,
) -> Callable[[FunctionT], FunctionT]:
    """Registers `function(builder, *inputs, **attributes)`. An input left out is None.

    `opset` is the newest version of the operator that the function was written against. A node
    of a later version is declined.
    With `in_float32`, narrower floats are widened and the results rounded once.
    Only with `takes_empty` may an input have no elements, as those of shape arithmetic often do,
    and only with `takes_dynamic` may it have sizes that are not known.
    `npus_lack` says of a node whether `--decompose` lowers it without being asked to.
    """

    def register(function: FunctionT) -> FunctionT:
        converter = Converter(function, opset, in_float32, takes_empty, takes_dynamic, npus_lack)
        CONVERTERS.update({operator_name(domain, op_type): converter for op_type in op_types})
        return function

    return register


def always(node: OnnxOp) -> bool:
    """For `npus_lack`."""
    return True
