"""Reductions, the places of extremes, and matrix products."""

from __future__ import annotations

from functools import reduce
from math import prod

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import Op
from tosa_lite.ir.types import Tensor
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.lowering.decisions import feeds_a_decision
from tosa_lite.lowering.operands import Value, dims, element, need, need_float, rank
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import F16, F32, I32, I64
from tosa_lite.operators.matmul import MatMul, transposed_matrices
from tosa_lite.operators.reduce import Reduce
from tosa_lite.rewriting import Rewrite

_PAIRWISE: dict[type[Op], type[Op]] = {
    tosa.ReduceAll: tosa.LogicalAnd,
    tosa.ReduceAny: tosa.LogicalOr,
    tosa.ReduceMax: tosa.Maximum,
    tosa.ReduceMin: tosa.Minimum,
    tosa.ReduceProduct: tosa.Mul,
    tosa.ReduceSum: tosa.Add,
}


@spelling
def shift_by_bare_maximum(op: tosa.ReduceMax, b: SpellingBuilder, x: Value) -> Rewrite:
    """x - max(x) = x - ReduceMax(x), as softmax begins: a NaN that the node drops stays in x"""
    users = users_of(op.output)
    if not all(isinstance(user, tosa.Sub) and user.input1 is x for user in users):
        return None
    return b.over_axes("ReduceMax", x, [op.axis]) if element(x) in (F16, F32) else None


@spelling
def reduce_by_its_twin(
    op: tosa.ReduceMax | tosa.ReduceMin, b: SpellingBuilder, x: Value
) -> Rewrite:
    """max(x) = -min(-x)"""
    need_float(x)
    twin = tosa.ReduceMin if isinstance(op, tosa.ReduceMax) else tosa.ReduceMax
    return b.negate(b.op(twin, b.negate(x), axis=op.axis, nan_mode=op.nan_mode))


@spelling
def sum_by_mean(op: tosa.ReduceSum, b: SpellingBuilder, x: Value) -> Rewrite:
    """sum(x) = ReduceMean(x) * count"""
    if element(x) is not F32 or feeds_a_decision(op.output):
        return None
    return b.mul(b.over_axes("ReduceMean", x, [op.axis]), dims(x)[op.axis])


@spelling
def sum_by_product(op: tosa.ReduceSum, b: SpellingBuilder, x: Value) -> Rewrite:
    """sum(x) = ones @ x"""
    need_float(x)
    count, inner = dims(x)[op.axis], prod(dims(x)[op.axis + 1 :])
    if inner == 1:
        total = b.op(MatMul, b.reshape(x, (-1, count)), b.splat(1, element(x), (count, 1)))
    else:
        total = b.op(MatMul, b.splat(1, element(x), (1, count)), b.reshape(x, (-1, count, inner)))
    return b.reshape(total, op.result_type.dims)


