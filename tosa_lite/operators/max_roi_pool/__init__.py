"""MaxRoiPool, the pooling layer of Fast R-CNN."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tosa_lite.dialects import onnx
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Rois
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Enum, EnumAttr, Float, Int, Ints
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.quantized import stored_zero
from tosa_lite.ir.shape_rules import check_at_least
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor
from tosa_lite.lowering.converters import NodeBuilder, always, converts
from tosa_lite.lowering.operands import Value, channels_first, channels_last, dims, element, known
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import Array, Undefined, np
from tosa_lite.numerics.arithmetic import ordered
from tosa_lite.numerics.bins import roi_bins, roi_corners
from tosa_lite.numerics.elements import F32, Element
from tosa_lite.numerics.windows import Ranges
from tosa_lite.operators.base import LiteOp, check_poolable
from tosa_lite.rewriting import Rewrite


class BinEdges(EnumAttr):
    name = "tosa_lite.bin_edges"
    CASES = ("EXACT", "FLOAT32")


class MaxRoiPool(LiteOp):
    """Cuts each ROI [batch, x1, y1, x2, y2] into bins, and takes the maximum of each."""

    name = "tosa_lite.max_roi_pool"
    EFFECT = Effect.SELECTS
    input = Operand(rank=4)
    rois = Operand(rank=2)
    pooled_shape = Ints(2)
    spatial_scale = Float(1.0)
    bin_edges = Enum(BinEdges, "EXACT")
    zero_point = Int(0)
    output = Result()

    def infer(self, x: Tensor, rois: Tensor) -> Tensor:
        element = x.element
        check_at_least("pooled_shape", self.pooled_shape, 1)
        if rois.element is not F32 or rois.dims[1] not in (5, DYNAMIC):
            raise Invalid(f"operand 'rois' must be f32 of shape [R, 5], not {rois}")
        check_poolable(x)
        if not 0 < self.spatial_scale < float("inf"):
            raise Invalid(f"spatial_scale must be positive and finite, not {self.spatial_scale}")
        if element.is_float and self.zero_point:
            raise Invalid("may have a zero_point only for integers")
        if not element.lowest <= self.zero_point <= element.highest:
            raise Invalid(f"zero_point {self.zero_point} does not fit {element.storage}")
        self._check_constant_rois(x.dims[0])
        return Tensor((rois.dims[0], *self.pooled_shape, x.dims[3]), element)

    def _check_constant_rois(self, images: int) -> None:
        rois = constant_of(self.rois)
        if rois is None or rois.type.shape is None or rois.type.shape[1:] != (5,):
            return
        rows = rois.array()[:1] if rois.is_splat else rois.array()
        try:
            roi_corners(rows, None if images == DYNAMIC else images, self.spatial_scale)
        except Undefined as error:
            raise Invalid(str(error)) from None

    def fields_on_stored(self, element: Element) -> dict[str, Any]:
        return {"zero_point": stored_zero(element)}

    def domain(self, index: int, shapes: Sequence[Shape]) -> Rois | None:
        if index != 1:
            return None
        images, height, width, _ = shapes[0]
        return Rois(images, height / self.spatial_scale, width / self.spatial_scale)

    def evaluate(self, x: Array, rois: Array) -> Array:
        """The definition, a ROI at a time: rows first, then columns."""
        bins = roi_bins(rois, x.shape, self.pooled_shape, self.spatial_scale, self.bin_edges)
        x = ordered(x)
        result = np.empty((len(rois), *self.pooled_shape, x.shape[3]), x.dtype)
        for pooled, image, top, bottom, left, right in zip(result, *bins):
            rows = _range_maxima(x[image], top, bottom)
            pooled[...] = _range_maxima(rows.swapaxes(0, 1), left, right).swapaxes(0, 1)
            pooled[bottom <= top] = pooled[:, right <= left] = self.zero_point
        return result


def _range_maxima(x: Array, starts: Array, ends: Array) -> Array:
    """The maximum of x[start:end] for each range; anything for an empty one."""
    return x[Ranges(starts, ends - starts).members()].max(axis=1)


@converts("MaxRoiPool", opset=22, takes_dynamic=True, npus_lack=always)
def max_roi_pool(b: NodeBuilder, x: Value, rois: Value) -> Value:
    node, boxes, strict = b.verified(onnx.MaxRoiPool), known(rois), b.strict
    if boxes is not None and boxes.size and dims(x)[0] == DYNAMIC:  # it has at least these images
        x = strict.slice_axis(x, 0, 0, int(boxes[:, 0].max()) + 1)
    pooled = strict.op(
        MaxRoiPool,
        channels_last(strict, x),
        strict.cast(rois, F32) if boxes is None else strict.const(boxes, F32),
        pooled_shape=node.pooled_shape,
        spatial_scale=node.spatial_scale,
        bin_edges="FLOAT32",
    )
    return channels_first(strict, pooled)


@spelling
def spell_max_roi_pool(op: MaxRoiPool, b: SpellingBuilder, x: Value, rois: Value) -> Rewrite:
    has_kernel = b.opset <= onnx.MaxRoiPool.LAST_OPSET_IN_RUNTIME and element(x) is F32
    if not has_kernel or op.bin_edges != "FLOAT32":
        return None
    return b.on_channels_first(
        "MaxRoiPool", x, rois, pooled_shape=op.pooled_shape, spatial_scale=op.spatial_scale
    )
