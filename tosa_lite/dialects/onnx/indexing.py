"""Carried nodes whose operands may not have just any value, which generated inputs must heed."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil

from tosa_lite.dialects.onnx.base import OnnxOp
from tosa_lite.dialects.onnx.quantization import as_linear, stored_element
from tosa_lite.dialects.onnx.structure import PureNode
from tosa_lite.ir.domains import Domain, Range, Rois
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.ir.xdsl_internals import users_of, uses_of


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


def _rois_asked_of(node: OnnxOp) -> Rois | None:
    """What the users of a node's result want. A dynamic size counts as 1."""
    for use in uses_of(node.results[0]) if node.results else ():
        user = use.operation
        if isinstance(user, OnnxOp):
            shapes = [tuple(max(n, 1) for n in type_of(x).shape or ()) for x in user.operands]
            if isinstance(domain := user.domain(use.index, shapes), Rois):
                return domain
    return None


class QuantizeLinear(PureNode):
    """Real values as integers, by a scale and a zero point."""

    name = "onnx.QuantizeLinear"
    OP_TYPE = "QuantizeLinear"

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        users = users_of(self.results[0]) if index == 0 and self.results else ()
        asked = (_rois_asked_of(user) for user in users if isinstance(user, DequantizeLinear))
        return next(filter(None, asked), None)


class DequantizeLinear(PureNode):
    """The real values that integers stand for."""

    name = "onnx.DequantizeLinear"
    OP_TYPE = "DequantizeLinear"

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        rois = _rois_asked_of(self) if index == 0 and as_linear(self, self.OP_TYPE) else None
        element = None if rois is None else stored_element(self)
        if rois is None or element is None or element.quantization is None:
            return None
        scale, zero_point = element.quantization.scales[0], element.quantization.zero_points[0]
        if zero_point:  # every entry is kept to what a batch index may be
            return Range(zero_point, zero_point + ceil(rois.images / scale) - 1)
        return Rois(1, rois.height / scale, rois.width / scale)
