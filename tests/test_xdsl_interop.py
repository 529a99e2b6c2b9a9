"""Our ops under xDSL's passes, xDSL's ops under our rules, and meanings from outside."""

from dataclasses import dataclass

import numpy as np
import pytest
from xdsl.dialects import arith
from xdsl.dialects.builtin import TensorType, i8, i32
from xdsl.passes import ModulePass
from xdsl.traits import Commutative, ConstantLike, Pure
from xdsl.transforms.canonicalize import CanonicalizePass as StockCanonicalize
from xdsl.transforms.common_subexpression_elimination import CommonSubexpressionElimination
from xdsl.transforms.dead_code_elimination import DeadCodeElimination

import tosa_lite
from tests.dialects.tosa.programs import one_op
from tosa_lite.embedding import CsePass, Undefined, apply_rules, opt_main, rule, tosa

T = "tensor<1xi32>"
ONE = f'"tosa.const"() <{{values = dense<1> : {T}}}> : () -> {T}'
CUSTOM = 'operator_name = "Cube", domain_name = "acme", implementation_attrs = ""'
CUBE = one_op("custom", ["2xf32"], "2xf32", CUSTOM)
LOOP = f"""func.func @main(%x: {T}) -> {T} {{
  %one = {ONE}
  %twin = {ONE}
  %start = tosa.add %one, %twin : ({T}, {T}) -> {T}
  %r:2 = "tosa.while_loop"(%start, %x) ({{
  ^bb0(%i: {T}, %end: {T}):
    %one1 = {ONE}
    %next = tosa.add %i, %one1 : ({T}, {T}) -> {T}
    %more = tosa.greater %end, %next : ({T}, {T}) -> tensor<1xi1>
    tosa.yield %more : tensor<1xi1>
  }}, {{
  ^bb0(%i: {T}, %end: {T}):
    %one2 = {ONE}
    %next = tosa.add %i, %one2 : ({T}, {T}) -> {T}
    tosa.yield %next, %end : {T}, {T}
  }}) : ({T}, {T}) -> ({T}, {T})
  return %r#0 : {T}
}}"""


def named(trait):
    return {op.name.removeprefix("tosa.") for op in tosa.TOSA.operations if op.has_trait(trait)}


def test_traits():
    assert named(ConstantLike) == {"const", "const_shape"}
    assert {"add", "mul", "equal", "maximum", "logical_xor"} <= named(Commutative)
    assert not {"sub", "greater", "pow", "intdiv"} & named(Commutative)
    assert {"add", "const", "conv2d"} <= named(Pure)
    assert not {"custom", "assert_equal_shape", "variable_write", "variable_read"} & named(Pure)


def test_xdsls_passes_keep_tosa_valid():
    module = tosa_lite.parse(LOOP)
    stock = [CommonSubexpressionElimination(), StockCanonicalize(), DeadCodeElimination()]
    tosa_lite.optimize(module, [*stock, "tosa-validate{extensions=controlflow}"])
    module.verify()
    assert tosa_lite.to_text(module).count("tosa.const") == 3  # one for each block
    assert tosa_lite.evaluate(module, [np.int32([9])])[0].item() == 8


def test_a_region_that_uses_outside_values_still_verifies():
    tosa_lite.parse(LOOP.replace("%i, %one2", "%i, %one")).verify()


def test_xdsls_cse_keeps_ops_with_effects():
    call = f"tosa.custom %x {{{CUSTOM}}} : ({T}) -> {T}"
    module = tosa_lite.parse(f"func.func @main(%x: {T}) {{ %a = {call} %b = {call} return }}")
    tosa_lite.optimize(module, CommonSubexpressionElimination())
    assert tosa_lite.to_text(module).count("tosa.custom") == 2


def test_optimize_takes_passes_and_names_together():
    mixed, plain = tosa_lite.parse(LOOP), tosa_lite.parse(LOOP)
    tosa_lite.optimize(mixed, ["tosa-infer-shapes,canonicalize{max-bins=8}", CsePass()])
    tosa_lite.optimize(plain, "tosa-infer-shapes,canonicalize{max-bins=8},cse")
    assert tosa_lite.to_text(mixed) == tosa_lite.to_text(plain)
    assert "dense<2>" in tosa_lite.to_text(mixed)


@dataclass(frozen=True)
class Applying(ModulePass):
    name = "applying"
    rules: tuple

    def apply(self, ctx, op):
        apply_rules(op, self.rules)


