"""How far two results may differ, and where they first do."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.traits import SymbolTable

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of, walk
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import float_info, is_float_array


class Tolerance(NamedTuple):
    """Floats may differ by `relative * |expected| + of_scale * max|expected| + absolute`."""

    relative: float = 0.0
    of_scale: float = 0.0
    absolute: float = 0.0
    steps: int = 0  # for integers of 8 or 16 bits, and for their dequantized values
    zero_signs: bool = False  # whether 0.0 differs from -0.0

    def or_looser(self, other: Tolerance) -> Tolerance:
        numbers: Any = map(max, self[:-1], other[:-1])
        return Tolerance(*numbers)._replace(zero_signs=self.zero_signs and other.zero_signs)


class Work(IntEnum):
    """The most that is done to floats on the way to a value."""

    MOVED = 0
    SELECTED = 1  # TOSA lets a maximum of two zeros be either
    ROUNDED = 2
    SUMMED = 3  # in any order, so whether the type's extremes overflow is open


def kind_of(op: Operation) -> str:
    """The op's name; for an ONNX node that of its type, whatever its version or domain."""
    return f"onnx.{op_type}" if (op_type := getattr(op, "op_type", None)) else op.name


def op_names(**by_dialect: str) -> frozenset[str]:
    return frozenset(f"{d}.{name}" for d, names in by_dialect.items() for name in names.split())


_MOVES = op_names(
    tosa="concat cond_if const gather identity pad reshape reverse row_gather scatter select slice "
    "tile transpose while_loop yield",
    onnx="Concat Constant DepthToSpace Expand Flatten Gather GatherElements GatherND Identity Pad "
    "Reshape Slice SpaceToDepth Split Squeeze Tile Transpose Unsqueeze",
    func="call return",
    arith="constant",
    tensor="cast",
)
_SELECTS = op_names(
    tosa="abs argmax argmin ceil clamp dim equal floor greater greater_equal max_pool2d "
    "max_pool2d_adaptive maximum minimum negate reduce_max reduce_min",
    tosa_lite="adaptive_max_pool2d max_pool max_roi_pool scatter_elements",
    onnx="Abs ArgMax ArgMin Clip Equal GlobalMaxPool Greater Less Max MaxPool MaxPoolSingleOut "
    "MaxRoiPool Min Neg ReduceMax ReduceMin Relu Scatter ScatterElements Shape Where",
)
_FLOORS = {Work.ROUNDED: (1e-5, 2), Work.SUMMED: (1e-4, 10)}  # at least this, or so many epsilons


class History(NamedTuple):
    work: Work = Work.MOVED
    epsilon: float = 0.0  # of the coarsest float type in which anything was rounded

    def joined(self, other: History) -> History:
        return History(max(self.work, other.work), max(self.epsilon, other.epsilon))

    @property
    def tolerance(self) -> Tolerance:
        if self.work not in _FLOORS:
            return Tolerance(zero_signs=self.work is Work.MOVED)
        floor, epsilons = _FLOORS[self.work]
        bound = max(floor, epsilons * self.epsilon)
        if self.work is Work.SUMMED:
            return Tolerance(of_scale=bound, steps=1)
        return Tolerance(relative=bound, of_scale=bound / 10, steps=1)


def _own_history(op: Operation) -> History:
    floats = [e for v in (*operands_of(op), *op.results) if (e := type_of(v).element).is_float]
    if not floats or kind_of(op) in _MOVES:
        return History()
    reduction = str(getattr(op.get_attr_or_prop("reduction"), "data", "")).lower()
    if kind_of(op) in _SELECTS and "add" not in reduction and "mul" not in reduction:
        return History(Work.SELECTED)
    work = Work.ROUNDED if isinstance(op, tosa.Elementwise) else Work.SUMMED
    if isinstance(op, tosa.Cast) and all(element.bits < 64 for element in floats):
        work = Work.SELECTED  # it has one right result, but coarsens what was rounded before
    return History(work, max(float(float_info(element).eps) for element in floats))


def _inner_history(op: Operation, entered: set[Operation]) -> History:
    """Everything that the op, its regions and its callees do."""
    history = History()
    for inner in (op, *walk(op)):
        history = history.joined(_own_history(inner))
        callee = (
            SymbolTable.lookup_symbol(inner, inner.callee) if isinstance(inner, CallOp) else None
        )
        if callee is not None and callee not in entered:
            entered.add(callee)
            history = history.joined(_inner_history(callee, entered))
    return history


def output_histories(function: FuncOp) -> list[History]:
    histories: dict[SSAValue, History] = {}
    *ops, terminator = function.body.blocks[0].ops
    for op in ops:
        history = _inner_history(op, set())
        for user in (op, *walk(op)):
            for value in operands_of(user):
                history = history.joined(histories.get(value, History()))
        histories.update(dict.fromkeys(op.results, history))
    return [histories.get(value, History()) for value in operands_of(terminator)]


def quantization_step(value: SSAValue) -> float:
    """The scale of a value that is dequantized integers, else 0."""
    op = defining_op(value)
    is_dequantized = op is not None and kind_of(op) == "onnx.DequantizeLinear"
    scale = constant_of(op.operands[1]) if op and is_dequantized else None
    return 0.0 if scale is None else float(scale.array().max(initial=0)) * (1 + 1e-3)


def first_difference(expected: Array, actual: Array, tolerance: Tolerance) -> str | None:
    """A sentence on where two arrays differ by more than is allowed."""
    if expected.shape != actual.shape:
        return f"has shape {list(actual.shape)} instead of {list(expected.shape)}"
    if is_float_array(expected) and is_float_array(actual):
        wrong = ~_floats_agree(expected, actual, tolerance)
    else:
        signs_differ = {expected.dtype.kind, actual.dtype.kind} == {"i", "u"}
        if signs_differ and expected.itemsize == actual.itemsize:
            actual = actual.view(expected.dtype)  # TOSA has no unsigned types: the bits count
        wrong = np.asarray(expected != actual)
        if expected.dtype.kind in "iu" and expected.itemsize <= 2:
            wrong = np.asarray(abs(expected.astype(np.int64) - actual) > tolerance.steps)
    if not wrong.any():
        return None
    at = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
    counts = f"{int(wrong.sum())} of {wrong.size} elements differ"
    return f"at {list(at)} was {expected[at]!s} and is now {actual[at]!s} ({counts})"


def _floats_agree(expected: Array, actual: Array, tolerance: Tolerance) -> Array:
    with np.errstate(all="ignore"):
        if actual.itemsize < expected.itemsize:
            expected = expected.astype(actual.dtype)  # a signature that was narrowed
        a, b = expected.astype(np.float64), actual.astype(np.float64)
        finite = np.isfinite(a)
        scale = np.abs(a[finite]).max(initial=0)
        room = tolerance.relative * np.abs(a) + tolerance.of_scale * scale + tolerance.absolute
        agree = (a == b) | (finite & (np.abs(a - b) <= room))
    if tolerance.zero_signs:
        agree &= np.signbit(a) == np.signbit(b)
    return np.asarray(agree | (np.isnan(a) & np.isnan(b)))
