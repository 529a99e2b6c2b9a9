"""Large constants stay outside the model's message, and go straight to the file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from onnx import GraphProto, ModelProto, TensorProto

from tosa_lite.formats import MAIN_FILE, Files
from tosa_lite.formats.onnx.protos import all_nodes, subgraphs, without
from tosa_lite.formats.onnx.tensors import data_of, describe, stored_size
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.diagnostics import Error, Invalid

MAX_MODEL_BYTES = (1 << 31) - (1 << 20)  # protobuf's limit, less room for the fields' headers
_FIELDS_AFTER_GRAPH = [
    field.name
    for field in ModelProto.DESCRIPTOR.fields
    if field.number > ModelProto.GRAPH_FIELD_NUMBER
]
_MAX_SMALL_BYTES = 1024
_ALIGNMENT = 1 << 16  # of large external data, so that a runtime can map it into memory
_MIN_ALIGNED_BYTES = 1 << 20


class Weights:
    """Until the model is written, a large tensor's `external_data` holds its place in a list."""

    def __init__(self) -> None:
        self._constants: list[Constant] = []
        self._key = f"weights {id(self)}"  # which no tensor from a file has

    def store(self, tensor: TensorProto, constant: Constant) -> None:
        if constant.is_elided:
            raise Invalid("has weights that were left out of the file")
        if describe(tensor, constant):
            return
        if stored_size(constant.type) <= _MAX_SMALL_BYTES:
            tensor.raw_data = b"".join(data_of(constant))
        else:
            tensor.data_location = TensorProto.EXTERNAL
            tensor.external_data.add(key=self._key, value=str(len(self._constants)))
            self._constants.append(constant)

    def fit_inside(self, model: ModelProto) -> bool:
        sizes = [stored_size(self._constant(tensor).type) for tensor in self._waiting(model)]
        return model.ByteSize() + sum(sizes) <= MAX_MODEL_BYTES

    def inline(self, model: ModelProto) -> None:
        if not self.fit_inside(model):
            raise Error("the model exceeds 2 GB, so it must be written to a file")
        for tensor in self._waiting(model):
            tensor.raw_data = b"".join(data_of(self._take(tensor)))

    def files(self, model: ModelProto, path: Path | None) -> Files:
        if self.fit_inside(model):
            return {MAIN_FILE: self._one_file(model)}
        if path is None:
            raise Error("the model exceeds 2 GB, so it must be written to a file: give -o")
        name, offset, placed = f"{path.name}.data", 0, []
        for tensor in self._waiting(model):
            constant = self._take(tensor)
            size = stored_size(constant.type)
            gap = -offset % (_ALIGNMENT if size >= _MIN_ALIGNED_BYTES else 64)
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in (("location", name), ("offset", offset + gap), ("length", size)):
                tensor.external_data.add(key=key, value=str(value))
            placed.append((gap, constant))
            offset += gap + size
        return {name: _data_file(placed), MAIN_FILE: [model.SerializeToString()]}

    def _is_waiting(self, tensor: TensorProto) -> bool:
        return len(tensor.external_data) == 1 and tensor.external_data[0].key == self._key

    def _waiting(self, model: ModelProto) -> list[TensorProto]:
        tensors = list(model.graph.initializer)
        for node in all_nodes(model.graph.node):
            tensors += [attribute.t for attribute in node.attribute if attribute.HasField("t")]
            tensors += [tensor for graph in subgraphs(node) for tensor in graph.initializer]
        return list(filter(self._is_waiting, tensors))

    def _constant(self, tensor: TensorProto) -> Constant:
        return self._constants[int(tensor.external_data[0].value)]

    def _take(self, tensor: TensorProto) -> Constant:
        constant = self._constant(tensor)
        tensor.ClearField("external_data")
        tensor.ClearField("data_location")
        return constant

    def _one_file(self, model: ModelProto) -> Iterator[bytes]:
        """The bytes that protobuf would write, but without a copy of the initializers'."""
        parts: list[tuple[bytes, Constant | None]] = []
        total = 0
        for tensor in model.graph.initializer:
            constant = self._take(tensor) if self._is_waiting(tensor) else None
            size = 0 if constant is None else stored_size(constant.type)
            head = tensor.SerializeToString()
            if constant is not None:
                head += _field_header(TensorProto.RAW_DATA_FIELD_NUMBER, size)
            head = _field_header(GraphProto.INITIALIZER_FIELD_NUMBER, len(head) + size) + head
            parts.append((head, constant))
            total += len(head) + size
        model.graph.ClearField("initializer")
        self.inline(model)
        graph = model.graph.SerializeToString()
        cut = len(graph) - without(model.graph, "node", "name").ByteSize()
        header = without(model, "graph")
        start = without(header, *_FIELDS_AFTER_GRAPH).SerializeToString()
        yield start + _field_header(ModelProto.GRAPH_FIELD_NUMBER, len(graph) + total)
        yield graph[:cut]
        for head, constant in parts:
            yield head
            yield from () if constant is None else data_of(constant)
        yield graph[cut:] + header.SerializeToString()[len(start) :]


def _data_file(placed: Iterable[tuple[int, Constant]]) -> Iterator[bytes]:
    for gap, constant in placed:
        yield bytes(gap)
        yield from data_of(constant)


def _field_header(number: int, length: int) -> bytes:
    """The tag of a field that is a run of bytes, and its length, seven bits at a time."""
    header = bytearray([number << 3 | 2])
    while length > 0x7F:
        header.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*header, length])
