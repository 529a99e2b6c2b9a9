"""`--target=qnn-htp` on the emulator, against ONNX Runtime's CPU result on the original."""

import runpy
import sys
from collections import Counter

import numpy as np
import onnx
import pytest

import tosa_lite
from tests.paths import ROOT
from tests.targets.qnn.output_tolerances import tolerance
from tools.suites import qnn_cases
from tools.suites.qnn import faults
from tools.suites.qnn_cases import NAMED, RANDOM, TYPES, Graph
from tosa_lite.checking.comparison import first_difference
from tosa_lite.checking.runners import qnn_htp
from tosa_lite.checking.runners.onnx_session import Session, runtime
from tosa_lite.formats.onnx import from_model, to_model

STRICT = "target=qnn-htp{fallback=error}"
FLAVOURS = [(name, False) for name in TYPES] + [("u8", True), ("i8", True), ("u16", True)]


@pytest.mark.parametrize(("type_name", "mixed"), FLAVOURS)
def test_what_the_provider_lacks_runs_with_no_fallback(emulator, type_name, mixed):
    graph = Graph(type_name, mixed=mixed)
    for case in NAMED.values():
        case(graph)
    assert not faults(emulator, graph)


@pytest.mark.parametrize("type_name", ["float", "u8"])
def test_the_provider_alone_gets_none_right(emulator, type_name):
    for name, case in NAMED.items():
        graph = Graph(type_name)
        case(graph)
        assert faults(emulator, graph, None), name


@pytest.mark.parametrize("type_name", TYPES)
def test_random_configurations(emulator, type_name):
    graph = Graph(type_name, seed=7, mixed=type_name != "float")
    for kind in ["pool"] * 8 + ["scatter"] * 5 + ["roi"]:
        RANDOM[kind](graph)
    assert not faults(emulator, graph)


def test_rois_that_fp16_would_round_otherwise(emulator):
    graph = Graph("float")
    qnn_cases.roi_pool(graph, (2, 2, 30, 40), 25, "run-time", scale=0.1, bins=(2, 3))
    qnn_cases.roi_pool(graph, (1, 2, 9, 9), 17, "run-time quantized", scale=0.3, bins=(2, 2))
    assert not faults(emulator, graph)


@pytest.mark.parametrize("type_name", ["float", "u16"])
def test_long_scatters_rank_their_values(emulator, type_name):
    graph = Graph(type_name)
    qnn_cases.scatter(graph, "min", (300,), (400,), 0)
    qnn_cases.scatter(graph, "max", (500, 2), (5, 2), 0)
    assert not faults(emulator, graph)


def test_run_time_rois_in_an_old_opset(emulator):
    graph = Graph("float", opset=13)
    qnn_cases.roi_pool(graph, (2, 2, 9, 9), 3, "run-time", bins=(2, 2))
    assert not faults(emulator, graph)


@pytest.mark.parametrize("type_name", ["u8", "i8"])
def test_padding_where_other_ops_have_used_the_memory(emulator, type_name):
    graph = Graph(type_name)
    for _ in range(6):
        RANDOM["window"](graph)
    assert not faults(emulator, graph)


def test_windows_of_floats_that_look_usual(emulator):
    graph = Graph("float")
    qnn_cases.pool(graph, "AveragePool", (1, 2, 40, 40), kernel_shape=(3, 3), pads=(1, 1, 1, 1))
    window = {"kernel_shape": (4, 4), "strides": (2, 2), "pads": (1, 1, 1, 1)}
    qnn_cases.pool(graph, "MaxPool", (2, 8, 12, 18), **window)
    assert not faults(emulator, graph)


@pytest.mark.parametrize("type_name", ["u8", "i8", "u16"])
def test_outputs_that_no_op_computes(emulator, type_name):
    graph = Graph(type_name)
    graph.output(graph.node("Flatten", graph.x(3, 4)), "an input")
    graph.output(graph.node("Transpose", graph.x(1, 4, 2), perm=(0, 2, 1)), "a transposed input")
    pooled = graph.node("MaxPool", graph.x(2, 2, 9, 3), kernel_shape=(2, 2))
    pooled = graph.linear("DequantizeLinear", graph.linear("QuantizeLinear", pooled))
    graph.output(graph.node("Neg", pooled), "an op that i8 lacks", qnn_cases.ONE_STEP)
    assert not faults(emulator, graph)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int16])
