"""DequantizeLinear -> selection -> QuantizeLinear runs on the stored integers."""

import numpy as np
import pytest

from tests.formats.onnx.helpers import assert_same, native, op_types, rewritten
from tools.suites.onnx_samples import model

TYPES = {"uint8": 130, "int8": -7, "uint16": 30000, "int16": -9}
ROIS = np.float32([[0, 0, 0, 6, 4], [0, 4, 2, 14, 10], [0, 20, 20, 30, 30]])
SELECTIONS = {
    "constant ROIs": "p = MaxRoiPool<pooled_shape = [2, 2]>(d, fixed)",
    "quantized ROIs": "r = DequantizeLinear(box, two) p = MaxRoiPool<pooled_shape = [2, 2]>(d, r)",
    "run-time ROIs": "p = MaxRoiPool<pooled_shape = [2, 2]>(d, rois)",
    "dilation": "p = MaxPool<kernel_shape = [2, 2], dilations = [2, 2], pads = [1, 1, 1, 1]>(d)",
    "overhang": "p = MaxPool<kernel_shape = [3, 3], strides = [2, 2], ceil_mode = 1>(d)",
    "scatter": 'p = ScatterElements<axis = 3, reduction = "min">(d, at, d)',
}


def group(element, nodes, output_scale=0.3, domain="", opset=21):
    graph = f"""({element}[1,2,6,7] x, float[3,5] rois, int64[1,2,6,7] at)
        => ({element}[?,?,?,?] y) {{
      d = {domain}DequantizeLinear(x, scale, zero)
      {nodes}
      y = {domain}QuantizeLinear(p, output_scale, zero)
    }}"""
    scales = {"scale": 0.3, "output_scale": output_scale, "two": 2}
    return model(
        graph,
        opset,
        zero=np.array(TYPES[element], element),
        fixed=ROIS,
        box=(ROIS / 2).astype(np.uint8),
        **{name: np.float32(value) for name, value in scales.items()},
    )


def rewritten_exactly(before, element):
    rng, limits = np.random.default_rng(0), np.iinfo(element)
    x = rng.integers(limits.min, limits.max, (1, 2, 6, 7), element, endpoint=True)
    inputs, after = [x, ROIS, rng.integers(-7, 7, x.shape)], rewritten(before)
    assert_same(native(after, inputs), native(before, inputs))
    return after


@pytest.mark.parametrize("element", TYPES)
@pytest.mark.parametrize("kind", SELECTIONS)
def test_equal_scales_leave_only_integers(kind, element):
    after = rewritten_exactly(group(element, SELECTIONS[kind]), element)
    gone = {"QuantizeLinear", "DequantizeLinear", "MaxRoiPool", "ScatterElements"}
    assert not gone & set(op_types(after))


@pytest.mark.parametrize("kind", SELECTIONS)
def test_differing_scales_requantize_at_the_end(kind):
    types = op_types(rewritten_exactly(group("uint8", SELECTIONS[kind], 0.47), "uint8"))
    assert types[-2:] == ["DequantizeLinear", "QuantizeLinear"]
    assert not any(name.endswith("Linear") for name in types[:-2])


def test_updates_of_another_scale():
    nodes = """u = DequantizeLinear(x, two, zero)
      p = ScatterElements<axis = 3, reduction = "max">(d, at, u)"""
    types = op_types(rewritten_exactly(group("int8", nodes), "int8"))
    assert [name for name in types if name.endswith("Linear")] == [
        "DequantizeLinear",
        "QuantizeLinear",
    ]
    assert not types[-1].endswith("Linear")


def test_a_window_of_only_padding_saturates():
    nodes = "p = MaxPool<kernel_shape = [1, 2], dilations = [1, 8], pads = [0, 1, 0, 1]>(d)"
    rewritten_exactly(group("uint8", nodes, 0.9), "uint8")


def test_onnx_runtime_s_own_16_bit_nodes():
    before = group("uint16", SELECTIONS["dilation"], 0.5, "com.microsoft.", 17)
    after = rewritten_exactly(before, "uint16")
    assert [node.domain for node in after.graph.node[-2:]] == ["com.microsoft"] * 2


def test_compile_time_rois_behind_dequantize_need_only_canonicalize():
    after = rewritten(group("uint8", SELECTIONS["quantized ROIs"]), "canonicalize")
    assert not {"MaxRoiPool", "DequantizeLinear"} & set(op_types(after))


def test_an_average_stays_between_its_pair():
    before = group("uint8", "p = AveragePool<kernel_shape = [3, 3], dilations = [2, 1]>(d)")
    types = op_types(rewritten_exactly(before, "uint8"))
    assert (types[0], types[-1]) == ("DequantizeLinear", "QuantizeLinear")


@pytest.mark.parametrize(
    "nodes",
    [
        "q = QuantizeLinear(rois, two) r = DequantizeLinear(q, two)",
        "r = DequantizeLinear(stored, two)",
        "r = DequantizeLinear(stored, half, zero)",
    ],
)
def test_the_check_finds_rois_behind_quantization(nodes):
    graph = f"""(float[1,2,6,7] x, float[3,5] rois, uint8[3,5] stored) => (float[3,2,2,2] y) {{
      {nodes}
      y = MaxRoiPool<pooled_shape = [2, 2]>(x, r)
    }}"""
    proto = model(graph, two=np.float32(2), half=np.float32(0.5), zero=np.uint8(9))
    assert "MaxRoiPool" not in op_types(rewritten(proto, check=True))
