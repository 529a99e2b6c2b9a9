"""ONNX models, in and out. Everything below this module needs the `onnx` extra."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import ModuleOp

from tosa_lite.formats import Files
from tosa_lite.ir.diagnostics import Diagnostic, MissingExtraError, ParseError
from tosa_lite.ir.locations import Origin, Source
from tosa_lite.ir.types import Shape

if TYPE_CHECKING:
    from onnx import ModelProto

__all__ = ["from_model", "read", "to_model", "write"]


def require_onnx(purpose: str) -> None:
    try:
        import_module("onnx")
    except ImportError:
        raise MissingExtraError(purpose, "onnx") from None


def read(
    data: bytes, path: Path | None, name: str, input_shapes: Mapping[str, Shape] | None = None
) -> ModuleOp:
    require_onnx("reading an ONNX model")
    from google.protobuf.message import DecodeError
    from onnx import ModelProto

    try:
        model = ModelProto.FromString(data)
    except (DecodeError, UnicodeDecodeError):
        message = "the file is damaged, cut short or not ONNX: it does not decode as a model"
        raise ParseError(Diagnostic("error", message, Origin(Source(name)))) from None
    return from_model(model, path, name, input_shapes)


def from_model(
    model: ModelProto,
    path: Path | None = None,
    name: str = "<model>",
    input_shapes: Mapping[str, Shape] | None = None,
) -> ModuleOp:
    """`path` is the model's file, beside which its external data lies."""
    from tosa_lite.formats.onnx.importer import Importer

    return Importer(model, path, name).module(input_shapes or {})


def write(module: ModuleOp, path: Path | None) -> Files:
    """The model under `MAIN_FILE`, and if it would exceed 2 GB, its weights in a second file."""
    require_onnx("writing an ONNX model")
    from tosa_lite.formats.onnx.exporter import export

    model, weights = export(module)
    return weights.files(model, path)


def to_model(module: ModuleOp, function: str | None = None) -> ModelProto:
    """One message that holds the weights too."""
    require_onnx("writing an ONNX model")
    from tosa_lite.formats.onnx.exporter import export

    model, weights = export(module, function)
    weights.inline(model)
    return model
