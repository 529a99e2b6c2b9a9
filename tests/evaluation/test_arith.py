"""`arith` and `tensor` ops give what Python's own integers and floats say that they should."""

import math
import operator
from itertools import product

import numpy as np
import pytest

import tosa_lite
from tests.evaluation.programs import FLOAT_PREDICATES, arith_op, binary, cast
from tosa_lite.numerics.elements import BY_NAME

NAN, INF = math.nan, math.inf


def run(text, *inputs):
    return tosa_lite.evaluate(tosa_lite.parse(text), inputs)


def towards_zero(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


SIGNED = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "maxsi": max,
    "minsi": min,
    "divsi": towards_zero,
    "floordivsi": operator.floordiv,
    "ceildivsi": lambda a, b: -(-a // b),
    "remsi": lambda a, b: a - b * towards_zero(a, b),
    "shrsi": operator.rshift,
}
UNSIGNED = {
    "maxui": max,
    "minui": min,
    "divui": operator.floordiv,
    "ceildivui": lambda a, b: -(-a // b),
    "remui": operator.mod,
    "shli": operator.lshift,
    "shrui": operator.rshift,
}


@pytest.mark.parametrize("bits", [4, 8, 32, 64])
@pytest.mark.parametrize("name", [*SIGNED, *UNSIGNED])
def test_integers_are_read_as_the_op_says_and_wrap(name, bits):
    half, span = 1 << (bits - 1), 1 << bits
    firsts = [-half, -7, -1, 0, 1, 5, half - 1]
    seconds = [0, 1, bits - 1] if name.startswith("sh") else [-half, -3, 1, 2, half - 1]
    pairs = list(product(firsts, seconds))
    exact = [
        SIGNED[name](a, b) if name in SIGNED else UNSIGNED[name](a % span, b % span)
        for a, b in pairs
    ]
    inputs = np.array(pairs, BY_NAME[f"i{bits}"].dtype).T
    (result,) = run(binary(name, f"i{bits}"), *inputs)
    assert result.tolist() == [(n + half) % span - half for n in exact]


@pytest.mark.parametrize(
    ("name", "source", "to", "values", "expected"),
    [
        ("extsi", "i1", "i8", [True, False], [-1, 0]),
        ("extui", "i1", "i8", [True, False], [1, 0]),
        ("extsi", "i8", "i64", [-128, 5], [-128, 5]),
        ("extui", "i32", "i64", [-1, 5], [2**32 - 1, 5]),
        ("extui", "i4", "i8", [-1], [15]),
        ("trunci", "i32", "i8", [200, -129], [-56, 127]),
        ("trunci", "i8", "i1", [2, -1], [False, True]),
        ("index_cast", "i8", "index", [-1], [-1]),
        ("index_castui", "i8", "index", [-1], [255]),
        ("sitofp", "i1", "f32", [True], [-1]),
        ("sitofp", "i64", "f32", [2**60 + 2**36 + 1], [2**60 + 2**37]),
        ("uitofp", "i64", "f64", [-1], [2.0**64]),
        ("fptosi", "f32", "i8", [-128.9, -0.9, 1.5, 127.9], [-128, 0, 1, 127]),
        ("fptoui", "f32", "i8", [-0.9, 255.9], [0, -1]),
        ("fptoui", "f64", "i64", [2.0**63], [-(2**63)]),
        ("truncf", "f32", "f16", [2049, 1e5], [2048, INF]),
        ("extf", "bf16", "f32", [1.5], [1.5]),
        ("bitcast", "f32", "i32", [-0.0, 1], [-(2**31), 0x3F800000]),
        ("bitcast", "i16", "bf16", [0x3F80], [1]),
    ],
)
def test_casts(name, source, to, values, expected):
    (result,) = run(cast(name, source, to), np.array(values, BY_NAME[source].dtype))
    assert (result.dtype, result.tolist()) == (BY_NAME[to].dtype, expected)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("maximumf", "[nan, 0.0, 0.0, 2.0]"),
        ("minimumf", "[nan, -0.0, -0.0, -7.0]"),
        ("maxnumf", "[1.0, 0.0, 0.0, 2.0]"),
        ("minnumf", "[1.0, -0.0, -0.0, -7.0]"),
        ("divf", "[nan, nan, nan, -3.5]"),
        ("remf", "[nan, nan, nan, -1.0]"),
        ("subf", "[nan, 0.0, -0.0, -9.0]"),
    ],
)
def test_floats_at_nan_and_zeros(name, expected):
    a, b = np.float16([NAN, 0.0, -0.0, -7]), np.float16([1, -0.0, 0.0, 2])
    assert str(run(binary(name, "f16"), a, b)[0].tolist()) == expected


