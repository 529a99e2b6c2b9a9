"""Writes each `qnn` op as the ONNX pattern that QNN's execution provider maps back to it."""

from __future__ import annotations

from tosa_lite.dialects import qnn
from tosa_lite.formats.qnn_to_onnx.patterns import OLDEST_OPSET, pattern
from tosa_lite.formats.qnn_to_onnx.tensors import Tensors

__all__ = ["QnnWriter"]


class QnnWriter(Tensors):
    """Serves one graph."""

    def write(self, op: qnn.QnnOp) -> list[str]:
        """The results' tensors in QNN's own layout. What only they need is pruned if unused."""
        self.graph.require_opset(OLDEST_OPSET)
        pattern(op, self)
        return [self.stored(result) for result in op.results]
