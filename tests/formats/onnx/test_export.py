"""TOSA, `tosa_lite` and onnx-mlir's text as ONNX, run in ONNX Runtime."""

import ml_dtypes
import numpy as np
import onnx
import pytest

import tosa_lite
from tests.formats.onnx.helpers import assert_same, floats, native, op_types
from tests.programs import unary
from tools.benchmarks.evaluator import resnet18
from tools.suites import onnx_export
from tools.suites.lowering_cases import KINDS, random_case
from tools.suites.lowering_oracles import by_loop
from tools.suites.onnx_samples import model
from tools.suites.tosa_cases import SMALL, generate
from tosa_lite.formats.onnx import from_model, to_model

OPERATORS = (
    "argmax|arithmetic_right_shift|avg_pool2d|cast|clamp|clz|cond_if|conv2d|depthwise_conv2d|gather"
    "|matmul|max_pool2d|maximum|mul|negate|pad|reduce_min|rescale|resize|scatter|table"
    "|transpose_conv2d|while_loop"
)


def exported(text):
    proto = to_model(tosa_lite.parse(text))
    onnx.checker.check_model(proto, full_check=True)
    return proto


def test_a_sample_of_arm_s_programs(tmp_path):
    types = ("--target-dtype", "int8", "int16", "int32", "fp32", "--target-rank", "2", "3", "4")
    cases = generate(tmp_path, OPERATORS, *SMALL, *types, "--no-special-tests")
    outcomes = {
        case.name: onnx_export.outcome(case, [onnx_export.OPSETS[n % 5]])
        for n, case in enumerate(cases[::2])
        if "bs32" not in case.name
    }
    assert {name: each for name, each in outcomes.items() if each != "same values"} == {}
    assert len(outcomes) > 40


@pytest.mark.parametrize("kind", KINDS)
def test_lite_ops_before_and_after_lowering(kind):
    for seed, opset in enumerate((21, 9, 13)):
        case = random_case(kind, seed)
        # ONNX Runtime's own pools have no single rule for these.
        case.operands[0] = np.nan_to_num(case.operands[0], nan=1, neginf=-2, posinf=2)
        module = tosa_lite.parse(case.text(by_loop(case)))
        text = tosa_lite.to_text(module)
        to_model(module)
        assert tosa_lite.to_text(module) == text
        assert onnx_export.export_fault(module, case.inputs, opset) is None
        tosa_lite.optimize(module, "decompose")
        assert onnx_export.export_fault(module, case.inputs, opset) is None


@pytest.mark.parametrize("mode", ["PROPAGATE", "IGNORE"])
@pytest.mark.parametrize(
    ("op", "fields", "result"),
    [
        ("reduce_max", "axis = 2 : i32", "2x4x1x3xf32"),
        ("reduce_min", "axis = 1 : i32", "2x1x4x3xf32"),
        ("argmax", "axis = 3 : i32", "2x4x4xi32"),
        ("clamp", "min_val = -1.0 : f32, max_val = 0x7F800000 : f32", "2x4x4x3xf32"),
        (
            "max_pool2d",
            "kernel = array<i64: 3, 2>, stride = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 0>",
            "2x4x4x3xf32",
        ),
    ],
)
def test_nan_survives_the_runtime(op, fields, result, mode):
    module = tosa_lite.parse(f"""func.func @main(%x: tensor<2x4x4x3xf32>) -> tensor<{result}> {{
      %y = tosa.{op} %x {{{fields}, nan_mode = {mode}}} : (tensor<2x4x4x3xf32>) -> tensor<{result}>
      return %y : tensor<{result}>
    }}""")
    x = np.random.default_rng(0).choice(np.float32([np.nan, np.inf, -3, 0.5, 2]), (2, 4, 4, 3))
    x[0, :3, :3] = np.nan
    for opset in (21, 9, 7):
        assert onnx_export.export_fault(module, [x], opset) is None


@pytest.mark.parametrize("element", ["f8E5M2", "f8E4M3FN"])
def test_a_cast_to_fp8_overflows_as_in_tosa(element):
    x = np.float32([np.inf, -65504, 65504, 61440, 61439.996, 464, 464.00003, -480, np.nan])
    module = tosa_lite.parse(unary("cast", "tensor<9xf32>", result=f"tensor<9x{element}>"))
    assert onnx_export.export_fault(module, [x], 21) is None


