"""The file formats. The module of each has `read`, `write`, or both."""

from __future__ import annotations

import re
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from tosa_lite.formats.mistakes import flatbuffer_identifier, unreadable_format
from tosa_lite.ir.diagnostics import ParseError, UsageError
from tosa_lite.syntax import to_chunks
from tosa_lite.syntax.source import opening_text, refusal

# The output itself is under `MAIN_FILE`; the other keys name files beside it.
Files = dict[str, Iterable[bytes | memoryview]]
MAIN_FILE = ""

_MODULES = {"onnx": "onnx", "tosa": "tosa_flatbuffer", "qnn-json": "qnn_json", "dot": "dot"}
_BY_EXTENSION = {".onnx": "onnx", ".tosa": "tosa", ".json": "qnn-json", ".dot": "dot", ".gv": "dot"}
_MLIR_START = r'\s*(?://|module\b|"?builtin\.|"?func\.|[#!]\w+\s*=)'

NAMES = ("mlir", *_MODULES)


def format_module(name: str) -> Any:
    return import_module(f"{__name__}.{_MODULES[name]}")


def input_format(data: bytes, path: Path | None, name: str) -> str:
    """By the contents where they tell, since extensions are often wrong.

    Raises `ParseError` for a format that is known and cannot be read. Errors call the file `name`.
    """
    if flatbuffer_identifier(data) == b"TOSA":
        return "tosa"
    named = output_format(path)
    if (reason := unreadable_format(data)) is not None:
        if named == "tosa":
            raise ParseError(f"{name} is not a TOSA flatbuffer: it {reason}")
        raise refusal(name, reason)
    if data.startswith(b"\x08") and data[1:4] != bytes(3):  # ModelProto's first field, ir_version
        return "onnx"
    if named in ("onnx", "tosa") and not re.match(_MLIR_START, opening_text(data)):
        return named
    return "mlir"


def output_format(path: Path | None) -> str:
    return _BY_EXTENSION.get(path.suffix.lower(), "mlir") if path else "mlir"


def serialize(module: ModuleOp, name: str, path: Path | None, **text_options: Any) -> Files:
    if name == "mlir":
        return {MAIN_FILE: to_chunks(module, **text_options)}
    if name not in _MODULES:
        raise UsageError(f"unknown format '{name}': choose from {', '.join(NAMES)}")
    return format_module(name).write(module, path)
