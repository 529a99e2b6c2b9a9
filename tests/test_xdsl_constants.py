"""Constants from our reader are xDSL's own attributes, and stay lazy."""

import tracemalloc

import numpy as np
import pytest
from xdsl.dialects import arith
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, TensorType, f32
from xdsl.parser import Parser
from xdsl.traits import ConstantLike
from xdsl.transforms.common_subexpression_elimination import cse

import tosa_lite
from tosa_lite.embedding import constant_of, tosa
from tosa_lite.numerics.elements import BY_NAME

WEIGHTS = np.arange(4096, dtype=np.float32)
DIGITS = WEIGHTS.tobytes().hex().upper()
LITERALS = [
    "dense<1.5> : tensor<2x3xf32>",
    "dense<[1.5, 1.5]> : tensor<2xf32>",
    "dense<[0.0, -0.0]> : tensor<2xf32>",
    "dense<0.1> : tensor<f64>",
    "dense<> : tensor<0x2xi32>",
    "dense<true> : tensor<3xi1>",
    "dense<[true, false]> : tensor<2xi1>",
    "dense<[255, 1]> : tensor<2xi8>",
    "dense<-3> : tensor<5xi48>",
    f'dense<"0x{DIGITS}"> : tensor<64x64xf32>',
    *(f"dense<[[1, -2], [3, -4]]> : tensor<2x2x{t}>" for t in ("i4", "i24", "i48", "si8", "index")),
    *(f"dense<[1, 15]> : tensor<2x{t}>" for t in ("ui4", "ui8", "ui48", "i16", "i64")),
    *(f"dense<[0.1, 3.0]> : tensor<2x{name}>" for name, e in BY_NAME.items() if e.is_float),
]


def program(*literals, resources=""):
    types = [literal.rpartition(" : ")[2] for literal in literals]
    lines = [
        f'%c{n} = "tosa.const"() <{{values = {literal}}}> : () -> {types[n]}'
        for n, literal in enumerate(literals)
    ]
    names, results = ", ".join(f"%c{n}" for n in range(len(literals))), ", ".join(types)
    body = "\n".join([*lines, f"return {names} : {results}"])
    return f"func.func @main() -> ({results}) {{\n{body}\n}}\n{resources}"


def constants(module):
    return [op for op in module.walk() if isinstance(op, tosa.Const)]


def ours(literal, **options):
    return constants(tosa_lite.parse(program(literal, **options)))[0].properties["values"]


def stock(literal):
    return Parser(tosa_lite.new_context(), literal).parse_attribute()


@pytest.mark.parametrize("literal", LITERALS, ids=lambda literal: literal[-40:])
def test_a_constant_is_the_one_that_xdsl_makes(literal):
    mine, theirs = ours(literal), stock(literal)
    assert type(mine) is DenseIntOrFPElementsAttr
    assert mine == theirs
    assert theirs == mine
    assert hash(mine) == hash(theirs)
    assert mine.get_values() == theirs.get_values()
    assert str(mine) == str(theirs)
    arith.ConstantOp(mine).verify()
    written = str(tosa_lite.parse(program(literal)))
    (again,) = constants(Parser(tosa_lite.new_context(), written).parse_module())
    assert again.properties["values"] == theirs


def test_different_constants_differ():
    for n, literal in enumerate(LITERALS):
        assert [ours(literal) == stock(other) for other in LITERALS[:9]] == [
            n == m for m in range(9)
        ]
    assert ours("dense<0.0> : tensor<2xf32>") != ours("dense<-0.0> : tensor<2xf32>")
    assert ours("dense<0.0> : tensor<2xf32>") != ours(LITERALS[2])
    assert stock("dense<0.0> : tensor<2xf32>") != ours(LITERALS[2])


def test_a_resource_is_a_dense_attribute_unless_it_was_left_out():
    literal = "dense_resource<w> : tensor<64x64xf32>"
    resources = f'{{-# dialect_resources: {{ builtin: {{ w: "0x04000000{DIGITS}" }} }} #-}}'
    held, inline = ours(literal, resources=resources), LITERALS[9]
    assert held.get_values() == tuple(WEIGHTS)
    assert len({held, stock(inline), ours(inline)}) == 1
    left_out = ours(literal)
    assert (left_out.name, str(left_out)) == ("dense_resource", literal)
    arith.ConstantOp(left_out).verify()


def test_xdsl_can_build_another_attribute_on_the_data():
    reshaped = DenseIntOrFPElementsAttr(TensorType(f32, [6]), ours(LITERALS[0]).data)
    assert reshaped == stock("dense<1.5> : tensor<6xf32>")
    assert constant_of(arith.ConstantOp(reshaped).result).array().tolist() == [1.5] * 6


def test_a_constant_op_gives_xdsl_its_value():
    (op,) = constants(tosa_lite.parse(program(LITERALS[2])))
    assert ConstantLike.get_constant_value(op.output) == stock(LITERALS[2])


def test_arith_constant_is_xdsls_op_and_is_folded_and_merged():
    module = tosa_lite.parse("""func.func @main() -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) {
      %a = arith.constant dense<[1, 2]> : tensor<2xi32>
      %b = "arith.constant"() <{value = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
      %sum = tosa.add %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
      return %a, %b, %sum : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>
    }""")
    assert sum(isinstance(op, arith.ConstantOp) for op in module.walk()) == 2
    tosa_lite.optimize(module, check=True)
    module.verify()
    assert sum(isinstance(op, arith.ConstantOp) for op in module.walk()) == 1
    assert "dense<[2, 4]>" in tosa_lite.to_text(module)


def test_a_splat_stays_small_inside_xdsl():
    large = "dense<1.0> : tensor<16384x16384xf32>"
    text = program(large, large, large.replace("1.0", "2.0"))
    cse(tosa_lite.parse(program(LITERALS[0])))  # imports take memory too
    tracemalloc.start()
    try:
        module = tosa_lite.parse(text)
        module.verify()
        cse(module)
        arith.ConstantOp(ours(large)).verify()
        printed = str(module.clone())
        converted = tosa_lite.parse(f"%0 = arith.constant {large}")
        assert "dense<1.000000e+00>" in tosa_lite.to_text(converted)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert printed.count("dense<") == 2
    assert peak < 1 << 24


def test_weights_stay_text_until_they_are_read():
    digits = np.arange(1 << 18, dtype=np.float32).tobytes().hex()
    module = tosa_lite.parse(program(f'dense<"0x{digits}"> : tensor<{1 << 18}xf32>'))
    tracemalloc.start()
    try:
        module.verify()
        cse(module)
        kept = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert kept < len(digits) // 8
    assert constants(module)[0].properties["values"].get_values()[-1] == (1 << 18) - 1
