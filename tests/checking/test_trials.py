"""Generated inputs: valid, lively and bounded; and what is said of the rest."""

import tracemalloc

import numpy as np
import pytest

import tosa_lite
from tests.checking.planting import check_as, messages, module_of
from tools.suites.onnx_samples import model
from tosa_lite.checking.inputs import make_inputs
from tosa_lite.checking.styles import STYLES
from tosa_lite.evaluation import entry_function

F = np.float32
TAME = [style for style in STYLES if style.is_tame]


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(F)


def inputs_of(proto, style=STYLES[0]):
    return make_inputs(entry_function(module_of(proto)), style)


def attention_mask():
    text = """(float[1,8,8] x, int64[1,8] m) => (float[1,8,8] y) {
        c = Cast<to = 1>(m) s = Sub(one, c) k = Mul(s, low) a = Add(x, k) y = Softmax(a)
    }"""
    return model(text, one=F(1), low=np.finfo(F).min)


def u16_conv():
    text = """(float[1,16,32,32] x) => (float[1,16,32,32] y) {
        q = QuantizeLinear(x, xs, xz) d = DequantizeLinear(q, xs, xz)
        k = DequantizeLinear(w, ws, wz) c = Conv<pads = [1, 1, 1, 1]>(d, k)
        r = QuantizeLinear(c, ys, yz) y = DequantizeLinear(r, ys, yz)
    }"""
    weights = np.random.default_rng(0).integers(256, size=(16, 16, 3, 3), dtype=np.uint8)
    scales = {"xs": F(2.745e-5), "ws": F(3.22e-3), "ys": F(4.176e-5)}
    zeros = {"xz": np.uint16(0), "wz": np.uint8(123), "yz": np.uint16(35279)}
    return model(text, 21, w=weights, **scales, **zeros)


RIGHT = {
    "attention mask": attention_mask(),
    "cast of a quotient": model(
        "(float[200] a, float[200] b) => (int32[200] y) { d = Div(a, b) y = Cast<to = 6>(d) }", 21
    ),
    "cast of a quotient by a difference": model(
        """(float[200] a, float[200] b) => (int32[200] y) {
            s = Sub(a, b) d = Div(a, s) c = Cast<to = 6>(d) y = Abs(c)
        }"""
    ),
    "float quotient": model("(float[2,64] x, float[2,64] z) => (float[2,64] y) { y = Div(x, z) }"),
    "fp16 clip": model(
        "(float16[8] x) => (float16[8] y) { y = Clip(x, lo) }", 11, lo=np.float16(0)
    ),
    "int64 quotient": model("(int64[4] a, int64[4] b) => (int64[4] y) { y = Div(a, b) }", 19),
    "int64 remainder by a difference": model(
        "(int64[4] a, int64[4] b) => (int64[4] y) { s = Sub(a, b) y = Mod(a, s) }"
    ),
    "folded constants": model(
        "(float[60] x) => (float[120] y) { s = Softplus(c) y = Concat<axis = 0>(x, s) }",
        c=normal(60),
    ),
    "u16 conv": u16_conv(),
}


@pytest.mark.parametrize("pipeline", ["decompose,canonicalize", "target=tosa", "target=qnn-htp"])
@pytest.mark.parametrize("name", RIGHT)
def test_a_right_rewrite_passes(name, pipeline):
    diagnostics = tosa_lite.optimize(module_of(RIGHT[name]), pipeline, check=True)
    assert not any("--check" in each.message for each in diagnostics)


def test_error_that_the_provider_alone_has_too_is_a_warning():
    diagnostics = tosa_lite.optimize(module_of(u16_conv()), "target=qnn-htp", check="qnn-htp")
    assert any("without the passes" in each for each in messages(diagnostics, "warning"))


@pytest.mark.parametrize("backend", ["numpy", "onnxruntime"])
@pytest.mark.parametrize(("a", "b"), [(1, 0), (-(2**63), -1)])
def test_an_integer_division_that_would_kill_onnx_runtime_is_an_error(backend, a, b):
    module = module_of(RIGHT["int64 quotient"])
    with pytest.raises(tosa_lite.EvaluationError, match=r"divides by zero|overflows"):
        tosa_lite.evaluate(module, [np.full(4, a), np.full(4, b)], backend=backend)


def test_wide_integers_that_a_node_wraps_are_not_tried_on_its_lowering():
    module = module_of(model("(int64[8] n) => (int64[8] y) { y = Add(n, n) }"))
    tosa_lite.optimize(module, "decompose{ops=Add}", check=True)
    assert "onnx.Add" not in tosa_lite.to_text(module)


