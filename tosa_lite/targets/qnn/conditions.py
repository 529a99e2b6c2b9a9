"""The cases that the rows of the table name."""

from __future__ import annotations

from collections.abc import Callable

from xdsl.ir import BlockArgument, Operation, SSAValue

from tosa_lite.dialects import onnx, qnn
from tosa_lite.dialects.qnn.base import rows_of
from tosa_lite.ir.op import constant_of, producer, splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.numerics.elements import BOOL, F16, F32, I8, I16, I32, I64, U8, U16, U64, Element
from tosa_lite.numerics.windows import Slide
from tosa_lite.targets.qnn.node import is_constant
from tosa_lite.targets.qnn.qnn_builder import element_of, quantized, shape_of

MAX_GATHERED_ROWS = 100_000
SPARE_ROW = "tosa_lite.spare_row"  # marks a Gather that never reads the last row of its table

# Pools


def _window(op: onnx.Pool) -> list[Slide]:
    return op.window(shape_of(op.operands[0])[2:])


def has_used_indices(op: onnx.MaxPool) -> bool:
    return len(op.results) > 1 and op.results[1].first_use is not None


def is_dilated(op: onnx.Pool) -> bool:
    return any(slide.dilation > 1 for slide in _window(op))


def has_three_axes(op: onnx.Pool) -> bool:
    return op.axes == 3


def has_wide_pads(op: onnx.Pool) -> bool:
    return any(max(slide.before, slide.after) >= slide.kernel for slide in _window(op))


def has_many_or_run_time_rois(op: onnx.MaxRoiPool) -> bool:
    count, _, rows, columns = op.result_type.dims
    return not is_constant(op.operands[1]) or count * rows * columns > 4096


def _axes(op: qnn.Pool) -> zip[tuple[Slide, int, int]]:
    return zip(op.window, shape_of(op.input)[1:3], op.result_type.dims[1:3])


