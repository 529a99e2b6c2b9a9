"""Values for which the specification gives no result are errors at the op's position."""

import numpy as np
import pytest
from xdsl.ir import Dialect

import tosa_lite
from tests.dialects.tosa.programs import assert_same, one_op
from tosa_lite.embedding import Op, Result
from tosa_lite.ir.diagnostics import EvaluationError

AXIS = "axis = 0 : i32"
MODE = "mode = #tosa.resize_mode<BILINEAR>"
ZEROS = ["1xf32=0.0"] * 3
CONV = (
    "pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, "
    "acc_type = f32"
)
FAR = 2**31 - 1
HUGE_POOL = (
    f"kernel = array<i64: {FAR}, {FAR}>, stride = array<i64: 1, 1>, "
    f"pad = array<i64: 0, {FAR - 1}, 0, {FAR - 1}>"
)


def run(*program):
    return tosa_lite.evaluate(tosa_lite.parse(one_op(*program), name="f.mlir"), [])


def overflows(bits):
    t, low, high = f"1xi{bits}", -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
    yield "add", [f"{t}={high}", f"{t}=1"], t
    yield "sub", [f"{t}={low}", f"{t}=1"], t
    yield "abs", [f"{t}={low}"], t
    yield "negate", [f"{t}={low}", f"{t}=0", f"{t}=0"], t
    yield "intdiv", [f"{t}={low}", f"{t}=-1"], t
    yield "reduce_sum", [f"3xi{bits}=[{high}, 1, -1]"], t, AXIS


@pytest.mark.parametrize(
    ("program", "message"),
    [
        *((program, "overflows") for bits in (32, 64) for program in overflows(bits)),
        (("intdiv", ["1xi32=1", "1xi32=0"], "1xi32"), "divides by zero"),
        (("mul", ["1xi32=2147483647"] * 2 + ["1xi8=1"], "1xi32"), "overflows"),
        (("logical_left_shift", ["1xi8=1", "1xi8=8"], "1xi8"), "has a shift outside"),
        (("cast", ["1xf32=0x7FC00000"], "1xi8"), "casts NaN"),
        (("gather", ["1x2x1xf32=0.0", "1x1xi32=-1"], "1x1x1xf32"), "has an index outside"),
        (("scatter", ["1x2x1xi8=0", "1x2xi32=1", "1x2x1xi8=0"], "1x2x1xi8"), "has a duplicate"),
        (("table", ["1xi4=1", "2xi4=1"], "1xi4"), "needs a table of 256 entries"),
        (
            ("resize", ["1x0x1x1xf32= ", [1] * 4, [0, 0], [1, 0]], "1x1x1x1xf32", MODE),
            "has no pixels",
        ),
        (
            ("conv2d", ["1x1x1x0xf32= ", "1x1x1x0xf32= ", *ZEROS], "1x1x1x1xf32", CONV),
            "has no weights",
        ),
        (("max_pool2d", ["1x1x1x1xf32=0.0"], "1x1x1x1xf32", HUGE_POOL), "has more padding"),
    ],
)
def test_a_broken_precondition_is_an_error(program, message):
    with pytest.raises(EvaluationError, match=rf"f\.mlir:\d+:7: error: 'tosa\.\w+' op {message}"):
        run(*program)


def test_a_fault_of_our_own_is_not_blamed_on_the_input():
    class Faulty(Op):
        name = "test.faulty"
        output = Result()

        def evaluate(self):
            return [][0]

    text = one_op("faulty", [], "1xi8").replace("tosa.", "test.")
    module = tosa_lite.parse(text, context=tosa_lite.new_context([Dialect("test", [Faulty])]))
    with pytest.raises(IndexError):
        tosa_lite.evaluate(module)


def test_the_ends_of_64_bits_are_reached():
    high = 2**63 - 1
    assert_same(run("add", [f"1xi64={high - 1}", "1xi64=1"], "1xi64"), [np.array([high], "i8")])
    assert_same(run("sub", ["1xi64=-1", f"1xi64={high}"], "1xi64"), [np.array([-high - 1], "i8")])
    assert_same(run("add", [f"1xui64={high}", "1xui64=2"], "1xui64"), [np.array([high + 2], "u8")])
    assert_same(run("greater", [f"1xui64={high + 1}", "1xui64=1"], "1xi1"), [np.array([True])])
