"""Understands `onnx` nodes, once for every target. docs/onnx-to-tosa.md lists the operators.

The converters here give primitives. That of a node which becomes an operator is in its home.
"""

from __future__ import annotations

from xdsl.ir import Operation

from tosa_lite.ir.diagnostics import name_of
from tosa_lite.ir.xdsl_internals import walk


def has_nodes(root: Operation) -> bool:
    """It imports nothing, so that programs without any start sooner."""
    return any(name_of(op).startswith("onnx.") for op in walk(root))
