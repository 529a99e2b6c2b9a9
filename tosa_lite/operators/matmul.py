"""Matrix products: MatMul, Gemm and ONNX Runtime's FusedMatMul."""

from __future__ import annotations

from math import prod

from tosa_lite.dialects import tosa
from tosa_lite.dialects.onnx.operators import RUNTIME_DOMAIN
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Flag, Ints
from tosa_lite.ir.operands import Operand, Operands, Result
from tosa_lite.ir.shape_rules import broadcast_shapes
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, dims, element, need, need_float, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array
from tosa_lite.numerics.arithmetic import exact_matmul
from tosa_lite.numerics.elements import F16, F32, I8, widened
from tosa_lite.operators.base import (
    StaticOp,
    check_broadcasts_to,
    check_optional,
    same_element,
    sum_element,
)
from tosa_lite.operators.integer_binary import wrapping
from tosa_lite.rewriting import Rewrite

ZeroPoints = tuple[int, ...]
_FIRST_GEMM_OF_ANY_RANK = 29


class MatMul(StaticOp):
    """NumPy's `matmul` of matrices or batches of them, plus an optional bias.

    With `transpose_right`, the second operand's last two axes are swapped first. Products of i8
    are taken less the `zero_points`, and summed in i32.
    """

    name = "tosa_lite.matmul"
    left = Operand()
    right = Operand()
    bias = Operands(Operand())
    transpose_right = Flag(False)
    zero_points = Ints(2, (0, 0))
    output = Result()

    def infer(self, x: Tensor, y: Tensor, *bias: Tensor) -> Tensor:
        if min(x.rank, y.rank) < 2:
            raise Invalid(f"multiplies matrices, not {x} and {y}")
        matrix = y.dims[-2:]
        inner, columns = reversed(matrix) if self.transpose_right else matrix
        if x.dims[-1] != inner:
            raise Invalid(f"has the inner sizes {x.dims[-1]} and {inner}, which differ")
        shape = (*broadcast_shapes(x.dims[:-2], y.dims[:-2]), x.dims[-2], columns)
        result = Tensor(shape, sum_element(same_element(x, y), self.zero_points))
        check_optional("bias", bias)
        for each in bias:
            same_element(result, each)
            check_broadcasts_to("bias", each, shape)
        return result

    def evaluate(self, x: Array, y: Array, *bias: Array) -> Array:
        x, y = (widened(z) - zero for z, zero in zip((x, y), self.zero_points))
        product = exact_matmul(x, y.swapaxes(-1, -2) if self.transpose_right else y)
        return product + widened(bias[0]) if bias else product


def transposed_matrices(b: TensorBuilder, x: Value) -> Value:
    """The last two axes, swapped."""
    return b.transpose(x, (*range(rank(x) - 2), rank(x) - 1, rank(x) - 2))


def matrix_product(b: TensorBuilder, x: Value, y: Value, zero_points: ZeroPoints = (0, 0)) -> Value:
    """Also of vectors. An i8 product is i32."""
    need(rank(x) and rank(y), "a scalar has no matrix product")
    left = b.unsqueeze(x, 0) if rank(x) == 1 else x
    right = b.unsqueeze(y, 1) if rank(y) == 1 else y
    product = b.op(MatMul, left, right, zero_points=zero_points)
    rows = dims(x)[-2:-1] if rank(x) > 1 else ()
    columns = dims(y)[-1:] if rank(y) > 1 else ()
    return b.reshape(product, (*dims(product)[:-2], *rows, *columns))


@converts("MatMul", opset=13)
def matmul(b: NodeBuilder, x: Value, y: Value) -> Value:
    return b.cast(matrix_product(b, x, y), element(x))


@converts("FusedMatMul", opset=1, domain=RUNTIME_DOMAIN, in_float32=True)
def fused_matmul(
    b: NodeBuilder,
    x: Value,
    y: Value,
    *,
    alpha: float = 1.0,
    transA: int = 0,
    transB: int = 0,
    transBatchA: int = 0,
    transBatchB: int = 0,
) -> Value:
    """alpha * x @ y. `transBatch` says that an operand's rows come before its batch axes."""
    need_float(x)
    is_disputed = transA and rank(x) > 1 and rank(y) == 1
    need(not is_disputed, "against a vector, ONNX Runtime does not do what 'transA' says")

    def arranged(operand: Value, has_rows_first: int, is_transposed: int) -> Value:
        last = rank(operand) - 1
        if last < 1:
            return operand
        operand = b.transpose(operand, (*range(1, last), 0, last)) if has_rows_first else operand
        return transposed_matrices(b, operand) if is_transposed else operand

    operands = arranged(x, transBatchA, transA), arranged(y, transBatchB, transB)
    return b.scaled(matrix_product(b, *operands), alpha)


