"""The ONNX pattern of each `qnn` op."""

from __future__ import annotations

from functools import singledispatch
from itertools import pairwise
from math import prod
from typing import Any

from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx, qnn
from tosa_lite.dialects.qnn.base import inverse, rows_of
from tosa_lite.formats.qnn_to_onnx.tensors import Tensors, natural
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.lowering.spelling import takes_axes_as_input
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I32, I64, Element
from tosa_lite.numerics.shapes import with_size

_RENAMED = {
    "Divide": "Div",
    "GreaterEqual": "GreaterOrEqual",
    "LessEqual": "LessOrEqual",
    "Maximum": "Max",
    "Minimum": "Min",
    "Multiply": "Mul",
    "Power": "Pow",
    "Prelu": "PRelu",
    "Select": "Where",
    "SquareRoot": "Sqrt",
    "Subtract": "Sub",
}
OLDEST_OPSET = 13  # at which the patterns are written
_SINCE_OPSET = {
    "HardSwish": 14,
    "GreaterOrEqual": 16,  # until then these two have no shape inference, which the provider needs
    "LessOrEqual": 16,
    "LayerNormalization": 17,
    "Gelu": 20,
    "RMSNormalization": 23,
}
_BEFORE_THE_FIRST = -(1 << 63)
_IMAGE_RANK = 4


def _node(t: Tensors, op_type: str, *inputs: str, **attrs: Any) -> str:
    t.graph.require_opset(_SINCE_OPSET.get(op_type, OLDEST_OPSET))
    return t.graph.node(op_type, *inputs, **attrs)


def _in_operand_layout(op: qnn.QnnOp, t: Tensors) -> tuple[Shape, dict[str, Any], list[str]]:
    """The layout of the op's first operand if it suits, and its fields and operands in that."""
    result, varying = op.results[0], [v for v in op.operands if not constant_of(v)]
    layout = t.layout(varying[0]) if varying else ()
    rank = type_of(result).rank
    changes = op.fields_before(inverse(layout)) if len(layout) == rank else None
    if changes is None or layout == natural(result) or any(type_of(v).rank < rank for v in varying):
        return natural(result), op.fields, [t.real(value) for value in op.operands]
    return layout, op.fields | changes, [t.aligned(value, layout) for value in op.operands]


def _reshaped(t: Tensors, name: str, shape: Shape) -> tuple[str, str, str]:
    return "Reshape", name, t.graph.ints(shape)


def _define_reshaped(t: Tensors, value: SSAValue, shape: Shape, *node: str, **attrs: Any) -> None:
    """`node` makes the value's elements, in this shape."""
    tensor = type_of(value)
    if shape != tensor.dims:
        node, attrs = _reshaped(t, t.step(tensor.element, *node, **attrs), tensor.dims), {}
    t.define(value, t.graph.node(*node, **attrs))


@singledispatch
def pattern(op: qnn.QnnOp, t: Tensors) -> None:
    """Writes the op's nodes, and defines its results."""
    raise Invalid("has no ONNX form")


@pattern.register
def _elementwise(op: qnn.Elementwise, t: Tensors) -> None:
    (layout, _, operands), name = _in_operand_layout(op, t), type(op).__name__
    if isinstance(op, qnn.Requantizing):
        made = operands[0]
    elif isinstance(op, qnn.Rsqrt):
        made = _node(t, "Div", t.numbers(1, op.input), _node(t, "Sqrt", *operands))
    elif isinstance(op, qnn.ReluMinMax):
        bounds = (t.numbers(bound, op.input) for bound in (op.min_value, op.max_value))
        made = _node(t, "Clip", *operands, *bounds)
    elif isinstance(op, qnn.Neuron):
        made = _neuron(op, t, *operands)
    else:
        made = _node(t, _RENAMED.get(name, name), *operands)
    t.define(op.results[0], made, layout)


def _neuron(op: qnn.Neuron, t: Tensors, x: str) -> str:
    if op.operation == "HARD_SIGMOID":
        return _node(t, "HardSigmoid", x, alpha=op.alpha, beta=op.beta)
    if op.operation == "HARD_SWISH" or op.beta == 1:
        return _node(t, "Softplus" if op.operation == "SOFTPLUS" else "HardSwish", x)
    soft = _node(t, "Softplus", _node(t, "Mul", x, t.numbers(op.beta, op.input)))
    return _node(t, "Mul", soft, t.numbers(1 / op.beta, op.input))


def _has_i64_outputs(op: qnn.QnnOp) -> bool:
    """Only there does the provider fail on a Transpose of i64."""
    ending = None if op.parent is None else op.parent.last_op
    return ending is None or any(type_of(value).element is I64 for value in ending.operands)