def test_integers_without_a_scale_wrap(emulator, dtype):
    graph, limits = Graph("float"), np.iinfo(dtype)

    def given(*shape):
        return graph.given(graph.random.integers(limits.min, limits.max, shape, dtype))

    for reduction in ("add", "mul"):
        operands = given(4, 6), graph.given(graph.random.integers(-6, 6, (4, 27))), given(4, 27)
        graph.output(
            graph.node("ScatterElements", *operands, axis=1, reduction=reduction), reduction
        )
    for op_type in ("Add", "Sub", "Mul"):
        graph.output(graph.node(op_type, given(9, 6), given(6)), op_type)
    assert not faults(emulator, graph)


def test_only_the_casts_of_f64_are_left_to_the_cpu():
    graph = Graph("float")
    x = graph.given(graph.random.random((2, 3, 7, 8)))
    graph.output(graph.node("MaxPool", x, kernel_shape=(2, 3), dilations=(2, 1)), "")
    report = tosa_lite.optimize(from_model(graph.model()), "target=qnn-htp")
    (warning,) = [line.message for line in report if line.severity == "warning"]
    assert warning.endswith("the HTP refuses a cast between these types")


def test_a_3d_pool_of_one_channel(emulator):
    graph = Graph("i8")
    qnn_cases.pool(graph, "MaxPool", (3, 1, 7, 4, 6), kernel_shape=(2, 1, 2), strides=(1, 3, 3))
    pooled = graph.node("MaxPool", graph.x(3, 1, 5, 7), kernel_shape=(2, 2))
    pooled = graph.linear("DequantizeLinear", graph.linear("QuantizeLinear", pooled))
    graph.output(graph.node("Reshape", pooled, graph.const([3, 1, 4, 2, 3])), "split columns")
    assert not faults(emulator, graph)


def test_the_check_allows_for_a_finer_scale():
    """Where the HTP's Quantize is one step off, that is three steps of the result."""
    coarse, fine = (f"tensor<4000x!quant.uniform<u8:f32, {s}:120>>" for s in (0.0171, 0.0057))
    module = tosa_lite.parse(f"""func.func @main(%x: tensor<4000xf32>) -> {fine} {{
      %0 = qnn.Quantize %x : (tensor<4000xf32>) -> {coarse}
      %1 = qnn.ElementWiseMaximum %0, %0 : ({coarse}, {coarse}) -> {fine}
      return %1 : {fine}
    }}""")
    tosa_lite.optimize(module, STRICT, check="qnn-htp")


def test_the_check_allows_for_a_layers_gain():
    coarse, fine = (f"tensor<4000x1x!quant.uniform<u8:f32, {s}:120>>" for s in (0.0171, 0.0057))
    weight = "tensor<1x1x!quant.uniform<i8:f32, 0.02>>"
    module = tosa_lite.parse(f"""func.func @main(%x: tensor<4000x1xf32>) -> {fine} {{
      %w = "tosa.const"() <{{values = dense<100> : tensor<1x1xi8>}}> : () -> {weight}
      %0 = qnn.Quantize %x : (tensor<4000x1xf32>) -> {coarse}
      %1 = qnn.FullyConnected %0, %w : ({coarse}, {weight}) -> {fine}
      return %1 : {fine}
    }}""")
    tosa_lite.optimize(module, STRICT, check="qnn-htp")


def residual_network():
    graph = Graph("float", opset=17)

    def convolved(x, inputs, outputs, **attrs):
        weight = graph.random.normal(0, (9 * inputs) ** -0.5, (outputs, inputs, 3, 3))
        operands = (
            graph.const(v, np.float32) for v in (weight, graph.random.normal(0, 0.1, outputs))
        )
        return graph.node("Conv", x, *operands, pads=(1, 1, 1, 1), **attrs)

    x = graph.node("Relu", convolved(graph.x(1, 3, 16, 16), 3, 8, strides=(2, 2)))
    x = graph.node("MaxPool", x, kernel_shape=(3, 3), strides=(2, 2), pads=(1, 1, 1, 1))
    x = graph.node("Add", x, convolved(graph.node("Relu", convolved(x, 8, 8)), 8, 8))
    x = graph.node("Flatten", graph.node("GlobalAveragePool", graph.node("Relu", x)))
    weight = graph.const(graph.random.normal(size=(5, 8)), np.float32)
    graph.output(graph.node("Gemm", x, weight, transB=1), "scores")
    return graph.model(), graph.inputs


