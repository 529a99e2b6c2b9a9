"""Tells the user how far the quantized model is from the float one, and where it loses most."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import hypot

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from tosa_lite.calibration.statistics import relative_error
from tosa_lite.checking.runners.numpy_runner import run_node_independently
from tosa_lite.evaluation.evaluator import Evaluator
from tosa_lite.evaluation.signature import output_names
from tosa_lite.ir.diagnostics import Diagnostic, about, report
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import is_float_array

_BATCHES_COMPARED = 8
_LAYERS_NAMED = 5


def report_losses(
    module: ModuleOp,
    function: FuncOp,
    batches: Sequence[Sequence[Array]],
    float_outputs: Sequence[Sequence[Array]],
    losses: Mapping[Operation, Sequence[float]],
) -> None:
    """`losses` has the relative error of rounding each layer's weights and its result."""
    evaluator = Evaluator(module, run_node_independently)
    outputs = [evaluator.call(function, batch) for batch in batches[:_BATCHES_COMPARED]]
    for index, name in enumerate(output_names(function)):
        pairs = [(ours[index], theirs[index]) for ours, theirs in zip(outputs, float_outputs)]
        distance = _distance(pairs)
        message = f"calibrated on {len(batches)} samples: output {name or index!r} {distance}"
        report(Diagnostic("remark", message))
    by_loss = sorted(losses, key=lambda layer: -hypot(*losses[layer]))
    for place, layer in enumerate(by_loss[:_LAYERS_NAMED], start=1):
        message = f"is number {place} of the layers that lose most: {hypot(*losses[layer]):.2%}"
        report(about(layer, f"{message} of its values, by its own rounding", "remark"))


def _distance(pairs: Sequence[tuple[Array, Array]]) -> str:
    if any(np.shape(ours) != np.shape(theirs) for ours, theirs in pairs):
        return "has other sizes than in float"
    actual, expected = (np.concatenate(list(map(np.ravel, side))) for side in zip(*pairs))
    if not is_float_array(expected):
        return f"differs from float in {(actual != expected).mean():.2%} of its elements"
    is_finite = np.isfinite(expected)
    error = relative_error(actual[is_finite], expected[is_finite])
    return f"is {error:.2%} from float (root mean square)"
