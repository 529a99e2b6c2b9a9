import gc

import numpy as np
import pytest
from xdsl.context import Context
from xdsl.dialects.builtin import Builtin
from xdsl.dialects.func import Func
from xdsl.irdl import IRDLOperation
from xdsl.parser import Parser
from xdsl.pattern_rewriter import GreedyRewritePatternApplier, PatternRewriteWalker
from xdsl.utils.exceptions import VerifyException

import tosa_lite
from tests.paths import ROOT
from tests.programs import unary
from tosa_lite import embedding
from tosa_lite.embedding import CanonicalizePass, apply_rules, canonicalize_rules, rule, tosa

SPELLINGS = (ROOT / "tests/filecheck/syntax/spellings.mlir").read_text()
POOL = (ROOT / "docs/examples/adaptive_pool.mlir").read_text()


def stock_parse(text):
    context = Context()
    context.load_dialect(Builtin)
    context.load_dialect(Func)
    tosa_lite.register_dialects(context)
    return Parser(context, text).parse_module()


@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize("syntax", ["quoted", "attr-dict", "keyword"])
def test_xdsls_parser_and_printer_take_every_spelling(syntax, generic):
    ours = tosa_lite.parse(SPELLINGS)
    stock = stock_parse(tosa_lite.to_text(ours, syntax, generic=generic))
    stock.verify()
    assert tosa_lite.to_text(stock) == tosa_lite.to_text(ours)
    assert tosa_lite.to_text(tosa_lite.parse(str(stock))) == tosa_lite.to_text(ours)


def test_constants_and_quantized_types_survive_xdsls_printer_and_parser():
    quantized = "tensor<2x!quant.uniform<i8<-127:127>:f32:0, {5.0e-01:-3,2.0}>>"
    text = f"""func.func @main(%x: {quantized}) -> (tensor<2xf32>, tensor<2xi8>) {{
      %a = "tosa.const"() <{{values = dense<[0xFF800000, -0.0]> : tensor<2xf32>}}>
        : () -> tensor<2xf32>
      %b = "tosa.const"() <{{values = dense_resource<w> : tensor<2xi8>}}> : () -> tensor<2xi8>
      return %a, %b : tensor<2xf32>, tensor<2xi8>
    }} {{-# dialect_resources: {{ builtin: {{ w: "0x0100000001FF" }} }} #-}}"""
    module = stock_parse(str(tosa_lite.parse(text)))
    floats, integers = tosa_lite.evaluate(module, [np.zeros(2, np.int8)])
    assert (str(floats.tolist()), integers.tolist()) == ("[-inf, -0.0]", [1, -1])
    assert "i8<-127:127>:f32:0, {5.000000e-01:-3,2.000000e+00}" in tosa_lite.to_text(module)


def test_rules_work_under_xdsls_walker_and_passes_on_its_modules():
    walked, passed = stock_parse(POOL), stock_parse(POOL)
    PatternRewriteWalker(GreedyRewritePatternApplier(canonicalize_rules())).rewrite_module(walked)
    CanonicalizePass().apply(Context(), passed)
    walked.verify()
    assert "tosa.max_pool2d %arg0 {kernel = array<i64: 4, 4>" in tosa_lite.to_text(passed)
    assert tosa_lite.to_text(walked) == tosa_lite.to_text(passed)


def test_ops_are_irdl_ops():
    x = next(iter(tosa_lite.parse(unary()).ops)).args[0]
    op = tosa.Maximum.build(operands=[x, x], result_types=[x.type])
    op.verify()
    assert isinstance(op, IRDLOperation)
    assert op.nan_mode == "PROPAGATE"
    assert [name for name, _ in op.get_irdl_definition().operands] == ["input1", "input2"]
    with pytest.raises(VerifyException, match="must be i1"):
        tosa.LogicalNot.build(operands=[x], result_types=[x.type]).verify()


def test_rules_that_never_converge_are_stopped():
    @rule
    def again(op: tosa.Exp, b):
        return b.op(tosa.Exp, op.input1)

    module = tosa_lite.parse(unary())
    apply_rules(module, [again])
    assert tosa_lite.to_text(module) == tosa_lite.to_text(tosa_lite.parse(unary()))


@pytest.mark.parametrize("enabled", [True, False])
def test_calls_leave_the_collector_as_they_found_it(enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        tosa_lite.optimize(tosa_lite.parse(POOL))
        with pytest.raises(tosa_lite.Error):
            tosa_lite.parse("nonsense")
        assert gc.isenabled() == enabled
    finally:
        gc.enable()


def test_each_module_keeps_its_own_resources():
    def with_weights(digits):
        constant = (
            '"tosa.const"() <{values = dense_resource<w> : tensor<1xi8>}> : () -> tensor<1xi8>'
        )
        body = f"func.func @main() -> tensor<1xi8> {{ %0 = {constant} return %0 : tensor<1xi8> }}"
        return tosa_lite.parse(
            f'{body} {{-# dialect_resources: {{ builtin: {{ w: "0x01000000{digits}" }} }} #-}}'
        )

    modules = [with_weights("05"), with_weights("07")]
    assert [tosa_lite.evaluate(module)[0].item() for module in modules] == [5, 7]


@pytest.mark.parametrize("package", [tosa_lite, embedding])
def test_public_names_exist_and_are_documented(package):
    manual = (ROOT / "docs/embedding.md").read_text()
    for name in package.__all__:
        assert getattr(package, name) is not None
        assert f"`{name}" in manual
