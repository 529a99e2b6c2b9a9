"""Matching tensors through a pass, and what each stretch between them is allowed."""

from dataclasses import dataclass

import numpy as np
import pytest
from xdsl.passes import ModulePass

import tosa_lite
from tests.checking.planting import check_as, messages, module_of
from tools.suites.onnx_samples import model
from tools.suites.planted_faults import Become
from tosa_lite.checking.check import Check
from tosa_lite.checking.codings import Sample
from tosa_lite.evaluation import entry_function
from tosa_lite.evaluation.ports import Port, set_ports
from tosa_lite.ir.approximations import ErrorBound, state_error
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.numerics.elements import element_of_dtype

F = np.float32


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(F)


def chain(spoiled=None, by=1.0):
    """Twelve layers, and a tail that leaves little of an error in one of them."""
    layers = [
        f"c{n} = Conv<pads = [1, 1, 1, 1]>(x{n}, w{n}) x{n + 1} = Tanh(c{n})" for n in range(12)
    ]
    weights = {f"w{n}": normal(4, 4, 3, 3, seed=n) / 12 for n in range(12)}
    if spoiled is not None:
        weights[f"w{spoiled}"][1, 2, 0, 0] *= by
    text = f"""(float[1,4,8,8] x0) => (float[1,4,1,1] y) {{
        {" ".join(layers)} s = Add(x12, big) y = GlobalAveragePool(s)
    }}"""
    return model(text, big=F(100), **weights)


@pytest.mark.parametrize("pipeline", ["target=tosa", "target=qnn-htp"])
def test_a_small_fault_that_never_reaches_the_output_is_caught_and_named(pipeline):
    x = [normal(1, 4, 8, 8)]
    right, wrong = (tosa_lite.evaluate(module_of(m), x) for m in (chain(), chain(2, 1.01)))
    np.testing.assert_allclose(right, wrong, rtol=1e-6)
    with pytest.raises(tosa_lite.CheckError, match="results: the result of Conv node 'make_c2' at"):
        check_as(chain(), chain(2, 1.01), pipeline)


@pytest.mark.parametrize("rest", ["", ",strip-debuginfo"], ids=["by name", "by position"])
def test_each_layer_is_compared(rest):
    rows = messages(check_as(chain(), chain(), f"target=tosa{rest}", check_report=True), "remark")
    assert sum("Conv node" in row for row in rows) == 12
    assert "end to end, output 0 is at most" in rows[-1]
    with pytest.raises(tosa_lite.CheckError, match="Conv node 'make_c7'"):
        check_as(chain(), chain(7, -1), f"target=tosa{rest}")


def test_a_tensor_that_a_right_rewrite_changes_is_no_fault():
    def biased(first, second):
        text = """(float[4,6] x) => (float[6,4] y) {
            m = MatMul(x, w) a = Add(m, first) t = Transpose(a) y = Add(t, second)
        }"""
        return model(text, w=normal(6, 6), first=F(first), second=F(second))

    assert check_as(biased(1, 2), biased(0.5, 2.5)) == []
    with pytest.raises(tosa_lite.CheckError, match="Add node 'make_a'"):
        check_as(biased(1, 2), biased(0.5, 2))


def test_a_difference_that_a_later_clamp_removes_is_no_fault():
    def clamped(first):
        text = """(float[4,6] x) => (float[6,4] y) {
            a = Clip(x, low, first) t = Transpose(a) y = Clip(t, low, one)
        }"""
        return model(text, low=F(-1), first=F(first), one=F(1))

    assert check_as(clamped(1.5), clamped(2)) == []


def test_a_fault_in_channels_that_a_relu_silences_is_caught():
    def network(gain):
        text = """(float[16,8] x) => (float[16,8] y) {
            t = Tanh(x) m = Gemm(t, w, b) y = Relu(m)
        }"""
        return model(text, w=normal(8, 8) * F([gain] + [1] * 7), b=F([-20] + [0] * 7))

    with pytest.raises(tosa_lite.CheckError, match="Gemm node 'make_m'"):
        check_as(network(1), network(1.5), "target=tosa")