def test_bf16_from_a_branch_raises_the_opset():
    branch = "{ ^bb0(%a: tensor<2xbf16>): tosa.yield %a : tensor<2xbf16> }"
    module = tosa_lite.parse(f"""
    func.func @main(%c: tensor<i1>, %x: tensor<2xbf16>) -> tensor<2xbf16> {{
      %y = "tosa.cond_if"(%c, %x) ({branch}, {branch})
        : (tensor<i1>, tensor<2xbf16>) -> tensor<2xbf16>
      return %y : tensor<2xbf16>
    }}""")
    inputs = [np.array(True), np.array([1, -2], ml_dtypes.bfloat16)]
    assert onnx_export.export_fault(module, inputs, 13) is None


def test_a_gather_over_one_batch_is_a_plain_gather():
    proto = exported("""func.func @main(%x: tensor<1x4x2xf32>) -> tensor<1x3x2xf32> {
      %i = "tosa.const"() <{values = dense<[[3, 0, 3]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
      %y = tosa.gather %x, %i : (tensor<1x4x2xf32>, tensor<1x3xi32>) -> tensor<1x3x2xf32>
      return %y : tensor<1x3x2xf32>
    }""")
    x = floats(1, 4, 2)
    assert op_types(proto) == ["Gather"]
    assert_same(native(proto, [x]), [x[:, [3, 0, 3]]])


def test_a_float_network_has_transposes_only_at_its_ends():
    module, x = resnet18(size=33, width=2, classes=3), floats(1, 33, 33, 3)
    proto = to_model(module)
    assert op_types(proto).count("Transpose") <= 2
    assert_same(native(proto, [x]), tosa_lite.evaluate(module, [x]), 1e-4)


def test_calls_arguments_and_constants_as_results():
    proto = exported("""
    func.func private @negated(%x: tensor<2xf32>) -> tensor<2xf32> {
      %y = "onnx.Neg"(%x) : (tensor<2xf32>) -> tensor<2xf32>
      return %y : tensor<2xf32>
    }
    func.func @main(%x: tensor<2xf32>)
        -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<300x300xi8>) {
      %a = call @negated(%x) : (tensor<2xf32>) -> tensor<2xf32>
      %c = "tosa.const"() <{values = dense<7> : tensor<300x300xi8>}> : () -> tensor<300x300xi8>
      return %a, %a, %x, %c : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<300x300xi8>
    }""")
    x = floats(2)
    assert proto.ByteSize() < 1000
    assert_same(native(proto, [x]), [-x, -x, x, np.full((300, 300), 7, np.int8)])


def test_onnx_mlir_s_text():
    text = """func.func @main_graph(%x: tensor<1x1x4x4xf32>) -> tensor<*xi32> {
      %w = onnx.Constant dense<2.0> : tensor<1x1x1x1xf32>
      %none = "onnx.NoValue"() {value} : () -> none
      %c = "onnx.Conv"(%x, %w, %none) {auto_pad = "NOTSET", group = 1 : si64}
        : (tensor<1x1x4x4xf32>, tensor<1x1x1x1xf32>, none) -> tensor<*xf32>
      %p = "onnx.MaxPoolSingleOut"(%c) <{kernel_shape = [2, 2], strides = [2, 2]}>
        : (tensor<*xf32>) -> tensor<*xf32>
      %m = "onnx.ReduceMaxV13"(%p) {axes = [0, 1, 2], keepdims = 0 : si64}
        : (tensor<*xf32>) -> tensor<*xf32>
      %y = "onnx.Cast"(%m) {to = i32} : (tensor<*xf32>) -> tensor<*xi32>
      onnx.Return %y : tensor<*xi32>
    }
    "onnx.EntryPoint"() {func = @main_graph} : () -> ()"""
    x = np.arange(16, dtype=np.float32).reshape(1, 1, 4, 4)
    assert_same(native(exported(text), [x]), [np.int32([26, 30])])
    assert_same(tosa_lite.evaluate(tosa_lite.parse(text), [x]), [np.int32([26, 30])])


