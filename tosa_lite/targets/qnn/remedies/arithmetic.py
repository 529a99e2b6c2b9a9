"""Remedies for arithmetic, reductions and normalizations."""

from __future__ import annotations

from functools import reduce

from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn, tosa
from tosa_lite.ir.approximations import ErrorBound, state_error
from tosa_lite.ir.op import constant_of, splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.elementary import ERF_FOR_F16, ERF_LIMIT
from tosa_lite.lowering.operands import dims
from tosa_lite.numerics import np
from tosa_lite.numerics.shapes import with_size
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.qnn.elements import real_type
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule

# log(1 + t) = t (t + offset) / (slope t + offset), for t up to 1
_LOG1P_OFFSET, _LOG1P_SLOPE, _LOG1P_ERROR = 8.625, 5.2578125, 3e-4


@qnn_rule
def subtract_from_zero(op: qnn.Neg, g: QnnBuilder) -> Rewrite:
    return g.op(qnn.Subtract, 0, op.input)


@qnn_rule
def skip_unit_axes(op: qnn.Reduce, g: QnnBuilder) -> Rewrite:
    axes = tuple(axis for axis in op.axes if dims(op.input)[axis] > 1) or op.axes[:1]
    fields = {"axes": axes, "keep_dims": True, "element": op.result_type.element}
    return g.as_result(op, g.op(type(op), op.input, **fields))


@qnn_rule
def sum_by_halves(op: qnn.ReduceSum, g: QnnBuilder) -> Rewrite:
    sums = reduce(lambda x, axis: g.halved(qnn.Add, x, axis), op.axes, op.input)
    return g.reshape(sums, op.result_type.dims)


@qnn_rule
def search_by_comparing(op: qnn.Search, g: QnnBuilder) -> Rewrite:
    x, axis, shape = op.input, op.axis, dims(op.input)
    best = g.reduce(qnn.ReduceMax if isinstance(op, qnn.Argmax) else qnn.ReduceMin, x, axis)
    places = g.indices(np.arange(shape[axis]).reshape(with_size((1,) * len(shape), axis, -1)))
    found = g.op(qnn.Select, g.op(qnn.Equal, x, best), places, shape[axis])
    return g.reshape(g.reduce(qnn.ReduceMin, found, axis), op.result_type.dims)


@qnn_rule
def erf_by_tanh(op: tosa.Erf, g: QnnBuilder) -> Rewrite:
    state_error(op, ErrorBound(absolute=ERF_FOR_F16.error))
    x = g.op(qnn.ReluMinMax, op.operands[0], min_value=-ERF_LIMIT, max_value=ERF_LIMIT)
    square, series = g.op(qnn.Multiply, x, x), g.like(ERF_FOR_F16.odd_powers[-1], x)
    for coefficient in ERF_FOR_F16.odd_powers[-2::-1]:
        series = g.op(qnn.Add, g.op(qnn.Multiply, square, series), coefficient)
    return g.op(qnn.Tanh, g.op(qnn.Multiply, x, series))


@qnn_rule
def softplus_by_exp(op: qnn.Neuron, g: QnnBuilder) -> Rewrite:
    """softplus(x) = max(x, 0) + log(1 + exp(-|x|))."""
    state_error(op, ErrorBound(absolute=_LOG1P_ERROR / op.beta))
    x = g.convert(op.input, real_type(op.result_type.element))
    decay = g.op(qnn.Exp, g.op(qnn.Multiply, g.op(qnn.Abs, x), -op.beta))
    above = g.op(qnn.Multiply, decay, g.op(qnn.Add, decay, _LOG1P_OFFSET))
    below = g.op(qnn.Add, g.op(qnn.Multiply, decay, _LOG1P_SLOPE), _LOG1P_OFFSET)
    excess = g.op(qnn.Divide, above, below)
    if op.beta != 1:
        excess = g.op(qnn.Multiply, excess, 1 / op.beta)
    total = g.op(qnn.Add, g.op(qnn.Relu, x), excess)
    # Without the copy, a Mish around it is still off by 0.008.
    return g.convert(g.copy(total), op.result_type.element)


@qnn_rule
def normalize_rows(op: qnn.OfLastAxes, g: QnnBuilder) -> Rewrite:
    rows = g.reshape(op.input, (-1, type_of(op.weight).size))
    parameters = [g.reshape(value, (-1,)) for value in op.operands[1:]]
    fields = {"axes": (1,), "epsilon": op.epsilon, "element": op.result_type.element}
    return g.as_result(op, g.op(type(op), rows, *parameters, **fields))


@qnn_rule
def power_by_products(op: qnn.Power, g: QnnBuilder) -> Rewrite:
    def raised(x: SSAValue, exponent: int) -> SSAValue:
        if exponent == 1:
            return x
        root = raised(x, exponent // 2)
        square = g.op(qnn.Multiply, root, root)
        return g.op(qnn.Multiply, square, x) if exponent % 2 else square

    return g.tile_to(raised(op.input0, int(splat_of(op.input1))), op.result_type.dims)


@qnn_rule
def rescale_by_maximum(op: qnn.Add, g: QnnBuilder) -> Rewrite:
    x = op.input0 if constant_of(op.input0) is None else op.input1
    rescaled = g.op(qnn.Maximum, x, x, element=op.result_type.element)
    return g.tile_to(rescaled, op.result_type.dims)


@qnn_rule
def copy_first(op: qnn.Reshaping, g: QnnBuilder) -> Rewrite:
    return g.reshape(
        g.copy(g.reshape(op.input, (-1, op.result_type.dims[-1]))), op.result_type.dims
    )


@qnn_rule
def flatten_first(op: qnn.Reshaping, g: QnnBuilder) -> Rewrite:
    """Without the copy, the two reshapes would become one again."""
    return g.reshape(g.copy(g.reshape(op.input, (-1,))), op.result_type.dims)


@qnn_rule
def copy_afterwards(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    return g.copy(*g.clone(op, op.operands))


@qnn_rule
def hard_sigmoid_by_clamp(op: qnn.Neuron, g: QnnBuilder) -> Rewrite:
    line = g.op(qnn.Add, g.op(qnn.Multiply, op.input, op.alpha), op.beta)
    return g.op(qnn.ReluMinMax, line, min_value=0.0, max_value=1.0)
