"""Legalized programs are valid for Arm's tools, and give on Arm's model what the originals mean."""

import numpy as np
import pytest

import tosa_lite
from tests.dialects.tosa.programs import assert_same, one_op
from tools.suites.tosa_cases import arm_objection
from tosa_lite.checking.runners import arm
from tosa_lite.evaluation.signature import entry_function, input_types
from tosa_lite.ir.diagnostics import VerifyError

AXIS = "axis = 1 : i32"
POOL = "kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 1>"
CONV = "pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>"
RESCALE = (
    "scale32 = true, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, per_channel = false, "
    "input_unsigned = false, output_unsigned = false"
)
IGNORE = "nan_mode = #tosa.nan_mode<IGNORE>"
LOW, HIGH = -(2**63), 2**63 - 1
SCALE = ["1xi32=1073741824", "1xi8=30"]

CASES = [
    ("cast", ["9x8xi1"], "9x8xf32"),
    ("cast", ["9x8xf32"], "9x8xi1"),
    ("cast", ["9x8xf32"], "9x8xf32"),
    ("cast", ["9x8xi8"], "9x8xf32", "input_unsigned = true"),
    ("cast", ["9x8xui8"], "9x8xi16"),
    ("cast", ["9x8xui16"], "9x8xf32"),
    ("cast", ["9x8xui8"], "9x8xi1"),
    ("cast", ["9x8xui8"], "9x8xi64"),
    ("cast", ["9x8xi8"], "9x8xui16"),
    ("cast", ["4xf32=[-3.0, 130.5, 255.4, 1.0e9]"], "4xui8"),
    ("cast", ["2xf16=[60000.0, -1.0]"], "2xui16"),
    *((name, ["9x8xi1", "1x8xi1"], "9x8xi1") for name in ("bitwise_xor", "maximum", "equal")),
    *((name, ["9x8xi8", "1x8xi8"], "9x8xi8") for name in ("maximum", "minimum")),
    *((name, ["9x8xui8", "1x8xui8"], "9x8xui8") for name in ("maximum", "bitwise_and")),
    *(("greater", [f"9x8x{t}", f"1x8x{t}"], "9x8xi1") for t in ("i16", "ui8", "ui32")),
    ("add", ["2xi8=[100, -100]", "2xi8=[27, -28]"], "2xi8"),
    ("add", ["2xui8=[100, 200]", "2xui8=[100, 55]"], "2xui8"),
    ("intdiv", ["9x8xui8", "1x1xui8=3"], "9x8xui8"),
    ("mul", ["9x8xi8", "9x8xi8", "1xi8=0"], "9x8xi8"),
    ("mul", ["9x8xui8", "9x8xui8", "1xi8=0"], "9x8xi32"),
    ("clamp", ["9x8xi32"], "9x8xi32", "min_val = -5 : i32, max_val = 70000 : i32"),
    ("clamp", ["9x8xi16"], "9x8xi16", "min_val = -32768 : i16, max_val = 7 : i16"),
    ("clamp", ["9x8xui8"], "9x8xui8", "min_val = 100 : ui8, max_val = 200 : ui8"),
    ("clamp", ["9x8xi64"], "9x8xi64", f"min_val = 0 : i64, max_val = {HIGH} : i64"),
    ("clamp", ["9x8xf64"], "9x8xf64", "min_val = -1.7e308 : f64, max_val = 6.0 : f64"),
    ("minimum", ["9x2xi64", f"1x2xi64=[[{HIGH}, 3]]"], "9x2xi64"),
    ("maximum", ["1x1xf64=-1.7e308", "9x8xf64"], "9x8xf64"),
    *(
        (name, operands[::order], "24x3xi1")
        for name in ("equal", "greater", "greater_equal")
        for order in (1, -1)
        for operands in (
            ["24x1xi64", f"1x3xi64=[[{LOW}, 0, {HIGH}]]"],
            ["24x1xf64", "1x3xf64=[[-1.0e300, 0.0, 1.0e300]]"],
        )
    ),
    *(("pow", ["3xf32=[-2.0, 0.5, -4.0]", f"1xf32={n}"], "3xf32") for n in (2.0, 3.0, 7.0, -2.0)),
    ("concat", ["9x8xi16", "9x1xi16"], "9x9xi16", AXIS),
    ("reshape", ["9x8xf64", [-1, 2]], "36x2xf64"),
    ("slice", ["9x8xi64", [1, 2], [-1, 3]], "8x3xi64"),
    ("gather", ["1x9x8xi1", "1x2xi64=[[8, 0]]"], "1x2x8xi1"),
    ("gather", ["1x200x1xi8", "1x2xui8=[[199, 0]]"], "1x2x1xi8"),
    ("scatter", ["1x9x8xi1", "1x2xi32=[[8, 0]]", "1x2x8xi1"], "1x9x8xi1"),
    ("row_gather", ["2x9x3xf32", "2x2xi32=[[6, 0], [1, 2]]", "1xi32=3"], "2x6x3xf32"),
    *(("argmin", [f"24x3x{t}"], "24xi32", AXIS) for t in ("f32", "i8", "i16", "ui8", "i1")),
    ("argmin", ["24x3xf32"], "24xi64", f"{AXIS}, {IGNORE}"),
    ("argmax", ["24x3xi64"], "24xi64", AXIS),
    *(("max_pool2d", [f"1x6x6x2x{t}"], f"1x6x6x2x{t}", POOL) for t in ("i16", "ui8")),
    (
        "avg_pool2d",
        ["1x6x6x2xui8", "1xui8=130", "1xui8=120"],
        "1x6x6x2xui8",
        f"{POOL}, acc_type = i32",
    ),
    (
        "conv2d",
        ["1x4x4x2xui8", "3x3x1x2xi8", "3xi32=5", "1xi8=-56", "1xi8=1"],
        "1x4x4x3xi32",
        f"{CONV}, acc_type = i32",
    ),
    ("rescale", ["9x8xui8", *SCALE, "1xi8=-128", "1xi8=0"], "9x8xi8", RESCALE),
    ("rescale", ["9x8xi8", *SCALE, "1xi8=0", "1xi8=-128"], "9x8xui8", RESCALE),
    ("matmul", ["4x3xi8", "3x2xi8", "1xi8=1", "1xi8=2"], "4x2xi32"),
    ("matmul", ["2x5x4x3xi8", "3x2xi8", "1xi8=1", "1xi8=2"], "2x5x4x2xi32"),
    ("matmul_t", ["2x1x4x3xi8", "5x2x3xi8", "1xi8=1", "1xi8=2"], "2x5x4x2xi32"),
]


