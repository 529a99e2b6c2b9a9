"""How a function's inputs and outputs stand for those of the model that it was compiled from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    f64,
    i64,
)
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute

from tosa_lite.ir.types import Shape, view_of

_PERM = "tosa_lite.perm"
_SCALE = "tosa_lite.scale"
_ZERO_POINT = "tosa_lite.zero_point"
_OFFSET = "tosa_lite.offset"


class Port(NamedTuple):
    """The function's tensor is `original.transpose(perm)`, and real = scale * (q - zero_point).

    Where the original holds integers too, q = original + offset, as for uint8 that became int8.
    """

    perm: Shape | None = None
    scale: float | None = None
    zero_point: int = 0
    offset: int = 0


def input_ports(function: FuncOp) -> list[Port]:
    return _ports(function.function_type.inputs.data, function.arg_attrs)


def output_ports(function: FuncOp) -> list[Port]:
    return _ports(function.function_type.outputs.data, function.res_attrs)


def set_ports(function: FuncOp, inputs: Sequence[Port], outputs: Sequence[Port]) -> None:
    """For a pass that changes the layout or the encoding of a function's signature."""
    function.arg_attrs = _with_ports(function.arg_attrs, inputs)
    function.res_attrs = _with_ports(function.res_attrs, outputs)


def _entries_of(
    notes: ArrayAttr[DictionaryAttr] | None, count: int
) -> list[Mapping[str, Attribute]]:
    """The attributes of each of `count` arguments or results."""
    return [{}] * count if notes is None else [entry.data for entry in notes]


def _ports(types: Sequence[Attribute], notes: ArrayAttr[DictionaryAttr] | None) -> list[Port]:
    stated = _entries_of(notes, len(types))
    return [_port(value_type, entries) for value_type, entries in zip(types, stated)]


def _port(value_type: Attribute, entries: Mapping[str, Attribute]) -> Port:
    port, quantization = Port(), view_of(value_type).element.quantization
    if quantization is not None and quantization.axis is None:
        port = Port(scale=quantization.scales[0], zero_point=quantization.zero_points[0])
    if isinstance(perm := entries.get(_PERM), DenseArrayBase):
        port = port._replace(perm=tuple(map(int, perm.get_values())))
    if isinstance(scale := entries.get(_SCALE), FloatAttr):
        port = port._replace(scale=scale.value.data)
    if isinstance(zero_point := entries.get(_ZERO_POINT), IntegerAttr):
        port = port._replace(zero_point=zero_point.value.data)
    if isinstance(offset := entries.get(_OFFSET), IntegerAttr):
        port = port._replace(offset=offset.value.data)
    return port


def _with_ports(
    notes: ArrayAttr[DictionaryAttr] | None, ports: Sequence[Port]
) -> ArrayAttr[DictionaryAttr]:
    stated = _entries_of(notes, len(ports))
    return ArrayAttr(_with_port(*pair) for pair in zip(stated, ports, strict=True))


def _with_port(entries: Mapping[str, Attribute], port: Port) -> DictionaryAttr:
    ours = _PERM, _SCALE, _ZERO_POINT, _OFFSET
    notes = {name: value for name, value in entries.items() if name not in ours}
    if port.perm is not None:
        notes[_PERM] = DenseArrayBase.from_list(i64, port.perm)
    if port.scale is not None:
        notes[_SCALE] = FloatAttr(port.scale, f64)
        notes[_ZERO_POINT] = IntegerAttr(port.zero_point, i64)
    if port.offset:
        notes[_OFFSET] = IntegerAttr(port.offset, i64)
    return DictionaryAttr(notes)
