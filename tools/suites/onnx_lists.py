"""Fits random nodes to lists of operators, and compares them with the originals in ONNX Runtime.

Each node is fitted to three lists: the "usual" one in `tools/zoo/usual_operators.txt`, a list of
"all others" than its own operator, and a "random" one. A node is "declined" if it cannot be made to
fit, which the user sees as an error.
"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from xdsl.dialects.builtin import ModuleOp

import tosa_lite
from tools.suites import onnx_random
from tools.suites.onnx_targets import difference, run_on_onnx_runtime
from tools.zoo.targets import USUAL_LIST
from tosa_lite.dialects.onnx.operators import PURE
from tosa_lite.formats.onnx import from_model, to_model
from tosa_lite.formats.onnx.protos import all_nodes
from tosa_lite.lowering.elementary import ERF_FOR_F32

USUAL = frozenset(USUAL_LIST.read_text().partition("\n")[2].split())
_DROPPED, _ADDED = 0.15, 0.3  # the shares of a random list's operators


def fitted(
    model: onnx.ModelProto | ModuleOp, listed: Collection[str], *, check: bool = False
) -> onnx.ModelProto:
    """Raises `VerifyError` if it does not fit, and `AssertionError` if it wrongly claims to."""
    module = model if isinstance(model, ModuleOp) else from_model(model)
    with TemporaryDirectory() as folder:
        path = Path(folder, "operators.txt")
        path.write_text("\n".join(listed))
        tosa_lite.optimize(module, f"target=onnx{{supported='{path}'}}", check=check)
    result = to_model(module)
    unlisted = {node.op_type for node in all_nodes(result.graph.node)} - {*listed, "Constant"}
    assert not unlisted, f"it is written with {sorted(unlisted)}"
    return result


def _lists(op_type: str, rng: np.random.Generator) -> Iterator[tuple[str, Collection[str]]]:
    yield "usual", USUAL
    yield "all others", PURE - {op_type}
    kept = {name for name in sorted(USUAL) if rng.random() > _DROPPED}
    added = {name for name in sorted(PURE - USUAL) if rng.random() < _ADDED}
    yield "random", (kept | added) - {op_type}


def outcomes(family: str, count: int, seed: int) -> Iterator[tuple[str, str, str]]:
    """For each node and list: the list, "right", "declined" or "wrong", and the details."""
    rng = np.random.default_rng(seed)
    for node, expected in islice(onnx_random.runnable(family, seed), count):
        model, inputs = onnx_random.model_of([node])
        for label, listed in _lists(node.op_type, rng):
            case = f"{onnx_random.described(node)} without {sorted(USUAL - set(listed))}"
            try:
                result = fitted(model, listed)
            except tosa_lite.VerifyError as error:
                yield label, "declined", f"{case}: {error}"
                continue
            actual = run_on_onnx_runtime(result, inputs)
            tolerance = max(
                node.tolerance, ERF_FOR_F32.error if node.op_type in ("Erf", "Gelu") else 0
            )
            problem = difference(expected, actual, node.tolerance, tolerance)
            yield label, "wrong" if problem else "right", f"{case}: {problem}"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    families = onnx_random.FAMILIES
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(families))
    parser.add_argument("--count", type=int, default=100, help="nodes of each family")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--declined", action="store_true", help="show what does not fit too")
    options = parser.parse_args(argv)
    if unknown := set(options.families) - set(families):
        parser.error(f"there is no family {min(unknown)}")
    counts: Counter[tuple[str, str]] = Counter()
    for family in options.families or families:
        for label, outcome, details in outcomes(family, options.count, options.seed):
            counts[label, outcome] += 1
            if outcome == "wrong" or (outcome == "declined" and options.declined):
                print(f"{outcome} ({label}): {details}", flush=True)
    for (label, outcome), count in sorted(counts.items()):
        print(f"{label}: {count} {outcome}")
    return int(any(outcome == "wrong" for _, outcome in counts))
