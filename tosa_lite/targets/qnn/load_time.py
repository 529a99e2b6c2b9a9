"""What ONNX Runtime works out when it loads a model, before the provider sees it."""

from __future__ import annotations

from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE, as_linear
from tosa_lite.from_onnx.node import converted
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.diagnostics import reporting_to
from tosa_lite.ir.op import constant_of, defining_op, is_constant, is_pure
from tosa_lite.ir.types import type_from, type_of
from tosa_lite.ir.xdsl_internals import set_type
from tosa_lite.lowering.converters import NodeBuilder
from tosa_lite.rewriting import Decline

_OF_SHAPES = "Shape", "Size"


class LoadTime:
    """The values that do not depend on the model's inputs. A DequantizeLinear is never folded."""

    def __init__(self) -> None:
        self._contents: dict[SSAValue, Constant | None] = {}  # None where we cannot work it out

    def __contains__(self, value: SSAValue) -> bool:
        owner = defining_op(value)
        return value in self._contents or is_constant(owner) or isinstance(owner, onnx.Initializer)

    def contents(self, value: SSAValue) -> Constant | None:
        return self._contents.get(value) or constant_of(value)

    def folds(self, node: onnx.OnnxOp) -> bool:
        """Nodes must be asked about in program order."""
        inputs = [x for x in node.inputs if x is not None]
        if is_constant(node) or isinstance(node, onnx.Initializer):
            return True
        is_foldable = is_pure(node) or as_linear(node, QUANTIZE)  # also ONNX Runtime's own
        if not is_foldable or node.regions or as_linear(node, DEQUANTIZE):
            return False
        reads_shapes = node.op_type in _OF_SHAPES and all(type_of(x).is_static for x in inputs)
        if not (reads_shapes or all(x in self for x in inputs)):
            return False
        for result, contents in zip(node.results, self._evaluated(node)):
            self._contents[result] = contents
            if contents is not None and not type_of(result).is_static:
                set_type(result, type_from(contents.type))  # ONNX's own inference gives up sooner
        return True

    def _evaluated(self, node: onnx.OnnxOp) -> list[Constant | None]:
        b, inputs = NodeBuilder(node), []
        for x in node.inputs:
            contents = None if x is None else self.contents(x)
            inputs.append(x if contents is None else b.const(contents))
        try:
            with reporting_to(None):
                values = converted(node, b, inputs)
            return [None if value is None else constant_of(value) for value in values]
        except Decline:
            return [None] * len(node.results)
        finally:
            b.discard()
