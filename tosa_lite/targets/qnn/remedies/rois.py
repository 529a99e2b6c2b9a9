"""MaxRoiPool in forms that the HTP runs right."""

from __future__ import annotations

from math import frexp

from xdsl.ir import SSAValue

from tosa_lite.dialects import quant
from tosa_lite.dialects.qnn.base import real_values, stored_values
from tosa_lite.ir.op import producer
from tosa_lite.lowering.operands import dims, element, known, stored_behind
from tosa_lite.numerics import np
from tosa_lite.numerics.arithmetic import round_half_away
from tosa_lite.numerics.elements import F16, F32
from tosa_lite.operators import dialect as lite
from tosa_lite.operators.max_roi_pool.constant_rois import lower_constant_rois
from tosa_lite.operators.max_roi_pool.runtime_rois import lower_runtime_rois
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule
from tosa_lite.targets.qnn.remedies import staircase

_FP16_LIMIT = F16.largest_finite


def _whole_rois(g: QnnBuilder, rois: SSAValue, scale: float, images: int) -> SSAValue:
    """ROIs in whole pixels of the map, rounded as f32 would. A product in fp16 is often one off."""
    kind, quantize = element(rois), producer(rois, quant.QuantizeCast)
    rois = rois if quantize is None else quantize.input
    stored = staircase.all_values(element(rois))
    stored = stored if quantize is None else stored_values(stored, kind)
    values = real_values(stored, kind).astype(np.float32)
    image = np.clip(np.trunc(values), 0, images - 1)
    corner = np.clip(round_half_away(values * np.float32(scale)), -_FP16_LIMIT, _FP16_LIMIT).astype(
        np.float16
    )
    columns = [g.slice_axis(rois, 1, taken) for taken in (range(1), range(1, 5))]
    return g.concat([staircase.applied(g, *pair, F32) for pair in zip(columns, (image, corner))], 1)


@qnn_rule
def pool_exact_rois(op: lite.MaxRoiPool, g: QnnBuilder) -> Rewrite:
    """The common lowerings suit the HTP, once the corners are exact."""
    fields = {name: getattr(op, name) for name in op.FIELDS}
    x, rois, stored = g.with_scale(op.input), op.rois, stored_behind(op.rois)
    is_exact_in_fp16 = frexp(op.spatial_scale)[0] == 0.5 and op.spatial_scale <= 1
    if (constant := known(rois)) is not None:
        rois = g.const(constant, F32)
    elif stored is not None or not is_exact_in_fp16:
        rois = _whole_rois(g, stored or rois, op.spatial_scale, dims(x)[0])
        fields["spatial_scale"] = 1.0
    exact = g.base.build(lite.MaxRoiPool, x, rois, **fields)
    lowering = lower_runtime_rois if constant is None else lower_constant_rois
    pooled = lowering.under(g.options).run(exact, g.base)
    return g.cast(pooled, op.result_type.element) if isinstance(pooled, SSAValue) else pooled
