"""The targets that the table takes each model through. A new one is a row of `TARGETS`."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx.helper import tensor_dtype_to_np_dtype

from tools.zoo.trial import Trial

USUAL_LIST = Path(__file__).with_name("usual_operators.txt")
DETECTORS = "ssdlite", "faster_rcnn"  # their last nodes have sizes that depend on the data
_OP_STATISTIC = re.compile(r"^ +(\w+\.\w+) +, (\d+)$", re.MULTILINE)
_NO_WORK = {"builtin.module", "func.func", "func.return", "tosa.const", "tosa.const_shape"}


class Run(NamedTuple):
    outputs: Sequence[np.ndarray]  # as the ONNX model gives them
    on_cpu: Sequence[str] | None = None  # the operator of each node that an NPU left


class Target(NamedTuple):
    flags: Sequence[str]  # of tosa-lite-opt
    suffix: str  # of the file that it writes
    run: Callable[[Trial, Path], Run]
    tolerance: float = 0  # counts where it is wider than the variant's
    variants: Sequence[str] = ("float",)  # those that it takes when none are asked for
    models: Sequence[str] | None = None  # likewise, if it is not for all


def _in_onnx_runtime(trial: Trial, model: Path) -> Run:
    return Run(trial.run_onnx(model, trial.inputs))


def _as_tosa(trial: Trial, program: Path) -> Run:
    # TOSA 1.0 has no i64, so the target narrows such inputs.
    inputs = [x.astype(np.int32) if x.dtype == np.int64 else x for x in trial.inputs]
    return Run(trial.run_tosa(program, inputs))


def _on_integers(trial: Trial, program: Path) -> Run:
    """Quantizes the inputs and dequantizes the outputs, as `--io-spec` says."""
    spec = json.loads((trial.folder / "io.json").read_text())

    def written(x: np.ndarray, entry: dict[str, Any]) -> np.ndarray:
        if x.dtype.kind == "f":
            limits = np.iinfo(entry["dtype"])
            x = (np.rint(x / entry["scale"]) + entry["zero_point"]).clip(limits.min, limits.max)
        return x.astype(entry["dtype"])

    def read(y: np.ndarray, entry: dict[str, Any]) -> np.ndarray:
        if "scale" not in entry:
            return y
        return (y.astype(np.float32) - entry["zero_point"]) * np.float32(entry["scale"])

    outputs = trial.run_tosa(program, list(map(written, trial.inputs, spec["inputs"])))
    return Run(list(map(read, outputs, spec["outputs"])))


def _on_the_emulator(trial: Trial, model: Path) -> Run:
    outputs = trial.run_onnx(model, trial.inputs, "--htp", "on_cpu.json")
    return Run(outputs, json.loads((trial.folder / "on_cpu.json").read_text()))


def _run_with_rest(run_leading: Callable[[Trial, Path], Run], trial: Trial, program: Path) -> Run:
    """For a target that keeps layouts, and models whose leading part reads every input."""
    spec = json.loads((trial.folder / "io.json").read_text())
    leading = run_leading(trial, program)
    names = [entry["name"] for entry in (*spec["inputs"], *spec["outputs"])]
    tensors = dict(zip(names, (*trial.inputs, *leading.outputs), strict=True))
    rest = trial.folder / "rest.onnx"
    inputs = [
        tensors[info.name].astype(tensor_dtype_to_np_dtype(info.type.tensor_type.elem_type))
        for info in onnx.load(rest).graph.input
    ]
    return Run(trial.run_onnx(rest, inputs), leading.on_cpu)


def _with_rest(target: Target) -> Target:
    return target._replace(
        flags=[*target.flags, "--rest", "rest.onnx", "--io-spec", "io.json"],
        run=partial(_run_with_rest, target.run),
        models=DETECTORS,
    )


TARGETS = {
    "decompose": Target(["--decompose", "--canonicalize"], ".onnx", _in_onnx_runtime),
    "onnx": Target([f"--target=onnx supported='{USUAL_LIST}'"], ".onnx", _in_onnx_runtime),
    "tosa": Target(["--target=tosa"], ".mlir", _as_tosa),
    "qnn-htp": Target(["--target=qnn-htp"], ".onnx", _on_the_emulator, tolerance=2e-2),
}
TARGETS |= {
    name: Target([f"--target={name}", "--io-spec", "io.json"], ".mlir", _on_integers, 0, ("int8",))
    for name in ("ethos-u55", "ethos-u85")
}
TARGETS |= {"tosa+rest": _with_rest(TARGETS["tosa"]), "htp+rest": _with_rest(TARGETS["qnn-htp"])}


def _nodes_in(graph: onnx.GraphProto) -> int:
    subgraphs = [a.g for node in graph.node for a in node.attribute if a.HasField("g")]
    return sum(node.op_type != "Constant" for node in graph.node) + sum(map(_nodes_in, subgraphs))


def count_ops(program: Path, op_statistics: str) -> int:
    """Without constants: an ONNX file's nodes, or else the ops that `--print-op-stats` listed."""
    if program.suffix == ".onnx":
        return _nodes_in(onnx.load(program, load_external_data=False).graph)
    return sum(int(n) for name, n in _OP_STATISTIC.findall(op_statistics) if name not in _NO_WORK)
