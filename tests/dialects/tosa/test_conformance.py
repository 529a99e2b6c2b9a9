"""A sample of what `tools/conformance tosa` runs in full."""

import numpy as np
import pytest

import tosa_lite
from tools.suites import tosa as suite
from tools.suites.tosa_cases import SMALL, generate

QUICK = (*SMALL, "--conv-kernel", "2,3", "2,1,2", "--max-conv-dilation", "1")
QUICK += ("--target-dtype", "bool", "int8", "int32", "fp32", "shape")
FLOAT_SUMS = ("--tensor-dim-range", "11,13", "--target-dtype", "fp32", "--extension", "none")


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """For each operator a plain case, and one with special values if it has such."""
    folder = tmp_path_factory.mktemp("cases")
    every = generate(folder, "(?!.*block_scaled).*", *QUICK)
    every += generate(folder / "sums", "conv2d|matmul", *FLOAT_SUMS, "--conv-kernel", "2,3")
    chosen = {
        (case.operator, "_fs" in case.name, case.folder.parents[1]): case
        for case in every
        if "bs32" not in case.name
    }
    return [(case, case.text()) for case in chosen.values()]


def failures(check, cases):
    return {case.name: failure for case, text in cases if (failure := check(case, text))}


def test_the_evaluator_agrees_with_arms_model(cases):
    assert len({case.operator for case, _ in cases}) >= 85
    assert failures(suite.wrong_values, cases) == {}


def test_programs_pass_through_every_spelling(cases):
    plain = [(case, text) for case, text in cases if "_fs" not in case.name]
    assert failures(suite.wrong_text, plain) == {}


def test_validation_agrees_with_arms(cases):
    assert failures(suite.wrong_verdict, cases[::4]) == {}


@pytest.mark.parametrize("operator", ["add", "bitwise_not"])
def test_a_wrong_value_is_noticed(cases, operator):
    case, text = next(pair for pair in cases if pair[0].operator == operator)
    (output,) = tosa_lite.evaluate(tosa_lite.parse(text), case.inputs())
    assert case.objection_to([output]) is None
    assert case.objection_to([output + np.ones_like(output)]) is not None


@pytest.mark.parametrize("operators", ["pad", "resize", "tile|while_loop|cond_if"])
def test_invalid_programs_are_refused_with_a_position(tmp_path, operators):
    programs = list(suite.invalid_programs(tmp_path, operators))
    assert {case.operator for case, _ in programs} == set(operators.split("|"))
    assert failures(suite.not_refused, programs) == {}
