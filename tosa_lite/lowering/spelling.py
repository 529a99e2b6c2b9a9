"""Spellings: the rules that say which ONNX node means just what an operator does.

They stand in the operator's module, best first, and the dialect finds them. The exporter and
`--target=onnx` try them before any lowering.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import Operation

from tosa_lite.dialects import onnx, tosa
from tosa_lite.dialects.onnx.base import OPSETS
from tosa_lite.ir.op import producer
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.lowering.operands import Value, channels_last, element, need
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics.elements import F16, F32, I64
from tosa_lite.numerics.windows import Slide
from tosa_lite.rewriting import Builder, Rewrite, Rule

# The opsets in which `axes` became an input.
_AXES_AS_INPUT = {"ReduceSum": 13, "Squeeze": 13, "Unsqueeze": 13}
_OTHER_AXES_AS_INPUT = 18


def takes_axes_as_input(op_type: str, opset: int) -> bool:
    """Of a reduction, Squeeze or Unsqueeze."""
    return opset >= _AXES_AS_INPUT.get(op_type, _OTHER_AXES_AS_INPUT)


def window_attributes(window: Sequence[Slide]) -> dict[str, Any]:
    kernel, strides, dilations, before, after = zip(*window)
    return {
        "kernel_shape": kernel,
        "strides": strides,
        "dilations": dilations if set(dilations) != {1} else None,
        "pads": before + after if any(before + after) else None,
    }


class SpellingBuilder(TensorBuilder):
    """Builds ONNX nodes too, for a model of a given opset."""

    def __init__(
        self, outer: Builder, source: Operation, opset: int, options: LoweringOptions
    ) -> None:
        super().__init__(outer, source, options)
        self.opset = opset
        self._result_type = type_of(source.results[0])

    def need_opset(self, opset: int) -> None:
        need(self.opset >= opset, f"its ONNX form needs opset {opset}")

    def need_usual_float(self, op_type: str, x: Value) -> None:
        """Runtimes have most operators in f32 and f16 alone."""
        need(element(x) in (F16, F32), f"{op_type} is written for f32 and f16 only")

    def nodes(
        self,
        op_type: str,
        inputs: Sequence[Value | None],
        results: Sequence[Tensor],
        attributes: dict[str, Any],
    ) -> onnx.OnnxOp:
        """An attribute that is None is left out."""
        node = onnx.build_node(self, op_type, inputs, results, **attributes)
        node.attributes[OPSETS] = onnx.to_attribute({"ai.onnx": self.opset})
        return node

    def node(
        self, op_type: str, /, *inputs: Value | None, result: Tensor | None = None, **attrs: Any
    ) -> Value:
        """By default its result has the type of the op that is being replaced."""
        return self.nodes(op_type, inputs, [result or self._result_type], attrs).results[0]

    def float_node(self, op_type: str, /, *inputs: Value, since: int = 1, **attrs: Any) -> Value:
        """For an operator that runtimes have in f32 and f16 alone, from the opset `since` on."""
        self.need_opset(since)
        kinds = set(map(element, inputs))
        need(kinds in ({F16}, {F32}), f"{op_type} is written for f32 or for f16 operands only")
        return self.node(op_type, *inputs, **attrs)

    def over_axes(self, op_type: str, x: Value, axes: Sequence[int], **attrs: Any) -> Value:
        """A reduction, Squeeze or Unsqueeze."""
        if takes_axes_as_input(op_type, self.opset):
            return self.node(op_type, x, self.ints(axes), **attrs)
        return self.node(op_type, x, axes=tuple(axes), **attrs)

    def on_channels_first(self, op_type: str, x: Value, *others: Value, **attrs: Any) -> Value:
        """A node on an image, in the place of an op whose input and result are channels last."""
        batch, *sizes, channels = self._result_type.dims
        result = self._result_type._replace(shape=(batch, channels, *sizes))
        y = self.node(op_type, self.channels_first(x), *others, result=result, **attrs)
        return channels_last(self, y)

    def channels_first(self, x: Value) -> Value:
        """If a converter has just moved them to the end, it is the tensor before that."""
        last = self._result_type.rank - 1
        moved = producer(x, tosa.Transpose)
        if moved is not None and moved.perms == (0, *range(2, last + 1), 1):
            return moved.input1
        return self.transpose(x, (0, last, *range(1, last)))

    def ints(self, values: Sequence[int]) -> Value:
        return self.tensor(list(values), I64)


class Spelling(Rule):
    """Made by `@spelling`."""

    def __init__(
        self,
        function: Callable[..., Rewrite],
        opset: int = onnx.DEFAULT_OPSET,
        options: LoweringOptions | None = None,
    ) -> None:
        super().__init__(function)
        given = options or LoweringOptions()
        self.run = lambda op, b: function(
            op, SpellingBuilder(b, op, opset, given), *operands_of(op)
        )

    def at(self, opset: int, options: LoweringOptions | None = None) -> Spelling:
        return Spelling(self.function, opset, options)


def spelling(function: Callable[..., Rewrite]) -> Spelling:
    """Makes a spelling of `function(op, b: SpellingBuilder, *operands)`.

    It declines what ONNX Runtime would not compute as the operator defines it.
    """
    return Spelling(function)
