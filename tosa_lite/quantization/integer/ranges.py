"""Bounds on a float value, from the ranges of the quantized tensors that it is computed from."""

from __future__ import annotations

from math import inf, prod, sqrt
from typing import NamedTuple

from xdsl.ir import Operation

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import defining_op
from tosa_lite.lowering.operands import Value, constant_behind, dims, element, need, stored_behind
from tosa_lite.numerics import Array, np
from tosa_lite.operators.convolution.base import Convolution
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.leaky_relu import Prelu
from tosa_lite.operators.matmul import MatMul
from tosa_lite.operators.norms.batch_norm import BatchNorm
from tosa_lite.operators.norms.group_norm import GroupNorm
from tosa_lite.operators.norms.layer_norm import OverLastAxes
from tosa_lite.operators.pools.adaptive_pools import AdaptiveAvgPool2d
from tosa_lite.operators.pools.avg_pool import AvgPool
from tosa_lite.operators.reduce import Reduce
from tosa_lite.operators.resize import Resize
from tosa_lite.operators.scatter_elements import ScatterElements
from tosa_lite.operators.softmax import LogSoftmax, Softmax
from tosa_lite.quantization.integer.curves import curve_of
from tosa_lite.quantization.integer.elementwise import batch_norm_line
from tosa_lite.quantization.integer.forms import Grid, real_values
from tosa_lite.quantization.integer.selections import picked_operands
from tosa_lite.rewriting import Decline

_USUAL_DEVIATIONS = 4  # how far from its row's mean a standardized value is expected to lie


class Range(NamedTuple):
    """A bound on a sum is reached only if all terms agree. `slack` estimates how loose that is."""

    low: float
    high: float
    slack: float = 1.0

    @staticmethod
    def of(values: Array | list[float], slack: float = 1.0) -> Range:
        finite = np.asarray(values, float)[np.isfinite(values)]
        return Range(float(finite.min(initial=inf)), float(finite.max(initial=-inf)), slack)

    @property
    def largest(self) -> float:
        return max(abs(self.low), abs(self.high))

    def plus(self, other: Range) -> Range:
        return Range(self.low + other.low, self.high + other.high, max(self.slack, other.slack))

    def times(self, other: Range) -> Range:
        return Range.of([a * b for a in self[:2] for b in other[:2]], self.slack * other.slack)

    def joined(self, other: Range) -> Range:
        return Range.of([*self[:2], *other[:2]], max(self.slack, other.slack))


_ZERO = Range(0, 0)