@pattern.register
def _cast(op: qnn.Cast, t: Tensors) -> None:
    source, target = type_of(op.input).element, op.result_type.element
    if op.keeps_storage:
        t.define_stored(op.output, t.stored(op.input))
    elif (source, target) == (I32, I64):
        t.define_stored(op.output, t.wide(op.input, fenced=_has_i64_outputs(op)))
    else:
        layout, _, (x,) = _in_operand_layout(op, t)
        t.define(op.output, _node(t, "Cast", x, to=onnx.element_code(target)), layout)


def _scaled(op: qnn.Exponentials, t: Tensors, x: str) -> str:
    """The provider folds a Mul into beta, but fails to unless the axis is the last."""
    if op.beta and op.axis < op.result_type.rank - 1:
        return _node(t, "Div", x, t.numbers(1 / op.beta, op.input))
    return _node(t, "Mul", x, t.numbers(op.beta, op.input))


@pattern.register
def _softmax(op: qnn.Exponentials, t: Tensors) -> None:
    x = t.real(op.input)
    x = x if op.beta == 1 else _scaled(op, t, x)
    t.define(op.output, _node(t, op.qnn_name, x, axis=op.axis))


@pattern.register
def _reshape(op: qnn.Reshaping, t: Tensors) -> None:
    layout = t.layout(op.input)
    x = t.real(op.input, layout if qnn.keeps_order(type_of(op.input).dims, layout) else None)
    result = op.result_type
    if result.element.quantization and result.rank > 4 >= type_of(op.input).rank > 1:
        # ONNX Runtime would move an image op's Transpose to rank 5, but cannot pass a flat tensor.
        x = t.step(result.element, *_reshaped(t, x, (-1,)))
    t.define(op.output, _node(t, *_reshaped(t, x, result.dims)))


@pattern.register
def _transpose(op: qnn.Transpose, t: Tensors) -> None:
    if type_of(op.input).element == op.result_type.element:
        t.define_transposed(op.output, op.input, op.perm)
    else:
        t.define(op.output, t.real(op.input, op.perm))


@pattern.register
def _concat(op: qnn.Concat, t: Tensors) -> None:
    layout, fields, parts = _in_operand_layout(op, t)
    t.define(op.output, _node(t, "Concat", *parts, axis=fields["axis"]), layout)


@pattern.register
def _pack(op: qnn.Pack, t: Tensors) -> None:
    shape = with_size(op.result_type.dims, op.axis, 1)
    parts = [t.step(type_of(v).element, *_reshaped(t, t.real(v), shape)) for v in op.inputs]
    t.define(op.output, _node(t, "Concat", *parts, axis=op.axis))


@pattern.register
def _split(op: qnn.Split, t: Tensors) -> None:
    layout, fields, (x,) = _in_operand_layout(op, t)
    cuts = pairwise((0, *op.split_index, type_of(op.input).dims[op.axis]))
    sizes = t.graph.ints([end - start for start, end in cuts])
    pieces = t.graph.nodes("Split", x, sizes, outputs=len(op.results), axis=fields["axis"])
    for result, piece in zip(op.results, pieces):
        t.define(result, piece, layout)


@pattern.register
def _slice(op: qnn.StridedSlice, t: Tensors) -> None:
    layout, _, (x,) = _in_operand_layout(op, t)
    is_masked = op.fields_before(natural(op.input)) is None
    taken = op.taken() if is_masked else [op.taken()[axis] for axis in layout]
    ends = [_BEFORE_THE_FIRST if r.stop < 0 else r.stop for r in taken]
    lists = [r.start for r in taken], ends, range(len(taken)), [r.step for r in taken]
    node = "Slice", x, *map(t.graph.ints, lists)
    if is_masked:
        _define_reshaped(t, op.output, tuple(map(len, taken)), *node)
    else:
        t.define(op.output, _node(t, *node), layout)


def _begins_then_ends(pad_amount: Shape) -> list[int]:
    return [*pad_amount[::2], *pad_amount[1::2]]


@pattern.register
def _pad(op: qnn.Pad, t: Tensors) -> None:
    layout, fields, (x,) = _in_operand_layout(op, t)
    if op.scheme == "MIRROR_SYMMETRIC":
        for axis, (before, after) in enumerate(rows_of(fields["pad_amount"], 2)):
            x = _mirrored(t, x, type_of(op.input).element, axis, before, after)
        t.define(op.output, x, layout)
    else:
        fill = [t.numbers(op.pad_constant_value, op.input)] if op.pad_constant_value else []
        pads = t.graph.ints(_begins_then_ends(fields["pad_amount"]))
        t.define(op.output, _node(t, "Pad", x, pads, *fill, mode=op.numpy_mode), layout)


