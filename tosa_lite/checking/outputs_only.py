"""For a program that only the backend can run, such as one with TOSA's block-scaled ops."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp

from tosa_lite.checking import runners
from tosa_lite.checking.comparison import Tolerance, first_difference
from tosa_lite.checking.original import Original
from tosa_lite.checking.styles import Style
from tosa_lite.checking.trials import first_trial, trial_like
from tosa_lite.numerics import Array

_TOLERANCE = Tolerance(relative=1e-5, of_scale=1e-6)  # both programs run on the same kernels


def difference_of_outputs(
    backend: str,
    original: Original,
    result: ModuleOp,
    styles: Sequence[Style],
    seed: int,
) -> str | None:
    """A sentence on the first one. Raises `EvaluationError`."""
    function, name = original.function, original.function.sym_name.data

    def run(inputs: Sequence[Array]) -> list[Array]:
        return runners.backend(backend).run(original.module, inputs, name)

    first = first_trial(function, run, seed, styles[0])
    others = (trial_like(first, function, run, seed, style, first.size) for style in styles[1:])
    for trial in (first, *filter(None, others)):
        outputs = runners.backend(backend).run(result, trial.inputs, name)
        for index, pair in enumerate(zip(trial.outputs, outputs)):
            if (difference := first_difference(*pair, _TOLERANCE)) is not None:
                return f"output {index} of @{name} {difference}, on {trial.style.name}"
    return None
