"""Operators in text may have types that no converter gives them."""

import re

import numpy as np
import pytest

import tosa_lite
from tests.operators.lowered import op_names
from tools.suites.operator_examples import examples
from tosa_lite.evaluation import entry_function
from tosa_lite.ir.types import type_of
from tosa_lite.operators.base import StaticOp
from tosa_lite.operators.dialect import TOSA_LITE


def lowered(text):
    module = tosa_lite.parse(text)
    tosa_lite.optimize(module, "decompose")
    assert not any(name.startswith("tosa_lite") for name in op_names(module))
    return module


def with_unranked_results(text):
    def unranked(match):
        return re.sub(r"tensor<(\d+x)*", "tensor<*x", match[0])

    lines = text.splitlines()
    return "\n".join(
        line if "tosa.const" in line else re.sub(r"(-> |return ).*", unranked, line)
        for line in lines
    )


def test_a_result_may_be_declared_without_its_shape():
    found = examples()
    for cls in TOSA_LITE.operations:
        if issubclass(cls, StaticOp):
            module = found[cls.name][0].module
            types = map(type_of, entry_function(module, None).args)
            inputs = [np.ones(each.dims, each.element.dtype) for each in types]
            text = with_unranked_results(tosa_lite.to_text(module))
            expected = tosa_lite.evaluate(module, inputs)
            for program in tosa_lite.parse(text), lowered(text):
                actual = tosa_lite.evaluate(program, inputs)
                assert [y.shape for y in actual] == [y.shape for y in expected], cls.name


@pytest.mark.parametrize("element", ["bf16", "f8E4M3FN"])
def test_narrow_floats_are_computed_in_float32(element):
    text = f"""!t = tensor<5x{element}>
    func.func @main(%x: !t, %scale: !t) -> !t {{
      %y = tosa_lite.rms_norm %x, %scale {{axis = 0 : i32}} : (!t, !t) -> !t
      return %y : !t
    }}"""
    module = lowered(text)
    dtype = type_of(entry_function(module, None).args[0]).element.dtype
    x = np.float32([96, -104, 224, 3, 60])
    (y,) = tosa_lite.evaluate(module, [x.astype(dtype), np.ones(5, dtype)])
    np.testing.assert_array_equal(y, (x / np.sqrt(np.mean(x * x))).astype(dtype))


def test_a_power_of_float64_stays_float64():
    text = """!t = tensor<2xf64>
    func.func @main(%x: !t, %y: !t) -> !t {
      %z = tosa_lite.power %x, %y : (!t, !t) -> !t
      return %z : !t
    }"""
    x, y = np.float64([1.1, -3]), np.float64([0.3, 3])
    np.testing.assert_allclose(tosa_lite.evaluate(lowered(text), [x, y])[0], x**y, rtol=1e-14)


@pytest.mark.filterwarnings("error")
def test_constants_are_divided_by_zero_without_a_warning():
    text = """!t = tensor<2xf32>
    func.func @main() -> !t {
      %x = "tosa.const"() <{values = dense<[2.0, 3.0]> : !t}> : () -> !t
      %y = "tosa.const"() <{values = dense<[0.0, 2.0]> : !t}> : () -> !t
      %z = tosa_lite.divide %x, %y : (!t, !t) -> !t
      return %z : !t
    }"""
    assert tosa_lite.evaluate(lowered(text), [])[0].tolist() == [np.inf, 1.5]


def test_an_empty_pool_is_left_to_the_cpu_for_qnn():
    module = tosa_lite.parse("""!x = tensor<0x7x5x2xf32>
    !y = tensor<0x3x2x2xf32>
    func.func @main(%x: !x) -> !y {
      %y = tosa_lite.adaptive_avg_pool2d %x {output_size = array<i64: 3, 2>} : (!x) -> !y
      return %y : !y
    }""")
    remarks = tosa_lite.optimize(module, "target=qnn-htp")
    assert any("no empty tensors" in remark.message for remark in remarks)


def test_a_scatter_of_no_updates_gives_its_data():
    text = """!x = tensor<4x2xf32>
    func.func @main(%x: !x, %i: tensor<0x1xi32>, %u: tensor<0x2xf32>) -> !x {
      %y = tosa_lite.scatter_nd %x, %i, %u : (!x, tensor<0x1xi32>, tensor<0x2xf32>) -> !x
      return %y : !x
    }"""
    x = np.arange(8, dtype=np.float32).reshape(4, 2)
    (y,) = tosa_lite.evaluate(lowered(text), [x, np.zeros((0, 1), np.int32), x[:0]])
    np.testing.assert_array_equal(y, x)


def test_empty_results_need_no_lowering():
    text = """!x = tensor<0x16xf32>
    func.func @main(%x: !x) -> tensor<0x2xf32> {
      %y:2 = tosa_lite.top_k %x {axis = 1 : i32, k = 2 : i32}
        : (!x) -> (tensor<0x2xf32>, tensor<0x2xi32>)
      return %y#0 : tensor<0x2xf32>
    }"""
    (y,) = tosa_lite.evaluate(lowered(text), [np.zeros((0, 16), np.float32)])
    assert y.shape == (0, 2)
