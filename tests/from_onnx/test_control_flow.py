"""If, Loop and Scan against ONNX Runtime. tools/suites has random ones."""

import numpy as np
import pytest

import tosa_lite
from tests.formats.onnx.helpers import op_types, rewritten
from tests.from_onnx.models import assert_agrees, model_of
from tools.suites.onnx_targets import difference, run_on_onnx_runtime, to_tosa
from tosa_lite.ir.xdsl_internals import walk

X = np.arange(-4, 6, dtype=np.float32).reshape(2, 5)
WITH_CONTROL_FLOW = "target=tosa{extensions=controlflow}"

BY_SIGN = """g (float[2,5] x) => (float[2,5] y) {
  sum = ReduceSum<keepdims = 0>(x)
  is_positive = Greater(sum, zero)
  scaled = DequantizeLinear(weights, scale)
  y = If(is_positive)<
    then_branch = t () => (float[2,5] t) { product = MatMul(x, scaled) t = Softmax(product) },
    else_branch = e () => (float[2,5] e) { e = Div(x, sum) }>
}"""


def by_sign():
    weights = np.arange(25, dtype=np.int8).reshape(5, 5)
    return model_of(BY_SIGN, zero=np.float32(0), weights=weights, scale=np.float32(0.125))


def names(module):
    return [op.name for op in walk(module)]


@pytest.mark.parametrize("x", [X, -X])
def test_without_control_flow_both_branches_run(x):
    assert "tosa.cond_if" not in names(to_tosa(by_sign()))
    assert_agrees(by_sign(), [x], 1e-6)


@pytest.mark.parametrize("x", [X, -X])
def test_with_control_flow_one_branch_runs(x):
    module = to_tosa(by_sign(), WITH_CONTROL_FLOW)
    assert "tosa.cond_if" in names(module) and "tosa.select" not in names(module)
    actual = tosa_lite.evaluate(module, [x], backend="arm")
    assert difference(run_on_onnx_runtime(by_sign(), [x]), actual, 1e-6, 1e-6) is None


@pytest.mark.parametrize("x", [X, -X])
def test_decompose_takes_a_branch_by_name(x):
    flat = rewritten(by_sign(), "decompose{ops=If}", check=False)
    assert "If" not in op_types(flat)
    expected, actual = (run_on_onnx_runtime(each, [x]) for each in (by_sign(), flat))
    assert difference(expected, actual, 1e-6, 1e-6) is None


@pytest.mark.parametrize("n", [0, 2, 7, 2**31 - 1])
def test_a_branch_that_is_not_taken_breaks_no_precondition(n):
    """Arm's model stops at an index out of range, at a division by 0 and at an overflow."""
    text = """g (int32[3] x, int32[1] n) => (int32[1] y) {
      above = Greater(n, zero) below = Less(n, three) is_safe = And(above, below)
      y = If(is_safe)<
        then_branch = t () => (int32[1] t) {
          picked = Gather(x, n) quotient = Div(picked, n)
          both = Concat<axis = 0>(quotient, n, n) t = ReduceSum(both)
        },
        else_branch = e () => (int32[1] e) { e = Identity(n) }>
    }"""
    model = model_of(text, zero=np.int32(0), three=np.int32(3))
    assert_agrees(model, [np.int32([10, 20, 30]), np.int32([n])])


def loop(trips, nodes, *, scans=False, **weights):
    collected = ", float[] seen" * scans
    text = f"""g (float[2,5] x) => (float[] y{collected.replace("seen", "all")}) {{
      y{", all" * scans} = Loop({"trips" if trips is not None else '""'}, yes, x)<
        body = step (int64 i, bool c, float[] a) => (bool d, float[] b{collected}) {{
          {nodes} seen = Identity(a)
        }}>
    }}"""
    return model_of(text, trips=np.int64(trips or 0), yes=np.True_, **weights)


def test_the_counter_is_a_constant_and_the_state_may_grow():
    nodes = "d = Identity(c) row = Gather(x, i) r = Unsqueeze(row, first) b = Concat<axis=0>(a, r)"
    model = loop(2, nodes, first=[0])
    assert "tosa.gather" not in names(to_tosa(model))
    assert_agrees(model, [X])


def test_a_loop_of_no_iterations_gives_its_inputs():
    assert_agrees(loop(0, "d = Identity(c) b = Neg(a)"), [X])


UNTIL_LARGE = "b = Add(a, a) top = ReduceMax<keepdims = 0>(b) d = Less(top, limit)"
DOUBLING = "d = Identity(c) b = Add(a, a)"
NESTED = """d = Identity(c) b = Loop(trips, yes, a)<
  body = inner (int64 j, bool e, float[] p) => (bool f, float[] q) {
    f = Identity(e) q = Neg(p) }>"""
SHAPE_BY_DATA = """d = Identity(c) top = ReduceMax<keepdims = 0>(a) is_small = Less(top, limit)
  b = If(is_small)<then_branch = t () => (float[] t) { t = Transpose(a) },
    else_branch = e () => (float[] e) { e = Neg(a) }>"""


@pytest.mark.parametrize(
    ("trips", "nodes", "scans", "reason"),
    [
        (None, UNTIL_LARGE, False, "its trip count must be constant"),
        (2**63 - 1, UNTIL_LARGE, False, "its trip count must be constant"),
        (5, UNTIL_LARGE, True, "the data decide when it ends, and so its outputs' size"),
        (10**6, DOUBLING, False, "2,000,000 unrolled nodes exceed the budget of 16,384"),
        (200, NESTED, False, "in its body, Loop: 80,000 unrolled nodes exceed"),
        (2, "d = Identity(c) b = Det(a)", False, "in its body, Det: Det is not among"),
        (1, SHAPE_BY_DATA, False, "5x2xf32> or tensor<2x5xf32> depending on the data"),
    ],
)
def test_what_cannot_be_unrolled_says_why(trips, nodes, scans, reason):
    with pytest.raises(tosa_lite.VerifyError, match=reason):
        to_tosa(loop(trips, nodes, scans=scans, limit=np.float32(30)))
