"""The short tensors that a model computes from shapes, as far as they are known before it runs."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import DYNAMIC, type_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import I64

UNKNOWN_SIZE = -(1 << 62) - 12345  # an entry of a shape that is known only at run time
_MAX_ELEMENTS = 256


def _slice(attrs: dict[str, Any], x: Array, *given: Array | None) -> Array:
    stated = [attrs.get(name) for name in ("starts", "ends", "axes", "steps")]
    stated[: len(given)] = given
    starts, ends, axes, steps = stated
    assert starts is not None and ends is not None
    cuts = [slice(None)] * x.ndim
    for n, axis in enumerate(range(len(starts)) if axes is None else axes):
        step = 1 if steps is None else int(steps[n])
        cuts[axis] = slice(max(int(starts[n]), -x.shape[axis]), int(ends[n]), step)
    return x[tuple(cuts)]


def _divide(attrs: dict[str, Any], a: Array, b: Array) -> Array:
    return (a - np.fmod(a, b)) // b if a.dtype.kind in "iu" else a / b


# These only move their first operand's entries (Concat: all), so unknown ones may be among them.
_MOVES: dict[str, Callable[..., Array]] = {
    **dict.fromkeys(("Identity", "Reshape", "Squeeze", "Unsqueeze"), lambda _, x, *rest: x),
    "Cast": lambda _, x: x,
    "Concat": lambda attrs, *parts: np.concatenate(parts, attrs["axis"]),
    "Gather": lambda attrs, x, indices: np.take(x, indices, attrs.get("axis", 0)),
    "Slice": _slice,
    "Transpose": lambda attrs, x: x.transpose(attrs.get("perm")),
}
_ARITHMETIC: dict[str, Callable[..., Array]] = {
    "Add": lambda _, a, b: a + b,
    "Ceil": lambda _, x: np.ceil(x),
    "ConstantOfShape": lambda attrs, shape: np.full(shape, attrs["value"].array().item()),
    "Div": _divide,
    "Equal": lambda _, a, b: a == b,
    "Expand": lambda _, x, shape: x * np.ones(shape, x.dtype),
    "Floor": lambda _, x: np.floor(x),
    "Greater": lambda _, a, b: a > b,
    "Less": lambda _, a, b: a < b,
    "Max": lambda _, *terms: reduce(np.maximum, terms),
    "Min": lambda _, *terms: reduce(np.minimum, terms),
    "Mod": lambda attrs, a, b: np.fmod(a, b) if attrs.get("fmod") else np.mod(a, b),
    "Mul": lambda _, a, b: a * b,
    "Neg": lambda _, x: -x,
    "Not": lambda _, x: ~x,
    "Range": lambda _, *bounds: np.arange(*(bound.item() for bound in bounds)),
    "ReduceProd": lambda _, x, axes=None: x.prod(),  # of any other size, it is not noted
    "Sub": lambda _, a, b: a - b,
    "Where": lambda _, condition, a, b: np.where(condition, a, b),
}


def is_partial(values: Array) -> bool:
    return values.dtype == np.int64 and bool((values == UNKNOWN_SIZE).any())


class ShapeValues:
    def __init__(self) -> None:
        self._known: dict[SSAValue, Array] = {}

    def of(self, value: SSAValue) -> Array | None:
        constant = constant_of(value)
        if constant is None:
            return self._known.get(value)
        return constant.array() if constant.type.size <= _MAX_ELEMENTS else None

    def note(self, op: OnnxOp) -> None:
        """Works out the result of a node whose type is known, if it is of this kind."""
        if op.op_domain or len(op.results) != 1:
            return
        result = op.result_type
        if not result.is_static or result.size > _MAX_ELEMENTS or result.element.kind == "opaque":
            return
        try:
            with np.errstate(all="raise"):
                values = self._compute(op)
                if values is not None:
                    values = np.asarray(values).astype(result.element.dtype).reshape(result.dims)
                    self._known[op.results[0]] = values
        except (ArithmeticError, LookupError, TypeError, ValueError):
            pass  # the node will fail when it runs; until then its result is merely unknown

    def _compute(self, op: OnnxOp) -> Array | None:
        kind, inputs = op.op_type, op.inputs
        if kind == "Shape" and inputs[0] and (shape := type_of(inputs[0]).shape) is not None:
            shape = shape[op.attrs.get("start") : op.attrs.get("end")]
            return np.array([UNKNOWN_SIZE if size == DYNAMIC else size for size in shape], np.int64)
        if kind == "Size" and inputs[0] and type_of(inputs[0]).is_static:
            return np.array(type_of(inputs[0]).size)
        function = _MOVES.get(kind) or _ARITHMETIC.get(kind)
        if function is None:
            return None
        arguments = [None if value is None else self.of(value) for value in inputs]
        for n, (value, values) in enumerate(zip(inputs, arguments)):
            if value is None:
                continue
            is_moved = kind in _MOVES and (n == 0 or kind == "Concat")
            may_be_partial = is_moved and op.result_type.element is I64
            if values is None or (is_partial(values) and not may_be_partial):
                return None
        return function(op.attrs, *arguments)
