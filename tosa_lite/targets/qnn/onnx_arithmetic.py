"""Translators for ONNX's arithmetic, reductions, normalizations and matrix products."""

from __future__ import annotations

from functools import partial, reduce
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx, qnn
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import U8
from tosa_lite.rewriting import Decline
from tosa_lite.targets.qnn.node import Node, Values, is_constant, translates
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, element_of, quantized, shape_of

_ONE_TO_ONE: dict[str, type[qnn.QnnOp]] = {
    "Abs": qnn.Abs,
    "Add": qnn.Add,
    "And": qnn.And,
    "Ceil": qnn.Ceil,
    "Cos": qnn.Cos,
    "Div": qnn.Divide,
    "Exp": qnn.Exp,
    "Floor": qnn.Floor,
    "Log": qnn.Log,
    "Mul": qnn.Multiply,
    "Neg": qnn.Neg,
    "Not": qnn.Not,
    "Or": qnn.Or,
    "PRelu": qnn.Prelu,
    "Relu": qnn.Relu,
    "Round": qnn.Round,
    "Sigmoid": qnn.Sigmoid,
    "Sin": qnn.Sin,
    "Sqrt": qnn.SquareRoot,
    "Sub": qnn.Subtract,
    "Tanh": qnn.Tanh,
    "Xor": qnn.Xor,
}
_SELECTING: dict[str, type[qnn.QnnOp]] = {
    "Equal": qnn.Equal,
    "Greater": qnn.Greater,
    "GreaterOrEqual": qnn.GreaterEqual,
    "Less": qnn.Less,
    "LessOrEqual": qnn.LessEqual,
    "Where": qnn.Select,
}


@translates(" ".join(_ONE_TO_ONE), "computes")
@translates(" ".join(_SELECTING), "selects")
def _one_to_one(g: QnnBuilder, node: Node) -> Values:
    cls = (_ONE_TO_ONE | _SELECTING)[node.op.op_type]
    if cls is qnn.Relu and element_of(node[0]).is_integer and not node.is_quantized:
        return g.op(qnn.Maximum, node[0], 0)
    return g.op(cls, *node.given, element=node.element)


@translates("Sum", "computes")
@translates("Max Min", "selects")
def _of_many(g: QnnBuilder, node: Node) -> Values:
    cls = {"Sum": qnn.Add, "Max": qnn.Maximum, "Min": qnn.Minimum}[node.op.op_type]
    *operands, last = node.op.operands if cls is qnn.Add and len(node.given) > 2 else node.given
    if not operands:
        return last
    rest = reduce(lambda a, b: g.op(cls, a, b, element=node.element), operands)
    return g.op(cls, rest, last, element=node.element)


@translates("Pow", "computes")
def _power(g: QnnBuilder, node: Node) -> Values:
    x, exponent = node[0], node[1]
    if element_of(exponent).quantization is None:
        x = node.op.operands[0]
        exponent = g.cast(exponent, element_of(x))
    return g.op(qnn.Power, x, exponent, element=node.element)


@translates("Mod", "floats")
def _modulo(g: QnnBuilder, node: Node) -> Values:
    a, b = node[0], node[1]
    if not element_of(a).is_integer:
        raise Decline("QNN's remainder of floats is not in the qnn dialect")
    rest = g.op(qnn.Subtract, a, g.op(qnn.Multiply, g.op(qnn.Divide, a, b), b))
    if node.attrs.get("fmod"):
        return rest
    against = g.op(qnn.Select, g.op(qnn.Less, b, 0), g.op(qnn.Subtract, 0, rest), rest)
    return g.op(qnn.Select, g.op(qnn.Less, against, 0), g.op(qnn.Add, rest, b), rest)


@translates("Reciprocal", "floats")
def _reciprocal(g: QnnBuilder, node: Node) -> Values:
    return g.op(qnn.Divide, 1, node[0])


@translates("Gelu", "computes")
def _gelu(g: QnnBuilder, node: Node) -> Values:
    if node.attrs.get("approximate", "none") != "none":
        raise Decline("QNN's Gelu is not the approximation by tanh")
    return g.op(qnn.Gelu, node[0], element=node.element)