def test_masks_are_zeros_and_ones():
    _, mask = inputs_of(attention_mask())
    assert set(mask.ravel()) == {0, 1}


@pytest.mark.parametrize("style", TAME, ids=lambda style: style.name)
def test_ids_roots_and_divisors_are_valid(style):
    text = """(int64[n,9] ids, float[9] r, float[9] d) => (float[9,?,2] e, float[9] y) {
        t = Transpose(ids) e = Gather(table, t) s = Sqrt(r) y = Div(s, d)
    }"""
    ids, root, divisor = inputs_of(model(text, table=normal(50, 2)), style)
    assert ids.min() >= -50 and 25 < ids.max() < 50
    assert (root > 0).all() and divisor.all()


@pytest.mark.parametrize(
    ("inputs", "node", "highest"),
    [
        ("float[3,40] x, int64[3,50] i", "GatherElements<axis = 1>(x, i)", 39),
        ("float[40,n] x, int64[99,1] i", "GatherND(x, i)", 39),
        ("float[40] x, int64[99,1] i, float[99] u", "ScatterND(x, i, u)", 39),
        (
            "float[1,1,8,8] x, int64[1,1,8,8] i",
            "MaxUnpool<kernel_shape = [2, 2], strides = [2, 2]>(x, i)",
            255,
        ),
    ],
)
def test_a_node_s_indices_span_the_range_of_the_op_that_it_means(inputs, node, highest):
    indices = inputs_of(model(f"({inputs}) => (float[] y) {{ y = {node} }}"))[1]
    assert highest / 2 < indices.max() <= highest and indices.min() >= -highest - 1


def test_each_column_of_a_table_gets_its_own_domain():
    text = """(float[2,1,16,16] x, float[40,5] rois) => (float[40,1,1,1] y) {
        first = Gather<axis = 1>(rois, zero) images = Cast<to = 7>(first)
        boxes = Slice(rois, one, five, one) y = RoiAlign(x, boxes, images)
    }"""
    _, rois = inputs_of(model(text, zero=np.int64(0), one=np.int64([1]), five=np.int64([5])))
    assert set(rois[:, 0]) == {0, 1} and rois[:, 1:].max() > 8


def branching(then, condition="equal"):
    return f"""func.func @main(%x: tensor<8xf32>, %n: tensor<i32>) -> tensor<8xf32> {{
      %k = "tosa.const"() <{{values = dense<12345> : tensor<i32>}}> : () -> tensor<i32>
      %m = tosa.bitwise_xor %n, %k : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %equal = tosa.equal %n, %k : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %rare = tosa.equal %m, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %y = tosa.cond_if %{condition} : tensor<i1> -> tensor<8xf32> {{
        %r = tosa.{then} %x : (tensor<8xf32>) -> tensor<8xf32>
        tosa.yield %r : tensor<8xf32>
      }} else {{
        tosa.yield %x : tensor<8xf32>
      }}
      return %y : tensor<8xf32>
    }}"""


@pytest.mark.parametrize("condition", ["equal", "rare"])
def test_a_rare_branch_is_run(condition):
    assert check_as(branching("abs", condition), branching("abs", condition)) == []
    with pytest.raises(tosa_lite.CheckError, match=r"tosa\.cond_if"):
        check_as(branching("abs", condition), branching("exp", condition))


def test_a_branch_that_never_ran_gets_a_warning(opt, tmp_path):
    np.savez(tmp_path / "in.npz", in0=normal(8), in1=np.int32(1))
    status, _, errors = opt(branching("abs"), "--check", "--input", "in.npz")
    assert status == 0
    assert "warning: 'tosa.cond_if' op has a branch that never ran" in errors


def test_a_bound_that_no_input_reaches_is_run_on_its_own():
    def network(high):
        text = """(float[4,8] x) => (float[4,8] y) {
            t = Tanh(x) m = MatMul(t, w) c = Clip(m, low, high) y = MatMul(c, w)
        }"""
        return model(text, w=normal(8, 8) / 10, low=F(0), high=F(high))

    assert check_as(network(6), network(6), "target=tosa") == []
    with pytest.raises(tosa_lite.CheckError, match=r"Clip node .* made to reach"):
        check_as(network(6), network(7), "target=tosa")


def test_a_bound_that_cannot_be_reached_gets_a_warning():
    text = "(float[8] x) => (float[8] y) { t = Tanh(x) y = Clip(t, low, high) }"
    module = module_of(model(text, low=F(0), high=F(6)))
    (warning,) = messages(tosa_lite.optimize(module, "target=tosa", check=True), "warning")
    assert "never had a value above 6" in warning


