"""Pins the provider's list of operators, and the chips."""

import pytest

import tosa_lite
from tests.targets.qnn.running import compiled, errors
from tools.suites.onnx_nodes import node_tests
from tools.suites.qnn_models import quantized, side_by_side
from tools.suites.qnn_node_probes import OWN_FORM_PROBES, einsum, one_node
from tosa_lite.dialects.qnn.chips import WITH_FLOATS, WITHOUT_FLOATS
from tosa_lite.targets.qnn.table.provider import LACKED, OWN_FORMS, TRANSLATED
from tosa_lite.targets.qnn.table.row import DataType

CONVOLUTION = one_node("Conv(x, w)", "1,3,8,8", "1,4,8,8", w=(4, 3, 1, 1))


def test_no_operator_is_listed_twice_or_without_a_probe():
    assert len(LACKED | TRANSLATED | OWN_FORMS.keys()) == len([*LACKED, *TRANSLATED, *OWN_FORMS])
    assert OWN_FORM_PROBES.keys() == OWN_FORMS.keys()


@pytest.mark.parametrize("type_name", ["float", "u8", "i8", "u16"])
def test_own_forms_run_and_stay_as_they_came(emulator, type_name):
    by_opset = {}
    for name, probe in OWN_FORM_PROBES.items():
        if type_name == "float" or DataType(type_name) in OWN_FORMS[name]:
            sample = probe() if type_name == "float" else quantized(probe(), type_name)
            by_opset.setdefault(sample.model.opset_import[0].version, {})[name] = sample
    for samples in by_opset.values():
        whole = side_by_side(list(samples.values()))
        found = dict(zip(samples, errors(emulator, whole), strict=True))
        assert max(found.values()) < 0.03, found
        if "SimplifiedLayerNormalization" in samples:  # which ONNX's checker does not know
            del samples["SimplifiedLayerNormalization"]
            whole = side_by_side(list(samples.values()))
        result, lines = compiled(whole.model)
        assert lines == ["qnn-htp: 0 rewritten, 0 left on the CPU"]
        assert result.graph.node == whole.model.graph.node


def test_lacked_operators_fall_to_the_cpu(emulator):
    """On the first of ONNX's own tests of each that ONNX Runtime loads."""
    untested = one_node("GlobalLpPool(x)", "1,2,3,3", "1,2,1,1")().model.SerializeToString()
    refused = {node.op_type for node in emulator.run(untested, [], may_fall_back=True).cpu_nodes}
    for test in node_tests():
        if test.operator in LACKED - refused:
            try:
                outcome = emulator.run(test.model().SerializeToString(), [], may_fall_back=True)
            except tosa_lite.EvaluationError:
                continue
            assert outcome.cpu_nodes, test.name
            refused.add(test.operator)
    assert sorted(LACKED - refused) == []


def test_the_products_that_the_provider_knows(emulator):
    forms = [
        ("ij,jk->ik", "3,4", "4,5", "3,5"),
        ("bid,bjd->bij", "2,3,4", "2,5,4", "2,3,5"),
        ("bhid,bhdj->bhij", "1,2,3,4", "1,2,4,5", "1,2,3,5"),
        ("bchq,bkhc->bkhq", "1,2,3,4", "1,5,3,2", "1,5,3,4"),
        ("bhwc,hkc->bhwk", "1,2,3,4", "2,5,4", "1,2,3,5"),
        ("bhwc,wkc->bhwk", "1,2,3,4", "3,5,4", "1,2,3,5"),
    ]
    whole = side_by_side([einsum(*form)() for form in forms])
    assert max(errors(emulator, whole)) < 0.01
    assert compiled(whole.model)[0].graph.node == whole.model.graph.node


@pytest.mark.parametrize("soc", sorted(WITH_FLOATS))
def test_chips_with_floats(emulator, soc):
    assert max(errors(emulator, CONVOLUTION(), soc=soc)) < 0.01
    assert len(compiled(CONVOLUTION().model, f"target=qnn-htp{{soc={soc}}}")[1]) == 1


@pytest.mark.parametrize("soc", sorted(WITHOUT_FLOATS))
def test_chips_without_floats(emulator, soc):
    strict, sample = f"target=qnn-htp{{soc={soc} fallback=error}}", CONVOLUTION()
    with pytest.raises(tosa_lite.EvaluationError, match="cannot prepare"):
        errors(emulator, sample, soc=soc, may_fall_back=True)
    with pytest.raises(tosa_lite.VerifyError, match=f"floats on chip {soc}.*fail to prepare"):
        compiled(sample.model, strict)
    sample = quantized(sample, "u8")
    assert max(errors(emulator, sample, compiled(sample.model, strict)[0], soc=soc)) < 0.02


def test_a_chip_that_was_not_tried_or_is_none():
    warning, _ = compiled(CONVOLUTION().model, "target=qnn-htp{soc=999}")[1]
    assert "chip 999 has not been tried" in warning
    with pytest.raises(tosa_lite.UsageError, match="soc is a chip's number"):
        compiled(CONVOLUTION().model, "target=qnn-htp{soc=0}")
