"""Plants faults in conversions of the zoo's models, and prints the share that `--check` catches.

Each kind of fault is planted in one layer at a time, at a few depths of each model, and the faulty
model is then compiled in the place of the right one. A fault counts only if it changes ONNX
Runtime's output on the zoo's sample input. The check uses its default backend and generated
inputs. The variant `qnn` has activations of 16 bits.
"""

from __future__ import annotations

import argparse
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import onnx
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

import tosa_lite
from tools import zoo
from tools.suites.planted_faults_kinds import KINDS, NotApplicable, Site, layers_of
from tosa_lite.checking.original import Original
from tosa_lite.checking.runners.onnx_session import Session
from tosa_lite.evaluation import entry_function
from tosa_lite.formats.onnx import from_model
from tosa_lite.ir.types import type_of
from tosa_lite.numerics import Array

REQUIRED_SHARE = 0.95
_SMALLER_MODELS = "ds_cnn_keywords", "espcn", "pspnet", "llama_tiny", "squeezenet1_1"


@dataclass(frozen=True)
class Become(ModulePass):
    """A buggy conversion: it puts another program in the module's place, and runs a pipeline."""

    name = "become"

    other: ModuleOp
    pipeline: str = ""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        other = self.other.clone()
        op.detach_region(op.body)
        op.add_region(other.detach_region(other.body))
        if self.pipeline:
            tosa_lite.optimize(op, self.pipeline)


class Outcome(NamedTuple):
    kind: str
    layer: str
    is_caught: bool


def planted(
    model: onnx.ModelProto, inputs: Sequence[Array], pipeline: str, depths: int, seed: int
) -> Iterator[Outcome]:
    """Each kind of fault at that many depths, if it changes ONNX Runtime's output on `inputs`.

    Raises `tosa_lite.Error` if the model does not convert, or fails its check with no fault in it.
    """
    module = from_model(model)
    tosa_lite.optimize(module.clone(), pipeline, check=True)
    types = {name: type_of(x) for name, x in Original(entry_function(module)).by_name.items()}
    expected = _outputs(model, inputs)
    for kind, plant in KINDS.items():
        random = np.random.default_rng([seed, zlib.crc32(kind.encode())])
        for layers in np.array_split(layers_of(model), depths):
            for place in random.permutation(layers):
                site = Site(model, int(place), types, int(random.integers(1 << 31)))
                try:
                    plant(site)
                except NotApplicable:
                    continue
                if not all(map(np.array_equal, expected, _outputs(site.model, inputs))):
                    layer = model.graph.node[place].name
                    yield Outcome(kind, layer, _is_caught(module, site.model, pipeline))
                break


def _outputs(model: onnx.ModelProto, inputs: Sequence[Array]) -> list[Array]:
    return Session(model.SerializeToString(), threads=1).run(inputs)


def _is_caught(right: ModuleOp, wrong: onnx.ModelProto, pipeline: str) -> bool:
    try:
        tosa_lite.optimize(right.clone(), [Become(from_model(wrong), pipeline)], check=True)
    except tosa_lite.CheckError:
        return True
    return False


def _share(outcomes: Sequence[Outcome]) -> str:
    return f"{sum(each.is_caught for each in outcomes)} of {len(outcomes)}" if outcomes else "-"


def _print_table(by_variant: dict[str, list[Outcome]]) -> None:
    print(f"\n| Fault | {' | '.join(by_variant)} |\n|---|{'---|' * len(by_variant)}")
    for kind in KINDS:
        cells = (
            _share([each for each in found if each.kind == kind]) for found in by_variant.values()
        )
        print(f"| {kind} | {' | '.join(cells)} |")
    print(f"| all | {' | '.join(map(_share, by_variant.values()))} |")


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("tools/conformance planted_faults", description=__doc__)
    parser.add_argument(
        "--models", nargs="+", choices=zoo.NAMES, default=_SMALLER_MODELS, metavar="NAME"
    )
    parser.add_argument("--variants", nargs="+", choices=zoo.VARIANTS, default=list(zoo.VARIANTS))
    parser.add_argument("--pipeline", default="target=tosa")
    parser.add_argument("--depths", type=int, default=3, help="for each kind of fault in a model")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(argv)
    by_variant: dict[str, list[Outcome]] = {variant: [] for variant in options.variants}
    has_failed = False
    for name in options.models:
        for variant, outcomes in by_variant.items():
            model, inputs = onnx.load(zoo.model_path(name, variant)), zoo.sample_inputs(name)
            try:
                found = list(planted(model, inputs, options.pipeline, options.depths, options.seed))
            except tosa_lite.Error as error:
                has_failed |= isinstance(error, tosa_lite.CheckError)
                print(f"{name} {variant}: left out: {error.diagnostics[0].message}", flush=True)
                continue
            outcomes += found
            escaped = [
                f"; missed {each.kind} in {each.layer}" for each in found if not each.is_caught
            ]
            print(f"{name} {variant}: {_share(found)}{''.join(escaped)}", flush=True)
    _print_table(by_variant)
    shares = (np.mean([each.is_caught for each in found] or [0]) for found in by_variant.values())
    return int(has_failed or min(shares) < REQUIRED_SHARE)
