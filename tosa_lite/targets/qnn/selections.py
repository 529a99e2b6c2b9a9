"""The pools and scatters of ONNX and of `tosa_lite`: as QNN's own ops, or as primitives."""

from __future__ import annotations

from functools import partial
from math import prod

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import onnx, qnn
from tosa_lite.ir.quantized import stored_zero
from tosa_lite.lowering.budget import Budget
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I32
from tosa_lite.numerics.windows import Slide
from tosa_lite.operators import dialect as lite
from tosa_lite.operators.pools.adaptive_pools import AdaptivePool
from tosa_lite.operators.pools.window_pool import WindowPool
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule
from tosa_lite.targets.qnn import pools, scatter
from tosa_lite.targets.qnn.node import TRANSLATORS, Node, Values, translates
from tosa_lite.targets.qnn.pools import Pooling
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, element_of, shape_of
from tosa_lite.targets.qnn.rois import roi_pool

Options = LoweringOptions | None  # None asks for QNN's own op, and anything else for primitives


def _pooled(g: QnnBuilder, pooling: Pooling, options: Options) -> list[SSAValue]:
    if options is None:
        return pooling.native(g)
    return pooling.decomposed(g, Budget(options.max_bytes))


@translates("MaxPool", "selects")
@translates("AveragePool", "computes")
def _onnx_pool(g: QnnBuilder, node: Node, options: Options = None) -> Values:
    op, (images, channels, *sizes) = node.op, node.shape
    assert isinstance(op, onnx.Pool)
    x = g.move_axis(g.with_scale(node[0]), 1, -1)
    pooling = Pooling(x, op.window(sizes), op.ceil_mode, None)
    if isinstance(op, onnx.AveragePool):
        pooling = pooling._replace(include_pad=op.count_include_pad, element=node.element)
        return g.move_axis(_pooled(g, pooling, options)[0], -1, 1)
    assert isinstance(op, onnx.MaxPool)
    if len(op.results) > 1 and op.results[1].first_use is not None:
        if prod(node.shape) > I32.highest:
            raise Decline("its indices do not fit i32")
        pooling = pooling._replace(index_order="F" if op.column_major else "C")
    maxima, *pixels = (g.move_axis(y, -1, 1) for y in _pooled(g, pooling, options))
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


def _scattered(g: QnnBuilder, s: scatter.Scatter, options: Options) -> SSAValue:
    s = s._replace(indices=g.wrapped(s.indices, shape_of(s.data)[s.axis]))
    if s.reduction != "MIN":
        selects = s.reduction in ("NONE", "MAX")
        return (s.converted(g, s.element) if selects else s).native(g)
    if options is None:
        raise Decline("QNN's ScatterElements has no reduction MIN")
    data, updates = (g.with_scale(g.convert(v, s.element)) for v in (s.data, s.updates))
    narrow = I32 if element_of(data).bits == 64 and s.element.is_integer else element_of(data)
    s_narrow = s.of(g.cast(data, narrow), g.cast(updates, narrow))
    return g.cast(scatter.decomposed(g, s_narrow, Budget(options.max_bytes)), s.element)


@translates("ScatterElements Scatter", "computes")
def _onnx_scatter(g: QnnBuilder, node: Node, options: Options = None) -> Values:
    op = node.op
    assert isinstance(op, onnx.ScatterElements)
    parameters = op.axis(len(node.shape)), op.reduction.upper(), node.element or element_of(node[0])
    return _scattered(g, scatter.Scatter(node[0], node[1], node[2], *parameters), options)


@translates("MaxRoiPool", "selects", data=(0,))
def _onnx_roi_pool(g: QnnBuilder, node: Node, options: Options = None) -> Values:
    op, x = node.op, g.move_axis(node[0], 1, -1)
    assert isinstance(op, onnx.MaxRoiPool)
    if options is None:
        raise Decline("QNN has no MaxRoiPool")
    fields = {"pooled_shape": op.pooled_shape, "spatial_scale": op.spatial_scale}
    pooled = roi_pool(
        g, x, node[1], options, bin_edges="FLOAT32", zero_point=stored_zero(element_of(x)), **fields
    )
    return g.move_axis(pooled, -1, 1)


def _lite_lowered(op: lite.LiteOp, g: QnnBuilder, options: Options) -> Rewrite:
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
        y, *others = _pooled(g, pooling, options)
    elif options is None:
        return Decline("QNN has no such pool")
    elif isinstance(op, AdaptivePool):
        y = pools.adaptive(g, op, x, Budget(options.max_bytes))
    else:
        fields = {name: getattr(op, name) for name in op.FIELDS}
        y = roi_pool(g, x, op.operands[1], options, **fields)
    return [g.cast(y, op.result_type.element), *others, None][: len(op.results)]


@rule
def lite_to_qnn(op: lite.LiteOp, b: Builder) -> Rewrite:
    """A plain max_pool, avg_pool or scatter_elements = QNN's op of that kind"""
    return _lite_lowered(op, QnnBuilder(b), None)


def decompose(op: Operation, g: QnnBuilder, options: LoweringOptions) -> Rewrite:
    """The primitives for a pool or a scatter of any dialect."""
    if isinstance(op, lite.LiteOp):
        return _lite_lowered(op, g, options)
    if isinstance(op, onnx.VerifiedNode):
        translator = TRANSLATORS[op.op_type]
        function = partial(translator.function, options=options)  # type: ignore[call-arg]
        return translator._replace(function=function).apply(op, g)
    if isinstance(op, qnn.Pool):
        include_pad, element = getattr(op, "count_pad_for_edges", None), op.result_type.element
        pooling = Pooling(op.input, op.window, op.rounding_mode == "CEIL", include_pad, element)
        return g.convert(_pooled(g, pooling, options)[0], element)
    assert isinstance(op, qnn.ScatterElements)
    return scatter.decomposed(g, scatter.Scatter.of_op(op), Budget(options.max_bytes))
