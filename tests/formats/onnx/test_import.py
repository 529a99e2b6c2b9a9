"""Reading models, and writing them back unchanged."""

import numpy as np
import onnx
import pytest
from onnx import helper
from xdsl.parser import Parser

import tosa_lite
from tests.formats.onnx.helpers import assert_same, floats, native, rewritten
from tools.suites import onnx_round_trip, onnx_samples
from tools.suites.onnx_samples import model
from tosa_lite.formats.arm_tools import run_tool
from tosa_lite.formats.onnx import from_model, to_model, weights


def text_of(proto, **options):
    return tosa_lite.to_text(from_model(proto, **options))


def sizes(info):
    return [dim.dim_param or dim.dim_value for dim in info.type.tensor_type.shape.dim]


@pytest.mark.parametrize("make", onnx_samples.ALL)
@pytest.mark.parametrize("generic", [False, True])
def test_text_loses_nothing(make, generic):
    original = make()
    text = tosa_lite.to_text(from_model(original), generic=generic)
    assert to_model(tosa_lite.parse(text)) == original


@pytest.mark.parametrize("make", onnx_samples.ALL)
def test_xdsl_s_own_printer_and_parser_lose_nothing(make):
    module = Parser(tosa_lite.new_context(), str(from_model(make()))).parse_module()
    module.verify()
    assert to_model(module) == make()


def test_a_sample_of_onnx_s_own_tests_keeps_models_and_results():
    sample = onnx_round_trip.cases()[::14]
    outcomes = [onnx_round_trip.outcome(case) for case in sample]  # it raises on any change
    assert outcomes.count("same model, same results") > 90


def test_the_text_is_mlir_to_other_tools_too():
    text = tosa_lite.to_text(from_model(onnx_samples.control_flow()), generic=True)
    printed = run_tool("tosa-opt", "--allow-unregistered-dialect", stdin=text.encode()).decode()
    assert to_model(tosa_lite.parse(printed)) == onnx_samples.control_flow()


def test_sizes_are_followed_through_shape_arithmetic():
    assert "-> tensor<?x2x4x16xf32>" in text_of(onnx_samples.network())
    fixed = from_model(onnx_samples.network(), input_shapes={"x": (3, 2, 4, 4)})
    assert "?" not in tosa_lite.to_text(fixed)
    graph = to_model(fixed).graph
    assert [sizes(graph.input[0]), sizes(graph.output[0])] == [[3, 2, 4, 4], [3, 45]]


def test_a_fixed_symbol_holds_for_other_inputs_too():
    proto = model("(float[n,2] a, float[n,m] b) => (float[n,k] y) { y = Concat<axis = 1>(a, b) }")
    graph = to_model(from_model(proto, input_shapes={"a": (5, 2)})).graph
    assert [sizes(graph.input[1]), sizes(graph.output[0])] == [[5, "m"], [5, "k"]]


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ({"image": (1,)}, "names 'image', but the model's inputs are 'x'"),
        ({"x": (1, 3, 4, 4)}, r"gives 'x' 1x3x4x4, but it is tensor<\?x2x4x4xf32>"),
        ({"x": (1, 2)}, "gives 'x' 1x2"),
    ],
)
def test_input_shapes_that_do_not_fit(shapes, message):
    with pytest.raises(tosa_lite.Error, match=message):
        from_model(onnx_samples.network(), input_shapes=shapes)


def test_a_pool_s_stored_shape_is_not_believed():
    proto = model(
        """(float[1,1,1,5] x) => (float[1,1,1,4] y) <float[1,1,1,4] p> {
          p = MaxPool<kernel_shape = [1, 2], strides = [1, 2], ceil_mode = 1,
                      pads = [0, 1, 0, 1]>(x)
          y = Relu(p)
        }""",
        12,
    )
    assert "1x1x1x4" not in text_of(proto)
    assert to_model(from_model(proto)) == proto
    x = floats(1, 1, 1, 5)
    assert_same(native(rewritten(proto), [x]), native(proto, [x]))


def test_stale_sizes_do_not_fix_a_dynamic_batch():
    proto = model("(float[n,2] x) => (float[n,2] y) <float[1,2] t> { t = Relu(x) y = Neg(t) }")
    (y,) = tosa_lite.evaluate(from_model(proto), [np.ones((3, 2), np.float32)])
    assert y.tolist() == [[-1, -1]] * 3


def test_nodes_out_of_order_are_sorted():
    proto = model("(float[2] x) => (float[2] y) { y = Neg(t) t = Relu(x) }")
    assert [node.op_type for node in to_model(from_model(proto)).graph.node] == ["Relu", "Neg"]


def heavy_model():
    graph = """(float[40,40] x) => (float[40,40] y) {
      p = MatMul(x, a) q = Add(p, ones) r = Mul(q, half) y = Sub(r, c)
    }"""
    proto = model(graph, a=floats(40, 40), ones=np.ones((40, 40), np.float32), half=np.float32(0.5))
    value = onnx.numpy_helper.from_array(floats(40, 40, seed=1))
    proto.graph.node.insert(0, helper.make_node("Constant", [], ["c"], value=value))
    return proto


@pytest.mark.parametrize("one_file", [True, False])
def test_external_data_is_read(tmp_path, one_file):
    options = {"all_tensors_to_one_file": one_file, "size_threshold": 0, "convert_attribute": True}
    onnx.save(heavy_model(), tmp_path / "m.onnx", save_as_external_data=True, **options)
    (tmp_path / "out").mkdir()
    tosa_lite.save(tosa_lite.load(tmp_path / "m.onnx"), tmp_path / "out/m.onnx")
    x = floats(40, 40)
    assert_same(native(onnx.load(tmp_path / "out/m.onnx"), [x]), native(heavy_model(), [x]))


def test_a_model_above_the_limit_gets_a_data_file(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "MAX_MODEL_BYTES", 10_000)
    path, x = tmp_path / "big model.onnx", floats(40, 40)
    tosa_lite.save(from_model(heavy_model()), path)
    tosa_lite.save(tosa_lite.load(path), path)
    assert path.stat().st_size < 1000 < (tmp_path / "big model.onnx.data").stat().st_size
    expected = native(heavy_model(), [x])
    assert_same(native(onnx.load(path), [x]), expected)
    assert_same(tosa_lite.evaluate(tosa_lite.load(path), [x], backend="onnxruntime"), expected)


def test_a_file_comes_back_byte_for_byte(tmp_path):
    for n, proto in enumerate((heavy_model(), onnx_samples.oddities())):
        onnx.save(proto, path := tmp_path / f"{n}.onnx")
        tosa_lite.save(tosa_lite.load(path), path)
        assert path.read_bytes() == proto.SerializeToString()


def test_nodes_that_differ_only_in_a_value_or_an_attribute_get_their_own_types():
    proto = onnx.parser.parse_model(
        """<ir_version: 9, opset_import: ["": 17]>
        twins (float[2, 6] x) => (float[] a, float[] b, float[] c, float[] d, float[] e)
        <int64[2] wide = {3, 4}, int64[2] tall = {4, 3}> {
            a = Reshape(x, wide)
            b = Reshape(x, tall)
            c = Flatten<axis = 0>(x)
            d = Flatten<axis = 2>(x)
            e = Flatten<axis = 0>(x)
        }"""
    )
    results = (
        "tensor<3x4xf32>, tensor<4x3xf32>, tensor<1x12xf32>, tensor<12x1xf32>, tensor<1x12xf32>"
    )
    assert f" : {results}\n" in text_of(proto)
