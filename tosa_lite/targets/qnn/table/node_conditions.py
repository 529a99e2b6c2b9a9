"""The cases of ONNX's nodes that the rows of the table name.

Most are told by the operator that a node is understood as.
"""

from __future__ import annotations

from math import prod
from string import ascii_lowercase

from xdsl.ir import BlockArgument

from tosa_lite.dialects import onnx, tosa
from tosa_lite.dialects.onnx.quantization import stored_element
from tosa_lite.from_onnx.einsum import terms_of
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.xdsl_internals import ops_of, users_of
from tosa_lite.lowering.operands import dims, element, known, rank
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import BOOL, I64
from tosa_lite.numerics.quantization import dequantize, quantize
from tosa_lite.operators import dialect as lite
from tosa_lite.operators.convolution.base import Convolution
from tosa_lite.operators.convolution.conv import Conv
from tosa_lite.operators.indexed.coordinates import ScatterNd
from tosa_lite.operators.pad import Pad
from tosa_lite.operators.pools.avg_pool import AvgPool
from tosa_lite.operators.pools.lp_pool import LpPool
from tosa_lite.operators.pools.window_pool import WindowPool
from tosa_lite.operators.recurrent.base import Recurrent
from tosa_lite.operators.resize import Resize
from tosa_lite.operators.samplers.roi_align import RoiAlign
from tosa_lite.targets.qnn.table import patterns
from tosa_lite.targets.qnn.table.row import DataType
from tosa_lite.targets.qnn.table.signs import may_be_negative
from tosa_lite.targets.qnn.table.subject import Subject
from tosa_lite.targets.qnn.translation.images import resize_reads, resize_sources
from tosa_lite.targets.qnn.units import dequantizer_of, quantizers_of

_OLDEST_OPSET = 7
_MAX_ROI_BINS = 4096
_PLAIN_NEAREST = "NEAREST", "ASYMMETRIC", "FLOOR"
_HARMLESS_ERROR = 2.0**-8
_EXACT_INTEGERS = 1 << 24  # in f32


def is_of_an_old_opset(node: onnx.OnnxOp) -> bool:
    return not node.op_domain and node.opset < _OLDEST_OPSET


# Pools and convolutions


def has_further_outputs(node: onnx.OnnxOp) -> bool:
    return any(node.outputs[1:])


def is_dilated(op: WindowPool | LpPool | Convolution) -> bool:
    return any(slide.dilation > 1 for slide in op.window)


def has_three_axes(op: WindowPool | Convolution) -> bool:
    return len(op.window) == 3


def is_dilated_in_3d(op: Conv) -> bool:
    return has_three_axes(op) and is_dilated(op)


def pads_or_skips_in_3d(op: Convolution) -> bool:
    is_far = any(slide.stride > min(slide.kernel, 2) for slide in op.window)
    return has_three_axes(op) and (is_far or any(op.pad))


def is_a_faulty_average_in_3d(subject: Subject) -> bool:
    """`count_include_pad` upsets it even without padding, but for floats that all windows cover."""
    op = subject.meaning(AvgPool)
    if op is None or op.ceil_mode or any(op.pad):
        return True
    sizes = dims(op.input)[1:-1]
    has_a_remainder = any(s.travel(size) % s.stride for s, size in zip(op.window, sizes))
    return op.count_include_pad and (has_a_remainder or subject.data_type is not DataType.FLOAT)


def has_wide_pads(op: WindowPool) -> bool:
    return any(max(slide.before, slide.after) >= slide.kernel for slide in op.window)


def starts_inside(op: Conv) -> bool:
    """SAME padding with a stride beyond the kernel skips the first pixels."""
    return min(op.pad) < 0


def has_many_or_run_time_rois(op: lite.MaxRoiPool) -> bool:
    return known(op.rois) is None or prod(op.result_type.dims[:3]) > _MAX_ROI_BINS


def takes_maxima(op: RoiAlign) -> bool:
    return op.takes_maximum


def samples_by_size(op: RoiAlign) -> bool:
    return op.sampling_ratio <= 0


def starts_above_the_map(op: RoiAlign, rois: Array) -> Array:
    """For each ROI, whether it may have samples that ONNX takes for 0 and the HTP does not."""
    top, bin_height = op.extents(rois, axis=1)
    return np.asarray(np.minimum(top, top + bin_height * op.pooled_shape[0]) < -1)


