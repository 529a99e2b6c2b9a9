"""Rules from TOSA's ops to QNN's. Both are channels last, so most are one to one."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn, tosa
from tosa_lite.dialects.qnn.base import real_values, rows_of
from tosa_lite.ir.op import Op, constant_of, ints_of, splat_of
from tosa_lite.ir.types import Shape
from tosa_lite.lowering.operands import dims, element
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import BOOL, I32
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import slides
from tosa_lite.rewriting import Decline, Rewrite
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule
from tosa_lite.targets.qnn.translation.images import native_resize, window_fields

ELEMENTWISE: dict[type[Op], type[qnn.QnnOp]] = {
    tosa.Abs: qnn.Abs,
    tosa.Add: qnn.Add,
    tosa.Ceil: qnn.Ceil,
    tosa.Cos: qnn.Cos,
    tosa.Equal: qnn.Equal,
    tosa.Exp: qnn.Exp,
    tosa.Floor: qnn.Floor,
    tosa.Greater: qnn.Greater,
    tosa.GreaterEqual: qnn.GreaterEqual,
    tosa.IntDiv: qnn.Divide,
    tosa.Log: qnn.Log,
    tosa.LogicalAnd: qnn.And,
    tosa.LogicalNot: qnn.Not,
    tosa.LogicalOr: qnn.Or,
    tosa.LogicalXor: qnn.Xor,
    tosa.Maximum: qnn.Maximum,
    tosa.Minimum: qnn.Minimum,
    tosa.Mul: qnn.Multiply,
    tosa.Negate: qnn.Neg,
    tosa.Pow: qnn.Power,
    tosa.Rsqrt: qnn.Rsqrt,
    tosa.Select: qnn.Select,
    tosa.Sigmoid: qnn.Sigmoid,
    tosa.Sin: qnn.Sin,
    tosa.Sub: qnn.Subtract,
    tosa.Tanh: qnn.Tanh,
}
_REDUCTIONS: dict[type[tosa.TosaOp], type[qnn.Reduce]] = {
    tosa.ReduceAll: qnn.ReduceMin,
    tosa.ReduceAny: qnn.ReduceMax,
    tosa.ReduceMax: qnn.ReduceMax,
    tosa.ReduceMin: qnn.ReduceMin,
    tosa.ReduceSum: qnn.ReduceSum,
}


def _ints(value: SSAValue) -> Shape:
    values = ints_of(value)
    if values is None:
        raise Decline("QNN needs its shape operands to be constant")
    return values


def _data(
    op: tosa.TosaOp, g: QnnBuilder, count: int = 1, *, selects: bool = True
) -> list[SSAValue]:
    """The first operands, in the result's type. TOSA ignores scales."""
    kind, operands = op.result_type.element, list(op.operands[:count])
    numbers = [element(value) for value in operands if element(value) != BOOL]
    if kind == BOOL and numbers:
        kind = numbers[0]
    if any(own.storage != kind.storage for own in numbers):
        raise Decline("its operands and result differ in type")
    if kind.quantization is not None and not selects:
        raise Decline("it computes on stored integers, where QNN computes on real numbers")
    return [value if element(value) == BOOL else g.cast(value, kind) for value in operands]


def _floats(op: tosa.TosaOp, count: int) -> list[SSAValue]:
    if not op.result_type.element.is_float:
        raise Decline("it computes on stored integers, where QNN computes on real numbers")
    if any(element(value) != op.result_type.element for value in op.operands[:count]):
        raise Decline("its operands and result differ in type")
    return list(op.operands[:count])


@qnn_rule
def elementwise_to_qnn(op: tosa.Elementwise, g: QnnBuilder) -> Rewrite:
    """add(a, b) = ElementWiseAdd(a, b), and likewise for the others"""
    if isinstance(op, tosa.Identity):
        return _data(op, g)
    if isinstance(op, tosa.Reciprocal):
        return g.op(qnn.Divide, 1, op.input1)
    if isinstance(op, tosa.Clamp):
        x, kind = op.input, op.result_type.element
        return g.cast(g.clamp(g.cast(x, kind.storage), op.min_val, op.max_val), kind)
    if isinstance(op, tosa.Cast):
        source, target = element(op.input).storage, op.result_type.element
        if op.input_unsigned:
            return Decline("it reads its input as unsigned")
        x = g.cast(op.input, source)
        x = g.op(qnn.Round, x) if source.is_float and target.is_integer else x
        return g.cast(g.cast(x, target.storage), target)
    cls = ELEMENTWISE.get(type(op))
    if cls is None:
        return Decline(f"the qnn dialect has no op for {op.name}")
    if any(splat_of(value) != 0 for value in op.operands[len(cls.OPERANDS) :]):
        return Decline("its shift or zero points are not 0")
    return g.op(cls, *_data(op, g, len(cls.OPERANDS), selects=cls.SELECTS))