@translates("HardSigmoid HardSwish Softplus", "computes")
def _neuron(g: QnnBuilder, node: Node) -> Values:
    slope = {"alpha": node.attrs.get("alpha", 0.2), "beta": node.attrs.get("beta", 0.5)}
    fields = {
        "HardSigmoid": {"operation": "HARD_SIGMOID", **slope},
        "HardSwish": {"operation": "HARD_SWISH"},
        "Softplus": {"operation": "SOFTPLUS"},
    }
    return g.op(qnn.Neuron, node[0], element=node.element, **fields[node.op.op_type])


@translates("LeakyRelu", "computes")
def _leaky_relu(g: QnnBuilder, node: Node) -> Values:
    alpha, element = node.attrs.get("alpha", 0.01), element_of(node[0])
    if node.is_quantized:
        storage = element.storage
        zero = (int(storage.lowest + storage.highest) + 1) // 2
        element = quantized(storage, abs(alpha) / 64 or 1, zero)
    return g.op(qnn.Prelu, node[0], g.real(np.array([alpha]), element), element=node.element)


def clamped(g: QnnBuilder, x: SSAValue, low: float, high: float) -> SSAValue:
    element = element_of(x)
    if element.is_float or element.quantization:
        if (low, high) == (0, float("inf")):
            return g.op(qnn.Relu, x)
        return g.op(qnn.ReluMinMax, x, min_value=min(low, high), max_value=high)
    x = x if low <= element.lowest else g.op(qnn.Maximum, x, low)
    return x if high >= element.highest else g.op(qnn.Minimum, x, high)


@translates("Clip", "computes", data=(0,))
def _clip(g: QnnBuilder, node: Node) -> Values:
    bounds = zip(map(node.optional, (1, 2)), (qnn.Maximum, qnn.Minimum))
    given = [(cls, bound) for bound, cls in bounds if bound is not None]
    if any(not is_constant(bound) for _, bound in given):
        return reduce(lambda x, step: g.op(step[0], x, step[1]), given, node.op.operands[0])
    low, high = node.number("min", 1, -np.inf), node.number("max", 2, np.inf)
    if not node.is_quantized:
        return clamped(g, node[0], low, high)
    bounded = {"min_value": min(low, high), "max_value": high}
    return g.op(qnn.ReluMinMax, node[0], element=node.element, **bounded)


@translates("Cast", "floats")
def _cast(g: QnnBuilder, node: Node) -> Values:
    return g.cast(node[0], onnx.ELEMENTS[node.attrs["to"]])


@translates("Softmax LogSoftmax", "computes")
def _softmax(g: QnnBuilder, node: Node) -> Values:
    cls = qnn.Softmax if node.op.op_type == "Softmax" else qnn.LogSoftmax
    if node.op.opset >= 13:
        return g.op(cls, node[0], axis=node.axis(-1), element=node.element)
    axis = node.axis(1)  # until then, all axes from this one on
    rows = g.reshape(node[0], (*node.shape[:axis], -1))
    return g.reshape(g.op(cls, rows, axis=axis, element=node.element), node.shape)


@translates("ReduceSum ReduceMean", "computes")
@translates("ReduceMax ReduceMin", "selects")
@translates("ReduceProd", "floats")
def _reduce(g: QnnBuilder, node: Node) -> Values:
    axes, keep = node.parameter("axes", 1), bool(node.attrs.get("keepdims", 1))
    if not node.shape or (not axes and node.attrs.get("noop_with_empty_axes")):
        return node[0]
    axes = tuple(sorted(node.wrapped(axes or range(len(node.shape)))))
    if node.op.op_type == "ReduceProd":
        product = reduce(partial(g.halved, qnn.Multiply), axes, node[0])
        return g.reshape(
            product, [n for a, n in enumerate(shape_of(product)) if keep or a not in axes]
        )
    cls = getattr(qnn, node.op.op_type)
    return g.op(
        cls, node[0], axes=axes, keep_dims=keep, element=None if cls.SELECTS else node.element
    )


@translates("ArgMax ArgMin", "selects")
def _search(g: QnnBuilder, node: Node) -> Values:
    cls = qnn.Argmax if node.op.op_type == "ArgMax" else qnn.Argmin
    axis, keep = node.axis(), bool(node.attrs.get("keepdims", 1))
    if not node.attrs.get("select_last_index"):
        return g.op(cls, node[0], axis=axis, keep_dims=keep)
    backwards = g.slice_axis(node[0], axis, range(node.shape[axis])[::-1])
    return g.op(qnn.Subtract, node.shape[axis] - 1, g.op(cls, backwards, axis=axis, keep_dims=keep))


