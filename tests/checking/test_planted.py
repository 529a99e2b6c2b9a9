"""Small wrong programs that a check of the outputs alone, on plain inputs, lets through."""

import numpy as np
import onnx
import pytest

import tosa_lite
from tests.checking.planting import PIPELINES, check_as, messages
from tools.suites import planted_faults
from tools.suites.onnx_samples import model
from tools.suites.planted_faults_kinds import KINDS
from tools.zoo import VARIANTS

F = np.float32


def boxes_hide_scores(is_wrong):
    text = """(float[4,16] x) => (float[8,16] y) {
        s = Sigmoid(x) boxes = Mul(s, k) scores = Mul(s, g) y = Concat<axis = 0>(boxes, scores)
    }"""
    return model(text, k=F(640), g=F(0.1 if is_wrong else 1))


def mask_of_integers(is_wrong):
    text = """(float[1,8] x, int64[1,8] m) => (float[1,8] y) {
        e = Equal(m, one) c = Mul(x, g) y = Where(e, c, z)
    }"""
    return model(text, one=np.int64(1), z=F(0), g=F(3 if is_wrong else 2))


def mask_hides_scores(is_wrong):
    text = """(float[4,16] x, bool[4,16] m) => (float[4,16] y) {
        a = MatMul(x, w) c = Mul(x, g) d = Add(c, a) y = Where(m, d, low)
    }"""
    return model(text, w=np.ones((16, 1), F), low=F(-1e9), g=F(-1 if is_wrong else 1))


def pool_padded_with_zeros(is_wrong):
    wrong = "p = Pad(x, pads) y = MaxPool<kernel_shape = [5, 5]>(p)"
    right = "y = MaxPool<kernel_shape = [5, 5], pads = [1, 1, 1, 1]>(x)"
    text = f"(float[1,2,9,9] x) => (float[1,2,7,7] y) {{ {wrong if is_wrong else right} }}"
    return model(text, pads=np.int64([0, 0, 1, 1] * 2))


def threshold_on_pixels(is_wrong):
    text = """(float[1,1,16,16] x) => (float[1,1,16,16] y) {
        d = Div(x, k) s = Sub(d, mean) r = Relu(s) y = Mul(r, g)
    }"""
    return model(text, k=F(255), mean=F(0.45), g=F(-77 if is_wrong else 2))


def zero_point_after_a_pool(is_wrong):
    text = """(uint8[1,2,8,8] x) => (uint8[1,2,4,4] y) {
        d = DequantizeLinear(x, s, z)
        p = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(d)
        y = QuantizeLinear(p, s, z2)
    }"""
    return model(text, s=F(0.05), z=np.uint8(128), z2=np.uint8(128 + is_wrong))


def relu6_before_a_resize(is_wrong):
    text = f"""(float[1,1,16,16] x) => (float[1,1,32,32] y) {{
        c = Conv(x, w) r = {"Relu(c)" if is_wrong else "Clip(c, lo, hi)"} y = Resize(r, , s)
    }}"""
    return model(text, w=F([[[[0.5]]]]), lo=F(0), hi=F(6), s=F([1, 1, 2, 2]))


def norm_of_a_root(is_wrong):
    text = """(float[1,64] x) => (float[1,64] y) {
        r = Sqrt(x) n = LayerNormalization(r, w) y = Mul(n, g)
    }"""
    return model(text, w=np.ones(64, F), g=F(-5 if is_wrong else 1))


def inverted_mask(is_wrong):
    text = f"""(float[1,1,8,8] x) => (uint8[1,1,8,8] y) {{
        p = Sigmoid(x) m = {"Less" if is_wrong else "Greater"}(p, t) y = Cast<to = 2>(m)
    }}"""
    return model(text, t=F(0.5))


def floor_as_ceil(is_wrong):
    return f"""func.func @main(%x: tensor<64xf32>) -> tensor<64xi8> {{
      %a = tosa.add %x, %x : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
      %f = tosa.{"ceil" if is_wrong else "floor"} %a : (tensor<64xf32>) -> tensor<64xf32>
      %y = tosa.cast %f : (tensor<64xf32>) -> tensor<64xi8>
      return %y : tensor<64xi8>
    }}"""


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize(
    "make",
    [
        boxes_hide_scores,
        mask_of_integers,
        mask_hides_scores,
        pool_padded_with_zeros,
        threshold_on_pixels,
        zero_point_after_a_pool,
        relu6_before_a_resize,
        norm_of_a_root,
        inverted_mask,
        floor_as_ceil,
    ],
)
def test_the_wrong_program_is_told_from_the_right_one(make, pipeline):
    assert messages(check_as(make(False), make(False), pipeline), "warning") == []
    with pytest.raises(tosa_lite.CheckError, match="pass 'become' changed the results"):
        check_as(make(False), make(True), pipeline)


def small_network():
    random = np.random.default_rng(0)
    text = """(float[1,3,12,12] x) => (float[1,5] y) {
        c1 = Conv<pads = [1, 1, 1, 1]>(x, w1, b1) r1 = Relu(c1)
        c2 = Conv<pads = [1, 1, 1, 1]>(r1, w2, b2) r2 = Relu(c2)
        p = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(r2)
        c3 = Conv<pads = [1, 1, 1, 1]>(p, w3, b3) r3 = Relu(c3)
        g = GlobalAveragePool(r3) f = Flatten(g) y = Gemm<transB = 1>(f, w4, b4)
    }"""
    shapes = (8, 3, 3, 3), (8, 8, 3, 3), (8, 8, 3, 3), (5, 8)
    weights = {}
    for n, shape in enumerate(shapes, 1):
        weights[f"w{n}"] = random.normal(0, np.prod(shape[1:]) ** -0.5, shape).astype(F)
        weights[f"b{n}"] = random.normal(0.1, 0.2, shape[0]).astype(F)
    return model(text, 21, **weights), [random.normal(size=(1, 3, 12, 12)).astype(F)]


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_kind_of_fault_in_a_small_network_is_caught(variant, tmp_path):
    network, inputs = small_network()
    if (convert := VARIANTS[variant].convert) is not None:
        onnx.save(network, tmp_path / "float.onnx")
        convert(tmp_path / "float.onnx", tmp_path / "other.onnx", [inputs])
        network = onnx.load(tmp_path / "other.onnx")
    outcomes = list(planted_faults.planted(network, inputs, "target=tosa", depths=1, seed=0))
    assert len(outcomes) >= len(KINDS) - 2  # two kinds need quantized numbers
    assert [each for each in outcomes if not each.is_caught] == []
