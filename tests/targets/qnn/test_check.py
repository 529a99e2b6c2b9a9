"""`--check=qnn-htp` compares the CPU, the provider alone, and the provider on our model."""

import numpy as np
import pytest

import tosa_lite
from tools.suites.qnn_models import quantized, sample
from tools.suites.qnn_node_probes import NODE_PROBES, probe
from tosa_lite.formats.onnx import from_model


def checked(source, passes="target=qnn-htp"):
    lines = tosa_lite.optimize(from_model(source.model), passes, check="qnn-htp")
    return [line.message for line in lines]


def test_a_model_that_is_partly_on_the_cpu_with_the_providers_own_figures():
    graph = """(float[2,3,3] x) => (float[2] y) { a = Softsign(x) d = Det(a) y = Abs(d) }"""
    *_, figures, left = checked(sample(graph))
    assert figures == (
        "qnn-htp: on the emulator, before: 1 partition, 1 QNN nodes, 2 on the CPU; "
        "after: 2 partitions, 4 QNN nodes, 1 on the CPU"
    )
    assert left == "qnn-htp: the provider left on the CPU: 1 Det"


def test_a_gross_error_fails_though_the_provider_alone_has_it_too():
    with pytest.raises(tosa_lite.CheckError, match="Mul_1"):
        checked(NODE_PROBES["hard-swish"](), "cse")


@pytest.mark.parametrize("type_name", ["u8", "u16"])
def test_a_quantized_network_is_judged_with_its_groups_whole(type_name):
    graph = """(float[1,8,6,6] x) => (float[1,8,12,12] y) {
      c = Conv(x, w) r = Reshape(c, same) gate = HardSigmoid(r) m = Mul(x, gate)
      y = Resize <mode = "linear"> (m, "", scales)
    }"""
    source = sample(graph, w=(8, 8, 1, 1), same=[1, 8, 6, 6], scales=[1.0, 1, 2, 2])
    summary, figures = checked(quantized(source, type_name, exempt=["scales"]))
    assert "0 rewritten" in summary and figures.endswith("0 on the CPU")


def test_a_wrong_quantized_layer_is_named():
    graph = "(float[4,8] x) => (float[4,8] y) { a = Exp(x) b = Log(a) y = Neg(b) }"
    with pytest.raises(tosa_lite.CheckError, match="b/QuantizeLinear"):
        checked(quantized(sample(graph), "u16"), "cse")


@pytest.mark.parametrize(
    "op_type, type_name", [("Erf", None), ("Mish", None), ("Softplus", "u16"), ("Tanh", "u16")]
)
def test_a_remedy_that_approximates_states_its_error(op_type, type_name):
    graph = f"(float[4,64] x) => (float[4,64] y) {{ a = {op_type}(x) y = Neg(a) }}"
    module = from_model(probe(graph, type_name)().model)
    *_, summary = tosa_lite.optimize(module, "target=qnn-htp", check=True)
    assert "1 rewritten" in summary.message


def test_a_fused_hard_swish_may_be_a_step_off():
    graph = """(float[4,999] x) => (float[4,999] y) {
      gate = HardSigmoid <alpha = 0.16666667, beta = 0.5> (x) y = Mul(x, gate)
    }"""
    module = from_model(probe(graph, "u8", x=np.linspace(-4, 4, 3996))().model)
    tosa_lite.optimize(module, "target=qnn-htp", check=True)
    assert tosa_lite.to_text(module).count("qnn.ElementWise") == 1


def test_a_part_of_a_concat_need_not_saturate_at_its_own_scale():
    graph = """(float[1,8,6,6] x) => (float[1,16,6,6] y) {
      a = Conv(x, w) b = Conv(x, large) y = Concat <axis = 1> (a, b)
    }"""
    calibration = np.random.default_rng(0).uniform(-0.2, 0.2, (1, 8, 6, 6))
    source = sample(graph, x=calibration, w=(8, 8, 1, 1), large=np.ones((8, 8, 1, 1)))
    assert "0 rewritten" in checked(quantized(source, "u16"))[0]


def test_a_tensor_beyond_fp16_is_named():
    graph = "(float[4,8] x) => (float[4,8] y) { a = Mul(x, k) b = Mul(a, k) y = Tanh(b) }"
    (warning,) = [line for line in checked(sample(graph, k=1000.0)) if "beyond the 65504" in line]
    assert "Mul_1" in warning


def test_the_order_of_ties_in_a_top_k_is_open():
    graph = """(float[4,40] x) => (float[4,9] y, int64[4,9] i) {
      r = Round(x) y, i = TopK(r, k)
    }"""
    assert "0 rewritten" in checked(sample(graph, k=np.array([9])))[0]