def test_a_bias_that_a_softmax_cancels_may_be_dropped():
    def network(bias):
        text = "(float[16,8] x) => (float[16,8] y) { m = Gemm(x, w, b) y = Softmax(m) }"
        return model(text, w=normal(8, 8), b=F([bias] * 8))

    assert check_as(network(0.1), network(0), "target=tosa") == []


def test_small_columns_of_one_product_are_not_hidden_by_large_ones():
    def head(gain):
        weights = normal(16, 5) * F([640, 640, 640, 640, 0.001 * gain])
        return model("(float[32,16] x) => (float[32,5] y) { y = MatMul(x, w) }", w=weights)

    check_as(head(1), head(1), "target=tosa")
    with pytest.raises(tosa_lite.CheckError):
        check_as(head(1), head(1.01), "target=tosa")


def test_a_result_in_a_coarser_type_gets_no_wider_tolerance():
    right = model("(float[64] x) => (float[64] y) { y = Tanh(x) }")
    coarse = "h = Cast<to = 10>(x) t = Tanh(h) y = Cast<to = 1>(t)"
    with pytest.raises(tosa_lite.CheckError):
        check_as(right, model(f"(float[64] x) => (float[64] y) {{ {coarse} }}"))


def test_a_quotient_that_is_rounded_must_be_exact():
    def floored(quotient):
        text = f"""(float[200] a) => (float[1,200] y) {{
            {quotient} u = Unsqueeze(q, axes) y = Floor(u)
        }}"""
        return model(text, axes=np.int64([0]))

    with pytest.raises(tosa_lite.CheckError, match=r"was 1.0 and is now 0.0"):
        check_as(floored("q = Div(a, a)"), floored("r = Reciprocal(a) q = Mul(a, r)"))


def quantized_tanh(nudge):
    text = """(float[4096] x) => (int8[4096] y) {
        t = Tanh(x) n = Add(t, nudge) y = QuantizeLinear(n, s, z)
    }"""
    return model(text, nudge=F(nudge / 128), s=F(1 / 128), z=np.int8(0))


@dataclass(frozen=True)
class Approximate(ModulePass):
    name = "approximate"
    bound: ErrorBound

    def apply(self, ctx, op):
        for node in walk(op):
            if node.name == "onnx.Add":
                state_error(node, self.bound)


def test_one_step_is_allowed_only_on_a_small_share():
    with pytest.raises(tosa_lite.CheckError):
        check_as(quantized_tanh(0), quantized_tanh(0.1))


@pytest.mark.parametrize("bound", [ErrorBound(steps=2), ErrorBound(absolute=2 / 128)])
def test_the_error_that_a_lowering_states_is_allowed_and_no_more(bound):
    def check(nudge):
        passes = [Approximate(bound), Become(module_of(quantized_tanh(nudge)))]
        tosa_lite.optimize(module_of(quantized_tanh(0)), passes, check=True)

    check(1.9)
    with pytest.raises(tosa_lite.CheckError):
        check(3.5)


@pytest.mark.parametrize(
    "store",
    [
        lambda x: x.transpose(0, 2, 3, 1),
        lambda x: x.transpose(0, 2, 3, 1).reshape(-1, 6),
        lambda x: x.reshape(2, 3, 2, 10, 7).transpose(0, 2, 1, 4, 3),
        lambda x: x.view(np.int8).transpose(3, 2, 1, 0),
        lambda x: (x.astype(int) - 128).astype(np.int8),
        lambda x: x.astype(np.int32).ravel(),
    ],
)
@pytest.mark.parametrize("density", [1, 0.01])
def test_a_tensor_is_recognised_in_other_layouts_and_types(store, density):
    random = np.random.default_rng(0)
    shape = 2, 6, 10, 7
    original = random.integers(256, size=shape, dtype=np.uint8) * (random.random(shape) < density)
    stored = store(original)
    element = element_of_dtype(stored.dtype)
    _, coding = min(Sample(stored, element).likely_codings(original), key=lambda pair: pair[0])
    np.testing.assert_array_equal(coding.decode(stored, original), original)
    np.testing.assert_array_equal(coding.encode(original, stored.shape, element), stored)


def check_parts(original, result, rest=None, backend="numpy"):
    Check(module_of(original), [], tosa_lite.new_context(), backend).against(result, rest)