def has_constant_rois_above_the_map(op: RoiAlign) -> bool:
    """Those that arrive at run time are taken to be clipped to the image, as detectors' are."""
    rois = known(op.rois)
    return rois is not None and bool(starts_above_the_map(op, rois).any())


# Resizes


def _is_of_an_image(op: Resize) -> bool:
    return rank(op.input) == 4 and all(axis.number >= 2 for axis in op.changed_axes())


def _is_of_a_row(op: Resize) -> bool:
    return rank(op.input) == 3 and all(axis.number == 2 for axis in op.changed_axes())


def floors_in_a_row_or_volume(op: Resize) -> bool:
    """As PyTorch's nearest upsampling does."""
    is_spatial = rank(op.input) in (3, 5) and all(axis.number >= 2 for axis in op.changed_axes())
    return is_spatial and (op.filter, op.coordinates, op.rounding) == _PLAIN_NEAREST


def resizes_unusually(op: Resize) -> bool:
    """By the provider's own rules, which go by the names of the options."""
    if op.antialias or op.coordinates in ("HALF_PIXEL_SYMMETRIC", "TF_CROP_AND_RESIZE"):
        return True
    if op.filter == "NEAREST":
        rounds_otherwise = op.rounding in ("CEIL", "ROUND_PREFER_FLOOR")
        return rank(op.input) != 4 or (op.coordinates == "ASYMMETRIC" and rounds_otherwise)
    return op.exclude_outside


def reads_other_pixels(op: Resize) -> bool:
    """The provider sets QNN's two flags by the coordinates alone."""
    if op.filter == "CUBIC" or op.coordinates == "TF_HALF_PIXEL_FOR_NN":
        return False
    if not (_is_of_an_image(op) or _is_of_a_row(op)):
        return False
    axes = range(2, rank(op.input))
    corners = op.coordinates == "ALIGN_CORNERS"
    centers = op.coordinates in ("HALF_PIXEL", "PYTORCH_HALF_PIXEL")
    return not resize_reads(dims(op.input)[2:], resize_sources(op, axes), corners, centers)


def resizes_other_axes(op: Resize) -> bool:
    is_channels_last = rank(op.input) == 4 and all(a.number in (1, 2) for a in op.changed_axes())
    return not (_is_of_an_image(op) or _is_of_a_row(op) or is_channels_last)


def resizes_beyond_the_dialect(op: Resize) -> bool:
    """Cubic images and linear rows, for which the provider has forms of its own."""
    return _is_of_a_row(op) or (op.filter == "CUBIC" and _is_of_an_image(op))


def has_quantized_parameters(node: onnx.OnnxOp) -> bool:
    return any(x is not None and dequantizer_of(x) is not None for x in node.inputs[1:])


# Arithmetic


def cannot_meet_minus_zero(node: onnx.OnnxOp) -> bool:
    """Whether a power has a positive base, or never reaches the HTP."""
    is_positive = patterns.made_by(node.operands[0], "Abs", "Exp", "Sigmoid", "Softmax")
    return is_positive is not None or patterns.is_in_a_layer_norm(node)


def has_one_input(node: onnx.OnnxOp) -> bool:
    return len(node.operands) == 1


def has_a_foreign_exponent(node: onnx.OnnxOp) -> bool:
    return len(set(map(element, node.operands))) > 1


def cannot_hold_one(node: onnx.OnnxOp) -> bool:
    """The provider makes a Div, and quantizes its numerator as the input is."""
    source = dequantizer_of(node.operands[0])
    kind = None if source is None else stored_element(source)
    if kind is None:
        return False
    one = dequantize(quantize(np.ones(()), kind), kind)
    return bool(abs(one - 1) > _HARMLESS_ERROR)


def has_uneven_lengths(op: Recurrent) -> bool:
    return splat_of(op.lengths) != dims(op.input)[0]


def leaves_small_integers(op: tosa.Clamp) -> bool:
    return -_EXACT_INTEGERS <= op.min_val < op.max_val <= _EXACT_INTEGERS


def is_a_named_hard_swish(node: onnx.OnnxOp) -> bool:
    gate = patterns.swish_gate_of(node)
    return gate is not None and bool(gate.node_name or node.node_name)


