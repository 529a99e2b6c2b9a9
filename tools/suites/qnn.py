"""Random pools, windows, scatters and ROI pools, and ONNX's node tests, on the HTP's emulator."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Sequence
from itertools import product

import tosa_lite
from tools.suites import qnn_nodes
from tools.suites.qnn_cases import RANDOM, TYPES, Graph
from tosa_lite.checking.runners import qnn_htp
from tosa_lite.checking.runners.qnn_htp_emulator import Emulator
from tosa_lite.formats.onnx import from_model

_KINDS = [*RANDOM, "nodes"]


def faults(
    emulator: Emulator, graph: Graph, passes: str | None = "target=qnn-htp{fallback=error}"
) -> list[str]:
    """Where the emulator, after the passes, departs from ONNX Runtime's CPU on the original."""
    model = graph.model()
    try:
        if passes is None:
            (outputs,) = emulator.run(model.SerializeToString(), [graph.inputs]).outputs
        else:
            module = from_model(model)
            tosa_lite.optimize(module, passes)
            (outputs,) = qnn_htp.run_on(emulator, module, [graph.inputs]).outputs
    except tosa_lite.Error as error:
        return [f"{graph.checks[0][0]}: {error}"]
    return graph.differences(model, outputs)


def _wrong_node_tests(emulator: Emulator) -> int:
    counts = Counter[str]()
    for test in qnn_nodes.translated_tests():
        verdict = qnn_nodes.outcome(test, emulator)
        if verdict not in ("passed", "declined"):
            print(f"  {test.name}: {verdict}", flush=True)
            verdict = "wrong"
        counts[verdict] += 1
    print("node tests:", ", ".join(f"{counts[v]} {v}" for v in ("passed", "declined", "wrong")))
    return counts["wrong"]


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/conformance qnn", description=__doc__)
    parser.add_argument("--count", type=int, default=40, help="cases of each kind in each type")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kinds", nargs="+", choices=_KINDS, default=_KINDS)
    options, wrong = parser.parse_args(argv), Counter[tuple[str, str]]()
    with Emulator() as emulator:
        for kind, (index, name) in product(
            [k for k in options.kinds if k in RANDOM], enumerate(TYPES)
        ):
            for seed in range(options.seed, options.seed + options.count):
                graph = Graph(
                    name, seed * len(TYPES) + index, mixed=name != "float" and seed % 2 == 1
                )
                RANDOM[kind](graph)
                for fault in faults(emulator, graph)[:1]:
                    wrong[kind, name] += 1
                    print(f"  {name}, seed {seed}: {fault}", flush=True)
            print(f"{kind:8} {name:6} {options.count} cases, {wrong[kind, name]} wrong", flush=True)
        if "nodes" in options.kinds:
            wrong["nodes", ""] = _wrong_node_tests(emulator)
    return int(wrong.total() > 0)
