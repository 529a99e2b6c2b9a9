"""A whole exported program in ONNX Runtime, on the CPU."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from xdsl.dialects.builtin import ModuleOp

from tosa_lite.checking.runners import numpy_runner
from tosa_lite.checking.runners.onnx_carried import run_node
from tosa_lite.checking.runners.onnx_rules import is_foreign_to_runtime, may_trap
from tosa_lite.checking.runners.onnx_session import (
    Session,
    runtime,
    seed_random_nodes,
    widen_interface,
)
from tosa_lite.checking.runners.profile import Profile, Slack
from tosa_lite.evaluation import entry_function
from tosa_lite.evaluation.evaluator import as_declared
from tosa_lite.formats.files import write_files
from tosa_lite.ir.diagnostics import EvaluationError, VerifyError, about, reporting_to
from tosa_lite.ir.types import view_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.numerics import Array, Undefined

__all__ = ["PROFILE", "run", "run_node"]

# The runtime's own pools have no single rule for NaN and -inf, or for the sign of a zero.
PROFILE = Profile(Slack(), takes_special_values=False, gross_error=np.inf)


def run(module: ModuleOp, inputs: Sequence[Array], function: str | None = None) -> list[Array]:
    """Nodes that the runtime lacks, or pads otherwise than ONNX specifies, are decomposed first."""
    runtime()
    from tosa_lite.formats.onnx.exporter import export

    entry = entry_function(module, function)
    if any(map(may_trap, walk(module))):
        numpy_runner.run(module, inputs, function)  # node by node, where a trap is an error
    try:
        with reporting_to(None):
            model, weights = export(_runnable(module), function)
        seed_random_nodes(model)
        widen_interface(model, [info.type.tensor_type.elem_type for info in model.graph.output])
        with TemporaryDirectory(prefix="tosa-lite-") as folder:
            path = Path(folder, "model.onnx")
            write_files(path, weights.files(model, path))
            outputs = Session(str(path)).run(inputs)
        declared = map(view_of, entry.function_type.outputs.data)
        results = [as_declared(output, tensor) for output, tensor in zip(outputs, declared)]
    except VerifyError as error:
        raise EvaluationError(*error.diagnostics) from None
    except Undefined as error:
        raise EvaluationError(about(entry, str(error))) from None
    return [np.array(result) if type(result) is tuple else result for result in results]


def _runnable(module: ModuleOp) -> ModuleOp:
    if not any(map(is_foreign_to_runtime, walk(module))):
        return module
    from tosa_lite.from_onnx.single_nodes import lower_nodes
    from tosa_lite.passes import decompose

    module = module.clone()
    lower_nodes(module, is_foreign_to_runtime, decompose.all_rules(keep_types=True))
    return module
