"""Runs a node in ONNX Runtime, and corrects it where it departs from ONNX's definition."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tosa_lite.checking.runners.onnx_rules import refuse_traps
from tosa_lite.checking.runners.onnx_single_node import run_in_runtime
from tosa_lite.dialects import onnx
from tosa_lite.ir.machine import Machine
from tosa_lite.numerics import Array, require
from tosa_lite.numerics.elements import is_float_array, widened

_DROP_NANS = {"ReduceMax": 1, "ReduceMin": -1, "ArgMax": 1, "ArgMin": -1}  # the sign that wins
_INTEGER_PRODUCTS = "onnx.MatMulInteger", "onnx.ConvInteger"
_QUANTIZED_PRODUCTS = "QLinearConv", "QLinearMatMul", "QGemm"
_WEIGHTS_AND_ZERO_POINT = 3, 5
_LRN_DEFAULTS: dict[str, Any] = {"size": 0, "alpha": 1e-4, "beta": 0.75, "bias": 1.0}


def run_with_workarounds(op: onnx.OnnxOp, arguments: Sequence[Any], machine: Machine) -> list[Any]:
    if op.name == "onnx.GlobalMaxPool":
        require(0 not in arguments[0].shape[2:], "has no elements to pool")
        return [arguments[0].max(tuple(range(2, arguments[0].ndim)), keepdims=True)]
    if op.name == "onnx.LRN" and is_float_array(arguments[0]):
        return [_local_response(arguments[0], op.attrs)]
    if op.name in _INTEGER_PRODUCTS and len({x.dtype for x in arguments[:2]}) == 2:
        return [_product_in_halves(op, arguments, machine)]
    if op.op_type in _QUANTIZED_PRODUCTS and len(arguments) > _WEIGHTS_AND_ZERO_POINT[-1]:
        arguments = _with_weights_like_the_input(arguments)
    refuse_traps(op, arguments)
    results = run_in_runtime(op, arguments, machine)
    if op.name.startswith("onnx.Clip") and arguments[0].dtype == np.float16:
        return [_within_absent_bounds(op, results[0])]
    if not op.op_domain and op.op_type in _DROP_NANS and is_float_array(arguments[0]):
        return [_with_nans(op, arguments, machine, results[0])]
    if op.name == "onnx.Sign" and is_float_array(arguments[0]):  # it drops NaN in float16 alone
        return [np.where(np.isnan(arguments[0]), arguments[0], results[0])]
    return results


def _local_response(x: Array, attrs: Mapping[str, Any]) -> Array:
    """The runtime keeps a running sum, so one NaN or large value spoils all later channels."""
    stated = _LRN_DEFAULTS | dict(attrs)
    size, values = stated["size"], widened(x)
    require(x.ndim > 1 and size > 0, "needs a channel axis and a positive size")
    sums = np.empty_like(values)
    with np.errstate(all="ignore"):
        for channel in range(x.shape[1]):
            first, last = max(channel - (size - 1) // 2, 0), channel + size // 2
            sums[:, channel] = np.square(values[:, first : last + 1]).sum(axis=1)
        base = stated["bias"] + stated["alpha"] / size * sums
        return (values * base ** -stated["beta"]).astype(x.dtype)


def _within_absent_bounds(clip: onnx.OnnxOp, result: Array) -> Array:
    """An absent bound is the type's last finite value. The runtime uses float32's for float16."""
    largest = np.finfo(result.dtype).max
    has_low, has_high = (
        clip.input(index) is not None or name in clip.attrs
        for index, name in ((1, "min"), (2, "max"))
    )
    return np.clip(result, -np.inf if has_low else -largest, np.inf if has_high else largest)


def _product_in_halves(op: onnx.OnnxOp, arguments: Sequence[Any], machine: Machine) -> Array:
    """On x86 without VNNI, the runtime saturates sums of uint8 times int8, but not of 7 bits."""
    first, second = list(arguments), list(arguments)
    for index, x in enumerate(arguments):
        if x is not None and x.dtype == np.int8:
            first[index], second[index] = np.asarray(x // 2), np.asarray(x - x // 2)
    (one,), (other,) = run_in_runtime(op, first, machine), run_in_runtime(op, second, machine)
    return np.asarray(one + other)


def _with_weights_like_the_input(arguments: Sequence[Any]) -> list[Any]:
    """For the same reason, int8 weights for an input of uint8 are moved by half their range."""
    moved, kinds = list(arguments), [getattr(x, "dtype", None) for x in arguments]
    if kinds[0] == np.uint8 and all(kinds[n] == np.int8 for n in _WEIGHTS_AND_ZERO_POINT):
        for n in _WEIGHTS_AND_ZERO_POINT:
            moved[n] = np.asarray(moved[n].astype(np.int16) - np.iinfo(np.int8).min, np.uint8)
    return moved


def _with_nans(op: onnx.OnnxOp, arguments: Sequence[Any], machine: Machine, result: Array) -> Array:
    """Runs the node again on a mask in which the NaNs win."""
    x, *rest = arguments
    is_nan = np.isnan(x)
    if not is_nan.any():
        return result
    mask = (is_nan * _DROP_NANS[op.op_type]).astype(x.dtype)
    (winners,) = run_in_runtime(op, [mask, *rest], machine)
    if op.op_type.startswith("Reduce"):
        return np.where(winners != 0, np.nan, result)
    return np.where(is_nan.any(op.attrs.get("axis", 0)).reshape(result.shape), winners, result)
