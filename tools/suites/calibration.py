"""Holds `--calibrate` against ONNX Runtime's quantizer, on the zoo's trained ResNet-18.

Both calibrate on 32 photographs, and run on 32 others. Ours is integer TOSA for the Ethos-U85, and
theirs is from `quantize_static(per_channel=True)`. The logits are compared with the float model's.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence

import numpy as np
import onnx

import tosa_lite
from tools import zoo
from tools.suites.integer_forms import run_as_the_model
from tools.suites.onnx_targets import run_on_onnx_runtime
from tosa_lite.numerics import Array

_MODEL = "resnet18_trained"


def _in_onnx_runtime(variant: str, images: Array) -> Array:
    model = onnx.load(zoo.model_path(_MODEL, variant))
    return np.concatenate([run_on_onnx_runtime(model, [image[None]])[0] for image in images])


def _calibrated(images: Array) -> Array:
    """As integer TOSA, fed and read as firmware would."""
    module = tosa_lite.load(zoo.model_path(_MODEL, "float"))
    tosa_lite.calibrate(module, [zoo.photographs("calibrate")])
    tosa_lite.optimize(module, "target=ethos-u85")
    like = [np.zeros((), np.float32)]
    return np.concatenate([run_as_the_model(module, [x[None]], like, "numpy")[0] for x in images])


def main(argv: Sequence[str] | None = None) -> int:
    argparse.ArgumentParser(description=__doc__).parse_args(argv)
    images = zoo.photographs("test")
    expected = _in_onnx_runtime("float", images)
    results = {"--calibrate": _calibrated(images), "ONNX Runtime": _in_onnx_runtime("int8", images)}
    errors = []
    for name, logits in results.items():
        errors.append(np.sqrt(np.mean((logits - expected) ** 2)))
        same = np.sum(logits.argmax(1) == expected.argmax(1))
        print(f"{name:<14}RMS error {errors[-1]:.3f}, same top class on {same} of {len(images)}")
    return int(errors[0] > errors[1])
