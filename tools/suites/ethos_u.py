"""Takes the zoo's int8 models to each Ethos-U, through `--check=arm` and through Vela.

The last column is the root mean square distance from the float model, of the result on Arm's
reference model over that of the quantized model in ONNX Runtime, on the zoo's sample input.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence

import numpy as np
import onnx

import tosa_lite
from tools import zoo
from tools.benchmarks import vela
from tools.benchmarks.ethos_u import FLAGS, TARGETS
from tools.suites.integer_forms import run_as_the_model
from tools.suites.onnx_targets import run_on_onnx_runtime
from tosa_lite.numerics import Array

MAX_ERROR_RATIO = 1.25
_FOR_ALL = (
    *("ds_cnn_keywords", "espcn", "pspnet", "squeezenet1_1", "mobilenet_v3_small"),
    *("mobilenet_v2", "yolov8n", "resnet18_trained"),
)
_FOR_THE_U85 = "convnext_atto", "deit_tiny_patch16_224"


def _distance(first: Sequence[Array], second: Sequence[Array]) -> float:
    gaps = np.concatenate([(a - b).ravel() for a, b in zip(first, second, strict=True)])
    return float(np.sqrt(np.mean(gaps.astype(float) ** 2)))


def measured(name: str, target: str, check: str) -> tuple[int | None, float]:
    """Vela's cycles, and the ratio of the errors. Raises `tosa_lite.Error`."""
    path, inputs = zoo.model_path(name, "int8"), zoo.sample_inputs(name)
    module = tosa_lite.load(path)
    tosa_lite.optimize(module, f"target={target}{{io-layout=nhwc}}", check=check)
    exact = run_on_onnx_runtime(onnx.load(zoo.model_path(name, "float")), inputs)
    theirs = run_on_onnx_runtime(onnx.load(path), inputs)
    ours = run_as_the_model(module, inputs, exact)
    cycles = vela.estimate(module, vela.DEFAULTS[target], *FLAGS.get((name, target), ()))
    return cycles, _distance(exact, ours) / _distance(exact, theirs)


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("tools/conformance ethos_u", description=__doc__)
    models = [*_FOR_ALL, *_FOR_THE_U85]
    parser.add_argument("--models", nargs="+", choices=zoo.NAMES, default=models, metavar="NAME")
    parser.add_argument("--targets", nargs="+", choices=vela.DEFAULTS, default=TARGETS)
    parser.add_argument("--check", choices=("arm", "numpy"), default="arm")
    options, failed = parser.parse_args(argv), False
    print("| Model | Target | Cycles | Error ratio |\n|---|---|--:|--:|")
    for name in options.models:
        for target in options.targets:
            if name in _FOR_THE_U85 and target != "ethos-u85":
                continue
            try:
                cycles, ratio = measured(name, target, options.check)
                failed |= cycles is None or ratio > MAX_ERROR_RATIO
                cells = f"{'no' if cycles is None else f'{cycles:,}'} | {ratio:.2f}"
            except tosa_lite.Error as error:
                failed, cells = True, f"{error.diagnostics[0].message} |"
            print(f"| {name} | {target} | {cells} |", flush=True)
    return int(failed)
