"""Takes small ONNX models through the target and the emulator."""

import numpy as np
import onnx

import tosa_lite
from tosa_lite.formats.onnx import from_model, to_model

STRICT = "target=qnn-htp{fallback=error}"


def compiled(model, passes=STRICT):
    """The model that is written, which must be valid, and the report's lines."""
    module = from_model(model)
    lines = [line.message for line in tosa_lite.optimize(module, passes)]
    result = to_model(module)
    onnx.checker.check_model(result, full_check=True)
    return result, lines


def errors(emulator, sample, model=None, **options):
    """For each output, how far it is from the CPU's on the original, by its largest value."""
    model = sample.model if model is None else model
    (outputs,) = emulator.run(model.SerializeToString(), [sample.inputs], **options).outputs
    pairs = [
        (np.float64(a), np.float64(b)) for a, b in zip(sample.expected(), outputs, strict=True)
    ]
    return [np.abs(want - got).max() / (np.abs(want).max() or 1) for want, got in pairs]
