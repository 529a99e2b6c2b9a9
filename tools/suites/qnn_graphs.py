"""Random graphs of several nodes through `--target=qnn-htp`, on the HTP's emulator.

The graphs have two to nine nodes, in float, fp16, u8 and u16. A fault is an invalid file, a false
line in the report, or a wrong value: one that is off by more than 2% of the largest, plus three
times what quantizing alone does to it. Each fault is shrunk to the fewest nodes that show it, and
printed.
"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Sequence
from enum import Enum
from itertools import combinations
from typing import NamedTuple

import numpy as np
import onnx

import tosa_lite
from tools.suites.qnn_graph_maker import Graph, random_graph
from tools.suites.qnn_models import QUANTIZED, in_fp16, quantized
from tosa_lite.checking.runners.qnn_htp_emulator import Emulator, Outcome
from tosa_lite.formats.onnx import from_model, to_model
from tosa_lite.numerics import Array

TYPES = ("float", "fp16", "u8", "u16")

# An output is wrong if it is further from the CPU's than this share of its largest value, plus a
# multiple of what the type's own rounding does to it on the CPU.
_SHARE = 0.02
_ROUNDINGS = 3
_SHARE_OF_INDICES = 0.25  # that may differ, since near ties may go either way


class Finding(Enum):
    AS_IT_CAME = "as it came"
    REWRITTEN = "rewritten"
    GUARDED = "rewritten though right"  # the provider alone was whole and right on these values
    REPORTED = "reported"  # we say truly that it does not run whole, or that we do not know
    INVALID = "invalid file"
    WRONG = "silent wrong value"
    FALSE_REPORT = "false report"


FAULTS = (Finding.INVALID, Finding.WRONG, Finding.FALSE_REPORT)


class Verdict(NamedTuple):
    finding: Finding
    detail: str = ""


def _error(want: Array, got: Array) -> float:
    if want.shape != got.shape:
        return np.inf
    if want.dtype.kind != "f":
        return float((want != got).mean())
    distance = np.nan_to_num(np.abs(want.astype(float) - got), nan=np.inf).max()
    largest = max(np.abs(want.astype(float)).max(), np.finfo(np.float16).tiny)
    return float(distance) / float(largest)


class Trial:
    """One graph in one type."""

    def __init__(self, graph: Graph, type_name: str, emulator: Emulator) -> None:
        self._emulator, plain = emulator, graph.sample()
        exact = plain.expected()
        if type_name in QUANTIZED:
            self.sample = quantized(plain, type_name)
            self._expected = self.sample.expected()
        else:
            self.sample, self._expected = in_fp16(plain) if type_name == "fp16" else plain, exact
        self._allowed = [
            (_SHARE if want.dtype.kind == "f" else _SHARE_OF_INDICES) + _ROUNDINGS * _error(*pair)
            for want, *pair in zip(exact, exact, self._expected)
        ]

    def _run(self, model: onnx.ModelProto) -> Outcome:
        runs = [self.sample.inputs]
        return self._emulator.run(model.SerializeToString(), runs, may_fall_back=True)

    def _excess(self, outcome: Outcome) -> str | None:
        for want, got, allowed in zip(self._expected, outcome.outputs[0], self._allowed):
            if (error := _error(want, got)) > allowed:
                return f"off by {error:.2g}, where {allowed:.2g} is allowed"
        return None

    def _is_fine_alone(self) -> bool:
        try:
            outcome = self._run(self.sample.model)
        except tosa_lite.EvaluationError:
            return False
        return not outcome.cpu_nodes and self._excess(outcome) is None

    def verdict(self, *, tries_alone: bool = False) -> Verdict:
        module = from_model(self.sample.model)
        try:
            *lines, summary = tosa_lite.optimize(module, "target=qnn-htp")
        except tosa_lite.VerifyError as error:
            return Verdict(
                Finding.FALSE_REPORT if self._is_fine_alone() else Finding.REPORTED, str(error)
            )
        try:
            model = to_model(module)
            onnx.checker.check_model(model, full_check=True)
        except (
            tosa_lite.Error,
            onnx.checker.ValidationError,
            onnx.shape_inference.InferenceError,
        ) as error:
            return Verdict(Finding.INVALID, str(error))
        said = "; ".join(line.message for line in lines)
        try:
            outcome = self._run(model)
        except tosa_lite.EvaluationError as error:
            return Verdict(Finding.FALSE_REPORT, f"it does not run ({error}). {said}")
        if (excess := self._excess(outcome)) is not None:
            return Verdict(Finding.WRONG, f"{excess}. {said}")
        claims_fallback = ", 0 left on the CPU" not in summary.message
        if claims_fallback != bool(outcome.cpu_nodes) and "not known" not in summary.message:
            return Verdict(Finding.FALSE_REPORT, f"on the CPU: {outcome.cpu_nodes}. {said}")
        if outcome.cpu_nodes:
            return Verdict(Finding.REPORTED, said)
        if list(model.graph.node) == list(self.sample.model.graph.node):
            return Verdict(Finding.AS_IT_CAME)
        return Verdict(
            Finding.GUARDED if tries_alone and self._is_fine_alone() else Finding.REWRITTEN, said
        )


def shrunk(
    graph: Graph, type_name: str, verdict: Verdict, emulator: Emulator
) -> tuple[Graph, Verdict]:
    """The shortest run of its nodes with the same finding."""
    spans = combinations(range(len(graph.nodes) + 1), 2)
    for start, stop in sorted(spans, key=lambda span: span[1] - span[0])[:-1]:
        part = graph._replace(nodes=graph.nodes[start:stop])
        if (own := Trial(part, type_name, emulator).verdict()).finding is verdict.finding:
            return part, own
    return graph, verdict


def described(graph: Graph) -> str:
    def tensor(name: str) -> str:
        values = graph.values[name]
        if name in graph.constants and values.dtype.kind == "i" and values.ndim <= 1:
            return str(values.tolist())
        kind = "const" if name in graph.constants else name
        return f"{kind}{'' if values.dtype.kind == 'f' else f':{values.dtype}'}{list(values.shape)}"

    lines = []
    for node in graph.nodes:
        attrs = [f"{a.name}={onnx.helper.get_attribute_value(a)}" for a in node.attribute]
        arguments = ", ".join([*map(tensor, filter(None, node.input)), *attrs])
        lines.append(f"    {', '.join(map(tensor, node.output))} = {node.op_type}({arguments})")
    return "\n".join(lines)


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/conformance qnn_graphs", description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="graphs, in the types by turns")
    parser.add_argument("--seed", type=int, default=0, help="of the first graph")
    parser.add_argument("--seeds", type=int, nargs="+", help="only these graphs")
    parser.add_argument("--types", nargs="+", choices=[*TYPES, "i8"], default=TYPES)
    parser.add_argument(
        "--verbose", action="store_true", help="also say what was rewritten though right"
    )
    options, counts = parser.parse_args(argv), Counter[Finding]()
    with Emulator() as emulator:
        for seed in options.seeds or range(options.seed, options.seed + options.count):
            graph, type_name = random_graph(seed), options.types[seed % len(options.types)]
            verdict = Trial(graph, type_name, emulator).verdict(tries_alone=options.verbose)
            counts[verdict.finding] += 1
            if verdict.finding in FAULTS:
                graph, verdict = shrunk(graph, type_name, verdict, emulator)
            is_notable = options.verbose and verdict.finding in (Finding.REPORTED, Finding.GUARDED)
            if verdict.finding in FAULTS or is_notable:
                finding, detail = verdict
                print(f"seed {seed}, {type_name}: {finding.value}: {detail}", flush=True)
            if verdict.finding in FAULTS:
                print(described(graph), flush=True)
    shown = [finding for finding in Finding if options.verbose or finding is not Finding.GUARDED]
    print(", ".join(f"{counts[finding]} {finding.value}" for finding in shown))
    return int(any(counts[finding] for finding in FAULTS))
