"""The types of values: ONNX's `TypeProto` and `ValueInfoProto` against MLIR's types."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod
from typing import Any

from onnx import TypeProto, ValueInfoProto
from xdsl.ir import Attribute

from tosa_lite.dialects.onnx import ELEMENTS, element_code
from tosa_lite.dialects.onnx.base import DIM_PARAMS, PROTO, VALUE_NAME
from tosa_lite.dialects.onnx.types import UNKNOWN, OptionalType, SequenceType
from tosa_lite.formats.onnx.protos import packed, text, unpacked
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.limits import MAX_ELEMENTS, MAX_RANK
from tosa_lite.ir.types import DYNAMIC, Tensor, shapes_agree, type_from, view_of
from tosa_lite.numerics.elements import SHAPE

_CONTAINERS = {"sequence_type": SequenceType, "optional_type": OptionalType}


def checked(tensor: Tensor) -> Tensor:
    if tensor.rank > MAX_RANK:
        raise Invalid(f"has a tensor of rank {tensor.rank}, and the limit is {MAX_RANK}")
    if prod(size for size in tensor.dims if size > 0) > MAX_ELEMENTS:
        raise Invalid(f"has a tensor of shape {list(tensor.dims)}, which is too large")
    return tensor


def read_type(proto: TypeProto) -> Attribute:
    kind = proto.WhichOneof("value")
    if kind in _CONTAINERS:
        member = read_type(getattr(proto, kind).elem_type)
        return UNKNOWN if member == UNKNOWN else _CONTAINERS[kind](member)
    element = ELEMENTS.get(proto.tensor_type.elem_type)
    if element is None:
        return UNKNOWN
    if not proto.tensor_type.HasField("shape"):
        return type_from(Tensor(None, element))
    shape = tuple(
        max(dim.dim_value, DYNAMIC) if dim.HasField("dim_value") else DYNAMIC
        for dim in proto.tensor_type.shape.dim
    )
    return type_from(checked(Tensor(shape, element)))


def type_proto(value_type: Attribute) -> TypeProto:
    """Empty for a type that ONNX lacks."""
    proto = TypeProto()
    if isinstance(value_type, SequenceType | OptionalType):
        holder = proto.sequence_type if type(value_type) is SequenceType else proto.optional_type
        holder.elem_type.CopyFrom(type_proto(value_type.member))
        return proto
    view = view_of(value_type)
    code = element_code(view.element) if view.is_tensor or view.element is SHAPE else None
    if code is not None:
        proto.tensor_type.elem_type = code
        if view.shape is not None:
            proto.tensor_type.shape.SetInParent()
        for size in view.shape or ():
            proto.tensor_type.shape.dim.add(dim_value=None if size == DYNAMIC else size)
    return proto


def could_be_same(first: Attribute, second: Attribute) -> bool:
    one, other = view_of(first), view_of(second)
    if not (one.is_tensor and other.is_tensor):
        return UNKNOWN in (first, second) or type(first) is type(second)
    same_element = element_code(one.element) == element_code(other.element)
    return same_element and shapes_agree(one.shape, other.shape)


def notes_on(info: ValueInfoProto, value_type: Attribute) -> dict[str, str]:
    """The attributes of an argument or a result, from which `value_info` makes `info` again."""
    read_type(info.type)  # refuses now what `value_info` would refuse later
    notes = {VALUE_NAME: text(info.name)}
    dims = enumerate(info.type.tensor_type.shape.dim)
    symbols = [f"{axis}:{text(dim.dim_param)}" for axis, dim in dims if dim.dim_param]
    if symbols:
        notes[DIM_PARAMS] = ",".join(symbols)
    if value_info(notes, value_type, "") != info:
        notes[PROTO] = packed(info)
    return notes


def value_info(
    notes: Mapping[str, Any], value_type: Attribute, name: str, *, mend: bool = True
) -> ValueInfoProto:
    """What the model declared; with `mend`, only if the value is of that type."""
    info = unpacked(ValueInfoProto, notes.get(PROTO))
    info.name = str(notes.get(VALUE_NAME, name))
    if PROTO in notes and (not mend or could_be_same(read_type(info.type), value_type)):
        return info
    proto = type_proto(value_type)
    dims = proto.tensor_type.shape.dim
    for entry in str(notes.get(DIM_PARAMS, "")).split(","):
        axis, _, symbol = entry.partition(":")
        if axis in map(str, range(len(dims))) and not dims[int(axis)].HasField("dim_value"):
            dims[int(axis)].dim_param = symbol
    if proto.WhichOneof("value"):
        info.type.CopyFrom(proto)
    return info
