"""What the HTP takes, as measured on the emulator. A probe in the tests pins every entry.

`ACCEPTED` gives each `qnn` op's types and highest rank. `ROWS` holds the special cases.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from xdsl.ir import Operation

from tosa_lite.dialects import onnx, qnn
from tosa_lite.ir.types import type_of
from tosa_lite.numerics.elements import Element
from tosa_lite.targets.qnn import conditions as when

State = Literal["accepted", "refused", "miscomputed"]


def type_name(element: Element) -> str:
    """u8, i8, u16 and i16 are quantized with one scale. Without a scale they are "bare"."""
    if element.quantization is not None:
        is_narrow = element.bits in (8, 16) and element.quantization.axis is None
        return element.storage.name.replace("ui", "u") if is_narrow else "finely quantized"
    if element.is_integer and element.bits in (8, 16):
        return "bare"
    return {"f16": "float", "f32": "float", "i1": "bool"}.get(element.name, element.name)


def data_type(op: Operation) -> str:
    """The type of an op is that of its first data operand; for `Quantize`, of its result."""
    if isinstance(op, qnn.Quantize):
        return type_name(op.result_type.element)
    data = op.data(op.operands) if isinstance(op, qnn.QnnOp) else op.operands
    return type_name(type_of(data[0]).element)


def _matrix(*groups: tuple[str, str]) -> dict[str, dict[str, int]]:
    return {
        f"qnn.{name}": {
            entry.partition(":")[0]: int(entry.partition(":")[2] or 4) for entry in types.split()
        }
        for types, names in groups
        for name in names.split()
    }


# For each op, the types that it takes. Ranks go up to 4, or to the number after the colon.
ACCEPTED = _matrix(
    ("bool", "ElementWiseAnd ElementWiseNot ElementWiseOr ElementWiseXor"),
    (
        "float u8 i8 u16",
        "Argmin DepthToSpace DepthWiseConv2d ElementWiseCeil ElementWiseCos ElementWiseFloor "
        "ElementWiseLog ElementWiseRound ElementWiseSin HardSwish PoolAvg2d "
        "ResizeNearestNeighbor SpaceToDepth",
    ),
    (
        "float u8 i8 u16 i16",
        "Conv2d ElementWiseRsqrt ElementWiseSquareRoot FullyConnected PoolMax2d ResizeBilinear "
        "Tanh TransposeConv2d",
    ),
    ("float u8 i8 u16 i16 i32", "GatherNd TopK"),
    ("float u8 i8 u16 i16 i32 bool", "Gather ScatterNd"),
    ("float u8 i8 u16 i32", "Argmax"),
    ("float u8 u16", "Batchnorm ElementWiseNeg LayerNorm LogSoftmax"),
    ("float u8 u16 i16", "RmsNorm"),
    ("float u8 u16 i32", "ScatterElements"),
    ("float u8 u16 i32 bool", "GatherElements"),
    ("float u8 i8 u16 i16 i32", "ElementWiseMaximum"),
    ("float u8 i8 u16 i32", "ElementWiseMinimum"),
    ("float u8:5 u16", "ElementWiseNeuron"),
    ("float:5", "GroupNorm"),
    ("float:5 u8 i8 u16", "MatMul"),
    ("float:5 u8 i8 u16 i16", "Gelu"),
    ("float:5 u8 i8 u16 i16 i32 bool:5", "Transpose"),
    ("float:5 u8:5 i8 u16:5 i16 i32:5 bool:5", "ExpandDims Reshape Squeeze"),
    ("float:5 u8:5 i8:5 u16 i16", "Sigmoid"),
    ("float:5 u8:5 i8:5 u16:5", "ElementWiseExp ElementWisePower Pad ReluMinMax"),
    ("float:5 u8:5 i8:5 u16:5 i16:5", "Prelu ReduceMean Relu"),
    ("float:5 u8:5 i8:5 u16:5 i16:5 i32", "ReduceMax"),
    (
        "float u8 i8 u16 i16 i32",
        "ElementWiseAdd ElementWiseDivide ElementWiseEqual ElementWiseGreater "
        "ElementWiseGreaterEqual ElementWiseLess ElementWiseLessEqual ElementWiseMultiply "
        "ElementWiseSelect ElementWiseSubtract ReduceSum",
    ),
    ("float:5 u8:5 i8:5 u16:5 i16:5 i32:5 bool:5", "Concat Pack Split StridedSlice"),
    ("float:5 u8:5 i8:5 u16:5 i32 bool", "Tile"),
    ("float:5 u8:5 i8:5 u16:5 i32:5", "ElementWiseAbs ReduceMin"),
    ("float:5 u8:5 u16:5 i16:5", "Softmax"),
    ("u8:5 i8:5 u16:5 i16:5", "Convert Dequantize Quantize"),
)


class Row(NamedTuple):
    """A case of some ops. `remedy` names a function in `remedies`, which replaces such an op."""

    name: str
    state: State
    ops: str
    reason: str  # goes on from "the HTP refuses" or "the HTP miscomputes"
    remedy: str | None = None
    condition: Callable[[Any], object] | None = None
    types: str = ""  # by default all

    def covers(self, op: Operation) -> bool:
        return (
            op.name in self.ops.split()
            and (not self.types or data_type(op) in self.types.split())
            and (self.condition is None or bool(self.condition(op)))
        )


_MAX_POOLS = "onnx.MaxPool onnx.MaxPoolSingleOut"
_POOLS = f"{_MAX_POOLS} onnx.AveragePool"
_SCATTERS = "onnx.ScatterElements onnx.Scatter"
_INDEXED = f"{_SCATTERS} onnx.Gather onnx.GatherElements onnx.GatherND onnx.ScatterND"
_WEIGHTED = (
    "qnn.Conv2d qnn.DepthWiseConv2d qnn.TransposeConv2d qnn.FullyConnected qnn.MatMul qnn.Prelu "
    "qnn.LayerNorm qnn.RmsNorm"
)
_INTEGERS = "u8 i8 u16 i16 i32"

# fmt: off
ROWS = (
    # ONNX's nodes. The remedy "translate" says that their `qnn` form already avoids the fault.
    Row("pool-indices", "refused", _MAX_POOLS, "a pool with Indices",
        "decompose", when.has_used_indices),
    Row("pool-dilation", "refused", _POOLS, "a pool with dilation",
        "decompose", when.is_dilated),
    Row("pool-3d", "refused", _POOLS, "most pools over three axes",
        "decompose", when.has_three_axes),
    Row("pool-wide-pads", "miscomputed", _POOLS, "a pool with pads as large as its kernel",
        "decompose", when.has_wide_pads),
    Row("roi-large", "refused", "onnx.MaxRoiPool", "run-time ROIs, and more than 4,096 bins",
        "decompose", when.has_many_or_run_time_rois),
    Row("roi-edges", "miscomputed", "onnx.MaxRoiPool", "some bin edges, at two nodes a bin",
        "decompose"),
    Row("scatter-min", "refused", _SCATTERS, "the reduction min",
        "decompose", when.reduces_with("min")),
    Row("negative-indices", "miscomputed", _INDEXED, "negative indices that arrive at run time",
        "translate", when.has_run_time_indices),
    Row("nearest-rounding", "miscomputed", "onnx.Resize", "most roundings to the nearest pixel",
        "translate", when.rounds_unlike_qnn),
    Row("modulo", "miscomputed", "onnx.Mod", "the remainder of integers",
        "translate", types="i32 i64"),
    Row("erf", "refused", "onnx.Erf tosa.erf", "erf outside a Gelu",
        "erf_by_tanh", types="float"),
    Row("other-nodes", "accepted",
        "onnx.Atan onnx.BatchNormalization onnx.Elu onnx.InstanceNormalization "
        "onnx.IsNaN onnx.LRN onnx.Sign onnx.LpNormalization onnx.Mean onnx.ReduceL2",
        "", condition=when.has_rank_up_to_4, types="float"),
    Row("convolution-3d", "accepted", "onnx.Conv", "", condition=when.has_rank_5, types="float"),

    # QNN's ops
    Row("ceil-in-padding", "refused", "qnn.PoolMax2d qnn.PoolAvg2d",
        "ceil_mode where a last window would start in the padding",
        "decompose", when.drops_a_window),
    Row("maximum-overhang", "miscomputed", "qnn.PoolMax2d", "some maxima with ceil_mode",
        "pad_to_the_end", when.overhangs),
    Row("maximum-padding", "miscomputed", "qnn.PoolMax2d", "some maxima with odd padding",
        "decompose", when.starts_on_odd_columns, "float"),
    Row("maximum-of-one", "miscomputed", "qnn.PoolMax2d", "some maxima of one element",
        "decompose", when.only_skips),
    Row("maximum-column", "refused", "qnn.PoolMax2d", "a maximum over one column with stride 2",
        "decompose", when.skips_columns, "float"),
    Row("average-overhang", "miscomputed", "qnn.PoolAvg2d", "an average whose window overhangs",
        "decompose", when.overhangs),
    Row("average-padding", "miscomputed", "qnn.PoolAvg2d", "many averages with padding",
        "decompose", when.has_unusual_padding),
    Row("average-narrow", "miscomputed", "qnn.PoolAvg2d", "an average of a tall and narrow image",
        "decompose", when.is_tall_and_narrow, "float"),
    Row("convolution-padding", "miscomputed", "qnn.Conv2d qnn.DepthWiseConv2d",
        "a convolution with pads as large as its kernel",
        "pad_first", when.pads_a_whole_window),
    Row("depthwise-stride", "refused", "qnn.DepthWiseConv2d",
        "a depthwise convolution with both stride and dilation",
        "stride_afterwards", when.strides_and_dilates),
    Row("depthwise-step", "miscomputed", "qnn.DepthWiseConv2d",
        "depthwise convolutions at some strides",
        "stride_afterwards", when.has_an_unusual_stride),
    Row("output-padding", "miscomputed", "qnn.TransposeConv2d", "output_padding beyond the pads",
        "grow_the_input", when.grows_its_output),
    Row("edge-padding", "miscomputed", "qnn.Pad", "padding with the edge",
        "pad_by_concat", when.pads_with_edges),
    Row("concat-scales", "miscomputed", "qnn.Concat", "some concatenations between two scales",
        "rescale_first", when.mixes_scales),
    Row("single-padding", "miscomputed", "qnn.Pad qnn.Concat", "constants after an axis of size 1",
        "select_in_place", when.pads_after_one_element),
    Row("concat-padding", "miscomputed", "qnn.Concat", "some concatenations with a splat",
        "refill_constants", when.leaves_a_splat_open, "u8 i8 u16"),
    Row("end-padding", "miscomputed", "qnn.Pad", "padding of several axes, one only at its end",
        "pad_by_concat", when.pads_only_an_end, "float"),
    Row("quantized-padding", "miscomputed", "qnn.Pad", "some padding of quantized tensors",
        "pad_by_concat", when.pads_with_a_constant, "u8 i8 u16"),
    Row("select-i8", "refused", "qnn.ElementWiseSelect", "some broadcasts of signed bytes",
        "unsigned", when.broadcasts_an_input, "i8"),
    Row("stepped-i32", "refused", "qnn.StridedSlice", "some slices of integers with a step",
        "slice_by_gather", when.steps_within_rows, "i32"),
    Row("first-of-four", "miscomputed", "qnn.StridedSlice", "some slices of one column in four",
        "slice_rows", when.takes_the_first_of_four),
    Row("fixed-scale", "miscomputed", "qnn.Sigmoid qnn.Tanh qnn.ElementWiseNeuron qnn.Softmax",
        "this activation at any output scale but its own",
        "at_its_own_scale", when.has_a_foreign_scale),
    Row("signed-weights", "refused", "qnn.LayerNorm qnn.RmsNorm", "signed weights in a norm",
        "unsigned", when.has_signed_weights),
    Row("wide-weights", "refused", _WEIGHTED, "some weights of 16 bits",
        "in_float", when.has_wide_weights),
    Row("norm-group", "refused", "qnn.Dequantize", "some quantized normalizations",
        "end_the_group", when.feeds_a_normalization, "i8 u16 i16"),
    Row("rms-axes", "refused", "qnn.RmsNorm", "RmsNorm over several axes",
        "normalize_rows", when.has_several_axes),
    Row("scatter-rank", "refused", "qnn.ScatterElements qnn.GatherElements", "indices of rank 5",
        "flatten", when.has_rank_above_4),
    Row("scatter-float", "refused", "qnn.ScatterElements", "a scatter of floats with a reduction",
        "decompose", when.reduces_with("add", "mul", "max"), "float"),
    Row("scatter-max-u16", "refused", "qnn.ScatterElements", "the reduction max in 16 bits",
        "decompose", when.reduces_with("max"), "u16"),
    Row("scatter-mul", "miscomputed", "qnn.ScatterElements", "quantized products",
        "decompose", when.reduces_with("mul"), "u8 u16"),
    Row("scatter-scales", "miscomputed", "qnn.ScatterElements", "a scatter between two scales",
        "decompose", when.mixes_scales),
    Row("gather-batch", "refused", "qnn.GatherNd", "batch_dims",
        "name_the_batch", when.has_a_batch),
    Row("gather-form", "miscomputed", "qnn.Gather", "gathers other than of rows, by a flat list",
        "gather_rows", when.gathers_other_than_rows),
    Row("gather-i8", "miscomputed", "qnn.Gather", "a gather of signed bytes",
        "unsigned", types="i8"),
    Row("gather-last-row", "miscomputed", "qnn.Gather", "the last row of a table of integers",
        "spare_row", when.may_read_last_row, _INTEGERS),
    Row("gather-size", "refused", "qnn.Gather", "a gather of very many rows",
        "gather_in_parts", when.gathers_very_many, "float"),
    Row("unit-axes", "miscomputed", "qnn.ReduceMax qnn.ReduceMin qnn.ReduceMean qnn.ReduceSum",
        "a reduction over several axes, one of size 1",
        "skip_unit_axes", when.also_reduces_a_unit_axis, "u8 i8 u16 i16"),
    Row("large-sums", "miscomputed", "qnn.ReduceSum", "sums of integers beyond 24 bits",
        "sum_by_halves", when.sums_more_than_flags, "i32"),
    Row("large-argmax", "miscomputed", "qnn.Argmax qnn.Argmin", "an argmax beyond 24 bits",
        "search_by_comparing", types="i32"),
    Row("quantize-ties", "miscomputed", "qnn.Quantize", "some roundings that decide a result",
        "quantize_by_table", when.quantizes_for_a_decision, "u8 i8"),
    Row("convert-merged", "refused", "qnn.Convert", "a change of scale between two ops",
        "convert_by_maximum", when.converts_between_ops),
    Row("i64-rank", "refused", "qnn.Cast", "the cast of i64 above rank 4",
        "cast_on_the_cpu", when.casts_i64_above_rank_4),
    Row("cast-stored", "miscomputed", "qnn.Cast", "a cast of a quantized tensor",
        "cast_through_i32", when.casts_stored_integers),
    Row("cast-u8", "miscomputed", "qnn.Cast", "a cast from u8 to float",
        "cast_through_i32", when.casts_u8_to_float),
    Row("cast-from-narrow", "refused", "qnn.Cast", "a cast from i8 or u16",
        "cast_through_i32", when.casts_from_narrow),
    Row("cast-other", "refused", "qnn.Cast", "a cast between these types",
        condition=when.casts_otherwise),
    Row("two-scales", "miscomputed", "qnn.Cast", "one tensor that is read at two scales",
        "rescale_by_table", when.changes_the_scale),
)
# fmt: on

TAKEN = Row("taken", "accepted", "", "")
DYNAMIC = Row("dynamic-shape", "refused", "", "dynamic shapes")
WIDE = Row("i64", "miscomputed", "", "i64 beyond 32 bits, so it is narrowed to i32", "narrow")
DOUBLE = Row("f64", "miscomputed", "", "f64 beyond fp16, so it is narrowed", "narrow")
HIGH_RANK = Row("rank", "refused", "", "many ops above rank 4", "merge_axes")
SIGNED_RANK = Row("signed-rank", "miscomputed", "", "signed tensors at this rank", "unsigned")
UNKNOWN = Row("unknown", "refused", "", "")
OTHER_TYPE = Row("type", "refused", "", "a type that `ACCEPTED` lacks", "unsigned")
GENERAL_ROWS = (DYNAMIC, WIDE, DOUBLE, HIGH_RANK, SIGNED_RANK, OTHER_TYPE, UNKNOWN)

_STAND_INS = {"i8": "u8", "i16": "u16", "bool": "i32"}
_INTEGER_FORMS = {"qnn.ElementWiseNeg": "subtract_from_zero", "qnn.Pad": "pad_by_concat"}


def _for_its_type(op: qnn.QnnOp) -> Row | None:
    own, accepted = data_type(op), ACCEPTED[op.name]
    if own in accepted:
        return None
    if own in ("i64", "f64"):
        return WIDE if own == "i64" else DOUBLE
    remedy = _INTEGER_FORMS.get(op.name) if own in ("i32", "bool", "bare") else None
    if own == "bare" and when.ignores_scale(op):
        remedy = "give_a_scale"
    elif own == "bare" and "i32" in accepted:
        remedy = "wrap_from_i32"
    elif _STAND_INS.get(own) in accepted:
        remedy = "count_flags" if own == "bool" else "unsigned"
    return OTHER_TYPE._replace(reason=f"{op.qnn_name} on {own} tensors", remedy=remedy)


def _for_its_rank(op: qnn.QnnOp) -> Row | None:
    rank, own = max(type_of(value).rank for value in (*op.operands, *op.results)), data_type(op)
    accepted = ACCEPTED[op.name]
    if rank <= accepted[own]:
        return None
    suits_unsigned = own in ("i8", "i16") and rank <= accepted.get(_STAND_INS[own], 0)
    return SIGNED_RANK if suits_unsigned else HIGH_RANK


def _row_for(op: Operation) -> Row | None:
    return next((row for row in ROWS if row.covers(op)), None)


def verdict(op: Operation) -> Row:
    """The row that says what the HTP does with an op."""
    values = [value for value in (*op.operands, *op.results) if not onnx.is_absent(value)]
    if not all(type_of(value).is_static for value in values):
        return DYNAMIC
    if not isinstance(op, qnn.QnnOp):
        return _row_for(op) or UNKNOWN
    if isinstance(op, qnn.Cast):  # what counts is its pair of types
        return _row_for(op) or TAKEN
    return _for_its_type(op) or _row_for(op) or _for_its_rank(op) or TAKEN