def _mirrored(t: Tensors, x: str, element: Element, axis: int, before: int, after: int) -> str:
    """Pads one axis with its mirror image, edges included. ONNX's Pad has no such mode."""

    def backwards(start: int, end: int) -> str:
        return t.step(element, "Slice", x, *(t.graph.ints([n]) for n in (start, end, axis, -1)))

    first = [backwards(before - 1, _BEFORE_THE_FIRST)] if before else []
    last = [backwards(-1, -after - 1)] if after else []
    return t.step(element, "Concat", *first, x, *last, axis=axis) if before or after else x


@pattern.register
def _tile(op: qnn.Tile, t: Tensors) -> None:
    layout, fields, (x,) = _in_operand_layout(op, t)
    t.define(op.output, _node(t, "Tile", x, t.graph.ints(fields["multiples"])), layout)


@pattern.register
def _indexed(op: qnn.Indexed, t: Tensors) -> None:
    attrs, (x, *updates) = op.fields, map(t.real, op.data(op.operands))
    reduction = attrs.pop("reduction", "NONE").lower()
    if reduction != "none":
        t.graph.require_opset(18 if reduction == "max" else 16)
        attrs["reduction"] = reduction
    indices = t.wide(op.indices) if isinstance(op, qnn.ByCoordinates) else t.stored(op.indices)
    t.define(op.output, _node(t, op.qnn_name.replace("Nd", "ND"), x, indices, *updates, **attrs))


@pattern.register
def _reduce(op: qnn.Reduce, t: Tensors) -> None:
    (layout, fields, (x,)), keep = _in_operand_layout(op, t), int(op.keep_dims)
    if takes_axes_as_input(op.qnn_name, t.graph.opset):
        made = _node(t, op.qnn_name, x, t.graph.ints(fields["axes"]), keepdims=keep)
    else:
        made = _node(t, op.qnn_name, x, axes=list(fields["axes"]), keepdims=keep)
    t.define(op.output, made, layout)


@pattern.register
def _search(op: qnn.Search, t: Tensors) -> None:
    op_type = "ArgMax" if isinstance(op, qnn.Argmax) else "ArgMin"
    found = _node(t, op_type, t.real(op.input), axis=op.axis, keepdims=int(op.keep_dims))
    t.define_indices(op.output, found)


@pattern.register
def _top_k(op: qnn.TopK, t: Tensors) -> None:
    inputs = t.real(op.input), t.graph.ints([op.k])
    values, indices = t.graph.nodes("TopK", *inputs, outputs=2, largest=int(op.largest))
    t.define(op.values, values)
    t.define_indices(op.indices, indices)


def _channels_first(value: SSAValue) -> Shape:
    first, *spatial, last = natural(value)
    return (first, last, *spatial)


@pattern.register
def _batchnorm(op: qnn.Batchnorm, t: Tensors) -> None:
    layout, channels = _channels_first(op.input), op.result_type.dims[-1]
    statistics = (t.numbers([value] * channels, op.input) for value in (0, 1))
    inputs = t.real(op.input, layout), t.real(op.weight), t.real(op.bias), *statistics
    t.define(op.output, _node(t, "BatchNormalization", *inputs, epsilon=0.0), layout)


@pattern.register
def _group_norm(op: qnn.GroupNorm, t: Tensors) -> None:
    """As PyTorch writes it: the provider fails on GroupNormalization."""
    layout, dims = _channels_first(op.input), op.result_type.dims
    groups = _node(t, *_reshaped(t, t.real(op.input, layout), (dims[0], op.group, 1, -1)))
    unit = (t.numbers([value] * op.group, op.input) for value in (1, 0))
    y = _node(t, "InstanceNormalization", groups, *unit, epsilon=op.epsilon)
    y = _node(t, *_reshaped(t, y, tuple(dims[axis] for axis in layout)))
    for op_type, parameter in (("Mul", op.weight), ("Add", op.bias)):
        column = _node(t, *_reshaped(t, t.real(parameter), (-1, *[1] * (len(dims) - 2))))
        y = _node(t, op_type, y, column)
    t.define(op.output, y, layout)


@pattern.register
def _of_last_axes(op: qnn.OfLastAxes, t: Tensors) -> None:
    op_type = "LayerNormalization" if isinstance(op, qnn.LayerNorm) else "RMSNormalization"
    inputs = map(t.real, op.operands)
    t.define(op.output, _node(t, op_type, *inputs, axis=op.axes[0], epsilon=op.epsilon))


