"""The cases of QNN's ops that the rows of the table name."""

from __future__ import annotations

from collections.abc import Callable
from itertools import permutations
from math import ceil

from xdsl.ir import BlockArgument, Operation

from tosa_lite.dialects import onnx, qnn
from tosa_lite.dialects.qnn.base import rows_of
from tosa_lite.ir.op import constant_of, defining_op, producer, splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.lowering.operands import dims, element, rank
from tosa_lite.numerics.elements import BOOL, F16, F32, I8, I16, I32, I64, U8, U16, U64
from tosa_lite.numerics.windows import Slide
from tosa_lite.targets.qnn.qnn_builder import real_constant
from tosa_lite.targets.qnn.remedies.gathers import MAX_GATHERED_ROWS, SPARE_ROW
from tosa_lite.targets.qnn.remedies.retyping import first_scale, own_scale
from tosa_lite.targets.qnn.units import is_linear

_FINEST_SAFE_SCALE = 2.0**-18

# Pools


def _axes(op: qnn.Pool) -> zip[tuple[Slide, int, int]]:
    return zip(op.window, dims(op.input)[1:3], op.result_type.dims[1:3])


def drops_a_window(op: qnn.Pool) -> bool:
    rounds_up = op.rounding_mode == "CEIL"
    return rounds_up and any(
        ceil(slide.travel(size) / slide.stride) >= count for slide, size, count in _axes(op)
    )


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


def has_the_usual_window(op: qnn.PoolAvg2d) -> bool:
    return op.filter_size == (3, 3) and set(op.pad_amount) == {1} and op.stride in ((1, 1), (2, 2))


def has_unusual_padding(op: qnn.PoolAvg2d) -> bool:
    """Only a 3 by 3 window, padded by 1 on a larger image, was right in every trial.

    In float it must also count the padding.
    """
    _, height, width, channels = dims(op.input)
    is_usual = has_the_usual_window(op)
    is_usual &= op.count_pad_for_edges or not op.result_type.element.is_float
    return any(op.pad_amount) and not (is_usual and min(height, width) > 3 and channels > 1)


# Convolutions and padding


def pads_a_whole_window(op: qnn.Convolution) -> bool:
    return any(max(slide.before, slide.after) >= slide.span for slide in op.window)


def pads_for_one_pixel(op: qnn.Convolution) -> bool:
    return op.result_type.dims[1:3] == (1, 1) and any(op.pad_amount)


def strides_and_dilates(op: qnn.DepthWiseConv2d) -> bool:
    return max(op.stride) > 1 and max(op.dilation) > 1


def has_an_unusual_stride(op: qnn.DepthWiseConv2d) -> bool:
    is_halving = op.stride == (2, 2) and min(slide.kernel for slide in op.window) >= 3
    return op.stride != (1, 1) and not is_halving


def has_a_single_tap(op: qnn.DepthWiseConv2d) -> bool:
    return all(slide.kernel == 1 for slide in op.window)


def grows_its_output(op: qnn.TransposeConv2d) -> bool:
    return any(extra > slide.after for extra, slide in zip(op.output_padding, op.window))


def _is_copied(op: qnn.QnnOp) -> bool:
    """Then the HTP cannot join it with what follows."""
    users = users_of(op.results[0])
    return bool(users) and all(isinstance(user, qnn.Maximum) for user in users)


def gives_one_channel(op: qnn.TransposeConv2d) -> bool:
    return op.result_type.dims[-1] == 1 and not _is_copied(op)


def mirrors_at_rank_5(op: qnn.Pad) -> bool:
    return op.scheme not in ("CONSTANT", "EDGE") and has_rank_above_4(op)


def pads_with_edges(op: qnn.Pad) -> bool:
    return op.scheme == "EDGE"


def pads_with_a_constant(op: qnn.Pad) -> bool:
    return op.scheme == "CONSTANT"


def pads_after_one_element(op: qnn.Pad | qnn.Concat) -> bool:
    """The HTP takes a concatenation with constants for padding."""
    if isinstance(op, qnn.Pad):
        sizes_and_afters = zip(dims(op.input), op.pad_amount[1::2])
        return op.scheme == "CONSTANT" and any(n == 1 and after for n, after in sizes_and_afters)
    varying = [dims(value)[op.axis] for value in op.inputs if constant_of(value) is None]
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
    inner_axes = taken[1:] if len(taken) == 2 else taken  # a step over a matrix's rows is safe
    return any(len(axis) > 1 and axis.step != 1 for axis in inner_axes)


