"""How far a model's results move when its nodes round otherwise, as they may once converted.

An argmax or a QuantizeLinear turns the last bit of a sum into a whole step, and in a deep network
one such step sets off others. So `--check` measures what no table of tolerances could say.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from tosa_lite.checking.comparison import kind_of, op_names
from tosa_lite.checking.runners import backend
from tosa_lite.evaluation import Evaluator, entry_function
from tosa_lite.ir.diagnostics import EvaluationError
from tosa_lite.ir.machine import Machine
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import is_float_array

_INEXACT = op_names(
    onnx="Attention AveragePool BatchNormalization Conv ConvTranspose Einsum Erf Exp Gelu Gemm "
    "GlobalAveragePool GroupNormalization HardSigmoid HardSwish InstanceNormalization LRN "
    "LayerNormalization Log LogSoftmax MatMul ReduceMean ReduceSum Sigmoid Softmax Tanh"
)
_NOISE = 1e-5  # relative, and at least one epsilon
_RUNS = 3
_MARGIN = 2


def noisy_runs(
    original: ModuleOp, result: ModuleOp, function: str, inputs: Sequence[Array]
) -> list[list[Array]]:
    """The original's outputs with noise on the inexact nodes that `result` has fewer of."""
    before, after = ([*map(kind_of, walk(module))] for module in (original, result))
    kinds = {kind for kind in _INEXACT if before.count(kind) > after.count(kind)}
    rng = np.random.default_rng(0)

    def run_node(op: Operation, arguments: list[Any], machine: Machine) -> Sequence[Any]:
        values = backend("onnxruntime").run_node(op, arguments, machine)
        if kind_of(op) in kinds and is_float_array(x := values[0]):
            noise = max(_NOISE, float(np.finfo(x.dtype).eps))
            with np.errstate(all="ignore"):
                values[0] = x * (1 + rng.uniform(-noise, noise, x.shape))
        return values

    entry = entry_function(original, function)
    try:
        return [Evaluator(original, run_node).call(entry, inputs) for _ in range(_RUNS) if kinds]
    except EvaluationError:  # the noise reached a shape or an index
        return []


def is_within_noise(expected: Array, actual: Array, noisy: Sequence[Array]) -> bool:
    """Truths and indices may differ at about as many places, and numbers by about as much."""
    if not noisy or any(x.shape != expected.shape for x in (actual, *noisy)):
        return False
    if not is_float_array(expected) and actual.itemsize == expected.itemsize:
        actual = actual.view(expected.dtype)
    is_number = is_float_array(expected) or (expected.dtype != bool and expected.itemsize <= 2)

    def distance(x: Array) -> float:
        differs = (x != expected) & ((x == x) | (expected == expected))
        if not is_number:
            return float(differs.sum())
        gaps = np.abs(x[differs].astype(float) - expected[differs].astype(float))
        return float(np.where(np.isnan(gaps), np.inf, gaps).max(initial=0))

    return distance(actual) <= _MARGIN * max(map(distance, noisy)) < np.inf
