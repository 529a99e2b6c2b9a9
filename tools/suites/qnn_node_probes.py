"""For rows of the HTP's table that speak of ONNX's nodes, a model that shows each."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tools.suites.qnn_models import Sample, in_fp16, quantized, sample

Probe = Callable[[], Sample]


def probe(graph: str, type_name: str | None = None, **given: Any) -> Probe:
    made = partial(sample, graph, **given)
    return made if type_name is None else lambda: quantized(made(), type_name)


def one_node(node: str, x: str, y: str = "", type_name: str | None = None, **given: Any) -> Probe:
    """Of a float input x. The output y has the same shape unless it is given."""
    return probe(f"(float[{x}] x) => (float[{y or x}] y) {{ y = {node} }}", type_name, **given)


def roi_align(attributes: str) -> Probe:
    return probe(
        f"""(float[2,3,9,9] x, float[3,4] r, int64[3] b) => (float[3,3,2,2] y) {{
          y = RoiAlign <output_height = 2, output_width = 2, {attributes}> (x, r, b)
        }}""",
        r=[[1, 1.5, 7, 6], [0, 2, 3.5, 8], [-3, -2, 12, 14]],
        b=[0, 1, 1],
    )


def _resize(attributes: str, x: str, y: str, type_name: str | None = None) -> Probe:
    sizes = [int(size) for size in y.split(",")]
    return one_node(f'Resize <{attributes}> (x, "", "", sizes)', x, y, type_name, sizes=sizes)


def einsum(equation: str, x: str, z: str, y: str, type_name: str | None = None) -> Probe:
    node = f'Einsum <equation = "{equation}"> (x, z)'
    return probe(f"(float[{x}] x, float[{z}] z) => (float[{y}] y) {{ y = {node} }}", type_name)


def lstm(attributes: str = "", more: str = "", type_name: str | None = None, **given: Any) -> Probe:
    node = f"LSTM <hidden_size = 4{attributes}> (x, w, r{more})"
    return one_node(node, "5,2,3", "5,1,2,4", type_name, w=(1, 16, 3), r=(1, 16, 4), **given)


_CHANNELS = [1.0, 2.0, 0.5, 1.5]

NODE_PROBES: dict[str, Probe] = {
    "gelu": probe(
        """(float[2,8] x) => (float[2,8] y) {
          d = Div(x, root) e = Erf(d) a = Add(e, one) m = Mul(x, a) y = Mul(m, half)
        }""",
        root=2**0.5,
        one=1.0,
        half=0.5,
    ),
    "dynamic-layer": probe(
        """(float[3,2] x) => (float[3,2] y) {
          q, s, z = DynamicQuantizeLinear(x) t = Mul(s, scale) m = MatMulInteger(q, w, z, zero)
          c = Cast <to = 1> (m) y = Mul(c, t)
        }""",
        w=np.int8([[1, 2], [3, -4]]),
        zero=np.int8(0),
        scale=0.1,
    ),
    "dynamic-scale": probe(
        "(float[3,4] x) => (uint8[3,4] y, float s, uint8 z) { y, s, z = DynamicQuantizeLinear(x) }"
    ),
    "lp-pool-dilation": one_node(
        "LpPool <kernel_shape = [2, 2], dilations = [2, 2]> (x)", "1,2,4,4", "1,2,2,2"
    ),
    "average-3d": one_node("AveragePool <kernel_shape = [2, 3, 2]> (x)", "1,3,4,4,4", "1,3,3,2,3"),
    "average-3d-padding": one_node(
        "AveragePool <kernel_shape = [3, 1, 1], pads = [2, 0, 0, 2, 0, 0]> (x)",
        "1,3,4,4,9",
        "1,3,6,4,9",
    ),
    "pool-power": one_node("LpPool <kernel_shape = [2, 2], p = 3> (x)", "1,2,4,4", "1,2,3,3"),
    "hard-swish": probe(
        """(float[1,4,8,8] x) => (float[1,4,8,8] y) {
          gate = HardSigmoid <alpha = 0.16666667, beta = 0.5> (x) y = Mul(x, gate)
        }"""
    ),
    "i64-ports": probe("(int64[2,2,3,4,2] x) => (int64[2,2,3,4,2] y) { y = Abs(x) }"),
    "i64-transposed": probe(
        "(float[1,3,4,4] x) => (int64[1,1,4,4] y) { c = Conv(x, w) y = ArgMax <axis = 1> (c) }",
        w=(5, 3, 1, 1),
    ),
    "i64-cast": probe("(float[2,4,7,4] x) => (int64[2,4,7,4] y) { y = Cast <to = 7> (x) }"),
    "transposed-ports": probe(
        """(uint8[1,4,2] x) => (uint8[1,2,4] y) {
          d = DequantizeLinear(x, s, z) t = Transpose <perm = [0, 2, 1]> (d)
          y = QuantizeLinear(t, s, z)
        }""",
        s=0.1,
        z=np.uint8(9),
    ),
    "global-maximum-3d": one_node("GlobalMaxPool(x)", "1,4,3,3,3", "1,4,1,1,1"),
    "grid-cubic": probe(
        """(float[1,3,7,9] x, float[1,5,3,2] grid) => (float[1,3,5,3] y) {
          y = GridSample <mode = "cubic"> (x, grid)
        }"""
    ),
    "roi-align-maximum": roi_align('mode = "max", sampling_ratio = 1'),
    "roi-align-samples": roi_align("sampling_ratio = 0"),
    "roi-align-above": one_node(
        "RoiAlign <output_height = 7, output_width = 7, sampling_ratio = 2> (x, rois, images)",
        "1,2,20,20",
        "1,2,7,7",
        rois=[[8.0, -2, 14, 6]],
        images=[0],
    ),
    "same-wide-stride": one_node(
        'Conv <auto_pad = "SAME_UPPER", strides = [4, 4]> (x, w)',
        "1,2,8,8",
        "1,2,2,2",
        w=(2, 2, 1, 1),
    ),
    "convolution-3d-dilation": one_node(
        "Conv <dilations = [2, 2, 2]> (x, w)", "1,2,4,4,4", "1,2,2,2,2", w=(2, 2, 2, 2, 2)
    ),
    "transposed-3d": one_node(
        "ConvTranspose <strides = [1, 3, 1]> (x, w)", "1,2,5,3,3", "1,2,6,7,4", w=(2, 2, 2, 1, 2)
    ),
    "transposed-dilation": one_node(
        "ConvTranspose <dilations = [2, 2]> (x, w)", "1,2,4,4", "1,2,8,8", w=(2, 2, 3, 3)
    ),
    "resize-parameters": one_node(
        'Resize <mode = "nearest"> (x, "", s)', "1,8,5,5", "1,8,15,15", "u8", s=[1.0, 1, 3, 3]
    ),
    "resize-options": _resize(
        'mode = "linear", coordinate_transformation_mode = "half_pixel_symmetric"',
        "1,2,4,5",
        "1,2,7,3",
    ),
    "plain-nearest": _resize(
        'coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"',
        "1,2,3,4,5",
        "1,2,6,5,3",
    ),
    "resize-axes": _resize('mode = "linear"', "1,2,3,4,5", "1,2,6,8,10"),
    "resize-forms": _resize('mode = "cubic"', "1,2,4,5", "1,2,7,3"),
    "safe-power": probe(
        """(float[1,8] x) => (float[1,8] y) {
          m = ReduceMean(x, axes) d = Sub(x, m) p = Pow(d, two) v = ReduceMean(p, axes)
          a = Add(v, epsilon) s = Sqrt(a) n = Div(d, s) o = Mul(n, w) y = Add(o, w)
        }""",
        x=[0, 1, -1, 2, -2, -0.0, 3, -3],
        axes=[-1],
        two=2.0,
        epsilon=1e-5,
        w=(8,),
    ),
    "float-modulo": one_node("Mod <fmod = 1> (x, k)", "3,4", k=0.75),
    "gelu-by-tanh": one_node('Gelu <approximate = "tanh"> (x)', "3,4"),
    "gemm-factors": one_node("Gemm <alpha = 0.5> (x, w, b)", "3,3", "3,4", w=(3, 4), b=(4,)),
    "einsum": einsum("bqc,bchw->bqhw", "1,2,3", "1,3,4,5", "1,2,4,5"),
    "einsum-16": einsum("bid,bjd->bij", "2,3,4", "2,5,4", "2,3,5", "u16"),
    "run-time-parameters": probe(
        "(float[3,4] x, float low) => (float[3,4] y) { y = Clip(x, low) }"
    ),
    "integer-relu": probe("(int32[3,4] x) => (int32[3,4] y) { y = Relu(x) }"),
    "integer-clip": probe(
        "(int32[4] x) => (int32[4] y) { c = Clip(x, low) y = Sub(c, x) }",
        x=(1 << 28) + np.arange(1, 5),
        low=np.int32((1 << 28) + 3),
    ),
    "last-index": probe(
        "(float[3,4] x) => (int64[1,4] y) { y = ArgMax <select_last_index = 1> (x) }"
    ),
    "group-norm-quantized": one_node(
        "GroupNormalization <num_groups = 2> (x, w, w)", "1,4,5,6", "", "u16", w=_CHANNELS
    ),
    "batch-norm-quantized": one_node(
        "BatchNormalization(x, w, w, w, w)", "1,4,5,6", "", "u16", w=_CHANNELS
    ),
    "sum-direction": one_node("CumSum <reverse = 1> (x, axis)", "3,4", axis=1),
    "layer-to-rank-5": probe(
        "(float[192,4] x) => (float[1,4,12,4,4] y) { g = Gemm(x, w) y = Reshape(g, shape) }",
        "u8",
        w=(4, 4),
        shape=[1, 4, 12, 4, 4],
    ),
    "halved-rows": one_node("Reshape(x, shape)", "1,1,3,8,1", "1,6,4", shape=[1, 6, 4]),
    "lifted-image": probe(
        "(float[1,1,4,1] x) => (float[1,5,1,4,1] y) { c = Conv(x, w) y = Reshape(c, shape) }",
        w=(5, 1, 1, 1),
        shape=[1, 5, 1, 4, 1],
    ),
    "transposed-rows": probe(
        """(float[2,8,4] x) => (float[2,8,2,2] y) {
          c = Conv <pads = [1, 1], strides = [2]> (x, w)
          t = Transpose <perm = [1, 0, 2]> (c) y = Reshape(t, shape)
        }""",
        w=(16, 8, 3),
        shape=[2, 8, 2, 2],
    ),
    "reciprocal-range": probe(
        "(float[4] x) => (float[4] y) { y = Reciprocal(x) }", "u16", x=[0.02, 0.03, 0.05, 0.06]
    ),
    "logarithm-u16": probe("(float[4] x) => (float[4] y) { y = Log(x) }", "u16", x=[0.5, 1, 2, 3]),
    "fine-scale": probe(
        "(float[2,3] x) => (float[2,3] y) { y = Softmax(x) }",
        "u16",
        x=[0.06, 0.06, 0.04, 0.05, 0.02, 0.03],
    ),
    "softplus": probe(
        "(float[99] x) => (float[99] y) { y = Softplus(x) }", x=np.linspace(-3, 0.4, 99)
    ),
    "mirror-rank": one_node(
        'Pad <mode = "reflect"> (x, pads)',
        "1,7,4,1,6",
        "1,10,5,1,7",
        pads=[0, 2, 1, 0, 0, 0, 1, 0, 0, 1],
    ),
    "sum-after-one-channel": probe(
        "(float[1,2,5,4] x) => (float[1,1,5,4] y) { c = ConvTranspose(x, w) y = Add(c, shift) }",
        "u8",
        w=(2, 1, 1, 1),
        shift=0.7,
    ),
    "silu": probe(
        """(float[1,4,10,10] x) => (float[1,4,10,10] y) {
          c = Conv(x, w) gate = Sigmoid(c) y = Mul(c, gate)
        }""",
        "u16",
        w=(4, 4, 1, 1),
    ),
    "signed-leak": one_node("LeakyRelu(x)", "3,8", "", "i8"),
    "idle-reduction": one_node("ReduceMin(x, axes)", "1,1,1,1,4", "", "u8", axes=[0, 3]),
    "depthwise-point": one_node("Conv <group = 10> (x, w)", "1,10,6,6", "", "u16", w=(10, 1, 1, 1)),
    "product-rank": lambda: in_fp16(
        sample("(float[2,2,2,3,3] x) => (float[2,2,2,3,3] y) { y = MatMul(x, x) }")
    ),
    "row-factors": probe(
        "(float[2,1,2,8] x) => (float[2,1,1,7] y) { c = Conv(x, w) y = Mul(c, factors) }",
        "u16",
        w=(1, 1, 2, 2),
        factors=(2, 1, 1, 1),
    ),
    "old-opset": probe("(bool[3,4] x) => (bool[3,4] y) { y = Not(x) }", opset=1),
    "maximum-scales": probe(
        """(uint16[1,2,4,4] x) => (uint16[1,2,3,3] y) {
          d = DequantizeLinear(x, s, z) m = MaxPool <kernel_shape = [2, 2]> (d)
          y = QuantizeLinear(m, other, z)
        }""",
        x=np.arange(60000, 60032),
        s=1e-13,  # so that fp16 loses all
        other=2e-13,
        z=np.uint16(0),
    ),
    "bare-clip": probe("(int8[3] x) => (int8[3] y) { y = Clip(x) }"),
    "single-mean": one_node("Mean(x)", "3,4"),
    "norm-statistics": probe(
        """(float[3,4] x) => (float[3,4] y, float[3,1] mean) {
          y, mean = LayerNormalization(x, w)
        }""",
        w=(4,),
    ),
    "power-types": probe(
        "(float[4] x, int32[4] n) => (float[4] y) { y = Pow(x, n) }", x=[1, 2, 3, 4]
    ),
    "lone-scale": probe(
        "(uint8[4] x) => (float[4] y) { y = DequantizeLinear(x, s, z) }", s=2.0, z=np.uint8(1)
    ),
    "blocked-scales": probe(
        """(float[2,4] x) => (uint8[2,4] y) {
          a = Abs(x) y = QuantizeLinear <block_size = 2> (a, s, z)
        }""",
        s=[[0.5, 0.25], [0.125, 0.5]],
        z=np.zeros((2, 2), np.uint8),
    ),
    "lp-pool-padding": one_node(
        'LpPool <kernel_shape = [2, 2], auto_pad = "SAME_UPPER"> (x)', "1,3,32,32"
    ),
    "infinities": probe("(float[4] x) => (bool[4] y) { y = IsInf(x) }"),
    "clamped-gate": probe(
        "(float[1,10,3,7] x) => (float[1,10,3,7] y) { r = Relu(x) y = HardSigmoid(r) }"
    ),
    "resize-column": _resize(
        'mode = "linear", coordinate_transformation_mode = "asymmetric"', "1,10,5,1", "1,10,10,2"
    ),
    "flags-rank": probe("(bool[1,2,1,3,1] x) => (float[1,2,1,3,1] y) { y = Cast <to = 1> (x) }"),
    "l1-norm": one_node("LpNormalization <p = 1> (x)", "3,4"),
    "attention-flags": probe(
        """(float[1,2,5,8] q, float[1,2,5,8] k, bool[5,5] mask) => (float[1,2,5,8] y) {
          y = Attention(q, k, k, mask)
        }""",
        opset=23,
        mask=np.tri(5),
    ),
    "recurrence-options": lstm(", clip = 1.0"),
    "recurrence-lengths": lstm(more=', "", lengths', lengths=np.int32([5, 3])),
    "coupled-gates": lstm(", input_forget = 1"),
    "if": probe(
        """(bool c, float[3,4] x) => (float[3,4] y) {
          y = If (c) <then_branch = yes () => (float[3,4] p) { p = Relu(x) },
                      else_branch = no () => (float[3,4] q) { q = Neg(x) }>
        }"""
    ),
    "if-outputs": probe(
        """(bool c, float[3] x) => (float[3] y, float[3] z) {
          y, z = If (c) <
            then_branch = yes () => (float[3] p, float[3] r) { p = Relu(x) r = Abs(x) },
            else_branch = no () => (float[3] q, float[3] s) { q = Neg(x) s = Exp(x) }>
        }"""
    ),
    "pad-wrap": one_node('Pad <mode = "wrap"> (x, pads)', "3,4", "5,6", pads=[1, 1, 1, 1]),
    "pad-crops": one_node('Pad <mode = "reflect"> (x, pads)', "3,4", "5,3", pads=[0, 0, 2, -1]),
    "idle-select": probe(
        """(float[2,4,3,1,4] x, float[1,1,3,1,1] other) => (float[2,4,3,1,4] y) {
          y = Where(never, x, other)
        }""",
        never=False,
    ),
    "idle-tile": lambda: in_fp16(one_node("Tile(x, ones)", "2,4,7,4,4", ones=[1] * 5)()),
    "scatter-nodes-scales": probe(
        """(float[3,6] x, float[3,2] u) => (float[3,6] y) {
          y = ScatterElements <axis = 1> (x, i, u)
        }""",
        "u8",
        u=[8, 7, 6, 5, 4, 3],
        i=[[0, 3], [1, 5], [4, 2]],
    ),
}


_IMAGE = "1,4,5,6"
_HEADS = "float[1,2,5,8]"

# For each operator of which the provider has a form of its own, a model in float.
OWN_FORM_PROBES: dict[str, Probe] = {
    **{
        name: one_node(f"{name}(x)", _IMAGE)
        for name in ("Atan", "Elu", "LpNormalization", "Selu", "Sign", "ThresholdedRelu")
    },
    "Attention": probe(
        f"({_HEADS} q, {_HEADS} k) => ({_HEADS} y) {{ y = Attention(q, k, k) }}", opset=23
    ),
    "CumSum": one_node("CumSum(x, axis)", _IMAGE, axis=2),
    "GRU": one_node(
        "GRU <hidden_size = 4> (x, w, r)", "5,2,3", "5,1,2,4", w=(1, 12, 3), r=(1, 12, 4)
    ),
    "GridSample": probe(
        "(float[1,3,7,9] x, float[1,5,3,2] grid) => (float[1,3,5,3] y) { y = GridSample(x, grid) }"
    ),
    "InstanceNormalization": one_node("InstanceNormalization(x, w, w)", _IMAGE, w=_CHANNELS),
    "IsNaN": probe("(float[3,4] x) => (bool[3,4] y) { y = IsNaN(x) }"),
    "LRN": one_node("LRN <size = 3> (x)", _IMAGE),
    "LSTM": lstm(),
    "LpPool": one_node("LpPool <kernel_shape = [2, 2]> (x)", _IMAGE, "1,4,4,5"),
    "OneHot": probe(
        "(int64[3,4] x) => (float[3,4,5] y) { y = OneHot(x, depth, pair) }",
        depth=5,
        pair=[0.0, 1.0],
    ),
    "QLinearConv": probe(
        "(uint8[1,2,3,3] x) => (uint8[1,2,3,3] y) { y = QLinearConv(x, s, z, w, s, z, s, z) }",
        w=np.uint8([1, 2, 30, 4]).reshape(2, 2, 1, 1),
        s=0.1,
        z=np.uint8(100),
    ),
    "QLinearMatMul": probe(
        "(uint8[3,2] x) => (uint8[3,2] y) { y = QLinearMatMul(x, s, z, w, s, z, s, z) }",
        w=np.uint8([[101, 102], [95, 104]]),
        s=0.1,
        z=np.uint8(100),
    ),
    "ReduceL2": one_node("ReduceL2(x, axes)", _IMAGE, "1,4,5,1", axes=[3]),
    "ReduceLogSumExp": one_node("ReduceLogSumExp(x, axes)", _IMAGE, "1,4,5,1", axes=[3]),
    "RoiAlign": roi_align("sampling_ratio = 2"),
    "RotaryEmbedding": probe(
        f"({_HEADS} x, float[1,5,4] c) => ({_HEADS} y) {{ y = RotaryEmbedding(x, c, c) }}", opset=23
    ),
    "SimplifiedLayerNormalization": one_node("SimplifiedLayerNormalization(x, w)", "3,8", w=(8,)),
    "Swish": one_node("Swish(x)", _IMAGE, opset=24),
    "Tan": probe("(float[8] x) => (float[8] y) { y = Tan(x) }", x=np.linspace(-1, 1, 8)),
    "com.microsoft.FusedMatMul": one_node(
        "com.microsoft.FusedMatMul <transB = 1> (x, x)", "3,8", "3,3"
    ),
    "com.microsoft.QuickGelu": one_node("com.microsoft.QuickGelu(x)", "3,8"),
}
