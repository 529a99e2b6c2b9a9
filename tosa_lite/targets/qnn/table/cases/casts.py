"""Casts and changes of scale."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.ir import BlockArgument, Operation

from tosa_lite.dialects import qnn
from tosa_lite.ir.op import producer
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.lowering.operands import element
from tosa_lite.numerics.elements import BOOL, F16, F32, I8, I16, I32, I64, U8, U16, U64
from tosa_lite.targets.qnn.remedies import retyping
from tosa_lite.targets.qnn.remedies.retyping import first_scale
from tosa_lite.targets.qnn.table.cases.case import Case, has_rank_above_4
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import miscomputed, refused


def casts_i64_above_rank_4(op: qnn.Cast) -> bool:
    ends = {element(op.input), op.result_type.element}
    return has_rank_above_4(op) and bool(ends & {I64, U64})


def widens_to_i64(op: qnn.Cast) -> bool:
    source = element(op.input)
    return op.result_type.element is I64 and (source is BOOL or source in (F16, F32))


def casts_flags_above_rank_4(op: qnn.Cast) -> bool:
    return has_rank_above_4(op) and element(op.input) is BOOL and op.result_type.element.is_float


def casts_u8_to_float(op: qnn.Cast) -> bool:
    return element(op.input) == U8 and op.result_type.element.is_float


def casts_from_narrow(op: qnn.Cast) -> bool:
    return element(op.input) in (I8, U16) and op.result_type.element in (F16, F32, I32, I64)


def casts_stored_integers(op: qnn.Cast) -> bool:
    return not op.keeps_storage and first_scale(op.input).quantization is not None


def _selected_from_an_input(op: qnn.Quantize) -> Iterator[Operation]:
    """If it quantizes an input of the model: the ops that read those very numbers."""
    source = op.input
    while mover := producer(source, qnn.Transpose) or producer(source, qnn.Reshape):
        source = mover.input
    waiting, seen = [op.output] if isinstance(source, BlockArgument) else [], set()
    while waiting:
        for user in users_of(waiting.pop()):
            yield user
            passes_on = isinstance(user, qnn.QnnOp) and (user.SELECTS or type(user) is qnn.Convert)
            if passes_on and user not in seen:
                seen.add(user)
                waiting += user.results


def quantizes_for_a_decision(op: qnn.Quantize) -> bool:
    """In a search, a comparison or a scatter's sum, an error of one step does not stay one step."""
    return any(
        isinstance(user, qnn.Search | qnn.Comparison)
        or (isinstance(user, qnn.ScatterElements | qnn.ScatterNd) and user.reduction == "ADD")
        for user in _selected_from_an_input(op)
    )


def quantizes_f16_for_a_transpose(op: qnn.Quantize) -> bool:
    """Every negative value is then a step off. ONNX Runtime moves a Dequantize past a Transpose."""
    if element(op.input) is not F16:
        return False
    readers = list(_selected_from_an_input(op))
    reals = [user.output for user in readers if isinstance(user, qnn.Dequantize)]
    readers += [user for value in reals for user in users_of(value)]
    return any(isinstance(user, qnn.Transpose) for user in readers)


def converts_between_ops(op: qnn.Convert) -> bool:
    """ONNX Runtime makes one pair of Q → DQ → Q → DQ, and so changes its neighbours' scales."""
    cast = producer(op.input, qnn.Cast)
    is_input = isinstance((op if cast is None else cast).input, BlockArgument)
    return not is_input and element(op.input).storage == op.result_type.element.storage


def casts_otherwise(op: qnn.Cast) -> bool:
    ends, common = (element(op.input), op.result_type.element), {F16, F32, I32, I64, BOOL}
    return not (
        op.keeps_storage or set(ends) <= common or ends in ((U8, I32), (I32, U8), (I16, I32))
    )


def changes_the_scale(op: qnn.Cast) -> bool:
    target = op.result_type.element
    return target.quantization is not None and first_scale(op.input) != target


CASES = (
    Case(
        miscomputed(
            "quantize-f16", "f16 that is quantized and transposed", retyping.quantize_by_table
        ),
        qnn.Quantize,
        quantizes_f16_for_a_transpose,
        types=[T.U8, T.I8],
    ),
    Case(
        miscomputed(
            "quantize-ties", "some roundings that decide a result", retyping.quantize_by_table
        ),
        qnn.Quantize,
        quantizes_for_a_decision,
        types=[T.U8, T.I8],
    ),
    Case(
        refused("convert-merged", "a change of scale between two ops", retyping.convert_by_maximum),
        qnn.Convert,
        converts_between_ops,
    ),
    Case(
        refused("i64-rank", "the cast of i64 above rank 4"),
        qnn.Cast,
        casts_i64_above_rank_4,
    ),
    Case(
        refused("flags-rank", "some casts of bool at rank 5", retyping.cast_flat),
        qnn.Cast,
        casts_flags_above_rank_4,
    ),
    Case(
        refused("cast-to-i64", "a cast from float or bool to i64", retyping.cast_by_i32),
        qnn.Cast,
        widens_to_i64,
    ),
    Case(
        miscomputed("cast-stored", "a cast of a quantized tensor", retyping.cast_through_i32),
        qnn.Cast,
        casts_stored_integers,
    ),
    Case(
        miscomputed("cast-u8", "a cast from u8 to float", retyping.cast_through_i32),
        qnn.Cast,
        casts_u8_to_float,
    ),
    Case(
        refused("cast-from-narrow", "a cast from i8 or u16", retyping.cast_through_i32),
        qnn.Cast,
        casts_from_narrow,
    ),
    Case(
        refused("cast-other", "a cast between these types"),
        qnn.Cast,
        casts_otherwise,
    ),
    Case(
        miscomputed(
            "two-scales", "one tensor that is read at two scales", retyping.rescale_by_table
        ),
        qnn.Cast,
        changes_the_scale,
    ),
)
