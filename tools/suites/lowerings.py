"""Lowers random pools, ROI pools and scatters, and runs them on Arm's reference model.

Each must become valid TOSA 1.0 at level 8K, by Arm's validator. The op's own meaning, and its
lowering on both NumPy and Arm's model, must equal a plain loop. The lowering must also equal ONNX
Runtime wherever that has the op with the same rules. Equal means exactly equal, except for float
averages and reordered sums and products, whose tolerance is 1e-5 in f32 and 4e-3 in f16.
"""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence

import numpy as np

import tosa_lite
from tools.suites.lowering_cases import KINDS, Case, random_case
from tools.suites.lowering_oracles import by_loop, by_onnx_runtime
from tools.suites.tosa_cases import arm_objection

_TOLERANCES = {"float32": 1e-5, "float16": 4e-3}


def assert_equal(case: Case, actual: list[np.ndarray], wanted: list[np.ndarray], who: str) -> None:
    """Exactly, but for float averages and for sums and products that may be reordered."""
    is_reordered = case.attributes.get("reduction") in ("ADD", "MUL") and not case.is_constant
    tolerance = _TOLERANCES.get(wanted[0].dtype.name) if is_reordered or "avg" in case.op else None
    for ours, theirs in zip(actual, wanted, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), who
        if tolerance is None:
            np.testing.assert_array_equal(ours, theirs, err_msg=who)
        else:
            np.testing.assert_allclose(ours, theirs, tolerance, tolerance, err_msg=who)


def _at_boundary(x: np.ndarray) -> np.ndarray:
    """As a TOSA function takes it."""
    return x.astype(np.int32) if x.dtype == np.int64 else x.view(x.dtype.str.replace("u", "i"))


def check_case(case: Case, *, whole_pipeline: bool = False) -> bool:
    """Raises AssertionError on a fault. Returns whether ONNX Runtime could have a say."""
    wanted, inputs = by_loop(case), case.inputs
    module = tosa_lite.parse(case.text(wanted))
    assert_equal(case, tosa_lite.evaluate(module, inputs), wanted, "the op's meaning")
    remarks = tosa_lite.optimize(module, f"decompose{{{case.options}}}")
    assert "tosa_lite." not in tosa_lite.to_text(module), "\n".join(map(str, remarks))
    assert_equal(case, tosa_lite.evaluate(module, inputs), wanted, "the lowering on NumPy")

    is_foreign = case.zero_point is not None or any(
        _at_boundary(x).dtype != x.dtype for x in inputs
    )
    if whole_pipeline or is_foreign:  # Arm's tools take no signature with such types
        tosa_lite.optimize(module, "target=tosa")
    text = tosa_lite.to_text(module, "keyword", generic=True)
    objection = arm_objection(re.sub(r"!quant.uniform<(i\d+):[^>]*>", r"\1", text))
    assert objection is None, objection
    on_arm = tosa_lite.evaluate(module, list(map(_at_boundary, inputs)), backend="arm")
    on_arm[0] = on_arm[0].view(wanted[0].dtype)
    assert_equal(case, on_arm, wanted, "the lowering on Arm's model")
    from_onnx = by_onnx_runtime(case)
    if from_onnx is not None:
        assert_equal(case, on_arm, from_onnx, "against ONNX Runtime")
    return from_onnx is not None


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="tools/conformance lowerings", description=__doc__)
    parser.add_argument("kinds", nargs="?", default=".*", help=f"a pattern over {', '.join(KINDS)}")
    parser.add_argument("--count", type=int, default=300, help="configurations of each kind")
    parser.add_argument("--seed", type=int, default=0, help="of the first configuration")
    arguments = parser.parse_args(argv)
    kinds = [kind for kind in KINDS if re.fullmatch(arguments.kinds, kind)]
    if not kinds or arguments.count < 1:
        parser.error("that selects no configuration")
    faults = []
    print(f"{'kind':18} {'right':>6} {'wrong':>6} {'also held against ONNX Runtime':>31}")
    for kind in kinds:
        outcomes = []
        for seed in range(arguments.seed, arguments.seed + arguments.count):
            try:
                case = random_case(kind, seed)
                outcomes.append(check_case(case, whole_pipeline=seed % 2 == 1))
            except (AssertionError, tosa_lite.Error) as fault:
                faults.append(f"{kind} --seed {seed} --count 1: {fault}")
        right = len(outcomes)
        print(f"{kind:18} {right:6} {arguments.count - right:6} {sum(outcomes):31}", flush=True)
    print(*faults, sep="\n")
    return 1 if faults else 0
