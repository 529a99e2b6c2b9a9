"""Models as ONNX Runtime's dynamic quantizer and its optimizer write them."""

import numpy as np
import pytest

import tosa_lite
from tests.from_onnx.models import assert_agrees, assert_gives, model_of
from tests.from_onnx.sloppy_device import run_sloppily
from tools.suites.onnx_targets import difference, run_on_onnx_runtime, to_tosa
from tosa_lite.formats.onnx import from_model, to_model

RNG = np.random.default_rng(0)
LAYER = """g (float[3,10] x) => (float[3,7] y) {
    q, scale, zero = DynamicQuantizeLinear(x)
    sums = MatMulInteger(q, w, zero, w_zero)
    real = Cast <to = 1> (sums)
    both = Mul(scale, w_scale)
    y = Mul(real, both)
}"""


def test_a_layer_takes_one_product_in_integers():
    weights = RNG.integers(-64, 64, (10, 7), np.int8)
    model = model_of(LAYER, w=weights, w_zero=np.zeros(7, np.int8), w_scale=np.float32(0.01))
    assert_agrees(model, [RNG.standard_normal((3, 10), np.float32)])
    assert tosa_lite.to_text(to_tosa(model)).count("tosa.matmul") == 1


def test_the_check_is_not_misled_where_onnx_runtime_saturates():
    weights = RNG.choice(np.int8([-128, 127]), (10, 7))
    model = model_of(LAYER, w=weights, w_zero=np.int8(-3), w_scale=np.float32(0.01))
    tosa_lite.optimize(from_model(model), "target=tosa", check=True)


def test_ties_go_to_even_on_any_device():
    text = """g (float[511] x) => (uint8[511] q, float scale, uint8 zero) {
        q, scale, zero = DynamicQuantizeLinear(x)
    }"""
    model = model_of(text)
    module = to_tosa(model)
    for step in range(1, 60):
        x = np.arange(-201, 310, dtype=np.float32) * step / 2
        assert difference(run_on_onnx_runtime(model, [x]), run_sloppily(module, [x], 0)) is None


def test_a_zero_point_for_each_row():
    """ONNX specifies it, and ONNX Runtime does not run it."""
    text = """g (uint8[3,3] x, int8[3,3] y, uint8[3] a, int8[3] b) => (int32[3,3] z) {
        z = MatMulInteger(x, y, a, b)
    }"""
    x, a = RNG.integers(256, size=(3, 3), dtype=np.uint8), np.uint8([0, 100, 255])
    y, b = RNG.integers(-128, 128, (3, 3), np.int8), np.int8([-128, 5, 127])
    expected = (x.astype(np.int32) - a[:, None]) @ (y.astype(np.int32) - b)
    assert_gives(model_of(text), [x, y, a, b], [expected])


@pytest.mark.parametrize(
    "pipeline",
    ["target=tosa", "decompose{ops=Gelu,QuickGelu,FusedMatMul,SimplifiedLayerNormalization}"],
)
def test_the_runtimes_operators_need_no_stated_types(pipeline):
    text = """g (float[2,4] x) => (float[2,2] y) {
        a = com.microsoft.Gelu(x)
        b = SimplifiedLayerNormalization(a, gain)
        c = Relu(b)
        d = com.microsoft.QuickGelu(c)
        y = com.microsoft.FusedMatMul <transB = 1, alpha = 0.5> (d, a)
    }"""
    model, inputs = model_of(text, gain=np.float32([1, 2, 3, 4])), [RNG.random((2, 4), np.float32)]
    lowered = to_model(to_tosa(model, pipeline))
    left = {node.op_type for node in lowered.graph.node} & {n.op_type for n in model.graph.node}
    assert left <= {"Relu"}
    expected, actual = (run_on_onnx_runtime(each, inputs) for each in (model, lowered))
    assert difference(expected, actual, 1e-5) is None


@pytest.mark.parametrize(
    ("node", "x_shape", "w_shape", "y_shape"),
    [
        ("QLinearMatMul(x, s, a, w, s, b, t, a)", [3, 4], [4, 2], [3, 2]),
        (
            "QLinearConv <pads = [1, 0]> (x, s, a, w, s, b, t, a, bias)",
            [1, 3, 4],
            [2, 3, 2],
            [1, 2, 4],
        ),
    ],
    ids=["QLinearMatMul", "QLinearConv"],
)
def test_a_qlinear_product_whose_zero_points_arrive_at_run_time(node, x_shape, w_shape, y_shape):
    text = f"g (uint8{x_shape} x, uint8 a, uint8 b) => (uint8{y_shape} y) {{ y = {node} }}"
    x, w = (RNG.integers(256, size=shape, dtype=np.uint8) for shape in (x_shape, w_shape))
    model = model_of(text, w=w, s=np.float32(0.125), t=np.float32(4), bias=np.int32([900, -700]))
    assert_agrees(model, [x, np.array(120, np.uint8), np.array(131, np.uint8)])


@pytest.mark.parametrize(
    "values",
    [np.arange(-20, 491, 1) / 2, np.zeros(4), -np.arange(1.0, 9), RNG.standard_normal(999) * 1e-20],
    ids=["ties", "zeros", "negative", "tiny"],
)
def test_decomposed_it_divides_and_gives_the_same_bytes(values):
    size = len(values)
    model = model_of(f"""g (float[{size}] x) => (uint8[{size}] q, float scale, uint8 zero) {{
        q, scale, zero = DynamicQuantizeLinear(x)
    }}""")
    module, inputs = from_model(model), [np.float32(values)]
    tosa_lite.optimize(module, "decompose{ops=DynamicQuantizeLinear}", check=True)
    lowered = to_model(module)
    assert [node.op_type for node in lowered.graph.node].count("Div") == 3
    pairs = zip(*(run_on_onnx_runtime(each, inputs) for each in (lowered, model)), strict=True)
    for got, want in pairs:
        np.testing.assert_array_equal(got, want, strict=True)
