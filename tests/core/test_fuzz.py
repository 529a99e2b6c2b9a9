from itertools import islice

import pytest

import tosa_lite
from tools import fuzzing


def test_mutated_text_gives_a_result_or_an_error():
    outcomes = fuzzing.finds(fuzzing.mlir_seeds(), fuzzing.mutated_text, fuzzing.try_mlir, seed=0)
    assert [(data, problem) for data, problem in islice(outcomes, 1000) if problem] == []


@pytest.mark.parametrize(
    "text",
    [
        "module attributes {a = array<index: 1>} {}",
    ],
)
def test_earlier_finds_are_errors(text):
    with pytest.raises(tosa_lite.Error):
        fuzzing.try_mlir(text.encode())
