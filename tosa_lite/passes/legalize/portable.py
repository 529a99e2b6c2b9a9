"""Exact forms, in TOSA 1.0 without extensions, of ops and type combinations that a target lacks."""

from __future__ import annotations

from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import BF16, BOOL, F16, F32, I8, I16, I32, I64, Element
from tosa_lite.passes.legalize.unsigned import zero_extended
from tosa_lite.passes.validation import ValidatePass
from tosa_lite.passes.validation.target import DRAFT, Target
from tosa_lite.passes.validation.type_support import unsupported
from tosa_lite.rewriting import Decline, Rewrite, rule

_DEFAULT = ValidatePass().target()
_MAX_EXPONENT = 8  # each product rounds, so beyond this the error would show
_LOGICAL = {
    tosa.BitwiseAnd: tosa.LogicalAnd,
    tosa.BitwiseOr: tosa.LogicalOr,
    tosa.BitwiseXor: tosa.LogicalXor,
    tosa.BitwiseNot: tosa.LogicalNot,
    tosa.Maximum: tosa.LogicalOr,
    tosa.Minimum: tosa.LogicalAnd,
    tosa.Add: tosa.LogicalOr,
    tosa.ReduceMax: tosa.ReduceAny,
    tosa.ReduceMin: tosa.ReduceAll,
}


def _element(value: SSAValue) -> Element:
    return type_of(value).element.storage


def _through(
    b: Builder, op: tosa.TosaOp, element: Element, positions: range | tuple[int, ...]
) -> SSAValue:
    """The op on operands cast to another type, and its result cast back."""
    operands = [b.cast(x, element) if n in positions else x for n, x in enumerate(op.operands)]
    return b.cast(b.op(type(op), *operands, **op.properties), op.result_type.element.storage)


@rule
def cast_in_two_steps(op: tosa.Cast, b: Builder, *, target: Target = _DEFAULT) -> Rewrite:
    """float(p: i1) = float(i8(p)); i1(x: float) = not(x == 0); f16(x: bf16) = f16(f32(x))"""
    x, source, to = op.input, _element(op.input), _element(op.output)
    if op.input_unsigned and DRAFT not in target.features:
        if source in (I8, I16):
            return b.cast(zero_extended(b, x), to)
        return b.cast(x, to) if not to.is_float and to.bits <= source.bits else None
    if not unsupported(op, target):
        return None
    if source == to:
        return x if type_of(x) == op.result_type else b.op(tosa.Identity, x)
    if source is BOOL and to.is_float:
        return b.cast(b.cast(x, I8), to)
    if source.is_float and to is BOOL and type_of(x).shape is not None:
        return b.op(tosa.LogicalNot, b.equal(x if source.bits > 8 else b.cast(x, F32), 0))
    if {source, to} == {F16, BF16}:
        return b.cast(b.cast(x, F32), to)
    if {source, to} in ({I8, I64}, {I16, I64}) and not op.input_unsigned:
        return b.cast(b.cast(x, I32), to)
    return None


@rule
def whole_power_by_products(op: tosa.Pow, b: Builder) -> Rewrite:
    """pow(x, 3) = x * x * x, since TOSA's pow has no result for a negative x"""
    exponent = splat_of(op.input2)
    if not op.result_type.element.is_float or exponent is None or exponent % 1:
        return None
    if not 1 <= abs(exponent) <= _MAX_EXPONENT or type_of(op.input1) != op.result_type:
        return None
    base = op.input1 if exponent > 0 else b.op(tosa.Reciprocal, op.input1)
    return b.whole_power(base, int(abs(exponent)))


@rule
def logic_on_bools(op: tosa.Elementwise | tosa.Reduce, b: Builder) -> Rewrite:
    """bitwise_and(p: i1, q) = logical_and(p, q), and so on"""
    logical = _LOGICAL.get(type(op))
    if logical is None or op.result_type.element is not BOOL:
        return None
    return b.op(logical, *op.operands, **({"axis": op.axis} if isinstance(op, tosa.Reduce) else {}))


@rule
def compute_in_i32(
    op: tosa.Add | tosa.Sub | tosa.Mul | tosa.IntDiv | tosa.Abs | tosa.Maximum | tosa.Minimum
    | tosa.Comparison | tosa.ReduceSum | tosa.Concat,
    b: Builder,
    *,
    target: Target = _DEFAULT,
) -> Rewrite:  # fmt: skip
    """f(x: i8, y) = i8(f(i32(x), i32(y)))"""
    if _element(op.operands[0]) not in (BOOL, I8, I16) or not unsupported(op, target):
        return None
    return _through(b, op, I32, range(2 if isinstance(op, tosa.Mul) else len(op.operands)))


