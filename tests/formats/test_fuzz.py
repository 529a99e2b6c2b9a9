from itertools import islice

import pytest

import tosa_lite
from tests.programs import unary
from tools import fuzzing
from tosa_lite.formats import serialize


def test_mutated_text_gives_a_result_or_an_error():
    outcomes = fuzzing.finds(fuzzing.mlir_seeds(), fuzzing.mutated_text, fuzzing.try_mlir, seed=0)
    assert [(data, problem) for data, problem in islice(outcomes, 1000) if problem] == []


@pytest.mark.parametrize(
    "text",
    [
        "module attributes {a = array<index: 1>} {}",
        unary("reverse", attributes="{axis = 1 : f80}"),
        unary("reverse", attributes=r'{axis = ["\FF"]}'),
    ],
)
def test_earlier_finds_are_errors(text):
    with pytest.raises(tosa_lite.Error):
        fuzzing.try_mlir(text.encode())


def test_strings_that_are_not_utf8_go_everywhere():
    text = unary("exp", r'tensor<4xf32, "\FF">', r'{note = "\FF", wide = 1.5 : f80}')
    module = tosa_lite.parse(text)
    assert tosa_lite.to_text(module).count(r'"\FF"') == text.count(r'"\FF"')
    assert b"FF" in b"".join(serialize(module, "dot", None)[""])


def test_an_empty_block_of_an_unknown_op_is_kept():
    context = tosa_lite.new_context(allow_unregistered=True)
    module = tosa_lite.parse('"a.b"() ({ ^bb0: }) : () -> ()', context=context)
    assert "^bb0:" in tosa_lite.to_text(module)


def test_a_quoted_nan_mode_is_kept_where_llvm_drops_it():
    text = unary("reduce_max", "tensor<1xf32>", '{axis = 0 : i32, nan_mode = "IGNORE"}')
    fuzzing.try_mlir(text.encode(), against_llvm=True)
    assert "nan_mode = IGNORE" in tosa_lite.to_text(tosa_lite.parse(text), "attr-dict")
