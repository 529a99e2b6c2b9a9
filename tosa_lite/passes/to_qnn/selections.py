"""The pools and scatters of ONNX and of `tosa_lite`: as QNN's own ops, or as primitives."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import frexp, prod
from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import lite, onnx, qnn
from tosa_lite.dialects.lite.base import stored_zero
from tosa_lite.dialects.lite.pooling import AdaptivePool, WindowPool
from tosa_lite.dialects.qnn.base import real_values, stored_values
from tosa_lite.ir.op import producer
from tosa_lite.ir.types import Shape
from tosa_lite.numerics import np
from tosa_lite.numerics.arithmetic import round_half_away
from tosa_lite.numerics.elements import F32, I32, Element
from tosa_lite.numerics.windows import Slide
from tosa_lite.passes.decompose.constant_rois import lower_constant_rois
from tosa_lite.passes.decompose.guards import Budget
from tosa_lite.passes.decompose.runtime_rois import lower_runtime_rois
from tosa_lite.passes.to_qnn import pools, scatter, staircase
from tosa_lite.passes.to_qnn.builder import QnnBuilder, element_of, shape_of
from tosa_lite.passes.to_qnn.node import Kind, Node, Translator, Values, real_constant, translates
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule

Options = dict[str, Any]  # the fields of `LoweringOptions`


class Pooling(NamedTuple):
    """A sliding pool from any dialect, channels last."""

    x: SSAValue
    window: Sequence[Slide]
    ceil_mode: bool
    include_pad: bool | None  # None for a maximum
    element: Element | None = None  # of an average, if not that of x
    index_order: str | None = None

    @property
    def outputs(self) -> Shape:
        sizes = zip(self.window, shape_of(self.x)[1:-1])
        return tuple(slide.outputs(size, self.ceil_mode) for slide, size in sizes)

    def native(self, g: QnnBuilder) -> list[SSAValue]:
        if self.index_order or len(self.window) > 2 or not all(map(pools.is_plain, self.window)):
            raise Decline("QNN's pools have no indices, third axis, dilation or window of padding")
        fields: dict[str, Any] = {"rounding_mode": "CEIL" if self.ceil_mode else "FLOOR"}
        if self.include_pad is not None:
            fields |= {"count_pad_for_edges": self.include_pad, "element": self.element}
        cls = qnn.PoolMax2d if self.include_pad is None else qnn.PoolAvg2d
        return [pools.native_pool(g, cls, self.x, self.window, **fields)]

    def decomposed(self, g: QnnBuilder, options: Options) -> list[SSAValue]:
        x, budget = self.x, Budget(options["max_bytes"])
        if self.include_pad is not None:
            element = self.element or element_of(x)
            return [
                pools.average(g, x, self.window, self.outputs, self.include_pad, element, budget)
            ]
        if self.index_order is None:
            return [pools.maximum(g, x, self.window, self.outputs, budget)]
        ranges = list(map(Slide.inside, self.window, shape_of(x)[1:-1], self.outputs))
        return pools.max_by_gather(g, x, ranges, budget, self.index_order)

    def lowered(self, g: QnnBuilder, options: Options | None) -> list[SSAValue]:
        return self.native(g) if options is None else self.decomposed(g, options)


@translates("MaxPool", "selects")
@translates("AveragePool", "computes")
def _onnx_pool(g: QnnBuilder, node: Node, options: Options | None = None) -> Values:
    op, (images, channels, *sizes) = node.op, node.shape
    assert isinstance(op, onnx.Pool)
    x = g.move_axis(g.with_scale(node[0]), 1, -1)
    pooling = Pooling(x, op.window(sizes), op.ceil_mode, None)
    if isinstance(op, onnx.AveragePool):
        pooling = pooling._replace(include_pad=op.count_include_pad, element=node.element)
        return g.move_axis(pooling.lowered(g, options)[0], -1, 1)
    assert isinstance(op, onnx.MaxPool)
    if len(op.results) > 1 and op.results[1].first_use is not None:
        if prod(node.shape) > I32.highest:
            raise Decline("its indices do not fit i32")
        pooling = pooling._replace(index_order="F" if op.column_major else "C")
    maxima, *pixels = (g.move_axis(y, -1, 1) for y in pooling.lowered(g, options))
    planes = np.arange(images * channels).reshape(images, channels, *[1] * len(sizes))
    return [
        g.cast(maxima, element_of(node[0])),
        *(g.op(qnn.Add, p, g.indices(planes * prod(sizes))) for p in pixels),
    ]


@translates("GlobalMaxPool", "selects")
@translates("GlobalAveragePool", "computes")
def _global_pool(g: QnnBuilder, node: Node) -> Values:
    images, channels, *sizes = node.shape
    x = node[0] if len(sizes) == 2 else g.reshape(node[0], (images, channels, 1, -1))
    window = [Slide(size, size) for size in shape_of(x)[2:]]
    include_pad = None if node.op.op_type == "GlobalMaxPool" else False
    (y,) = Pooling(g.move_axis(x, 1, -1), window, False, include_pad, node.element).native(g)
    return g.reshape(g.move_axis(y, -1, 1), (images, channels, *[1] * len(sizes)))


def _scattered(g: QnnBuilder, s: scatter.Scatter, options: Options | None) -> SSAValue:
    s = s._replace(indices=g.wrapped(s.indices, shape_of(s.data)[s.axis]))
    if s.reduction != "MIN":
        selects = s.reduction in ("NONE", "MAX")
        return (s.converted(g, s.element) if selects else s).native(g)
    if options is None:
        raise Decline("QNN's ScatterElements has no reduction MIN")
    data, updates = (g.with_scale(g.convert(v, s.element)) for v in (s.data, s.updates))
    narrow = I32 if element_of(data).bits == 64 and s.element.is_integer else element_of(data)
    s_narrow = s.of(g.cast(data, narrow), g.cast(updates, narrow))
    return g.cast(scatter.decomposed(g, s_narrow, Budget(options["max_bytes"])), s.element)


@translates("ScatterElements Scatter", "computes")
def _onnx_scatter(g: QnnBuilder, node: Node, options: Options | None = None) -> Values:
    op = node.op
    assert isinstance(op, onnx.ScatterElements)
    parameters = op.axis(len(node.shape)), op.reduction.upper(), node.element or element_of(node[0])
    return _scattered(g, scatter.Scatter(node[0], node[1], node[2], *parameters), options)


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


def _roi_pool(
    g: QnnBuilder, x: SSAValue, rois: SSAValue, options: Options, **fields: Any
) -> SSAValue:
    """TOSA's lowerings suit the HTP, once the corners are exact."""
    constant, dequantize = real_constant(rois), producer(rois, qnn.Dequantize)
    scale, lowering = fields["spatial_scale"], lower_runtime_rois
    if constant is not None:
        rois, lowering = g.const(constant, F32), lower_constant_rois
    elif dequantize is not None or frexp(scale)[0] != 0.5 or scale > 1:
        stored = rois if dequantize is None else dequantize.input
        rois, fields["spatial_scale"] = _whole_rois(g, stored, scale, shape_of(x)[0]), 1.0
    op = g.base.build(lite.MaxRoiPool, x, g.cast(rois, F32), **fields)
    strategy = options["roi_strategy"].replace("auto", "gather")  # slices take many more nodes
    pooled = lowering.with_options(**options | {"keep_types": True, "roi_strategy": strategy}).run(
        op, g.base
    )
    if isinstance(pooled, Decline):
        raise pooled
    assert isinstance(pooled, SSAValue)
    return pooled


