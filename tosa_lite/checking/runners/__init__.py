"""The ways to run a program. Each module has `run(module, inputs, function)`."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from tosa_lite.ir.diagnostics import UsageError

_MODULES = {
    "numpy": "numpy_runner",
    "arm": "arm",
    "onnxruntime": "onnx_runtime",
    "qnn-htp": "qnn_htp",
}

NAMES = tuple(_MODULES)
DEFAULT = "numpy"


def backend(name: str) -> Any:
    if name not in _MODULES:
        raise UsageError(f"unknown backend '{name}': choose from {', '.join(NAMES)}")
    return import_module(f"{__name__}.{_MODULES[name]}")
