"""Reads a program in whichever format it is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from tosa_lite.formats import format_module, input_format
from tosa_lite.ir.diagnostics import UsageError
from tosa_lite.syntax import parse


def read_module(
    data: bytes,
    path: Path | None,
    name: str,
    context: Context | None = None,
    input_shapes: Mapping[str, Sequence[int]] | None = None,
) -> ModuleOp:
    kind = input_format(data, path, name)
    if input_shapes and kind != "onnx":
        raise UsageError(f"input shapes can be set only for an ONNX model, and '{name}' is not one")
    if kind == "mlir":
        return parse(data, name, context)
    options = (
        {"input_shapes": {k: tuple(v) for k, v in input_shapes.items()}} if input_shapes else {}
    )
    return format_module(kind).read(data, path, name, **options)
