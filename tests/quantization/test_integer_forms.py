"""Each form against ONNX Runtime, on Arm's model. `tools/conformance integer_forms` tries more."""

from itertools import cycle, product

import numpy as np
import pytest

import tosa_lite
from tests.checking.planting import check_as
from tools.suites.integer_forms import compiled, steps_off
from tools.suites.onnx_samples import model
from tools.suites.planted_faults import planted
from tools.suites.quantized_cases import CASES, TYPES, built

# The layers take the types and targets in turn.
SETTINGS = cycle(product(["ethos-u55", "ethos-u85"], TYPES))
ONLY_ON_THE_U85 = "matmul", "scatter add"


@pytest.mark.parametrize(("name", "setting"), list(zip(CASES, SETTINGS)), ids=str)
def test_a_layer_is_within_its_steps(name, setting):
    target, dtype = setting
    layer, inputs = built(CASES[name], dtype)
    module = compiled(layer, "ethos-u85" if name in ONLY_ON_THE_U85 else target)
    assert steps_off(layer, module, inputs) <= CASES[name].allowed_steps(dtype)


@pytest.mark.parametrize("name", ["conv", "add", "softmax", "layer norm", "silu"])
def test_the_tosa_target_computes_on_integers_and_keeps_its_signature(name):
    layer, inputs = built(CASES[name], "uint8")
    module = compiled(layer, "tosa", check=True)
    assert "f32" not in tosa_lite.to_text(module)
    assert "tosa_lite.offset" not in tosa_lite.to_text(module)
    assert steps_off(layer, module, inputs) <= CASES[name].steps


def test_float_weights_stay_float_where_there_are_floats():
    layer, inputs = built(CASES["conv, float weights"], "int8")
    module = compiled(layer, "tosa")
    assert "acc_type" in tosa_lite.to_text(module) and "rescale" not in tosa_lite.to_text(module)
    assert steps_off(layer, module, inputs) <= 1


@pytest.mark.parametrize("name", ["layer norm", "softmax"])
def test_rows_that_are_flat_or_have_one_outlier(name):
    layer, (x,) = built(CASES[name], "int8")
    x[:] = np.arange(-128, 128, 26).reshape(2, 5, 1)
    x[0, :, 3] += 1
    x[1, :3, 7] = 127
    assert steps_off(layer, compiled(layer, "ethos-u55"), [x]) <= 1


def test_a_dead_channel_keeps_its_bias():
    layer = model(
        """(int8[1,2,3,3] x) => (int8[1,2,3,3] y) <float s = {0.1}, int8 z = {3}> {
          d = DequantizeLinear(x, s, z)
          w = DequantizeLinear<axis = 0>(stored, scales)
          c = Conv(d, w, bias)
          y = QuantizeLinear(c, s, z)
        }""",
        stored=np.int8([100, -50, 127, 9]).reshape(2, 2, 1, 1),
        scales=np.float32([0.01, 1e-12]),
        bias=np.float32([0.3, 5.02]),
    )
    module, x = compiled(layer, "ethos-u55"), np.arange(18, dtype=np.int8).reshape(1, 2, 3, 3)
    assert "tosa.add" not in tosa_lite.to_text(module)
    assert steps_off(layer, module, [x]) <= 1


QLINEAR = {
    "QLinearConv": "QLinearConv<pads = [1, 1, 1, 1]>(x, s, z, w, ws, wz, t, u, bias)",
    "QLinearMatMul": "QLinearMatMul(x, s, z, m, s, z, wide, u)",
    "QGemm": "com.microsoft.QGemm<alpha = 0.5, transB = 1>(rows, s, z, g, ws, wz, bias, t, u)",
    "QLinearAdd": "com.microsoft.QLinearAdd(x, s, z, x, t, u, t, u)",
    "QLinearMul": "com.microsoft.QLinearMul(x, s, z, x, s, u, t)",
    "QLinearSigmoid": "com.microsoft.QLinearSigmoid(x, s, , fine, u)",
    "QLinearLeakyRelu": "com.microsoft.QLinearLeakyRelu<alpha = 0.3>(x, s, z, t, u)",
    "QLinearConcat": "com.microsoft.QLinearConcat<axis = 1>(t, u, x, s, z, x, t, z)",
    "QLinearWhere": "com.microsoft.QLinearWhere(mask, x, s, z, x, t, z, t, u)",
    "QLinearSoftmax": "com.microsoft.QLinearSoftmax<axis = 1, opset = 13>(x, s, z, fine, none)",
    "QLinearAveragePool": "com.microsoft.QLinearAveragePool<kernel_shape = [2, 2]>(x, s, z, t, u)",
    "QLinearGlobalAveragePool": "com.microsoft.QLinearGlobalAveragePool(x, s, z, fine, u)",
}


@pytest.mark.parametrize("name", QLINEAR)
def test_a_qlinear_node_takes_the_same_form(name):
    rng = np.random.default_rng(0)
    shapes = {"x": (1, 3, 4, 5), "w": (2, 3, 3, 3), "m": (5, 3), "g": (2, 5)}
    x, *weights = (rng.integers(0, 256, shape, np.uint8) for shape in shapes.values())
    layer = model(
        f"(uint8[1,3,4,5] x) => (uint8[] y) {{ rows = Reshape(x, flat) y = {QLINEAR[name]} }}",
        **dict(zip("wmg", weights)),
        **{
            k: np.float32(v)
            for k, v in {"s": 0.03, "t": 0.071, "wide": 0.3, "fine": 1 / 256}.items()
        },
        **{k: np.uint8(v) for k, v in {"z": 120, "u": 99, "none": 0, "wz": [128, 128]}.items()},
        ws=np.float32([0.004, 0.007]),
        bias=np.int32([900, -7000]),
        flat=np.int64([12, 5]),
        mask=rng.random(5) < 0.5,
    )
    assert steps_off(layer, compiled(layer, "ethos-u85", check=True), [x]) <= 1


def test_the_check_catches_faults_planted_in_an_integer_layer():
    layer, inputs = built(CASES["conv"], "int8")
    outcomes = list(planted(layer, inputs, "target=ethos-u55", 1, 0))
    assert len(outcomes) >= 6
    assert [each.kind for each in outcomes if not each.is_caught] == []


@pytest.mark.parametrize("name", ["add", "softmax", "layer norm", "mean of an image", "bilinear"])
def test_a_stated_error_does_not_hide_a_wrong_zero_point(name):
    (right, _), (wrong, _) = built(CASES[name], "int8"), built(CASES[name], "int8")
    zero = next(each for each in wrong.graph.initializer if each.name == "yz")
    zero.raw_data = (np.frombuffer(zero.raw_data, np.int8) + np.int8(1)).tobytes()
    with pytest.raises(tosa_lite.CheckError):
        check_as(right, wrong, "target=ethos-u85")
