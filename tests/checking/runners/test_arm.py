"""Arm's model must give what the evaluator gives, on forms that it cannot take as they are."""

import ml_dtypes
import numpy as np
import pytest

import tosa_lite
from tests.dialects.tosa.programs import assert_same, one_op
from tosa_lite.checking.runners import arm
from tosa_lite.ir.diagnostics import EvaluationError

X = np.array([1.5, -2, 3], np.float32)

CALLS = """
func.func private @twice(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.add %x, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @main(%x: tensor<?xf32> {other.name = "x"}) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
  %0 = call @twice(%x) : (tensor<?xf32>) -> tensor<?xf32>
  %1 = call @twice(%0) : (tensor<?xf32>) -> tensor<?xf32>
  return %1, %x, %1 : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
}
"""  # noqa: E501

CAPTURING_LOOP = """
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %end = arith.constant dense<4> : tensor<i32>
  %0:2 = tosa.while_loop (%n = %one, %sum = %x)
      : (tensor<i32>, tensor<3xf32>) -> (tensor<i32>, tensor<3xf32>) {
    %go = tosa.greater %end, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%n: tensor<i32>, %sum: tensor<3xf32>):
    %first = tosa.equal %n, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %next = tosa.cond_if %first : tensor<i1> -> tensor<3xf32> {
      tosa.yield %sum : tensor<3xf32>
    } else {
      %more = tosa.add %sum, %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
      tosa.yield %more : tensor<3xf32>
    }
    %m = tosa.add %n, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %m, %next : tensor<i32>, tensor<3xf32>
  }
  return %0#1 : tensor<3xf32>
}
"""

VARIABLE = """
tosa.variable @v = dense<2.0> : tensor<3xf32>
func.func @main(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = tosa.variable_read @v : tensor<3xf32>
  %1 = tosa.add %0, %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  tosa.variable_write @v, %1 : tensor<3xf32>
  %2 = tosa.variable_read @v : tensor<3xf32>
  return %0, %2 : tensor<3xf32>, tensor<3xf32>
}
"""

SHAPE_ARITHMETIC = """
func.func @main(%x: tensor<?xf32>) -> tensor<?x?xf32> {
  %n = tosa.dim %x {axis = 0 : i32} : (tensor<?xf32>) -> !tosa.shape<1>
  %one = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %s = tosa.concat_shape %one, %n : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %0 = tosa.reshape %x, %s : (tensor<?xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
"""

QUANTIZED = "!quant.uniform<u8:f32, 0.5:3>"


@pytest.mark.parametrize(
    ("text", "given"),
    [
        (CALLS, X),
        (CAPTURING_LOOP, X),
        (VARIABLE, X),
        (SHAPE_ARITHMETIC, X),
        (one_op("reshape", ["*xf32", [-1, 1]], "?x1xf32"), X),
        (one_op("abs", ["f32"], "f32"), np.array(-1, np.float32)),
        (one_op("abs", ["3xbf16"], "3xbf16"), X.astype(ml_dtypes.bfloat16)),
        (one_op("cast", ["3xf8E5M2"], "3xf16"), X.astype(ml_dtypes.float8_e5m2)),
        (one_op("cast", ["3xf32"], "3xf8E4M3FN"), X),
        (one_op("identity", ["3xi4"], "3xi4"), X.astype(np.int8)),
        (one_op("identity", ["3xi48"], "3xi48"), X.astype(np.int64) << 40),
        (one_op("abs", ["3xi64"], "3xi64"), X.astype(np.int64) << 50),
        (one_op("logical_not", ["3xi1"], "3xi1"), X > 0),
        (one_op("cast", ["2xui8"], "2xf32"), np.array([1, 200], np.uint8)),
        (
            one_op("reduce_max", [f"2x{QUANTIZED}"], f"1x{QUANTIZED}", "axis = 0 : i32"),
            np.array([1, 200], np.uint8),
        ),
        (one_op("identity", ["2x3xf32"], "2x3xf32"), np.stack([X, -X], axis=1).T),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_agrees_with_the_evaluator(text, given):
    module = tosa_lite.parse(text)
    before = tosa_lite.to_text(module)
    assert_same(arm.run(module, [given]), tosa_lite.evaluate(module, [given]))
    assert tosa_lite.to_text(module) == before


def test_runs_the_function_that_is_named():
    assert_same(arm.run(tosa_lite.parse(CALLS), [X], "twice"), [X + X])


RECURSIVE = """
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = call @main(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
"""
ADAPTIVE = """
func.func @main(%x: tensor<1x3x1x1xf32>) -> tensor<1x2x1x1xf32> {
  %0 = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 2, 1>}
    : (tensor<1x3x1x1xf32>) -> tensor<1x2x1x1xf32>
  return %0 : tensor<1x2x1x1xf32>
}
"""


@pytest.mark.parametrize(
    ("text", "given", "message"),
    [
        (one_op("abs", ["3xf32"], "3xf32"), X.astype(np.float16), "float16"),
        (one_op("abs", ["3xf64"], "3xf64"), X.astype(np.float64), "has f64, which TOSA lacks"),
        (one_op("abs", ["3xi8"], "3xi8"), X.astype(np.int8), "it has no ABS"),
        (one_op("abs", ["1xi32"], "1xi32"), np.array([-(2**31)], np.int32), "overflow"),
        (one_op("add", ["?xf32", "2xf32=1.0"], "?xf32"), X, "do not broadcast"),
        (RECURSIVE, X, "is recursive"),
        (ADAPTIVE, X.reshape(1, 3, 1, 1), ":3:8: error: .* is not a TOSA operator"),
    ],
    ids=["dtype", "f64", "no kernel", "overflow", "shapes", "recursion", "foreign op"],
)
def test_failures_are_clear_errors(text, given, message):
    with pytest.raises(EvaluationError, match=message):
        arm.run(tosa_lite.parse(text), [given])


def test_a_crash_of_the_model_starts_no_debugger(tmp_path, monkeypatch):
    debugger = tmp_path / "gdb"
    debugger.write_text(f'#!/bin/sh\n: > "{tmp_path}/started"\n')
    debugger.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(EvaluationError, match="it has no ABS"):
        arm.run(tosa_lite.parse(one_op("abs", ["3xi8"], "3xi8")), [X.astype(np.int8)])
    assert not (tmp_path / "started").exists()
