"""Lowers one case, for tests that look at the ops that it becomes."""

import numpy as np

import tosa_lite
from tools.suites.lowering_cases import Case
from tosa_lite.ir.xdsl_internals import walk


def lower(case: Case, shape: tuple[int, ...], passes: str = "decompose"):
    """`shape` is the result's."""
    results = [np.zeros(shape, case.operands[0].dtype)]
    results += [np.zeros(shape, np.int32)] * case.with_indices
    module = tosa_lite.parse(case.text(results))
    tosa_lite.optimize(module, f"{passes}{{{case.options}}}")
    return module


def op_names(module) -> list[str]:
    """Without constants, and without the dialect's name if that is `tosa`."""
    names = [op.name for op in walk(module) if op.name.startswith("tosa")]
    return [name.removeprefix("tosa.") for name in names if "const" not in name]


def noise(shape, dtype="float32") -> np.ndarray:
    random = np.random.default_rng(0)
    if np.dtype(dtype).kind == "f":
        return random.normal(size=shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
