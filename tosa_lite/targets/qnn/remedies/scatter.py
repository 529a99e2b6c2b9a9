"""ScatterElements in forms that the HTP runs right. Indices are i32, and not negative."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import qnn
from tosa_lite.dialects.qnn.base import real_values
from tosa_lite.ir.approximations import ErrorBound, state_error
from tosa_lite.lowering.budget import Budget
from tosa_lite.lowering.operands import dims, element, rank
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I32, I64, U16, Element
from tosa_lite.numerics.shapes import with_size
from tosa_lite.operators.scatter_elements import ScatterElements
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.qnn.elements import quantized, real_type, scale_and_zero
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule
from tosa_lite.targets.qnn.remedies.staircase import all_values, looked_up, ordinals, steps_reached

_MAX_COMPARISONS = 256  # for each update; past it, ranking the values costs less
_RANKED_AS_FP16 = ErrorBound(relative=2.0**-10, absolute=2.0**-24)
_STEPS_OF_A_RESULT, _STEPS_OF_AN_UPDATE = 32, 64
_FIXED_POINT_BITS = 29  # so that a sum, moved by as much again, still fits i32


class Scatter(NamedTuple):
    data: SSAValue
    indices: SSAValue
    updates: SSAValue
    axis: int
    reduction: str
    element: Element  # of the result

    @property
    def repeats(self) -> int:
        """The most updates that one cell can get."""
        return dims(self.indices)[self.axis]

    @property
    def is_ranked(self) -> bool:
        """Whether an extreme of 16-bit values is found among their ranks."""
        return min(self.repeats, dims(self.data)[self.axis]) > _MAX_COMPARISONS

    @staticmethod
    def of_op(op: qnn.ScatterElements) -> Scatter:
        return Scatter(
            op.input, op.indices, op.updates, op.axis, op.reduction, op.result_type.element
        )

    def native(self, g: QnnBuilder) -> SSAValue:
        fields = {"axis": self.axis, "reduction": self.reduction, "element": self.element}
        return g.op(qnn.ScatterElements, self.data, self.indices, self.updates, **fields)

    def of(self, data: SSAValue, updates: SSAValue, reduction: str | None = None) -> Scatter:
        """The same places, with other values."""
        reduction = reduction or self.reduction
        return Scatter(data, self.indices, updates, self.axis, reduction, element(data))

    def converted(self, g: QnnBuilder, element: Element) -> Scatter:
        return self.of(g.convert(self.data, element), g.convert(self.updates, element))


def cells(g: QnnBuilder, indices: SSAValue, axis: int, shape: tuple[int, ...]) -> SSAValue:
    """The row-major position, in a tensor of this shape, that each index names."""
    places = list(np.indices(dims(indices), sparse=True))
    places[axis] = np.zeros_like(places[axis])
    corner, pitch = np.ravel_multi_index(tuple(places), shape).ravel(), prod(shape[axis + 1 :])
    flat = g.reshape(indices, (-1,))
    flat = flat if pitch == 1 else g.op(qnn.Multiply, flat, pitch)
    return g.op(qnn.Add, flat, g.indices(corner)) if corner.any() else flat


def flattened(g: QnnBuilder, s: Scatter) -> Scatter:
    data, updates = g.reshape(s.data, (-1,)), g.reshape(s.updates, (-1,))
    return Scatter(
        data, cells(g, s.indices, s.axis, dims(s.data)), updates, 0, s.reduction, s.element
    )


def _mirrored(g: QnnBuilder, x: SSAValue) -> SSAValue:
    """Reverses the order of all values, exactly."""
    kind = element(x)
    if kind.quantization is None:
        return g.op(qnn.Subtract, -1, x)
    scale, zero = scale_and_zero(kind)
    flipped = int(kind.lowest + kind.highest) - zero
    return g.op(qnn.Neg, x, element=quantized(kind.storage, scale, flipped, real_type(kind)))


def _by_comparisons(g: QnnBuilder, s: Scatter, budget: Budget) -> SSAValue:
    """Compares each index with each position on the axis, or with each index if those are fewer."""
    shape, written, axis = dims(s.data), dims(s.indices), s.axis
    combine, reduce_all, identity = {
        "MAX": (qnn.Maximum, qnn.ReduceMax, -np.inf),
        "MIN": (qnn.Minimum, qnn.ReduceMin, np.inf),
        "MUL": (qnn.Multiply, None, 1.0),
    }[s.reduction]
    outer, by_index = prod(written[:axis]), s.repeats < shape[axis]
    budget.tensor("its comparisons", prod(written) * min(s.repeats, shape[axis]), s.element)
    if by_index:
        keys = g.reshape(s.indices, (outer, 1, s.repeats, -1))
    else:
        keys = g.indices(np.arange(shape[axis]).reshape(1, 1, -1, 1))
    indices, updates = (g.reshape(v, (outer, s.repeats, 1, -1)) for v in (s.indices, s.updates))
    hits = g.op(qnn.Select, g.op(qnn.Equal, indices, keys), updates, identity)
    totals = (
        g.halved(qnn.Multiply, hits, 1) if reduce_all is None else g.reduce(reduce_all, hits, 1)
    )
    totals = g.reshape(totals, with_size(written, axis, -1))
    if by_index:  # all updates of one cell now hold the same value
        before = g.op(qnn.GatherElements, s.data, s.indices, axis=axis)
        return s.of(s.data, g.op(combine, before, totals), "NONE").native(g)
    corner = g.op(combine, g.slice(s.data, list(map(range, dims(totals)))), totals)
    if dims(corner) == shape:
        return corner
    in_place = g.indices(np.indices(dims(corner))[axis])
    return s.of(s.data, corner, "NONE")._replace(indices=in_place).native(g)


def _extreme(g: QnnBuilder, s: Scatter, budget: Budget) -> SSAValue:
    """The HTP has MAX for 8 bits and for i32, and min(a, b) = -max(-a, -b)."""
    s = s.converted(g, s.element)
    if s.element.bits == 8 or s.element == I32:
        if s.reduction == "MAX":
            return s.native(g)
        return _mirrored(g, s.of(_mirrored(g, s.data), _mirrored(g, s.updates), "MAX").native(g))
    if not s.is_ranked:
        return _by_comparisons(g, s, budget)
    ranked = _extreme(g, s.of(ordinals(g, s.data), ordinals(g, s.updates)), budget)
    return looked_up(g, all_values(s.element), s.element, ranked)


def _reals(element: Element) -> Array:
    return real_values(all_values(element), element).astype(np.float64)


def _borders(element: Element) -> Array:
    """The real numbers at which quantizing goes from each stored value to the next."""
    scale, zero = scale_and_zero(element)
    return (all_values(element)[1:].astype(np.float64) - zero - 0.5) * scale


def _sum_of(g: QnnBuilder, s: Scatter, places: list[SSAValue], tables: list[Array]) -> SSAValue:
    data, updates = (looked_up(g, np.rint(t), I32, own) for t, own in zip(tables, places))
    return s.of(data, updates, "ADD").native(g)


def _in_fixed_point(g: QnnBuilder, s: Scatter) -> SSAValue:
    """Sums the values, or their logarithms, in i32, and then searches for the nearest result."""
    places = [ordinals(g, value) for value in (s.data, s.updates)]
    reals, borders = [_reals(element(v)) for v in (s.data, s.updates)], _borders(s.element)
    terms = reals if s.reduction == "ADD" else [np.log(np.abs(r) + (r == 0)) for r in reals]
    limits = borders if s.reduction == "ADD" else np.log(np.abs(borders))
    reach = np.abs(terms[0]).max() + s.repeats * np.abs(terms[1]).max() + np.abs(limits).max()
    unit = reach / (1 << _FIXED_POINT_BITS)
    key, thresholds = _sum_of(g, s, places, [term / unit for term in terms]), limits / unit
    if s.reduction == "MUL":  # key = sign * (logarithm + lift), which grows with the product
        lift = 2 << _FIXED_POINT_BITS
        zeros, negatives = (
            _sum_of(g, s, places, [test(r, 0).astype(int) for r in reals])
            for test in (np.equal, np.less)
        )
        size = g.op(qnn.Select, g.op(qnn.Equal, zeros, 0), g.op(qnn.Add, key, lift), 0)
        even = g.op(qnn.Multiply, g.op(qnn.Divide, negatives, 2), 2)
        key = g.op(qnn.Select, g.op(qnn.Equal, negatives, even), size, g.op(qnn.Subtract, 0, size))
        thresholds = np.sign(borders) * (thresholds + lift)
    return looked_up(
        g, all_values(s.element), s.element, steps_reached(g, key, np.rint(thresholds))
    )


def _widened_sum(g: QnnBuilder, s: Scatter) -> SSAValue | None:
    """The HTP's own ADD in u16, at one scale, if that is fine enough."""
    reals = np.concatenate([_reals(e) for e in (*map(element, (s.data, s.updates)), s.element)])
    scale, own = np.ptp(reals) / (U16.highest - 1), scale_and_zero(element(s.updates))[0]
    result_scale = scale_and_zero(s.element)[0]
    if result_scale < _STEPS_OF_A_RESULT * scale or own < _STEPS_OF_AN_UPDATE * scale:
        return None
    scale = own / (own // scale)  # updates convert exactly, so their errors do not add up
    wide = quantized(U16, scale, int(np.ceil(-reals.min() / scale)), real_type(s.element))
    return g.convert(s.converted(g, wide).native(g), s.element)


def _decomposed(g: QnnBuilder, s: Scatter, budget: Budget) -> SSAValue:
    shape = dims(s.data)
    if s.reduction == "NONE":
        return s.converted(g, s.element).native(g)
    if s.reduction in ("MAX", "MIN"):
        return _extreme(g, s, budget)
    if s.element.quantization is not None:
        summed = _widened_sum(g, s) if s.reduction == "ADD" else None
        return _in_fixed_point(g, s) if summed is None else summed
    if s.reduction == "MUL":
        return _by_comparisons(g, s, budget)
    data, places, updates, *_ = flattened(g, s)
    summed = g.op(qnn.ScatterNd, data, g.reshape(places, (-1, 1)), updates, reduction="ADD")
    return g.reshape(summed, shape)


def _replacing(op: Operation, g: QnnBuilder, s: Scatter) -> SSAValue:
    if s.element.is_float and s.reduction in ("MAX", "MIN") and s.is_ranked:
        state_error(op, _RANKED_AS_FP16)
    return _decomposed(g, s, g.budget)


@qnn_rule
def scatter_otherwise(op: qnn.ScatterElements, g: QnnBuilder) -> Rewrite:
    return _replacing(op, g, Scatter.of_op(op))


@qnn_rule
def scatter_minima(op: ScatterElements, g: QnnBuilder) -> Rewrite:
    """The common lowering sorts with bitwise ops, which the HTP lacks."""
    if op.reduction != "MIN":
        return None
    declared, axis = op.result_type.element, op.axis % rank(op.data)
    narrow = I32 if declared == I64 else declared
    data, updates = (g.with_scale(g.cast(value, narrow)) for value in (op.data, op.updates))
    indices = g.wrapped(op.indices, dims(data)[axis])
    minima = Scatter(data, indices, updates, axis, op.reduction, element(data))
    return g.cast(_replacing(op, g, minima), declared)
