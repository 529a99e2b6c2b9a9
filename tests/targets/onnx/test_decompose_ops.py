"""`--decompose="ops=..."`: the named operators are gone from the written model."""

import numpy as np
import onnx
import pytest

import tosa_lite
from tests.formats.onnx.helpers import assert_same, floats, native, op_types, rewritten
from tools.suites.onnx_samples import model
from tosa_lite.formats.onnx import from_model
from tosa_lite.formats.onnx.protos import all_nodes

IMAGE = floats(1, 2, 4, 4)


def without(ops, proto, inputs, tolerance=1e-5, then=""):
    result = rewritten(proto, f"decompose{{ops={ops}}}{then}")
    in_functions = [node.op_type for each in result.functions for node in all_nodes(each.node)]
    assert not set(ops.split(",")) & {*op_types(result), *in_functions}
    assert_same(native(result, inputs), native(proto, inputs), tolerance)
    return result


@pytest.mark.parametrize("then", ["", ",canonicalize"])
@pytest.mark.parametrize(
    "ops, call",
    [
        ("ConvTranspose", "ConvTranspose<strides = [2, 2], pads = [1, 1, 0, 0]>(x, w)"),
        ("Resize", 'Resize<mode = "linear">(x, , scales)'),
        ("Resize,Gather,MatMul", 'Resize<mode = "linear">(x, , scales)'),
        ("Gelu,Erf", "Gelu(x)"),
        ("Conv", "Conv(x, w)"),
        ("MaxPool", "MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x)"),
        ("MaxPool", "MaxPool<kernel_shape = [2, 2], dilations = [2, 1]>(x)"),
        ("Softmax,Sub", "Softmax(x)"),
        ("Sub", "Sub(one, x)"),
        ("Sigmoid", "Sigmoid(x)"),
    ],
)
def test_an_operator_that_tosa_has_too(ops, call, then):
    weights = {"w": floats(2, 2, 3, 3), "scales": np.float32([1, 1, 2, 2]), "one": np.float32(1)}
    proto = model(f"(float[1,2,4,4] x) => (float[?,?,?,?] y) {{ y = {call} }}", 20, **weights)
    without(ops, proto, [IMAGE], 6e-5 if "Erf" in ops else 1e-5, then)


def test_sizes_computed_from_shapes_are_constants():
    proto = model(
        """(float[1,2,4,4] x) => (float[?,?,?,?] y) {
          s = Shape(x)
          side = ReduceMax(s)
          lead = Shape<end = 2>(x)
          twice = Add(side, side)
          sizes = Concat<axis = 0>(lead, twice, twice)
          larger = Resize(x, , , sizes)
          r = Relu(larger)
          y = Resize(r, , scales)
        }""",
        scales=np.float32([1, 1, 0.5, 1]),
    )
    result = without("Resize", proto, [IMAGE])
    assert op_types(result) == ["Gather", "Gather", "Relu", "Gather"]
    assert proto.graph.node[-2] in result.graph.node


def test_a_default_that_a_caller_may_override_is_no_constant():
    text = "(float[1,2,4,4] x, float[4] scales) => (float[?,?,?,?] y) { y = Resize(x, , scales) }"
    module = from_model(model(text, scales=np.float32([1, 1, 2, 2])))
    (warning,) = tosa_lite.optimize(module, "decompose{ops=Resize}")
    assert warning.severity == "warning" and "must be constant" in warning.message


def test_subgraphs_and_functions():
    proto = model(
        """(float[1,2,4,4] x, bool flag) => (float[1,2,4,4] y) {
          f = local.Outer(x)
          y = If(flag) <
            then_branch = a () => (float[1,2,4,4] u) { u = HardSwish(f) },
            else_branch = b () => (float[1,2,4,4] v) { v = local.Inner(f) }>
        }""",
        functions="""
          <domain: "local", opset_import: ["" : 18]> Inner (a) => (b) { b = HardSwish(a) }
          <domain: "local", opset_import: ["local" : 1]> Outer (a) => (b) { b = local.Inner(a) }""",
    )
    for flag in (True, False):
        assert "If" in op_types(without("HardSwish", proto, [IMAGE, np.array(flag)]))
        without("HardSwish,If", proto, [IMAGE, np.array(flag)])