@qnn_rule
def concat_to_qnn(op: tosa.Concat, g: QnnBuilder) -> Rewrite:
    """concat = Concat"""
    return g.concat(_data(op, g, len(op.operands)), op.axis)


@qnn_rule
def move_to_qnn(
    op: tosa.Reshape | tosa.Reverse | tosa.Slice | tosa.Tile | tosa.Transpose, g: QnnBuilder
) -> Rewrite:
    """slice and reverse = StridedSlice; reshape, tile and transpose keep their names"""
    (x,), shape = _data(op, g), dims(op.results[0])
    if isinstance(op, tosa.Reshape):
        return g.reshape(x, shape)
    if isinstance(op, tosa.Reverse):
        return g.slice_axis(x, op.axis, range(shape[op.axis])[::-1])
    if isinstance(op, tosa.Slice):
        return g.slice(x, [range(start, start + n) for start, n in zip(_ints(op.start), shape)])
    return g.tile_to(x, shape) if isinstance(op, tosa.Tile) else g.transpose(x, op.perms)


@qnn_rule
def pad_to_qnn(op: tosa.Pad, g: QnnBuilder) -> Rewrite:
    """pad(x, const p, const v) = Pad(x){CONSTANT, p, v}"""
    fill = constant_of(op.pad_const)
    if fill is None:
        return Decline("QNN needs a constant to pad with")
    pads = rows_of(_ints(op.padding), 2)
    return g.pad(_data(op, g)[0], pads, real_values(fill.array(), op.result_type.element).item())


@qnn_rule
def reduction_to_qnn(op: tosa.Reduce | tosa.ArgExtreme, g: QnnBuilder) -> Rewrite:
    """reduce_sum(x){axis} = ReduceSum(x){[axis], keep_dims}, and argmax(x) = Argmax(x)"""
    kind = op.result_type.element
    if isinstance(op, tosa.ArgExtreme):
        search = qnn.Argmax if isinstance(op, tosa.ArgMax) else qnn.Argmin
        return g.cast(g.op(search, op.input, axis=op.axis), kind)
    if isinstance(op, tosa.ReduceProduct):
        return g.halved(qnn.Multiply, _data(op, g, selects=False)[0], op.axis)
    cls = _REDUCTIONS[type(op)]
    (x,) = _data(op, g, selects=cls.SELECTS)
    return g.cast(g.reduce(cls, g.cast(x, I32) if kind == BOOL else x, op.axis), kind)


@qnn_rule
def indexing_to_qnn(op: tosa.Gather | tosa.Scatter, g: QnnBuilder) -> Rewrite:
    """gather = Gather and scatter = ScatterNd, on the rows of all batches together"""
    indices = op.indices
    (table,) = _data(op, g)
    batches, rows, channels = dims(table)
    if batches > 1:
        indices = g.op(qnn.Add, indices, g.indices(np.arange(batches)[:, None] * rows))
    table = g.reshape(table, (-1, channels))
    if isinstance(op, tosa.Gather):
        return g.reshape(g.take(table, g.reshape(indices, (-1,))), (batches, -1, channels))
    updates = g.reshape(g.cast(op.input, element(table)), (-1, channels))
    written = g.op(qnn.ScatterNd, table, g.reshape(indices, (-1, 1)), updates)
    return g.reshape(written, (batches, rows, channels))