@translates("TopK", "selects")
def _top_k(g: QnnBuilder, node: Node) -> Values:
    axis, k, largest = node.axis(-1), node.number("k", 1), bool(node.attrs.get("largest", 1))
    found = g.build(qnn.TopK, g.move_axis(node[0], axis, -1), k=k, largest=largest)
    return [g.move_axis(value, -1, axis) for value in found]


@translates("BatchNormalization", "computes", data=(0,))
def _batch_normalization(g: QnnBuilder, node: Node) -> Values:
    if node.attrs.get("training_mode") or node.is_quantized:
        raise Decline("its statistics are folded only for inference in float")
    scale, bias, mean, variance = (np.asarray(node.array(n), np.float64) for n in range(1, 5))
    weight = scale / np.sqrt(variance + node.attrs.get("epsilon", 1e-5))
    folded = [g.real(values, element_of(node[0])) for values in (weight, bias - mean * weight)]
    return g.move_axis(g.op(qnn.Batchnorm, g.move_axis(node[0], 1, -1), *folded), -1, 1)


@translates("GroupNormalization", "floats")
def _group_normalization(g: QnnBuilder, node: Node) -> Values:
    x, fields = g.move_axis(node[0], 1, -1), {"epsilon": node.attrs.get("epsilon", 1e-5)}
    normalized = g.op(qnn.GroupNorm, x, node[1], node[2], group=node.attrs["num_groups"], **fields)
    return g.move_axis(normalized, -1, 1)


@translates("LayerNormalization RMSNormalization", "computes")
def _layer_normalization(g: QnnBuilder, node: Node) -> Values:
    x, *parameters = node.given
    axes, cls = tuple(range(node.axis(-1), len(node.shape))), qnn.LayerNorm
    shape, epsilon = node.shape[axes[0] :], node.attrs.get("epsilon", 1e-5)
    if node.op.op_type == "RMSNormalization":
        cls = qnn.RmsNorm  # type: ignore[assignment]
    elif len(parameters) == 1:
        element = quantized(U8, 1, 0) if node.is_quantized else element_of(x)
        parameters.append(g.real(np.zeros(shape), element))
    parameters = [
        g.reshape(p, shape) if prod(shape_of(p)) == prod(shape) else g.tile_to(p, shape)
        for p in parameters
    ]
    return g.op(cls, x, *parameters, axes=axes, epsilon=epsilon, element=node.element)


@translates("Gemm", "computes")
def _gemm(g: QnnBuilder, node: Node) -> Values:
    alpha, beta, bias = node.attrs.get("alpha", 1.0), node.attrs.get("beta", 1.0), node.optional(2)
    is_by_column = bias is None or prod(shape_of(bias)[:-1]) == 1
    is_plain = alpha == beta == 1 and is_by_column
    a, weight, *rest = node.given if is_plain else [v for v in node.op.inputs if v is not None]
    a = g.transpose(a, (1, 0)) if node.attrs.get("transA") else a
    weight = weight if node.attrs.get("transB") else g.transpose(weight, (1, 0))
    if is_plain:
        biases = [g.tile_to(g.reshape(c, (-1,)), shape_of(weight)[:1]) for c in rest]
        return g.op(qnn.FullyConnected, a, weight, *biases, element=node.element)
    terms = zip([g.op(qnn.FullyConnected, a, weight), *rest], (alpha, beta))
    scaled = [term if factor == 1 else g.op(qnn.Multiply, term, factor) for term, factor in terms]
    return g.op(qnn.Add, *scaled) if rest else scaled[0]


@translates("MatMul", "computes")
def _matmul(g: QnnBuilder, node: Node) -> Values:
    a, b = node[0], node[1]
    a_is_vector, b_is_vector = len(shape_of(a)) == 1, len(shape_of(b)) == 1
    a, b = g.aligned(a, 2), g.reshape(b, (-1, 1)) if b_is_vector else b
    if len(shape_of(b)) == 2 and is_constant(b):
        keep, weight = len(shape_of(a)) > 2, g.transpose(b, (1, 0))
        product = g.op(qnn.FullyConnected, a, weight, keep_dims=keep, element=node.element)
    else:
        product = g.op(qnn.MatMul, a, b, element=node.element)
    *batch, rows, columns = shape_of(product)
    return g.reshape(product, batch + [rows] * (not a_is_vector) + [columns] * (not b_is_vector))
