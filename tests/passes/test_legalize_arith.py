"""`--target=tosa` keeps the values of `arith`'s ops on tensors, as Arm's model computes them."""

from itertools import product

import numpy as np
import pytest

import tosa_lite
from tests.evaluation.programs import FLOAT_PREDICATES, INTEGER_PREDICATES, binary, cast
from tosa_lite.checking.runners import arm
from tosa_lite.evaluation.signature import entry_function, input_types
from tosa_lite.numerics.elements import BY_NAME

FLOATS = [np.nan, -np.inf, -2.5, -0.75, 0.0, 1.5, 3.0, 1000.5, np.inf]


def integers(element):
    """Those of a wide type fit the narrow one."""
    if element == "i1":
        return [False, True]
    half = 1 << (min(BY_NAME[element].bits, 32) - 1)
    return [-half, -half + 1, -7, -1, 0, 2, 101, half // 2 + 1, half - 1]


def assert_kept(lines, inputs):
    """Each line is an op on `%x0, %x1, ...` with its result's element. All run as one program."""
    size = len(next(iter(inputs))[1])
    arguments = ", ".join(f"%x{n}: tensor<?x{e}>" for n, (e, _) in enumerate(inputs))
    results = ", ".join(f"tensor<?x{element}>" for _, element in lines)
    body = "".join(f"%y{n} = arith.{line}\n" for n, (line, _) in enumerate(lines))
    names = ", ".join(f"%y{n}" for n in range(len(lines)))
    text = f"func.func @main({arguments}) -> ({results}) {{\n{body}return {names} : {results}}}"
    module = tosa_lite.parse(text.replace("?", str(size)))
    arrays = [np.array(values, BY_NAME[element].dtype) for element, values in inputs]
    expected = tosa_lite.evaluate(module, arrays)
    tosa_lite.optimize(module, "target=tosa")
    types = input_types(entry_function(module))
    narrowed = [x.astype(t.element.dtype) for x, t in zip(arrays, types)]
    # Our evaluator also refuses any overflow that TOSA forbids.
    for actual in (arm.run(module, narrowed), tosa_lite.evaluate(module, narrowed)):
        for line, got, wanted in zip(lines, actual, expected, strict=True):
            np.testing.assert_array_equal(got, wanted, err_msg=line[0])


def casts(source, **targets):
    return [
        (f"{name} %x0 : tensor<?x{source}> to tensor<?x{to}>", to)
        for name, elements in targets.items()
        for to in elements.split()
    ]


@pytest.mark.parametrize(
    ("source", "targets"),
    [
        ("i1", {"extsi": "i8 i32 i64", "extui": "i8 i64", "sitofp": "f32", "uitofp": "f16"}),
        ("i8", {"extsi": "i16 i64", "extui": "i16 i32 i64", "trunci": "i1", "uitofp": "f32 f16"}),
        (
            "i16",
            {
                "extui": "i32",
                "trunci": "i8",
                "sitofp": "f16",
                "uitofp": "f16",
                "index_castui": "index",
            },
        ),
        ("i32", {"extsi": "i64", "trunci": "i1 i8 i16", "sitofp": "f32", "uitofp": "f32 f16"}),
        ("i64", {"trunci": "i1 i8 i32", "sitofp": "f32", "index_cast": "index"}),
        ("index", {"index_cast": "i32 i8", "index_castui": "i32"}),
    ],
)
def test_casts_of_integers(source, targets):
    ties = [2**31 - 2**32 + 128, 2**31 - 2**32 + 129, 2**24 + 1] if source == "i32" else []
    assert_kept(casts(source, **targets), [(source, integers(source) + ties)])


@pytest.mark.parametrize(
    ("source", "values", "targets"),
    [
        ("f32", [-128.9, -2.5, -1.5, -0.6, 0.5, 0.6, 1.5, 127.9], {"fptosi": "i8 i16 i32 i64"}),
        ("f16", [-2.5, -0.6, 0.6, 1.5, 30000], {"fptosi": "i16 i32", "extf": "f32"}),
        ("f32", [-(2.0**31), 2.0**31 - 128, 8388607.5], {"fptosi": "i32"}),
        ("f32", [-1.9, -1, -0.6, 0.9], {"fptosi": "i1"}),
        ("f32", [-0.9, 0.6, 1.9], {"fptoui": "i1"}),
        ("f32", [-0.9, 0.6, 1.5, 128.5, 255.9], {"fptoui": "i8 i16 i32 i64"}),
        ("f16", [-0.9, 1.5, 65504], {"fptoui": "i16 i32"}),
        ("f32", [2.0**31 - 128, 2.0**31, 2.0**32 - 256], {"fptoui": "i32"}),
        ("f32", [*FLOATS, 2049, 2051], {"truncf": "f16", "extf": "f64"}),
    ],
)
def test_casts_of_floats(source, values, targets):
    assert_kept(casts(source, **targets), [(source, values)])


def assert_binary_kept(element, firsts, seconds, names="", comparisons=()):
    lines = [(f"{name} %x0, %x1 : tensor<?x{element}>", element) for name in names.split()]
    lines += [(f"{each}, %x0, %x1 : tensor<?x{element}>", "i1") for each in comparisons]
    first, second = zip(*product(firsts, seconds))
    assert_kept(lines, [(element, first), (element, second)])


@pytest.mark.parametrize("element", ["i8", "i16", "i32"])
def test_integer_arithmetic(element):
    values, bits = integers(element), BY_NAME[element].bits
    names = "addi subi muli andi ori xori maxsi minsi maxui minui"
    assert_binary_kept(element, values, values, names, [f"cmpi {p}" for p in INTEGER_PREDICATES])
    divisors = [n for n in values if n]
    assert_binary_kept(element, values, divisors, "remsi")
    assert_binary_kept(element, values[1:], divisors, "divsi")
    assert_binary_kept(element, values, [0, 1, bits - 1], "shli shrsi shrui")


def test_truth_values_and_wide_integers():
    assert_binary_kept("i1", [False, True], [False, True], "andi ori xori", ["cmpi eq", "cmpi ne"])
    assert_binary_kept("i64", [-9, 0, 1000], [-2, 7], "addi subi muli divsi remsi", ["cmpi slt"])


@pytest.mark.parametrize("element", ["f16", "f32"])
def test_float_arithmetic(element):
    names = "addf subf mulf maximumf minimumf maxnumf minnumf"
    assert_binary_kept(element, FLOATS, FLOATS, names, [f"cmpf {p}" for p in FLOAT_PREDICATES])


def test_select_and_negation():
    lines = [
        ("select %x0, %x1, %x2 : tensor<?xi1>, tensor<?xf32>", "f32"),
        ("negf %x1 : tensor<?xf32>", "f32"),
    ]
    assert_kept(lines, [("i1", [True, False]), ("f32", [1, -np.inf]), ("f32", [3, 4])])


@pytest.mark.parametrize(
    "text",
    [
        binary("divf", "f32"),
        binary("addi", "i1"),
        binary("maxui", "i64"),
        binary("cmpi slt,", "i1"),
        binary("divui", "i32"),
        cast("bitcast", "f32", "i32"),
        cast("uitofp", "i64", "f32"),
        cast("extui", "i32", "i64"),
        cast("truncf", "f32", "f16").replace("%x0 : ", "%x0 toward_zero : "),
    ],
)
def test_what_has_no_exact_form_is_refused(text):
    with pytest.raises(tosa_lite.VerifyError, match=r":2:6: error: "):
        tosa_lite.optimize(tosa_lite.parse(text.replace("?", "4")), "target=tosa")