@qnn_rule
def convolution_to_qnn(
    op: tosa.Conv2d | tosa.DepthwiseConv2d | tosa.TransposeConv2d, g: QnnBuilder
) -> Rewrite:
    """conv2d = Conv2d, depthwise_conv2d = DepthWiseConv2d, transpose_conv2d = TransposeConv2d"""
    x, weight, bias = _floats(op, 3)
    bias = g.tile_to(bias, dims(op.results[0])[3:])
    if isinstance(op, tosa.TransposeConv2d):
        cropped = tuple(max(-n, 0) for n in op.out_pad)
        if max(op.out_pad[::2]) > 0:
            return Decline("QNN's TransposeConv2d adds rows and columns only at the end")
        grown = tuple(max(n, 0) for n in op.out_pad[1::2])
        operands = x, g.transpose(weight, (1, 2, 3, 0)), bias
        return g.op(
            qnn.TransposeConv2d,
            *operands,
            stride=op.stride,
            pad_amount=cropped,
            output_padding=grown,
        )
    fields = {"stride": op.stride, "pad_amount": op.pad, "dilation": op.dilation}
    if isinstance(op, tosa.Conv2d):
        return g.op(qnn.Conv2d, x, g.transpose(weight, (1, 2, 3, 0)), bias, **fields)
    weight = g.reshape(weight, (*dims(weight)[:2], 1, -1))
    return g.op(qnn.DepthWiseConv2d, x, weight, bias, **fields)


@qnn_rule
def matmul_to_qnn(op: tosa.MatrixProduct, g: QnnBuilder) -> Rewrite:
    """matmul(a, b) = MatMul(a, b), or FullyConnected(a, b') if b is one constant matrix"""
    left, right = _floats(op, 2)
    is_transposed = isinstance(op, tosa.MatMulT)
    if constant_of(right) is None or dims(right)[0] > 1:
        return g.op(qnn.MatMul, left, right, transpose_in1=is_transposed)
    weight = g.transpose(g.reshape(right, dims(right)[1:]), (0, 1) if is_transposed else (1, 0))
    return g.op(qnn.FullyConnected, left, weight, keep_dims=True)


@qnn_rule
def pool_to_qnn(
    op: tosa.MaxPool2d | tosa.MaxPool2dAdaptive | tosa.AvgPool2d | tosa.AvgPool2dAdaptive,
    g: QnnBuilder,
) -> Rewrite:
    """max_pool2d = PoolMax2d, and avg_pool2d = PoolAvg2d that does not count the padding"""
    stated = op.kernel, op.stride, op.pad
    kernel, stride, pad = (_ints(p) if isinstance(p, SSAValue) else p for p in stated)
    fields = window_fields(slides(kernel, stride, pad)) | {"filter_size": kernel}
    if isinstance(op, tosa.MaxPool2d | tosa.MaxPool2dAdaptive):
        return g.op(qnn.PoolMax2d, *_data(op, g), **fields)
    return g.op(qnn.PoolAvg2d, *_floats(op, 1), **fields)


@qnn_rule
def resize_to_qnn(op: tosa.Resize, g: QnnBuilder) -> Rewrite:
    """resize = ResizeNearestNeighbor or ResizeBilinear, or gathers if neither fits"""
    is_nearest = op.mode == "NEAREST_NEIGHBOR"
    (x,), sources = _data(op, g) if is_nearest else _floats(op, 1), []
    for axis, (numerator, denominator) in enumerate(rows_of(_ints(op.scale), 2)):
        steps = np.arange(dims(op.results[0])[axis + 1]) * denominator + _ints(op.offset)[axis]
        places = (2 * steps + numerator) // (2 * numerator) if is_nearest else steps / numerator
        sources.append(np.clip(places, 0, dims(x)[axis + 1] - 1))
    return native_resize(g, x, sources) or _resized_by_gathers(g, x, sources)


def _resized_by_gathers(g: QnnBuilder, x: SSAValue, sources: Sequence[Array]) -> SSAValue:
    for axis, places in enumerate(sources, start=1):
        low = g.take(x, np.floor(places), axis)
        if not (places % 1).any():
            x = low
            continue
        rise = g.op(qnn.Subtract, g.take(x, np.ceil(places), axis), low)
        weights = g.real((places % 1).reshape(with_size((1, 1, 1, 1), axis, -1)), element(x))
        x = g.op(qnn.Add, low, g.op(qnn.Multiply, rise, weights))
    return x