def awkward_values(tensor, rng):
    """Extremes, ties and ordinary values. Wide types get only what their narrow ones hold."""
    dtype = {"i64": np.int32, "f64": np.float32}.get(tensor.element.name, tensor.element.dtype)
    if tensor.element.kind == "bool":
        pool = [False, True]
    elif tensor.element.is_float:
        largest = np.finfo(dtype).max
        pool = [np.nan, np.inf, -np.inf, largest, -largest, 0.0, 1.5, 7.0]
    else:
        info = np.iinfo(dtype)
        pool = [info.min, info.max, 0, 1, *rng.integers(info.min, info.max, 4)]
    values = rng.permutation(np.resize(np.array(pool, dtype), tensor.size))
    return values.reshape(tensor.dims).astype(tensor.element.dtype)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]}-{case[1][0]}"[:40])
def test_becomes_valid_and_keeps_its_values(case):
    module, rng = tosa_lite.parse(one_op(*case)), np.random.default_rng(1)
    inputs = [awkward_values(tensor, rng) for tensor in input_types(entry_function(module))]
    expected = tosa_lite.evaluate(module, inputs)
    tosa_lite.optimize(module, "tosa-legalize-types,tosa-validate")
    assert arm_objection(tosa_lite.to_text(module, generic=True)) is None
    types = input_types(entry_function(module))
    actual = arm.run(module, [x.astype(t.element.dtype) for x, t in zip(inputs, types)])
    with np.errstate(over="ignore"):
        assert_same(actual, [e.astype(a.dtype) for e, a in zip(expected, actual)])


def test_a_widened_float_meets_its_constant_exactly():
    module = tosa_lite.parse("""
    func.func @main(%x: tensor<3xf32>) -> tensor<3xi1> {
      %c = "tosa.const"() <{values = dense<0.1> : tensor<1xf64>}> : () -> tensor<1xf64>
      %0 = tosa.cast %x : (tensor<3xf32>) -> tensor<3xf64>
      %1 = tosa.greater %0, %c : (tensor<3xf64>, tensor<1xf64>) -> tensor<3xi1>
      return %1 : tensor<3xi1>
    }""")
    tosa_lite.optimize(module, "tosa-legalize-types")
    x = np.array([0.099999994, 0.1, 0.10000001], np.float32)
    assert_same(arm.run(module, [x]), [x.astype(np.float64) > 0.1])


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (("add", ["2xi64", "2xi64=[1, 2147483648]"], "2xi64"), "holds 2147483648"),
        (("maximum", ["2xi64", f"1xi64={HIGH}"], "2xi64"), f"holds {HIGH}"),
        (("select", ["2xi1", "2xf64", "1xf64=-1.7e308"], "2xf64"), "does not fit f32"),
        (("add", ["2xf64", "1xf64=1.0e-300"], "2xf64"), "does not fit f32"),
        (("identity", [f"1xui64={2**64 - 1}"], "1xui64"), "does not fit ui32"),
        (("clz", ["2xi64"], "2xi64"), "counts the bits"),
        (("arithmetic_right_shift", ["2xi64", "1xi64=40"], "2xi64", "round = false"), "shifts by"),
        (("intdiv", ["2xui32", "2xui32"], "2xui32"), "no form on signless"),
    ],
)
def test_refuses_what_would_change(case, message):
    with pytest.raises(VerifyError, match=message):
        tosa_lite.optimize(tosa_lite.parse(one_op(*case)), "tosa-legalize-types")


def test_a_carried_node_may_have_any_property():
    module = tosa_lite.parse("""func.func @main(%x: tensor<3xf64>) -> tensor<3xf64> {
      %0 = "onnx.Softmax"(%x) <{axis = 0 : si64}> : (tensor<3xf64>) -> tensor<3xf64>
      return %0 : tensor<3xf64>
    }""")
    tosa_lite.optimize(module, "tosa-legalize-types")
    assert "axis = 0 : si64" in tosa_lite.to_text(module)