def takes_the_first_of_four(op: qnn.StridedSlice) -> bool:
    """As with padding, it goes wrong on the last axis, and there for some odd numbers of rows."""
    axes = list(zip(dims(op.input), op.taken()))
    inner_axes = axes[1:] if len(axes) <= 2 else axes
    is_odd = op.result_type.size % 2 or type_of(op.input).size // 4 % 2
    return bool(is_odd) and (4, range(1)) in inner_axes


# Activations and normalizations


def has_signed_weights(op: qnn.OfLastAxes) -> bool:
    return element(op.weight).storage == I8


def has_wide_weights(op: qnn.QnnOp) -> bool:
    """In 16 bits they need an input of 16 bits, and if they are signed, the zero point 0."""
    x, weight = map(element, op.operands[:2])
    if weight.quantization is None or weight.bits != 16:
        return False
    if x.bits == 16 and weight.storage == I16:
        return any(weight.quantization.zero_points)
    return x.bits == 8 or not isinstance(op, qnn.Convolution | qnn.MatMul)


def feeds_a_normalization(op: qnn.Dequantize) -> bool:
    users = [user for user in users_of(op.output) if user.operands[0] is op.output]
    nodes = [user for user in users if isinstance(user, onnx.OnnxOp)]
    return any(node.op_type in ("BatchNormalization", "LRN") for node in nodes)


def only_rescales(op: qnn.Add) -> bool:
    """The HTP drops a sum with zeros, and with it the clipping to the result's range."""
    for x, other in permutations(op.operands):
        zeros = real_constant(other)
        if zeros is not None and not zeros.any() and element(x) != op.result_type.element:
            return True
    return False


def multiplies_a_constant(op: qnn.MatMul) -> bool:
    return constant_of(op.input0) is not None


def may_lose_a_small_base(op: qnn.Power) -> bool:
    """A base that fp16 rounds to -0 gives -2 ** exponent."""
    exponent = splat_of(op.input1)
    return exponent is not None and (exponent == 1 or (exponent > 0 and exponent % 2 == 0))


def has_several_axes(op: qnn.OfLastAxes) -> bool:
    return len(op.axes) > 1


def is_unsafe_for_silu(height: int, width: int) -> bool:
    return height > 8 and (height <= 12 or width <= 8)


def may_gate_an_unsafe_image(op: qnn.Sigmoid) -> bool:
    """In either layout."""
    shape = op.result_type.dims
    images = (shape[1:3], shape[2:]) if len(shape) == 4 else ()
    return any(is_unsafe_for_silu(*image) for image in images) and not _is_copied(op)


def is_softplus(op: qnn.Neuron) -> bool:
    return op.operation == "SOFTPLUS"


def has_a_very_fine_scale(op: qnn.QnnOp) -> bool:
    quantization = element(op.operands[0]).quantization
    return quantization is not None and quantization.scales[0] < _FINEST_SAFE_SCALE


def has_a_foreign_scale(op: qnn.QnnOp) -> bool:
    return own_scale(op) != op.result_type.element


# Gathers and scatters


def reduces_with(*reductions: str) -> Callable[[qnn.ScatterElements], bool]:
    return lambda op: op.reduction in reductions


def mixes_scales(op: qnn.ScatterElements | qnn.Concat) -> bool:
    return len({element(value) for value in (*op.data(op.operands), op.output)}) > 1


def has_a_batch(op: qnn.GatherNd) -> bool:
    return op.batch_dims > 0


def gathers_other_than_rows(op: qnn.Gather) -> bool:
    takes_a_matrix = element(op.input).is_float or element(op.input).storage is U16
    is_listed = rank(op.indices) == 1 or (rank(op.indices) == 2 and takes_a_matrix)
    return op.axis != 0 or not is_listed or rank(op.input) > 2


def may_read_last_row(op: qnn.Gather) -> bool:
    indices = constant_of(op.indices)
    if indices is None:
        return SPARE_ROW not in op.attributes
    return bool(indices.array().max() == dims(op.input)[0] - 1)


def gathers_very_many(op: qnn.Gather) -> bool:
    return type_of(op.indices).size > MAX_GATHERED_ROWS


# Types and ranks


def broadcasts_an_input(op: qnn.Select) -> bool:
    varying = [value for value in op.data(op.operands) if constant_of(value) is None]
    return any(dims(value) != op.result_type.dims for value in varying)


