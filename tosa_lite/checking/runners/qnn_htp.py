"""Runs a program as it is on the emulator of Qualcomm's HTP, with CPU fallback off."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from xdsl.dialects.builtin import ModuleOp

from tosa_lite.checking.runners.profile import Profile, Slack
from tosa_lite.checking.runners.qnn_htp_emulator import Emulator, Outcome
from tosa_lite.evaluation import entry_function
from tosa_lite.evaluation.evaluator import as_declared
from tosa_lite.ir.diagnostics import EvaluationError, VerifyError, about, reporting_to
from tosa_lite.ir.types import view_of
from tosa_lite.numerics import Array, Undefined
from tosa_lite.numerics.elements import F16


def run(module: ModuleOp, inputs: Sequence[Array], function: str | None = None) -> list[Array]:
    (outputs,) = run_each(module, [inputs], function)
    return outputs


def run_each(
    module: ModuleOp, runs: Sequence[Sequence[Array]], function: str | None = None
) -> list[list[Array]]:
    entry = entry_function(module, function)
    if not entry.function_type.outputs:
        return [[] for _ in runs]  # ONNX Runtime refuses such a graph
    with Emulator() as emulator:
        outcome = run_on(emulator, module, runs, function)
    declared = list(map(view_of, entry.function_type.outputs.data))
    try:
        return [list(map(as_declared, outputs, declared)) for outputs in outcome.outputs]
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


# A convolution or a matrix product is good to about 8 bits, whatever its type.
_SLACK = Slack(F16, of_largest=2.0**-9, steps={8: 1, 16: 4}, steps_after_sum={8: 3, 16: 516})
PROFILE = Profile(_SLACK, takes_special_values=False, fuses=True, run_each=run_each)
