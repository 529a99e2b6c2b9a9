"""Sums, signs, extremes and roundings."""

from __future__ import annotations

from math import inf, isinf

from tosa_lite.dialects import onnx, tosa
from tosa_lite.ir.approximations import ErrorBound, state_error
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.decisions import feeds_a_decision
from tosa_lite.lowering.operands import Value, dims, element, need, need_float
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import F32, F64, I32, I64, Element
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.leaky_relu import LeakyRelu, Prelu
from tosa_lite.operators.round import ALL_WHOLE_FROM, Round
from tosa_lite.rewriting import Rewrite

_MAX_BOUND_BY_RELU = 256  # values between the bounds keep only as many bits as a bound's ulp leaves
_ALL_WHOLE_IN_F64 = 2.0**52


@spelling
def sub_by_add(op: tosa.Sub, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    """x - y = x + -y"""
    return b.add(x, b.negate(y))


@spelling
def add_by_sum(op: tosa.Add, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    """x + y = Sum(x, y)"""
    return b.float_node("Sum", x, y, since=8)


@spelling
def add_by_sub(op: tosa.Add, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    """x + y = x - -y"""
    return b.sub(x, b.negate(y))


@spelling
def negate_by_mul(op: tosa.Negate, b: SpellingBuilder, x: Value, *_: Value) -> Rewrite:
    """-x = x * -1"""
    return b.mul(x, -1) if element(x).bits >= I32.bits or element(x).is_float else None


@spelling
def negate_by_sub(op: tosa.Negate, b: SpellingBuilder, x: Value, *_: Value) -> Rewrite:
    """-x = -0 - x"""
    return b.sub(-0.0, x) if element(x).is_float else None


@spelling
def mul_by_div(op: tosa.Mul, b: SpellingBuilder, x: Value, y: Value, _: Value) -> Rewrite:
    """x * y = x / (1 / y)"""
    return b.op(Divide, x, b.op(Divide, b.like(1, y), y)) if element(x).is_float else None


@spelling
def reciprocal_by_div(op: tosa.Reciprocal, b: SpellingBuilder, x: Value) -> Rewrite:
    """reciprocal(x) = Div(1, x)"""
    return b.float_node("Div", b.like(1, x), x)


@spelling
def abs_by_maximum(op: tosa.Abs, b: SpellingBuilder, x: Value) -> Rewrite:
    """|x| = max(x, 0) + max(-x, 0)"""
    highest = element(x).highest
    return b.add(b.clamp(x, 0, highest), b.clamp(b.negate(x), 0, highest))


@spelling
def slope_by_relu(op: LeakyRelu | Prelu, b: SpellingBuilder, x: Value, *slope: Value) -> Rewrite:
    """prelu(x, slope) = relu(x) - slope * relu(-x)"""
    need_float(x)
    factor = op.alpha if isinstance(op, LeakyRelu) else slope[0]
    need(splat_of(b.like(factor, x)) != 0, "a slope of 0 would turn an infinity into NaN")
    return b.sub(b.clamp(x, 0, inf), b.mul(b.clamp(b.negate(x), 0, inf), factor))


# Extremes


@spelling
def ignore_nan_by_select(
    op: tosa.Maximum | tosa.Minimum, b: SpellingBuilder, x: Value, y: Value
) -> Rewrite:
    """max(x, y) ignoring NaN = max(x == x ? x : y, y == y ? y : x)"""
    if op.nan_mode != "IGNORE" or not element(x).is_float:
        return None
    return b.binary(type(op), b.select(b.equal(x, x), x, y), b.select(b.equal(y, y), y, x))


@spelling
def extreme_by_clamp(
    op: tosa.Maximum | tosa.Minimum, b: SpellingBuilder, x: Value, y: Value
) -> Rewrite:
    """max(x, c) = clamp(x, c, inf)"""
    x, y = (x, y) if splat_of(x) is None else (y, x)
    bound, kind = splat_of(y), element(x)
    if bound is None or bound != bound or dims(x) != op.result_type.dims:
        return None
    low, high = (bound, kind.highest) if isinstance(op, tosa.Maximum) else (kind.lowest, bound)
    return b.clamp(x, low, high, op.nan_mode)


@spelling
def extreme_by_its_twin(
    op: tosa.Maximum | tosa.Minimum, b: SpellingBuilder, x: Value, y: Value
) -> Rewrite:
    """max(x, y) = -min(-x, -y)"""
    need_float(x)
    twin = tosa.Minimum if isinstance(op, tosa.Maximum) else tosa.Maximum
    return b.negate(b.binary(twin, b.negate(x), b.negate(y), nan_mode=op.nan_mode))


@spelling
def extreme_by_select(
    op: tosa.Maximum | tosa.Minimum, b: SpellingBuilder, x: Value, y: Value
) -> Rewrite:
    """max(x, y) = y > x or y is NaN ? y : x"""
    if element(x).is_float and op.nan_mode == "IGNORE":
        return None
    best = b.select(b.greater(y, x) if isinstance(op, tosa.Maximum) else b.less(y, x), y, x)
    return b.select(b.equal(y, y), best, y) if element(y).is_float else best


@spelling
def clamp_nan_by_select(op: tosa.Clamp, b: SpellingBuilder, x: Value) -> Rewrite:
    """clamp(x, low, high) ignoring NaN = min(x >= low ? x : low, high)"""
    if op.nan_mode != "IGNORE" or not element(x).is_float:
        return None
    low, high = op.bounds
    return b.minimum(b.select(b.greater_equal(x, low), x, low), high)


@spelling
def relu_by_clip(op: tosa.Clamp, b: SpellingBuilder, x: Value) -> Rewrite:
    """relu(x) = Clip(x, 0, inf)"""
    if op.bounds != (0, inf) or op.nan_mode == "IGNORE":
        return None
    return b.float_node("Clip", x, *(b.splat(n, element(x), ()) for n in op.bounds), since=11)


@spelling
def clamp_by_extremes(op: tosa.Clamp, b: SpellingBuilder, x: Value) -> Rewrite:
    """clamp(x, low, high) = min(max(x, low), high)"""
    if op.nan_mode == "IGNORE" and element(x).is_float:
        return None
    low, high = op.bounds
    x = x if low == element(x).lowest else b.maximum(x, low)
    return x if high == element(x).highest else b.minimum(x, high)


@spelling
def clamp_by_relu(op: tosa.Clamp, b: SpellingBuilder, x: Value) -> Rewrite:
    """max(x, low) = low + relu(x - low), and min(x, high) = high - relu(high - x)"""
    low, high = op.bounds
    if element(x) is not F32 or op.nan_mode == "IGNORE" or op.bounds == (0, inf):
        return None
    largest = max((abs(bound) for bound in op.bounds if not isinf(bound)), default=0)
    need(largest <= _MAX_BOUND_BY_RELU, "its bounds are too large to add and take away")
    need(not feeds_a_decision(op.output), "a clamp by Relu would round")
    state_error(op, ErrorBound(absolute=2 * largest * float(np.finfo(np.float32).eps)))
    if not isinf(low):
        x = b.clamp(x, 0, inf) if low == 0 else b.add(b.clamp(b.sub(x, low), 0, inf), low)
    return x if isinf(high) else b.sub(high, b.clamp(b.sub(high, x), 0, inf))


# Roundings


@spelling
def rounding_by_its_twin(op: tosa.Floor | tosa.Ceil, b: SpellingBuilder, x: Value) -> Rewrite:
    """ceil(x) = -floor(-x)"""
    return b.negate(b.op(tosa.Ceil if isinstance(op, tosa.Floor) else tosa.Floor, b.negate(x)))


@spelling
def floor_by_round(op: tosa.Floor, b: SpellingBuilder, x: Value) -> Rewrite:
    """floor(x) = round(x) > x ? round(x) - 1 : round(x)"""
    return _down_to(b, x, b.float_node("Round", x, since=11))


@spelling
def floor_by_cast(op: tosa.Floor, b: SpellingBuilder, x: Value) -> Rewrite:
    """floor(x) = likewise with a cast to an integer and back, where x may have a fraction"""
    limit, integer = (_ALL_WHOLE_IN_F64, I64) if element(x) is F64 else (ALL_WHOLE_FROM, I32)
    has_fraction = b.less(b.abs(b.at_least_float32(x)), limit)
    whole = _cast_node(b, b.select(has_fraction, x, 0), integer)
    return _down_to(b, x, b.select(has_fraction, b.cast(whole, element(x)), x))


def _down_to(b: SpellingBuilder, x: Value, near: Value) -> Value:
    return b.select(b.greater(near, x), b.sub(near, 1), near)


def _cast_node(b: SpellingBuilder, x: Value, target: Element) -> Value:
    return b.node("Cast", x, result=Tensor(dims(x), target), to=onnx.element_code(target))


@spelling
def round_by_floor(op: Round, b: SpellingBuilder, x: Value) -> Rewrite:
    """round(x) = floor(x) + 1 if the fraction is over a half, or is a half and floor(x) is odd"""
    lower = b.op(tosa.Floor, x)
    fraction, half = b.sub(x, lower), b.mul(lower, 0.5)
    is_odd = b.less(b.op(tosa.Floor, half), half)
    is_tied_upwards = b.logical_and(b.equal(fraction, 0.5), is_odd)
    goes_up = b.logical_or(b.greater(fraction, 0.5), is_tied_upwards)
    return b.select(goes_up, b.op(tosa.Ceil, x), lower)
