"""`--calibrate`, against ONNX Runtime and its own quantizer."""

import numpy as np
import onnx
import pytest

import tosa_lite
from tests.formats.onnx.helpers import floats, native, op_types
from tools.suites.onnx_samples import model
from tools.zoo.variants import to_int8
from tosa_lite.formats.onnx import from_model, to_model

SAMPLES = floats(12, 3, 8, 8, seed=5)


def network(opset=17, batch=1):
    """A stem, SiLU, a residual sum, a pool, and a classifier with uneven channels."""
    graph = f"""(float[{batch},3,8,8] image) => (float[{batch},5] scores) {{
      c = Conv<pads = [1, 1, 1, 1]>(image, stem, bias) r = Relu(c)
      d = Conv(r, mix) g = Sigmoid(d) s = Mul(d, g)
      a = Add(r, s) p = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(a)
      f = Flatten(p) scores = Gemm<transB = 1>(f, head)
    }}"""
    uneven = np.float32([0.01, 0.1, 1, 0.3, 0])[:, None]
    weights = {"stem": floats(4, 3, 3, 3) / 4, "bias": floats(4), "mix": floats(4, 4, 1, 1, seed=1)}
    return model(graph, opset, head=floats(5, 64, seed=2) * uneven, **weights)


def calibrated(proto, samples=SAMPLES):
    module = from_model(proto)
    remarks = tosa_lite.calibrate(module, [samples])
    result = to_model(module)
    onnx.checker.check_model(result, full_check=True)
    return result, [remark.message for remark in remarks]


def error_on(batches, quantized, proto):
    ours, theirs = (np.stack([native(m, [x])[0] for x in batches]) for m in (quantized, proto))
    return np.sqrt(((ours - theirs) ** 2).sum() / (theirs**2).sum())


def test_it_is_no_further_from_float_than_onnx_runtimes_quantizer(tmp_path):
    proto, unseen = network(), floats(40, 1, 3, 8, 8, seed=6)
    onnx.save(proto, tmp_path / "float.onnx")
    to_int8(tmp_path / "float.onnx", tmp_path / "int8.onnx", [[x[None]] for x in SAMPLES])
    theirs = error_on(unseen, onnx.load(tmp_path / "int8.onnx"), proto)
    assert error_on(unseen, calibrated(proto)[0], proto) <= theirs


def test_the_reported_error_is_the_one_that_onnx_runtime_shows():
    proto = network()
    result, remarks = calibrated(proto, SAMPLES[:8])
    assert f"output 'scores' is {error_on(SAMPLES[:8, None], result, proto):.2%}" in remarks[0]
    assert len([line for line in remarks if "layers that lose most" in line]) == 5


def test_a_clamp_and_a_curve_round_only_at_their_ends():
    computing = [name for name in op_types(calibrated(network())[0]) if name != "Constant"]
    chain = " ".join(computing).replace("QuantizeLinear DequantizeLinear", "round")
    assert "Conv Relu round" in chain
    assert "Conv round Sigmoid Mul round Add round MaxPool round" in chain


def test_an_opset_without_scales_along_an_axis():
    proto = network(opset=11)
    assert error_on(SAMPLES[:, None], calibrated(proto)[0], proto) < 0.05


def test_samples_lie_along_the_batch_or_along_an_extra_axis():
    by_batch, stacked = (
        calibrated(network(batch=2), x) for x in (SAMPLES, SAMPLES.reshape(6, 2, 3, 8, 8))
    )
    assert by_batch == stacked


@pytest.mark.parametrize("target", ["ethos-u55", "ethos-u85 io-layout=nhwc", "tosa"])
def test_a_target_takes_the_result_under_the_check(target, opt, tmp_path):
    np.savez(tmp_path / "samples.npz", image=SAMPLES)
    flags = "--calibrate", "samples.npz", f"--target={target}", "--check=arm"
    status, text, errors = opt(network().SerializeToString(), *flags, name="in.onnx")
    assert status == 0, errors
    assert "tosa.rescale" in text
    assert "calibrated on 12 samples" in errors


def with_value(value):
    samples = SAMPLES.copy()
    samples[7, 1, 2, 3] = value
    return samples


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (SAMPLES.astype(np.float64), "input 'image' are float64, but the model takes float32"),
        (SAMPLES.transpose(0, 2, 3, 1), "they seem to have their channels last"),
        (SAMPLES[:, :, :7], "have the shape [12, 3, 7, 8], but the model takes [1, 3, 8, 8]"),
        (SAMPLES[:0], "there are no samples of input 'image'"),
        (with_value(np.nan), "sample 7 of input 'image' holds NaN"),
        (with_value(np.inf), "sample 7 of input 'image' holds an infinity"),
    ],
)
def test_bad_samples_get_a_clear_error(samples, message, opt, tmp_path):
    np.save(tmp_path / "samples.npy", samples)
    flags = "--calibrate", "samples.npy", "-o", "out.onnx"
    status, _, errors = opt(network().SerializeToString(), *flags, name="in.onnx")
    assert status == 1
    assert message in errors
    assert not (tmp_path / "out.onnx").exists()


def test_it_is_only_for_float_onnx_models_of_static_sizes():
    with pytest.raises(tosa_lite.UsageError, match="quantized already"):
        calibrated(calibrated(network())[0])
    with pytest.raises(tosa_lite.VerifyError, match="--input-shape"):
        calibrated(network(batch="N"))
    with pytest.raises(tosa_lite.UsageError, match="is not one"):
        tosa_lite.calibrate(tosa_lite.parse("func.func @main() { return }"), [])


def test_an_error_names_the_users_node_and_not_one_that_was_added():
    module = from_model(model("(float[1,3,8,8] x) => (float[1,3] y) { r = Abs(x) y = Det(r) }"))
    tosa_lite.calibrate(module, [SAMPLES])
    with pytest.raises(tosa_lite.VerifyError, match=r"make_y: error: 'onnx\.Det' op"):
        tosa_lite.optimize(module, "target=tosa")


def test_samples_may_span_all_of_float32():
    largest = np.finfo(np.float32).max
    proto = model("(float[1,2] x) => (float[1,2] y) { y = Neg(x) }")
    quantized, _ = calibrated(proto, np.float32([[-largest, largest]]))
    assert "QuantizeLinear" in op_types(quantized)
