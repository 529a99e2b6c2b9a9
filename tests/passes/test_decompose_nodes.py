"""`--decompose` on models. ONNX Runtime runs the original and the exported result."""

import runpy

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import tosa_lite
from tests.formats.onnx.helpers import assert_same, floats, native, op_types, rewritten
from tests.from_onnx.edge_cases import CASES, array
from tests.paths import ROOT
from tools.suites import onnx_samples
from tools.suites.onnx_samples import model
from tosa_lite.formats.onnx import from_model, to_model

ROIS = np.float32([[0, 1, 1, 9, 7], [1, -3, 2, 4, 30], [0, 40, 40, 50, 50], [1, 5, 5, 2, 2]])
REWRITTEN = {"MaxRoiPool", "Scatter", "ScatterElements"}


def roi_network(opset, *, constant):
    rois = "" if constant else ", float[4,5] rois"
    graph = f"""(float[2,3,8,10] x{rois}) => (float[4,18] y) {{
      a = Clip{"<min = -1.0>(x)" if opset < 11 else "(x)"}
      p = MaxRoiPool<pooled_shape = [2, 3], spatial_scale = 0.75>(a, rois)
      f = Flatten(p)
      y = Softmax(f)
    }}"""
    return model(graph, opset, **({"rois": ROIS} if constant else {}))


def edge_model(case):
    values = {name: array(entry) for name, entry in case["inputs"].items()}
    names = [f"out{n}" for n in range(case["output_count"])]
    inputs = {name: x for name, x in values.items() if name not in case["constant"]}
    graph = helper.make_graph(
        [helper.make_node(case["op"], values, names, **case["attributes"])],
        "case",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in inputs.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in names],
        [numpy_helper.from_array(values[name], name) for name in case["constant"]],
    )
    opsets = [helper.make_opsetid("", case["opset"])]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10), list(inputs.values())


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_edge_case(case):
    proto, inputs = edge_model(case)
    if case.get("refuse"):
        with pytest.raises(tosa_lite.ParseError):
            from_model(proto)
        return
    module, expected = from_model(proto), [array(entry) for entry in case["outputs"]]
    tolerance = 1e-6 if case["op"] == "AveragePool" else 0
    assert_same(tosa_lite.evaluate(module, inputs), expected, tolerance)
    tosa_lite.optimize(module, "decompose,canonicalize", check=True)
    assert_same(tosa_lite.evaluate(module, inputs), expected, tolerance)
    assert not REWRITTEN & set(op_types(to_model(module)))
    # A MaxPool may be left to the runtime.
    if case["op"] != "MaxPool" or np.isfinite(inputs[0]).all():
        assert_same(tosa_lite.evaluate(module, inputs, backend="onnxruntime"), expected, tolerance)


@pytest.mark.parametrize("opset", [7, 8, 9, 10, 11, 13, 18, 21])
@pytest.mark.parametrize("constant", [True, False])
def test_max_roi_pool_at_each_opset(opset, constant):
    before, inputs = roi_network(opset, constant=constant), [floats(2, 3, 8, 10), ROIS]
    after = rewritten(before, check=opset == 13)
    assert "MaxRoiPool" not in op_types(after)
    assert_same(native(after, inputs[: 2 - constant]), native(before, inputs[: 2 - constant]))
    assert (after.graph.input, after.graph.output) == (before.graph.input, before.graph.output)
    if opset >= 9:
        assert after.opset_import == before.opset_import
        untouched = [node for node in before.graph.node if node.op_type != "MaxRoiPool"]
        assert [node for node in after.graph.node if node in untouched] == untouched


def test_canonicalize_takes_only_constant_rois():
    assert "MaxRoiPool" not in op_types(rewritten(roi_network(13, constant=True), "canonicalize"))
    run_time = roi_network(13, constant=False)
    assert rewritten(run_time, "canonicalize") == run_time


def test_rois_that_a_caller_may_override_are_not_baked_in():
    before = roi_network(13, constant=True)
    before.graph.input.append(helper.make_tensor_value_info("rois", 1, ROIS.shape))
    after, inputs = rewritten(before), [floats(2, 3, 8, 10)]
    assert "MaxRoiPool" not in op_types(after)
    assert after.graph.input == before.graph.input
    for given in ({}, {"rois": ROIS[::-1].copy()}):
        assert_same(native(after, inputs, **given), native(before, inputs, **given))


