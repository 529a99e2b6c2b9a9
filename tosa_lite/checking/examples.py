"""One run of a compiled function, for `--io-spec`'s header."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from tosa_lite.checking import runners
from tosa_lite.checking.compiled import Compiled
from tosa_lite.checking.original import Original, module_of
from tosa_lite.checking.trials import first_trial
from tosa_lite.formats.io_spec import Example
from tosa_lite.numerics import Array


def _outputs(function: FuncOp, inputs: Sequence[Array]) -> list[Array]:
    backend = runners.backend(runners.DEFAULT)
    return backend.run(module_of(function), inputs, function.sym_name.data)


def example_of(function: FuncOp, inputs: Sequence[Array] | None = None, seed: int = 0) -> Example:
    """Without `inputs`, it runs on the first ones that `--check` would make for the function."""
    if inputs is None:
        trial = first_trial(function, partial(_outputs, function), seed)
        return Example(trial.inputs, trial.outputs)
    return Example(inputs, _outputs(function, inputs))


def encoded_for(
    function: FuncOp, original: FuncOp, inputs: Sequence[Array], *, is_a_part: bool
) -> list[Array]:
    """The original's inputs, in the layouts and types that the compiled function takes."""
    compiled = Compiled(function, Original(original), by_name=is_a_part)
    given = dict[SSAValue, Array](zip(original.args, inputs))
    return compiled.encoded_inputs([given[source] for source in compiled.sources])
