"""A program's entry function, and whether inputs fit it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.dialects.func import FuncOp

from tosa_lite.ir.diagnostics import Diagnostic, EvaluationError
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.types import Tensor, scalar_element, shapes_agree, view_of
from tosa_lite.ir.usage import misuse
from tosa_lite.ir.xdsl_internals import ops_of
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import SHAPE

_MAX_LISTED_FUNCTIONS = 20
_NAME_ATTRIBUTES = ("onnx.name", "tosa.tensor_name", "ml_program.identifier")


def functions_of(module: ModuleOp) -> list[FuncOp]:
    """Those with a body, in nested modules too."""
    found = []
    for op in ops_of(module.body.block):
        if isinstance(op, ModuleOp):
            found += functions_of(op)
        elif isinstance(op, FuncOp) and not op.is_declaration:
            found.append(op)
    return found


def is_public(function: FuncOp) -> bool:
    return function.sym_visibility is None or function.sym_visibility.data == "public"


def entry_function(module: ModuleOp, name: str | None = None) -> FuncOp:
    """The named function; else `main`, or the only public function, or the only one."""
    functions = functions_of(module)
    wanted = "main" if name is None else name.removeprefix("@")
    named = [function for function in functions if function.sym_name.data == wanted]
    if named:
        return named[0]
    candidates = [*filter(is_public, functions)] or functions
    if not name and len(candidates) == 1:
        return candidates[0]
    names = ", ".join(
        f"@{function.sym_name.data}" for function in functions[:_MAX_LISTED_FUNCTIONS]
    )
    if not functions:
        problem = "the program has no function to run"
    elif name:
        problem = f"the program has no function @{wanted}; it has {names}"
    else:
        problem = f"say which function to run, with --function: {names}"
    raise EvaluationError(Diagnostic("error", problem, origin_of(module.location)))


def input_types(function: FuncOp) -> list[Tensor]:
    return [view_of(value_type) for value_type in function.function_type.inputs]


def input_names(function: FuncOp) -> list[str | None]:
    """The names that the model's own format gave its inputs."""
    return _names(function.arg_attrs, len(function.function_type.inputs))


def output_names(function: FuncOp) -> list[str | None]:
    return _names(function.res_attrs, len(function.function_type.outputs))


def _names(attributes: Any, count: int) -> list[str | None]:
    names: list[str | None] = [None] * count
    for index, entries in enumerate(attributes or ()):
        for key in _NAME_ATTRIBUTES:
            if isinstance(name := entries.data.get(key), StringAttr):
                names[index] = name.data
    return names


def conform_inputs(function: FuncOp, inputs: Sequence[Any]) -> list[Array]:
    """The inputs as arrays, once their count, shapes and types are seen to be right."""

    def refuse(problem: str) -> EvaluationError:
        message = f"@{function.sym_name.data} {problem}"
        return EvaluationError(Diagnostic("error", message, origin_of(function.location)))

    types = input_types(function)
    if isinstance(inputs, np.ndarray):
        raise refuse("takes a list of arrays, one for each input, not an array")
    if len(inputs) != len(types):
        count = f"{len(types)} input{'' if len(types) == 1 else 's'}"
        raise refuse(f"takes {count} ({', '.join(map(str, types))}), but got {len(inputs)}")
    arrays = []
    for index, (given, tensor) in enumerate(zip(inputs, types)):
        element, wanted = tensor.element, f"takes {tensor} as input {index}"
        if (scalar := scalar_element(tensor)) is not None:
            if np.ndim(given) or not np.can_cast(np.asarray(given).dtype, np.float64):
                raise refuse(f"{wanted}, but got no single number")
            arrays.append(np.asarray(given).astype(scalar.dtype))
            continue
        if element.kind == "opaque":
            arrays.append(given)
            continue
        try:
            array = np.asarray(given, np.int64 if element is SHAPE else None)
        except (TypeError, ValueError, OverflowError):  # ragged lists, or no numbers at all
            raise misuse(f"input {index}", "an array", given) from None
        is_raw = array.dtype.kind == "V" and array.dtype.name.startswith("void")
        if is_raw and element.is_float and array.itemsize == element.dtype.itemsize:
            array = array.view(element.dtype)  # .npy files cannot name bfloat16 and its kin
        if array.dtype.newbyteorder("=") != element.dtype and array.dtype != element.dtype:
            raise refuse(f"{wanted}, but got dtype {array.dtype} instead of {element.dtype}")
        if not shapes_agree(array.shape, tensor.shape):
            raise refuse(f"{wanted}, but got shape {list(array.shape)}")
        if element.is_integer and not within(array, element.lowest, element.highest):
            raise refuse(f"{wanted}, but got values outside {element}")
        arrays.append(array.astype(element.dtype, copy=False))
    return arrays
