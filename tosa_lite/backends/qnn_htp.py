"""Runs a program as it is on the emulator of Qualcomm's HTP, with CPU fallback off."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, sqrt
from pathlib import Path
from tempfile import TemporaryDirectory

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.backends.qnn_htp_emulator import Emulator, Outcome
from tosa_lite.dialects import qnn
from tosa_lite.evaluation import entry_function
from tosa_lite.evaluation.comparison import Tolerance
from tosa_lite.evaluation.signature import functions_of
from tosa_lite.evaluation.walker import as_declared
from tosa_lite.ir.diagnostics import EvaluationError, VerifyError, about, reporting_to
from tosa_lite.ir.types import type_of, view_of
from tosa_lite.numerics import Array, Undefined

TAME_INPUTS = True

_FP16_STEP = 2.0**-10


def run(module: ModuleOp, inputs: Sequence[Array], function: str | None = None) -> list[Array]:
    entry = entry_function(module, function)
    with Emulator() as emulator:
        (outputs,) = run_on(emulator, module, [inputs], function).outputs
    try:
        return list(map(as_declared, outputs, map(view_of, entry.function_type.outputs.data)))
    except Undefined as error:
        raise EvaluationError(about(entry, str(error))) from None


def run_on(
    emulator: Emulator,
    module: ModuleOp,
    runs: Sequence[Sequence[Array]],
    function: str | None = None,
) -> Outcome:
    """For callers with many programs or many inputs, and those who want the provider's graph."""
    from tosa_lite.formats.onnx.exporter import export

    try:
        with reporting_to(None):
            model, weights = export(module, function)
    except VerifyError as error:
        raise EvaluationError(*error.diagnostics) from None
    with TemporaryDirectory(prefix="tosa-lite-") as folder:
        path = Path(folder, "model.onnx")
        for name, pieces in weights.files(model, path).items():
            with path.with_name(name or path.name).open("wb") as file:
                file.writelines(pieces)
        return emulator.run(path, runs)


def _rounds(op: Operation) -> bool:
    elements = [type_of(result).element for result in op.results]
    if not op.operands or not any(e.is_float or e.quantization for e in elements):
        return False
    if isinstance(op, qnn.ScatterElements | qnn.ScatterNd):
        return op.reduction in ("ADD", "MUL")
    moves = isinstance(op, qnn.Cast | qnn.Pad | qnn.Relu) or getattr(op, "SELECTS", False)
    return not moves


def tolerance(module: ModuleOp) -> list[Tolerance] | Tolerance:
    """For each output. Rounding errors grow as the root of the longest chain of ops that round."""
    by_function = []
    for function in functions_of(module):
        depths: dict[SSAValue, int] = {}
        *ops, ending = function.body.blocks[0].ops
        for op in ops:
            depth = max((depths.get(value, 0) for value in op.operands), default=0) + _rounds(op)
            depths.update(dict.fromkeys(op.results, depth))
        by_function.append([depths.get(value, 0) for value in ending.operands])
    if len(by_function) == 1:
        return list(map(_after, by_function[0]))
    return _after(max((depth for depths in by_function for depth in depths), default=0))


def _after(roundings: int) -> Tolerance:
    growth = sqrt(roundings)
    steps = max(ceil(growth / 2), 1)
    return Tolerance(
        relative=_FP16_STEP, of_scale=2 * _FP16_STEP * growth, absolute=2.0**-14, steps=steps
    )
