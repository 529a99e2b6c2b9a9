"""Carried nodes on the default backend, and what `--check` makes of them."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np
import pytest
from xdsl.passes import ModulePass

import tosa_lite
from tests.formats.onnx.helpers import assert_same, floats, native
from tools.suites import onnx_samples
from tools.suites.onnx_samples import model
from tosa_lite.dialects.onnx import to_attribute
from tosa_lite.formats.onnx import from_model
from tosa_lite.targets.tosa.steps import OnnxToTosaPass


@dataclass(frozen=True)
class SetAttribute(ModulePass):
    name = "set-attribute"
    op_type: str
    key: str
    value: float

    def apply(self, ctx, op):
        for node in op.walk():
            if node.name == f"onnx.{self.op_type}":
                node.attributes[self.key] = to_attribute(self.value)


@pytest.mark.parametrize("backend", ["numpy", "onnxruntime"])
def test_the_samples_give_onnx_runtime_s_results(backend):
    rois, at = (
        np.float32([[0, 0, 0, 9, 9], [0, 3, 1, 6, 8], [0, 2, 2, 2, 2]]),
        np.ones((3, 1, 2, 2), int),
    )
    for proto, inputs in (
        (onnx_samples.selections(), [floats(1, 2, 6, 7), rois, at]),
        (onnx_samples.network(), [floats(3, 2, 4, 4)]),
        (onnx_samples.control_flow(), [floats(1, 1, 5, 5), np.array(True)]),
        (onnx_samples.control_flow(), [floats(1, 1, 5, 5), np.array(False)]),
    ):
        ours = tosa_lite.evaluate(from_model(proto), inputs, backend=backend)
        assert_same(ours, native(proto, inputs), 1e-6)


@pytest.mark.parametrize(
    "change",
    [
        ("MaxPool", "storage_order", 1),
        ("MaxRoiPool", "spatial_scale", 0.55),
        ("ScatterElements", "reduction", "min"),
    ],
)
@pytest.mark.parametrize("backend", ["numpy", "onnxruntime"])
def test_a_wrong_rewrite_fails_the_check(change, backend):
    with pytest.raises(tosa_lite.CheckError, match="pass 'set-attribute' changed the results"):
        tosa_lite.optimize(
            from_model(onnx_samples.selections()), [SetAttribute(*change)], check=backend
        )


@pytest.mark.parametrize(
    ("node", "element", "expected"),
    [
        ("GlobalMaxPool", "float", [np.nan, -np.inf]),
        ("ReduceMax<axes = [2]>", "float", [np.nan, -np.inf]),
        ("ReduceMin<axes = [2]>", "float", [np.nan, -np.inf]),
        ("ArgMax<axis = 2>", "int64", [1, 0]),
    ],
)
def test_nan_wins_a_reduction(node, element, expected):
    module = from_model(model(f"(float[1,2,3] x) => ({element}[1,2,1] y) {{ y = {node}(x) }}", 13))
    (y,) = tosa_lite.evaluate(module, [np.float32([[[1, np.nan, 2], [-np.inf] * 3]])])
    np.testing.assert_array_equal(y.ravel(), expected)


@pytest.mark.parametrize("backend", ["numpy", "onnxruntime"])
def test_types_that_the_runtime_s_python_interface_lacks(backend):
    proto = model("(bfloat16[2,1] x) => (bfloat16[1,2] y) { y = Transpose(x) }")
    x = np.array([[1.5], [-3e20]], ml_dtypes.bfloat16)
    (y,) = tosa_lite.evaluate(from_model(proto), [x], backend=backend)
    assert y.tobytes() == x.tobytes()


def test_values_that_the_model_gives_no_type():
    proto = model(
        """(float[4] x) => (float[4] y) {
          g = com.microsoft.Gelu(x)
          s = SequenceConstruct(g, x)
          t = SequenceMap(s) <body = each (float[4] e) => (float[4] f) { f = Mul(e, g) }>
          y = SequenceAt(t, one)
        }""",
        one=np.int64(1),
    )
    assert_same(tosa_lite.evaluate(from_model(proto), [floats(4)]), native(proto, [floats(4)]))


@pytest.mark.parametrize("backend", ["numpy", "onnxruntime"])
def test_a_node_that_no_runtime_has(backend):
    module = from_model(model("(float[1] x) => (float[1] y) { y = local.Secret(x) }"))
    with pytest.raises(tosa_lite.EvaluationError, match=r"ONNX Runtime: .*Secret"):
        tosa_lite.evaluate(module, [floats(1)], backend=backend)


def test_random_nodes_are_neither_merged_nor_erased():
    module = tosa_lite.parse("""func.func @main() -> (tensor<2xf32>, tensor<2xf32>) {
      %a = "onnx.RandomNormal"() {shape = [2]} : () -> tensor<2xf32>
      %b = "onnx.RandomNormal"() {shape = [2]} : () -> tensor<2xf32>
      %c = "onnx.Mystery"(%a) : (tensor<2xf32>) -> tensor<2xf32>
      return %a, %b : tensor<2xf32>, tensor<2xf32>
    }""")
    tosa_lite.optimize(module, "canonicalize,cse")
    assert tosa_lite.to_text(module).count('"onnx.') == 3


@pytest.mark.parametrize("backend", ["numpy", "onnxruntime"])
def test_random_nodes_do_not_fail_the_check(backend):
    graph = """(float[8] x) => (float[8] y) {
      a = RandomNormalLike(x) b = RandomNormalLike(x) y = Sub(a, b)
    }"""
    module = from_model(model(graph))
    tosa_lite.optimize(module, "canonicalize", check=backend)
    assert tosa_lite.evaluate(module, [floats(8)], backend=backend)[0].all()


def test_sign_keeps_nan_in_float16():
    module = from_model(model("(float16[3] x) => (float16[3] y) { y = Sign(x) }"))
    (result,) = tosa_lite.evaluate(module, [np.float16([-3, np.nan, 2])])
    np.testing.assert_array_equal(result, [-1, np.nan, 1])
    tosa_lite.optimize(module, "target=tosa", check=True)


def near_ties():
    """The two rows are one function written in two ways, so rounding alone picks the winner."""
    text = """(float[1,500] x) => (int64[1,500] y) {
        halved = Mul(x, half)
        t = Tanh(halved)
        scaled = Mul(t, half)
        moved = Add(scaled, half)
        s = Sigmoid(x)
        both = Concat<axis = 0>(s, moved)
        y = ArgMax(both)
    }"""
    return model(text, half=np.float32(0.5))


def deep_quantized():
    layers = [
        f"c{n} = Conv<pads = [1, 1, 1, 1]>(x{n}, w) q{n} = QuantizeLinear(c{n}, s, z) "
        f"x{n + 1} = DequantizeLinear(q{n}, s, z)"
        for n in range(12)
    ]
    text = f"(float[1,32,24,24] x0) => (float[1,32,24,24] x12) {{ {' '.join(layers)} }}"
    return model(text, w=floats(32, 32, 3, 3) / 17, s=np.float32(0.03), z=np.int8(0))


@pytest.mark.parametrize("make", [near_ties, deep_quantized])
def test_a_rounding_that_grows_to_whole_steps_passes_the_check(make):
    tosa_lite.optimize(from_model(make()), "target=tosa", check=True)


def test_a_wrong_conversion_is_more_than_noise():
    passes = [SetAttribute("Conv", "pads", [0, 1, 2, 1]), OnnxToTosaPass()]
    with pytest.raises(tosa_lite.CheckError):
        tosa_lite.optimize(from_model(deep_quantized()), passes, check=True)


def local_response(size):
    attributes = f"size = {size}, alpha = 0.5, beta = 2.0, bias = 2.0"
    return model(f"(float[1,6,3,3] x) => (float[1,6,3,3] y) {{ y = LRN<{attributes}>(x) }}")


@pytest.mark.parametrize("size", [1, 3, 9])
@pytest.mark.parametrize("intruder", [np.nan, np.inf, 1e7])
def test_a_value_reaches_only_its_own_windows_in_lrn(size, intruder):
    proto, x = local_response(size), floats(1, 6, 3, 3)
    (expected,) = native(proto, [x])
    assert_same(tosa_lite.evaluate(from_model(proto), [x]), [expected], 1e-5)
    x[:, 0] = intruder
    (actual,) = tosa_lite.evaluate(from_model(proto), [x])
    beyond = size // 2 + 1
    np.testing.assert_allclose(actual[:, beyond:], expected[:, beyond:], 1e-5)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_lrn_passes_the_check(size):
    assert tosa_lite.optimize(from_model(local_response(size)), "target=tosa", check=True) == []