@rule
def clamp_by_extrema(op: tosa.Clamp, b: Builder, *, target: Target = _DEFAULT) -> Rewrite:
    """clamp(x: i32, low, high) = minimum(maximum(x, low), high)"""
    element, (low, high) = _element(op.input), op.bounds
    if element.is_float or type_of(op.input).shape is None or not unsupported(op, target):
        return None
    if element is BOOL:
        return op.input if low != high else None
    has_low, has_high = low > element.lowest, high < element.highest
    if not (has_low or has_high):
        return op.input
    x = b.cast(op.input, I32) if element.bits < I32.bits else op.input
    x = b.maximum(x, low) if has_low else x
    x = b.minimum(x, high) if has_high else x
    return b.cast(x, element)


@rule
def max_pool_in_f32(op: tosa.MaxPool2d, b: Builder, *, target: Target = _DEFAULT) -> Rewrite:
    """max_pool2d(x: i16) = i16(max_pool2d(f32(x)))"""
    if _element(op.input) is not I16 or not unsupported(op, target) or target.lacks(["pro_fp"]):
        return None
    return _through(b, op, F32, (0,))


@rule
def gather_on_other_types(
    op: tosa.Gather | tosa.Scatter, b: Builder, *, target: Target = _DEFAULT
) -> Rewrite:
    """gather(p: i1, i) = i1(gather(i8(p), i)); gather(x, i: i8) = gather(x, i32(i))"""
    if _element(op.indices) in (I8, I16):
        return _through(b, op, I32, (1,))
    if (_element(op.operands[0]), _element(op.indices)) == (I64, I32):
        return _through(b, op, I64, (1,))
    if _element(op.operands[0]) is BOOL and unsupported(op, target):
        return _through(b, op, I8, (0, 2))
    return None


@rule
def row_gather_to_gather(op: tosa.RowGather, b: Builder, *, target: Target = _DEFAULT) -> Rewrite:
    """row_gather(x, i, n) = gather(x, [i, i + 1, ..., i + n - 1])"""
    if not unsupported(op, target):
        return None
    count, indices = splat_of(op.row_count), type_of(op.indices)
    if count is None or not indices.is_static or count > target.level.kernel:
        return Decline("row_count must be a small constant, and the indices' shape static")
    batch, rows = indices.dims
    steps = b.const(np.arange(count).reshape(1, 1, count), indices.element)
    spread = b.add(b.reshape(op.indices, (batch, rows, 1)), steps)
    return b.gather(op.values, b.reshape(spread, (batch, rows * count)))


@rule
def arg_extreme_by_argmax(op: tosa.ArgExtreme, b: Builder, *, target: Target = _DEFAULT) -> Rewrite:
    """argmin(x: float) = argmax(-x); argmax(x: i32) = argmax(i8(x == reduce_max(x)))"""
    x, element, is_min = op.input, _element(op.input), isinstance(op, tosa.ArgMin)
    if not unsupported(op, target) or _element(op.output) is not I32:
        return None
    if element.is_float or element in (BOOL, I8):
        if not is_min and element is not BOOL:
            return None
        x = b.cast(x, I8) if element is BOOL else x
        if is_min:
            x = b.negate(x) if element.is_float else b.op(tosa.BitwiseNot, x)
    elif element in (I16, I32, I64):
        extreme = b.op(tosa.ReduceMin if is_min else tosa.ReduceMax, x, axis=op.axis)
        x = b.cast(b.equal(x, extreme), I8)
    else:
        return None
    return b.op(tosa.ArgMax, x, axis=op.axis, nan_mode=op.nan_mode)


@rule
def plain_matmul(op: tosa.MatrixProduct, b: Builder, *, target: Target = _DEFAULT) -> Rewrite:
    """matmul_t(x, y) = matmul(x, transpose(y)), with the batch axes broadcast and made one"""
    is_transposed = isinstance(op, tosa.MatMulT)
    if DRAFT in target.features or (op.is_plain and not is_transposed):
        return None
    if not all(type_of(value).is_static for value in (op.a, op.b, op.output)):
        return Decline("its shapes must be static")
    *batch, height, width = op.result_type.dims
    shared = prod(type_of(op.b).dims[:-2]) == 1  # then all of a's rows are one matrix

    def stacked(x: SSAValue, batch: list[int]) -> SSAValue:
        *own, rows, columns = type_of(x).dims
        if prod(own) != prod(batch):
            own = [1] * (len(batch) - len(own)) + own
            multiples = [whole // part for whole, part in zip(batch, own)]
            x = b.tile(b.reshape(x, (*own, rows, columns)), (*multiples, 1, 1))
        return b.reshape(x, (prod(batch), rows, columns))

    inner = type_of(op.a).dims[-1]
    left = b.reshape(op.a, (1, prod(batch) * height, inner)) if shared else stacked(op.a, batch)
    right = stacked(op.b, [1] if shared else batch)
    right = b.transpose(right, (0, 2, 1)) if is_transposed else right
    product = b.op(tosa.MatMul, left, right, op.a_zp, op.b_zp, element=op.result_type.element)
    return b.reshape(product, (*batch, height, width))
