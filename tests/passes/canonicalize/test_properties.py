import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tosa_lite
from tests.passes.canonicalize.random_programs import random_program


def transposes(module):
    return tosa_lite.to_text(module).count("tosa.transpose ")


def holds_for(module, backend):
    tosa_lite.optimize(module, "tosa-validate")
    before = transposes(module)
    tosa_lite.optimize(module, "canonicalize,tosa-validate", check=backend)
    assert transposes(module) <= before
    text = tosa_lite.to_text(module)
    again = tosa_lite.parse(text)
    tosa_lite.optimize(again, "canonicalize")
    assert tosa_lite.to_text(again) == text


@settings(max_examples=250, derandomize=True, database=None, deadline=None)
@given(st.randoms(use_true_random=True))
def test_canonicalizing_keeps_values_and_validity_and_is_idempotent(source):
    holds_for(random_program(source), "numpy")


@pytest.mark.parametrize("seed", range(12))
def test_results_agree_with_arms_model(seed):
    holds_for(random_program(random.Random(seed)), "arm")
