"""`tosa_lite` ops: as ONNX's own operator where that means the same, and else lowered."""

from __future__ import annotations

from typing import Any

from tosa_lite.dialects import onnx
from tosa_lite.formats.onnx.from_tosa.kernels import Value
from tosa_lite.formats.onnx.from_tosa.pooling import window_attributes
from tosa_lite.formats.onnx.from_tosa.writers import Context, channels_first, channels_last, writes
from tosa_lite.formats.onnx.graph import held
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import type_of
from tosa_lite.numerics.elements import F32, I32, I64
from tosa_lite.operators import dialect as lite
from tosa_lite.passes import decompose
from tosa_lite.rewriting import Builder, Decline
from tosa_lite.rewriting.rule import first_that_applies

_REDUCTION_OPSETS = {"NONE": 11, "ADD": 16, "MUL": 16, "MAX": 18, "MIN": 18}


def lowered(op: lite.LiteOp, k: Context, *_: Value) -> list[Value]:
    """The op stays as it is: its replacement is written, and then given up."""
    builder = Builder(op.location)
    try:
        values = first_that_applies(op, builder, decompose.all_rules(keep_types=True))
        k.blocks.ops(k.graph, builder.ops)
        names = ["" if value is None else k.graph.name(value) for value in values]
        return [Value(name, held(type_of(r).element)) for name, r in zip(names, op.results)]
    except Decline as decline:
        raise Invalid(f"has no operator of its own there, and was not lowered: {decline}") from None
    finally:
        builder.discard()


@writes(lite.MaxRoiPool)
def max_roi_pool(op: lite.MaxRoiPool, k: Context, x: Value, rois: Value) -> list[Value]:
    has_kernel = k.graph.opset <= onnx.MaxRoiPool.LAST_OPSET_IN_RUNTIME and x.element is F32
    if not has_kernel or op.bin_edges != "FLOAT32":
        return lowered(op, k)
    attrs: dict[str, Any] = {"pooled_shape": op.pooled_shape, "spatial_scale": op.spatial_scale}
    return [channels_last(k, k.apply("MaxRoiPool", channels_first(k, x), rois, **attrs))]


@writes(lite.MaxPool, lite.AvgPool)
def pool(op: lite.MaxPool | lite.AvgPool, k: Context, x: Value) -> list[Value]:
    window, rank = op.window, len(op.kernel) + 2
    is_dilated = any(slide.dilation > 1 for slide in window)
    sees_only_padding = any(
        max(slide.before, slide.after) >= (1 if slide.dilation > 1 else slide.kernel)
        for slide in window
    )
    if op.ceil_mode or sees_only_padding or len(op.results) > 1 or x.element is not F32:
        return lowered(op, k)
    attrs = window_attributes(window)
    if isinstance(op, lite.AvgPool):
        operator, attrs["count_include_pad"] = "AveragePool", int(op.count_include_pad)
    else:
        operator = "MaxPool"
    if is_dilated and k.graph.opset < (10 if operator == "MaxPool" else 19):
        return lowered(op, k)
    return [channels_last(k, k.apply(operator, channels_first(k, x, rank), **attrs), rank)]


@writes(lite.ScatterElements)
def scatter_elements(
    op: lite.ScatterElements, k: Context, data: Value, indices: Value, updates: Value
) -> list[Value]:
    reduction = op.reduction
    is_exact = reduction == "NONE" or data.element in (I32, I64)
    is_exact |= reduction in ("ADD", "MUL") and data.element is F32  # MAX and MIN would lose NaNs
    if not is_exact and all(type_of(value).is_static for value in op.operands):
        return lowered(op, k)
    k.graph.require_opset(_REDUCTION_OPSETS[reduction])
    named = None if reduction == "NONE" else reduction.lower()
    names = [indices.name, updates.name]
    return [k.apply("ScatterElements", data, extra=names, axis=op.axis, reduction=named)]
