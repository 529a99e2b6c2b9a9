"""Runs a program on Arm's TOSA reference model."""

from __future__ import annotations

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from xdsl.dialects.builtin import ModuleOp

from tosa_lite.checking.runners.profile import Profile
from tosa_lite.evaluation import conform_inputs, entry_function
from tosa_lite.formats.arm_tools import ToolFailure, package_folder, run_tool
from tosa_lite.formats.tosa_flatbuffer import serialize
from tosa_lite.formats.tosa_graph import single_graph
from tosa_lite.ir.diagnostics import EvaluationError, VerifyError, about
from tosa_lite.ir.types import Tensor, type_of, view_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.numerics import Array, Undefined
from tosa_lite.numerics.arithmetic import as_signed, as_unsigned

PROFILE = Profile(gross_error=np.inf)  # it is the authority on what a TOSA original means


def run(module: ModuleOp, inputs: list[Array], function: str | None = None) -> list[Array]:
    """Dynamic shapes are worked out from the inputs first. No level is enforced."""
    package_folder("running on Arm's reference model")
    entry = entry_function(module, function)
    outputs = [view_of(result) for result in entry.function_type.outputs]
    inputs = conform_inputs(entry, inputs)
    try:
        graph = single_graph(entry, [array.shape for array in inputs])
        _check_static(graph)
        with TemporaryDirectory() as scratch:
            file = serialize(graph, Path(scratch))
            return run_file(file, inputs, outputs)
    except VerifyError as error:
        raise EvaluationError(*error.diagnostics) from None
    except Undefined as error:
        raise EvaluationError(about(entry, str(error))) from None
    except ToolFailure as failure:
        raise EvaluationError(about(entry, f"fails on Arm's reference model: {failure}")) from None


def run_file(file: Path, inputs: list[Array], outputs: list[Tensor]) -> list[Array]:
    """Runs what `serialize` wrote, with scratch files beside it. Raises `ToolFailure`."""
    input_names = [f"TosaInput_{index}" for index in range(len(inputs))]
    output_names = [f"TosaOutput_{index}" for index in range(len(outputs))]
    for name, array in zip(input_names, inputs):
        np.save(file.with_name(f"{name}.npy"), to_stored(array))
    description = {
        "tosa_file": file.name,
        "ifm_name": input_names,
        "ifm_file": [f"{name}.npy" for name in input_names],
        "ofm_name": output_names,
        "ofm_file": [f"{name}.npy" for name in output_names],
    }
    file.with_name("desc.json").write_text(json.dumps(description))
    arguments = "--test_desc=desc.json", "--tosa_level=NONE"
    run_tool("tosa_reference_model", *arguments, folder=file.parent)
    try:
        stored = [np.load(file.with_name(f"{name}.npy")) for name in output_names]
    except (OSError, ValueError):
        raise ToolFailure("it did not write every output") from None
    return [array.view(tensor.element.dtype) for array, tensor in zip(stored, outputs)]


def to_stored(array: Array) -> Array:
    """An array as the model's .npy files hold it."""
    array = np.asarray(array, order="C")
    if array.dtype.kind == "u":
        return as_signed(array)
    return as_unsigned(array) if array.dtype.name == "float8_e5m2" else array


def _check_static(graph: ModuleOp) -> None:
    for op in walk(graph):
        for result in op.results:
            if not type_of(result).is_static:
                reason = "but Arm's reference model needs shapes that follow from the inputs' own"
                raise EvaluationError(about(op, f"gives {type_of(result)}, {reason}"))
