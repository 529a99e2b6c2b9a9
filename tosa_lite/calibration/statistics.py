"""What a tensor held over all samples, and the int8 type that loses least of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import sqrt
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.checking.runners.numpy_runner import run_node_independently
from tosa_lite.evaluation.evaluator import Evaluator
from tosa_lite.ir.quantized import quantized_element
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F32, I8, Element, Quantization
from tosa_lite.numerics.quantization import dequantize, quantize
from tosa_lite.quantization.integer.missing_scales import type_for
from tosa_lite.quantization.integer.ranges import Range

_KEPT_PER_BATCH = 4096  # elements of a tensor, beside its extremes
_EXTREMES_PER_BATCH = 256  # the largest in size, which decide what clipping costs
_SHARES_OF_THE_RANGE = np.linspace(1, 0.5, 11)  # that are tried; the rest is clipped


class TensorSample:
    """A weighted sample of a tensor's finite values."""

    def __init__(self) -> None:
        self._values: list[Array] = [np.zeros(1, np.float32)]
        self._weights: list[Array] = [np.zeros(1)]
        self._channel_means: list[Array] = []

    def add(self, tensor: Array, random: np.random.Generator) -> None:
        if tensor.ndim > 2:
            self._channel_means.append(tensor.mean((0, *range(2, tensor.ndim))))
        values = tensor[np.isfinite(tensor)]
        if values.size > _KEPT_PER_BATCH + _EXTREMES_PER_BATCH:
            order = np.argpartition(np.abs(values), -_EXTREMES_PER_BATCH)
            usual, extremes = np.split(values[order], [-_EXTREMES_PER_BATCH])
            self._keep(random.choice(usual, _KEPT_PER_BATCH), usual.size / _KEPT_PER_BATCH)
            values = np.append(extremes, [values.min(), values.max()])
        self._keep(values, 1)

    @property
    def channel_means(self) -> Array:
        """Of an image, channels first."""
        return np.mean(self._channel_means, axis=0)

    def _keep(self, values: Array, weight: float) -> None:
        self._values.append(values)
        self._weights.append(np.full(values.size, weight))

    def best_type(self, *, may_clip: bool) -> tuple[Element, float]:
        """The type with the least squared error, and that error relative to the values."""
        values, weights = np.concatenate(self._values), np.concatenate(self._weights)
        candidates = [
            type_for(Range(float(values.min() * share), float(values.max() * share)), I8, F32)
            for share in (_SHARES_OF_THE_RANGE if may_clip else [1])
        ]
        losses = [_rounding_loss(values, each, weights) for each in candidates]
        return candidates[int(np.argmin(losses))], min(losses)


def weight_type(values: Array, axis: int | None) -> tuple[Element, float]:
    """Symmetric, with a scale for each index along `axis`, and the relative error of that."""
    others = tuple(n for n in range(values.ndim) if n != axis)
    largest = np.abs(values).max(others).ravel()
    scales = np.maximum(largest / I8.highest, np.finfo(np.float32).tiny).astype(np.float32)
    scales[largest == 0] = scales.max() if largest.any() else 1
    axis = axis if len(scales) > 1 else None
    quantization = Quantization(I8, F32, tuple(scales.tolist()), (0,) * len(scales), axis)
    quantized = quantized_element(quantization)
    return quantized, _rounding_loss(values, quantized)


def mean_shift(weights: Array, quantized: Element, channel_means: Array) -> Array:
    """What rounding a convolution's weights takes from each of its outputs, on average."""
    lost = weights - dequantize(quantize(weights, quantized), quantized)
    filters, inputs = weights.shape[:2]
    means_by_group = channel_means.reshape(-1, 1, inputs)
    lost_by_group = lost.reshape(len(means_by_group), -1, inputs, lost[0, 0].size).sum(-1)
    return np.nan_to_num(
        (lost_by_group * means_by_group).sum(-1).reshape(filters), posinf=0, neginf=0
    )


def _rounding_loss(values: Array, quantized: Element, weights: Array | float = 1) -> float:
    return relative_error(dequantize(quantize(values, quantized), quantized), values, weights)


def relative_error(actual: Array, expected: Array, weights: Array | float = 1) -> float:
    """The root mean square of the difference, over that of the expected values."""
    expected = expected.astype(np.float64)
    signal = float((weights * expected**2).sum())
    return sqrt(float((weights * (actual - expected) ** 2).sum()) / signal) if signal else 0.0


class Observer(Evaluator):
    """Runs a model, and notes in `seen` what some of its tensors hold."""

    def __init__(self, module: ModuleOp, watched: Iterable[SSAValue]) -> None:
        super().__init__(module, run_node_independently)
        self.seen = {value: TensorSample() for value in watched}
        self._random = np.random.default_rng(0)

    def call(self, function: FuncOp, inputs: Sequence[Array]) -> list[Array]:
        self._note(function.args, inputs)
        return super().call(function, inputs)

    def step(self, op: Operation, arguments: list[Any]) -> list[Any]:
        results = super().step(op, arguments)
        self._note(op.results, results)
        return results

    def _note(self, values: Iterable[SSAValue], arrays: Iterable[Array]) -> None:
        for value, array in zip(values, arrays):
            if value in self.seen:
                self.seen[value].add(array, self._random)
