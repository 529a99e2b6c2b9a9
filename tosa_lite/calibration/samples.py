"""The user's samples, as batches that the model can run."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.func import FuncOp

from tosa_lite.evaluation.signature import input_names, input_types
from tosa_lite.ir.diagnostics import Error
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.numerics import Array, np


def batches_of(function: FuncOp, samples: Sequence[Array]) -> list[list[Array]]:
    """Samples lie along an input's batch axis, or along an extra one before it."""
    types = input_types(function)
    if len(samples) != len(types):
        raise Error(
            f"the model has {len(types)} inputs, but there are samples for {len(samples)}: "
            "give an .npz with an array for each input, under its name"
        )
    names = [f"input {name or index!r}" for index, name in enumerate(input_names(function))]
    stacks = list(map(_stacked, names, samples, types))
    counts = [len(stack) for stack in stacks]
    if len(set(counts)) != 1:
        listed = ", ".join(f"{count} for {name}" for count, name in zip(counts, names))
        raise Error(f"each input needs as many samples as the others, but there are {listed}")
    return [[np.asarray(x) for x in batch] for batch in zip(*stacks)]


def _stacked(name: str, samples: Array, tensor: Tensor) -> Array:
    """[batches, *the input's shape]"""
    dtype, shape = tensor.element.dtype, tensor.dims
    if samples.dtype.newbyteorder("=") != dtype:
        raise Error(f"the samples of {name} are {samples.dtype}, but the model takes {dtype}")
    if not samples.size:
        raise Error(f"there are no samples of {name}")
    has_extra_axis = samples.shape[1:] == shape
    fills_batches = samples.shape[1:] == shape[1:] and samples.ndim == len(shape)
    if not (has_extra_axis or (fills_batches and len(samples) % shape[0] == 0)):
        raise Error(
            f"the samples of {name} have the shape {list(samples.shape)}, but the model takes "
            f"{list(shape)}: {_advice(samples.shape, shape)}"
        )
    stack = samples.astype(dtype, copy=False).reshape(-1, *shape)
    if tensor.element.is_float and not np.isfinite(stack).all():
        first = int(np.isfinite(stack).reshape(len(stack), -1).all(axis=1).argmin())
        what = "NaN" if np.isnan(stack[first]).any() else "an infinity"
        raise Error(f"sample {first} of {name} holds {what}, from which no scale can be taken")
    return stack


def _advice(given: Shape, shape: Shape) -> str:
    if len(given) == len(shape) > 2 and (given[-1], *given[1:-1]) == shape[1:]:
        return "they seem to have their channels last, and the model has them first"
    if shape and given[1:] == shape[1:]:
        return f"their number must be a multiple of its batch size, {shape[0]}"
    return "stack them along its batch axis, or along an extra first axis"
