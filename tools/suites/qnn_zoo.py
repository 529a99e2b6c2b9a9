"""Runs the zoo on the HTP's emulator twice: as it is, and after `--target=qnn-htp`.

Each cell gives the provider alone, and then the provider on our model. The error is the largest
difference from ONNX Runtime's CPU, as a share of the output's largest value. The `qnn` variant is
quantized as Qualcomm's documentation advises. A model that comes out as it went in runs only once.
The two detectors are left out: `tools/conformance zoo` takes them through `--rest`.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import NamedTuple

import onnx

import tosa_lite
from tools import zoo
from tools.suites.qnn_models import Sample
from tools.zoo.measuring import error_between
from tools.zoo.targets import DETECTORS
from tosa_lite.checking.runners.qnn_htp_emulator import Emulator
from tosa_lite.formats.onnx import from_model, to_model
from tosa_lite.numerics import Array

_ALSO_QUANTIZED = (
    *("convnext_atto", "mobilenet_v3_small", "segnet", "pspnet"),
    *("yolov8n", "detr", "minilm_trained", "llama_tiny"),
)


class Cells(NamedTuple):
    on_cpu: str
    qnn_nodes: str
    error: str


_FAILED = Cells("fails", "-", "-")


def _measured(emulator: Emulator, source: Sample, expected: Sequence[Array]) -> Cells:
    try:
        run = emulator.run(source.model.SerializeToString(), [source.inputs], may_fall_back=True)
    except tosa_lite.EvaluationError:
        return _FAILED
    error = error_between(expected, run.outputs[0])
    return Cells(str(len(run.cpu_nodes)), str(run.qnn_nodes), f"{error:.2g}")


def _before_and_after(emulator: Emulator, name: str, variant: str) -> tuple[Cells, Cells]:
    source = Sample(onnx.load(zoo.model_path(name, variant)), zoo.sample_inputs(name))
    expected, module = source.expected(), from_model(source.model)
    tosa_lite.optimize(module, "target=qnn-htp{fallback=error}")
    result = source._replace(model=to_model(module))
    before = _measured(emulator, source, expected)
    is_unchanged = result.model.graph.node == source.model.graph.node
    return before, before if is_unchanged else _measured(emulator, result, expected)


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/conformance qnn_zoo", description=__doc__)
    whole = [name for name in zoo.NAMES if name not in DETECTORS]
    parser.add_argument("--models", nargs="+", choices=whole, default=whole, metavar="NAME")
    all_run_whole = True
    print("| Model | Variant | Nodes on the CPU | QNN nodes | Error |\n|---|---|--:|--:|--:|")
    with Emulator() as emulator:
        for name in parser.parse_args(argv).models:
            for variant in ("float", "qnn") if name in _ALSO_QUANTIZED else ("float",):
                before, after = _before_and_after(emulator, name, variant)
                all_run_whole &= after.on_cpu == "0"
                cells = " | ".join(map(" → ".join, zip(before, after)))
                print(f"| {name} | {variant} | {cells} |", flush=True)
    return int(not all_run_whole)
