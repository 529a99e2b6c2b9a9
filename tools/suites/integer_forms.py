"""Takes each quantized layer in each type to integer TOSA, and holds it against ONNX Runtime.

The result runs on Arm's reference model and passes `--check`. For an Ethos-U, Vela compiles it.
"""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from itertools import product

import numpy as np
from onnx import ModelProto
from xdsl.dialects.builtin import ModuleOp

import tosa_lite
from tools.benchmarks import vela
from tools.suites.onnx_targets import run_on_onnx_runtime
from tools.suites.quantized_cases import CASES, TYPES, built
from tosa_lite.evaluation import entry_function
from tosa_lite.evaluation.ports import Port, input_ports, output_ports
from tosa_lite.formats.onnx import from_model
from tosa_lite.ir.types import type_of
from tosa_lite.numerics import Array

TARGETS = {
    "tosa": "target=tosa",
    "pro_int": "target=tosa{profiles=pro_int extensions=int16}",
    "ethos-u55": "target=ethos-u55{io-layout=nhwc}",
    "ethos-u85": "target=ethos-u85{io-layout=nhwc}",
}


def _written(x: Array, port: Port, dtype: np.dtype) -> Array:
    if x.dtype.kind == "f" and port.scale is not None:
        steps = np.rint(x / np.float32(port.scale)) + port.zero_point
        x = np.clip(steps, np.iinfo(dtype).min, np.iinfo(dtype).max)
    elif port.offset:
        x = x.astype(np.int64) + port.offset
    return np.ascontiguousarray(x.transpose(port.perm) if port.perm else x).astype(dtype)


def _read(y: Array, port: Port, dtype: np.dtype) -> Array:
    y = y.transpose(np.argsort(port.perm)) if port.perm else y
    if dtype.kind == "f" and port.scale is not None:
        return (y.astype(dtype) - port.zero_point) * dtype.type(port.scale)
    return (y.astype(np.int64) - port.offset if port.offset else y).astype(dtype)


def run_as_the_model(
    module: ModuleOp, inputs: Sequence[Array], like: Sequence[Array], backend: str = "arm"
) -> list[Array]:
    """Feeds and reads the function through its ports. `like` has the model's output types."""
    function = entry_function(module)
    dtypes = (type_of(argument).element.dtype for argument in function.args)
    written = list(map(_written, inputs, input_ports(function), dtypes))
    outputs = tosa_lite.evaluate(module, written, backend=backend)
    return list(map(_read, outputs, output_ports(function), (each.dtype for each in like)))


def compiled(model: ModelProto, target: str, check: bool = False) -> ModuleOp:
    module = from_model(model)
    tosa_lite.optimize(module, TARGETS[target], check=check)
    return module


def steps_off(model: ModelProto, module: ModuleOp, inputs: Sequence[Array]) -> int:
    """How far the outputs on Arm's model are from ONNX Runtime's, which must be integers."""
    expected = run_on_onnx_runtime(model, inputs)
    pairs = zip(expected, run_as_the_model(module, inputs, expected), strict=True)
    return max(int(np.abs(a.astype(np.int64) - b.reshape(a.shape)).max()) for a, b in pairs)


def problem(name: str, dtype: str, target: str, seed: int = 0) -> str | None:
    """Raises `tosa_lite.VerifyError` if the target declines the layer."""
    model, inputs = built(CASES[name], dtype, seed)
    try:
        module = compiled(model, target, check=True)
    except tosa_lite.CheckError as error:
        return str(error)
    if (steps := steps_off(model, module, inputs)) > CASES[name].allowed_steps(dtype):
        return f"it is {steps} steps from ONNX Runtime"
    if target in vela.DEFAULTS and vela.estimate(module, vela.DEFAULTS[target]) is None:
        return "Vela does not compile it"
    return None


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("tools/conformance integer_forms", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="that the layers' names must hold")
    parser.add_argument("--types", nargs="+", choices=TYPES, default=TYPES)
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(argv)
    names = [name for name in CASES if re.search(options.pattern, name)]
    right = declined = wrong = 0
    for name, dtype, target in product(names, options.types, options.targets):
        try:
            found = problem(name, dtype, target, options.seed)
            right, wrong = right + (found is None), wrong + (found is not None)
        except tosa_lite.VerifyError as error:
            found, declined = f"declined: {error.diagnostics[0].message}", declined + 1
        if found is not None:
            print(f"{name}; {dtype}; {target}: {found}", flush=True)
    print(f"{right} right, {declined} declined, {wrong} wrong")
    return int(wrong > 0)
