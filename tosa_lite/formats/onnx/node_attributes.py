"""A node's attributes: from ONNX's messages to MLIR's, and back.

What MLIR cannot spell stays in a remainder, which the op carries in `onnx.proto`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from onnx import AttributeProto, NodeProto, TensorProto
from xdsl.ir import Attribute

from tosa_lite.dialects.onnx import ELEMENTS, to_attribute
from tosa_lite.formats.onnx.protos import text, without
from tosa_lite.formats.onnx.tensors import DataFolder, read_tensor, remainder_of
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.diagnostics import Invalid

_SCALARS = {AttributeProto.INT: "i", AttributeProto.FLOAT: "f", AttributeProto.STRING: "s"}
_LISTS = {
    AttributeProto.INTS: "ints",
    AttributeProto.FLOATS: "floats",
    AttributeProto.STRINGS: "strings",
}
_KINDS = {
    int: (AttributeProto.INT, AttributeProto.INTS),
    float: (AttributeProto.FLOAT, AttributeProto.FLOATS),
    str: (AttributeProto.STRING, AttributeProto.STRINGS),
}
GRAPH_KINDS = (AttributeProto.GRAPH, AttributeProto.GRAPHS)


def _decoded(entry: Any) -> Any:
    return entry.decode() if isinstance(entry, bytes) else entry


def _is_text(attribute: AttributeProto) -> bool:
    """xDSL's own printer takes no other strings."""
    strings = (attribute.s, *attribute.strings)
    return all(raw.decode(errors="ignore").encode() == raw for raw in strings)


def _encoded(entry: Any) -> Any:
    return entry.encode("utf-8", "surrogateescape") if isinstance(entry, str) else entry


class NodeAttributes(NamedTuple):
    values: dict[str, Attribute]
    remainders: list[AttributeProto]  # of all in their order, if that or any of them says more


def read_attributes(node: NodeProto, folder: DataFolder) -> NodeAttributes:
    names = [text(attribute.name) for attribute in node.attribute]
    if len(set(names)) != len(names) or "" in names:
        raise Invalid("has an attribute without a name, or two with the same")
    values, remainders = {}, []
    for name, attribute in zip(names, node.attribute):
        value, remainder = _read_attribute(node, attribute, folder)
        remainders.append(remainder)
        if value is not None:
            values[name] = to_attribute(value)
    are_only_names = all(len(remainder.ListFields()) == 1 for remainder in remainders)
    return NodeAttributes(values, [] if are_only_names and names == sorted(names) else remainders)


def _read_attribute(
    node: NodeProto, attribute: AttributeProto, folder: DataFolder
) -> tuple[Any, AttributeProto]:
    """The value, or None if it is a graph or has no spelling; and the remainder."""
    kind = attribute.type
    if attribute.ref_attr_name:
        raise Invalid(f"attribute '{text(attribute.name)}' refers to one of a function")
    if kind in GRAPH_KINDS:
        return None, without(attribute, "type", "g", "graphs")
    if not _is_text(attribute):
        kind = AttributeProto.UNDEFINED
    if kind in _SCALARS:
        value = _decoded(getattr(attribute, _SCALARS[kind]))
        if (node.op_type, node.domain, attribute.name) == ("Cast", "", "to"):
            value = ELEMENTS.get(value, value)
        return value, without(attribute, "type", _SCALARS[kind])
    if kind in _LISTS and (kind == AttributeProto.INTS or getattr(attribute, _LISTS[kind])):
        entries = [_decoded(entry) for entry in getattr(attribute, _LISTS[kind])]
        return entries, without(attribute, "type", _LISTS[kind])
    if kind == AttributeProto.TENSOR and (constant := read_tensor(attribute.t, folder)):
        rest = without(attribute, "type", "t")
        if (header := remainder_of(attribute.t)).ByteSize():
            rest.t.CopyFrom(header)
        return constant, rest
    rest = without(attribute)
    folder.inline(rest)
    return None, rest


def write_attribute(
    attribute: AttributeProto, value: Any, store: Callable[[TensorProto, Constant], None]
) -> None:
    """Fills a remainder, or an attribute that has only its name."""
    if isinstance(value, Constant):
        attribute.type = AttributeProto.TENSOR
        store(attribute.t, value)
        return
    is_list = isinstance(value, tuple | list)
    entries = [e.item() if hasattr(e, "item") else e for e in (value if is_list else [value])]
    kinds = {int if type(entry) is bool else type(entry) for entry in entries} or {int}
    if kinds == {int, float}:
        kinds = {float}
    kind = kinds.pop()
    if kinds or kind not in _KINDS:
        raise Invalid(f"attribute '{attribute.name}' is of a kind that ONNX lacks")
    as_scalar, as_list = _KINDS[kind]
    attribute.type = as_list if is_list else as_scalar
    entries = [_encoded(kind(entry)) for entry in entries]
    if is_list:
        getattr(attribute, _LISTS[attribute.type]).extend(entries)
    else:
        setattr(attribute, _SCALARS[attribute.type], entries[0])