def is_a_usual_product(node: onnx.OnnxOp) -> bool:
    """The forms of Einsum that the provider knows, whatever their letters."""
    terms = terms_of(node)
    if len(terms) != 3 or not all(term.isalpha() for term in terms):
        return False
    order = list(dict.fromkeys("".join(terms)))
    return ",".join("".join(ascii_lowercase[order.index(c)] for c in t) for t in terms) in _PRODUCTS


# Two inputs and the output, lettered in the order of their first use.
_PRODUCTS = {
    *("ab,bc,ac", "abc,acd,abd", "abcd,abde,abce"),  # matrix products
    *("ab,cb,ac", "abc,adc,abd", "abcd,abed,abce"),  # with the second input transposed
    *("abcd,aecb,aecd", "abcd,bed,abce", "abcd,ced,abce"),
}


# Moves


def wraps_around(op: Pad) -> bool:
    return op.mode == "WRAP"


def gives_rank_above_4(node: onnx.OnnxOp) -> bool:
    return rank(node.results[0]) > 4


def reduces_with_min(op: lite.ScatterElements | ScatterNd) -> bool:
    return op.reduction == "MIN"


def may_have_negative_indices(subject: Subject) -> bool:
    """Those that are constant, the provider wraps itself."""
    indices = subject.node.operands[1]
    return not subject.is_known(indices) and may_be_negative(indices, subject.load_time)


def has_run_time_parameters(subject: Subject) -> bool:
    return not all(x is None or subject.is_known(x) for x in subject.node.inputs[1:])


def gathers_floats_by_i64(subject: Subject) -> bool:
    """There the HTP does count negative indices from the end."""
    node = subject.node
    is_wide = node.op_type == "Gather" and element(node.operands[1]) is I64
    return is_wide and subject.data_type is DataType.FLOAT


def has_a_bool_mask(node: onnx.OnnxOp) -> bool:
    return any(x is not None and element(x) is BOOL for x in node.inputs)


def mixes_scales(node: onnx.OnnxOp) -> bool:
    scales = [*map(dequantizer_of, node.operands), *quantizers_of(node.results[0])[-1:]]
    return len({stored_element(scale) for scale in scales if scale is not None}) > 1


# Inputs and outputs


def is_the_only_node(node: onnx.OnnxOp) -> bool:
    """The provider drops a partition that has nothing but one Q or DQ node."""
    if node.parent is None or not isinstance(node.operands[0], BlockArgument):
        return False
    return all(op is node or not (op.operands and op.results) for op in ops_of(node.parent))


def has_blocked_scales(node: onnx.OnnxOp) -> bool:
    return rank(node.operands[1]) > 1


def joins_quantized_ports(node: onnx.OnnxOp) -> bool:
    """ONNX Runtime drops the Q and the DQ around it, and so its scale."""
    source, followers = dequantizer_of(node.operands[0]), quantizers_of(node.results[0])
    if source is None or not followers:
        return False
    is_input = isinstance(source.operands[0], BlockArgument)
    return is_input and patterns.is_an_output(followers[-1].results[0])


def gives_an_i64_output(node: onnx.OnnxOp) -> bool:
    return any(element(x) is I64 and patterns.is_an_output(x) for x in node.results)


def drops_channels(subject: Subject) -> bool:
    """Without its channels, an image is the same in both layouts."""
    op, transposer = subject.meaning(tosa.ArgExtreme), patterns.transposer_above(subject.node)
    if op is None or transposer is None or transposer.op_type not in patterns.ON_IMAGES:
        return False
    is_last = not any(isinstance(user, tosa.Reshape) for user in users_of(op.results[0]))
    return rank(op.input) == 4 and op.axis == 1 and is_last


def gives_transposed_i64(node: onnx.OnnxOp) -> bool:
    """ONNX Runtime pushes a Transpose to the output, where the provider fails on one of i64."""
    is_wide = gives_an_i64_output(node) and rank(node.results[-1]) > 1
    return is_wide and patterns.transposer_above(node) is not None


def has_i64_ports_above_rank_4(node: onnx.OnnxOp) -> bool:
    inputs = [x for x in node.operands if isinstance(x, BlockArgument)]
    outputs = [x for x in node.results if patterns.is_an_output(x)]
    return any(element(x) is I64 and rank(x) > 4 for x in (*inputs, *outputs))