def test_a_root_of_a_sum_gets_valid_values():
    def network(gain):
        text = """(float[1,64] x) => (float[1,64] y) {
            m = MatMul(x, w) r = Sqrt(m) n = LayerNormalization(r, ones) y = Mul(n, g)
        }"""
        return model(text, w=normal(64, 64), ones=np.ones(64, F), g=F(gain))

    assert check_as(network(1), network(1), "target=tosa") == []
    with pytest.raises(tosa_lite.CheckError, match="Mul node"):
        check_as(network(1), network(-5), "target=tosa")


def test_a_program_that_no_trial_brings_to_life_gets_a_warning():
    text = "(float[8] x) => (float[8] y) { e = Exp(x) n = Sub(minus, e) y = Log(n) }"
    diagnostics = tosa_lite.optimize(module_of(model(text, minus=F(-1))), "cse", check=True)
    assert "mostly NaN" in messages(diagnostics, "warning")[0]


def test_the_search_for_sizes_is_bounded_and_names_the_flag():
    text = """(float[N,3,H,W] x) => (float[N,10] y) {
        c = Conv<strides = [16, 16]>(x, w) f = Flatten(c) y = MatMul(f, v)
    }"""
    module = module_of(model(text, w=normal(2, 3, 16, 16), v=normal(392, 10)))
    tracemalloc.start()
    try:
        with pytest.raises(tosa_lite.CheckError, match="--input-shape"):
            tosa_lite.optimize(module, "canonicalize", check=True)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 100 << 20


OVERFLOWS_I32 = model(
    "(int64[4] a, int64[4] b) => (int64[4] y) { p = Mul(a, k) y = Div(p, b) }", k=np.int64(100003)
).SerializeToString()


def test_the_report_gives_the_integers_that_were_tried(opt):
    flags = "--target=tosa", "--check"
    assert "check:" not in opt(OVERFLOWS_I32, *flags, name="in.onnx")[2]
    status, _, errors = opt(OVERFLOWS_I32, *flags, "--check-report", name="in.onnx")
    assert status == 0
    assert "check: the result of Div node 'make_y' on numpy: error 0, tolerance 0" in errors
    assert "check: input 0 was narrowed to i32, and tried from -" in errors


def test_given_integers_that_overflow_once_narrowed_fail(opt, tmp_path):
    np.savez(tmp_path / "in.npz", a=[90000, -70001, 12, 65537], b=[70001, 90000, -7, 65536])
    flags = "--target=tosa", "--check", "--input", "in.npz"
    status, _, errors = opt(OVERFLOWS_I32, *flags, name="in.onnx")
    assert status == 1
    assert "was 128573 and is now 5861" in errors


def test_a_report_needs_a_check(opt):
    status, _, errors = opt(branching("abs"), "--check-report")
    assert status == 2
    assert "--check-report reports on --check" in errors


def test_a_residual_branch_of_zero_weights_raises_no_alarm():
    text = """(float[1,8,4,4] x) => (float[1,8,4,4] y) {
        q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z)
        some = DequantizeLinear(w, ws, z) a = Conv(d, some) r = Relu(a)
        qr = QuantizeLinear(r, s, lowest) dr = DequantizeLinear(qr, s, lowest)
        none = DequantizeLinear(zeros, s, z) b = Conv(dr, none)
        qb = QuantizeLinear(b, s, z) db = DequantizeLinear(qb, s, z)
        sum = Add(db, dr) v = Relu(sum)
        qy = QuantizeLinear(v, s, lowest) y = DequantizeLinear(qy, s, lowest)
    }"""
    w = np.random.default_rng(0).integers(-127, 127, size=(8, 8, 1, 1), dtype=np.int8)
    zero_points = {"z": np.int8(0), "lowest": np.int8(-128)}
    module = module_of(model(text, w=w, zeros=0 * w, s=F(0.05), ws=F(1e-3), **zero_points))
    tosa_lite.optimize(module, "target=tosa", check=True)
    assert "tosa.rescale" in tosa_lite.to_text(module)


def test_what_follows_a_quantized_infinity_is_judged():
    def network(gain):
        text = """(float[4,4] x) => (float[4,4] y) {
            masked = Add(x, mask) q = QuantizeLinear(masked, s, z) d = DequantizeLinear(q, s, z)
            p = MatMul(d, ones) y = Mul(p, g)
        }"""
        mask = np.where(np.eye(4), -np.inf, 0).astype(F)
        return model(text, mask=mask, s=F(0.05), z=np.int8(0), ones=np.ones((4, 4), F), g=F(gain))

    assert check_as(network(1), network(1), "target=tosa") == []
    with pytest.raises(tosa_lite.CheckError, match="Mul node"):
        check_as(network(1), network(2), "target=tosa")