@translates("MaxRoiPool", "selects", data=(0,))
def _onnx_roi_pool(g: QnnBuilder, node: Node, options: Options | None = None) -> Values:
    op, x = node.op, g.move_axis(node[0], 1, -1)
    assert isinstance(op, onnx.MaxRoiPool)
    if options is None:
        raise Decline("QNN has no MaxRoiPool")
    fields = {"pooled_shape": op.pooled_shape, "spatial_scale": op.spatial_scale}
    pooled = _roi_pool(
        g, x, node[1], options, bin_edges="FLOAT32", zero_point=stored_zero(element_of(x)), **fields
    )
    return g.move_axis(pooled, -1, 1)


def _lite_lowered(op: lite.LiteOp, g: QnnBuilder, options: Options | None) -> Rewrite:
    if isinstance(op, lite.ScatterElements):
        parameters = op.axis % len(shape_of(op.data)), op.reduction, op.result_type.element
        return _scattered(g, scatter.Scatter(op.data, op.indices, op.updates, *parameters), options)
    source = op.operands[0]
    if isinstance(op, lite.AvgPool | lite.AdaptiveAvgPool2d) and g.with_scale(source) is not source:
        return Decline("QNN's average of integers rounds otherwise")
    x, others = g.with_scale(source), []
    if isinstance(op, WindowPool):
        order = "C" if isinstance(op, lite.MaxPool) and op.used_indices else None
        pooling = Pooling(
            x, op.window, op.ceil_mode, getattr(op, "count_include_pad", None), None, order
        )
        y, *others = pooling.lowered(g, options)
    elif options is None:
        return Decline("QNN has no such pool")
    elif isinstance(op, AdaptivePool):
        y = _adaptive_pool(g, op, x, options)
    else:
        fields = {name: getattr(op, name) for name in op.FIELDS}
        y = _roi_pool(g, x, op.operands[1], options, **fields)
    return [g.cast(y, op.result_type.element), *others, None][: len(op.results)]