@converts("Gemm", opset=29)
def gemm(
    b: NodeBuilder,
    x: Value,
    y: Value,
    c: Value | None = None,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    transA: int = 0,
    transB: int = 0,
) -> Value:
    """alpha * x @ y + beta * c. As in BLAS, c is not read if beta is 0."""
    takes_any_rank = b.node.opset >= _FIRST_GEMM_OF_ANY_RANK and rank(x) > 0
    need(rank(y) == 2 and (rank(x) == 2 or takes_any_rank), "its operands must be matrices")
    if rank(x) == 1:
        row = gemm(b, b.ranked(x, 2), y, c, alpha=alpha, beta=beta, transB=transB)
        return b.reshape(row, dims(row)[1:])
    need(element(x).is_float or (alpha == 1 and beta in (0, 1)), "integers cannot be scaled")
    x = transposed_matrices(b, x) if transA else x
    bias = None if c is None or beta == 0 else b.scaled(c, beta)
    if bias is not None and alpha == 1 and element(x).is_float:
        return b.op(MatMul, x, y, bias, transpose_right=bool(transB))
    product = b.scaled(b.cast(b.op(MatMul, x, y, transpose_right=bool(transB)), element(x)), alpha)
    result = product if bias is None else wrapping(b, tosa.Add, product, bias)
    need(dims(result) == dims(product), "C must broadcast to the product")
    return result


@lowering()
def lower_matmul(
    op: MatMul, b: TensorBuilder, x: Value, y: Value, bias: Value | None = None
) -> Rewrite:
    """matmul(x, y) = one tosa.matmul; against one matrix, the batch joins the rows"""
    if op.transpose_right:
        y = transposed_matrices(b, y)
    shape = op.result_type.dims
    if prod(dims(y)[:-2]) == 1:
        x, y = b.reshape(x, (1, prod(dims(x)[:-1]), dims(x)[-1])), b.reshape(y, (1, *dims(y)[-2:]))
    else:
        x, y = (in_one_batch(b, z, shape[:-2]) for z in (x, y))
    product = b.reshape(_batched(b, x, y, op.zero_points), shape)
    return product if bias is None else b.add(product, bias)


def in_one_batch(b: TensorBuilder, x: Value, batch: Shape) -> Value:
    matrix = dims(x)[-2:]
    return b.reshape(b.expand(x, batch + matrix), (prod(batch), *matrix))


def _batched(b: TensorBuilder, x: Value, y: Value, zero_points: ZeroPoints) -> Value:
    """[N, H, C] times [N, C, W]. An i8 product is i32."""
    kind = element(x)
    if not kind.is_float and kind is not I8:
        terms = b.mul(b.unsqueeze(x, 3), b.unsqueeze(y, 1))
        return b.reshape(b.reduce(tosa.ReduceSum, terms, 2), (*dims(x)[:2], dims(y)[2]))
    offsets = map(b.zero_point, (x, y), zero_points)
    if kind is F16:
        return b.cast(b.op(tosa.MatMul, x, y, *offsets, element=F32), F16)
    return b.op(tosa.MatMul, x, y, *offsets)


@spelling
def spell_gemm(op: MatMul, b: SpellingBuilder, x: Value, y: Value, *bias: Value) -> Rewrite:
    if rank(x) > 2 or rank(y) > 2 or not (bias or op.transpose_right):
        return None
    return b.float_node(
        "Gemm", x, y, *bias, since=1 if bias else 11, transB=int(op.transpose_right)
    )


@spelling
def spell_matmul(op: MatMul, b: SpellingBuilder, x: Value, y: Value, *bias: Value) -> Rewrite:
    product = b.float_node("MatMul", x, transposed_matrices(b, y) if op.transpose_right else y)
    return b.add(product, *bias) if bias else product