@pytest.mark.parametrize("backend", ["numpy", "arm"])
def test_inputs_and_outputs_are_read_through_their_ports(backend):
    original = model("(float[1,3,4,5] x) => (float[1,3,4,5] y) { y = Relu(x) }")

    def on_integers(lowest):
        tensor = "tensor<1x4x5x3xi8>"
        module = tosa_lite.parse(f"""func.func @main(%x: {tensor}) -> {tensor} {{
          %y = tosa.clamp %x {{min_val = {lowest} : i8, max_val = 127 : i8}}
            : ({tensor}) -> {tensor}
          return %y : {tensor}
        }}""")
        port = Port((0, 2, 3, 1), 0.03, -14)
        set_ports(entry_function(module), [port], [port])
        return module

    check_parts(original, on_integers(-14), backend=backend)
    with pytest.raises(tosa_lite.CheckError, match="output 0"):
        check_parts(original, on_integers(-13), backend=backend)


def test_a_leading_part_and_its_rest_are_checked_together():
    whole = model("(float[8] x) => (float[8] y) { t = Tanh(x) y = Mul(t, x) }")

    def parts(first="Tanh", second="Mul", between="t"):
        head = f"(float[8] x) => (float[8] {between}) {{ {between} = {first}(x) }}"
        rest = f"(float[8] t, float[8] x) => (float[8] y) {{ y = {second}(t, x) }}"
        return module_of(model(head)), module_of(model(rest))

    check_parts(whole, *parts())
    for wrong, message in (
        (parts(first="Sigmoid"), "Tanh node 'make_t'"),
        (parts(second="Add"), "Mul node 'make_y'"),
        (parts(between="y"), "no part gives the result of Tanh"),
    ):
        with pytest.raises(tosa_lite.CheckError, match=message):
            check_parts(whole, *wrong)


def test_the_reference_for_a_pool_is_onnx_runtime_s():
    """A fault in our own geometry is in the lowering too, so only another's shows it."""
    from tosa_lite.checking.runners import numpy_runner
    from tosa_lite.dialects import onnx
    from tosa_lite.numerics.windows import Slide

    class Swapped(onnx.AveragePool):
        def window(self, sizes):
            slides = super().window(sizes)
            return [Slide(*slide[:3], slide.after, slide.before) for slide in slides]

    node = 'AveragePool<kernel_shape = [2, 2], auto_pad = "SAME_UPPER">'
    module = module_of(model(f"(float[1,1,4,4] x) => (float[1,1,4,4] y) {{ y = {node}(x) }}"))
    x = [normal(1, 1, 4, 4)]
    right = numpy_runner.run(module, x)
    next(op for op in walk(module) if isinstance(op, onnx.AveragePool)).__class__ = Swapped
    assert not np.allclose(numpy_runner.run(module, x), right)
    with pytest.raises(tosa_lite.CheckError, match="AveragePool node"):
        tosa_lite.optimize(module, "target=tosa", check=True)


def test_a_program_that_only_the_backend_can_run_is_compared_there():
    def block_scaled(last):
        data, scales = "tensor<1x32xf8E4M3FN>", "tensor<1x1xf8E8M0FNU>"
        return f"""func.func @main(%x: tensor<1x32xf32>) -> tensor<1x32xf32> {{
          %d, %s = tosa.cast_to_block_scaled %x {{block_size = BLOCK_SIZE_32}}
            : (tensor<1x32xf32>) -> ({data}, {scales})
          %r = tosa.cast_from_block_scaled %d, %s {{block_size = BLOCK_SIZE_32}}
            : ({data}, {scales}) -> tensor<1x32xf32>
          %y = tosa.{last} %r : (tensor<1x32xf32>) -> tensor<1x32xf32>
          return %y : tensor<1x32xf32>
        }}"""

    assert check_as(block_scaled("abs"), block_scaled("abs"), check="arm") == []
    with pytest.raises(tosa_lite.CheckError, match="on the 'arm' backend, output 0"):
        check_as(block_scaled("abs"), block_scaled("identity"), check="arm")


def test_each_layer_is_compared_on_a_backend():
    rows = check_as(chain(), chain(), "target=tosa", check="arm", check_report=True)
    assert sum("Conv node" in row and " on arm: " in row for row in messages(rows, "remark")) == 12
