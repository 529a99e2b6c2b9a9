"""The weights of a convolution or a matrix product, as TOSA takes them: in 8 bits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tosa_lite.ir.op import constant_of
from tosa_lite.lowering.operands import Value, element, need, stored_behind
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I8, I16
from tosa_lite.numerics.quantization import parameters_for
from tosa_lite.quantization.integer.forms import FormBuilder, real_values

_BYTE = 1 << I8.bits
_WHOLE = 1e-4  # how far from an integer the rounding of f32 can take a weight of 8 bits
_MAX_SEARCHED = 1 << 16  # weights for which every number of steps is tried


class Weights(NamedTuple):
    """Output channel first. The real weights of channel c are `integers[c] * scales[c]`."""

    integers: Array
    scales: Array
    error: float = 0.0  # the most that a channel's weights are off by, added up

    def channels(self, part: slice) -> Weights:
        return self._replace(integers=self.integers[part], scales=self.scales[part])

    def bytewise(self) -> Iterator[tuple[Array, int, int]]:
        """Terms (i8, zero point, factor) that add up to the integers. Most weights need one."""
        rest, factor = self.integers, 1
        while (low := min(int(rest.min()), 0)) + _BYTE <= (high := max(int(rest.max()), 0)):
            byte = rest.astype(np.int8)
            yield byte, 0, factor
            rest, factor = (rest - byte) // _BYTE, factor * _BYTE
        zero = max(int(I8.lowest) - low, 0) + min(int(I8.highest) - high, 0)
        yield (rest + zero).astype(np.int8), zero, factor


def weights_of(b: FormBuilder, weight: Value) -> Weights:
    stored = stored_behind(weight)
    constant = None if stored is None else constant_of(stored)
    if stored is not None and constant is not None and element(stored).bits <= I16.bits:
        scales, zeros = parameters_for(element(stored), constant.type.rank)
        if scales.size == len(scales):  # one scale, or one for each output channel
            integers = constant.array().astype(np.int32) - zeros.astype(np.int32)
            return Weights(integers, np.broadcast_to(scales.ravel().astype(float), len(integers)))
    return weights_for(b, real_values(weight, "weights"))


def weights_for(b: FormBuilder, reals: Array) -> Weights:
    """In 8 bits where those hold them exactly, and otherwise in 16."""
    need(np.isfinite(reals).all(), "a weight is not finite")
    rows = reals.reshape(len(reals), -1)
    largest = np.abs(rows).max(axis=1)
    largest[largest == 0] = largest.max() or 1
    steps = _whole_steps(rows / largest[:, None])
    if steps is None:
        need(not b.settings.has_floats, "its weights are not quantized")
        steps = np.full(len(rows), I8.highest * _BYTE)
    scales = largest / steps
    integers = np.rint(rows / scales[:, None])
    error = float(np.abs(integers * scales[:, None] - rows).sum(axis=1).max())
    return Weights(integers.astype(np.int32).reshape(reals.shape), scales, error)


def _whole_steps(rows: Array) -> Array | None:
    """For each row in [-1, 1], the largest factor in i8 that makes it whole, if all have one."""
    most = int(I8.highest)
    counts = range(most, 0, -1) if rows.size <= _MAX_SEARCHED else [most]
    steps = np.zeros(len(rows))
    for count in counts:
        scaled = rows * count
        is_whole = np.abs(scaled - np.rint(scaled)).max(axis=1) < _WHOLE
        steps[is_whole & (steps == 0)] = count
        if steps.all():
            return steps
    return None
