"""Takes the nine CNNs of the onnx package, with random weights, through `--target=tosa`.

Each must pass Arm's validator, and agree with ONNX Runtime. The error is the largest difference as
a share of the output's largest magnitude, and may be 1e-4. The scores before a last Softmax are
compared too, as it hides errors in all but the largest of them. The results run on the NumPy
evaluator unless `--backend arm` is given. Ops leave out constants, and the time is CPU time to
import and compile.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Sequence
from math import prod, sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

import tosa_lite
from tools.suites.onnx_targets import check_with_arm, run_on_arm, run_on_onnx_runtime, to_tosa
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.numerics import Array

FOLDER = Path(onnx.__file__).parent / "backend/test/data/light"
NAMES = sorted(path.stem.removeprefix("light_") for path in FOLDER.glob("light_*.onnx"))
TOLERANCE = 1e-4
_BACKENDS = "what runs the result; Arm's reference model takes minutes for each network"


class Result(NamedTuple):
    nodes: int
    ops: int
    transposes: int
    seconds: float
    error: float


def _weights(rng: np.random.Generator, shape: Sequence[int], is_factor: bool) -> Array:
    """Sized so that activations neither die out nor overflow."""
    if is_factor:
        return rng.uniform(0.6, 1.1, shape).astype(np.float32)
    fan_in = prod(shape[1:]) if len(shape) > 1 else 200
    return rng.standard_normal(shape, np.float32) * np.float32(sqrt(2 / fan_in))


def with_random_weights(name: str, rng: np.random.Generator) -> onnx.ModelProto:
    """The package holds each weight as a ConstantOfShape."""
    model = onnx.load(FOLDER / f"light_{name}.onnx")
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    nodes = [node for node in graph.node if node.op_type != "ConstantOfShape"]
    factors = {x for n in nodes if n.op_type == "BatchNormalization" for x in n.input[1::3]}
    factors |= {n.input[1] for n in nodes if n.op_type == "Mul"}
    factors |= {n.input[0] for n in nodes if n.op_type == "Unsqueeze" and n.output[0] in factors}
    for node in [node for node in graph.node if node.op_type == "ConstantOfShape"]:
        shape = numpy_helper.to_array(stored[node.input[0]]).tolist()
        values = _weights(rng, shape, node.output[0] in factors)
        graph.initializer.append(numpy_helper.from_array(values, node.output[0]))
        graph.node.remove(node)
    for entry in [entry for entry in graph.input if entry.name in stored]:
        graph.input.remove(entry)
    if nodes[-1].op_type == "Softmax":
        scores = helper.make_tensor_value_info(nodes[-1].input[0], onnx.TensorProto.FLOAT, None)
        graph.output.append(scores)
    model.ir_version = 4  # the first whose initializers need not be inputs
    return model


def measure(name: str, backend: str) -> Result:
    rng = np.random.default_rng(0)
    model = with_random_weights(name, rng)
    shape = [size.dim_value for size in model.graph.input[0].type.tensor_type.shape.dim]
    inputs = [rng.standard_normal(shape, np.float32)]
    expected = run_on_onnx_runtime(model, inputs)
    start = time.process_time()
    module = to_tosa(model)
    seconds, nodes = time.process_time() - start, len(model.graph.node)
    del model
    if backend == "arm":
        outputs = run_on_arm(module, inputs)
    else:
        check_with_arm(module)
        outputs = tosa_lite.evaluate(module, inputs)
    pairs = list(zip(expected, outputs, strict=True))
    assert all(wanted.shape == got.shape for wanted, got in pairs)
    error = np.max([np.abs(wanted - got).max() / np.abs(wanted).max() for wanted, got in pairs])
    names = [op.name for op in walk(module) if op.results and "const" not in op.name]
    return Result(nodes, len(names), names.count("tosa.transpose"), seconds, float(error))


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=", ".join(NAMES))
    parser.add_argument("--backend", choices=("numpy", "arm"), default="numpy", help=_BACKENDS)
    options = parser.parse_args(argv)
    if unknown := set(options.models) - set(NAMES):
        parser.error(f"there is no model {min(unknown)}")
    print(f"{'model':<14}{'nodes':>7}{'ops':>7}{'transposes':>12}{'compile s':>11}{'error':>10}")
    failed = not NAMES
    for name in options.models or NAMES:
        nodes, ops, transposes, seconds, error = measure(name, options.backend)
        is_right = error <= TOLERANCE and (name != "resnet50" or transposes <= 2)
        failed |= not is_right
        row = f"{name:<14}{nodes:>7}{ops:>7}{transposes:>12}{seconds:>11.1f}{error:>10.1e}"
        print(row if is_right else f"{row}  FAILED", flush=True)
    return int(failed)
