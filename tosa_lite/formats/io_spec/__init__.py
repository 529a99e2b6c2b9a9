"""`--io-spec`: how to feed a compiled function and read its results. See docs/deploying.md."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from xdsl.dialects.func import FuncOp

from tosa_lite.formats import MAIN_FILE, Files
from tosa_lite.formats.io_spec.c_header import Example, header, require_fixed_sizes
from tosa_lite.formats.io_spec.interface import as_json, interface_of

__all__ = ["Example", "is_header", "write"]


def is_header(path: Path) -> bool:
    return path.suffix.lower() in (".h", ".hpp")


def write(function: FuncOp, path: Path, example: Callable[[], Example]) -> Files:
    """Only a header has an example."""
    interface = interface_of(function)
    if not is_header(path):
        return {MAIN_FILE: [as_json(interface).encode()]}
    require_fixed_sizes(function, interface)
    return {MAIN_FILE: [header(path.stem, interface, example()).encode()]}
