"""The nodes whose result types ONNX's own rules get wrong, or know too little of."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from xdsl.ir import Attribute, Region, SSAValue

from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.dialects.onnx.types import UNKNOWN, SequenceType
from tosa_lite.dialects.onnx.windows import SAME_PADS, pads_to_same, stated_window
from tosa_lite.formats.onnx.shape_values import ShapeValues, is_partial
from tosa_lite.formats.onnx.value_types import checked
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import DYNAMIC, Tensor, either_shape, type_from, type_of, view_of
from tosa_lite.ir.xdsl_internals import operands_of, ops_of
from tosa_lite.numerics.shapes import scaled_size

_EXACT_IN_F32 = 1 << 24
_LOOP_CONTROLS = 2  # the trip count and the condition, before what a Loop carries


def corrected(op: OnnxOp, inferred: list[Attribute], values: ShapeValues) -> list[Attribute]:
    if op.name in ("onnx.Loop", "onnx.Scan") and len(op.regions) == 1:
        return _stacked(op, inferred)
    if op.name == "onnx.SequenceMap" and len(op.regions) == 1:
        return [SequenceType(value.type) for value in _yielded(op.regions[0])]
    if op.name == "onnx.LpPool" and op.attrs.get("ceil_mode"):
        return [_rounded_up(op, inferred[0])]
    if op.name == "onnx.ConvTranspose":
        return [_transposed(op, inferred[0])]
    if op.name == "onnx.Reshape":
        return [_reshaped(op, inferred[0], values)]
    if op.name in ("onnx.Resize", "onnx.Upsample"):
        return [_scaled(op, inferred[0], values)]
    return inferred


def types_of_if(op: OnnxOp, values: ShapeValues) -> list[Attribute]:
    """PyTorch writes `squeeze` as an If on a size, with branches of different ranks."""
    branches = list(map(_yielded, op.regions))
    if {len(branch) for branch in branches} != {len(op.results)}:
        raise Invalid(f"has {len(op.results)} outputs, but its branches do not")
    condition = values.of(op.operands[0]) if op.operands else None
    if condition is not None and condition.size == 1:
        return [value.type for value in branches[0 if condition.item() else 1]]
    return [_either(one.type, other.type) for one, other in zip(*branches)]


def _reshaped(op: OnnxOp, inferred: Attribute, values: ShapeValues) -> Attribute:
    """What a shape tells of which only some entries are known."""
    target, view = op.input(1), view_of(inferred)
    sizes = None if target is None else values.of(target)
    if sizes is None or sizes.ndim != 1 or not is_partial(sizes) or not view.is_tensor:
        return inferred
    shape = tuple(np.where(sizes > 0, sizes, DYNAMIC).tolist())
    return type_from(checked(Tensor(shape, view.element)))


def _scaled(op: OnnxOp, inferred: Attribute, values: ShapeValues) -> Attribute:
    """Runtimes multiply a size and its scale in f32. The rule of onnx 1.24 does so in f64."""
    view, x = view_of(inferred), type_of(op.operands[0]).shape
    _, *parameters = filter(None, op.inputs)
    stated = np.array(op.attrs.get("scales", ()), np.float32)  # up to opset 8
    scales = values.of(parameters[-1]) if parameters else stated
    if x is None or view.shape is None or scales is None or scales.dtype != np.float32:
        return inferred
    axes, shape = op.attrs.get("axes") or range(len(x)), list(view.shape)
    if scales.shape != (len(axes),) or len(shape) != len(x):
        return inferred
    for axis, scale in zip(axes, scales):
        if x[axis] != DYNAMIC and 0 < shape[axis] <= _EXACT_IN_F32:
            shape[axis] = scaled_size(x[axis], scale)
    return type_from(checked(Tensor(tuple(shape), view.element)))


def _rounded_up(op: OnnxOp, inferred: Attribute) -> Attribute:
    """Before opset 22, ONNX's inference counts a last window that starts in the end padding."""
    x, pooled = type_of(op.operands[0]), view_of(inferred)
    if x.shape is None or pooled.shape is None or pads_to_same(op.attrs):
        return inferred
    window = stated_window(op.attrs["kernel_shape"], op.attrs)
    sizes = (
        size if size == DYNAMIC else slide.outputs(size, ceil_mode=True)
        for slide, size in zip(window, x.shape[2:])
    )
    return type_from(pooled._replace(shape=(*pooled.shape[:2], *sizes)))


def _transposed(op: OnnxOp, inferred: Attribute) -> Attribute:
    """ONNX's rule gives up on some `output_shape`s, and adds `output_padding` to SAME."""
    view, attrs, x = view_of(inferred), op.attrs, type_of(op.operands[0]).shape
    if x is None or view.shape is None:
        return inferred
    sizes = view.shape[2:]
    if attrs.get("output_shape"):
        spatial_rank = len(x) - 2  # the attribute may also have the batch and the channels
        sizes = attrs["output_shape"][-spatial_rank:]
    elif attrs.get("auto_pad") in SAME_PADS and any(attrs.get("output_padding", ())):
        sizes = (DYNAMIC,) * len(sizes)
    shape = (*view.shape[:2], *(max(size, DYNAMIC) for size in sizes))
    return type_from(checked(Tensor(shape, view.element)))


def _stacked(op: OnnxOp, inferred: list[Attribute]) -> list[Attribute]:
    """What a loop stacks has the sizes that we found in its body, which may hold a pool."""
    yielded = _yielded(op.regions[0])[-len(inferred) :]
    others = _LOOP_CONTROLS if op.name == "onnx.Loop" else op.attrs.get("num_scan_inputs", 0)
    axes = op.attrs.get("scan_output_axes") or (0,) * len(inferred)
    carried = max(len(op.operands) - others, 0)
    types = list(inferred)
    for n, axis in zip(range(carried, len(yielded)), axes):
        view, part = view_of(types[n]), type_of(yielded[n])
        if view.shape and part.shape is not None and view.rank == part.rank + 1:
            axis %= view.rank
            shape = (*part.shape[:axis], view.shape[axis], *part.shape[axis:])
            types[n] = type_from(Tensor(shape, view.element))
    return types


def _yielded(region: Region) -> Sequence[SSAValue]:
    return operands_of(ops_of(region.block)[-1])


def _either(first: Attribute, second: Attribute) -> Attribute:
    one, other = view_of(first), view_of(second)
    if not (one.is_tensor and other.is_tensor and one.element == other.element):
        return first if first == second else UNKNOWN
    return type_from(Tensor(either_shape(one.shape, other.shape), one.element))
