"""Compiles random ONNX nodes to TOSA, and compares them on Arm's reference model with ONNX Runtime.

The nodes have random attributes, shapes and types. The command fails unless all of them agree.
"""

from __future__ import annotations

import argparse
import pkgutil
from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import islice

import numpy as np
import onnx
from onnx import helper, numpy_helper

import tosa_lite
from tools import suites
from tools.suites.onnx_random_nodes import Fixed, Node
from tools.suites.onnx_targets import difference, run_on_arm, run_on_onnx_runtime, to_tosa
from tosa_lite.numerics import Array

_BATCH = 20  # nodes in one model, as starting Arm's tools costs more than running them

# Each module onnx_random_*.py lists its functions from a random generator to a node.
FAMILIES = {
    generator.__name__: generator
    for module in pkgutil.iter_modules(suites.__path__)
    if module.name.startswith("onnx_random_")
    for generator in import_module(f"{suites.__name__}.{module.name}").GENERATORS
}


def model_of(nodes: Sequence[Node]) -> tuple[onnx.ModelProto, list[Array]]:
    """Nodes of one opset side by side, and the model's inputs."""
    graph, inputs = helper.make_graph([], "nodes", [], []), []
    for number, node in enumerate(nodes):
        names = ["" if x is None else f"x{number}_{n}" for n, x in enumerate(node.inputs)]
        for name, x in zip(names, node.inputs):
            if isinstance(x, Fixed):
                graph.initializer.append(numpy_helper.from_array(np.asarray(x.values), name))
            elif x is not None:
                kind = helper.np_dtype_to_tensor_dtype(x.dtype)
                graph.input.append(helper.make_tensor_value_info(name, kind, x.shape))
                inputs.append(x)
        while names and not names[-1]:
            names.pop()
        outputs = [f"y{number}_{n}" for n in range(node.outputs)]
        name = f"node{number}"
        graph.node.append(
            helper.make_node(
                node.op_type, names, outputs, name, None, node.domain, **node.attributes
            )
        )
        graph.output.extend(map(helper.make_empty_tensor_value_info, outputs))
    opsets = [helper.make_opsetid("", nodes[0].opset)]
    opsets += [helper.make_opsetid(domain, 1) for domain in {node.domain for node in nodes} - {""}]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10), inputs


def described(node: Node) -> str:
    def short(x: Array | Fixed | None) -> str:
        if isinstance(x, Fixed):
            return str(x.values.tolist()) if x.values.size <= 8 else f"const {short(x.values)}"
        return "-" if x is None else f"{x.dtype}{list(x.shape)}"

    return f"{node.op_type}-{node.opset}({', '.join(map(short, node.inputs))}) {node.attributes}"


def runnable(family: str, seed: int) -> Iterator[tuple[Node, list[Array]]]:
    """Nodes that ONNX Runtime takes and that give something, with what they give."""
    rng = np.random.default_rng(seed)
    for _ in range(1 << 20):
        node = FAMILIES[family](rng)
        try:
            expected = run_on_onnx_runtime(*model_of([node]))
        except Exception as error:
            if not type(error).__module__.startswith("onnxruntime"):
                raise
            continue
        if all(output.size for output in expected):
            yield node, expected


def _problems(cases: Sequence[tuple[Node, list[Array]]]) -> Iterator[str]:
    model, inputs = model_of([node for node, _ in cases])
    try:
        outputs = iter(run_on_arm(to_tosa(model), inputs))
    except tosa_lite.Error as error:
        if len(cases) == 1:
            yield f"{described(cases[0][0])}: {error}"
        else:
            alone = [problem for case in cases for problem in _problems([case])]
            yield from alone or [f"only together: {error}"]
        return
    for node, expected in cases:
        actual = list(islice(outputs, len(expected)))
        if problem := difference(expected, actual, node.tolerance, node.tolerance):
            yield f"{described(node)}: {problem}"


def problems(family: str, count: int, seed: int = 0) -> list[str]:
    """A line for each node that is declined or gives other values."""
    cases = list(islice(runnable(family, seed), count))
    assert len(cases) == count
    found = []
    for opset in sorted({node.opset for node, _ in cases}):
        same = [case for case in cases if case[0].opset == opset]
        for start in range(0, len(same), _BATCH):
            found += _problems(same[start : start + _BATCH])
    return found


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(FAMILIES))
    parser.add_argument("--count", type=int, default=300, help="nodes of each family")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(argv)
    if unknown := set(options.families) - set(FAMILIES):
        parser.error(f"there is no family {min(unknown)}")
    failed = False
    for family in options.families or FAMILIES:
        found = problems(family, options.count, options.seed)
        failed |= bool(found)
        summary = f"{family:<20}{options.count - len(found)} of {options.count} agree"
        print(*found, summary, sep="\n", flush=True)
    return int(failed)