@pytest.mark.parametrize("opset", [8, 9])
def test_a_model_from_before_ir_4(opset):
    before = roi_network(opset, constant=True)
    before.ir_version = 3
    before.graph.input.append(helper.make_tensor_value_info("rois", 1, ROIS.shape))
    after, inputs = rewritten(before), [floats(2, 3, 8, 10)]
    assert_same(native(after, inputs), native(before, inputs))


@pytest.mark.parametrize(
    "node",
    [
        "MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>",
        "MaxPool<kernel_shape = [2, 2], strides = [2, 2], ceil_mode = 1, dilations = [1, 1]>",
        'AveragePool<kernel_shape = [3, 2], strides = [2, 2], auto_pad = "SAME_LOWER">',
        "GlobalMaxPool",
    ],
)
def test_plain_pools_stay(node):
    proto = model(f"(float[1,2,6,8] x) => (float[?,?,?,?] y) {{ y = {node}(x) }}", 19)
    assert rewritten(proto) == proto


@pytest.mark.parametrize("element", ["float", "float16", "double", "int8", "uint8"])
@pytest.mark.parametrize("order", [0, 1])
def test_indices_of_three_axes(element, order):
    before = model(
        f"""({element}[2,2,4,5,6] x) => ({element}[2,2,2,4,3] y, int64[2,2,2,4,3] i) {{
          y, i = MaxPool<kernel_shape = [2, 2, 3], strides = [2, 1, 2], pads = [0, 0, 1, 0, 0, 1],
                         storage_order = {order}>(x)
        }}"""
    )
    dtype = helper.tensor_dtype_to_np_dtype(before.graph.input[0].type.tensor_type.elem_type)
    inputs = [np.abs(floats(2, 2, 4, 5, 6) * 20 + 1).astype(dtype) + dtype.type(1)]
    after = rewritten(before)
    assert all(len(node.output) == 1 for node in after.graph.node)
    assert_same(native(after, inputs), native(before, inputs))


@pytest.mark.parametrize("element", ["float", "int64", "uint8", "bool"])
def test_the_old_scatter(element):
    graph = f"""({element}[2,4] d, int64[2,3] i, {element}[2,3] u) => ({element}[2,4] y) {{
      y = Scatter<axis = 1>(d, i, u)
    }}"""
    before = model(graph, 9)
    dtype = helper.tensor_dtype_to_np_dtype(before.graph.input[0].type.tensor_type.elem_type)
    updates = np.array([[1, 2, 0], [4, 0, 1 << 40]]).astype(dtype)
    inputs = [np.ones((2, 4), dtype), np.array([[3, 0, 3], [-1, 1, 2]]), updates]
    after = rewritten(before)
    assert "Scatter" not in op_types(after)
    assert_same(native(after, inputs), native(before, inputs))


def test_subgraphs_and_functions_are_decomposed_too():
    before = onnx_samples.control_flow()
    after = rewritten(before)
    assert "dilations" not in str(after)
    assert "ceil_mode" not in str(after)
    for flag in (True, False):
        inputs = [floats(1, 1, 5, 5), np.array(flag)]
        assert_same(native(after, inputs), native(before, inputs), 1e-6)


def test_a_node_that_cannot_be_lowered_stays_and_says_why():
    proto = model(
        """(float[1,2,h,w] x, float[r,5] rois) => (float[r,2,2,2] y) {
          y = MaxRoiPool<pooled_shape = [2, 2]>(x, rois)
        }"""
    )
    module = from_model(proto)
    remarks = tosa_lite.optimize(module, "decompose")
    assert to_model(module) == proto
    assert "--input-shape" in str(remarks[0])


def test_a_dynamic_batch_stays_dynamic():
    before = model(
        """(float[n,2,5,5] x) => (float[n,2,3,3] y) {
          y = MaxPool<kernel_shape = [2, 2], dilations = [2, 2]>(x)
        }"""
    )
    after = rewritten(before)
    assert "dilations" not in str(after)
    assert after.graph.output == before.graph.output
    for inputs in ([floats(1, 2, 5, 5)], [floats(3, 2, 5, 5)]):
        assert_same(native(after, inputs), native(before, inputs))


def test_same_with_dilation_warns_and_passes_both_checks():
    proto = model(
        """(float[1,1,5,5] x) => (float[1,1,5,5] y) {
          y = MaxPool<kernel_shape = [2, 2], dilations = [2, 2], auto_pad = "SAME_UPPER">(x)
        }"""
    )
    tosa_lite.optimize(from_model(proto), "canonicalize", check="onnxruntime")
    (warning,) = tosa_lite.optimize(from_model(proto), "decompose", check="onnxruntime")
    assert warning.severity == "warning"
    assert "ONNX Runtime pads less" in warning.message