def converted(text, function, **options):
    module = tosa_lite.parse(text)
    remarks = tosa_lite.optimize(module, Applying((rule(function),)), check=True, **options)
    return tosa_lite.to_text(module), remarks


def test_a_rule_builds_xdsls_ops_and_declines_those_that_do_not_verify():
    def to_addf(op: tosa.Add, b):
        return b.op(arith.AddfOp, op.input1, op.input2)

    assert "arith.addf" in converted(one_op("add", ["4xf32", "4xf32"], "4xf32"), to_addf)[0]
    for operands in (["4xf32", "1xf32"], ["4xi32", "4xi32"]):
        text, (remark,) = converted(one_op("add", operands, operands[0]), to_addf)
        assert "tosa.add" in text
        assert "would need a 'arith.addf' that" in remark.message


def test_a_rule_builds_comparisons_and_constants_of_tensors():
    def to_cmpf(op: tosa.Greater, b):
        bound = b.op(arith.ConstantOp, op.input2.owner.properties["values"])
        return b.op(arith.CmpfOp, op.input1, bound, "ogt")

    text, _ = converted(one_op("greater", ["4xf32", "4xf32=0.5"], "4xi1"), to_cmpf)
    assert "arith.cmpf ogt, %arg0, %cst : tensor<4xf32>" in text


def test_the_builder_takes_xdsls_element_types():
    def through_i32(op: tosa.Abs, b):
        return b.cast(b.maximum(b.cast(op.input1, i32), b.splat(0, i32)), i8)

    module = tosa_lite.parse(one_op("abs", ["2xi8"], "2xi8"))
    apply_rules(module, [rule(through_i32)])
    assert tosa_lite.evaluate(module, [np.int8([-3, 4])])[0].tolist() == [0, 4]


def test_the_check_sees_a_wrong_conversion():
    def truncates(op: tosa.Cast, b):
        return b.op(arith.FPToSIOp, op.input, TensorType(i32, [64]))

    with pytest.raises(tosa_lite.CheckError, match="pass 'applying' changed the results"):
        converted(one_op("cast", ["64xf32"], "64xi32"), truncates)


def cube(op, x):
    return x * x * x


@pytest.mark.parametrize("key", [tosa.Custom, "tosa.custom"])
def test_a_meaning_holds_for_one_call(key):
    module, inputs = tosa_lite.parse(CUBE), [np.float32([2, 3])]
    assert tosa_lite.evaluate(module, inputs, meanings={key: cube})[0].tolist() == [8, 27]
    with pytest.raises(tosa_lite.EvaluationError, match="has no NumPy meaning"):
        tosa_lite.evaluate(module, inputs)


def test_a_meaning_lets_the_check_cover_a_lowering():
    def right(op: tosa.Custom, b):
        (x,) = op.operands
        return b.mul(b.mul(x, x), x)

    def wrong(op: tosa.Custom, b):
        return b.mul(*op.operands, *op.operands)

    assert "tosa.custom" not in converted(CUBE, right, meanings={tosa.Custom: cube})[0]
    with pytest.raises(tosa_lite.CheckError, match="changed the results"):
        converted(CUBE, wrong, meanings={tosa.Custom: cube})


def test_an_unregistered_op_gets_its_meaning_in_an_opt_tool(tmp_path):
    path = tmp_path / "cube.mlir"
    path.write_text(one_op("cube", ["2xf32"], "2xf32").replace("tosa.", "acme."))
    argv = [str(path), "--allow-unregistered-dialect", "--cse", "--check"]
    assert opt_main(argv, meanings={"acme.cube": cube}) == 0
    assert opt_main(argv) == 1


def refuses(op, x):
    raise Undefined("takes no such values")


@pytest.mark.parametrize(
    ("meaning", "error", "message"),
    [
        (refuses, tosa_lite.EvaluationError, r":2:\d+: error: 'tosa.custom' op takes no such"),
        (lambda op, x: x[:1], tosa_lite.EvaluationError, r"gives shape \[1\]"),
        (lambda op, x: None, tosa_lite.UsageError, "gave 0 results, but the op has 1"),
        (lambda op, x: "x", tosa_lite.UsageError, "must be an array of numbers"),
        (lambda op, x: np.negative(x, out=x), ValueError, "read-only"),
    ],
)
def test_a_meaning_that_fails(meaning, error, message):
    with pytest.raises(error, match=message):
        tosa_lite.evaluate(
            tosa_lite.parse(CUBE), [np.float32([2, 3])], meanings={tosa.Custom: meaning}
        )