def quantized_by_onnx_runtime(model, inputs, folder, **options):
    runtime()
    from onnxruntime import quantization

    class Reader(quantization.CalibrationDataReader):
        def __init__(self):
            self.batches = iter([dict(zip((x.name for x in model.graph.input), inputs))])

        def get_next(self):
            return next(self.batches, None)

    onnx.save(model, folder / "float.onnx")
    options["activation_type"] = quantization.QuantType[options["activation_type"]]
    quantization.quantize_static(folder / "float.onnx", folder / "q.onnx", Reader(), **options)
    return onnx.load(folder / "q.onnx")


def assert_runs_whole(emulator, model, inputs):
    module = from_model(model)
    tosa_lite.optimize(module, STRICT)
    outcome = qnn_htp.run_on(emulator, module, [inputs])
    expected = Session(model.SerializeToString()).run(inputs)
    for want, got, allowed in zip(expected, outcome.outputs[0], tolerance(module)):
        steps = (
            allowed.steps * np.ptp(want) / 255 if "Dequantize" in str(model.graph.node[-1]) else 0
        )
        assert first_difference(want, got, allowed._replace(absolute=1e-4 + 2 * steps)) is None
    return module, Counter(node["type"] for node in outcome.graphs[0]["nodes"].values())


@pytest.mark.parametrize(
    "options",
    [None, {"activation_type": "QInt8"}, {"activation_type": "QUInt8", "per_channel": True}],
)
def test_a_network_stays_as_it_is(emulator, tmp_path, options):
    model, inputs = residual_network()
    if options is not None:
        model = quantized_by_onnx_runtime(model, inputs, tmp_path, **options)
    module, nodes = assert_runs_whole(emulator, model, inputs)
    assert nodes["Conv2d"] == 3
    assert nodes["Transpose"] <= 2
    assert nodes["Quantize"] <= 2  # so no convolution runs in float
    assert "Transpose" not in [node.op_type for node in to_model(module).graph.node]


def test_the_fast_rcnn_example(emulator, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "detector.onnx")])
    runpy.run_path(str(ROOT / "docs/examples/fast_rcnn.py"))
    random = np.random.default_rng(0)
    image = random.normal(size=(1, 3, 64, 80)).astype(np.float16).astype(np.float32)
    inputs = [image, qnn_cases.rois(random, 16, (1, 16, 16, 20), 0.25)]
    assert_runs_whole(emulator, onnx.load(tmp_path / "detector.onnx"), inputs)


def test_i64_of_rank_5_is_left_to_the_cpu_and_reported():
    graph = Graph("float")
    _, places = graph.node("MaxPool", graph.x(2, 2, 4, 5, 6), outputs=2, kernel_shape=(2, 2, 2))
    graph.output(places, "indices")
    report = tosa_lite.optimize(from_model(graph.model()), "target=qnn-htp", check="onnxruntime")
    (warning,) = [line.message for line in report if line.severity == "warning"]
    assert warning.endswith("falls to the CPU: the HTP refuses the cast of i64 above rank 4")


def test_the_check_on_the_emulator_can_fail():
    graph = Graph("float")
    NAMED["overhanging average"](graph)
    with pytest.raises(tosa_lite.CheckError, match="'qnn-htp' backend gives other results"):
        tosa_lite.optimize(from_model(graph.model()), "to-qnn", check="qnn-htp")


def test_what_would_be_wrong_is_an_error():
    graph = Graph("u8")
    NAMED["overhanging average"](graph)
    with pytest.raises(tosa_lite.VerifyError, match=r"would be wrong.*over the budget"):
        tosa_lite.optimize(from_model(graph.model()), "target=qnn-htp{max-bytes=16}")
