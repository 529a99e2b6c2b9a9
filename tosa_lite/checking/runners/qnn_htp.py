"""Runs a program as it is on the emulator of Qualcomm's HTP."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tosa_lite.checking.runners.profile import Profile, Slack
from tosa_lite.checking.runners.qnn_htp_emulator import Emulator, Outcome
from tosa_lite.dialects.qnn.chips import DEFAULT_SOC
from tosa_lite.evaluation import entry_function
from tosa_lite.evaluation.evaluator import as_declared
from tosa_lite.ir.diagnostics import Diagnostic, EvaluationError, VerifyError, about, reporting_to
from tosa_lite.ir.types import view_of
from tosa_lite.numerics import Array, Undefined
from tosa_lite.numerics.elements import F16
from tosa_lite.targets.qnn.table import unjudged


def run(module: ModuleOp, inputs: Sequence[Array], function: str | None = None) -> list[Array]:
    """With CPU fallback off."""
    if not entry_function(module, function).function_type.outputs:
        return []  # ONNX Runtime refuses such a graph
    with Emulator() as emulator:
        (outputs,) = run_on(emulator, module, [inputs], function).outputs
    return _as_declared(outputs, module, function)


def _as_declared(outputs: Sequence[Array], module: ModuleOp, function: str | None) -> list[Array]:
    entry = entry_function(module, function)
    try:
        return list(map(as_declared, outputs, map(view_of, entry.function_type.outputs.data)))
    except Undefined as error:
        raise EvaluationError(about(entry, str(error))) from None


def run_on(
    emulator: Emulator,
    module: ModuleOp,
    runs: Sequence[Sequence[Array]],
    function: str | None = None,
    *,
    soc: int = DEFAULT_SOC,
    may_fall_back: bool = False,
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
        return emulator.run(path, runs, soc=soc, may_fall_back=may_fall_back)


class _Runs:
    """Those of one check. Nodes may fall to the CPU, unless the target was told to forbid that."""

    def __init__(self, passes: Sequence[ModulePass]) -> None:
        targets = [getattr(each, "target", each) for each in passes]
        own = [target for target in targets if hasattr(target, "soc")]
        self._soc: int = getattr(own[-1], "soc", DEFAULT_SOC) if own else DEFAULT_SOC
        self._is_strict = any(getattr(target, "fallback", None) == "error" for target in own)
        self._outcomes: dict[ModuleOp, Outcome] = {}

    def _outcome(
        self, module: ModuleOp, runs: Sequence[Sequence[Array]], name: str, *, may_fall_back: bool
    ) -> Outcome:
        with Emulator() as emulator:
            outcome = run_on(
                emulator, module, runs, name, soc=self._soc, may_fall_back=may_fall_back
            )
        self._outcomes[module] = outcome._replace(outputs=[])
        return outcome

    def run_each(
        self, module: ModuleOp, runs: Sequence[Sequence[Array]], name: str, *, is_ours: bool = True
    ) -> list[list[Array]]:
        if not entry_function(module, name).function_type.outputs:
            return [[] for _ in runs]
        outcome = self._outcome(module, runs, name, may_fall_back=not (is_ours and self._is_strict))
        return [_as_declared(outputs, module, name) for outputs in outcome.outputs]

    def remarks(self, original: ModuleOp, result: ModuleOp, name: str) -> list[Diagnostic]:
        if result not in self._outcomes:
            return []
        after = self._outcomes[result]
        try:
            alone = self._outcomes.get(original) or self._outcome(
                original, [], name, may_fall_back=True
            )
            before = _figures(alone)
        except EvaluationError:
            before = "does not load"
        summary = f"on the emulator, before: {before}; after: {_figures(after)}"
        lines = [Diagnostic("remark", f"qnn-htp: {summary}")]
        if after.cpu_nodes:
            counts = Counter(node.op_type for node in after.cpu_nodes)
            listed = ", ".join(f"{count} {op_type}" for op_type, count in counts.most_common())
            lines.append(Diagnostic("warning", f"qnn-htp: the provider left on the CPU: {listed}"))
        return lines


def _figures(outcome: Outcome) -> str:
    partitions = "1 partition" if len(outcome.graphs) == 1 else f"{len(outcome.graphs)} partitions"
    return f"{partitions}, {outcome.qnn_nodes} QNN nodes, {len(outcome.cpu_nodes)} on the CPU"


def _profile_for(passes: Sequence[ModulePass]) -> Profile:
    runs = _Runs(passes)
    run_original = partial(runs.run_each, is_ours=False)
    return PROFILE._replace(run_each=runs.run_each, run_original=run_original, remarks=runs.remarks)


# A convolution or a matrix product is good to about 8 bits, whatever its type.
_SLACK = Slack(F16, of_largest=2.0**-9, steps={8: 1, 16: 4}, steps_after_sum={8: 3, 16: 516})
PROFILE = Profile(
    _SLACK,
    takes_special_values=False,
    fuses=True,
    hides=unjudged.changes_as_an_output,
    leaves_open=unjudged.open_elements,
    for_passes=_profile_for,
)
