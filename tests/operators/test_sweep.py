"""A seeded sample of `tools/conformance lowerings`."""

import re

import numpy as np
import pytest

import tosa_lite
from tests.operators.lowered import op_names
from tools.suites import lowerings
from tools.suites.lowering_cases import KINDS, random_case
from tools.suites.lowering_oracles import by_loop


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", KINDS)
def test_is_valid_and_right_on_arms_model(kind, seed):
    lowerings.check_case(random_case(kind, seed), whole_pipeline=seed % 2 == 1)


@pytest.mark.parametrize("kind", KINDS)
def test_passes_check_with_special_values(kind):
    for seed in range(100, 104):
        case = random_case(kind, seed)
        module = tosa_lite.parse(case.text(by_loop(case)))
        tosa_lite.optimize(module, f"decompose{{{case.options}}}", check=True)
        assert not any(name.startswith("tosa_lite") for name in op_names(module))


@pytest.mark.parametrize("kind", KINDS)
def test_keep_types_needs_no_rescale(kind):
    cases = (random_case(kind, seed) for seed in range(200, 240))
    for case in [case for case in cases if case.operands[0].dtype.kind != "f"][:10]:
        wanted = by_loop(case)
        module = tosa_lite.parse(case.text(wanted))
        tosa_lite.optimize(module, f"decompose{{keep-types=true {case.options}}}")
        assert not {"rescale", f"tosa_lite.{case.op}"} & set(op_names(module))
        for ours, theirs in zip(tosa_lite.evaluate(module, case.inputs), wanted, strict=True):
            np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("kind", KINDS)
def test_integers_may_be_spelt_with_a_sign(kind):
    cases = (random_case(kind, seed) for seed in range(200, 260))
    cases = [c for c in cases if c.operands[0].dtype in ("int8", "int16") and c.zero_point is None]
    assert cases
    for case in cases[:3]:
        wanted = by_loop(case)
        module = tosa_lite.parse(re.sub(r"xi(8|16)>", r"xsi\1>", case.text(wanted)))
        tosa_lite.optimize(module, "target=tosa")
        inputs = [x.astype(np.int32) if x.dtype == np.int64 else x for x in case.inputs]
        results = tosa_lite.evaluate(module, inputs, backend="arm")
        for ours, theirs in zip(results, wanted, strict=True):
            np.testing.assert_array_equal(ours, theirs)


def test_a_wrong_value_fails_the_sweep(monkeypatch, capsys):
    monkeypatch.setattr(lowerings, "by_loop", lambda case: [x + 1 for x in by_loop(case)])
    assert lowerings.main(["max_pool_indices", "--count", "1"]) == 1
    assert "--seed 0" in capsys.readouterr().out
