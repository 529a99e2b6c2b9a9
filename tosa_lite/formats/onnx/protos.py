"""Helpers for ONNX's messages, among them `onnx.proto`, which holds what MLIR cannot spell."""

from __future__ import annotations

from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Iterator
from typing import Any, TypeVar

import onnx
from google.protobuf.message import DecodeError

from tosa_lite.ir.diagnostics import Invalid

M = TypeVar("M", bound=Any)
FIRST_IR_WITH_DEFAULT_INPUTS = 4  # before it, every initializer had to be listed as an input

_SMALL_KINDS = frozenset(
    getattr(onnx.AttributeProto, kind) for kind in ("INT", "INTS", "FLOAT", "FLOATS", "STRING")
)


def without(message: M, *names: str) -> M:
    """A copy that lacks some fields. Those are never read, however large they are."""
    rest = type(message)()
    for field, value in _set_fields(message, names):
        if hasattr(value, "extend"):
            getattr(rest, field.name).extend(value)
        elif field.message_type is not None:
            getattr(rest, field.name).CopyFrom(value)
        else:
            setattr(rest, field.name, text(value) if field.type == field.TYPE_STRING else value)
    return rest


def _set_fields(message: Any, left_out: Collection[str]) -> list[tuple[Any, Any]]:
    if "raw_data" not in left_out:
        return [pair for pair in message.ListFields() if pair[0].name not in left_out]
    found = []  # one by one, since to list `raw_data` would be to copy it
    for field in message.DESCRIPTOR.fields:
        if field.name not in left_out:
            value = getattr(message, field.name)
            if len(value) if hasattr(value, "extend") else message.HasField(field.name):
                found.append((field, value))
    return found


def text(value: str | bytes) -> str:
    """Protobuf hands over a string that is not UTF-8 as bytes."""
    if isinstance(value, bytes):
        raise Invalid(f"has a name or a text that is not UTF-8: {value[:40]!r}")
    return value


def packed(message: Any) -> str:
    return b64encode(message.SerializeToString()).decode("ascii")


def unpacked(kind: type[M], stored: object) -> M:
    """An empty message if nothing is stored."""
    try:
        return kind.FromString(b64decode(stored or "", validate=True))  # type: ignore[arg-type]
    except (DecodeError, TypeError, ValueError):
        raise Invalid(f"has an 'onnx.proto' that is no {kind.__name__} in base64") from None


def domain_of(message: Any) -> str:
    return "" if message.domain == "ai.onnx" else text(message.domain)


def subgraphs(node: onnx.NodeProto) -> Iterator[onnx.GraphProto]:
    for attribute in node.attribute:
        if attribute.HasField("g"):
            yield attribute.g
        yield from attribute.graphs


def attribute_bytes(node: onnx.NodeProto) -> tuple[bytes, ...] | None:
    """Equal for nodes with the same attributes. None if one may be large, as a tensor or graph."""
    spelled = []
    for attribute in node.attribute:
        if attribute.type not in _SMALL_KINDS:
            return None
        spelled.append(attribute.SerializeToString())
    return tuple(spelled)


def all_nodes(nodes: Iterable[onnx.NodeProto]) -> Iterator[onnx.NodeProto]:
    """The nodes, and those of their subgraphs."""
    for node in nodes:
        yield node
        for graph in subgraphs(node):
            yield from all_nodes(graph.node)


def initializer_names(graph: onnx.GraphProto) -> set[str]:
    names = {tensor.name for tensor in graph.initializer}
    return names | {sparse.values.name for sparse in graph.sparse_initializer}


def names_read(node: onnx.NodeProto) -> list[str]:
    """A node's inputs, and the names that its subgraphs take from outside."""
    names = [name for name in node.input if name]
    for graph in subgraphs(node):
        own = initializer_names(graph) | {info.name for info in graph.input}
        own.update(name for inner in graph.node for name in inner.output)
        read = [name for inner in graph.node for name in names_read(inner)]
        names += [name for name in (*read, *(o.name for o in graph.output)) if name not in own]
    return names


def all_tensors(message: Any) -> Iterator[onnx.TensorProto]:
    """Every tensor inside a message."""
    if isinstance(message, onnx.TensorProto):
        yield message
    elif not isinstance(message, onnx.ValueInfoProto):
        for field, value in message.ListFields():
            if field.message_type is not None:
                for inner in value if hasattr(value, "extend") else (value,):
                    yield from all_tensors(inner)


def schema_of(op_type: str, domain: str, opset: int) -> onnx.defs.OpSchema | None:
    try:
        return onnx.defs.get_schema(op_type, opset, domain)
    except (onnx.defs.SchemaError, TypeError):  # TypeError: an opset that is no C int
        return None


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(". ") or type(error).__name__