def _adaptive_pool(g: QnnBuilder, op: AdaptivePool, x: SSAValue, options: Options) -> SSAValue:
    ranges, budget = op.ranges(shape_of(x)), Budget(options["max_bytes"])
    is_max, sizes = (
        isinstance(op, lite.AdaptiveMaxPool2d),
        list(zip(shape_of(x)[1:], op.output_size)),
    )
    if not any(size % count for size, count in sizes):
        window = [Slide(size // count, size // count) for size, count in sizes]
        return Pooling(x, window, False, None if is_max else False).native(g)[0]
    if is_max:
        return pools.max_by_gather(g, x, ranges, budget)[0]
    counts = [axis.length for axis in ranges]
    return pools.average_by_gather(g, x, ranges, counts, element_of(x), budget)


@rule
def lite_to_qnn(op: lite.LiteOp, b: Builder) -> Rewrite:
    """A plain max_pool, avg_pool or scatter_elements = QNN's op of that kind"""
    return _lite_lowered(op, QnnBuilder(b), None)


def decompose(op: Operation, g: QnnBuilder, options: Options) -> Rewrite:
    """The primitives for a pool or a scatter of any dialect."""
    if isinstance(op, lite.LiteOp):
        return _lite_lowered(op, g, options)
    if isinstance(op, onnx.Selection):
        kind: Kind = "selects" if isinstance(op, onnx.MaxPool | onnx.MaxRoiPool) else "computes"
        if isinstance(op, onnx.MaxRoiPool):
            return Translator(partial(_onnx_roi_pool, options=options), kind, (0,)).apply(op, g)
        function = _onnx_pool if isinstance(op, onnx.Pool) else _onnx_scatter
        return Translator(partial(function, options=options), kind).apply(op, g)
    if isinstance(op, qnn.Pool):
        include_pad, element = getattr(op, "count_pad_for_edges", None), op.result_type.element
        pooling = Pooling(op.input, op.window, op.rounding_mode == "CEIL", include_pad, element)
        return g.convert(pooling.decomposed(g, options)[0], element)
    assert isinstance(op, qnn.ScatterElements)
    return scatter.decomposed(g, scatter.Scatter.of_op(op), Budget(options["max_bytes"]))
