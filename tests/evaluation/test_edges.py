"""Programs that verify, at sizes that an op's meaning could overlook."""

import numpy as np
import pytest

import tosa_lite
from tests.dialects.tosa.programs import one_op
from tosa_lite.evaluation import Evaluator, entry_function


def run(dialect, name, inputs, result, properties=""):
    types = ["x".join([*map(str, x.shape), "f32"]) for x in inputs]
    text = one_op(name, types, result, properties).replace("tosa.", f"{dialect}.")
    return tosa_lite.evaluate(tosa_lite.parse(text), inputs)[0]


def ones(*shape):
    return np.ones(shape, np.float32)


@pytest.mark.parametrize(
    ("name", "shape"), [("depth_to_space", (1, 4, 4, 1)), ("space_to_depth", (1, 1, 1, 16))]
)
def test_a_result_whose_declared_sizes_are_dynamic(name, shape):
    result = run("tosa_lite", name, [ones(1, 2, 2, 4)], "?x?x?x?xf32", "block_size = 2 : i32")
    assert result.shape == shape


def test_an_empty_batch():
    inputs = [ones(0, 2, 3), ones(2), ones(2)]
    result = run("tosa_lite", "group_norm", inputs, "0x2x3xf32", "groups = 2 : i32")
    assert result.shape == (0, 2, 3)
    window = "pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>"
    inputs = [ones(0, 2, 2, 3), ones(1, 1, 3, 2), ones(6), ones(1), ones(1)]
    result = run("tosa", "depthwise_conv2d", inputs, "0x2x2x6xf32", f"{window}, acc_type = f32")
    assert result.shape == (0, 2, 2, 6)


LOOP_UNTIL_FALSE = """func.func @main(%c: tensor<?xi1>) -> tensor<?xi1> {
  %0 = "tosa.while_loop"(%c) ({
  ^bb0(%a: tensor<?xi1>):
    tosa.yield %a : tensor<?xi1>
  }, {
  ^bb0(%a: tensor<?xi1>):
    %b = tosa.logical_not %a : (tensor<?xi1>) -> tensor<?xi1>
    tosa.yield %b : tensor<?xi1>
  }) : (tensor<?xi1>) -> tensor<?xi1>
  return %0 : tensor<?xi1>
}"""


def test_a_loop_whose_condition_is_no_single_value():
    with pytest.raises(tosa_lite.EvaluationError, match="needs one element as its condition"):
        tosa_lite.evaluate(tosa_lite.parse(LOOP_UNTIL_FALSE), [np.ones(2, bool)])


def test_the_limit_on_iterations_holds_for_each_call(monkeypatch):
    """Calibration calls one evaluator for every sample."""
    monkeypatch.setattr("tosa_lite.evaluation.evaluator.MAX_LOOP_ITERATIONS", 1)
    module = tosa_lite.parse(LOOP_UNTIL_FALSE)
    evaluator = Evaluator(module)
    for _ in range(2):
        (result,) = evaluator.call(entry_function(module), [np.ones(1, bool)])
        assert not result.any()
