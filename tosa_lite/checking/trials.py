"""Chooses generated inputs that a program accepts, and on which its results are defined."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from tosa_lite.checking.comparison import kind_of, op_names
from tosa_lite.checking.inputs import (
    DYNAMIC_SIZES,
    GENTLE_STYLES,
    INDEX_STYLES,
    LARGE,
    PLAIN,
    STYLES,
    UNEQUAL_SIZES,
    Style,
    has_dynamic_inputs,
    is_index_type,
    make_inputs,
)
from tosa_lite.evaluation.signature import input_types
from tosa_lite.ir.diagnostics import EvaluationError
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.numerics import Array

_STATIC_SIZES_TRIED = 8
_FEW_ELEMENTS = 1 << 10  # so few may all miss a special value, so they get more rounds

# ONNX does not say what these give for NaN and infinities, and runtimes differ.
_OPEN_AT_SPECIAL_VALUES = op_names(
    onnx="Attention ConvTranspose GroupNormalization Hardmax InstanceNormalization LRN "
    "LayerNormalization OneHot QuantizeLinear ReduceLogSumExp Resize ScatterND Upsample"
)
_ONNX_SUMS = op_names(
    onnx="CumSum Einsum Gemm MatMul ReduceL1 ReduceMean ReduceSum ReduceSumSquare"
)


class Trial(NamedTuple):
    style: Style
    size: Shape  # of dynamic dimensions
    inputs: Sequence[Array]
    outputs: Sequence[Array]


Runner = Callable[[Sequence[Array]], list[Array]]


def first_trial(function: FuncOp, run: Runner, seed: int, plain: Style = PLAIN) -> Trial:
    """Tries gentler values and other sizes until the program runs; else raises its first error."""
    errors = []
    others = GENTLE_STYLES + (INDEX_STYLES if any(_may_be_indices(function)) else ())
    gentle = [style._replace(fits_fp16=plain.fits_fp16) for style in others]
    for size in _sizes_for(function):
        for style in (plain, *gentle) if function.args else (plain,):
            try:
                inputs = make_inputs(function, style, seed, size)
                return Trial(style, size, inputs, run(inputs))
            except EvaluationError as error:
                errors.append(error)
    raise errors[0]


def _may_be_indices(function: FuncOp) -> list[bool]:
    return [is_index_type(tensor.element) for tensor in input_types(function)]


def _sizes_for(function: FuncOp) -> list[Shape]:
    """A dynamic dimension may have to equal a static one, as in a matmul."""
    if not has_dynamic_inputs(function):
        return [DYNAMIC_SIZES[0]]
    values = (value for op in walk(function) for value in op.operands)
    static = sorted({n for value in values for n in type_of(value).shape or () if n > 0})
    return list(dict.fromkeys([*DYNAMIC_SIZES, *((n,) for n in static[:_STATIC_SIZES_TRIED])]))


def further_trials(
    function: FuncOp, run: Runner, seed: int, styles: Sequence[Style], first: Trial, rounds: int
) -> Iterator[Trial]:
    """Values that break a precondition are passed over, since any result is right for them.

    Where indices may be the cause, the other inputs get a second try with those of `first`.
    """
    indices = _may_be_indices(function)
    rounds = rounds if sum(x.size for x in first.inputs) <= _FEW_ELEMENTS else 1
    for round_ in range(rounds if function.args else 0):
        for style in styles if round_ else styles[1:]:
            fresh = make_inputs(function, style, seed + round_, first.size)
            mixed = [old if kept else new for kept, old, new in zip(indices, first.inputs, fresh)]
            for inputs in (fresh, mixed) if any(indices) and not all(indices) else (fresh,):
                try:
                    outputs = run(inputs)
                except EvaluationError:
                    continue
                yield Trial(style, first.size, inputs, outputs)
                break
    for size in (*UNEQUAL_SIZES, *DYNAMIC_SIZES[1:3]) if has_dynamic_inputs(function) else ():
        if size[0] != first.size[0]:  # a rewrite must hold for other sizes too
            try:
                inputs = make_inputs(function, first.style, seed, size)
                outputs = run(inputs)
            except EvaluationError:
                continue
            yield Trial(first.style, size, inputs, outputs)
            return


def fair_styles(function: FuncOp, before: ModuleOp, after: ModuleOp, *, fp16: bool) -> list[Style]:
    """The kinds of input on which `after` has to agree with `before`, ordinary values first."""
    old, new = walk(before), walk(after)
    if fp16 or any(op.name.startswith("qnn.") for op in new):
        return [style._replace(fits_fp16=True) for style in STYLES if style.is_tame]
    styles = list(STYLES)
    if all(op.name.startswith(("tosa.", "func.")) for op in old) and not _has_wide_types(old):
        styles.append(LARGE)  # a conversion or lowering may overflow at another point
    if sum(map(_is_open_at_special_values, old)) > sum(map(_is_open_at_special_values, new)):
        styles = [style for style in styles if style.is_tame]
    if sum(map(_is_integer_sum, old)) > sum(map(_is_integer_sum, new)):  # in TOSA it must fit i32
        styles = [styles[0]._replace(ordinary="small"), *(s for s in styles[1:] if s.is_tame)]
    if _has_wide_types(old) and not _has_wide_types(new):
        # Narrowing is announced, and holds only for values that the narrow types can hold.
        styles = [style for style in styles if not style.has_extremes]
        if any(t.element.bits == 64 and t.element.is_integer for t in input_types(function)):
            styles[0] = styles[0]._replace(ordinary="small")
            styles = [style for style in styles if "lowest" not in style.specials]
    return styles


def _is_open_at_special_values(op: Operation) -> bool:
    if kind_of(op) in ("onnx.Cast", "onnx.CastLike"):
        return (
            type_of(op.operands[0]).element.is_float and type_of(op.results[0]).element.is_integer
        )
    return kind_of(op) in _OPEN_AT_SPECIAL_VALUES


def _is_integer_sum(op: Operation) -> bool:
    return kind_of(op) in _ONNX_SUMS and type_of(op.operands[0]).element.is_integer


def _has_wide_types(ops: Sequence[Operation]) -> bool:
    types = (type_of(value) for op in ops for value in (*op.operands, *op.results))
    return any(tensor.is_tensor and tensor.element.bits == 64 for tensor in types)