def test_the_fast_r_cnn_example(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["fast_rcnn.py", str(tmp_path / "detector.onnx")])
    runpy.run_path(str(ROOT / "docs/examples/fast_rcnn.py"))
    before = onnx.load(tmp_path / "detector.onnx")
    inputs = [floats(1, 3, 64, 80), np.tile(ROIS * [0, 4, 4, 4, 4], (4, 1)).astype(np.float32)]
    after = rewritten(before)
    assert "MaxRoiPool" not in op_types(after)
    assert_same(native(after, inputs), native(before, inputs))


@pytest.mark.parametrize("opset", [16, 18])
def test_int64_sums_are_exact_and_wrap(opset):
    text = """(int64[3,4] x, int64[3,6] i, int64[3,6] u) => (int64[3,4] y) {
        y = ScatterElements<axis = 1, reduction = "add">(x, i, u)
    }"""
    proto, draw = model(text, opset=opset), np.random.default_rng(0).integers
    inputs = [draw(-(2**62), 2**62, (3, 4)), draw(-4, 4, (3, 6)), draw(-(2**62), 2**62, (3, 6))]
    result = rewritten(proto)
    assert result.opset_import == proto.opset_import
    np.testing.assert_array_equal(native(result, inputs), native(proto, inputs))


def test_a_node_behind_a_foreign_one_needs_its_type_stated():
    text = """(float[1,1,4] x) => (float[1,1,2] y) {
        g = com.microsoft.FastGelu(x)
        y = MaxPool<kernel_shape = [2], dilations = [2]>(g)
    }"""
    proto = model(text)
    (remark,) = tosa_lite.optimize(from_model(proto), "decompose")
    assert "value_info" in str(remark)
    proto.graph.value_info.append(helper.make_tensor_value_info("g", 1, [1, 1, 4]))
    assert "MaxPool" not in op_types(rewritten(proto))


@pytest.mark.parametrize("passes", ["decompose,canonicalize,cse", "tosa-infer-shapes"])
def test_what_the_model_never_read_stays(passes):
    text = """(float[1,2,8,10] x) => (float[4,2,2,2] y) {
        probe = Relu(x)
        unread = Add(probe, bias)
        y = MaxRoiPool<pooled_shape = [2, 2]>(x, rois)
    }"""
    rois = ROIS * np.float32([0, 1, 1, 1, 1])
    before = model(text, bias=floats(1), spare=floats(3), rois=rois)
    after, inputs = rewritten(before, passes), [floats(1, 2, 8, 10)]
    assert after.graph.node[:2] == before.graph.node[:2]
    assert after.graph.initializer[:2] == before.graph.initializer[:2]
    assert_same(native(after, inputs), native(before, inputs))
    names = [tensor.name for tensor in after.graph.initializer]
    assert ("rois" in names) == ("MaxRoiPool" in op_types(after))


@pytest.mark.parametrize("opset", [11, 18])
@pytest.mark.parametrize("order", [0, 1])
def test_indices_of_a_dynamic_batch(opset, order):
    text = f"""(float[n,2,4,6] x) => (float[n,2,2,3] y, int64[n,2,2,3] i) {{
        y, i = MaxPool<kernel_shape = [2, 2], strides = [2, 2], storage_order = {order}>(x)
    }}"""
    before = model(text, opset)
    after = rewritten(before)
    assert all(len(node.output) == 1 for node in after.graph.node)
    assert (after.graph.output, after.opset_import) == (before.graph.output, before.opset_import)
    for inputs in ([floats(1, 2, 4, 6)], [floats(3, 2, 4, 6)]):
        assert_same(native(after, inputs), native(before, inputs))


def test_constant_rois_on_a_dynamic_batch():
    text = """(float[n,3,8,10] x) => (float[4,3,2,2] y) {
        y = MaxRoiPool<pooled_shape = [2, 2]>(x, rois)
    }"""
    before = model(text, rois=ROIS)
    after = rewritten(before, "canonicalize")
    assert "MaxRoiPool" not in op_types(after)
    for inputs in ([floats(2, 3, 8, 10)], [floats(5, 3, 8, 10)]):
        assert_same(native(after, inputs), native(before, inputs))


