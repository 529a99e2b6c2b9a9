"""The special cases of ONNX's nodes. The first that covers a node decides.

None has a remedy: such a node is translated to `qnn` ops, or lowered, and those are then fitted.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from xdsl.ir import Operation

from tosa_lite.dialects import onnx, tosa
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE
from tosa_lite.from_onnx.reduction import is_inclusive_and_forward
from tosa_lite.operators import dialect as lite
from tosa_lite.operators.convolution.base import Convolution
from tosa_lite.operators.convolution.conv import Conv
from tosa_lite.operators.gelu import Gelu
from tosa_lite.operators.pad import Pad
from tosa_lite.operators.pools.lp_pool import LpPool
from tosa_lite.operators.pools.window_pool import WindowPool
from tosa_lite.operators.recurrent import nodes as recurrent
from tosa_lite.operators.recurrent.base import Recurrent
from tosa_lite.operators.recurrent.lstm import Lstm
from tosa_lite.operators.reduce import Reduce
from tosa_lite.operators.resize import Resize
from tosa_lite.operators.samplers.grid_sample import GridSample
from tosa_lite.operators.samplers.roi_align import RoiAlign
from tosa_lite.targets.qnn.table import node_conditions as when
from tosa_lite.targets.qnn.table import patterns
from tosa_lite.targets.qnn.table.cases.activations import CLAMPED_GATE, SOFTPLUS, follows_a_clamp
from tosa_lite.targets.qnn.table.cases.case import has_rank_above_4
from tosa_lite.targets.qnn.table.cases.reshapes import (
    LAYER_TO_RANK_5,
    TRANSPOSED_ROWS,
    splits_a_transposed_row,
    spreads_a_layer,
)
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import Row, left_on_the_cpu, miscomputed, refused
from tosa_lite.targets.qnn.table.subject import Subject
from tosa_lite.targets.verdict import Support

Condition = Callable[[Subject], object]


class NodeCase(NamedTuple):
    """The nodes that a row is for."""

    row: Row
    operators: Sequence[str]  # by default all
    conditions: Sequence[Condition] = ()
    types: Sequence[T] = ()  # by default all

    def covers(self, subject: Subject) -> bool:
        return (not self.types or subject.data_type in self.types) and all(
            condition(subject) for condition in self.conditions
        )


def _means(cls: type[Operation], condition: Callable[[Any], object]) -> Condition:
    """That a node is understood as such an op."""
    return lambda subject: (op := subject.meaning(cls)) is not None and condition(op)


def _is_idle(cls: type[Operation]) -> Condition:
    """That a node is understood, and needs no such op."""
    return lambda subject: subject.unit is not None and subject.meaning(cls) is None


def _node(condition: Callable[[onnx.OnnxOp], object]) -> Condition:
    return lambda subject: condition(subject.node)


def _not(condition: Condition) -> Condition:
    return lambda subject: not condition(subject)


def _taken(name: str) -> Row:
    return Row(name, Support.TAKEN)


_POOLS = ["MaxPool", "AveragePool"]
_RESIZES = ["Resize", "Upsample"]
_SCATTERS = ["ScatterElements", "Scatter", "ScatterND"]
_QUANTIZED = [T.U8, T.I8, T.U16, T.I16]

NODE_CASES = (
    NodeCase(refused("old-opset", "opsets below 7"), [], [_node(when.is_of_an_old_opset)]),
    # Patterns
    NodeCase(_taken("gelu"), ["Erf"], [_node(patterns.gelu_around)], [T.FLOAT]),
    NodeCase(refused("erf", "erf outside a Gelu"), ["Erf"]),
    NodeCase(
        _taken("dynamic-layer"),
        ["DynamicQuantizeLinear", "MatMulInteger", "ConvInteger"],
        [_node(patterns.is_in_a_dynamic_layer)],
    ),
    # Its lowering takes a hundred nodes, and the integer product after it would stay on the CPU.
    NodeCase(
        left_on_the_cpu("dynamic-scale", "a dynamic scale outside a layer"),
        ["DynamicQuantizeLinear"],
    ),
    NodeCase(
        miscomputed("hard-swish", "a HardSwish in two nodes that have names"),
        ["Mul"],
        [_node(when.is_a_named_hard_swish)],
    ),
    # Pools and convolutions
    NodeCase(
        refused("pool-indices", "a pool with Indices"),
        ["MaxPool"],
        [_node(when.has_further_outputs)],
    ),
    NodeCase(
        miscomputed("maximum-scales", "a 16-bit MaxPool between two scales, by rounding to fp16"),
        ["MaxPool"],
        [_node(when.mixes_scales)],
        [T.U16],
    ),
    NodeCase(
        refused("pool-dilation", "a pool with dilation"),
        _POOLS,
        [_means(WindowPool, when.is_dilated)],
    ),
    NodeCase(
        _taken("average-3d"),
        ["AveragePool"],
        [_means(WindowPool, when.has_three_axes), _not(when.is_a_faulty_average_in_3d)],
        [T.FLOAT, T.U8, T.U16],
    ),
    NodeCase(
        miscomputed("average-3d-padding", "some averages over three axes"),
        ["AveragePool"],
        [_means(WindowPool, when.has_three_axes)],
    ),
    NodeCase(
        refused("pool-3d", "a maximum over three axes"),
        _POOLS,
        [_means(WindowPool, when.has_three_axes)],
    ),
    NodeCase(
        miscomputed("pool-wide-pads", "a pool with pads as large as its kernel"),
        _POOLS,
        [_means(WindowPool, when.has_wide_pads)],
    ),
    NodeCase(
        refused("pool-power", "a power other than 1 and 2"),
        ["LpPool"],
        [_means(LpPool, lambda op: op.p > 2)],
    ),
    NodeCase(
        refused("lp-pool-dilation", "a pool with dilation"),
        ["LpPool"],
        [_means(LpPool, when.is_dilated)],
    ),
    NodeCase(
        refused("lp-pool-padding", "some padded LpPools"),
        ["LpPool"],
        [_means(LpPool, lambda op: any(op.pad))],
    ),
    NodeCase(
        refused("global-maximum-3d", "a global maximum over three axes"),
        ["GlobalMaxPool"],
        [_node(has_rank_above_4)],
    ),
    NodeCase(
        refused("roi-large", "run-time ROIs, and more than 4,096 bins"),
        ["MaxRoiPool"],
        [_means(lite.MaxRoiPool, when.has_many_or_run_time_rois)],
    ),
    NodeCase(miscomputed("roi-edges", "some bin edges, at two nodes a bin"), ["MaxRoiPool"]),
    NodeCase(
        refused("roi-align-maximum", "the mode max"),
        ["RoiAlign"],
        [_means(RoiAlign, when.takes_maxima)],
    ),
    NodeCase(
        miscomputed("roi-align-samples", "a number of samples that follows the ROI's size"),
        ["RoiAlign"],
        [_means(RoiAlign, when.samples_by_size)],
    ),
    NodeCase(
        miscomputed("roi-align-above", "ROIs that start above the map"),
        ["RoiAlign"],
        [_means(RoiAlign, when.has_constant_rois_above_the_map)],
    ),
    NodeCase(
        refused("same-wide-stride", "SAME padding with a stride beyond the kernel"),
        ["Conv"],
        [_means(Conv, when.starts_inside)],
    ),
    NodeCase(
        refused("convolution-3d-dilation", "dilation over three axes"),
        ["Conv"],
        [_means(Conv, when.is_dilated_in_3d)],
    ),
    NodeCase(
        refused("transposed-dilation", "a transposed convolution with dilation"),
        ["ConvTranspose"],
        [_means(Convolution, when.is_dilated)],
    ),
    NodeCase(
        miscomputed(
            "transposed-3d", "a transposed convolution over three axes, with pads or strides"
        ),
        ["ConvTranspose"],
        [_means(Convolution, when.pads_or_skips_in_3d)],
    ),
    NodeCase(
        _taken("convolution-3d"),
        ["Conv", "ConvTranspose"],
        [_means(Convolution, when.has_three_axes)],
        [T.FLOAT, T.U8, T.I8, T.U16],
    ),
    NodeCase(
        refused("grid-cubic", "the mode cubic"), ["GridSample"], [_not(_means(GridSample, bool))]
    ),
    # Inputs and outputs
    NodeCase(
        refused("i64-ports", "an input or output of i64 above rank 4"),
        [],
        [_node(when.has_i64_ports_above_rank_4)],
    ),
    NodeCase(
        refused("i64-transposed", "an output of i64 that ONNX Runtime transposes"),
        [],
        [_node(when.gives_transposed_i64), _not(when.drops_channels)],
    ),
    NodeCase(
        refused("i64-cast", "a cast from float or bool to an output of i64"),
        ["Cast"],
        [_node(when.gives_an_i64_output)],
        [T.FLOAT, T.BOOL],
    ),
    NodeCase(
        refused("transposed-ports", "a Transpose between a quantized input and output"),
        ["Transpose"],
        [_node(when.joins_quantized_ports)],
    ),
    NodeCase(
        left_on_the_cpu("lone-scale", "a model of nothing but one Q or DQ node"),
        [QUANTIZE, DEQUANTIZE],
        [_node(when.is_the_only_node)],
    ),
    NodeCase(
        refused("blocked-scales", "a QuantizeLinear with a scale for each block"),
        [QUANTIZE],
        [_node(when.has_blocked_scales)],
    ),
    # Resizes
    NodeCase(
        refused("resize-parameters", "scales behind a DequantizeLinear"),
        _RESIZES,
        [_node(when.has_quantized_parameters)],
    ),
    NodeCase(
        _taken("plain-nearest"),
        _RESIZES,
        [_means(Resize, when.floors_in_a_row_or_volume)],
        [T.FLOAT, T.U8, T.U16],
    ),
    NodeCase(
        refused("resize-options", "a resize with these options"),
        _RESIZES,
        [_means(Resize, when.resizes_unusually)],
    ),
    NodeCase(
        miscomputed("nearest-rounding", "most roundings to the nearest pixel"),
        _RESIZES,
        [_means(Resize, when.reads_other_pixels)],
    ),
    NodeCase(
        miscomputed("resize-axes", "a resize of other axes than an image's"),
        _RESIZES,
        [_means(Resize, when.resizes_other_axes)],
    ),
    NodeCase(_taken("resize-forms"), _RESIZES, [_means(Resize, when.resizes_beyond_the_dialect)]),
    # Arithmetic
    NodeCase(
        refused("power-types", "an exponent of another type than the base"),
        ["Pow"],
        [_node(when.has_a_foreign_exponent)],
    ),
    NodeCase(
        _taken("safe-power"),
        ["Pow"],
        [_node(when.cannot_meet_minus_zero), _not(_node(has_rank_above_4))],
        [T.FLOAT],
    ),
    NodeCase(
        miscomputed("reciprocal-range", "a reciprocal whose input's scale cannot hold 1"),
        ["Reciprocal"],
        [_node(when.cannot_hold_one)],
        _QUANTIZED,
    ),
    NodeCase(
        refused("signed-leak", "LeakyRelu on signed integers"), ["LeakyRelu"], types=[T.I8, T.I16]
    ),
    NodeCase(
        refused("idle-reduction", "some reductions of rank 5 that reduce nothing"),
        ["ReduceMax", "ReduceMean", "ReduceMin", "ReduceSum"],
        [_node(has_rank_above_4), _is_idle(Reduce)],
    ),
    NodeCase(refused("bare-clip", "a Clip of narrow integers"), ["Clip"], types=[T.BARE]),
    NodeCase(refused("single-mean", "a Mean of one input"), ["Mean"], [_node(when.has_one_input)]),
    NodeCase(
        refused("norm-statistics", "a LayerNormalization that also gives its statistics"),
        ["LayerNormalization"],
        [_node(when.has_further_outputs)],
    ),
    # Its lowering would run there, and find none.
    NodeCase(left_on_the_cpu("infinities", "to look for infinities"), ["IsInf"]),
    NodeCase(CLAMPED_GATE, ["HardSigmoid"], [_node(follows_a_clamp)], [T.FLOAT]),
    NodeCase(SOFTPLUS, ["Mish"]),
    NodeCase(miscomputed("modulo", "the remainder of integers"), ["Mod"], types=[T.I32, T.I64]),
    # Its lowering is exact only in f32.
    NodeCase(left_on_the_cpu("float-modulo", "the remainder of floats"), ["Mod"]),
    NodeCase(_taken("gelu-by-tanh"), ["Gelu"], [_means(Gelu, lambda op: op.by_tanh)]),
    NodeCase(
        refused("gemm-factors", "alpha and beta other than 1"), ["Gemm"], [_means(tosa.Mul, bool)]
    ),
    NodeCase(
        refused("einsum", "this equation"), ["Einsum"], [_not(_node(when.is_a_usual_product))]
    ),
    NodeCase(refused("einsum-16", "Einsum in 16 bits"), ["Einsum"], types=[T.U16, T.I16]),
    NodeCase(refused("integer-relu", "Relu on integers"), ["Relu"], types=[T.I32, T.I64]),
    NodeCase(
        miscomputed("integer-clip", "a Clip of integers that leaves more than 24 bits"),
        ["Clip"],
        [_not(_means(tosa.Clamp, when.leaves_small_integers))],
        [T.I32, T.I64],
    ),
    NodeCase(
        refused("last-index", "the last of equal extremes"),
        ["ArgMax", "ArgMin"],
        [_means(tosa.Reverse, bool)],
    ),
    NodeCase(
        refused("group-norm-quantized", "a quantized GroupNormalization"),
        ["GroupNormalization"],
        types=_QUANTIZED,
    ),
    NodeCase(
        _taken("batch-norm-quantized"),
        ["BatchNormalization"],
        [_not(_node(has_rank_above_4))],
        [T.U8, T.I8, T.U16],
    ),
    NodeCase(
        refused("sum-direction", "an exclusive or reversed sum"),
        ["CumSum"],
        [_not(_node(is_inclusive_and_forward))],
    ),
    NodeCase(refused("l1-norm", "p = 1"), ["LpNormalization"], [_means(tosa.Abs, bool)]),
    NodeCase(
        refused("attention-flags", "a mask of booleans"),
        ["Attention"],
        [_node(when.has_a_bool_mask)],
    ),
    # Recurrences and control flow
    NodeCase(
        refused("recurrence-options", "activations, a clip or a layout that the node states"),
        ["LSTM", "GRU"],
        [_not(_node(recurrent.is_usual))],
    ),
    NodeCase(
        refused("recurrence-lengths", "sequences that differ in length"),
        ["LSTM", "GRU"],
        [_means(Recurrent, when.has_uneven_lengths)],
    ),
    NodeCase(
        miscomputed("coupled-gates", "an LSTM with input_forget"),
        ["LSTM"],
        [_means(Lstm, lambda op: op.couples_gates)],
    ),
    NodeCase(_taken("if"), ["If"], [_node(lambda node: len(node.results) == 1)]),
    NodeCase(refused("if-outputs", "an If with several outputs"), ["If"]),
    # Moves
    NodeCase(TRANSPOSED_ROWS, ["Reshape"], [_node(splits_a_transposed_row)], [T.FLOAT]),
    NodeCase(LAYER_TO_RANK_5, ["Reshape", "Unsqueeze"], [_node(spreads_a_layer)], _QUANTIZED),
    NodeCase(refused("pad-wrap", "the mode wrap"), ["Pad"], [_means(Pad, when.wraps_around)]),
    NodeCase(
        refused("pad-crops", "negative pads, unless it also pads with a constant"),
        ["Pad"],
        [_means(tosa.Slice, bool), _not(_means(tosa.Pad, bool))],
    ),
    NodeCase(
        refused("run-time-parameters", "parameters that arrive at run time"),
        ["Clip", "OneHot", "Pad", "QLinearConv", "Slice"],
        [when.has_run_time_parameters],
    ),
    NodeCase(
        refused("idle-tile", "a Tile of rank 5 that repeats nothing"),
        ["Tile"],
        [_node(has_rank_above_4), _is_idle(tosa.Tile)],
    ),
    NodeCase(
        miscomputed("idle-select", "some selections of rank 5 that always choose one side"),
        ["Where"],
        [_node(when.gives_rank_above_4), _is_idle(tosa.Select)],
    ),
    NodeCase(
        refused("scatter-min", "the reduction min"),
        _SCATTERS,
        [_means(lite.LiteOp, when.reduces_with_min)],
    ),
    NodeCase(
        miscomputed("scatter-nodes-scales", "a scatter between two scales"),
        _SCATTERS,
        [_node(when.mixes_scales)],
    ),
    NodeCase(
        miscomputed("negative-indices", "negative indices that arrive at run time"),
        [*_SCATTERS, "Gather", "GatherElements", "GatherND"],
        [when.may_have_negative_indices, _not(when.gathers_floats_by_i64)],
    ),
)
