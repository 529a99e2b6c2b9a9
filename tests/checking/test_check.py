from dataclasses import dataclass

import numpy as np
import pytest
from xdsl.passes import ModulePass

import tosa_lite
from tests.programs import GATHER, unary
from tosa_lite.embedding import apply_rules, producer, rule, tosa


def wrong_pass(function):
    @dataclass(frozen=True)
    class Wrong(ModulePass):
        name = "wrong"

        def apply(self, ctx, op):
            apply_rules(op, [rule(function)])

    return Wrong


def drop_clamp(op: tosa.Clamp, b):
    return op.input


def abs_as_select(op: tosa.Abs, b):
    return b.select(b.greater(op.input1, 0), op.input1, b.maximum(b.negate(op.input1), 1e-30))


def exp_slightly_off(op: tosa.Exp, b):
    return b.op(tosa.Pow, b.like(2.719, op.input1), op.input1)


def lose_the_sign_of_zero(op: tosa.Reverse, b):
    return b.select(b.equal(op.input1, 0), 0, op.input1)


@pytest.mark.parametrize(
    ("function", "program", "shown"),
    [
        (
            drop_clamp,
            unary("clamp", attributes="{min_val = -3.4e38 : f32, max_val = 3.4e38 : f32}"),
            "inf",
        ),
        (
            drop_clamp,
            unary(
                "clamp",
                attributes="min_val(0xFF800000 : f32) max_val(0x7F800000 : f32) nan_mode<IGNORE>",
            ),
            "nan",
        ),
        (
            drop_clamp,
            unary("clamp", "tensor<4xi16>", "{min_val = -32767 : i16, max_val = 32767 : i16}"),
            "-32768",
        ),
        (abs_as_select, unary("abs"), "1e-30"),
        (exp_slightly_off, unary("exp", "tensor<?xf32>"), "ordinary values"),
        (
            lose_the_sign_of_zero,
            unary("reverse", "tensor<1x9xf32>", "{axis = 0 : i32}"),
            "-0.0",
        ),
    ],
)
def test_a_wrong_rule_is_caught_and_blamed(opt, tmp_path, function, program, shown):
    flags = "--cse", "--wrong", "--canonicalize", "--check", "-o", "out.mlir"
    status, _, errors = opt(program, *flags, passes=[wrong_pass(function)])
    assert status == 1
    assert "pass 'wrong' changed the results: output 0 of @main at [" in errors
    assert shown in errors
    assert not (tmp_path / "out.mlir").exists()


def round_down(op: tosa.Cast, b):
    if producer(op.input, tosa.Floor) is None:
        return b.clone(op, [b.op(tosa.Floor, op.input)])
    return None


def assume_a_size(op: tosa.Identity, b):
    return b.op(tosa.Slice, op.input1, b.shape([0]), b.shape([4]))


@pytest.mark.parametrize(
    ("function", "program"),
    [
        (round_down, unary("cast", result="tensor<4xi8>")),
        (assume_a_size, unary("identity", "tensor<?xf32>")),
    ],
)
def test_subtly_wrong_rules_are_caught(function, program):
    with pytest.raises(tosa_lite.CheckError):
        tosa_lite.optimize(tosa_lite.parse(program), [wrong_pass(function)()], check=True)


def test_given_inputs_are_the_ones_checked(opt, tmp_path):
    program = unary("clamp", attributes="{min_val = 0.0 : f32, max_val = 9.0 : f32}")
    flags = "--wrong", "--check", "--input", "x.npy"
    for values, status in (([1, 2, 3, 4], 0), ([1, 2, 30, 4], 1)):
        np.save(tmp_path / "x.npy", np.array(values, np.float32))
        outcome = opt(program, *flags, passes=[wrong_pass(drop_clamp)])
        assert outcome[0] == status
    assert "at [2] was 9.0 and is now 30.0" in outcome[2]


def test_indices_are_generated_in_range(opt):
    assert opt(GATHER, "--canonicalize", "--check")[::2] == (0, "")


SCATTER_BEHIND_ARITHMETIC = """
func.func @main(%v: tensor<1x9x1xf32>, %i: tensor<1x8xi32>, %u: tensor<1x8x1xf32>)
    -> tensor<1x9x1xf32> {
  %one = "tosa.const"() <{values = dense<1> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %j = tosa.add %i, %one : (tensor<1x8xi32>, tensor<1x1xi32>) -> tensor<1x8xi32>
  %s = tosa.scatter %v, %j, %u
    : (tensor<1x9x1xf32>, tensor<1x8xi32>, tensor<1x8x1xf32>) -> tensor<1x9x1xf32>
  %y = tosa.clamp %s {min_val = -3.4e38 : f32, max_val = 3.4e38 : f32}
    : (tensor<1x9x1xf32>) -> tensor<1x9x1xf32>
  return %y : tensor<1x9x1xf32>
}
"""


def test_indices_behind_arithmetic_leave_the_other_inputs_their_special_values(opt):
    assert opt(SCATTER_BEHIND_ARITHMETIC, "--canonicalize", "--check")[::2] == (0, "")
    flags = "--wrong", "--check"
    status, _, errors = opt(SCATTER_BEHIND_ARITHMETIC, *flags, passes=[wrong_pass(drop_clamp)])
    assert status == 1
    assert "is now inf" in errors or "is now -inf" in errors


def test_a_program_that_cannot_run_fails_the_check(opt):
    custom = '{operator_name = "mine", domain_name = "d", implementation_attrs = ""}'
    status, output, errors = opt(unary("custom", attributes=custom), "--check")
    assert (status, output) == (1, "")
    assert "'mine'" in errors
    assert "nothing was checked" in errors


def test_the_api_raises_check_error():
    with pytest.raises(tosa_lite.CheckError, match="pass 'wrong'"):
        tosa_lite.optimize(tosa_lite.parse(unary()), [wrong_pass(exp_slightly_off)()], check=True)
