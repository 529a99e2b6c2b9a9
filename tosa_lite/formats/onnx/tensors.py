"""Tensors: from ONNX's messages and data files to constants, and back."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod
from pathlib import Path, PureWindowsPath

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from tosa_lite.dialects.onnx import ELEMENTS, element_code
from tosa_lite.formats.onnx.protos import all_tensors, first_line, text, without
from tosa_lite.formats.onnx.value_types import checked
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import Tensor
from tosa_lite.numerics.elements import Element

_TYPED_FIELDS = ("float_data", "int32_data", "int64_data", "double_data", "uint64_data")
_DATA_FIELDS = ("raw_data", "external_data", "data_location", *_TYPED_FIELDS)
_MAX_TYPED_ELEMENTS = 1024
_SPLAT_CHUNK_ELEMENTS = 1 << 20


class DataFolder:
    """Reads external data, which must lie in the model's folder."""

    def __init__(self, model: Path | None) -> None:
        self._model = model

    def read(self, tensor: TensorProto, size: int | None) -> bytes:
        entries = {entry.key: entry.value for entry in tensor.external_data}
        location = text(entries.get("location", ""))
        try:
            offset = int(entries.get("offset", 0))
            length = int(entries["length"]) if "length" in entries else size
            path = self._locate(location)
            available = path.stat().st_size - offset
            length = available if length is None else length
            if offset < 0 or not 0 <= length <= available:
                raise Invalid(f"needs {length} bytes at {offset} of '{location}', which lacks them")
            with path.open("rb") as file:
                file.seek(offset)
                return file.read(length)
        except (OSError, RuntimeError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise Invalid(f"has data in '{location}' that cannot be read: {reason}") from None

    def _locate(self, location: str) -> Path:
        if self._model is None:
            raise Invalid(f"has data in '{location}', so the model must be read from a file")
        path = (self._model.parent / location).resolve()
        # Caches keep a model and its data as links into one other folder.
        folders = (self._model.parent.resolve(), self._model.resolve().parent)
        written = PureWindowsPath(location)
        depths = np.cumsum([-1 if part == ".." else 1 for part in written.parts])
        if written.anchor or (depths < 0).any() or not any(map(path.is_relative_to, folders)):
            raise Invalid(f"has data in '{location}', which is outside the model's folder")
        if not path.is_file():
            raise Invalid(f"has data in '{location}', but there is no such file beside the model")
        return path

    def inline(self, message: object) -> None:
        """Moves the external data of a message that is carried whole into it."""
        for tensor in all_tensors(message):
            if tensor.data_location == TensorProto.EXTERNAL:
                known = tensor.data_type in ELEMENTS and ELEMENTS[tensor.data_type].bits
                size = stored_size(type_of_tensor(tensor)) if known else None
                tensor.raw_data = self.read(tensor, size)
                tensor.ClearField("external_data")
                tensor.ClearField("data_location")


def _is_packed(element: Element) -> bool:
    return 1 < element.bits < 8


def stored_size(tensor: Tensor) -> int:
    """In ONNX's bytes, which hold several elements of under 8 bits."""
    element = tensor.element
    return -(-tensor.size * element.bits // 8) if _is_packed(element) else tensor.byte_size


def type_of_tensor(tensor: TensorProto) -> Tensor:
    if tensor.data_type not in ELEMENTS:
        raise Invalid(f"has a tensor of the unknown type {tensor.data_type}")
    if min(tensor.dims, default=0) < 0:
        raise Invalid(f"has a tensor of the shape {list(tensor.dims)}")
    return checked(Tensor(tuple(tensor.dims), ELEMENTS[tensor.data_type]))


def read_tensor(tensor: TensorProto, folder: DataFolder) -> Constant | None:
    """None for strings and complex numbers. The bytes are copied once."""
    view = type_of_tensor(tensor)
    element = view.element
    if element.kind == "opaque":
        return None
    raw, size = None, stored_size(view)
    if tensor.data_location == TensorProto.EXTERNAL:
        raw = folder.read(tensor, size)
    elif tensor.HasField("raw_data"):
        raw = tensor.raw_data
    if raw is not None:
        if len(raw) != size:
            raise Invalid(f"has {len(raw)} bytes for a {view}, which takes {size}")
        if not _is_packed(element):
            return Constant(view, raw)
        tensor = TensorProto(dims=view.dims, data_type=tensor.data_type, raw_data=raw)
    elif (count := sum(len(getattr(tensor, name)) for name in _TYPED_FIELDS)) != (
        size if _is_packed(element) else view.size
    ):
        raise Invalid(f"has {count} values for a {view}")
    try:
        values = numpy_helper.to_array(tensor)
    except (TypeError, ValueError) as error:
        raise Invalid(f"has a {view} that cannot be read: {first_line(error)}") from None
    return Constant.of_array(values, element)


def remainder_of(tensor: TensorProto) -> TensorProto:
    """All but type and data. One zero marks the list that held the numbers, if one did."""
    rest = without(tensor, "dims", "data_type", *_DATA_FIELDS)
    for name in _TYPED_FIELDS:
        if getattr(tensor, name) and prod(tensor.dims) <= _MAX_TYPED_ELEMENTS:
            getattr(rest, name).append(0)
    return rest


def describe(tensor: TensorProto, constant: Constant) -> bool:
    """Gives a `remainder_of` its type again. Returns whether it has its data too, as a list."""
    view = constant.type
    code = element_code(view.element)
    if code is None:
        raise Invalid(f"has a constant of type {view}, which ONNX lacks")
    tensor.dims[:] = view.dims
    tensor.data_type = code
    field = helper.tensor_dtype_to_field(code)
    was_listed = len(getattr(tensor, field)) > 0
    for name in _DATA_FIELDS:
        tensor.ClearField(name)  # type: ignore[arg-type,unused-ignore]
    element = view.element
    if was_listed and element.bits >= (32 if element.is_float else 8):
        getattr(tensor, field).extend(constant.values())
        return True
    return False


def data_of(constant: Constant) -> Iterator[bytes]:
    """The constant's `raw_data`, in pieces."""
    view = constant.type
    if _is_packed(view.element):
        dtype = helper.tensor_dtype_to_np_dtype(element_code(view.element) or 0)
        yield numpy_helper.from_array(constant.array().astype(dtype)).raw_data
    elif view.element.kind == "bool":
        yield constant.array().tobytes()
    elif constant.is_splat:
        for start in range(0, view.size, _SPLAT_CHUNK_ELEMENTS):
            yield constant.raw * min(view.size - start, _SPLAT_CHUNK_ELEMENTS)
    else:
        yield constant.raw


def small_tensor(constant: Constant) -> TensorProto:
    tensor = TensorProto()
    describe(tensor, constant)
    tensor.raw_data = b"".join(data_of(constant))
    return tensor