@spelling
def reduce_by_halves(op: tosa.Reduce, b: SpellingBuilder, x: Value) -> Rewrite:
    """reduce(x) = the first half combined with the second, until one element is left"""
    combine, odd = _PAIRWISE[type(op)], []
    fields = {"nan_mode": op.nan_mode} if isinstance(op, tosa.ReduceMax | tosa.ReduceMin) else {}
    while rank(x) and (count := dims(x)[op.axis]) > 1:
        if count % 2:
            odd.append(b.slice_axis(x, op.axis, count - 1, 1))
        first, second = (b.slice_axis(x, op.axis, start, count // 2) for start in (0, count // 2))
        x = b.binary(combine, first, second, **fields)
    for last in odd:
        x = b.binary(combine, x, last, **fields)
    return x


@spelling
def mean_by_pool(op: Reduce, b: SpellingBuilder, x: Value) -> Rewrite:
    """The mean or maximum of a whole image = a pool of its size"""
    op_type = {"MEAN": "AveragePool", "MAX": "MaxPool"}.get(op.reducer)
    if op_type is None or not 3 <= rank(x) <= 5 or sorted(op.axes) != list(range(2, rank(x))):
        return None
    return b.float_node(op_type, x, kernel_shape=dims(x)[2:])


@spelling
def place_of_extreme(op: tosa.ArgMax | tosa.ArgMin, b: SpellingBuilder, x: Value) -> Rewrite:
    """argmax(x) = the first NaN if there is one, and else ArgMax(x); argmin(x) = argmax(-x)"""
    if element(x) not in (F16, F32) or op.nan_mode == "IGNORE":
        return None
    places = Tensor(op.result_type.dims, I64)
    ordered = x if isinstance(op, tosa.ArgMax) else b.negate(x)
    nans = b.cast(b.logical_not(b.equal(x, x)), F32)
    best, first_nan = (
        b.node("ArgMax", z, result=places, axis=op.axis, keepdims=0) for z in (ordered, nans)
    )
    has_nan = b.reshape(
        b.greater(b.op(Reduce, nans, reducer="MAX", axes=(op.axis,)), 0), places.dims
    )
    return b.cast(b.select(has_nan, first_nan, best), op.result_type.element)


@spelling
def place_by_comparing(op: tosa.ArgMax | tosa.ArgMin, b: SpellingBuilder, x: Value) -> Rewrite:
    """argmax(x) = the least position at which x is its maximum, or is NaN"""
    extreme = tosa.ReduceMax if isinstance(op, tosa.ArgMax) else tosa.ReduceMin
    wins = b.equal(x, b.op(extreme, x, axis=op.axis, nan_mode=op.nan_mode))
    if element(x).is_float and op.nan_mode != "IGNORE":
        wins = b.logical_or(wins, b.logical_not(b.equal(x, x)))
    count = dims(x)[op.axis]
    from_the_end = b.along(b.tensor(count - np.arange(count), I32), op.axis, rank(x))
    furthest = b.reduce(tosa.ReduceMax, b.mul(b.cast(wins, I32), from_the_end), op.axis)
    place = b.select(b.equal(furthest, 0), 0, b.sub(count, furthest))
    return b.cast(b.reshape(place, op.result_type.dims), op.result_type.element)


def _rows_and_matrix(b: SpellingBuilder, x: Value, y: Value) -> tuple[Value, Value]:
    """The operands of a product as two matrices."""
    need(element(x) in (F16, F32) and prod(dims(y)[:-2]) == 1, "its second operand is a batch")
    return b.reshape(x, (-1, dims(x)[-1])), b.reshape(y, dims(y)[-2:])


def _with_bias(op: MatMul, b: SpellingBuilder, product: Value) -> Value:
    return reduce(b.add, op.bias, b.reshape(product, op.result_type.dims))


@spelling
def matmul_by_gemm(op: MatMul, b: SpellingBuilder, x: Value, y: Value, *_: Value) -> Rewrite:
    """x @ y = Gemm(x's rows, y), for one matrix y"""
    rows, y = _rows_and_matrix(b, x, y)
    result = Tensor((dims(rows)[0], op.result_type.dims[-1]), element(x))
    zero = [] if b.opset >= 11 else [b.splat(0, element(x))]
    product = b.node("Gemm", rows, y, *zero, result=result, transB=int(op.transpose_right))
    return _with_bias(op, b, product)


@spelling
def matmul_by_conv(op: MatMul, b: SpellingBuilder, x: Value, y: Value, *_: Value) -> Rewrite:
    """x @ y = a 1x1 Conv, for one matrix y"""
    rows, y = _rows_and_matrix(b, x, y)
    weight = y if op.transpose_right else transposed_matrices(b, y)
    result = Tensor((dims(rows)[0], dims(weight)[0], 1, 1), element(x))
    images, filters = (b.reshape(z, (*dims(z), 1, 1)) for z in (rows, weight))
    return _with_bias(op, b, b.node("Conv", images, filters, result=result, kernel_shape=(1, 1)))


@spelling
def matmul_by_sums(op: tosa.MatMul, b: SpellingBuilder, x: Value, y: Value, *_: Value) -> Rewrite:
    """x @ y = the sums of all the products"""
    need_float(x)
    b.budget.tensor("the products", op.result_type.size * dims(x)[2], F32)
    x, y = (b.cast(z, op.result_type.element) for z in (x, y))
    terms = b.mul(b.reshape(x, (*dims(x), 1)), b.reshape(y, (dims(y)[0], 1, *dims(y)[1:])))
    return b.reshape(b.reduce(tosa.ReduceSum, terms, 2), op.result_type.dims)