class Ranges:
    """`known` holds what is better known of a value than its type says."""

    def __init__(self) -> None:
        self.known: dict[Value, Range] = {}

    def of(self, value: Value) -> Range:
        """Raises `Decline`."""
        if value not in self.known:
            self.known[value] = self._worked_out(value)
        return self.known[value]

    def _worked_out(self, value: Value) -> Range:
        if constant_behind(value) is not None:
            return Range.of(real_values(value, "value"))
        if (stored := stored_behind(value)) is not None:
            return Range(*Grid.of(element(stored)).limits)
        op = defining_op(value)
        if op is None:
            raise Decline("it depends on an input that has no scale")
        if (curve := curve_of(value)) is not None:
            passed = (self.known.get(step.results[0], _ZERO) for step in curve.steps)
            return Range.of(curve.sampled(), max(each.slack for each in passed))
        return self._of_result(op)

    def _of_result(self, op: Operation) -> Range:
        match op:
            case tosa.Clamp():
                x, (low, high) = self.of(op.input), op.bounds
                limited = Range.of(np.clip(x[:2], low, high))
                return limited._replace(slack=max(x.slack * limited.largest / (x.largest or 1), 1))
            case _ if places := picked_operands(op):
                result = _ZERO
                for place in places:
                    result = result.joined(self.of(op.operands[place]))
                return result
            case tosa.Add():
                return self.of(op.input1).plus(self.of(op.input2))
            case tosa.Sub():
                return self.of(op.input1).plus(self.of(op.input2).times(Range(-1, -1)))
            case tosa.Mul():
                return self.of(op.input1).times(self.of(op.input2))
            case Divide():
                return self.of(op.input1).times(self._of_inverse(op.input2))
            case Prelu():
                return self.of(op.input1).times(self.of(op.input2).joined(Range(1, 1)))
            case BatchNorm():
                gains, offsets = batch_norm_line(op)
                x = self.of(op.input)
                return Range.of([end * gains + offsets for end in x[:2]], x.slack)
            case AvgPool(count_include_pad=True):
                return self.of(op.input).joined(_ZERO)
            case AvgPool() | AdaptiveAvgPool2d() | Reduce(reducer="MEAN"):
                return self.of(op.input)
            case Reduce():
                return self._of_sum(self.of(op.input), prod(dims(op.input)[n] for n in op.axes))
            case ScatterElements(reduction="ADD"):
                data, _, updates = op.operands
                return self.of(data).plus(self._of_sum(self.of(updates), dims(updates)[op.axis]))
            case Resize():
                return self._of_resize(op)
            case Convolution():
                return self._of_weighted_sum(op, real_values(op.weight, "weights"))
            case MatMul() if constant_behind(op.right) is not None and len(dims(op.right)) == 2:
                matrix = real_values(op.right, "weights")
                return self._of_weighted_sum(op, matrix if op.transpose_right else matrix.T)
            case MatMul():
                products = self.of(op.left).times(self.of(op.right))
                return self._with_bias(op, self._of_sum(products, dims(op.left)[-1]))
            case Softmax():
                return Range(0, 1)
            case LogSoftmax():
                x, count = self.of(op.input), prod(dims(op.input)[n] for n in op.axes)
                return Range(x.low - x.high - np.log(count), 0, x.slack)
            case OverLastAxes():
                return self._of_norm(op, prod(dims(op.input)[op.axis :]))
            case GroupNorm():
                return self._of_norm(op, prod(dims(op.input)[1:]) // op.groups)
        raise Decline("it has no integer form")

    def _of_inverse(self, divisor: Value) -> Range:
        need(constant_behind(divisor) is not None, "nothing keeps its divisor from 0")
        with np.errstate(divide="ignore"):
            return Range.of(1 / real_values(divisor, "divisor"))

    def _of_resize(self, op: Resize) -> Range:
        """An output's weights add up to 1, but some of a cubic filter's are negative."""
        weights = (op.taps(axis)[1] for axis in op.changed_axes())
        gain = prod(float(np.abs(each).sum(axis=0).max()) for each in weights)
        x, positive, negative = self.of(op.input), (1 + gain) / 2, (1 - gain) / 2
        return x.times(Range(0, positive)).plus(x.times(Range(negative, 0)))

    @staticmethod
    def _of_sum(term: Range, count: int) -> Range:
        return term.times(Range(0, count, sqrt(count)))

    def _with_bias(self, op: Operation, sums: Range) -> Range:
        """The third operand, if there is one."""
        return sums.plus(self.of(op.operands[2])) if len(op.operands) > 2 else sums

    def _of_weighted_sum(self, op: Operation, weights: Array) -> Range:
        x, rows = self.of(op.operands[0]).joined(_ZERO), weights.reshape(len(weights), -1)
        above, below = rows.clip(0).sum(axis=1), rows.clip(None, 0).sum(axis=1)
        length = float(np.linalg.norm(rows, axis=1).max())
        slack = x.slack * float((above - below).max()) / (length or 1)
        ends = [above * x.low + below * x.high, above * x.high + below * x.low]
        return self._with_bias(op, Range.of(np.array(ends), slack))

    def _of_norm(self, op: Operation, count: int) -> Range:
        normal = Range(-sqrt(count), sqrt(count), max(sqrt(count) / _USUAL_DEVIATIONS, 1))
        return self._with_bias(op, normal.times(self.of(op.operands[1])))