def test_comparisons():
    # MLIR's order, on a pair that is less, equal, greater and unordered.
    table = "0000 0100 0010 0110 1000 1100 1010 1110 0101 0011 0111 1001 1101 1011 0001 1111"
    floats = np.float32([1, 2, 3, NAN]), np.float32([2, 2, 2, 2])
    for predicate, row in zip(FLOAT_PREDICATES, table.split(), strict=True):
        (result,) = run(binary(f"cmpf {predicate},", "f32", "i1"), *floats)
        assert "".join(str(int(each)) for each in result) == row, predicate
    integers = np.int8([-1, 1, 0]), np.int8([1, 1, 1])
    for predicate, row in {"slt": "101", "ult": "001", "uge": "110", "ne": "101"}.items():
        (result,) = run(binary(f"cmpi {predicate},", "i8", "i1"), *integers)
        assert "".join(str(int(each)) for each in result) == row, predicate


def test_extended_arithmetic():
    t = "tensor<1xi64>"
    text = f"""func.func @main(%a: {t}, %b: {t}) -> ({t}, {t}, {t}, {t}, tensor<1xi1>) {{
      %low, %high = arith.mulsi_extended %a, %b : {t}
      %u:2 = arith.mului_extended %a, %b : {t}
      %sum, %carry = arith.addui_extended %a, %b : {t}, tensor<1xi1>
      return %low, %high, %u#1, %sum, %carry : {t}, {t}, {t}, {t}, tensor<1xi1>
    }}"""
    assert [x.item() for x in run(text, np.int64([-1]), np.int64([3]))] == [-3, -1, 2, 2, True]


@pytest.mark.parametrize(
    ("text", "inputs", "message"),
    [
        (binary("divui", "i8"), np.int8([[1], [0]]), "divides by zero"),
        (binary("divsi", "i8"), np.int8([[-128], [-1]]), "overflows i8"),
        (
            binary("addi", "i8").replace("%x1 :", "%x1 overflow<nsw> :"),
            np.int8([[127], [1]]),
            "overflows",
        ),
        (
            binary("subi", "i8").replace("%x1 :", "%x1 overflow<nuw> :"),
            np.int8([[0], [1]]),
            "overflows",
        ),
        (cast("extui", "i8", "i16").replace("%x0 :", "%x0 nneg :"), np.int8([[-1]]), "is nneg"),
        (binary("shli", "i8"), np.int8([[1], [8]]), "has a shift outside"),
        (binary("addi", "i8"), [np.int8([1]), np.int8([1, 2])], "has operands of different"),
        (cast("fptosi", "f32", "i8"), np.float32([[128]]), "casts a value that i8 cannot"),
        (cast("fptoui", "f32", "i8"), np.float32([[NAN]]), "casts a value that i8 cannot"),
        (
            arith_op("truncf %x0 upward : tensor<?xf32> to tensor<?xf16>", ["f32"], "f16"),
            np.float32([[1]]),
            "has no NumPy meaning for its rounding mode",
        ),
    ],
)
def test_poison_is_an_error_at_the_op(text, inputs, message):
    with pytest.raises(
        tosa_lite.EvaluationError, match=rf":2:\d+: error: 'arith.\w+' op {message}"
    ):
        run(text, *inputs)


def test_scalars():
    text = """func.func @main(%x: i8) -> f32 {
      %c = arith.constant 100 : i8
      %sum = arith.addi %x, %c : i8
      %y = arith.sitofp %sum : i8 to f32
      return %y : f32
    }"""
    assert run(text, 100) == [-56.0]
    for wrong in ("100", None, np.int8([1, 2])):
        with pytest.raises(tosa_lite.EvaluationError, match="but got no single number"):
            run(text, wrong)


RESHAPES = """func.func @main(%x: tensor<?x3xi8>) -> (tensor<?x2xi8>, tensor<?x?xi8>) {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<?x3xi8> into tensor<?xi8>
  %size = tensor.dim %flat, %zero : tensor<?xi8>
  %half = arith.divui %size, %two : index
  %pairs = tensor.expand_shape %flat [[0, 1]] output_shape [%half, 2]
      : tensor<?xi8> into tensor<?x2xi8>
  %shape = tensor.from_elements %two, %half : tensor<2xindex>
  %any = tensor.cast %x : tensor<?x3xi8> to tensor<?x?xi8>
  %rows = tensor.reshape %any(%shape) : (tensor<?x?xi8>, tensor<2xindex>) -> tensor<?x?xi8>
  return %pairs, %rows : tensor<?x2xi8>, tensor<?x?xi8>
}"""


def test_reshapes_with_sizes_from_run_time():
    x = np.arange(12, dtype=np.int8).reshape(4, 3)
    pairs, rows = run(RESHAPES, x)
    assert (pairs.tolist(), rows.tolist()) == (x.reshape(6, 2).tolist(), x.reshape(2, 6).tolist())
    with pytest.raises(tosa_lite.EvaluationError, match=r"cannot reshape \[9\] to \[4, 2\]"):
        run(RESHAPES, x[:3])
