"""The file formats. Each module other than this one has `read`, `write`, or both."""

from __future__ import annotations

import re
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from tosa_lite.ir.diagnostics import UsageError
from tosa_lite.syntax import to_chunks

# The key "" is the output itself; the others name files beside it.
Files = dict[str, Iterable[bytes | memoryview]]

_MODULES = {"onnx": "onnx", "tosa": "tosa_flatbuffer", "qnn-json": "qnn_json", "dot": "dot"}
_BY_EXTENSION = {".onnx": "onnx", ".tosa": "tosa", ".json": "qnn-json", ".dot": "dot", ".gv": "dot"}
_LOOKS_LIKE_TEXT = (
    rb"\xef\xbb\xbf|\xff\xfe|\xfe\xff|ML\xefR|\x1f\x8b|PK\x03\x04|version https://git-lfs"
    rb"|\s*(?://|module\b|builtin\.|func\.|\"builtin\.|\"func\.|[#!]\w+\s*=)"
)

NAMES = ("mlir", *_MODULES)


def format_module(name: str) -> Any:
    return import_module(f"{__name__}.{_MODULES[name]}")


def input_format(data: bytes, path: Path | None) -> str:
    """By the contents where they tell, since extensions are often wrong."""
    if data[4:8] == b"TOSA" and b"\0" in data[:4]:
        return "tosa"
    named = output_format(path)
    if data.startswith(b"\x08") and data[1:4] != bytes(3):  # ModelProto's first field, ir_version
        return "onnx"
    return named if named in ("onnx", "tosa") and not re.match(_LOOKS_LIKE_TEXT, data) else "mlir"


def output_format(path: Path | None) -> str:
    return _BY_EXTENSION.get(path.suffix.lower(), "mlir") if path else "mlir"


def serialize(module: ModuleOp, name: str, path: Path | None, **text_options: Any) -> Files:
    if name == "mlir":
        return {"": to_chunks(module, **text_options)}
    if name not in _MODULES:
        raise UsageError(f"unknown format '{name}': choose from {', '.join(NAMES)}")
    return format_module(name).write(module, path)
