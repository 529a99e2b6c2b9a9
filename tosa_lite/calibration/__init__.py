"""`--calibrate`: quantizes a float ONNX model to int8, from samples of its inputs.

It adds QuantizeLinear and DequantizeLinear nodes, so every target takes the result as it takes any
quantized model, and `--check` holds the target to that.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.calibration.losses import report_losses
from tosa_lite.calibration.nodes import LinearNodes, set_bias
from tosa_lite.calibration.placement import Placement
from tosa_lite.calibration.samples import batches_of
from tosa_lite.calibration.statistics import Observer, mean_shift, weight_type
from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.quantization import QUANTIZE, as_linear
from tosa_lite.evaluation.signature import entry_function, input_names
from tosa_lite.ir.diagnostics import UsageError, VerifyError, about
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import ops_of, walk
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import F32, Element


def calibrate(
    module: ModuleOp, samples: Sequence[Array], show_progress: Callable[[str], None] | None = None
) -> None:
    """`samples` has an array for each input. If it raises, the module has not changed."""
    function = entry_function(module)
    _check_is_a_float_model(function)
    batches = batches_of(function, samples)
    placement = Placement(module, function)

    observer, float_outputs = Observer(module, placement.scaled_like), []
    for number, batch in enumerate(batches, start=1):
        if show_progress is not None:
            show_progress(f"sample {number} of {len(batches)}")
        float_outputs.append(observer.call(function, batch))

    nodes, types = LinearNodes(module), dict[SSAValue, Element]()
    losses: dict[Operation, list[float]] = defaultdict(list)
    outputs = {
        placement.scaled_like.get(value) for value in ops_of(function.body.block)[-1].operands
    }
    for value in placement.measured:
        # The largest scores are what a user reads a model's outputs for.
        types[value], loss = observer.seen[value].best_type(may_clip=value not in outputs)
        if (source := placement.layer_of(value)) is not None:
            losses[source].append(loss)
    for weight in placement.weights:
        quantized, loss = weight_type(weight.values, weight.axis)
        nodes.quantize_weight(weight, quantized)
        if weight.bias is not None and (seen := observer.seen.get(weight.node.operands[0])):
            shift = mean_shift(weight.values, quantized, seen.channel_means)
            set_bias(weight.node, weight.bias + shift)
        losses[weight.node].append(loss)
    for value, measured in placement.scaled_like.items():
        nodes.quantize(value, types[measured])
    report_losses(module, function, batches, float_outputs, losses)


def _check_is_a_float_model(function: FuncOp) -> None:
    ops = walk(function)
    if not any(isinstance(op, onnx.OnnxOp) for op in ops):
        raise UsageError("--calibrate quantizes an ONNX model, and this program is not one")
    if any(as_linear(op, QUANTIZE) for op in ops):
        raise UsageError("--calibrate is for a float model, and this one is quantized already")
    if not any(type_of(x).element is F32 for op in ops for x in op.operands):
        raise UsageError("--calibrate is for a model that computes in float32")
    for name, argument in zip(input_names(function), function.args):
        if not type_of(argument).is_static:
            problem = f"has input {name!r} of type {type_of(argument)}"
            raise VerifyError(about(function, f"{problem}: fix its sizes with --input-shape"))