def test_onnx_mlir_s_batch_normalization():
    text = """func.func @main_graph(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
      %c = onnx.Constant dense<4.0> : tensor<2xf32>
      %y = "onnx.BatchNormalizationInferenceMode"(%x, %c, %c, %c, %c) {epsilon = 0.0 : f32}
        : (tensor<1x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>)
        -> tensor<1x2xf32>
      return %y : tensor<1x2xf32>
    }"""
    assert_same(native(exported(text), [np.float32([[4, 5]])]), [np.float32([[4, 6]])])
    tosa_lite.optimize(tosa_lite.parse(text), "target=tosa", check=True)


def test_carried_nodes_follow_when_the_opset_must_rise():
    before = model(
        """(float[1,2,3,4] x, float[2,5] rois) => (float[2,2,6,4] y) {
          u = Upsample<mode = "linear", scales = [1.0, 1.0, 2.0, 2.0]>(x)
          s = Softmax<axis = 1>(u)
          p = MaxRoiPool<pooled_shape = [6, 3]>(s, rois)
          y = Pad<pads = [0, 0, 0, 1, 0, 0, 0, 0], value = 5.0>(p)
        }""",
        7,
    )
    module = from_model(before)
    tosa_lite.optimize(module, "decompose")
    after = to_model(module)
    inputs = [floats(1, 2, 3, 4), np.float32([[0, 0, 0, 7, 5], [0, 1, 2, 3, 4]])]
    assert after.opset_import[0].version > 7
    onnx.checker.check_model(after, full_check=True)
    assert_same(native(after, inputs), native(before, inputs), 1e-6)


def test_all_that_cannot_be_written_is_listed(tmp_path):
    module = tosa_lite.parse("""func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      %a = tosa.custom %x {operator_name = "f", domain_name = "d", implementation_attrs = ""}
        : (tensor<2xf32>) -> tensor<2xf32>
      %b = "onnx.Rellu"(%a) : (tensor<2xf32>) -> tensor<2xf32>
      return %b : tensor<2xf32>
    }""")
    with pytest.raises(tosa_lite.VerifyError) as caught:
        tosa_lite.save(module, tmp_path / "m.onnx")
    first, second = map(str, caught.value.diagnostics)
    assert ":2:" in first
    assert "'tosa.custom' op cannot be exported to ONNX" in first
    assert "No Op registered for Rellu" in second
    assert not list(tmp_path.iterdir())


WINDOW = "pad = array<i64: 1, 1, 0, 2>, stride = array<i64: 2, 1>, dilation = array<i64: 1, 2>"
SPREAD = "stride = array<i64: 2, 3>, out_pad = array<i64: {}>"


@pytest.mark.parametrize(
    ("op", "weight", "biases", "channels", "fields"),
    [
        ("conv2d", (4, 3, 2, 3), 1, 4, WINDOW),
        ("depthwise_conv2d", (3, 2, 3, 2), 6, 6, WINDOW),
        ("transpose_conv2d", (4, 3, 2, 3), 4, 4, SPREAD.format("-1, 0, -1, -1")),
        ("transpose_conv2d", (4, 3, 2, 3), 4, 4, SPREAD.format("1, -2, 0, 2")),
    ],
)
def test_float_convolutions(op, weight, biases, channels, fields):
    inputs = [floats(2, 7, 6, 3), floats(*weight), floats(biases)]
    x, w, b = (f"tensor<{'x'.join(map(str, each.shape))}xf32>" for each in inputs)
    y, z = f"tensor<2x?x?x{channels}xf32>", "tensor<1xf32>"
    module = tosa_lite.parse(f"""func.func @main(%x: {x}, %w: {w}, %b: {b}) -> {y} {{
      %z = "tosa.const"() <{{values = dense<0.0> : {z}}}> : () -> {z}
      %y = tosa.{op} %x, %w, %b, %z, %z {{acc_type = f32, {fields}}}
        : ({x}, {w}, {b}, {z}, {z}) -> {y}
      return %y : {y}
    }}""")
    assert onnx_export.export_fault(module, inputs, 13) is None