def drops_a_window(op: qnn.Pool) -> bool:
    rounds_up = op.rounding_mode == "CEIL"
    return rounds_up and any(-(-s.travel(size) // s.stride) >= n for s, size, n in _axes(op))


def overhangs(op: qnn.Pool) -> bool:
    return any(count > slide.outputs(size) for slide, size, count in _axes(op))


def starts_on_odd_columns(op: qnn.PoolMax2d) -> bool:
    columns = op.window[1]
    return columns.stride == 2 and columns.kernel % 2 == 0 and columns.before % 2 == 1


def only_skips(op: qnn.PoolMax2d) -> bool:
    return op.filter_size == (1, 1)


def skips_columns(op: qnn.PoolMax2d) -> bool:
    return op.stride == (2, 2) and op.filter_size[0] > op.filter_size[1] == 1


def is_tall_and_narrow(op: qnn.PoolAvg2d) -> bool:
    _, height, width, _ = op.result_type.dims
    return op.stride == (1, 1) and height > 12 and 1 < width <= 8


def has_unusual_padding(op: qnn.PoolAvg2d) -> bool:
    """Only a 3 by 3 window, padded by 1 on a larger image, was right in every trial.

    In float it must also count the padding.
    """
    _, height, width, channels = shape_of(op.input)
    is_usual = (
        op.filter_size == (3, 3) and set(op.pad_amount) == {1} and op.stride in ((1, 1), (2, 2))
    )
    is_usual &= op.count_pad_for_edges or not op.result_type.element.is_float
    return any(op.pad_amount) and not (is_usual and min(height, width) > 3 and channels > 1)


# Convolutions and padding


def pads_a_whole_window(op: qnn.Convolution) -> bool:
    return any(max(slide.before, slide.after) >= slide.span for slide in op.window)


def strides_and_dilates(op: qnn.DepthWiseConv2d) -> bool:
    return max(op.stride) > 1 and max(op.dilation) > 1


def has_an_unusual_stride(op: qnn.DepthWiseConv2d) -> bool:
    is_halving = op.stride == (2, 2) and min(slide.kernel for slide in op.window) >= 3
    return op.stride != (1, 1) and not is_halving


def grows_its_output(op: qnn.TransposeConv2d) -> bool:
    return any(extra > slide.after for extra, slide in zip(op.output_padding, op.window))


def pads_with_edges(op: qnn.Pad) -> bool:
    return op.scheme == "EDGE"


def pads_with_a_constant(op: qnn.Pad) -> bool:
    return op.scheme == "CONSTANT"


def pads_after_one_element(op: qnn.Pad | qnn.Concat) -> bool:
    """The HTP takes a concatenation with constants for padding."""
    if isinstance(op, qnn.Pad):
        sizes_and_afters = zip(shape_of(op.input), op.pad_amount[1::2])
        return op.scheme == "CONSTANT" and any(n == 1 and after for n, after in sizes_and_afters)
    varying = [shape_of(value)[op.axis] for value in op.inputs if constant_of(value) is None]
    return varying == [1] and constant_of(op.inputs[-1]) is not None


def _is_refilled(op: Operation) -> bool:
    return isinstance(op, qnn.Select) or (
        isinstance(op, qnn.Concat | qnn.Reshape | qnn.Transpose | qnn.Convert)
        and all(map(_is_refilled, users_of(op.output)))
    )


def leaves_a_splat_open(op: qnn.Concat) -> bool:
    """The HTP takes it for padding. Rows that are added to a table were right in every trial."""
    has_a_splat = any(splat_of(value) is not None for value in op.inputs)
    return has_a_splat and op.result_type.rank > 2 and not _is_refilled(op)


def pads_only_an_end(op: qnn.Pad) -> bool:
    """It goes wrong on the last axis, but a transposition may make any axis the last."""
    befores = [before for before, after in rows_of(op.pad_amount, 2) if before or after]
    return op.scheme == "CONSTANT" and len(befores) > 1 and 0 in befores


def steps_within_rows(op: qnn.StridedSlice) -> bool:
    taken = op.taken()
    return any(len(own) > 1 and own.step != 1 for own in taken[len(taken) == 2 :])


def takes_the_first_of_four(op: qnn.StridedSlice) -> bool:
    """As with padding, it goes wrong on the last axis, and there for some odd numbers of rows."""
    shape = shape_of(op.input)
    is_odd = op.result_type.size % 2 or type_of(op.input).size // 4 % 2
    return bool(is_odd) and (4, range(1)) in list(zip(shape, op.taken()))[len(shape) <= 2 :]


def rounds_unlike_qnn(op: onnx.OnnxOp) -> bool:
    attrs = op.attrs
    mapping = attrs.get("coordinate_transformation_mode", "half_pixel")
    qnn_rounding = "floor" if mapping == "asymmetric" else "round_prefer_ceil"
    is_nearest = attrs.get("mode", "nearest") == "nearest" and op.opset >= 11
    return is_nearest and attrs.get("nearest_mode") != qnn_rounding


# Activations and normalizations


def own_scale(op: qnn.QnnOp) -> Element:
    """The output type that the HTP takes an activation to have, whatever the model says."""
    element = op.result_type.element
    if element.quantization is None:
        return element
    storage, lowest = element.storage, int(element.lowest)
    if isinstance(op, qnn.Softmax):
        return quantized(storage, element.quantization.scales[0], 0) if storage == U8 else element
    if element.bits != 16 or op.fields.get("operation", "HARD_SIGMOID") != "HARD_SIGMOID":
        return element
    if isinstance(op, qnn.Tanh):
        return quantized(storage, 2.0**-15, lowest + (1 << 15))
    return quantized(storage, 2.0**-16 if storage == U16 else 2.0**-15, 0)


def has_signed_weights(op: qnn.OfLastAxes) -> bool:
    return element_of(op.weight).storage == I8


def has_wide_weights(op: qnn.QnnOp) -> bool:
    """In 16 bits they need an input of 16 bits, and if they are signed, the zero point 0."""
    x, weight = map(element_of, op.operands[:2])
    if weight.quantization is None or weight.bits != 16:
        return False
    if x.bits == 16 and weight.storage == I16:
        return any(weight.quantization.zero_points)
    return x.bits == 8 or not isinstance(op, qnn.Convolution | qnn.MatMul)


def feeds_a_normalization(op: qnn.Dequantize) -> bool:
    users = [user for user in users_of(op.output) if user.operands[0] is op.output]
    return any(user.name in ("onnx.BatchNormalization", "onnx.LRN") for user in users)


def has_several_axes(op: qnn.RmsNorm) -> bool:
    return len(op.axes) > 1


def has_a_foreign_scale(op: qnn.QnnOp) -> bool:
    return own_scale(op) != op.result_type.element


# Gathers and scatters


def reduces_with(*reductions: str) -> Callable[[qnn.ScatterElements], bool]:
    return lambda op: op.reduction.lower() in reductions


def has_run_time_indices(op: onnx.OnnxOp) -> bool:
    return len(op.operands) > 1 and constant_of(op.operands[1]) is None


def mixes_scales(op: qnn.ScatterElements | qnn.Concat) -> bool:
    return len({element_of(value) for value in (*op.data(op.operands), op.output)}) > 1


def has_a_batch(op: qnn.GatherNd) -> bool:
    return op.batch_dims > 0


def gathers_other_than_rows(op: qnn.Gather) -> bool:
    return op.axis != 0 or len(shape_of(op.indices)) != 1 or len(shape_of(op.input)) > 2


def may_read_last_row(op: qnn.Gather) -> bool:
    indices = constant_of(op.indices)
    if indices is None:
        return SPARE_ROW not in op.attributes
    return bool(indices.array().max() == shape_of(op.input)[0] - 1)


def gathers_very_many(op: qnn.Gather) -> bool:
    return type_of(op.indices).size > MAX_GATHERED_ROWS


# Types and ranks


def broadcasts_an_input(op: qnn.Select) -> bool:
    varying = [value for value in op.data(op.operands) if constant_of(value) is None]
    return any(shape_of(value) != op.result_type.dims for value in varying)


def has_rank_above_4(op: Operation) -> bool:
    return len(shape_of(op.operands[0])) > 4


def has_rank_5(op: Operation) -> bool:
    return len(shape_of(op.operands[0])) == 5


def has_rank_up_to_4(op: Operation) -> bool:
    return not has_rank_above_4(op)


def ignores_scale(op: qnn.QnnOp) -> bool:
    """Whether the op gives the same integers if they are taken to have the scale 1."""
    is_scatter = isinstance(op, qnn.ScatterElements | qnn.ScatterNd)
    return (
        op.SELECTS
        or type(op) is qnn.Pad
        or (is_scatter and op.fields["reduction"] in ("NONE", "MAX"))
    )


def also_reduces_a_unit_axis(op: qnn.Reduce) -> bool:
    return len(op.axes) > 1 and any(shape_of(op.input)[axis] == 1 for axis in op.axes)


def sums_more_than_flags(op: qnn.ReduceSum) -> bool:
    transpose = producer(op.input, qnn.Transpose)
    cast = producer((transpose or op).input, qnn.Cast)
    return cast is None or element_of(cast.input) != BOOL


def casts_i64_above_rank_4(op: qnn.Cast) -> bool:
    ends = {element_of(op.input), op.result_type.element}
    return has_rank_above_4(op) and bool(ends & {I64, U64})


def casts_u8_to_float(op: qnn.Cast) -> bool:
    return element_of(op.input) == U8 and op.result_type.element.is_float


def casts_from_narrow(op: qnn.Cast) -> bool:
    return element_of(op.input) in (I8, U16) and op.result_type.element in (F16, F32, I32, I64)


def casts_stored_integers(op: qnn.Cast) -> bool:
    return not op.keeps_storage and first_scale(op.input).quantization is not None


def quantizes_for_a_decision(op: qnn.Quantize) -> bool:
    """Whether an input is quantized for a search, a comparison or a scatter's sum.

    There an error of one step does not stay one step.
    """
    source = op.input
    while mover := producer(source, qnn.Transpose) or producer(source, qnn.Reshape):
        source = mover.input
    waiting, seen = [op.output] if isinstance(source, BlockArgument) else [], set()
    while waiting:
        for user in users_of(waiting.pop()):
            if (
                isinstance(user, qnn.Search | qnn.Comparison)
                or getattr(user, "reduction", "") == "ADD"
            ):
                return True
            if user not in seen and (
                isinstance(user, qnn.Convert) or getattr(user, "SELECTS", False)
            ):
                seen.add(user)
                waiting += user.results
    return False


def converts_between_ops(op: qnn.Convert) -> bool:
    """ONNX Runtime makes one pair of Q → DQ → Q → DQ, and so changes its neighbours' scales."""
    cast = producer(op.input, qnn.Cast)
    is_input = isinstance((op if cast is None else cast).input, BlockArgument)
    return not is_input and element_of(op.input).storage == op.result_type.element.storage


def casts_otherwise(op: qnn.Cast) -> bool:
    ends, common = (element_of(op.input), op.result_type.element), {F16, F32, I32, I64, BOOL}
    return not (
        op.keeps_storage or set(ends) <= common or ends in ((U8, I32), (I32, U8), (I16, I32))
    )


def first_scale(stored: SSAValue) -> Element:
    """The provider gives a tensor one scale. That of its maker, or else of one reader."""
    cast = producer(stored, qnn.Cast)
    if cast is not None and cast.keeps_storage:
        stored = cast.input
    if element_of(stored).quantization is not None:
        return element_of(stored)
    casts = [user.result_type.element for user in users_of(stored) if isinstance(user, qnn.Cast)]
    scaled = [element for element in casts if element.quantization is not None]
    return min(scaled, key=str, default=element_of(stored))


def changes_the_scale(op: qnn.Cast) -> bool:
    target = op.result_type.element
    return target.quantization is not None and first_scale(op.input) != target
