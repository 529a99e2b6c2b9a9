"""Carried nodes whose operands may not have just any value, which generated inputs must heed."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.dialects.onnx.structure import PureNode
from tosa_lite.ir.domains import Domain, Range
from tosa_lite.ir.types import Shape


class AlongAxis(PureNode):
    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        axis, data = self.attrs.get("axis", 0), shapes[0]
        if index != 1 or axis not in range(-len(data), len(data)):
            return None
        return Range(-data[axis] if self.opset >= 11 else 0, data[axis] - 1)


class Gather(AlongAxis):
    """Slices of the data along one axis."""

    name = "onnx.Gather"
    OP_TYPE = "Gather"


class GatherElements(AlongAxis):
    """One element of the data for each index."""

    name = "onnx.GatherElements"
    OP_TYPE = "GatherElements"


class ByCoordinates(PureNode):
    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        first = self.attrs.get("batch_dims", 0)
        if index != 1 or not shapes[1] or type(first) is not int:
            return None
        size = min(shapes[0][first : first + max(shapes[1][-1], 1)], default=1)
        return Range(-size, size - 1)


class GatherND(ByCoordinates):
    """Slices of the data at lists of coordinates."""

    name = "onnx.GatherND"
    OP_TYPE = "GatherND"


class ScatterND(ByCoordinates):
    """The data, with the slices at lists of coordinates updated."""

    name = "onnx.ScatterND"
    OP_TYPE = "ScatterND"


class RoiAlign(PureNode):
    """Samples each ROI of the image that its batch index names."""

    name = "onnx.RoiAlign"
    OP_TYPE = "RoiAlign"

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        if len(shapes[0]) != 4 or index == 0:
            return None
        return Range(0, shapes[0][0] - 1 if index == 2 else min(shapes[0][2:]))


class MaxUnpool(PureNode):
    """Puts each value where its index says."""

    name = "onnx.MaxUnpool"
    OP_TYPE = "MaxUnpool"

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        return Range(0, max(shapes[0], default=1) - 1) if index == 1 else None
