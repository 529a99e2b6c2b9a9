"""Files as quantizers leave them: float runs, float tails, and inputs that are scaled first."""

import numpy as np
import pytest

import tosa_lite
from tools.suites.integer_forms import run_as_the_model
from tools.suites.onnx_samples import model
from tools.suites.onnx_targets import run_on_onnx_runtime
from tosa_lite.formats.onnx import from_model

RNG = np.random.default_rng(0)
X = (RNG.integers(-100, 100, (1, 16, 6, 6)) * 0.05).astype(np.float32)
QUANTIZED = "q = QuantizeLinear({}, s, z) d = DequantizeLinear(q, s, z)"


def network(nodes):
    return model(
        f"(float[1,16,6,6] x) => (float[] y) {{ w = DequantizeLinear(stored, fine) {nodes} }}",
        21,
        s=np.float32(0.05),
        z=np.int8(-9),
        twice=np.float32([1, 1, 2, 2]),
        fine=np.float32(0.002),
        stored=RNG.integers(-127, 128, (16, 16, 3, 3), np.int8),
        means=RNG.normal(0, 0.1, (16, 1, 1)).astype(np.float32),
    )


@pytest.mark.parametrize(
    ("nodes", "remarks"),
    [
        ("y = GlobalAveragePool(d)", ["'onnx.GlobalAveragePool' op has no scale"]),
        ("h = HardSwish(d) m = GlobalAveragePool(h) y = Flatten(m)", ["<i8:", "<i16:"]),
        ("r = Relu(d) y = MaxPool<kernel_shape = [2, 2]>(r)", []),
        ("c = Conv(d, w) g = Sigmoid(c) y = Mul(c, g)", ["'onnx.Conv'", "'onnx.Mul'"]),
        ("t = Tanh(d) m = GlobalAveragePool(d) y = Add(t, m)", ["Tanh", "Average", "Add"]),
    ],
)
def test_a_value_gets_a_scale_from_its_range(nodes, remarks):
    layers = network(f"{QUANTIZED.format('x')} {nodes}")
    module = from_model(layers)
    said = tosa_lite.optimize(module, "target=ethos-u85", check=True)
    assert len(said) == len(remarks)
    assert all(part in each.message for part, each in zip(remarks, said))
    (expected,) = run_on_onnx_runtime(layers, [X])
    (actual,) = run_as_the_model(module, [X], [expected])
    assert np.abs(actual - expected).max() <= 0.01 * np.abs(expected).max()


def test_the_range_of_a_cubic_resize_holds_its_overshoot():
    layers = network(f'{QUANTIZED.format("x")} y = Resize<mode = "cubic">(d, , twice)')
    module = from_model(layers)
    tosa_lite.optimize(module, "target=ethos-u85")
    signs = np.float32([-1, 1, 1, -1, -1, 1])
    x = np.broadcast_to(6.8 * np.outer(signs, signs), X.shape).astype(np.float32)
    (expected,) = run_on_onnx_runtime(layers, [x])
    (actual,) = run_as_the_model(module, [x], [expected])
    assert np.abs(actual - expected).max() <= 0.01 * np.abs(expected).max()


def test_an_input_gets_the_range_that_its_normalization_leaves():
    layers = network(f"n = Sub(x, means) {QUANTIZED.format('n')} y = Relu(d)")
    module = from_model(layers)
    (remark,) = tosa_lite.optimize(module, "target=tosa{profiles=pro_int}", check=True)
    assert "has input 0, which has no scale" in remark.message
    (expected,) = run_on_onnx_runtime(layers, [X])
    assert np.abs(run_as_the_model(module, [X], [expected])[0] - expected).max() < 0.051


def test_bounds_that_are_too_loose_are_an_error():
    sums = "a = Conv<pads = [1, 1, 1, 1]>(d, w) b = Conv(a, w) y = Conv(b, w)"
    nodes = f"{QUANTIZED.format('x')} {sums}"
    with pytest.raises(tosa_lite.VerifyError, match=r"make_y: error: .*too loose"):
        tosa_lite.optimize(from_model(network(nodes)), "target=ethos-u85")