@pattern.register
def _fully_connected(op: qnn.FullyConnected, t: Tensors) -> None:
    x, (outputs, inputs) = type_of(op.input), type_of(op.weight).dims
    rows = t.real(op.input)
    if op.keep_dims and x.rank > 2 and not op.bias:
        t.define(op.output, _node(t, "MatMul", rows, t.real(op.weight, (1, 0))))
        return
    if x.dims[1:] != (inputs,):
        rows = t.step(x.element, *_reshaped(t, rows, (-1, inputs)))
    node = "Gemm", rows, t.real(op.weight), *map(t.real, op.bias)
    _define_reshaped(t, op.output, (prod(x.dims) // inputs, outputs), *node, transB=1)


def _last_two_swapped(value: SSAValue) -> Shape:
    axes = natural(value)
    return (*axes[:-2], *reversed(axes[-2:]))


@pattern.register
def _matmul(op: qnn.MatMul, t: Tensors) -> None:
    operands = [
        t.real(value, _last_two_swapped(value) if transposed else None)
        for value, transposed in zip(op.operands, (op.transpose_in0, op.transpose_in1))
    ]
    t.define(op.output, _node(t, "MatMul", *operands))


def _image_node(op: qnn.OnImage, t: Tensors, op_type: str, *others: str, **attrs: Any) -> None:
    layout = _channels_first(op.input)
    if isinstance(op, qnn.Windowed):
        kernel = [slide.kernel for slide in op.window]
        attrs |= {"kernel_shape": kernel, "strides": list(op.stride)}
        attrs["pads"] = _begins_then_ends(op.pad_amount)
    t.define(op.output, _node(t, op_type, t.real(op.input, layout), *others, **attrs), layout)


@pattern.register
def _convolution(op: qnn.Convolution, t: Tensors) -> None:
    if isinstance(op, qnn.TransposeConv2d):
        op_type, layout = "ConvTranspose", (2, 3, 0, 1)
        attrs = {"output_padding": list(op.output_padding)}
    else:
        op_type, layout = "Conv", (3, 2, 0, 1)
        attrs = {"dilations": [slide.dilation for slide in op.window]}
    others = t.real(op.weight, layout), *map(t.real, op.bias)
    _image_node(op, t, op_type, *others, group=op.groups, **attrs)


@pattern.register
def _pool(op: qnn.Pool, t: Tensors) -> None:
    attrs = {"ceil_mode": 1} if op.rounding_mode == "CEIL" else {}
    if isinstance(op, qnn.PoolMax2d):
        _image_node(op, t, "MaxPool", **attrs)
    elif op.filter_size == op.stride == type_of(op.input).dims[1:3] and not any(op.pad_amount):
        layout = _channels_first(op.input)
        t.define(op.output, _node(t, "GlobalAveragePool", t.real(op.input, layout)), layout)
    else:
        include_pad = int(op.fields["count_pad_for_edges"])
        _image_node(op, t, "AveragePool", count_include_pad=include_pad, **attrs)


@pattern.register
def _resize(op: qnn.Resize, t: Tensors) -> None:
    mapping = "half_pixel" if op.half_pixel_centers else "asymmetric"
    mapping = "align_corners" if op.align_corners else mapping
    attrs = {"coordinate_transformation_mode": mapping, "mode": "linear"}
    if isinstance(op, qnn.ResizeNearestNeighbor):
        rounding = "floor" if mapping == "asymmetric" else "round_prefer_ceil"
        attrs |= {"mode": "nearest", "nearest_mode": rounding}
    sizes = [op.result_type.dims[axis] for axis in _channels_first(op.input)]
    _image_node(op, t, "Resize", "", "", t.graph.ints(sizes), **attrs)


@pattern.register
def _blocks(op: qnn.Blocking, t: Tensors) -> None:
    rows, columns = op.block_size
    if rows == columns and isinstance(op, qnn.DepthToSpace):
        _image_node(op, t, "DepthToSpace", blocksize=rows, mode=op.mode)
    elif rows == columns and op.mode == "DCR":
        _image_node(op, t, "SpaceToDepth", blocksize=rows)
    else:  # ONNX has no such node, and the HTP no rank 6: each element is a row of a gather
        x = type_of(op.input)
        order = op.compute(np.arange(x.size, dtype=np.int32).reshape(x.dims)).ravel()
        rows_of_one = t.step(x.element, *_reshaped(t, t.real(op.input), (-1,)))
        _define_reshaped(t, op.output, (x.size,), "Gather", rows_of_one, t.graph.const(order))
