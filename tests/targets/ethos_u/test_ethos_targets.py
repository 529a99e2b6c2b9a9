import json

import numpy as np
import pytest

import tosa_lite
from tools.benchmarks import vela
from tools.suites.integer_forms import compiled, problem
from tools.suites.onnx_samples import model
from tools.suites.quantized_cases import CASES, Case, Weights, built
from tosa_lite.formats.onnx import from_model

SCALE = {"s": np.float32(0.05), "z": np.uint8(120)}


def between_casts(nodes, inputs="float[1,3,4,6] x", **constants):
    graph = f"""({inputs}) => (float[] y) {{
      q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z)
      {nodes}
      p = QuantizeLinear(r, s, z) y = DequantizeLinear(p, s, z)
    }}"""
    return model(graph, 21, **SCALE, **constants)


@pytest.mark.parametrize("name", ["softmax", "layer norm", "bilinear", "mean of a large image"])
def test_vela_compiles_the_longer_forms(name):
    assert problem(name, "int8", "ethos-u55") is None


def test_a_chain_on_16_bits_compiles():
    nodes = (
        "l = LeakyRelu<alpha = 0.15>(x) a, b = Split<axis = 1, num_outputs = 2>(l) y = Add(a, b)"
    )
    layer, _ = built(Case(nodes, ((1, 6, 5, 5),)), "int16")
    assert vela.estimate(compiled(layer, "ethos-u55", check=True), "ethos-u55-128")


def test_the_signature_is_signed_and_channels_last(opt, tmp_path):
    layers = between_casts("r = Tanh(d)").SerializeToString()
    flags = "--target=ethos-u65 io-layout=nhwc", "--check", "--io-spec", "io.json"
    status, text, errors = opt(layers, *flags, name="in.onnx")
    assert (status, errors) == (0, "")
    assert "transpose" not in text and text.count("tosa.table") == 1
    spec = json.loads((tmp_path / "io.json").read_text())
    for (entry,) in spec["inputs"], spec["outputs"]:
        assert (entry["shape"], entry["perm"]) == ([1, 4, 6, 3], [0, 2, 3, 1])
        assert (entry["dtype"], entry["zero_point"]) == ("int8", -8)


def test_a_model_that_is_channels_last_stays_so():
    nodes = """t = Transpose<perm = [0, 3, 1, 2]>(d) m = MaxPool<kernel_shape = [2, 2]>(t)
      r = Transpose<perm = [0, 2, 3, 1]>(m)"""
    text = tosa_lite.to_text(compiled(between_casts(nodes), "ethos-u55", check=True))
    assert "transpose" not in text and "tosa_lite.perm" not in text


def test_silu_with_a_scale_inside_is_one_look_up():
    nodes = "g = Sigmoid(d) h = QuantizeLinear(g, t, z) k = DequantizeLinear(h, t, z) r = Mul(d, k)"
    module = compiled(between_casts(nodes, t=np.float32(0.008)), "ethos-u55", check=True)
    assert [op.name for op in module.walk() if op.operands] == ["tosa.table", "func.return"]


def test_two_additions_of_one_tensor_keep_a_rescale_each():
    nodes = """a = Add(x, u) b = QuantizeLinear(a, xs, xz) c = DequantizeLinear(b, xs, xz)
      y = Add(x, c)"""
    layer, _ = built(Case(nodes, ((1, 4, 4, 8),) * 2), "int8")
    rescales = [op for op in compiled(layer, "tosa").walk() if op.name == "tosa.rescale"]
    assert len(rescales) == 6


def test_a_float_model_is_told_to_calibrate():
    module = from_model(model("(float[4] x) => (float[4] y) { y = Relu(x) }"))
    with pytest.raises(tosa_lite.VerifyError, match="--calibrate"):
        tosa_lite.optimize(module, "target=ethos-u85")


def test_a_node_without_a_form_is_named():
    layers = between_casts("t = Transpose<perm = [0, 1, 2, 3]>(d) r = ReduceProd(t)")
    with pytest.raises(tosa_lite.VerifyError) as raised:
        compiled(layers, "ethos-u85")
    (error,) = raised.value.diagnostics
    assert "make_r: error: 'onnx.ReduceProd' op" in str(error) and "no integer form" in str(error)


def test_a_node_that_the_npu_refuses_is_named_and_left_to_the_rest(opt, tmp_path):
    nodes = "t = Tanh(d) u = QuantizeLinear(t, s, z) v = DequantizeLinear(u, s, z)"
    layers = between_casts(f"{nodes} r = Gather<axis = 3>(v, i)", "float[1,3,4,6] x, int32[2] i")
    status, _, errors = opt(layers.SerializeToString(), "--target=ethos-u55", name="in.onnx")
    assert status == 1 and "make_r: error: 'onnx.Gather' op cannot run on the Ethos-U55" in errors
    assert vela.estimate(compiled(layers, "ethos-u85"), "ethos-u85-256")
    flags = "--target=ethos-u55", "--rest", "rest.onnx", "--check"
    status, text, errors = opt(layers.SerializeToString(), *flags, name="in.onnx")
    assert status == 0 and "tosa.table" in text and (tmp_path / "rest.onnx").exists(), errors


def test_a_slow_node_gets_a_remark():
    (remark,) = tosa_lite.optimize(
        from_model(built(CASES["matmul"], "int8")[0]), "target=ethos-u55"
    )
    assert remark.severity == "remark" and "'onnx.MatMul' op is slow" in remark.message


def test_a_constant_product_is_a_convolution():
    layer, _ = built(Case("y = MatMul(x, w)", ((1, 9, 8),), {"w": Weights((8, 4), 1)}), "int8")
    assert "tosa.conv2d" in tosa_lite.to_text(compiled(layer, "ethos-u55"))


def test_an_unknown_layout_is_refused():
    with pytest.raises(tosa_lite.UsageError, match=r"keep.*nhwc"):
        tosa_lite.optimize(tosa_lite.parse(""), "target=ethos-u55{io-layout=chw}")