def spreads_a_layer(op: Operation) -> bool:
    """Whether an op or a node reshapes to rank 5 what a fully connected layer has just made."""
    source: Operation | None = op
    while source is not None and _joins_the_layer(source):
        source = defining_op(source.operands[0])
    is_node = isinstance(source, onnx.OnnxOp) and source.op_type in ("Gemm", "MatMul")
    is_layer = isinstance(source, qnn.FullyConnected) or (
        is_node and source and rank(source.operands[1]) == 2
    )
    return bool(is_layer) and rank(op.results[0]) > 4


def splits_a_transposed_row(op: Operation) -> bool:
    """Whether a Reshape follows a Transpose of a convolution of several rows."""
    transpose = defining_op(op.operands[0])
    if not isinstance(transpose, onnx.OnnxOp) or transpose.op_type != "Transpose":
        return False
    source, rows = defining_op(transpose.operands[0]), dims(transpose.operands[0])
    is_convolved = isinstance(source, onnx.OnnxOp) and source.op_type == "Conv"
    return is_convolved and len(rows) == 3 and rows[0] > 1 and rank(op.results[0]) == 4


def halves_rows_of_rank_5(op: qnn.Reshaping) -> bool:
    """Whether it makes two rows of each, where the HTP has dropped a fifth axis of size 1."""
    before, after = (
        shape[:-1] if len(shape) == 5 and shape[-1] == 1 else shape
        for shape in (dims(op.input), op.result_type.dims)
    )
    if len(before) == rank(op.input):
        return False
    rows, columns = before[-2:]
    return after[-2:] == (2 * rows, columns / 2)


def lifts_an_image(op: qnn.Reshaping) -> bool:
    """Whether an image gets a fifth axis in a way that fails after a change of layout."""
    before, after = dims(op.input), op.result_type.dims
    is_transposed = any(isinstance(user, qnn.Transpose) for user in users_of(op.output))
    if is_transposed or isinstance(defining_op(op.input), qnn.Convolution):
        return (len(before), len(after)) == (4, 5)  # the exporter chooses the layouts
    return before[3:] == (1,) and after == (*before[:2], 1, *before[2:])


def _joins_the_layer(op: Operation) -> bool:
    if isinstance(op, onnx.OnnxOp):
        return is_linear(op) or op.op_type in (
            "Reshape",
            "Unsqueeze",
            "Squeeze",
            "Flatten",
            "Relu",
            "Clip",
        )
    return isinstance(op, qnn.Reshaping | qnn.Relu | qnn.ReluMinMax) or (
        isinstance(op, qnn.Cast) and op.keeps_storage
    )


def has_rank_above_4(op: Operation) -> bool:
    return len(dims(op.operands[0])) > 4


def ignores_scale(op: qnn.QnnOp) -> bool:
    """Whether the op gives the same integers if they are taken to have the scale 1."""
    is_scatter = isinstance(op, qnn.ScatterElements | qnn.ScatterNd)
    return (
        op.SELECTS
        or type(op) is qnn.Pad
        or (is_scatter and op.fields["reduction"] in ("NONE", "MAX"))
    )


def also_reduces_a_unit_axis(op: qnn.Reduce) -> bool:
    return len(op.axes) > 1 and any(dims(op.input)[axis] == 1 for axis in op.axes)


def reduces_a_volume(op: qnn.Reduce) -> bool:
    return has_rank_above_4(op) and len(op.axes) > 1


def sums_more_than_flags(op: qnn.ReduceSum) -> bool:
    transpose = producer(op.input, qnn.Transpose)
    cast = producer((transpose or op).input, qnn.Cast)
    return cast is None or element(cast.input) != BOOL


def casts_i64_above_rank_4(op: qnn.Cast) -> bool:
    ends = {element(op.input), op.result_type.element}
    return has_rank_above_4(op) and bool(ends & {I64, U64})


def widens_to_i64(op: qnn.Cast) -> bool:
    source = element(op.input)
    return op.result_type.element is I64 and (source is BOOL or source in (F16, F32))


def casts_u8_to_float(op: qnn.Cast) -> bool:
    return element(op.input) == U8 and op.result_type.element.is_float


def casts_from_narrow(op: qnn.Cast) -> bool:
    return element(op.input) in (I8, U16) and op.result_type.element in (F16, F32, I32, I64)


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
            if isinstance(user, qnn.Search | qnn.Comparison):
                return True
            if isinstance(user, qnn.ScatterElements | qnn.ScatterNd) and user.reduction == "ADD":
                return True
            passes_on = isinstance(user, qnn.QnnOp) and (user.SELECTS or type(user) is qnn.Convert)
            if passes_on and user not in seen:
                seen.add(user)
                waiting += user.results
    return False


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