# ONNX's shape rule gives this pool 4 outputs, and ONNX Runtime drops some NaNs in it.
POOL = "MaxPool<kernel_shape = [2], strides = [2], pads = [1, 1], ceil_mode = 1>"
LOOPS = {
    "Loop": f"""y = Loop(three, yes)<body = step (int64 i, bool c) => (bool d, float[?,?,?] o) {{
        d = Identity(c) v = Gather(x, i) o = {POOL}(v) }}>""",
    "Scan": """s, y = Scan(start, x)<num_scan_inputs = 1, scan_input_directions = [1],
        scan_input_axes = [-3], scan_output_axes = [2], scan_output_directions = [1],
        body = step (float[3,2,5] a, float[3,2,5] v) => (float[3,2,5] b, float[?,?,?] o) {
          b = Sub(v, a) o = MaxPool<kernel_shape = [2], dilations = [2]>(b) }>""",
    "SequenceMap": f"""parts = SplitToSequence<keepdims = 0, axis = 1>(x)
        pooled = SequenceMap(parts, start)<body = step (float[3,2,5] v, float[3,2,5] a)
          => (float[?,?,?] o) {{ b = Sub(v, a) o = {POOL}(b) }}>
        y = ConcatFromSequence<axis = 0, new_axis = 1>(pooled)""",
}


@pytest.mark.parametrize("kind", LOOPS)
def test_a_pool_in_a_loop_passes_the_check(kind):
    text = f"(float[3,4,2,5] x) => (float[?,?,?,?] y) {{ {LOOPS[kind]} }}"
    before, inputs = model(text, three=3, yes=True, start=floats(3, 2, 5)), [floats(3, 4, 2, 5)]
    expected = native(before, inputs)
    assert_same(tosa_lite.evaluate(from_model(before), inputs), expected)
    after = rewritten(before)
    assert "ceil_mode" not in str(after)
    assert "dilations" not in str(after)
    assert_same(native(after, inputs), expected)


SQUEEZED = """size = Shape<start = 3>(x)
    is_one = Equal(size, one)
    v = If(is_one)<then_branch = a () => (float[] t) { t = Squeeze(x, last) },
                   else_branch = b () => (float[] e) { e = Identity(x) }>"""
RESHAPED = """shape = Shape(x)
    product = ReduceProd(shape)
    total = Size(x)
    size = Min(product, total)
    ones = Expand(one, two)
    target = Concat<axis = 0>(ones, size)
    v = Reshape(x, target)"""


@pytest.mark.parametrize("nodes", [SQUEEZED, RESHAPED], ids=["If", "arithmetic"])
def test_sizes_that_the_model_computes_are_static(nodes):
    text = f"""(float[1,1,6,1] x) => (float[1,1,4] y) {{
        {nodes}
        y = MaxPool<kernel_shape = [2], dilations = [2]>(v)
    }}"""
    before, inputs = model(text, one=[1], two=[2], last=[3]), [floats(1, 1, 6, 1)]
    after = rewritten(before)
    assert "MaxPool" not in op_types(after)
    assert_same(native(after, inputs), native(before, inputs))


def test_a_graph_of_calls_need_not_import_onnx_s_own_domain():
    function = """<domain: "local", opset_import: ["" : 18]>
        Pool (a) => (b) { b = MaxPool<kernel_shape = [2], dilations = [2]>(a) }"""
    before = model("(float[1,1,6] x) => (float[1,1,4] y) { y = local.Pool(x) }", functions=function)
    del before.opset_import[0]
    assert to_model(from_model(before)) == before
    after, inputs = rewritten(before), [floats(1, 1, 6)]
    assert "Max" in op_types(after)
    assert_same(native(after, inputs), native(before, inputs))


@pytest.mark.parametrize("sizes", ["n r", "2 r", "n 4"])
@pytest.mark.parametrize("element", ["float", "int8", "uint8"])
def test_run_time_rois_of_a_dynamic_count_or_batch(sizes, element):
    images, count = sizes.split()
    source = "Identity(x)" if element == "float" else "DequantizeLinear(x, scale)"
    text = f"""({element}[{images},3,8,10] x, float[{count},5] rois) => (float[{count},3,2,3] y) {{
        real = {source}
        y = MaxRoiPool<pooled_shape = [2, 3], spatial_scale = 0.75>(real, rois)
    }}"""
    before = model(text, scale=np.float32(0.3))
    after = rewritten(before)
    assert "MaxRoiPool" not in op_types(after)
    x = (floats(3 if images == "n" else 2, 3, 8, 10) * 30).astype(np.int8)
    x = x.astype("float32" if element == "float" else element)
    for rois in (ROIS, ROIS[:1], ROIS[:0]) if count == "r" else (ROIS,):
        assert_same(native(after, [x, rois]), native(before, [x, rois]))
