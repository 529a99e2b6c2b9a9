"""The special cases of QNN's ops, each with its remedy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import UnionType
from typing import Any, NamedTuple

from xdsl.ir import Operation

from tosa_lite.dialects import onnx, qnn, tosa
from tosa_lite.targets.qnn.remedies import arithmetic, gathers, pools, retyping, scatter, windows
from tosa_lite.targets.qnn.remedies.ranks import merge_axes
from tosa_lite.targets.qnn.table import op_conditions as when
from tosa_lite.targets.qnn.table import spared
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import Row, data_type, miscomputed, refused


class Case(NamedTuple):
    """The ops that a row is for."""

    row: Row
    ops: type[Operation] | UnionType
    condition: Callable[[Any], object] | None = None
    types: Sequence[T] = ()  # by default all
    spares: Callable[[Any, onnx.OnnxOp], bool] | None = None

    def covers(self, op: Operation, node: onnx.OnnxOp | None) -> bool:
        """`node` is the one that the op stands for, if that is to stay as it came."""
        return (
            isinstance(op, self.ops)
            and (not self.types or data_type(op) in self.types)
            and (self.condition is None or bool(self.condition(op)))
            and not (node and self.spares and self.spares(op, node))
        )


LAYER_TO_RANK_5 = miscomputed(
    "layer-to-rank-5", "a quantized layer that is reshaped to rank 5", arithmetic.copy_first
)

TRANSPOSED_ROWS = refused(
    "transposed-rows", "some reshapes after a Conv of rows and a Transpose", arithmetic.copy_first
)

SOFTPLUS = miscomputed("softplus", "Softplus, by over 0.01", arithmetic.softplus_by_log)

OP_CASES = (
    Case(refused("erf", "erf outside a Gelu", arithmetic.erf_by_tanh), tosa.Erf, types=[T.FLOAT]),
    Case(
        refused(
            "ceil-in-padding",
            "ceil_mode where a last window would start in the padding",
            pools.pool_by_gather,
        ),
        qnn.PoolMax2d | qnn.PoolAvg2d,
        when.drops_a_window,
    ),
    Case(
        miscomputed("maximum-overhang", "some maxima with ceil_mode", windows.pad_to_the_end),
        qnn.PoolMax2d,
        when.overhangs,
    ),
    Case(
        miscomputed("maximum-padding", "some maxima with odd padding", pools.pool_by_gather),
        qnn.PoolMax2d,
        when.starts_on_odd_columns,
        types=[T.FLOAT],
    ),
    Case(
        miscomputed("maximum-of-one", "some maxima of one element", pools.pool_by_gather),
        qnn.PoolMax2d,
        when.only_skips,
    ),
    Case(
        refused("maximum-column", "a maximum over one column with stride 2", pools.pool_by_gather),
        qnn.PoolMax2d,
        when.skips_columns,
    ),
    Case(
        miscomputed("average-overhang", "an average whose window overhangs", pools.pool_by_gather),
        qnn.PoolAvg2d,
        when.overhangs,
    ),
    Case(
        miscomputed("average-padding", "many averages with padding", pools.pool_by_gather),
        qnn.PoolAvg2d,
        when.has_unusual_padding,
        spares=spared.has_many_channels,
    ),
    Case(
        miscomputed(
            "average-narrow", "an average of a tall and narrow image", pools.pool_by_gather
        ),
        qnn.PoolAvg2d,
        when.is_tall_and_narrow,
        types=[T.FLOAT],
    ),
    Case(
        miscomputed(
            "convolution-padding",
            "a convolution with pads as large as its kernel",
            windows.pad_first,
        ),
        qnn.Conv2d | qnn.DepthWiseConv2d,
        when.pads_a_whole_window,
    ),
    Case(
        miscomputed(
            "convolution-of-a-pixel", "a padded convolution that gives one pixel", windows.pad_first
        ),
        qnn.Conv2d | qnn.DepthWiseConv2d,
        when.pads_for_one_pixel,
    ),
    Case(
        refused(
            "depthwise-stride",
            "a depthwise convolution with both stride and dilation",
            windows.stride_afterwards,
        ),
        qnn.DepthWiseConv2d,
        when.strides_and_dilates,
    ),
    Case(
        miscomputed(
            "depthwise-step", "depthwise convolutions at some strides", windows.stride_afterwards
        ),
        qnn.DepthWiseConv2d,
        when.has_an_unusual_stride,
    ),
    Case(
        miscomputed("depthwise-point", "a 16-bit depthwise 1 by 1 convolution", retyping.in_float),
        qnn.DepthWiseConv2d,
        when.has_a_single_tap,
        types=[T.U16],
    ),
    Case(
        miscomputed("output-padding", "output_padding beyond the pads", windows.grow_the_input),
        qnn.TransposeConv2d,
        when.grows_its_output,
    ),
    Case(
        miscomputed(
            "sum-after-one-channel",
            "a sum after a quantized transposed convolution to one channel",
            arithmetic.copy_afterwards,
        ),
        qnn.TransposeConv2d,
        when.gives_one_channel,
        types=[T.U8, T.I8, T.U16, T.I16],
        spares=spared.is_not_added_to,
    ),
    Case(
        refused("mirror-rank", "mirror padding at rank 5", merge_axes),
        qnn.Pad,
        when.mirrors_at_rank_5,
    ),
    Case(
        miscomputed("edge-padding", "padding with the edge", windows.pad_by_concat),
        qnn.Pad,
        when.pads_with_edges,
    ),
    Case(
        miscomputed(
            "concat-scales", "some concatenations between two scales", retyping.rescale_first
        ),
        qnn.Concat,
        when.mixes_scales,
        spares=spared.rescales_all_parts,
    ),
    Case(
        miscomputed("single-padding", "constants after an axis of size 1", windows.select_in_place),
        qnn.Pad | qnn.Concat,
        when.pads_after_one_element,
    ),
    Case(
        miscomputed("concat-padding", "some concatenations with a splat", windows.refill_constants),
        qnn.Concat,
        when.leaves_a_splat_open,
        types=[T.U8, T.I8, T.U16],
    ),
    Case(
        miscomputed(
            "end-padding", "padding of several axes, one only at its end", windows.pad_by_concat
        ),
        qnn.Pad,
        when.pads_only_an_end,
        types=[T.FLOAT],
    ),
    Case(
        miscomputed(
            "quantized-padding", "some padding of quantized tensors", windows.pad_by_concat
        ),
        qnn.Pad,
        when.pads_with_a_constant,
        types=[T.U8, T.I8, T.U16],
    ),
    Case(
        refused("select-i8", "some broadcasts of signed bytes", retyping.unsigned),
        qnn.Select,
        when.broadcasts_an_input,
        types=[T.I8],
    ),
    Case(
        refused("stepped-i32", "some slices of integers with a step", windows.slice_by_gather),
        qnn.StridedSlice,
        when.steps_within_rows,
        types=[T.I32],
    ),
    Case(
        miscomputed("first-of-four", "some slices of one column in four", windows.slice_rows),
        qnn.StridedSlice,
        when.takes_the_first_of_four,
    ),
    Case(
        miscomputed(
            "fixed-scale",
            "this activation at any output scale but its own",
            retyping.at_its_own_scale,
        ),
        qnn.Sigmoid | qnn.Tanh | qnn.Neuron | qnn.Softmax,
        when.has_a_foreign_scale,
        spares=spared.is_read_by_arithmetic,
    ),
    Case(
        miscomputed("silu", "SiLU after a convolution, at some sizes", arithmetic.copy_afterwards),
        qnn.Sigmoid,
        when.may_gate_an_unsafe_image,
        types=[T.U16],
        spares=spared.gates_no_unsafe_convolution,
    ),
    Case(SOFTPLUS, qnn.Neuron, when.is_softplus, types=[T.FLOAT]),
    Case(
        miscomputed("logarithm-u16", "most logarithms in 16 bits", retyping.in_float),
        qnn.Log,
        types=[T.U16],
    ),
    Case(
        miscomputed("fine-scale", "this operator on very fine steps", retyping.in_float),
        qnn.Ceil | qnn.Softmax,
        when.has_a_very_fine_scale,
        types=[T.U16, T.I16],
    ),
    Case(
        miscomputed(
            "power-of-zero",
            "an even power of -0, and of what fp16 rounds to that",
            arithmetic.power_by_products,
        ),
        qnn.Power,
        when.may_lose_a_small_base,
        types=[T.FLOAT],
    ),
    Case(
        miscomputed(
            "sum-with-zeros", "the clipping after a sum with zeros", arithmetic.rescale_by_maximum
        ),
        qnn.Add,
        when.only_rescales,
        types=[T.U8, T.I8, T.U16, T.I16],
    ),
    Case(
        refused("constant-times-matrix", "a constant times a matrix in 16 bits", retyping.in_float),
        qnn.MatMul,
        when.multiplies_a_constant,
        types=[T.U16],
    ),
    Case(TRANSPOSED_ROWS, qnn.Reshape, when.splits_a_transposed_row, types=[T.FLOAT]),
    Case(
        refused("halved-rows", "some reshapes from rank 5", arithmetic.flatten_first),
        qnn.Reshaping,
        when.halves_rows_of_rank_5,
    ),
    Case(
        refused("lifted-image", "some reshapes of an image to rank 5", arithmetic.flatten_first),
        qnn.Reshaping,
        when.lifts_an_image,
    ),
    Case(LAYER_TO_RANK_5, qnn.Reshaping, when.spreads_a_layer, types=[T.U8, T.I8, T.U16, T.I16]),
    Case(
        refused("signed-weights", "signed weights in a norm", retyping.unsigned),
        qnn.LayerNorm | qnn.RmsNorm,
        when.has_signed_weights,
    ),
    Case(
        refused("wide-weights", "some weights of 16 bits", retyping.in_float),
        qnn.Conv2d
        | qnn.DepthWiseConv2d
        | qnn.TransposeConv2d
        | qnn.FullyConnected
        | qnn.MatMul
        | qnn.Prelu
        | qnn.LayerNorm
        | qnn.RmsNorm,
        when.has_wide_weights,
    ),
    Case(
        refused("norm-group", "some quantized normalizations", retyping.end_the_group),
        qnn.Dequantize,
        when.feeds_a_normalization,
        types=[T.I8, T.U16, T.I16],
    ),
    Case(
        refused("rms-axes", "a norm over several axes", arithmetic.normalize_rows),
        qnn.OfLastAxes,
        when.has_several_axes,
    ),
    Case(
        refused("scatter-rank", "indices of rank 5", gathers.flatten),
        qnn.ScatterElements | qnn.GatherElements,
        when.has_rank_above_4,
    ),
    Case(
        refused("scatter-float", "a scatter of floats with a reduction", scatter.scatter_otherwise),
        qnn.ScatterElements,
        when.reduces_with("ADD", "MUL", "MAX"),
        types=[T.FLOAT],
    ),
    Case(
        refused("scatter-max-u16", "the reduction max in 16 bits", scatter.scatter_otherwise),
        qnn.ScatterElements,
        when.reduces_with("MAX"),
        types=[T.U16],
    ),
    Case(
        miscomputed("scatter-mul", "quantized products", scatter.scatter_otherwise),
        qnn.ScatterElements,
        when.reduces_with("MUL"),
        types=[T.U8, T.U16],
    ),
    Case(
        miscomputed("scatter-scales", "a scatter between two scales", scatter.scatter_otherwise),
        qnn.ScatterElements,
        when.mixes_scales,
    ),
    Case(
        refused("gather-batch", "batch_dims", gathers.name_the_batch),
        qnn.GatherNd,
        when.has_a_batch,
    ),
    Case(
        miscomputed(
            "gather-form", "gathers other than of rows, by a flat list", gathers.gather_rows
        ),
        qnn.Gather,
        when.gathers_other_than_rows,
        spares=spared.has_plain_indices,
    ),
    Case(
        miscomputed("gather-i8", "a gather of signed bytes", retyping.unsigned),
        qnn.Gather,
        types=[T.I8],
    ),
    Case(
        miscomputed("gather-last-row", "the last row of a table of integers", gathers.spare_row),
        qnn.Gather,
        when.may_read_last_row,
        types=[T.U8, T.I8, T.U16, T.I16, T.I32],
    ),
    Case(
        refused("gather-size", "a gather of very many rows", gathers.gather_in_parts),
        qnn.Gather,
        when.gathers_very_many,
        types=[T.FLOAT],
    ),
    Case(
        miscomputed(
            "unit-axes", "a reduction over several axes, one of size 1", arithmetic.skip_unit_axes
        ),
        qnn.ReduceMax | qnn.ReduceMin | qnn.ReduceMean | qnn.ReduceSum,
        when.also_reduces_a_unit_axis,
        types=[T.U8, T.I8, T.U16, T.I16],
    ),
    Case(
        refused("extreme-of-a-volume", "extremes over several axes at rank 5", merge_axes),
        qnn.ReduceMax | qnn.ReduceMin,
        when.reduces_a_volume,
    ),
    Case(
        miscomputed("large-sums", "sums of integers beyond 24 bits", arithmetic.sum_by_halves),
        qnn.ReduceSum,
        when.sums_more_than_flags,
        types=[T.I32],
    ),
    Case(
        miscomputed("large-argmax", "an argmax beyond 24 bits", arithmetic.search_by_comparing),
        qnn.Argmax | qnn.Argmin,
        types=[T.I32],
    ),
    Case(
        miscomputed(
            "quantize-ties", "some roundings that decide a result", retyping.quantize_by_table
        ),
        qnn.Quantize,
        when.quantizes_for_a_decision,
        types=[T.U8, T.I8],
    ),
    Case(
        refused("convert-merged", "a change of scale between two ops", retyping.convert_by_maximum),
        qnn.Convert,
        when.converts_between_ops,
    ),
    Case(
        refused("i64-rank", "the cast of i64 above rank 4"),
        qnn.Cast,
        when.casts_i64_above_rank_4,
    ),
    Case(
        refused("cast-to-i64", "a cast from float or bool to i64", retyping.cast_by_i32),
        qnn.Cast,
        when.widens_to_i64,
    ),
    Case(
        miscomputed("cast-stored", "a cast of a quantized tensor", retyping.cast_through_i32),
        qnn.Cast,
        when.casts_stored_integers,
    ),
    Case(
        miscomputed("cast-u8", "a cast from u8 to float", retyping.cast_through_i32),
        qnn.Cast,
        when.casts_u8_to_float,
    ),
    Case(
        refused("cast-from-narrow", "a cast from i8 or u16", retyping.cast_through_i32),
        qnn.Cast,
        when.casts_from_narrow,
    ),
    Case(
        refused("cast-other", "a cast between these types"),
        qnn.Cast,
        when.casts_otherwise,
    ),
    Case(
        miscomputed(
            "two-scales", "one tensor that is read at two scales", retyping.rescale_by_table
        ),
        qnn.Cast,
        when.changes_the_scale,
    ),
)
