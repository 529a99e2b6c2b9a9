"""`--input-shape`: fixes the sizes of a model's inputs, and with them its symbolic dimensions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from onnx import ValueInfoProto

from tosa_lite.formats.onnx.value_types import read_type
from tosa_lite.ir.diagnostics import ParseError
from tosa_lite.ir.types import DYNAMIC, Shape, shapes_agree, view_of


class FixedShapes:
    def __init__(self, inputs: Sequence[ValueInfoProto], shapes: Mapping[str, Shape]) -> None:
        self._shapes = shapes
        by_name = {info.name: info for info in inputs}
        sizes: dict[str, set[int]] = {}
        for name, shape in shapes.items():
            if name not in by_name:
                names = ", ".join(f"'{known}'" for known in by_name) or "none"
                raise ParseError(
                    f"--input-shape names '{name}', but the model's inputs are {names}"
                )
            declared = view_of(read_type(by_name[name].type))
            if not declared.is_tensor or not shapes_agree(declared.shape, tuple(shape)):
                written = "x".join(map(str, shape))
                raise ParseError(f"--input-shape gives '{name}' {written}, but it is {declared}")
            for dim, size in zip(by_name[name].type.tensor_type.shape.dim, shape):
                if dim.dim_param not in ("", "?") and size != DYNAMIC:
                    sizes.setdefault(dim.dim_param, set()).add(size)
        # Some exporters give one name to sizes that have nothing to do with each other.
        self._symbols = {symbol: min(found) for symbol, found in sizes.items() if len(found) == 1}

    def applied(self, info: ValueInfoProto, shape: Shape | None = None) -> ValueInfoProto:
        """A copy with the symbols replaced, and the sizes that `shape` knows."""
        if not self._shapes or not info.type.HasField("tensor_type"):
            return info
        fixed = ValueInfoProto()
        fixed.CopyFrom(info)
        tensor = fixed.type.tensor_type
        if shape is not None and not tensor.HasField("shape"):
            tensor.shape.SetInParent()
            for _ in shape:
                tensor.shape.dim.add()
        for dim in tensor.shape.dim:
            if dim.dim_param in self._symbols:
                dim.dim_value = self._symbols[dim.dim_param]
        if shape is not None and len(shape) == len(tensor.shape.dim):
            for dim, size in zip(tensor.shape.dim, shape):
                if size != DYNAMIC:
                    dim.dim_value = size
        return fixed

    def input(self, info: ValueInfoProto) -> ValueInfoProto:
        return self.applied(info, self._shapes.get(info.name))