def test_a_branch_on_a_shape_leaves_its_nodes_as_they_are():
    proto = model(
        """(float[2,2] x) => (float y) {
          count = Size(x)
          is_square = Equal(count, four)
          y = If(is_square) <
            then_branch = a () => (float u) { u = Det(x) },
            else_branch = b () => (float v) { v = ReduceSum<keepdims = 0>(x) }>
        }""",
        four=np.int64(4),
    )
    assert op_types(without("If", proto, [floats(2, 2)]))[0] == "Det"


def quantized(call, **weights):
    return model(
        f"""(float[1,2,4,4] x) => (float[?,?,?,?] y) {{
          q = QuantizeLinear(x, s, z)
          d = DequantizeLinear(q, s, z)
          {call}
          rq = QuantizeLinear(r, t, z)
          y = DequantizeLinear(rq, t, z)
        }}""",
        s=np.float32(1 / 32),
        t=np.float32(1 / 16),
        z=np.uint8(120),
        **weights,
    )


def assert_each_op_is_in_a_group(result):
    makers = {name: node.op_type for node in result.graph.node for name in node.output}
    linear = "Constant", "QuantizeLinear", "DequantizeLinear"
    for node in result.graph.node:
        if node.op_type not in linear:
            assert makers[node.input[0]] == "DequantizeLinear", node
            readers = {each.op_type for each in result.graph.node if node.output[0] in each.input}
            assert readers == {"QuantizeLinear"}, node
    return makers


@pytest.mark.parametrize("channels", [(), (3,)], ids=["one scale", "per channel"])
def test_a_quantized_conv_transpose_becomes_a_quantized_conv(channels):
    scales = np.float32([1 / 64, 1 / 128, 1 / 256]) if channels else np.float32(1 / 64)
    proto = quantized(
        """w = DequantizeLinear<axis = 1>(stored, scales, zeros)
           b = DequantizeLinear<axis = 0>(sums, products)
           r = ConvTranspose<strides = [2, 2], pads = [1, 1, 1, 1]>(d, w, b)""",
        stored=(floats(2, 3, 3, 3) * 40).astype(np.int8),
        scales=scales,
        zeros=np.full(channels, 3, np.int8),
        sums=np.int32([900, -70, 0]),
        products=scales / 32,
    )
    result = without("ConvTranspose", proto, [IMAGE], tolerance=0)
    makers = assert_each_op_is_in_a_group(result)
    (conv,) = (node for node in result.graph.node if node.op_type == "Conv")
    assert [makers[name] for name in conv.input] == ["DequantizeLinear"] * 3
    floats_stored = [t for t in result.graph.initializer if t.data_type == onnx.TensorProto.FLOAT]
    assert all(len(tensor.dims) <= 1 for tensor in floats_stored)


def test_a_quantized_nearest_resize_stays_in_groups():
    proto = quantized("r = Resize(d, , scales)", scales=np.float32([1, 1, 2, 2]))
    assert_each_op_is_in_a_group(without("Resize", proto, [IMAGE], tolerance=0))


def test_an_operator_without_another_form_stays_with_a_warning(opt):
    proto = model("(float[4] x) => (float[4] y) { y = Log(x) }").SerializeToString()
    status, output, errors = opt(proto, "--decompose=ops=Log", name="m.onnx")
    assert status == 0 and '"onnx.Log"' in output and "warning: 'onnx.Log' op was left" in errors
    status, _, errors = opt(proto, "--decompose=ops=gridsample", name="m.onnx")
    assert status == 2 and "did you mean 'GridSample'?" in errors
