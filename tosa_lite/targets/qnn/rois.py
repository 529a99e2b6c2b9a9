"""MaxRoiPool in forms that the HTP runs right."""

from __future__ import annotations

from math import frexp
from typing import Any

from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn
from tosa_lite.dialects.qnn.base import real_values, stored_values
from tosa_lite.ir.op import producer
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.numerics import np
from tosa_lite.numerics.arithmetic import round_half_away
from tosa_lite.numerics.elements import F32
from tosa_lite.operators import dialect as lite
from tosa_lite.operators.max_roi_pool.constant_rois import lower_constant_rois
from tosa_lite.operators.max_roi_pool.runtime_rois import lower_runtime_rois
from tosa_lite.rewriting import Decline
from tosa_lite.targets.qnn import staircase
from tosa_lite.targets.qnn.node import before_dequantizing, real_constant
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, element_of, shape_of


def _whole_rois(g: QnnBuilder, rois: SSAValue, scale: float, images: int) -> SSAValue:
    """ROIs in whole pixels of the map, rounded as f32 would. A product in fp16 is often one off."""
    element, quantize = element_of(rois), producer(rois, qnn.Quantize)
    rois = rois if quantize is None else quantize.input
    stored = staircase.all_values(element_of(rois))
    stored = stored if quantize is None else stored_values(stored, element)
    values = real_values(stored, element).astype(np.float32)
    image = np.clip(np.trunc(values), 0, images - 1)
    corner = np.clip(round_half_away(values * np.float32(scale)), -65504, 65504).astype(np.float16)
    columns = [g.slice_axis(rois, 1, taken) for taken in (range(1), range(1, 5))]
    return g.concat([staircase.applied(g, *pair, F32) for pair in zip(columns, (image, corner))], 1)


def roi_pool(
    g: QnnBuilder, x: SSAValue, rois: SSAValue, options: LoweringOptions, **fields: Any
) -> SSAValue:
    """TOSA's lowerings suit the HTP, once the corners are exact."""
    constant, stored = real_constant(rois), before_dequantizing(rois)
    scale, lowering = fields["spatial_scale"], lower_runtime_rois
    is_exact_in_fp16 = frexp(scale)[0] == 0.5 and scale <= 1
    if constant is not None:
        rois, lowering = g.const(constant, F32), lower_constant_rois
    elif stored is not rois or not is_exact_in_fp16:
        rois, fields["spatial_scale"] = _whole_rois(g, stored, scale, shape_of(x)[0]), 1.0
    op = g.base.build(lite.MaxRoiPool, x, g.cast(rois, F32), **fields)
    strategy = options.roi_strategy.replace("auto", "gather")  # slices take many more nodes
    settings = options.options() | {"keep_types": True, "roi_strategy": strategy}
    pooled = lowering.with_options(**settings).run(op, g.base)
    if isinstance(pooled, Decline):
        raise pooled
    assert isinstance(pooled, SSAValue)
    return pooled
